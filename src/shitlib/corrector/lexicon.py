"""What is known of each word: how common it is, its lemma, and a class that shows how it inflects.

Lemmas come from simplemma and general frequencies from wordfreq. Genders are counted in the clean text.
"""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from simplemma.strategies.dictionaries import DefaultDictionaryFactory
from wordfreq import get_frequency_dict

CLOSED = 420  # the most frequent words that are no nouns are each a class of their own
EMBEDDED = 16_000
SUFFIXES = 2_048
CACHED = 200_000
EDGE = "<>"
QUOTES = frozenset("\"„“”«»‚‘’'›‹")
STOPS = frozenset(".!?:")
# What the word before a noun says of its gender: masculine, feminine, neuter.
VOTES = {
    **dict.fromkeys(["eine", "einer", "zur"], (0, 2, 0)),
    **dict.fromkeys(["ein", "dem", "einem", "im", "zum", "vom"], (1, 0, 1)),
    **dict.fromkeys(["das", "ins"], (0, 0, 3)),
    **{"einen": (3, 0, 0), "den": (1, 0, 0), "der": (0.6, 0.5, 0), "die": (0, 1, 0)},
}
_NOUN_ENDING = re.compile(r"(?:e[nrs]?|[ns])?$")
_ENDING = re.compile(r"(?:t?e[mnrs]?|s?t|n|end)?$")


class Word(NamedTuple):
    """All numbers, so that the words of a sentence stack into a matrix."""

    key: int
    lemma: int
    cls: int
    embedding: int
    suffix: int
    shape: int  # see `_shape`
    length: int
    seen: float  # log count in the clean text, in this spelling
    flipped: float  # the same with the other case of the first letter
    zipf: float
    listed: int  # 1 in the dictionary, 2 only with the other case, 3 a compound of known words


@cache
def lemmas() -> Mapping[str, str]:
    return DefaultDictionaryFactory().get_dictionary("de")


def zipf(word: str) -> float:
    return math.log10(get_frequency_dict("de").get(word.casefold(), 1e-9)) + 9


