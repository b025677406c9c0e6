"""The tokens of a sentence, and the smallest edits that turn one sentence into another."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA, Indel

KINDS = ("comma", "capitalisation", "spelling", "ending", "spacing", "word", "order", "punctuation")
ABBREVIATIONS = "bzw|usw|etc|ca|vgl|ggf|evtl|inkl|sog|bspw|Dr|Prof|Nr|St|Str|Tel|Mio|Mrd|Chr|Jh|Abs|Hr|Fr"
TOKEN = regex.compile(
    rf"""(?:https?://|www\.)\S*[\w/=] | <[^<>\s]{{1,40}}> | &\w{{2,8}}; | `[^`]{{1,200}}`
    | (?:{ABBREVIATIONS})\. | (?:\p{{L}}\.){{2,}} | \p{{L}}\.(?=\s*\w) | \d{{1,2}}\.(?=\s+\w)
    | (?:[@\#]|(?<=\s)-)?\w[\w\u00ad]*(?:(?:[-'’@]|\.(?=[\p{{Ll}}\d])|(?<=\d)[,:/](?=\d))[\w\u00ad]+)*
      (?:-(?=[\s,]))?
    | \.{{2,}} | \S""",
    regex.VERBOSE,
)
ENDINGS = frozenset(["", "e", "en", "em", "er", "es", "n", "m", "r", "s", "t", "st", "et", "te", "ern"])
ARTICLES = frozenset(["der", "die", "das", "den", "dem", "des"])
LONGEST_MOVE = 8
# A rewritten stretch with more pairs of tokens than this is one edit; aligning it would say nothing.
LARGEST_BLOCK = 400

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

Tokens = tuple[str, ...]


class Change(NamedTuple):
    """The tokens `old`, which begin at position `start`, become `new`."""

    start: int
    old: Tokens
    new: Tokens


def tokens(sentence: str) -> list[str]:
    """Words and marks, the same for an ordinary sentence and its tokenised form. A URL is one token."""
    found: list[str] = TOKEN.findall(_HALF_CHARACTER.sub("\ufffd", sentence))
    if unicodedata.is_normalized("NFC", sentence):
        return found
    return [unicodedata.normalize("NFC", token) for token in found]


def align(before: Sequence[str], after: Sequence[str]) -> list[Change]:
    """Changes of one token each, except where words are joined, split or reordered."""
    blocks: list[list[int]] = []
    for step in Indel.opcodes(before, after):
        if step.tag == "equal":
            continue
        start, end, first, last = step.src_start, step.src_end, step.dest_start, step.dest_end
        if blocks and (
            blocks[-1][1] == start or _moved(before[blocks[-1][0] : end], after[blocks[-1][2] : last])
        ):
            blocks[-1][1::2] = end, last
        else:
            blocks.append([start, end, first, last])
    return [
        change
        for start, end, first, last in blocks
        for change in _within(start, tuple(before[start:end]), tuple(after[first:last]))
    ]


def kind(old: Tokens, new: Tokens) -> str:
    """Which of KINDS a change is, judged by its letters alone."""
    wrong, right = "".join(old).lower(), "".join(new).lower()
    if wrong + right == ",":
        return "comma"
    if not any(map(str.isalnum, wrong + right)):
        return "punctuation"
    if wrong.replace("-", "") == right.replace("-", ""):
        return "capitalisation" if len(old) == len(new) and wrong == right else "spacing"
    if _moved(old, new):
        return "order"
    if len(old) != 1 or len(new) != 1:
        return "word"
    stem = len(commonprefix([wrong, right]))
    if {wrong, right} <= ARTICLES or (stem > 2 and {wrong[stem:], right[stem:]} <= ENDINGS):
        return "spelling" if {wrong, right} in ({"das", "dass"}, {"man", "mann"}) else "ending"
    return "spelling" if OSA.normalized_distance(wrong, right) <= 0.4 else "word"


def _moved(old: Sequence[str], new: Sequence[str]) -> bool:
    if not 1 < len(old) == len(new) <= LONGEST_MOVE:
        return False
    wrong, right = [token.lower() for token in old], [token.lower() for token in new]
    # A comma in the wrong place is one too many and one too few.
    return sorted(wrong) == sorted(right) and [t for t in wrong if t != ","] != [t for t in right if t != ","]


def _cost(old: Tokens, new: Tokens) -> float:
    if not old or not new:
        return 1.0
    wrong, right = "".join(old).lower(), "".join(new).lower()
    if len(old) + len(new) > 2:
        if wrong.replace("-", "") == right.replace("-", ""):
            return 0.2
        # "zum" for "zu dem", or a compound with a linking s.
        close = (wrong + right).isalpha() and OSA.distance(wrong, right) < min(3, *map(len, old + new))
        return 1.1 if close else 9.0
    if wrong[0].isalnum() != right[0].isalnum():
        return 2.1
    return 0.0 if old == new else 0.4 + 1.4 * OSA.normalized_distance(wrong, right)


def _within(start: int, old: Tokens, new: Tokens) -> Iterator[Change]:
    """Pair the tokens of a stretch that differs, like with like."""
    if len(old) == len(new) == 1 or _moved(old, new) or len(old) * len(new) > LARGEST_BLOCK:
        yield Change(start, old, new)
        return
    best = {(0, 0): (0.0, 0, 0)}
    for i in range(len(old) + 1):
        for j in range(i == 0, len(new) + 1):
            best[i, j] = min(
                (best[i - a, j - b][0] + _cost(old[i - a : i], new[j - b : j]), a, b)
                for a, b in ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2))
                if a <= i and b <= j
            )
    found, i, j = [], len(old), len(new)
    while i or j:
        _, a, b = best[i, j]
        if old[i - a : i] != new[j - b : j]:
            found.append(Change(start + i - a, old[i - a : i], new[j - b : j]))
        i, j = i - a, j - b
    yield from reversed(found)
