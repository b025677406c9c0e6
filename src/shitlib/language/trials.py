"""The profile methods and the detector, side by side on labelled texts."""

import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files

import numpy as np
import pandas as pd
import wordfreq
from scipy.stats import binomtest

from shitlib.language.building import word_list
from shitlib.language.detector import detect
from shitlib.language.profiles import METHODS, Profiles
from shitlib.language.texts import Texts

DETECTOR = "detector"


def examples(kind: str) -> pd.DataFrame:
    """`language` and `text`: the post's `titles`, or invented `plain`, `denglisch` or `technical` ones."""
    stored = tomllib.loads(files(__package__).joinpath("examples.toml").read_text("utf-8"))[kind]
    rows = [(code, text) for code, texts in stored.items() for text in texts]
    return pd.DataFrame(rows, columns=["language", "text"])


def running_words(code: str, n: int = 50_000, seed: int = 0) -> str:
    """`n` words drawn by their frequency: a stand-in for a book, in lower case and without ß."""
    word_list(code)
    frequencies = wordfreq.get_frequency_dict(code, "small")
    weights = np.fromiter(frequencies.values(), float)
    drawn = np.searchsorted(weights.cumsum(), np.random.default_rng(seed).random(n) * weights.sum())
    return " ".join(np.array(list(frequencies), object)[drawn.clip(max=len(weights) - 1)])


def fit_all(texts: Mapping[str, Texts], methods: Iterable[str] = METHODS) -> list[Profiles]:
    listed = {code: [own] if isinstance(own, str) else list(own) for code, own in texts.items()}
    return [Profiles(listed, method) for method in methods]


def distance_table(fitted: Iterable[Profiles], texts: Iterable[str]) -> pd.DataFrame:
    """A row per text, and a column per method and language."""
    listed = list(texts)
    return pd.concat({own.method: own.distances(listed) for own in fitted}, axis=1).set_axis(listed)


def excerpts(labelled: pd.DataFrame, lengths: Iterable[int], most: int = 300) -> pd.DataFrame:
    """Up to `most` runs of each length in `words`, spread over each language's text without overlap."""
    rows = []
    lengths = list(lengths)
    for code, texts in labelled.groupby("language")["text"]:
        words = " ".join(texts).split()
        for length in lengths:
            starts = range(0, len(words) - length + 1, max(length, len(words) // most))[:most]
            rows += [(code, length, " ".join(words[at : at + length])) for at in starts]
    return pd.DataFrame(rows, columns=["language", "words", "text"])


def accuracy(fitted: list[Profiles], labelled: pd.DataFrame, by: str) -> pd.DataFrame:
    """Per method and value of the column `by`: texts `n`, the share `right`, and its 95% Wilson interval.

    The detector chooses among the same languages as the profiles.
    """
    texts = labelled["text"]
    answers = {own.method: own.classify(texts) for own in fitted}
    answers[DETECTOR] = detect(texts, fitted[0].table.columns)["language"]
    hits = {name: (said == labelled["language"]).groupby(labelled[by]) for name, said in answers.items()}
    table = pd.concat({name: hit.agg(n="size", right="sum") for name, hit in hits.items()}, names=["method"])
    tests = map(binomtest, table["right"].tolist(), table["n"].tolist())
    table[["low", "high"]] = [test.proportion_ci(method="wilson") for test in tests]
    return table.assign(right=table["right"] / table["n"]).reset_index()
