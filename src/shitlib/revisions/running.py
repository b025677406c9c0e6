"""Titles that change because the story moves on, not because someone thought better of them."""

import re
from itertools import pairwise

from shitlib.revisions.kinds import classify, folded, head, numbers

_TICKER = re.compile(
    r"(?i:\b(?:live|news)[- ]?(?:blog|ticker|update)|(?<![sS])ticker\b|\wsticker:"
    r"|\blive ?:|^live [-–|]|live verfolgen)"
    r"|^Live(?=[A-ZÄÖÜ])|(?<![\w+])\+\+(?!\+* ?(?i:eil|breaking|exklusiv)).{0,300}[^+]\+\+"
)
_TICKER_URL = re.compile(r"(?:live|news)-?(?:blog|ticker)|[/-]ticker[/.-]", re.I)
_ONGOING = re.compile(
    r"krieg|konflikt|krise|wahl(?:en|abend)?\b|streik|aktuell|news|\blage\b|des tages|börse"
)
_PROGRESS = re.compile(
    r"\b(?:schon|bereits|inzwischen|mittlerweile|bisher|bislang|jetzt|nun|steigt|uhr|\w*stand|\w*mittag|hochrechnung)\b"
)


def sign(titles: list[str], shown_as: list[str], url: str) -> str | None:
    """Why these versions of a title are a running update, or None. `shown_as` still has its badges."""
    if any(map(_TICKER.search, shown_as)) or _TICKER_URL.search(url):
        return "ticker"
    distinct = list(dict.fromkeys(titles))
    rewrites = sum(classify(*step) == "neufassung" for step in pairwise(distinct))
    rubric, *others = (head(title)[0] for title in distinct)
    stable = bool(rubric) and all(other == rubric for other in others)
    if stable and rewrites and (len(distinct) > 2 or _ONGOING.search(" ".join(rubric))):
        return "rubric"
    moves = sum(_figure_moved(*step) for step in pairwise(distinct))
    if moves > 1 or (moves and (rewrites or _PROGRESS.search(" ".join(distinct).casefold()))):
        return "figures"
    return "rewrites" if rewrites >= 3 else None


def _figure_moved(before: str, after: str) -> bool:
    """Whether a number next to the same word, such as `Prozent` or `auf`, has another value."""
    old, new = _figures(before), _figures(after)
    return any(old[beside].isdisjoint(new[beside]) for beside in old.keys() & new.keys())


def _figures(title: str) -> dict[tuple[int, str], set[str]]:
    words = folded(title.replace("%", " Prozent"))
    found: dict[tuple[int, str], set[str]] = {}
    for at, word in enumerate(words):
        for side in (-1, 1):
            if 0 <= at + side < len(words) and (values := numbers(word)):
                found.setdefault((side, words[at + side]), set()).update(values)
    return found
