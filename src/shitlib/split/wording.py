"""Equal wording, whatever the case, spacing and punctuation."""

import numpy as np
from numpy.typing import NDArray

from shitlib import text

Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]


def wordings(texts: list[str], batch: int = 5_000) -> Hashes:
    """One hash per text; 0 for a text without words."""
    hashes = np.zeros(len(texts), np.uint64)
    for first in range(0, len(texts), batch):
        words = text.words(texts[first : first + batch])
        hashes[first : first + batch] = text.spans(words, words.offsets[:-1], words.sizes)
    return hashes
