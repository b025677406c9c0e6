"""How new, how varied and how German a model's headlines are, and whether they follow a text."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from wordfreq import word_frequency

from shitlib import text
from shitlib.model.shitifier import Shitifier

_WORD = re.compile(r"[^\W\d_]+")


def describe(generated: pd.DataFrame, corpus: Sequence[str]) -> dict[str, float]:
    """Shares between 0 and 1, for what `generate` returned.

    Novelty is that of the drafts, since the guard lets no copy through. A word is real if `wordfreq` lists
    it for German or the corpus uses it.
    """
    held_back, headlines = generated.attrs["held_back"], generated["headline"]
    pairs = text.ngrams(text.words(headlines), 2).hashes
    words = _WORD.findall(" ".join(headlines).lower())
    known = set(_WORD.findall(" ".join(corpus).lower()))
    listed = [word_frequency(word, "de") > 0 for word in words]
    real = [found or word in known for word, found in zip(words, listed, strict=True)]
    return {
        "new drafts": 1 - held_back["copy"] / max(generated.attrs["drafted"], 1),
        "distinct word pairs": len(np.unique(pairs)) / max(len(pairs), 1),
        "words in the dictionary": sum(listed) / max(len(words), 1),
        "words in dictionary or corpus": sum(real) / max(len(words), 1),
    }


def line_ups(rows: pd.DataFrame, count: int, size: int = 10, seed: int = 0) -> list[tuple[str, list[str]]]:
    """Up to `count` teasers, each with its own headline first and then others from the same source."""
    random = np.random.default_rng(seed)
    rows = rows[rows["teaser"].fillna("") != ""].assign(source=rows["source"].fillna(""))
    pools = {source: list(dict.fromkeys(group["headline"])) for source, group in rows.groupby("source")}
    usable = rows[[len(pools[source]) >= size for source in rows["source"]]]
    found = []
    for row in usable.iloc[random.permutation(len(usable))[:count]].to_dict("records"):
        others = [line for line in pools[row["source"]] if line != row["headline"]]
        chosen = random.choice(len(others), size - 1, replace=False)
        found.append((row["teaser"], [row["headline"], *(others[i] for i in chosen)]))
    return found


def matching(model: Shitifier, tests: Sequence[tuple[str, list[str]]]) -> dict[str, float]:
    """How often each rule picks a teaser's own headline out of its line-up."""
    headlines = [line for _, lines in tests for line in lines]
    teasers = [teaser for teaser, lines in tests for _ in lines]
    given = model.bits(headlines, about=teasers)
    costs: dict[str, ArrayLike] = {
        "likelihood with the text, over that without": given - model.bits(headlines),
        "likelihood with the text, per character": given / [len(line) + 1 for line in headlines],
        "shared character 4-grams": [-_overlap(*pair) for pair in zip(headlines, teasers, strict=True)],
    }
    tables = {rule: np.reshape(cost, (len(tests), -1)) for rule, cost in costs.items()}
    return {rule: float((table[:, 0] < table[:, 1:].min(1)).mean()) for rule, table in tables.items()}


def _overlap(headline: str, teaser: str) -> float:
    headline, teaser = headline.lower(), teaser.lower()
    grams = {headline[start : start + 4] for start in range(len(headline) - 3)}
    return sum(gram in teaser for gram in grams) / max(len(grams), 1)
