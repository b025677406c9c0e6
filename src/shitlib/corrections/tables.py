"""Tables of pairs or sentences in any common format, batch by batch, with their columns renamed."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from shitlib import decoding
from shitlib.corpus import delimited, headers
from shitlib.corpus.reading import sheets
from shitlib.corpus.table import BATCH, as_text
from shitlib.corrections import unpacking
from shitlib.errors import ShitlibError

JSON = (".jsonl", ".ndjson", ".json")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
ENDINGS = (".parquet", ".csv", ".tsv", ".tab", *JSON, *WORKBOOKS)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class Layout(NamedTuple):
    """Each column with the names it may have in a file, the likeliest first."""

    names: Mapping[str, Sequence[str]]
    needed: tuple[tuple[str, ...], ...]  # one column of each group
    # What the fields of a tab-separated file without a header are, by their number.
    bare: Mapping[int, tuple[str, ...]]

    def positions(self, header: Sequence[Any]) -> dict[str, int]:
        """Where each column is; nothing, unless the needed ones are there."""
        folded = [_fold(name) for name in header]
        found: dict[str, int] = {}
        for column, names in self.names.items():
            places = (folded.index(name) for name in map(_fold, names) if name in folded)
            if (at := next((at for at in places if at not in found.values()), None)) is not None:
                found[column] = at
        if any(found.keys().isdisjoint(group) for group in self.needed):
            return {}
        if twice := [header[at] for at in found.values() if folded.count(folded[at]) > 1]:
            raise ShitlibError(f"It has two columns named {twice[0]}; remove or rename one.")
        return found

    def require(self, header: Sequence[Any]) -> dict[str, int]:
        if found := self.positions(header):
            return found
        wanted = " and ".join(" or ".join(self.names[c][0] for c in group) for group in self.needed)
        seen = ", ".join(" ".join(str(name).split())[:30] for name in header[:8])
        raise ShitlibError(f"It needs a header that names {wanted} (found: {seen}).")


def _fold(name: Any) -> str:
    return re.sub(r"[\W_]", "", str(name)[:80].casefold())


def is_table(path: Path) -> bool:
    return unpacking.kind(path) in ENDINGS or unpacking.start(path).startswith(b"PAR1")


def batches(path: Path, layout: Layout) -> Iterator[pd.DataFrame]:
    """Frames of the recognised columns, as text. Parquet and JSON Lines are never held whole."""
    kind = unpacking.kind(path)
    if kind == ".parquet" or unpacking.start(path).startswith(b"PAR1"):
        return _parquet(path, layout)
    if kind in JSON:
        return _json(path, layout)
    return _workbook(path, layout) if kind in WORKBOOKS else _delimited(unpacking.text(path), layout)


def _parquet(path: Path, layout: Layout) -> Iterator[pd.DataFrame]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            wanted = {column: names[at] for column, at in layout.require(names).items()}
            # Smaller batches, since a row may be a whole web page.
            for batch in file.iter_batches(BATCH // 4, columns=list(wanted.values()), use_threads=False):
                yield pd.DataFrame({c: as_text(batch[name].to_pandas()) for c, name in wanted.items()})
    except pa.ArrowException as error:
        raise ShitlibError("It is cut off, or is not a Parquet file.") from error


def _json(path: Path, layout: Layout) -> Iterator[pd.DataFrame]:
    records = _records(path)
    while batch := list(islice(records, BATCH)):
        folded = {name: _fold(name) for name in {name: None for record in batch for name in record}}
        names = list(dict.fromkeys(folded.values()))
        found = layout.require(names)
        plain = ({folded[name]: value for name, value in record.items()} for record in batch)
        rows = ([record.get(names[at]) for at in found.values()] for record in plain)
        yield from _frames(rows, {column: at for at, column in enumerate(found)})


def _records(path: Path) -> Iterator[dict[str, Any]]:
    listed = unpacking.opening(path).startswith(b"[")
    for number, line in enumerate([unpacking.text(path)] if listed else unpacking.lines(path), 1):
        try:
            value = json.loads(line, strict=False) if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise ShitlibError(
                f"It is cut off, or what starts in line {number} is not valid JSON."
            ) from error
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise ShitlibError(f"Line {number} holds something other than JSON objects.")
            yield record


def _workbook(path: Path, layout: Layout) -> Iterator[pd.DataFrame]:
    every = sheets(path)
    found = [
        (rows, at) for rows in every if (at := _header(rows[: headers.SEARCHED_ROWS], layout)) is not None
    ]
    for rows, at in found or [(every[0], 0)]:
        yield from _frames(rows[at + 1 :], layout.require(rows[at]), rows[at])


def _header(rows: Sequence[Sequence[Any]], layout: Layout) -> int | None:
    sizes = [len(layout.positions(row)) for row in rows]
    return sizes.index(max(sizes)) if any(sizes) else None


def _delimited(text: str, layout: Layout) -> Iterator[pd.DataFrame]:
    top = [line[:10_000] for line in islice(io.StringIO(text[: 2**20], None), headers.SEARCHED_ROWS)]
    readings = [(at, mark) for at in range(len(top)) for mark in delimited.SEPARATORS]
    rows = [delimited.fields(top[at], mark) for at, mark in readings]
    bare = _bare_columns([line.rstrip().split("\t") for line in top if line.strip()], layout)
    # Without a header, an article that is called "Text" must not pass for one.
    best = _header(rows[: len(delimited.SEPARATORS)] if bare else rows, layout)
    if best is not None and not (bare and any(len(name) > 30 for name in rows[best])):
        (start, separator), names = readings[best], rows[best]
        return _frames(delimited.rows(text, start, separator, len(names)), layout.require(names), names)
    if not bare:
        layout.require(max(rows[: len(delimited.SEPARATORS)], key=len, default=[]))
    return _frames(_bare(text, len(bare or ())), {column: at for at, column in enumerate(bare or ())})


def _bare_columns(top: list[list[str]], layout: Layout) -> tuple[str, ...] | None:
    """What the columns would be if these first rows had no header above them."""
    width = max(map(len, top), default=0)
    columns = layout.bare.get(width)
    full = [row for row in top if len(row) == width]
    if not columns or len(top[0]) < width or 2 * len(full) <= len(top):
        return None
    # A title that is longer than its sentence is none.
    swapped = columns[0] == "title" and sum(len(row[0]) - len(row[1]) for row in full) > 0
    return None if swapped else columns


def _bare(text: str, width: int) -> Iterator[list[str]]:
    """Corpora quote nothing, so a quotation mark is text, unless a spreadsheet evidently put it there."""
    for number, line in enumerate(decoding.lines(text), 1):
        if line.strip():
            row = line.split("\t")
            if len(row) != width and (len(row) < width or "".join(row[width:]).strip()):
                raise ShitlibError(f"Line {number} has {len(row)} fields where the first has {width}.")
            if '"' in line and ('""' in line or all(map(_QUOTED.fullmatch, row))):
                row = [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in row]
            yield row


def _frames(
    rows: Iterable[Sequence[Any]], positions: Mapping[str, int], header: Sequence[Any] = ()
) -> Iterator[pd.DataFrame]:
    """Joined files repeat their `header`, which is no row."""
    remaining = (row for row in rows if row != header)
    while batch := list(islice(remaining, BATCH)):
        columns = {
            name: pd.Series([row[at] for row in batch], dtype=object) for name, at in positions.items()
        }
        yield pd.DataFrame({name: as_text(column) for name, column in columns.items()})
