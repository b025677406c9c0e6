"""The A/B table: what each source of pairs adds."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from tqdm import tqdm

from shitlib import text
from shitlib.corrections.m2 import Sentence
from shitlib.corrector import scoring
from shitlib.corrector.model import Corrector
from shitlib.corrector.training import CONFUSIONS, INGREDIENTS, REAL, RULES, TRAPS, Clean, Workshop
from shitlib.errors import ShitlibError

ALL = "all four"
Benchmark = Sequence[Sentence] | pd.DataFrame


def evaluate(corrector: Corrector, benchmark: Benchmark) -> scoring.Score:
    """The M2 score on a benchmark from `m2.read`, or on a table of pairs."""
    gold = scoring.annotate(benchmark) if isinstance(benchmark, pd.DataFrame) else benchmark
    return scoring.score(corrector.correct([sentence.text for sentence in gold], tokenised=True), gold)


def unchanged(corrector: Corrector, clean: Clean) -> tuple[float, float, float]:
    """The percentage of sentences that come back as they were, and its 95% Wilson interval."""
    sentences = _sentences(clean)
    kept = sum(map(str.__eq__, sentences, corrector.correct(sentences)))
    low, high = binomtest(kept, len(sentences)).proportion_ci(method="wilson")
    return 100 * kept / len(sentences), 100 * low, 100 * high


def compare(
    workshop: Workshop, benchmark: Benchmark, clean: Clean, full: Corrector | None = None
) -> pd.DataFrame:
    """A row for all four ingredients, one without each, and one with each further source.

    `adds` is the F0.5 that the row's ingredient or source adds, with a paired bootstrap interval.
    `full` is the result of `workshop.fit()`, if that is at hand.
    """
    sentences = _sentences(clean)
    rows: dict[str, Iterable[str]] = {ALL: INGREDIENTS}
    for left_out in (TRAPS, RULES, CONFUSIONS, REAL):  # the first three rows share their counts
        rows[f"without {left_out}"] = [name for name in INGREDIENTS if name != left_out]
    rows |= {f"with {name}": [*INGREDIENTS, name] for name in workshop.extra}
    table, scores = {}, {}
    for row, names in tqdm(rows.items(), "comparing", disable=not workshop.progress):
        corrector = full if row == ALL and full else workshop.fit(names)
        score = evaluate(corrector, benchmark)
        scores[row] = np.append(score.f, score.resampled())
        adds = (scores[row] - scores[ALL]) * (-1 if row.startswith("without ") else 1)
        table[row] = [
            *(score.precision, score.recall, score.f, *scoring.interval(scores[row][1:])),
            *([np.nan] * 3 if row == ALL else (adds[0], *scoring.interval(adds[1:]))),
            *unchanged(corrector, sentences),
        ]
    figures = [f"{name}{end}" for name in ("f05", "adds", "unchanged") for end in ("", "_low", "_high")]
    return pd.DataFrame.from_dict(table, "index", columns=["precision", "recall", *figures]).rename_axis(
        "training"
    )


def _sentences(clean: Clean) -> list[str]:
    sentences = text.strings(clean.get("sentence", []) if isinstance(clean, pd.DataFrame) else clean)
    if not sentences:
        raise ShitlibError(
            "There are no clean sentences: give a list, or a table with a column named sentence."
        )
    return sentences
