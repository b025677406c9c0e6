"""What must not be printed: copies of training texts, repeats, and real persons or places."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from shitlib import duplicates, privacy, text

# A little under the 0.7 of duplicates, since programs differ in what they count as a word.
NEAR_COPY = 0.65
CHUNK = 500

_WORD = re.compile(r"[^\W_]+")


def _readings(texts: Sequence[str]) -> tuple[text.Hashed, NDArray[np.int64]]:
    """Each text's words, and again without its section prefix if it has one; and whose they are."""
    framed = [position for position, line in enumerate(texts) if ":" in line or "++" in line]
    bare = duplicates.normalise([texts[position] for position in framed])
    return text.words([*texts, *bare]), np.array([*range(len(texts)), *framed], np.int64)


def _wholes(words: text.Hashed) -> NDArray[np.uint64]:
    return text.spans(words, words.offsets[:-1], words.sizes)


def _trigrams(words: text.Hashed) -> NDArray[np.uint64]:
    """Sorted keys without repeats: 32 bits of a trigram's hash, then the number of its text."""
    trigrams = text.ngrams(words, 3)
    keys = np.sort(text.mix(trigrams.hashes) << np.uint64(32) | trigrams.owners.astype(np.uint64))
    return keys[np.diff(keys, prepend=~keys[:1]) > 0]


def _halves(keys: NDArray[np.uint64]) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    return (keys >> np.uint64(32)).astype(np.uint32), keys.astype(np.int32)


@dataclass(frozen=True)
class Guard:
    """The training texts as hashes: of each whole text, and of its word trigrams."""

    wholes: NDArray[np.uint64]
    trigrams: NDArray[np.uint64]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Guard":
        words, _ = _readings(list(dict.fromkeys(texts)))
        return cls(np.sort(_wholes(words)), _trigrams(words))

    def joined(self, other: "Guard") -> "Guard":
        renumbered = other.trigrams + np.uint64(len(self.wholes))
        wholes, trigrams = np.append(self.wholes, other.wholes), np.append(self.trigrams, renumbered)
        return Guard(np.sort(wholes), np.sort(trigrams))

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.int64]]:
        hashes, owners = _halves(self.trigrams)
        return hashes, owners, np.bincount(owners, minlength=len(self.wholes))

    def copies(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Which texts repeat a training text, or nearly."""
        found = np.zeros(len(texts), bool)
        for first in range(0, len(texts), CHUNK):
            words, owners = _readings(texts[first : first + CHUNK])
            wholes = _wholes(words)
            exact = self.wholes.searchsorted(wholes, "right") > self.wholes.searchsorted(wholes)
            found[first + owners[exact]] = True
            found[first + owners[self._near(words)]] = True
        return found

    def _near(self, words: text.Hashed) -> NDArray[np.int32]:
        hashes, owners, sizes = self._index
        asked, askers = _halves(_trigrams(words))
        own_sizes = np.bincount(askers, minlength=len(words.sizes))
        starts = hashes.searchsorted(asked)
        counts = hashes.searchsorted(asked, "right") - starts
        holders = owners[text.ranges(starts, counts)]
        # Texts by their trigrams, times those trigrams by training texts: how many each pair shares.
        has: Any = csr_array(
            (np.ones(len(asked), np.int32), (askers, np.arange(len(asked)))), (len(own_sizes), len(asked))
        )
        held = csr_array((np.ones_like(holders), holders, text.offsets(counts)), (len(asked), len(sizes)))
        shared = (has @ held).tocoo()
        union = own_sizes[shared.row] + sizes[shared.col] - shared.data
        return shared.row[shared.data >= NEAR_COPY * union]


def folded_words(line: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(line.casefold()))


class Screen:
    """The guard during one request. `reasons` counts what it held back."""

    def __init__(self, guard: Guard, invented: Collection[str]) -> None:
        self._guard, self._invented = guard, invented
        self._passed: set[tuple[str, ...]] = set()
        self.reasons = dict.fromkeys(("malformed", "copy", "name", "repeat"), 0)

    def acceptable(self, texts: Sequence[str], typed: Sequence[frozenset[str]]) -> list[bool]:
        """`typed` has, per text, the folded words of the request: names among them are the user's own."""
        sound = [line for line in dict.fromkeys(texts) if _well_formed(line)]
        copies = dict(zip(sound, self._guard.copies(sound).tolist(), strict=True))
        new = [line for line in sound if not copies[line]]
        names = dict(zip(new, privacy.real_names(new, invented=self._invented) if new else [], strict=True))

        def objection(line: str, own: frozenset[str]) -> str | None:
            if line not in names:
                return "copy" if line in copies else "malformed"
            return None if all(own.issuperset(folded_words(name)) for name in names[line]) else "name"

        objections = list(map(objection, texts, typed))
        for reason in filter(None, objections):
            self.reasons[reason] += 1
        return [reason is None for reason in objections]

    def first_time(self, line: str) -> bool:
        words = folded_words(line)
        seen = words in self._passed
        self._passed.add(words)
        self.reasons["repeat"] += seen
        return not seen


def _well_formed(line: str) -> bool:
    closed = line.count("(") == line.count(")") and line.count('"') % 2 == 0
    return closed and line.isprintable() and "\ufffd" not in line and any(map(str.isalpha, line))
