"""How each language spells the words it has no entry for: interpolated Kneser-Ney over letter 5-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shitlib import text
from shitlib.language import kernels
from shitlib.language.alphabet import EDGE
from shitlib.language.intrinsics import LANES
from shitlib.language.kernels import BITS, ORDER, PER_NAT, ROWS, Array

DISCOUNT = 0.7
UNSEEN_LETTER = 1e-3
LEAST_COUNTS = (1, 1, 2, 2, 3)
# The orders vote: 5-grams alone are too sure of themselves. Endings say more of a language than stems do.
VOTES = (0.2, 0.0, 0.07, 0.09, 0.38)
ENDING = 1.5
UNLISTED_WEIGHT = 0.7
LOAD = 0.4


class Table(NamedTuple):
    entries: Array
    costs: Array


def tabulate(keys: Array, rows: Array, costs: Array, load: float) -> Table:
    """A table that finds `costs[rows[i]]` under `keys[i]`, the earlier ones fastest."""
    entries = np.zeros(int(len(keys) / load) + 1, np.uint32)
    kernels.insert(entries, keys, rows)
    # With this padding any row number is safe to read, even the last as a whole vector.
    return Table(entries, np.pad(costs.ravel(), (0, (ROWS - len(costs)) * costs.shape[1] + LANES)))


def quantise(nats: Array) -> Array:
    """Each row as bytes, counted from its cheapest language."""
    return np.minimum(np.rint((nats - nats.min(axis=1, keepdims=True)) * PER_NAT), 255).astype(np.uint8)


def _tails(grams: Array, order: int) -> Array:
    return grams & (1 << BITS * order) - 1


def _tally(keys: Array, counts: Array) -> tuple[Array, Array]:
    distinct, inverse = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(inverse, counts)


def _discounts(counts: Array) -> Array:
    return DISCOUNT * np.minimum(counts, 4) ** 0.5


def _interpolate(wanted: Array, shorter: Array, seen: Array, counts: Array) -> Array:
    """P(last letter | the others) for the sorted n-grams `wanted`, given that of their tails."""
    contexts, firsts = np.unique(seen >> BITS, return_index=True)
    totals = np.add.reduceat(counts, firsts)
    spared = np.add.reduceat(_discounts(counts), firsts) / totals
    lows, highs = np.searchsorted(wanted, contexts << BITS), np.searchsorted(wanted, contexts + 1 << BITS)
    sizes = highs - lows
    chances = shorter.copy()
    chances[text.ranges(lows, sizes)] *= np.repeat(spared, sizes)
    own = (counts - _discounts(counts)) / np.repeat(totals, np.diff(firsts, append=len(seen)))
    rows = np.searchsorted(wanted, seen).clip(max=len(wanted) - 1)
    hit = wanted[rows] == seen
    chances[rows[hit]] += own[hit]
    return chances


def learn(languages: Sequence[tuple[Array, Array]], unlisted: Array) -> Table:
    """One table for all languages, from the distinct 5-grams of each and the number of words with them.

    `unlisted` is the share of each language's running text that its word list misses.
    """
    pooled, counts = _tally(*(np.concatenate(part) for part in zip(*languages, strict=True)))
    chances = np.full((len(languages), 1), UNSEEN_LETTER, np.float32)
    wanted, voted = np.zeros(1, np.int64), np.zeros_like(chances)
    keys, costs, fames = [], [], []
    for order in range(1, ORDER + 1):
        grams, totals = _tally(_tails(pooled, order), counts)
        enough = totals >= min(LEAST_COUNTS[order - 1], totals.max())
        shorter, wanted = wanted, grams[enough]
        fames.append(totals[enough])
        tails = np.searchsorted(shorter, _tails(wanted, order - 1))
        chances, voted = chances[:, tails], voted[:, tails]
        for row, (seen, times) in enumerate(languages):
            if order < ORDER:
                # Kneser-Ney: a short n-gram counts once for each letter that precedes it.
                longer = np.unique_counts(_tails(seen, order + 1)).values
                seen, times = np.unique_counts(_tails(longer, order))
            chances[row] = _interpolate(wanted, chances[row], seen, times)
        nats = -np.log(chances)
        # Where no longer n-gram is on record, this one casts the votes that remain.
        blend = (voted + sum(VOTES[order - 1 :]) * nats).T
        voted += VOTES[order - 1] * nats
        endings = _tails(wanted, 1) == EDGE
        blend[endings] = ENDING * blend[endings] - UNLISTED_WEIGHT * np.log(unlisted)
        keys.append(wanted)
        costs.append(quantise(blend))
    best = np.argsort(-np.concatenate(fames), kind="stable")[:ROWS]
    return tabulate(np.concatenate(keys)[best], np.arange(len(best)), np.concatenate(costs)[best], LOAD)
