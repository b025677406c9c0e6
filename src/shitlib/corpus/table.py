"""The table that every step reads, and the outcome of a step that changes it."""

from dataclasses import dataclass

import pandas as pd

COLUMNS = ("id", "source", "published", "category", "headline", "teaser", "url", "may_train")
TIME_ZONE = "Europe/Berlin"


@dataclass(frozen=True)
class Outcome:
    """Both frames keep the input's index, and rows in = rows out + rejected.

    `rejected` adds a `reason` column; `funnel` has `rule`, `rows_in`, `changed` and `dropped`.
    """

    rows: pd.DataFrame
    rejected: pd.DataFrame
    funnel: pd.DataFrame
