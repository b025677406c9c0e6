"""The chain's step: reject the rows that are confidently in another language."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shitlib.errors import ShitlibError
from shitlib.language.detector import Detector, codes, covering

if TYPE_CHECKING:
    from shitlib.corpus.table import Outcome

# In nats. A corpus is almost wholly in its language, so another must win by far to be believed.
CONFIDENT = 9.0
# A teaser can tip a doubtful headline either way, but cannot overrule a clear one.
TEASER_FOR, TEASER_AGAINST = 10.0, 12.0
BATCH = 100_000


def _lead(texts: pd.Series, language: str, detector: Detector) -> pd.Series:
    """By how many nats the best other language beats `language`: infinite for an unknown script."""
    costs = detector.costs(texts)
    lead = costs.pop(language) - costs.min(axis=1)
    lettered = texts[lead.isna()].map(lambda text: isinstance(text, str) and sum(map(str.isalpha, text)) > 1)
    return lead.fillna(lettered.map({True: np.inf, False: 0.0}).astype(float))


def foreignness(table: pd.DataFrame, language: str = "de", detector: Detector | None = None) -> pd.Series:
    """Per row, the evidence in nats that it is not in `language`. `screen` rejects it above CONFIDENT."""
    if "headline" not in table:
        raise ShitlibError("The table has no column named headline.")
    language = codes([language])[0]
    detector = detector or covering([language])
    detector.detect([], [language])  # refuses a language that the detector does not know
    evidence = np.zeros(len(table))
    for start in range(0, len(table), BATCH):
        part = table.iloc[start : start + BATCH].reset_index(drop=True)
        lead = _lead(part["headline"], language, detector)
        if "teaser" in part:
            lead += _lead(part["teaser"], language, detector).clip(-TEASER_FOR, TEASER_AGAINST)
        evidence[start : start + BATCH] = lead
    return pd.Series(evidence, table.index, name="foreignness")


def screen(table: pd.DataFrame, language: str = "de", detector: Detector | None = None) -> "Outcome":
    """Keep every row that may be in `language`. A row without letters is no evidence, and stays."""
    # Imported here, since it would add a tenth to the start of a program that only detects.
    from shitlib.corpus.table import Funnel

    funnel = Funnel(table)
    funnel.drop("other language", foreignness(table, language, detector).to_numpy() > CONFIDENT)
    return funnel.outcome()
