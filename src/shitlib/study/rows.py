"""The rows that pass from step to step, and the inputs that they start from."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.study import records
from shitlib.study.layout import Study

FORMAT = 1


def write(path: Path, frame: pd.DataFrame, sample: bool, parents: Mapping[str, str | None]) -> None:
    """`parents` are the hashes of the earlier rows that these were made from."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    origin = json.dumps({"format": FORMAT, "sample": sample, "parents": parents})
    with store.atomic(path) as scratch:
        pq.write_table(table.replace_schema_metadata({**table.schema.metadata, b"shitlib": origin}), scratch)


def _origin(path: Path) -> dict[str, Any]:
    try:
        origin: dict[str, Any] = json.loads(pq.read_schema(path).metadata[b"shitlib"])
    except (pa.ArrowException, KeyError, TypeError):
        raise ShitlibError(f"{path} is damaged; run notebook {path.parent.name} again.") from None
    if origin["format"] > FORMAT:
        raise ShitlibError(f"{path} was written by a newer shitlib; upgrade to open it.")
    return origin


def _check_current(study: Study, path: Path, sample: bool) -> None:
    origin = _origin(path)
    for parent in origin["parents"]:
        if (study.folder / parent).is_file():
            _check_current(study, study.folder / parent, sample)
    if origin["sample"] != sample or records.first_changed(study.folder, origin["parents"]):
        raise ShitlibError(f"The rows of {path.parent.name} are out of date; run that notebook again first.")


def read(study: Study, path: Path, sample: bool) -> pd.DataFrame:
    """Refuses rows whose ancestors have changed since, so that a skipped notebook cannot pass on old ones."""
    if not path.is_file():
        raise ShitlibError(f"Notebook {path.parent.name} has saved no rows in this study; run it first.")
    _check_current(study, path, sample)
    return pd.read_parquet(path)


def combine(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table. An id that an earlier table has used gets a count, so appending changes no id."""
    joined = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    while not joined["id"].is_unique:
        repeat = joined.groupby("id").cumcount()
        joined["id"] = joined["id"].mask(repeat > 0, joined["id"] + "+" + repeat.astype("str"))
    return joined
