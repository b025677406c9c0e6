"""Which token followed which context in training, for contexts of several lengths.

A small network is slow to learn by heart what counting knows at once. The counts are Kneser-Ney's: a
follower scores by how many longer contexts it followed in, less a discount.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from shitlib import text
from shitlib.model.tree import compiled

ORDERS = (1, 2, 3, 4, 6)
DISCOUNT = 0.6
# A context seen once is not kept, so the table cannot be walked along a text that occurs once.
MIN_SEEN = 2
MAX_COUNTED = 12_000_000  # tokens per style

Floats = NDArray[np.float32]
Integers = NDArray[np.signedinteger]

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

    def find(self, recent: NDArray[np.int64], styles: NDArray[np.int64]) -> NDArray[np.int32]:
        """The row of each context, (B, orders); 0 if it is unknown."""
        if not styles.any():
            return np.zeros((len(styles), len(ORDERS)), np.int32)
        hashes = np.stack(_contexts(recent, styles), axis=1)
        rows = self.contexts.searchsorted(hashes).clip(max=len(self.contexts) - 1)
        return (rows * (self.contexts[rows] == hashes)).astype(np.int32)

    def consult(self, rows: NDArray[np.int32], network: NDArray[np.float32]) -> "Counsel":
        sums = _sums(rows, network, self.starts, self.followers, self.counts)
        return Counsel(self, rows, network, sums)


@dataclass(frozen=True)
class Counsel:
    """Each of B answers' C contexts advises in two ways, both among the tokens that it was seen before.

    One goes by their counts. The other goes by the network, flattened: it knows the whole text so far.
    """

    table: Counts
    rows: NDArray[np.int32]  # (B, C)
    network: NDArray[np.float32]  # (B, V)
    sums: NDArray[np.float32]  # (B, 2, C): of each way's weights

    @property
    def support(self) -> NDArray[np.float32]:
        """What the advice rests on: whether and how often a context was seen, and before how many tokens."""
        table, rows = self.table, self.rows
        variety = table.starts[rows + 1] - table.starts[rows]
        facts = [2 * (rows > 0), table.seen[rows], variety, self.sums[:, 0]]
        return np.log1p(np.hstack(facts, dtype=np.float32))

    def chances(self, answers: NDArray[np.int64], tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        """What each adviser of `answers[i]` says of `tokens[i]`, (N, 2 C)."""
        table = self.table
        counts = _look_up(self.rows[answers], tokens, table.starts, table.followers, table.counts)
        weights = np.broadcast_arrays(*_weights(counts, self.network[answers, tokens, None]))
        shares = np.stack(weights, axis=1) * (counts > 0)[:, None] / self.sums[answers].clip(1e-30)
        return shares.reshape(len(tokens), -1).astype(np.float32)

    def add_to(self, mixed: NDArray[np.float32], shares: NDArray[np.float32]) -> None:
        """Add the advice on every token, (B, V), each adviser's weighted by its share, (B, 2 C)."""
        scales, table = shares.reshape(self.sums.shape) / self.sums.clip(1e-30), self.table
        _add(mixed, scales, self.rows, self.network, table.starts, table.followers, table.counts)


@register_jitable
def _weights(count: Any, chance: Any) -> tuple[Any, Any]:
    return count - DISCOUNT, np.sqrt(chance) + 1e-6


@compiled
def _sums(rows: Integers, network: Floats, starts: Integers, followers: Integers, counts: Integers) -> Floats:
    sums = np.zeros((len(rows), 2, rows.shape[1]), np.float32)
    for answer, context in np.ndindex(rows.shape):
        counted = heard = 0.0
        for entry in range(starts[rows[answer, context]], starts[rows[answer, context] + 1]):
            by_count, by_network = _weights(counts[entry], network[answer, followers[entry]])
            counted, heard = counted + by_count, heard + by_network
        sums[answer, 0, context], sums[answer, 1, context] = counted, heard
    return sums


@compiled
def _add(
    mixed: Floats,
    scales: Floats,
    rows: Integers,
    network: Floats,
    starts: Integers,
    followers: Integers,
    counts: Integers,
) -> None:
    for answer, context in np.ndindex(rows.shape):
        counted, heard = scales[answer, 0, context], scales[answer, 1, context]
        for entry in range(starts[rows[answer, context]], starts[rows[answer, context] + 1]):
            by_count, by_network = _weights(counts[entry], network[answer, followers[entry]])
            mixed[answer, followers[entry]] += counted * by_count + heard * by_network


@compiled
def _look_up(
    rows: Integers, tokens: Integers, starts: Integers, followers: Integers, counts: Integers
) -> Integers:
    found = np.zeros(rows.shape, np.int32)
    for answer, context in np.ndindex(rows.shape):
        for entry in range(starts[rows[answer, context]], starts[rows[answer, context] + 1]):
            if followers[entry] == tokens[answer]:
                found[answer, context] = counts[entry]
    return found
