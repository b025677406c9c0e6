"""Language profiles after the blog post "Babylon": count something, and take the nearest language.

The post counts letters, bigrams and keywords. The other methods are those it names but leaves for later.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from string import ascii_letters

import numpy as np
import pandas as pd

from shitlib.errors import ShitlibError
from shitlib.language.texts import Texts

LETTERS = frozenset(ascii_letters + "äöüß")
VOWELS = frozenset("aeiouyäöü")
WORD = re.compile(r"[^\W\d_]+")
KEYWORDS = frozenset(
    WORD.findall(
        "der die das wer wie was er sie es wenn dann ein ist wo und nach auf ab aus mit sein ich mein dein "
        "the who how what he she it if then a is and on from off with be his me my your"
    )
)
BOUNDARY = "_"

Features = Callable[[str], Iterable[str]]


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _windows(word: str, size: int) -> list[str]:
    padded = f"{BOUNDARY}{word}{BOUNDARY}"
    return [padded[at : at + size] for at in range(len(padded) - size + 1)]


def letters(text: str) -> list[str]:
    return [letter for letter in text if letter in LETTERS]


def ngrams(text: str, size: int) -> list[str]:
    return [gram for word in _words(text) for gram in _windows(word, size)]


def keywords(text: str, among: Collection[str] = KEYWORDS) -> list[str]:
    return [word for word in _words(text) if word in among]


def consonants_and_vowels(text: str) -> list[str]:
    shapes = ("".join("V" if letter in VOWELS else "C" for letter in word) for word in _words(text))
    return [gram for shape in shapes for gram in _windows(shape, 4)]


def affixes(text: str) -> list[str]:
    long = (word for word in _words(text) if len(word) > 3)
    return [affix for word in long for size in (2, 3) for affix in (f"{word[:size]}-", f"-{word[-size:]}")]


def special_characters(text: str) -> list[str]:
    return ["a-z" if letter.isascii() else letter for word in _words(text) for letter in word]


FEATURES: dict[str, Features] = {
    "letters": letters,
    "bigrams": partial(ngrams, size=2),
    "keywords": keywords,
    "trigrams": partial(ngrams, size=3),
    "found keywords": _words,
    "word length": _words,
    "consonants and vowels": consonants_and_vowels,
    "affixes": affixes,
    "special characters": special_characters,
}
METHODS = tuple(FEATURES)


def _plain(texts: Texts) -> list[str]:
    listed = [texts] if isinstance(texts, str) else texts
    return [unicodedata.normalize("NFC", text) if isinstance(text, str) else "" for text in listed]


def _shares(texts: list[str], method: str, features: Features | None = None) -> dict[str, float]:
    if method not in FEATURES:
        raise ShitlibError(f"There is no method {method!r}; choose from {', '.join(METHODS)}.")
    counts: Counter[str] = Counter()
    for chunk, times in Counter(chunk for text in texts for chunk in text.split()).items():
        for feature in (features or FEATURES[method])(chunk):
            counts[feature] += times
    total = counts.total()
    if method == "word length" and total:
        return {"mean": sum(len(word) * times for word, times in counts.items()) / total}
    return {feature: times / total for feature, times in counts.items()}


def profile(texts: Texts, method: str = "letters") -> pd.Series:
    """The share of each thing that `method` counts in `texts`, largest first; for word length, the mean."""
    shares = pd.Series(_shares(_plain(texts), method), dtype=float, name=method)
    return shares.sort_index().sort_values(ascending=False, kind="stable")


def find_keywords(texts: Mapping[str, Texts], n: int = 25, longest: int = 5) -> dict[str, list[str]]:
    """Per language, the `n` words of at most `longest` letters whose share most exceeds that in any other."""
    shares = pd.DataFrame({code: profile(own, "found keywords") for code, own in texts.items()}).fillna(0)
    shares = shares[[len(word) <= longest for word in shares.index]].sort_index()
    leads = {code: shares[code] - shares.drop(columns=code).max(axis=1).fillna(0) for code in texts}
    return {code: lead[lead > 0].nlargest(n).index.tolist() for code, lead in leads.items()}


class Profiles:
    """One method's profile of each language, in `table`, and the distances of new texts from them."""

    def __init__(self, texts: Mapping[str, Texts], method: str = "letters") -> None:
        plain = {code: _plain(own) for code, own in texts.items()}
        self.method = method
        self._features: Features | None = None
        if method == "found keywords":
            found = {word for words in find_keywords(plain).values() for word in words}
            self._features = partial(keywords, among=found)
        shares = {code: _shares(own, method, self._features) for code, own in plain.items()}
        if not any(shares.values()):
            raise ShitlibError(f"The texts hold nothing that the method {method!r} counts.")
        self.table = pd.DataFrame(shares, dtype=float).fillna(0).sort_index()

    def distances(self, texts: Texts) -> pd.DataFrame:
        """The Euclidean distance of each text (row) from each language (column)."""
        known = dict(zip(self.table.index, self.table.to_numpy(), strict=True))
        # Starting from the profile's own length, only what the text contains needs a visit.
        lengths, plain = (self.table.to_numpy() ** 2).sum(axis=0), _plain(texts)
        squares = np.tile(lengths, (len(plain), 1))
        for row, text in zip(squares, plain, strict=True):
            for feature, share in _shares([text], self.method, self._features).items():
                row += share * (share - 2 * known.get(feature, 0))
        index = texts.index if isinstance(texts, pd.Series) else None
        return pd.DataFrame(np.sqrt(squares.clip(0)), index, self.table.columns)

    def classify(self, texts: Texts) -> pd.Series:
        """The nearest language. As in the post, there is one even for a text with nothing to count."""
        return self.distances(texts).idxmin(axis=1).rename("language")
