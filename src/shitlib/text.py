"""Words and word n-grams of many texts at once, as hashes.

Model folders store these hashes, so they are plain integer arithmetic on UTF-8 bytes: the same in every
process, on every machine and with every library version. Changing them means raising `HASH_VERSION`.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

HASH_VERSION = 1
BATCH = 2048

_ODD = np.uint64(0x9E3779B97F4A7C15)
_SPACE = ord(" ")
_ASCII_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else _SPACE for byte in range(256))
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


class Hashed(NamedTuple):
    """Text `i` owns `hashes[offsets[i]:offsets[i + 1]]`."""

    hashes: NDArray[np.uint64]
    offsets: NDArray[np.int64]

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The position of the text that each hash comes from."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.sizes)


def strings(texts: Iterable[str | None]) -> list[str]:
    """A plain list in which a missing text is empty. A lone string counts as one text."""
    if isinstance(texts, str):
        return [texts]
    listed = texts.tolist() if hasattr(texts, "tolist") else texts
    return [text if isinstance(text, str) else "" for text in listed]


def compose(texts: Iterable[str]) -> list[str]:
    """NFKC, less the soft hyphens and zero-width marks that hide inside words."""
    composed = [unicodedata.normalize("NFKC", text) for text in texts]
    whole = "".join(composed)
    for mark in "\u00ad\u200b\u200c\u200d\u2060\ufeff":
        if mark in whole:
            composed = [text.replace(mark, "") for text in composed]
    return composed


def words(texts: Iterable[str | None]) -> Hashed:
    """Runs of letters and digits, after NFKC and case folding. A missing text has none."""
    return joined([split([text.casefold() for text in compose(batch)]) for batch in batches(strings(texts))])


def batches(texts: list[str]) -> Iterator[list[str]]:
    """At least one batch, each small enough for the processor's cache and for memory to be reused."""
    return (texts[start : start + BATCH] for start in range(0, max(len(texts), 1), BATCH))


def joined(parts: Sequence[Hashed]) -> Hashed:
    sizes = np.concatenate([part.sizes for part in parts])
    return Hashed(np.concatenate([part.hashes for part in parts]), offsets(sizes))


def split(texts: Sequence[str]) -> Hashed:
    """`words` for texts that are already composed and case-folded."""
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    # A space on either side gives every word two edges; the last eight keep its final block in bounds.
    content = bytearray(b" ".join([b"", *encoded, b" " * 8]).translate(_ASCII_WORDS))
    letters = np.frombuffer(content, np.uint8)
    _blank_wide_punctuation(letters)
    inside = letters != _SPACE
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    bounds = offsets(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
    return Hashed(_hash_spans(letters, starts, ends - starts), np.searchsorted(starts, bounds))


def ngrams(words: Hashed, n: int) -> Hashed:
    """One hash per run of `n` words, in order and with repeats. A shorter text has none."""
    counts = np.maximum(words.sizes - n + 1, 0)
    runs = max(len(words.hashes) - n + 1, 0)
    hashes = np.zeros(runs, np.uint64)
    for shift in range(n):
        hashes ^= hashes >> np.uint64(29)
        hashes *= _ODD
        hashes += words.hashes[shift : shift + runs]
    return Hashed(hashes[ranges(words.offsets[:-1], counts)], offsets(counts))


def spans(words: Hashed, starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.uint64]:
    """One hash for each run of words, which depends on their order. An empty run gives 0."""
    places = ranges(np.zeros_like(lengths), lengths)
    placed = words.hashes[places + np.repeat(starts, lengths)] + places.astype(np.uint64)
    return sums(Hashed(mix(placed), offsets(lengths)))


def offsets(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of several runs begins when they are laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def ranges(starts: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """`range(start, start + count)` for each pair, laid end to end."""
    bounds = offsets(counts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], counts)


def running(hashed: Hashed) -> NDArray[np.uint64]:
    """The sum of the hashes before each one, and of all."""
    totals = np.zeros(len(hashed.hashes) + 1, np.uint64)
    np.cumsum(hashed.hashes, out=totals[1:])
    return totals


def sums(hashed: Hashed) -> NDArray[np.uint64]:
    """One hash per text, whatever the order of its own."""
    return np.diff(running(hashed)[hashed.offsets])


def mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The SplitMix64 finaliser: one-to-one, and each input bit reaches every output bit."""
    mixed = values ^ (values >> np.uint64(30))
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def _blank_wide_punctuation(letters: NDArray[np.uint8]) -> None:
    """Overwrite with spaces each multi-byte character that is no letter, digit or combining mark."""
    starts = np.flatnonzero(letters >= 0xC0)
    widths = 2 + (letters[starts] >= 0xE0).astype(np.int64) + (letters[starts] >= 0xF0)
    codes = _blocks(letters, starts, widths)
    distinct = np.unique(codes)
    characters = (int(code).to_bytes(4, "little").decode(errors="surrogatepass")[0] for code in distinct)
    punctuation = np.array([unicodedata.category(char)[0] not in "LNM" for char in characters], bool)
    blank = punctuation[np.searchsorted(distinct, codes)]
    letters[ranges(starts[blank], widths[blank])] = _SPACE


def _blocks(
    letters: NDArray[np.uint8], starts: NDArray[np.int64], lengths: NDArray[np.int64]
) -> NDArray[np.uint64]:
    """Up to eight bytes from each start, as a little-endian number."""
    at_every_byte: NDArray[np.uint64] = np.ndarray(len(letters) - 7, "<u8", letters.data, strides=(1,))
    return at_every_byte[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]


def _hash_spans(
    letters: NDArray[np.uint8], starts: NDArray[np.int64], lengths: NDArray[np.int64]
) -> NDArray[np.uint64]:
    """A word's hash is the sum of `mix(block + place * _ODD)` over its blocks of eight bytes."""
    hashes = mix(_blocks(letters, starts, lengths))
    long = np.flatnonzero(lengths > 8)
    counts = (lengths[long] - 1) // 8
    places = ranges(np.ones_like(counts), counts)
    owners = np.repeat(long, counts)
    further = _blocks(letters, starts[owners] + 8 * places, lengths[owners] - 8 * places)
    hashes[long] += sums(Hashed(mix(further + places.astype(np.uint64) * _ODD), offsets(counts)))
    return hashes