def key(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def capital(word: str) -> str:
    return word[:1].upper() + word[1:]


def flip(word: str) -> str:
    return word[:1].swapcase() + word[1:]


def openings(sentence: Sequence[str]) -> list[bool]:
    """Which tokens stand where a capital letter says nothing about the word."""
    found, opening = [], True
    for token in sentence:
        found.append(opening)
        opening = token in STOPS or (opening and token in QUOTES)
    return found


def _shape(token: str) -> int:
    """0 lower case, 1 capitalised, 2 capitals, 3 with digits or marks inside, 4 a mark."""
    if token.replace("-", "").isalpha():
        return 0 if token[0].islower() else 2 if token.isupper() else 1
    return 3 if any(map(str.isalnum, token)) else 4


@dataclass
class Lexicon:
    counts: dict[str, int]  # by spelling, where a word does not open a sentence
    genders: dict[str, str]  # by lower-cased lemma, and by "-" and its last three letters
    classes: list[str]
    embedded: list[str]

    def __post_init__(self) -> None:
        self.class_ids = {name: at for at, name in enumerate(self.classes)}
        self._embeddings = {word: at for at, word in enumerate(self.embedded, 1)}
        self.word = lru_cache(CACHED)(self._word)

    @classmethod
    def count(cls, sentences: Sequence[Sequence[str]]) -> "Lexicon":
        counts = Counter(
            token
            for sentence in sentences
            for previous, token in pairwise(sentence)
            if previous not in STOPS and (previous not in QUOTES or not token[0].isupper())
        )
        lexicon = cls(dict(counts), _genders(sentences), [], [])
        common = islice(get_frequency_dict("de"), 3 * CLOSED)
        # wordfreq folds case and ß, and lists some English and abbreviations.
        spelt = (max(word, word.replace("ss", "ß"), key=counts.__getitem__) for word in common)
        listed = (word for word in spelt if word.isalpha() and len(word) > 1 and word in lemmas())
        closed = [word for word in listed if counts[word] >= counts[capital(word)]][:CLOSED]
        pronouns = [
            stem + end for stem in ("ihr", "dein", "mein", "unser") for end in ("", "e", "en", "em", "er")
        ]
        own = list(dict.fromkeys([EDGE, *',.!?:;"()-/', *closed, *pronouns, "ihnen", "ich", "du", "euch"]))
        frequent = [word for word, count in counts.most_common(2 * EMBEDDED) if count > 2]
        named = sorted({lexicon.open_class(word) for word in frequent})
        return cls(lexicon.counts, lexicon.genders, ["<other>", *own, *named], frequent[:EMBEDDED])

    def read(self, sentence: Sequence[str]) -> list[Word]:
        return list(map(self.word, sentence, openings(sentence)))

    def usual(self, token: str) -> str:
        """The token with the case of its first letter that is more usual inside a sentence."""
        other = flip(token)
        own, theirs = self.counts.get(token, 0), self.counts.get(other, 0)
        return other if (theirs, other in lemmas()) > (own, token in lemmas()) else token

    def knows(self, word: str) -> bool:
        return self.counts.get(word, 0) > 1 or word in lemmas()

    def head(self, word: str) -> str | None:
        """The last part of a compound of two known words."""
        for cut in range(3, min(len(word) - 3, 30)):
            front, back = word[:cut].rstrip("-"), word[cut:]
            back = capital(back) if word[0].isupper() else back
            if self.counts.get(back, 0) > 2 and max(zipf(front), zipf(front.removesuffix("s"))) > 2.8:
                return back
        return None

    def open_class(self, word: str) -> str:
        """Part of speech, gender and ending, as far as the lemma gives them away."""
        if (shape := _shape(word)) > 1:
            ordinal, year = word.endswith("."), len(word) == 4
            return f"<number {ordinal} {year}>" if word[0].isdigit() else f"<shape {shape} {ordinal}>"
        if word not in lemmas():
            word = self.head(word) or word
        lemma = lemmas().get(word)
        if shape == 1 and (lemma is None or lemma[0].isupper()):
            lower = (lemma or word).lower()
            heads = (lower[cut:] for cut in range(max(len(lower) - 30, 0), max(len(lower) - 3, 1)))
            gender = next(filter(None, map(self.genders.get, heads)), None)
            if lemma and not gender and (lemma + "en" in lemmas() or lemma + "n" in lemmas()):
                gender = self.genders.get("-" + lower[-3:])
            state = "unlisted" if lemma is None else "base" if lemma == word else "inflected"
            return f"<noun {gender} {state} {_ending(_NOUN_ENDING, word)}>"
        if lemma is None:
            return f"<unlisted {_ending(_ENDING, word)}>"
        part = "adjective" if lemma + "em" in lemmas() else "verb" if lemma.endswith("n") else "particle"
        state = "base" if lemma == word.lower() else "inflected"
        if part == "verb":
            state = next((mark for mark in ("zu", "ge") if word.count(mark) > lemma.count(mark)), state)
        return f"<{part} {shape} {state} {_ending(_ENDING, word)}>"

    @cached_property
    def spellings(self) -> list[str]:
        """The words that may be suggested, most frequent first."""
        dictionary, found = lemmas(), []
        # A rare word is only worth suggesting if the clean text is large enough to judge it.
        for word in islice(get_frequency_dict("de"), min(max(2 * len(self.counts), 30_000), 300_000)):
            if word.isalpha():
                for form in (word, word.replace("ss", "ß")) if "ss" in word else (word,):
                    if self.knows(form) or self.knows(capital(form)):
                        found.append(self.usual(form))
        return [word for word in found if word in dictionary or self.counts.get(word, 0) > 2]

    def _word(self, token: str, opening: bool) -> Word:
        text = '"' if token in QUOTES else "-" if token in "–—" else token
        if opening and text[0].isupper():
            text = self.usual(text)
        seen, flipped = self.counts.get(text, 0), self.counts.get(flip(text), 0)
        # A word in the wrong case still tells its neighbours what it is.
        rare = seen * (4 if flip(text) in self.class_ids else 20) <= flipped
        meant = self.usual(text) if rare else text
        cls = self.class_ids.get(meant) or self.class_ids.get(self.open_class(meant), 0)
        lemma = lemmas().get(text)
        return Word(
            key(text),
            key(lemmas().get(meant, meant)),
            cls,
            self._embeddings.get(meant, 0),
            key(text[-3:]) % SUFFIXES,
            _shape(token),
            len(token),
            math.log1p(seen),
            math.log1p(flipped),
            zipf(text),
            1 if lemma else 2 if flip(text) in lemmas() else 3 if self.head(text) else 0,
        )


def _ending(pattern: re.Pattern[str], word: str) -> str:
    return pattern.findall(word[-4:])[0] or "-"


def _genders(sentences: Sequence[Sequence[str]]) -> dict[str, str]:
    met: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        article = None
        for token in sentence:
            if token.lower() in VOTES:
                article = token.lower()
            elif article and not (token.islower() and token.endswith(("e", "en", "er", "es"))):
                met[token, article] += 1
                article = None
    votes: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for (noun, article), count in met.items():
        if noun[0].isupper() and lemmas().get(noun) == noun:
            for gender, vote in enumerate(VOTES[article]):
                votes[noun.lower()][gender] += vote * count
                votes["-" + noun[-3:]][gender] += vote
    return {noun: "mfn"[tally.index(max(tally))] for noun, tally in votes.items() if max(tally) >= 2}
