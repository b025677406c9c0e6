"""How one title differs from another."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

from shitlib import text

KINDS = {
    "formal": "only case, punctuation, spacing or hyphens differ",
    "tippfehler": "a letter or two in at most two words",
    "erweiterung": "words were added, none removed",
    "kuerzung": "words were removed, none added",
    "kopfwechsel": "the head before the colon changed, the rest stayed",
    "umformulierung": "reworded, with much of the wording kept",
    "neufassung": "written anew",
    "zurueckgenommen": "changed, and changed back",
}
REWORDED = 0.47

# A capital after three small letters starts a word: scraped pages glue the head to the rest.
_GLUE = re.compile(r"(?<=[a-zäöüß]{3})(?=[A-ZÄÖÜ][a-zäöü])")
_WORD = re.compile(r"\d+(?:[.,:]\d+)*(?![^\W_])|[^\W_]+")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_THOUSANDS = re.compile(r"(?<=\d)[. ](?=\d{3}(?!\d))")
_COUNTS = "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"
_SPELLED = {word: str(value) for value, word in enumerate(_COUNTS.split(), 2)}
_STARTERS = "Der|Die|Das|Ein|Eine|Es|Er|Wir|Ich|So|Wie|Was|Wer|Wo|Warum|Wenn|Diese[rs]?|Im|In|Mit"
# A head ends at a colon or a dash; where a page prints neither, the next sentence gives itself away.
_HEAD_ENDS = [re.compile(end) for end in (r":(?!(?<=\d:)\d)", r" [-–—|] ", rf" (?=(?:{_STARTERS}) |[»„])")]
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        "der die das den dem des ein eine einen einem einer und oder in im an am auf aus bei beim mit nach "
        "von vom vor zu zum zur für über um ist sind hat haben wird werden sich es",
    )
)


def words(title: str) -> list[str]:
    """As written, without punctuation."""
    return _WORD.findall(_GLUE.sub(" ", text.compose([title])[0]))


def folded(title: str) -> list[str]:
    return [word.casefold() for word in words(_THOUSANDS.sub("", title))]


def numbers(title: str) -> list[str]:
    """Figures, whether in digits or spelled out."""
    return [number for word in folded(title) for number in _NUMBER.findall(_SPELLED.get(word, word))]


def head(title: str) -> tuple[list[str], list[str]]:
    """The words before and after a leading `Head:`; the first list is empty if there is none."""
    for end in _HEAD_ENDS:
        if (found := end.search(title)) and (rest := folded(title[found.end() :])):
            return folded(title[: found.start()]), rest
    return [], folded(title)


def classify(first: str, last: str) -> str:
    """One of `KINDS`, for a title that is known to have changed in between."""
    if first == last:
        return "zurueckgenommen"
    old, new = folded(first), folded(last)
    if "".join(old) == "".join(new):
        return "formal"
    if _typo(old, new):
        return "tippfehler"
    (old_head, old_rest), (new_head, new_rest) = head(first), head(last)
    if old_head and new_head and "".join(old_rest) == "".join(new_rest):
        return "kopfwechsel"
    if _within(old, new):
        return "erweiterung"
    if _within(new, old):
        return "kuerzung"
    return "umformulierung" if kept(first, last) >= REWORDED else "neufassung"


def kept(first: str, last: str) -> float:
    """The share of the wording that both titles have. A head that stays says little, so it counts little."""
    (old_head, old_rest), (new_head, new_rest) = head(first), head(last)
    return (_overlap(old_rest, new_rest) + _overlap(old_head + old_rest, new_head + new_rest)) / 2


def diff(first: str, last: str) -> list[tuple[str, str]]:
    """Both titles as one sequence of (`kept` | `removed` | `added`, words)."""
    old, new = first.split(), last.split()
    pieces = []
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        parts = [("kept", old[a:b])] if tag == "equal" else [("removed", old[a:b]), ("added", new[c:d])]
        pieces += [(state, " ".join(part)) for state, part in parts if part]
    return pieces


def only_in(one: str, other: str) -> list[str]:
    """The words of `one` that `other` lacks, in order and as written."""
    left = Counter(word.casefold() for word in words(other))
    lacking = []
    for word in words(one):
        left[word.casefold()] -= 1
        if left[word.casefold()] < 0:
            lacking.append(word)
    return lacking


def _typo(old: list[str], new: list[str]) -> bool:
    if len(old) != len(new):
        return False
    changed = [(a, b) for a, b in zip(old, new, strict=True) if a != b]
    return len(changed) <= 2 and all(
        (a + b).isalpha()
        and OSA.distance(a, b) <= (2 if min(len(a), len(b)) >= 6 else 1)
        and not _negates(a, b)
        for a, b in changed
    )


def _negates(one: str, other: str) -> bool:
    """`ein` to `kein` and `schuldig` to `unschuldig` are a letter or two apart, but no slips."""
    short, long = sorted((one, other), key=len)
    return long in (f"un{short}", f"il{short}") or (long == f"k{short}" and short.startswith("ein"))


def _within(short: Sequence[str], long: Sequence[str]) -> bool:
    remaining = iter(long)
    return all(word in remaining for word in short)


def _overlap(old: list[str], new: list[str]) -> float:
    """Dice's coefficient over word stems, in which articles and prepositions weigh half."""
    one, other = ({word[:5]: 0.5 if word in _FILLERS else 1.0 for word in side} for side in (old, new))
    common = sum(min(weight, other.get(stem, 0)) for stem, weight in one.items())
    return 2 * common / max(sum(one.values()) + sum(other.values()), 1)
