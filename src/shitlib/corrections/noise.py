"""Put errors into clean sentences, as many as are wanted and the same for the same seed."""

import math
import random
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate, islice
from typing import NamedTuple

import pandas as pd

from shitlib import text
from shitlib.corrections.confusions import written
from shitlib.errors import ShitlibError

# How often each maker of errors is called on. Without counted confusions, the others share their part.
MIX = {
    "learned": 0.40,
    "listed": 0.09,
    "ending": 0.05,
    "comma": 0.16,
    "capitalisation": 0.09,
    "phonetic": 0.15,
    "typo": 0.06,
}
SOUNDS = {
    **{"ie": "i ih", "ei": "ai ie", "eu": "oi äu", "äu": "eu au", "ä": "e a ae", "ö": "o oe", "ü": "u ue"},
    **{"ah": "a", "eh": "e", "oh": "o", "uh": "u", "ih": "i", "aa": "a ah", "ee": "e eh", "oo": "o"},
    **{"sch": "sh ch", "chs": "x ks", "ck": "k kk", "tz": "z", "ph": "f", "pf": "f", "th": "t", "dt": "t d"},
    **{"qu": "kw", "ß": "ss s", "ss": "s ß", "v": "f w", "y": "ü i", "x": "ks", "z": "tz ts", "ig": "ich"},
    **{"tion": "zion", "k": "ck c", "d": "t", "b": "p", "f": "v ff", "l": "ll", "m": "mm", "i": "ie"},
    **{letter * 2: letter for letter in "flmnprt"},
}
KEYBOARD = ("qwertzuiopü", "asdfghjklöä", "yxcvbnm")
MARKS = ".,;:!?\"„“”«»()'‚‘"
TRIES, BATCH = 6, 20_000

_SOUND = re.compile("|".join(sorted(SOUNDS, key=len, reverse=True)))
_SPELT = {sound: spellings.split() for sound, spellings in SOUNDS.items()}
_BESIDE = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2] for row in KEYBOARD for at, key in enumerate(row)
}
_ENDINGS = ("e", "en", "er", "es", "em")


class _Choices(NamedTuple):
    """What is written for one right word, and how prone to errors that word is."""

    proneness: float
    wrong: list[str]
    cumulative: list[float]


