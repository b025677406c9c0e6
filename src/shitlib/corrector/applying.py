"""Write changes into a sentence without touching anything else in it."""

import re
from collections.abc import Iterable, Sequence

from shitlib.corrections.edits import TOKEN, Change

_LOOSE = re.compile(r"\S [,.;:!?](?: |$)")
_ATTACHED = re.compile(r"[^\W\d]{2}[,;:!?](?:\s|$)|[\w)\"“”«»]\.\s*$")
# A word in a path, an address or a piece of code is not prose.
_TECHNICAL = re.compile(r"[/\\=_@<>{}|~*^$]")
_NEAR = 60


def is_tokenised(sentence: str) -> bool | None:
    """Whether marks stand apart from words; None if the sentence does not show it."""
    loose, attached = len(_LOOSE.findall(sentence)), len(_ATTACHED.findall(sentence))
    return None if loose == attached else loose > attached


def styles(sentences: Sequence[str]) -> list[bool]:
    """A sentence that does not show whether it is tokenised goes with the majority."""
    shown = list(map(is_tokenised, sentences))
    usual = shown.count(True) > shown.count(False)
    return [usual if style is None else style for style in shown]


def apply(sentence: str, changes: Iterable[Change], tokenised: bool) -> str:
    """The changes must not touch each other."""
    spans = [found.span() for found in TOKEN.finditer(sentence)]
    for start, old, new in sorted(changes, reverse=True):
        left = spans[start][0] if old else spans[start - 1][1]
        right = spans[start + len(old) - 1][1] if old else left
        head, tail = sentence[:left], sentence[right:]
        around = head[-_NEAR:].rpartition(" ")[2] + tail[:_NEAR].partition(" ")[0]
        if _TECHNICAL.search(around) or "\n" in sentence[left:right]:
            continue
        written = "".join(token if not tokenised and not token[0].isalnum() else f" {token}" for token in new)
        if not new and head[-1:].isspace() and not tail[:1].isalnum():
            head = head[:-1]
        elif not new and not head[-1:].isalnum() and tail[:1] == " " and old[0].isalpha():
            tail = tail[1:]
        elif not old and tail[:1].isalnum():
            if not new[0].isalpha():
                continue  # after an opening bracket or quote
            written = written.lstrip() + " "
        elif old and new and not (new[0][0].isalnum() and head[-1:].isalnum()):
            head = head if tokenised or new[0][0].isalnum() else head.rstrip(" ")
            written = written.lstrip()
        if tail[:1].isalnum() and (head + written)[-1:].isalnum():
            written += " "
        sentence = head + written + tail
    return sentence
