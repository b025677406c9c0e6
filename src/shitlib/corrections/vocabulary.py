"""What is known of a word: simplemma's dictionary, wordfreq's frequency and, for German, HanTa's names.

Unpacking these takes longer than mining a small wiki, so each language is kept on disk as a table of hashes.
"""

from array import array
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from zlib import adler32, crc32

import numpy as np
from numpy.typing import NDArray

from shitlib import store

# The languages that both packages cover, and that put spaces between their words.
LANGUAGES = frozenset(
    "bg ca cs da de el en es fi fr hu id is it lt lv mk ms nb nl pl pt ro ru sk sl sv tr uk".split()  # noqa: SIM905
)
PACKAGES = ("simplemma", "wordfreq", "HanTa")
_NAME, _COMMON_NOUN = 1, 2
_LEMMA_BITS = 24
_MISTAGGED = 2.5  # nats by which the name must be likelier


class Word(NamedTuple):
    """`zipf` is log10 of its uses per billion words. Forms of one word share a lemma's number; 0 is none."""

    zipf: float
    small: int  # the lemma when written with a small letter
    capital: int  # and with a capital
    is_name: bool
    is_noun: bool  # a common noun, in a tagged German corpus

    @property
    def listed(self) -> bool:
        return bool(self.small or self.capital)


class Vocabulary:
    def __init__(self, language: str, table: NDArray[np.uint64]) -> None:
        self.language = language
        self._keys, self._values = np.asarray(table)
        self.word = lru_cache(2**16)(self._word)

    def _value(self, word: str) -> int:
        key = np.uint64(_key(word))
        at = self._keys.searchsorted(key)
        return int(self._values[at]) if at < len(self._keys) and self._keys[at] == key else 0

    def _word(self, word: str) -> Word:
        lower, folded = word.lower(), word.casefold()
        value = self._value(lower)
        zipf = (value if lower == folded else self._value(folded)) & 0xFF
        lemmas = divmod(value >> 16, 2**_LEMMA_BITS)
        return Word(
            zipf / 10, lemmas[1], lemmas[0], bool(value >> 8 & _NAME), bool(value >> 8 & _COMMON_NOUN)
        )


def _key(word: str) -> int:
    encoded = word.encode()
    return crc32(encoded) << 32 | adler32(encoded)


def stamp(*files: Path) -> str:
    """Changes with the packages behind the vocabularies, and with `files`."""
    versions = " ".join(map(version, PACKAGES)).encode()
    return f"{crc32(b''.join([versions, *map(Path.read_bytes, files)])):08x}"


@cache
def load(language: str) -> Vocabulary:
    path = store.cache_folder() / f"vocabulary-{language}-{stamp(Path(__file__))}.npy"
    with suppress(OSError, ValueError, EOFError):
        return Vocabulary(language, np.load(path, mmap_mode="r"))
    table = _build(language)
    with suppress(OSError), store.atomic(path) as scratch:  # A read-only home folder only costs time.
        np.save(scratch, table)
    return Vocabulary(language, table)


def _build(language: str) -> NDArray[np.uint64]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory
    from wordfreq import available_languages, read_cBpack

    keys, values = array("Q"), array("Q")
    for centibels, words in enumerate(read_cBpack(available_languages()[language])):
        keys.extend(map(_key, words))
        values.extend([round(90 - centibels / 10)] * len(words))
    names, nouns = _tagged() if language == "de" else (set(), set())
    for flag, stems in ((_NAME, names), (_COMMON_NOUN, nouns)):
        keys.extend(map(_key, stems))
        values.extend([flag << 8] * len(stems))
    for form, lemma in DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language).items():
        base, capital = lemma.lower(), lemma[0].isupper()
        number = crc32(base.encode()) % (2**_LEMMA_BITS - 1) + 1
        # A form is listed as it is found, which may be at the start of a sentence; the lemma tells its case.
        if capital == form[0].isupper():
            flags = capital and (base in names) * _NAME | (base in nouns) * _COMMON_NOUN
            keys.append(_key(form.lower()))
            values.append((number << _LEMMA_BITS * capital << 8 | flags) << 8)
    distinct, places = np.unique(keys, return_inverse=True)
    merged = np.zeros(len(distinct), np.uint64)
    np.bitwise_or.at(merged, places, values)
    return np.stack([distinct, merged])


def _tagged() -> tuple[set[str], set[str]]:
    """German names and common nouns, which their capitals do not tell apart."""
    from HanTa.HanoverTagger import HanoverTagger

    tagger = HanoverTagger("morphmodel_ger.pgz")
    chances = {tagger.int2tag[tag]: found for tag, found in tagger.LP_m_t.items()}  # log P(stem | tag)
    names, nouns = chances["NE"], {**chances["NN_VAR"], **chances["NN"]}
    # Well-known names have been mistagged as nouns now and then.
    return set(names), {stem for stem, chance in nouns.items() if chance > names.get(stem, -99) - _MISTAGGED}
