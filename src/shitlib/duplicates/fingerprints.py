"""SimHash with bands: the usual shortcut to near-duplicates, kept to show what it misses."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib import text
from shitlib.duplicates.shingles import WORDS
from shitlib.duplicates.titles import normalise


def fingerprints(texts: Iterable[str | None]) -> NDArray[np.uint64]:
    """64 bits per title, each the majority vote of that bit among its trigrams (or words, if it has none)."""
    words = text.split(normalise(texts))
    trigrams = text.ngrams(words, WORDS)
    votes = text.mix(trigrams.hashes)
    prints = np.zeros(len(words.sizes), np.uint64)
    for bit in np.arange(64, dtype=np.uint64):
        ones = text.sums(text.Hashed(votes >> bit & np.uint64(1), trigrams.offsets))
        prints |= (2 * ones > trigrams.sizes).astype(np.uint64) << bit
    return np.where(trigrams.sizes > 0, prints, text.sums(words))


def simhash(
    texts: Iterable[str | None], pairs: pd.DataFrame, bands: int = 8, max_distance: int = 12
) -> pd.DataFrame:
    """`pairs` with the `distance` of their fingerprints in bits, and whether SimHash would have `found` them.

    It compares only titles that agree in one of `bands` equal stretches of their fingerprints.
    """
    prints = fingerprints(texts)
    differing = (prints[pairs["left"]] ^ prints[pairs["right"]]).astype("<u8").view(np.uint8)
    bits = np.unpackbits(differing).reshape(len(pairs), 64)
    met = np.any([~band.any(axis=1) for band in np.array_split(bits, bands, axis=1)], axis=0)
    distance = bits.sum(axis=1, dtype=np.int64)
    return pairs.assign(distance=distance, found=met & (distance <= max_distance))
