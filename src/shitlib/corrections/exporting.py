"""Any number of pairs into one Parquet or JSON Lines file, in constant memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from shitlib import store
from shitlib.corpus.table import as_text
from shitlib.errors import ShitlibError

FORMAT = 1
ENDINGS = (".parquet", ".jsonl")
COLUMNS = ("title", "before", "after", "source", "licence")
ROWS = 50_000  # held at a time, and in one row group


def export(
    pairs: pd.DataFrame | Iterable[pd.DataFrame],
    path: str | Path,
    *,
    source: str | None = None,
    licence: str | None = None,
    progress: bool = True,
) -> int:
    """Write a frame, or frames as they come, and return the number of pairs. The file appears when whole.

    Every pair needs a source and a licence: its own columns, else the arguments. The first frame's further
    columns are written too.
    """
    path = Path(path).expanduser()
    check(path)
    frames = [pairs] if isinstance(pairs, pd.DataFrame) else pairs
    tables = _grouped(_tables(frames, {"source": source, "licence": licence}))
    first = next(tables)
    with (
        store.atomic(path) as scratch,
        tqdm(
            desc="Exporting", unit=" pairs", unit_scale=True, delay=3, leave=False, disable=not progress
        ) as bar,
        _writer(scratch, first.schema) as write,
    ):
        count = 0
        for table in chain([first], tables):
            write(table)
            count += len(table)
            bar.update(len(table))
    return count


def check(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise ShitlibError(f"The exported file must end in {' or '.join(ENDINGS)}; {path} does not.")


@contextmanager
def _writer(path: Path, schema: pa.Schema) -> Iterator[Callable[[pa.Table], object]]:
    if path.suffix.lower() == ".parquet":
        # Only these repeat often enough for a dictionary to pay.
        repeating = [name for name in schema.names if name not in ("before", "after")]
        versioned = schema.with_metadata({"shitlib.pairs": str(FORMAT)})
        with pq.ParquetWriter(path, versioned, compression="zstd", use_dictionary=repeating) as writer:
            yield writer.write_table
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            yield (
                lambda table: (
                    len(table)
                    and file.write(
                        table.to_pandas().to_json(
                            orient="records", lines=True, force_ascii=False, date_format="iso"
                        )
                    )
                )
            )


def _tables(frames: Iterable[pd.DataFrame], defaults: dict[str, str | None]) -> Iterator[pa.Table]:
    """At least one table, all with the same columns."""
    schema = None
    for frame in frames:
        if not isinstance(frame, pd.DataFrame) or not {"before", "after"} <= set(frame.columns):
            raise ShitlibError("Pairs must come as frames with the columns before and after.")
        for start in range(0, max(len(frame), 1), ROWS):
            part = _completed(frame.iloc[start : start + ROWS], defaults)
            try:
                part = part if schema is None else part.reindex(columns=schema.names)
                table = pa.Table.from_pandas(part, schema, preserve_index=False, nthreads=1)
            except pa.ArrowException as error:
                raise ShitlibError(
                    "A further column of the pairs holds values of different types."
                ) from error
            schema = table.schema.remove_metadata()
            yield table.replace_schema_metadata()
    if schema is None:
        yield pa.schema(dict.fromkeys(COLUMNS, pa.large_string())).empty_table()


def _completed(frame: pd.DataFrame, defaults: dict[str, str | None]) -> pd.DataFrame:
    whole = frame.reindex(columns=[*COLUMNS, *frame.columns.drop(list(COLUMNS), errors="ignore")])
    for name in COLUMNS:
        whole[name] = as_text(whole[name]) if name in frame else whole[name].astype("str")
        if default := defaults.get(name):
            whole[name] = whole[name].fillna(default)
        if name != "title" and whole[name].isna().any():
            advice = f"pass {name}=, or add such a column" if name in defaults else "drop such rows first"
            raise ShitlibError(f"A pair has no {name}; {advice}.")
    return whole


def _grouped(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Small tables joined, since each row group leaves an entry in memory."""
    held: list[pa.Table] = []
    rows = 0
    for table in tables:
        if len(table) or not held:
            held.append(table)
            rows += len(table)
        if rows >= ROWS:
            yield pa.concat_tables(held)
            held, rows = [], 0
    if held:
        yield pa.concat_tables(held)
