"""Many texts as one array of tokens, and rules that match runs of them all at once.

A rule is a row of slots, one per token. `A|B` asks for either trait, `A&B` for both, `!A|B` for neither, and
`ANY` for nothing. A lower-case word stands for itself in any letter case, `@kind` for a token that an earlier
rule has marked, and `slot?` may be absent. Square brackets enclose what the rule marks.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from shitlib.privacy.traits import Traits

SPACE, SIGN, LETTER, DIGIT, HYPHEN, POINT = range(6)
Positions = NDArray[np.intp]
Judging = Callable[[str], Traits]


class Rule(NamedTuple):
    slots: tuple[str, ...]
    marked: tuple[int, ...]


def parse(rule: str) -> Iterator[Rule]:
    """One `Rule` for each choice of optional slots."""
    choices, inside = [], False
    for slot in rule.split():
        inside |= slot.startswith("[")
        name = slot.strip("[]")
        choices.append([(name.rstrip("?"), inside), *([None] if name.endswith("?") else [])])
        inside &= not slot.endswith("]")
    for choice in product(*choices):
        slots = [slot for slot in choice if slot]
        yield Rule(tuple(name for name, _ in slots), tuple(i for i, slot in enumerate(slots) if slot[1]))


def literals(rule: str) -> list[str]:
    return re.findall(r"(?<![@\w])[a-zäöü][a-zäöü-]*", rule)


@cache
def _character_classes() -> NDArray[np.uint8]:
    characters = np.arange(0x3100, dtype="<u4").view("<U1")
    classes = np.full(len(characters), SIGN, np.uint8)
    classes[np.char.isspace(characters)] = SPACE
    classes[np.char.isalpha(characters)] = LETTER
    # Accents and invisible characters must not cut a name in two.
    classes[[*range(0x300, 0x370), 0xAD, 0x200B, 0x200C, 0x200D, 0x2060]] = LETTER
    classes[ord("0") : ord("9") + 1] = DIGIT
    classes[[ord("-"), 0x2010, 0x2011]] = HYPHEN
    classes[ord(".")] = POINT
    classes[[0, -1]] = SIGN
    return classes


def cut(text: str) -> tuple[Positions, Positions, NDArray[np.int32], list[str]]:
    """Starts and ends of the tokens, their numbers in a vocabulary, and that vocabulary."""
    points = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    classes = _character_classes().take(points, mode="clip")
    digit = classes == DIGIT
    word = digit | (classes == LETTER)
    word[1:-1] |= (classes[1:-1] == HYPHEN) & word[:-2] & word[2:]
    word[1:-1] |= (classes[1:-1] == POINT) & digit[:-2] & digit[2:]
    goes_on = np.concatenate([[False], word[1:] & word[:-1], [False]])
    visible = classes != SPACE
    starts, ends = np.flatnonzero(visible & ~goes_on[:-1]), np.flatnonzero(visible & ~goes_on[1:]) + 1
    offsets = np.concatenate([[0], np.cumsum(ends - starts)]) * 4
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(points[visible])]
    encoded = pa.Array.from_buffers(pa.large_binary(), len(starts), buffers).dictionary_encode()
    spaced = " ".encode("utf-32-le").join(encoded.dictionary.to_pylist())
    return starts, ends, encoded.indices.to_numpy(), spaced.decode("utf-32-le").split(" ")


class Tokens:
    """Token `i` is `text[starts[i]:ends[i]]`. A null character stands before and after each text."""

    def __init__(self, texts: Sequence[str], judge: Judging, kinds: Sequence[str]) -> None:
        self.judge = judge
        self.text = "\0".join(["", *(text.replace("\0", " ") for text in texts), ""])
        self.starts, self.ends, self.codes, self.vocabulary = cut(self.text)
        self.edges = np.flatnonzero(self.codes == 0)
        self.kinds = {kind: number for number, kind in enumerate(kinds, 1)}
        self.marks = np.zeros(len(self.codes), np.uint8)

        # Words with the same traits form one class, and slots are decided once per class.
        self.traits = list(map(judge, self.vocabulary))
        numbers: dict[Traits, int] = {}
        self._classes = np.array([numbers.setdefault(t, len(numbers)) for t in self.traits], np.uint16)
        self._classes = self._classes[self.codes]
        self._counts = np.bincount(self._classes)
        self._order = np.argsort(self._classes, kind="stable")
        self._having = {"ANY": (1 << len(numbers)) - 1}
        for traits, number in numbers.items():
            for trait in traits:
                self._having[trait] = self._having.get(trait, 0) | 1 << number
        self._slots: dict[str, tuple[NDArray[np.bool_], int]] = {}
        self._found: dict[str, Positions] = {}

    def _slot(self, slot: str) -> tuple[NDArray[np.bool_], int]:
        """Which classes fit the slot, and how many tokens they hold."""
        if slot not in self._slots:
            bits = self._having["ANY"]
            for group in slot.split("&"):
                either = 0
                for trait in group.lstrip("!").split("|"):
                    either |= self._having.get(trait, 0)
                bits &= ~either if group.startswith("!") else either
            packed = np.frombuffer(bits.to_bytes(len(self._counts) // 8 + 1, "little"), np.uint8)
            fits = np.unpackbits(packed, count=len(self._counts), bitorder="little").view(bool)
            self._slots[slot] = fits, int(self._counts @ fits)
        return self._slots[slot]

    def _size(self, slot: str) -> int:
        return len(self.marks) // 200 if slot.startswith("@") else self._slot(slot)[1]

    def where(self, slot: str) -> Positions:
        if slot.startswith("@"):
            kind, _, rest = slot[1:].partition("&")
            marked = np.flatnonzero(self.marks == self.kinds[kind])
            return marked[self.fit(rest, marked)] if rest else marked
        if slot not in self._found:
            self._found[slot] = self._order[np.repeat(self._slot(slot)[0], self._counts)]
        return self._found[slot]

    def fit(self, slot: str, positions: Positions) -> NDArray[np.bool_]:
        if slot.startswith("@"):
            kind, _, rest = slot[1:].partition("&")
            marked = self.marks.take(positions, mode="clip") == self.kinds[kind]
            return marked & self.fit(rest, positions) if rest else marked
        return self._slot(slot)[0][self._classes.take(positions, mode="clip")]

    def matches(self, rule: Rule) -> Positions:
        """Where the rule's matches start. The search begins with its rarest slot."""
        (size, at), *others = sorted((self._size(slot), at) for at, slot in enumerate(rule.slots))
        if size == 0 and not rule.slots[at].startswith("@"):
            return np.empty(0, np.intp)
        starts = self.where(rule.slots[at]) - at
        for _, at in others:
            if not len(starts):
                break
            starts = starts[self.fit(rule.slots[at], starts + at)]
        return starts

    def apply(self, kind: str, rule: Rule) -> None:
        """Mark the rule's matches. The first mark on a token stays."""
        starts = self.matches(rule)
        for at in rule.marked if len(starts) else ():
            self.mark(kind, starts + at)

    def mark(self, kind: str, positions: Positions) -> None:
        self.marks[positions[self.marks[positions] == 0]] = self.kinds[kind]

    def owners(self, positions: Positions) -> Positions:
        """The number of the text that holds each token."""
        return np.searchsorted(self.edges, positions) - 1
