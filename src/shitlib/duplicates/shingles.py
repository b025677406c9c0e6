"""Titles as sets of word trigrams."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from shitlib import text
from shitlib.duplicates.titles import normalise

Ints = NDArray[np.int64]
WORDS = 3
_TRIGRAMS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Shingles:
    """The distinct wordings of some titles. Title `i` has wording `wording[i]`, or -1 if it is blank.

    Wording `w` has `sizes[w]` trigrams. Only those it shares with another wording are kept, numbered from
    the rarest up and sorted, as `shared[offsets[w]:offsets[w + 1]]`.
    """

    wording: Ints
    sizes: Ints
    shared: Ints
    offsets: Ints

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    def jaccard(self, left: Ints, right: Ints) -> NDArray[np.float64]:
        """Of each wording in `left` with its counterpart in `right`."""
        parts = chunks(self.counts[left] + self.counts[right] + 1)
        common = np.concatenate([np.zeros(0), *(self._common(left[part], right[part]) for part in parts)])
        union = self.sizes[left] + self.sizes[right] - common
        return np.where(left == right, 1.0, common / np.maximum(union, 1))

    def _common(self, left: Ints, right: Ints) -> Ints:
        span = len(self.shared) + 1
        keys = []
        for side in (left, right):
            counts = self.counts[side]
            pair = np.repeat(np.arange(len(side)), counts)
            keys.append(pair * span + self.shared[text.ranges(self.offsets[side], counts)])
        # Both halves are sorted already, so a stable sort only merges them.
        merged = np.sort(np.concatenate(keys), kind="stable")
        return np.bincount(merged[1:][merged[1:] == merged[:-1]] // span, minlength=len(left))


def chunks(costs: Ints) -> Iterator[slice]:
    """Slices that each cost about `_TRIGRAMS_AT_ONCE`, which bounds the memory of a comparison."""
    starts = np.flatnonzero(np.diff(text.offsets(costs)[:-1] // _TRIGRAMS_AT_ONCE, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(costs)])


def jaccard(
    texts: Iterable[str | None], left: ArrayLike, right: ArrayLike, *, skip: Collection[str] = ()
) -> NDArray[np.float64]:
    """Of the texts at the positions `left` with those at `right`; NaN where either is blank."""
    shingles = shingle(texts, skip)
    one, other = (shingles.wording[np.asarray(side, np.int64)] for side in (left, right))
    both = (one >= 0) & (other >= 0)
    scores = np.full(len(both), np.nan)
    scores[both] = shingles.jaccard(one[both], other[both])
    return scores


def shingle(texts: Iterable[str | None], skip: Collection[str] = ()) -> Shingles:
    spellings: dict[str, int] = {}
    spelling = np.array([spellings.setdefault(one, len(spellings)) for one in text.strings(texts)], np.int64)
    keys, trigrams = [], []
    for batch in text.batches(list(spellings)):
        titles = normalise(batch, skip=skip)
        words = text.split(titles)
        keys.append(_keys(titles, words))
        trigrams.append(text.ngrams(words, WORDS))
    # The 0 in front takes the first code, so that blank titles end up with wording -1.
    wording = pd.factorize(np.concatenate([np.zeros(1, np.uint64), *keys]))[0][1:] - 1
    is_first = np.diff(np.maximum.accumulate(wording), prepend=-1) > 0
    grams, count = text.joined(trigrams), int(is_first.sum())
    hashes, owners = (
        grams.hashes[np.repeat(is_first, grams.sizes)],
        np.repeat(np.arange(count), grams.sizes[is_first]),
    )

    # Sorting by trigram, then owner, brings repeats within a title together and counts titles per trigram.
    span = count + 1
    trigram, owners = np.divmod(_distinct(pd.factorize(hashes)[0] * span + owners), span)
    frequency = np.bincount(trigram)
    common = np.flatnonzero(frequency > 1)
    rank = np.full(len(frequency), -1)
    rank[common[np.argsort(frequency[common], kind="stable")]] = np.arange(len(common))
    kept = frequency[trigram] > 1
    span = len(common) + 1
    shared = np.sort(owners[kept] * span + rank[trigram[kept]]) % span
    sizes, counts = (np.bincount(some, minlength=count) for some in (owners, owners[kept]))
    return Shingles(wording[spelling], sizes, shared, text.offsets(counts))


def _distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def _keys(titles: list[str], words: text.Hashed) -> NDArray[np.uint64]:
    """A hash of each title's words in their order, or 0 for a blank title."""
    keys = text.spans(words, words.offsets[:-1], words.sizes)
    # A title without a word, such as "???", can still equal another.
    for position in np.flatnonzero(words.sizes == 0):
        if title := titles[position].encode(errors="surrogatepass"):
            keys[position] = int.from_bytes(hashlib.blake2b(title, digest_size=8).digest())
    return keys