class Noise:
    """`Noise(confusions, seed=1)(sentence)` is that sentence with errors.

    `rate` is the expected number of errors per word. `mix` weighs the makers named in MIX; one that it
    leaves out is not used. Numbers and URLs stay as they are, and a tokenised sentence stays tokenised.
    """

    def __init__(
        self,
        confusions: pd.DataFrame | None = None,
        *,
        rate: float = 0.1,
        mix: Mapping[str, float] | None = None,
        seed: int = 0,
    ) -> None:
        weights = dict(MIX if mix is None else mix)
        if unknown := sorted(set(weights) - set(MIX)):
            raise ShitlibError(f"There is no noise named {unknown[0]}; choose from {', '.join(MIX)}.")
        if not 0 <= rate <= 1:
            raise ShitlibError(f"The rate of errors per word must lie between 0 and 1, not {rate}.")
        learned = _choices(() if confusions is None else _counted(confusions))
        if not learned:
            weights.pop("learned", None)
        if not 0 < sum(weights.values()) < math.inf or min(weights.values()) < 0:
            raise ShitlibError("The mix needs weights of zero or more, and one above zero that can be used.")
        listed = _choices((wrong, right, 1.0) for wrong, right in written())
        makers: dict[str, Callable[[list[str]], bool]] = {
            "learned": lambda words: self._confuse(words, learned),
            "listed": lambda words: self._confuse(words, listed),
            "ending": lambda words: self._respell(words, self._ending),
            "comma": self._comma,
            "capitalisation": lambda words: self._respell(words, self._case),
            "phonetic": lambda words: self._respell(words, self._sound),
            "typo": lambda words: self._respell(words, self._slip),
        }
        self.rate, self._random = rate, random.Random(seed).random
        self._makers = [makers[name] for name in weights]
        self._cumulative = list(accumulate(weights.values()))

    def __call__(self, sentence: str) -> str:
        words, draw = sentence.split(" "), self._random
        # Some sentences get none and some many, as in real writing.
        errors = int(2 * self.rate * len(words) * draw() + draw())
        if not errors:
            return sentence
        for _ in range(errors):
            for _ in range(TRIES):
                if self._makers[bisect(self._cumulative, draw() * self._cumulative[-1])](words):
                    break
        return " ".join(words)

    def pairs(self, sentences: Iterable[str]) -> pd.DataFrame:
        """`before` with errors, and `after` as given."""
        clean = text.strings(sentences)
        return pd.DataFrame({"before": list(map(self, clean)), "after": clean}, dtype="str")

    def stream(self, sentences: Iterable[str]) -> Iterator[pd.DataFrame]:
        """`pairs` in frames of BATCH rows, for sentences without end."""
        remaining = iter([sentences] if isinstance(sentences, str) else sentences)
        while batch := list(islice(remaining, BATCH)):
            yield self.pairs(batch)

    def _below(self, limit: int) -> int:
        return int(self._random() * limit)

    def _confuse(self, words: list[str], table: dict[str, _Choices]) -> bool:
        first = self._below(len(words) - 40) if len(words) > 40 else 0  # keeps a long text linear
        spots, running, total = [], [], 0.0
        for at, word in enumerate(words[first : first + 41], first):
            if choices := table.get(word.strip(MARKS)):
                total += choices.proneness
                spots.append(at)
                running.append(total)
        if not spots:
            return False
        at = spots[bisect(running, self._random() * total)]
        right = words[at].strip(MARKS)
        _, wrong, cumulative = table[right]
        if chosen := wrong[bisect(cumulative, self._random() * cumulative[-1])]:
            words[at] = words[at].replace(right, chosen, 1)
        elif words[at] == right and at:
            del words[at]
        else:
            return False
        return True

    def _respell(self, words: list[str], change: Callable[[str], str]) -> bool:
        for _ in range(TRIES):
            at = self._below(len(words))
            right = words[at].strip(MARKS)
            if right.isalpha() and not right.isupper() and (wrong := change(right)) != right:
                words[at] = words[at].replace(right, wrong, 1)
                return True
        return False

    def _comma(self, words: list[str]) -> bool:
        first = self._below(len(words) - 40) if len(words) > 40 else 0
        commas = [at for at, word in enumerate(words[first : first + 40], first) if word[-1:] == ","]
        if commas and self._random() < 0.85:
            at = commas[self._below(len(commas))]
            words[at : at + 1] = filter(None, [words[at][:-1]]) if len(words) > 1 else [words[at][:-1]]
            return True
        at = self._below(len(words) - 1)
        if len(words) < 3 or not (words[at].isalpha() and words[at + 1].isalpha()) or self._random() < 0.4:
            return False
        words[at] += " ," if words[-1] in ".?!" or "," in words[first : first + 40] else ","
        return True

    def _case(self, word: str) -> str:
        # Nouns lose their capital far more often than other words gain one.
        return (
            word[0].swapcase() + word[1:]
            if word[0] != "ß" and (word[0].isupper() or self._random() < 0.15)
            else word
        )

    def _ending(self, word: str) -> str:
        if len(word) < 5 or not word.endswith(_ENDINGS):
            return word
        stem = word[: -1 if word[-1] == "e" else -2]
        return stem + _ENDINGS[self._below(5 if word[0].islower() else 2)]

    def _sound(self, word: str) -> str:
        found = _SOUND.search(word, self._below(len(word))) if len(word) > 3 else None
        if not found:
            return word
        spellings = _SPELT[found[0]]
        return word[: found.start()] + spellings[self._below(len(spellings))] + word[found.end() :]

    def _slip(self, word: str) -> str:
        if len(word) < 4:
            return word
        at = 1 + self._below(len(word) - 2)
        one, two = word[at], word[at + 1]
        beside = _BESIDE.get(one, one)
        slips = (two, two + one, one + one + two, beside[self._below(len(beside))] + two)
        return word[:at] + slips[self._below(4)] + word[at + 2 :]


def _counted(confusions: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    if not isinstance(confusions, pd.DataFrame) or not {"wrong", "right", "count"} <= set(confusions.columns):
        raise ShitlibError("Confusions must be a table with the columns wrong, right and count.")
    # A word met once and mended once is not always written wrongly.
    rates = confusions["count"] / (confusions.get("chances", confusions["count"]) + 10)
    for wrong, right, rate in zip(
        *map(text.strings, (confusions["wrong"], confusions["right"])), rates, strict=True
    ):
        if (
            right.isalpha()
            and wrong != right
            and rate > 0
            and (not wrong or wrong.replace(" ", "").isalpha())
        ):
            yield wrong, right, rate


def _choices(confusions: Iterable[tuple[str, str, float]]) -> dict[str, _Choices]:
    found: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for wrong, right, weight in confusions:
        found[right][wrong] = found[right].get(wrong, 0) + weight
    # A confusion of a lower-case word also holds for its capitalised form.
    for right in [right for right in found if right.islower() and right.capitalize() not in found]:
        capitalised = {
            wrong[0].upper() + wrong[1:]: weight for wrong, weight in found[right].items() if wrong
        }
        capitalised.pop(right.capitalize(), None)
        found[right.capitalize()] = capitalised
    return {
        right: _Choices(sum(weights.values()), list(weights), list(accumulate(weights.values())))
        for right, weights in found.items()
        if weights
    }
