"""Every pair of similar titles, exactly, without comparing all with all.

Order each title's trigrams from rare to common. The first trigram that two similar titles share must
come early in both, or too few are left to reach the threshold. So only titles that meet in an early
trigram are compared, and a stock phrase, being common, comes last and brings few together.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib import text
from shitlib.duplicates.shingles import Ints, Shingles, chunks, shingle
from shitlib.errors import ShitlibError

METHOD = 1
THRESHOLD = 0.7
MAX_PAIRS = 20_000_000
# Rounding may let a candidate too many through, but must never lose one.
_SLACK = 1e-9

Mask = NDArray[np.bool_] | bool


class Prefixes(NamedTuple):
    """The early trigrams of all wordings, sorted by trigram and size.

    `reach` is the size of the largest wording that can be similar if this is the first trigram they share.
    """

    trigram: Ints
    wording: Ints
    size: Ints
    reach: Ints

    def take(self, which: Ints) -> "Prefixes":
        return Prefixes(*(column[which] for column in self))


def prefixes(shingles: Shingles, threshold: float) -> Prefixes:
    if not 0 < threshold <= 1:
        raise ShitlibError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    wording = np.repeat(np.arange(len(shingles.sizes)), shingles.counts)
    size = shingles.sizes[wording]
    left = shingles.offsets[wording + 1] - np.arange(len(wording))
    reach = np.minimum(left / threshold + left - size + _SLACK, shingles.sizes.max(initial=0))
    found = Prefixes(shingles.shared, wording, size, reach.astype(np.int64))
    early = np.flatnonzero(left >= threshold * size - _SLACK)
    return found.take(early[np.lexsort((size[early], shingles.shared[early]))])


def pairs(
    texts: Iterable[str | None], threshold: float = THRESHOLD, *, max_pairs: int = MAX_PAIRS
) -> pd.DataFrame:
    """Positions `left` < `right` of all titles whose `jaccard` over word trigrams reaches `threshold`.

    Titles are normalised first. One of under three words matches only the same words, a blank one nothing.
    """
    shingles = shingle(texts)
    copies = np.bincount(shingles.wording + 1, minlength=1)[1:]
    repeated = np.flatnonzero(copies > 1)
    found = [(repeated, repeated, np.ones(len(repeated)))]
    count = int((copies * (copies - 1) // 2).sum())
    links = _links(shingles, prefixes(shingles, threshold), threshold)
    while count <= max_pairs and (link := next(links, None)):
        found.append(link)
        count += int(copies[link[0]] @ copies[link[1]])
    if count > max_pairs:
        raise ShitlibError(
            f"These titles form more than {max_pairs:,} pairs; use duplicates.group, which lists none, "
            "or raise the threshold or max_pairs."
        )
    one, other, jaccard = map(np.concatenate, zip(*found, strict=True))
    left, right, origin = _titles_of(shingles.wording, copies, one, other)
    order = np.argsort(left * len(shingles.wording) + right)
    listed = pd.DataFrame({"left": left[order], "right": right[order], "jaccard": jaccard[origin[order]]})
    listed.attrs["duplicates"] = f"duplicates {METHOD}, threshold {threshold:g}"
    return listed


def components(shingles: Shingles, early: Prefixes, threshold: float) -> Ints:
    """A label per wording, the same for all that a chain of similar pairs connects."""
    labels = np.arange(len(shingles.sizes))
    # Neighbours under one trigram are tried first. That joins thousands of variants of a stock phrase
    # in as many comparisons, and the full search then passes over the pairs among them.
    for distance in (1, 2, 3):
        before = np.flatnonzero(early.trigram[distance:] == early.trigram[:-distance])
        before = before[labels[early.wording[before]] != labels[early.wording[before + distance]]]
        left, right = early.wording[before], early.wording[before + distance]
        similar = shingles.jaccard(left, right) >= threshold
        _join(labels, left[similar], right[similar])
    joined = _in_largest_component(early, labels)
    for seeks, sought in ((~joined, np.ones_like(joined)), (joined, ~joined)):
        for left, right, _ in _links(shingles, early, threshold, seeks, sought, labels):
            _join(labels, left, right)
    return labels


def _join(labels: Ints, left: Ints, right: Ints) -> None:
    """Union-find on whole arrays. Afterwards each label is again the lowest member of its component."""
    while (apart := labels[left] != labels[right]).any():
        left, right = labels[left[apart]], labels[right[apart]]
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while ((above := labels[labels]) != labels).any():
            labels[:] = above


def _links(
    shingles: Shingles,
    early: Prefixes,
    threshold: float,
    seeks: Mask = True,
    sought: Mask = True,
    labels: Ints | None = None,
) -> Iterator[tuple[Ints, Ints, NDArray[np.float64]]]:
    """Similar wordings, each pair once. With `labels`, only those whose labels still differ."""
    # A wording seeks partners no larger than itself, and only one that reaches its own size can be such.
    listed = np.flatnonzero(sought & (early.reach >= early.size))
    span = shingles.sizes.max(initial=0) + 1
    keys = (early.trigram * span + early.size)[listed]
    starts = np.searchsorted(keys, early.trigram * span)
    ends = np.searchsorted(keys, early.trigram * span + early.reach, "right")
    counts = np.minimum(ends, np.searchsorted(listed, np.arange(len(early.size)))) - starts
    # All entries of a wording fall into one chunk, so that no pair comes up in two.
    seekers = np.flatnonzero(seeks & (counts > 0))
    seekers = seekers[np.argsort(early.wording[seekers], kind="stable")]
    bounds = np.append(np.flatnonzero(np.diff(early.wording[seekers], prepend=-1)), len(seekers))
    for chunk in chunks(np.diff(text.offsets((counts * early.size)[seekers])[bounds])):
        some = seekers[bounds[chunk.start] : bounds[chunk.stop]]
        one, other = np.repeat(some, counts[some]), listed[text.ranges(starts[some], counts[some])]
        left, right = early.wording[one], early.wording[other]
        worth = early.reach[other] >= early.size[one]
        if labels is not None:
            worth &= labels[left] != labels[right]
        left, right = np.divmod(
            pd.unique(left[worth] * len(shingles.sizes) + right[worth]), len(shingles.sizes)
        )
        jaccard = shingles.jaccard(left, right)
        similar = jaccard >= threshold
        yield left[similar], right[similar], jaccard[similar]


def _in_largest_component(early: Prefixes, labels: Ints) -> NDArray[np.bool_]:
    """Whether an entry belongs to the largest component among those that have its trigram."""
    weight = (np.bincount(labels)[labels] * len(labels) + labels)[early.wording]
    largest = np.zeros(early.trigram.max(initial=0) + 1, np.int64)
    np.maximum.at(largest, early.trigram, weight)
    return weight == largest[early.trigram]


def _titles_of(wording: Ints, copies: Ints, one: Ints, other: Ints) -> tuple[Ints, Ints, Ints]:
    """Spell pairs of wordings out as pairs of titles, with the pair that each came from."""
    titles = np.argsort(wording, kind="stable")[np.count_nonzero(wording < 0) :]
    firsts = text.offsets(copies)
    origin = np.repeat(np.arange(len(one)), copies[one])
    left = text.ranges(firsts[one], copies[one])
    starts = np.where(one[origin] == other[origin], left + 1, firsts[other[origin]])
    counts = firsts[other[origin] + 1] - starts
    left, right = titles[np.repeat(left, counts)], titles[text.ranges(starts, counts)]
    return np.minimum(left, right), np.maximum(left, right), np.repeat(origin, counts)
