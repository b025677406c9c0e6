"""Words and word n-grams of many texts at once, as hashes that are the same in every process."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class Hashed(NamedTuple):
    """Text `i` owns `hashes[offsets[i]:offsets[i + 1]]`."""

    hashes: NDArray[np.uint64]
    offsets: NDArray[np.int64]

    @property
    def owners(self) -> NDArray[np.int64]:
        """The position of the text that each hash comes from."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


def words(texts: Iterable[str | None]) -> Hashed:
    """Runs of letters and digits, after NFKC and case folding. A missing text has none."""
    folded = pd.Series(list(texts), dtype="str").fillna("").str.normalize("NFKC").str.casefold()
    spaced = pc.replace_substring_regex(pa.array(list(folded), pa.large_string()), r"[^\pL\pN\pM]+", " ")
    lists = pc.ascii_split_whitespace(spaced)
    encoded = lists.flatten().dictionary_encode()
    vocabulary = encoded.dictionary.to_numpy(zero_copy_only=False)
    codes = encoded.indices.to_numpy()
    real = (vocabulary != "")[codes]
    offsets = np.concatenate([[0], np.cumsum(real)])[lists.offsets.to_numpy()]
    return Hashed(pd.util.hash_array(vocabulary, categorize=False)[codes[real]], offsets)


def ngrams(words: Hashed, n: int) -> Hashed:
    """One hash per run of `n` words, in order and with repeats. A shorter text has none."""
    counts = np.maximum(np.diff(words.offsets) - n + 1, 0)
    offsets = np.concatenate([[0], np.cumsum(counts)])
    starts = np.arange(offsets[-1]) + np.repeat(words.offsets[:-1] - offsets[:-1], counts)
    hashes = np.zeros(len(starts), np.uint64)
    for shift in range(n):
        hashes = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        hashes += words.hashes[starts + shift]
    return Hashed(hashes, offsets)
