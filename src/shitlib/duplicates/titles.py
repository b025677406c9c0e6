"""What is left of a title once the outlet's own framing is gone."""

import re
from collections.abc import Callable, Collection, Iterable

import pandas as pd

from shitlib import text

_MARKS = {'"': "„“”‟«»‹›‚‘’‛'`", "-": "‐‑‒–—―−"}
_PLUS_BOX = re.compile(r"(?<![\w+])\+{2,}(?!\+).{0,300}?\+{2,}:?")
# Scraped pages omit the space after the colon, but `3:1`, `https://` and `Bürger:innen` are no sections.
_COLON = r" ?:(?: |(?!(?<=\d:)\d|/|innen|(?:in|r|n)\b))"
# One word, or up to four if three follow: a longer head, or a shorter rest, makes the head the news itself.
# All leading sections go, since an outlet puts its own before an agency's title that may have one already.
_SECTION = re.compile(
    rf"(?:[^ :]{{1,40}}+(?:{_COLON}(?=\W*+\w)|(?: [^ :]{{1,40}}+){{1,3}}+{_COLON}(?=(?:\W*+\w++){{3}})))++"
)
_WORD = re.compile(r"\w")


def _spacing(titles: list[str]) -> list[str]:
    # Every space but the plain one is unprintable, so most titles need no splitting.
    return [t.strip() if t.isprintable() and "  " not in t else " ".join(t.split()) for t in titles]


def _case(titles: list[str]) -> list[str]:
    return [title.casefold() for title in titles]


def _quotes_and_dashes(titles: list[str]) -> list[str]:
    lines = "\n".join(titles)
    for plain, variants in _MARKS.items():
        for variant in variants:
            lines = lines.replace(variant, plain)
    return lines.split("\n") if titles else []


def _plus_boxes(titles: list[str]) -> list[str]:
    return [_without_box(title) if "++" in title else title for title in titles]


def _without_box(title: str) -> str:
    # A ticker that lives wholly inside its box keeps its words and loses only the plus signs.
    for rest in (_PLUS_BOX.sub(" ", title), title.replace("+", " ")):
        if _WORD.search(rest):
            return " ".join(rest.split())
    return title


def _section(titles: list[str]) -> list[str]:
    match = _SECTION.match
    return [t[found.end() :] if ":" in t and (found := match(t)) else t for t in titles]


RULES: dict[str, Callable[[list[str]], list[str]]] = {
    "NFKC": text.compose,
    "spacing": _spacing,
    "case": _case,
    "quotes and dashes": _quotes_and_dashes,
    "plus boxes": _plus_boxes,
    "section prefix": _section,
}


def normalise(texts: Iterable[str | None], *, skip: Collection[str] = ()) -> list[str]:
    """Titles as they are compared, by all `RULES` not named in `skip`. Only a blank title becomes empty."""
    normalised = []
    for titles in text.batches(text.strings(texts)):
        for name, rule in RULES.items():
            if name not in skip:
                titles = rule(titles)
        normalised += titles
    return normalised


def rule_hits(texts: Iterable[str | None]) -> pd.DataFrame:
    """How many titles each rule of `normalise` changes."""
    titles, hits = text.strings(texts), []
    for name, rule in RULES.items():
        before, titles = titles, rule(titles)
        hits.append((name, sum(map(str.__ne__, before, titles))))
    return pd.DataFrame(hits, columns=["rule", "changed"])
