"""Trap sentences: correct ones full of suspicious spots, where the right answer is to change nothing."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import pandas as pd
from wordfreq import get_frequency_dict

from shitlib import text
from shitlib.corrections import edits
from shitlib.corrections.confusions import written
from shitlib.errors import ShitlibError

RARE = 2e-7
# A word is suspect if it was the wrong one in this share of as many cases as it was the right one.
SUSPECT = 0.15
COMMA_EXPECTED = frozenset(["aber", "sondern", "dass", "weil", "wenn", "ob", "denn", "obwohl", "als", "wie"])
COMMA_UNEXPECTED = frozenset(["und", "oder", "sowie", "als", "wie"])


def spots(sentence: str, suspects: frozenset[str]) -> Iterator[tuple[str, str]]:
    """What a keen corrector would stop at, as (words, reason)."""
    frequency = get_frequency_dict("de")
    for previous, word in pairwise(edits.tokens(sentence)):
        if word in (COMMA_UNEXPECTED if previous == "," else COMMA_EXPECTED):
            yield f"{previous} {word}", "comma"
        elif not word.isalpha():
            continue
        elif word == previous:
            yield f"{word} {word}", "doubled"
        elif word in suspects:
            yield word, "confusable"
        elif frequency.get(word.casefold(), 0) < RARE:
            yield word, "rare"
        elif word.istitle() and (previous in ("das", "beim", "zum") and word.endswith("en")):
            yield f"{previous} {word}", "capital"


def select(sentences: Iterable[str], confusions: pd.DataFrame | None = None, n: int = 1000) -> pd.DataFrame:
    """The `n` sentences that are densest in spots, as pairs: `before`, `after` (the same), `spots`, `why`."""
    if n < 0:
        raise ShitlibError(f"The number of trap sentences cannot be {n}.")
    suspects = _suspects(confusions)
    rows = []
    for sentence in dict.fromkeys(text.strings(sentences)):
        if found := list(spots(sentence, suspects)):
            # Several kinds of spot count for more than a row of foreign names.
            density = (len(found) + 2 * len({reason for _, reason in found})) / (sentence.count(" ") + 15)
            rows.append((-density, sentence, len(found), "; ".join(f"{a} ({b})" for a, b in found)))
    best = [(sentence, sentence, *rest) for _, sentence, *rest in sorted(rows)[:n]]
    columns = {"before": "str", "after": "str", "spots": "int64", "why": "str"}
    return pd.DataFrame(best, columns=list(columns)).astype(columns)


def _suspects(confusions: pd.DataFrame | None) -> frozenset[str]:
    """Words that are right in some places and often wrong in others."""
    if confusions is None:
        return frozenset(wrong for wrong, right in written() if (right, wrong) in written()) - edits.ARTICLES
    wrong = confusions.groupby("wrong")["count"].sum()
    right = confusions.groupby("right")["chances"].max().reindex(wrong.index)
    return frozenset(wrong.index[(wrong > 1) & (wrong >= SUSPECT * right)])
