"""The table that every step reads, and the outcome of a step that changes it."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shitlib.corpus.dates import TIME_ZONE, parse_dates
from shitlib.errors import ShitlibError

__all__ = ["COLUMNS", "TIME_ZONE", "Funnel", "Outcome", "as_text", "complete", "parse_dates"]

COLUMNS = ("id", "source", "published", "category", "headline", "teaser", "url", "may_train")
TEXT_FIELDS = ("headline", "teaser")
BATCH = 20_000  # rows handled at a time, which bounds the memory of intermediate copies

_YES = {"true", "wahr", "yes", "ja", "y", "j", "t", "x", "1"}
_NO = {"false", "falsch", "no", "nein", "n", "f", "0", "-", "", "na", "n/a", "nan", "none", "null"}


@dataclass(frozen=True)
class Outcome:
    """Both frames keep the input's index, and rows in = rows out + rejected.

    `rejected` adds a `reason` column; `funnel` has `rule`, `rows_in`, `changed` and `dropped`.
    """

    rows: pd.DataFrame
    rejected: pd.DataFrame
    funnel: pd.DataFrame


class Funnel:
    """Applies rules to a table and keeps their account. Values and masks go by position in `.rows`."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.rows = table.copy(deep=False)
        self._input = table.copy(deep=False)
        self._positions = np.arange(len(table))
        self._reasons = np.full(len(table), None, object)
        self._counts: list[tuple[str, int, int, int]] = []

    def change(self, rule: str, **columns: Any) -> None:
        """Replace whole columns, and count the rows in which any of them now differs."""
        changed = np.zeros(len(self.rows), bool)
        for name, values in columns.items():
            old = self.rows.get(name)
            values = values.array if isinstance(values, pd.Series) else values
            new = pd.Series(values, index=self.rows.index)
            if old is not None:
                if old.dtype == "str" and (new.dtype == object or new.isna().all()):
                    new = as_text(new)
                changed |= ~((old == new).fillna(False) | (old.isna() & new.isna())).to_numpy(bool)
            self.rows = self.rows.assign(**{name: new.array})
        self.count(rule, int(changed.sum()))

    def count(self, rule: str, changed: int) -> None:
        """Enter a rule that the caller has already applied to `.rows`."""
        self._counts.append((rule, len(self.rows), changed, 0))

    def drop(self, rule: str, mask: Any) -> None:
        """Reject the rows where `mask` is true, with `rule` as their reason."""
        gone = pd.array(mask, dtype="boolean").to_numpy(bool, na_value=False)
        self._counts.append((rule, len(self.rows), 0, int(gone.sum())))
        if gone.any():
            self._reasons[self._positions[gone]] = rule
            self.rows, self._positions = self.rows[~gone], self._positions[~gone]

    def outcome(self) -> Outcome:
        """Rejected rows are shown as they came in, so nothing is lost with them."""
        gone = pd.notna(self._reasons)
        rejected = self._input[gone].assign(reason=pd.Series(self._reasons[gone], dtype="str").array)
        funnel = pd.DataFrame(self._counts, columns=["rule", "rows_in", "changed", "dropped"])
        return Outcome(self.rows, rejected, funnel)


def complete(frame: pd.DataFrame) -> pd.DataFrame:
    """A new frame with all `COLUMNS` first and in their types. The index and further columns are kept."""
    if "headline" not in frame:
        raise ShitlibError("The table has no column named headline.")
    if frame.columns.has_duplicates:
        raise ShitlibError(f"The table has two columns named {frame.columns[frame.columns.duplicated()][0]}.")
    table = frame.reset_index(drop=True)
    for name in ("id", "source", "category", "headline", "teaser", "url"):
        table[name] = as_text(table[name]) if name in table else pd.Series(index=table.index, dtype="str")
    if "published" not in table:
        table["published"] = pd.Series(index=table.index, dtype="datetime64[us]")
    for name in table.columns.intersection(["published", "fetched_at"]):
        table[name] = parse_dates(table[name], strict=True)
    table["may_train"] = (
        _permissions(table["may_train"]) if "may_train" in table else "fetched_at" not in table
    )
    table["id"] = _ids(table)
    return table[[*COLUMNS, *(name for name in table if name not in COLUMNS)]].set_axis(frame.index)


def as_text(column: pd.Series) -> pd.Series:
    """The column as pandas' `str` type. The number 110 reads `110`, even where gaps made it a float."""
    if pd.api.types.infer_dtype(column) in ("string", "empty"):
        try:
            return column.astype("str")
        except UnicodeEncodeError:  # half a surrogate pair, which `_spell` replaces
            pass
    return pd.Series([_spell(value) for value in column.tolist()], index=column.index, dtype="str")


def _spell(value: Any) -> str | None:
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(filter(None, map(_spell, value))) or None
    if pd.isna(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _permissions(column: pd.Series) -> pd.Series:
    if pd.api.types.is_bool_dtype(column):
        return column.fillna(False).astype(bool)
    answers = as_text(column).fillna("").str.strip().str.lower()
    unclear = answers[~answers.isin(_YES | _NO)]
    if len(unclear):
        raise ShitlibError(
            f"Row {unclear.index[0] + 1} has {unclear.iloc[0][:40]!r} under may_train; write true or false."
        )
    return answers.isin(_YES)


def _ids(table: pd.DataFrame) -> pd.Series:
    """Given ids, else a hash of the row. Repeats are numbered from the top, so appending changes none."""
    ids = table["id"].mask(table["id"] == "")
    if (missing := ids.isna()).any():
        rows = table if missing.all() else table[missing]
        hashes = [h for at in range(0, len(rows), BATCH) for h in _hashes(rows.iloc[at : at + BATCH])]
        ids = ids.fillna(pd.Series(hashes, index=rows.index, dtype="str"))
    if ids.is_unique:
        return ids
    taken: dict[str, int] = {}
    for given in ids.tolist():
        name = given
        while name in taken:
            taken[given] += 1
            name = f"{given}-{taken[given]}"
        taken[name] = 1
    return pd.Series(list(taken), dtype="str")


def _hashes(rows: pd.DataFrame) -> list[str]:
    times = rows.reindex(columns=["published", "fetched_at"])
    parts = [pa.array(rows[name]) for name in ("source", "url", *TEXT_FIELDS)]
    parts += [pa.array(times[name], from_pandas=True).cast(pa.int64()) for name in times]
    parts = [part.cast(pa.large_string()).fill_null("") for part in parts]
    joined = pc.binary_join_element_wise(*parts, pa.scalar("\x1f", pa.large_string()))
    return [hashlib.sha256(row).hexdigest()[:16] for row in joined.cast(pa.large_binary()).to_pylist()]
