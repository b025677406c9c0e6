"""What counts as a letter, and the one form that all its cases and encodings share."""

import unicodedata
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PLANE = 0x10000
# Symbols are code points; those of control characters are free for these meanings. 0 separates words.
FOREIGN, EDGE = 1, 2
# Marks a character that is no letter of its own but joins the one before: an accent, a soft hyphen.
JOINS = 1 << 48
ACCENTS = range(0x300, 0x370)
# Capitals hide whether a Turkish i had its dot, and Romanian is typed with a comma or a cedilla.
MERGED = str.maketrans("ıșț", "işţ")


class Alphabet(NamedTuple):
    """`folded[code]` packs the one to three symbols of a character, 16 bits each, lowest first.

    `pairs` (sorted) and `composed` join a letter and a combining accent; `scripts[code]` indexes `names`.
    """

    folded: NDArray[np.uint64]
    pairs: NDArray[np.uint32]
    composed: NDArray[np.uint16]
    scripts: NDArray[np.uint16]
    names: NDArray[np.str_]

    def within(self, scripts: Collection[int]) -> NDArray[np.uint64]:
        """`folded`, with the letters of all other scripts turned into FOREIGN."""
        known = np.isin(self.scripts, [0, *scripts])
        return np.where(known, self.folded, np.uint64(FOREIGN))


def _fold(text: str) -> str:
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return plain.translate(MERGED).replace("i\N{COMBINING DOT ABOVE}", "i")


def _is_letter(character: str) -> bool:
    kind = unicodedata.category(character)
    return kind[0] in "LM" and kind != "Lm" and not "\ufe00" <= character <= "\ufe0f"


@cache
def unicode_alphabet() -> Alphabet:
    folded, scripts = np.zeros(PLANE, np.uint64), np.zeros(PLANE, np.uint16)
    names = {"": 0}
    joins = {ord("i") << 16 | 0x307: ord("i")}
    for code in range(PLANE):
        character = chr(code)
        # Circled letters and Roman numerals are symbols in either case.
        letters = [letter for letter in _fold(character) if _is_letter(letter) and ord(letter) < PLANE][:3]
        if not (letters and _is_letter(character)):
            continue
        folded[code] = sum(ord(letter) << 16 * place for place, letter in enumerate(letters))
        if ord(letters[0]) in ACCENTS:
            folded[code] = JOINS | ord(letters[0])
        else:
            scripts[code] = names.setdefault(unicodedata.name(letters[0], "?").split()[0], len(names))
        parts = unicodedata.normalize("NFD", character)
        base = _fold(parts[:-1])
        if len(base) == len(letters) == 1 and ord(parts[-1]) in ACCENTS:
            joins[ord(base) << 16 | ord(parts[-1])] = ord(letters[0])
    folded[ord("\N{SOFT HYPHEN}")] = JOINS
    pairs = sorted(joins)
    composed = np.array([joins[pair] for pair in pairs], np.uint16)
    return Alphabet(folded, np.array(pairs, np.uint32), composed, scripts, np.array(list(names)))
