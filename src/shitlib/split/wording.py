"""Equal wording, whatever the case, spacing and punctuation."""

import numpy as np
from numpy.typing import NDArray

from shitlib import text

Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]


def spans(words: text.Hashed, starts: Ints, lengths: Ints) -> Hashes:
    """One hash for each run of words, which depends on their order. An empty run gives 0."""
    places = text.ranges(np.zeros_like(lengths), lengths)
    placed = words.hashes[places + np.repeat(starts, lengths)] + places.astype(np.uint64)
    return text.sums(text.Hashed(text.mix(placed), text.offsets(lengths)))


def wordings(texts: list[str], batch: int = 5_000) -> Hashes:
    """One hash per text; 0 for a text without words."""
    hashes = np.zeros(len(texts), np.uint64)
    for first in range(0, len(texts), batch):
        words = text.words(texts[first : first + batch])
        hashes[first : first + batch] = spans(words, words.offsets[:-1], words.sizes)
    return hashes
