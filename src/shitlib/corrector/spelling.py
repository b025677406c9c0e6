"""Known words that look or sound like a given one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from shitlib.corrector.lexicon import Lexicon, zipf

SUGGESTIONS = 5
_LETTERS = str.maketrans("äöüßvyéèáà", "aousfieeaa")
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("sc?h", "š"),
        ("ph", "f"),
        ("ck|c(?!h)", "k"),
        ("tz", "z"),
        ("dt|th", "t"),
        ("(?<=[aeiou])h|(?<=[aiou])e", ""),
        (r"(.)(?=\1)", ""),
    )
]


def sounds(words: Sequence[str]) -> list[str]:
    """Spellings without what the ear does not catch: doubled letters, a silent h, v for f, dots on vowels."""
    joined = "\n".join(words).lower().translate(_LETTERS)
    for pattern, sound in _SOUNDS:
        joined = pattern.sub(sound, joined)
    return joined.split("\n")[: len(words)]


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.by_lower = {word.lower(): word for word in lexicon.spellings}
        # Words are compared only with those of the same first sound and about the same length.
        self.shelves: dict[tuple[str, int], list[str]] = defaultdict(list)
        self.words: dict[str, list[str]] = defaultdict(list)
        for word, sound in zip(lexicon.spellings, sounds(lexicon.spellings), strict=True):
            if not self.words[sound]:
                self.shelves[sound[0], len(sound)].append(sound)
            self.words[sound].append(word)

    def suggest(self, words: Iterable[str]) -> dict[str, list[str]]:
        """The likeliest few for each word, best first. A known word gets only close and commoner ones."""
        listed = list(words)
        groups = defaultdict(list)
        for word, sound in zip(listed, sounds(listed), strict=True):
            known = word.lower() in self.by_lower
            reach = int(zipf(word) < 3.5) if known else 1 + (len(sound) > 3) + (len(sound) > 9)
            groups[sound[0], len(sound), reach].append((word, sound))
        found = {}
        for (first, length, reach), group in groups.items():
            lengths = range(length - min(reach, 2), length + min(reach, 2) + 1)
            shelf = [sound for n in lengths for sound in self.shelves.get((first, n), ())] if reach else []
            distances = cdist(
                [sound for _, sound in group], shelf, scorer=OSA.distance, score_cutoff=reach, dtype=np.int8
            )
            for (word, sound), row in zip(group, distances, strict=True):
                close = np.flatnonzero(row <= reach)
                close = close[np.argsort(row[close], kind="stable")[:40]]
                near = {sound: 0} | {shelf[at]: int(row[at]) for at in close}
                if reach:
                    near = dict.fromkeys(_other_beginnings(sound), 1) | near
                found[word] = self._best(word, near)
        return found

    def _best(self, word: str, near: dict[str, int]) -> list[str]:
        lower = word.lower()
        known = lower in self.by_lower
        least = zipf(word) - 1 if known else 0
        ranked = sorted(
            (0.7 * distance + OSA.distance(lower, other.lower()) - 0.6 * zipf(other), other)
            for sound, distance in near.items()
            for other in self.words.get(sound, ())
            if other.lower() != lower and zipf(other) >= least + (1.5 * distance if known else 0)
        )
        return [other for cost, other in ranked[: 2 if known else SUGGESTIONS] if cost < ranked[0][0] + 2]


def _other_beginnings(sound: str) -> list[str]:
    edited = [letter + rest for letter in "abdefghijklmnoprsštuwz" for rest in (sound, sound[1:])]
    return [*edited, sound[1:], sound[1::-1] + sound[2:]]
