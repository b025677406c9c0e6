"""What all counts share: the texts of a table, and counts ranked with their coverage."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from shitlib.corpus.table import BATCH, TEXT_FIELDS, as_text


def texts(table: pd.DataFrame, field: str) -> pd.Series:
    """The texts of one field that are not missing or empty; none if the table lacks it."""
    column = as_text(table[field]) if field in table else pd.Series([], dtype="str")
    return column[column.str.len() > 0]


def batches(table: pd.DataFrame, fields: Sequence[str] = TEXT_FIELDS) -> Iterator[pd.Series]:
    for field in fields:
        column = texts(table, field)
        for start in range(0, len(column), BATCH):
            yield column.iloc[start : start + BATCH]


def ranked(counts: pd.DataFrame, item: str) -> pd.DataFrame:
    """Commonest first, indexed by `rank`. `uncovered` is one minus the cumulative `share`."""
    counts = counts.sort_values(["count", item], ascending=[False, True])
    total = max(1, counts["count"].sum())
    shares = counts.assign(
        share=counts["count"] / total, uncovered=(total - counts["count"].cumsum()) / total
    )
    return shares.set_axis(pd.Index(np.arange(1, len(counts) + 1), name="rank"))
