"""Which token followed which context in training, for contexts of several lengths.

A small network is slow to learn by heart what counting knows at once. The counts are Kneser-Ney's: a
follower scores by how many longer contexts it followed in, less a discount.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from shitlib import text

ORDERS = (1, 2, 3, 4, 6)
DISCOUNT = 0.6
# A context seen once is not kept, so the table cannot be walked along a text that occurs once.
MIN_SEEN = 2
MAX_COUNTED = 12_000_000  # tokens per style

_FIELD = np.uint64(14)  # bits for a token
_FIELD_MASK = np.uint64(2**14 - 1)


def _contexts(recent: NDArray[np.integer], styles: NDArray[np.int64]) -> list[NDArray[np.uint64]]:
    """Per order, a 36-bit hash of the style and the last tokens. `recent` has the newest first."""
    running, hashes = styles.astype(np.uint64) << np.uint64(32), []
    for back in range(max(ORDERS)):
        running = text.mix(running + recent[:, back].astype(np.uint64) + np.uint64(1))
        if back + 1 in ORDERS:
            hashes.append(running >> 2 * _FIELD)
    return hashes


def _firsts(ordered: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return np.concatenate([np.ones(min(len(ordered), 1), bool), ordered[1:] != ordered[:-1]])


def _sightings(style: int, sequences: Sequence[Sequence[int]]) -> NDArray[np.uint64]:
    """A key per token and order: the context, the token, and a hash of the next longer context."""
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    lengths = lengths[lengths.cumsum() <= MAX_COUNTED]
    tokens = np.fromiter(chain.from_iterable(sequences), np.int16, lengths.sum())
    depth = text.ranges(np.zeros_like(lengths), lengths)
    answered = depth > 0
    recent = np.stack([(np.roll(tokens, 1 + b) * (depth > b))[answered] for b in range(max(ORDERS))]).T
    hashes = _contexts(recent, np.full(len(recent), style))
    followers, depth = tokens[answered].astype(np.uint64) << _FIELD, depth[answered]
    # Zero stands for "nothing longer": at the highest order, or with the start in view.
    longer = [
        (h % _FIELD_MASK + np.uint64(1)) * (depth > k) for k, h in zip(ORDERS, hashes[1:], strict=False)
    ]
    return np.concatenate(
        [h << 2 * _FIELD | followers | tail for h, tail in zip(hashes, [*longer, np.uint64(0)], strict=True)]
    )


@dataclass(frozen=True)
class Counts:
    """Context `i` was seen `seen[i]` times, before `followers[starts[i]:starts[i + 1]]`."""

    contexts: NDArray[np.uint64]  # ascending; the first is empty, and stands for all unknown ones
    seen: NDArray[np.int32]
    starts: NDArray[np.int32]
    followers: NDArray[np.int16]
    counts: NDArray[np.int32]

    @classmethod
    def of(cls, styles: Mapping[int, Sequence[Sequence[int]]]) -> "Counts":
        """Count each style's sequences, which run from their opening mark to END."""
        keys = np.concatenate([_sightings(style, sequences) for style, sequences in styles.items()])
        keys.sort()
        keys = keys[keys >> 2 * _FIELD > 0]
        seen = np.diff(np.flatnonzero(_firsts(keys >> 2 * _FIELD)), append=len(keys))
        keys, seen = keys[np.repeat(seen >= MIN_SEEN, seen)], seen[seen >= MIN_SEEN]
        pairs = keys[_firsts(keys) | (keys & _FIELD_MASK == 0)] >> _FIELD
        firsts = np.flatnonzero(_firsts(pairs))
        counts, pairs = np.diff(firsts, append=len(pairs)), pairs[firsts]
        starts = np.flatnonzero(_firsts(pairs >> _FIELD))
        return cls(
            np.insert(pairs[starts] >> _FIELD, 0, 0),
            np.insert(seen, 0, 0).astype(np.int32),
            np.concatenate([[0], starts, [len(pairs)]]).astype(np.int32),
            (pairs & _FIELD_MASK).astype(np.int16),
            counts.astype(np.int32),
        )

    def joined(self, other: "Counts") -> "Counts":
        """Both tables as one. Where they share a context, this one's entry stands."""
        contexts, chosen = np.unique(np.concatenate([self.contexts, other.contexts]), return_index=True)
        starts = np.concatenate([self.starts[:-1], other.starts[:-1] + self.starts[-1]])[chosen]
        sizes = np.concatenate([np.diff(self.starts), np.diff(other.starts)])[chosen]
        entries = text.ranges(starts, sizes)
        return Counts(
            contexts,
            np.concatenate([self.seen, other.seen])[chosen],
            text.offsets(sizes).astype(np.int32),
            np.concatenate([self.followers, other.followers])[entries],
            np.concatenate([self.counts, other.counts])[entries],
        )

    @cached_property
    def _table(self) -> tuple[Any, NDArray[np.float32]]:
        """Discounted counts, contexts by tokens, and the sum of each row."""
        entries = (self.counts.astype(np.float32) - DISCOUNT, self.followers.astype(np.int32), self.starts)
        running = np.concatenate([[0], self.counts.cumsum(dtype=np.int64)])
        totals = np.diff(running[self.starts]) - DISCOUNT * np.diff(self.starts)
        matrix = csr_array(entries, (len(self.contexts), int(_FIELD_MASK) + 1))
        return matrix, totals.astype(np.float32)

    def find(self, recent: NDArray[np.int64], styles: NDArray[np.int64]) -> NDArray[np.int32]:
        """The row of each context, (B, orders); 0 if it is unknown."""
        hashes = np.stack(_contexts(recent, styles), axis=1)
        rows = self.contexts.searchsorted(hashes).clip(max=len(self.contexts) - 1)
        return (rows * (self.contexts[rows] == hashes)).astype(np.int32)

    def support(self, rows: NDArray[np.int32]) -> NDArray[np.float32]:
        """What a context's advice rests on: whether and how often it was seen, and before how many tokens."""
        variety = self.starts[rows + 1] - self.starts[rows]
        facts = np.hstack([2 * (rows > 0), self.seen[rows], variety, self._table[1][rows]], dtype=np.float32)
        return np.log1p(facts)

    def chances(self, rows: NDArray[np.int32], tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        """What each context says of one token, (B, orders)."""
        matrix, totals = self._table
        found = matrix[rows.ravel(), np.repeat(tokens, rows.shape[1]).astype(np.int32)]
        return found.reshape(rows.shape) / totals[rows].clip(min=1e-9)

    def blend(self, rows: NDArray[np.int32], shares: NDArray[np.float32], size: int) -> NDArray[np.float32]:
        """The contexts' advice on every token, each weighted by its share, (B, size)."""
        matrix, totals = self._table
        picked = matrix[rows.ravel()]
        weights = np.repeat((shares / totals[rows].clip(min=1e-9)).ravel(), np.diff(picked.indptr))
        # One row for all of a sequence's contexts: making it dense adds up their entries.
        entries = (picked.data * weights, picked.indices, picked.indptr[:: rows.shape[1]])
        return csr_array(entries, (len(rows), size)).toarray()
