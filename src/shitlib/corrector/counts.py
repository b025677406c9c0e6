"""Counts of hashed things, and a trigram model over them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from shitlib import text
from shitlib.corrector.cloze import Array

FOLDS = 10
WHOLE = -1  # in place of a fold: leave nothing out
PRIOR = 8.0  # how many sightings a context needs to weigh as much as the shorter one


def combine(*parts: Array | int) -> Array:
    """One hash for a sequence of numbers, element by element."""
    hashes = np.ones(1, np.uint64)
    for part in parts:
        hashes = text.mix(hashes * np.uint64(0x9E3779B97F4A7C15) + np.asarray(part).astype(np.uint64))
    return hashes


class Tally:
    """`counts[k, f]` is how often key `k` occurs outside fold `f`; the last column leaves nothing out.

    A training example is looked up outside its own fold, so that it is as new as an unseen one will be.
    """

    def __init__(self, keys: Array, counts: Array) -> None:
        self.keys, self.counts = keys, counts

    @classmethod
    def of(cls, keys: Sequence[Array], folds: Sequence[Array] | None = None) -> "Tally":
        flat = np.concatenate([np.zeros(0, np.uint64), *keys])
        if folds is None:
            distinct, counts = np.unique(flat, return_counts=True)
            return cls(distinct, counts.astype(np.int32)[:, None])
        distinct, codes = np.unique(flat, return_inverse=True)
        cells = codes * (FOLDS + 1) + np.concatenate([np.zeros(0, int), *folds])
        inside = np.bincount(cells, minlength=len(distinct) * (FOLDS + 1)).reshape(-1, FOLDS + 1)
        return cls(distinct, (inside.sum(axis=1, keepdims=True) - inside).astype(np.int32))

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys)

    def get(self, keys: Array, folds: Array | int = WHOLE) -> Array:
        if not len(self.keys):
            return np.zeros(keys.shape, np.float32)
        at = self._index.get_indexer(pd.Index(keys.ravel())).reshape(keys.shape)
        return (self.counts[at, folds] * (at >= 0)).astype(np.float32)


def grams(stream: Array) -> list[Array]:
    """The keys of the unigrams, bigrams and trigrams along the last axis."""
    single = combine(stream)
    double = combine(single[..., :-1], stream[..., 1:])
    return [single, double, combine(double[..., :-1], stream[..., 2:])]


def compare(tally: Tally, windows: Array, sizes: Array, folds: Array | int = WHOLE) -> list[Array]:
    """What edits gain under trigrams and under bigrams, then how often the n-grams at their edges occur.

    `windows` is (edits, old or new, 6): two tokens before, the `sizes` edited ones, and those that follow.
    """
    fold = folds if isinstance(folds, int) else folds[:, None, None]
    one, two, three = (tally.get(keys, fold) for keys in grams(windows))
    unigram = (one[..., 2:] + 0.1) / (len(tally.keys) + 1000)
    bigram = (two[..., 1:] + 10 * PRIOR * unigram) / (one[..., 1:-1] + 10 * PRIOR)
    trigram = (three + PRIOR * bigram) / (two[..., :-1] + PRIOR)
    touched = np.arange(4) < sizes[..., None] + 2
    gains = [np.diff((np.log(p) * touched).sum(axis=2))[:, 0] for p in (trigram, bigram)]

    def at(counts: Array, offset: int) -> Array:
        return np.take_along_axis(counts, sizes[..., None] + offset, 2)[..., 0]

    seen = (two[..., 1], at(two, 1), three[..., 1], three[..., 0], at(three, 1))
    return [*gains, *(counts[:, side] for side in (0, 1) for counts in seen)]
