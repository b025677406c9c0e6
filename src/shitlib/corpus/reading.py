"""Any file of headlines as the table."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from shitlib import decoding
from shitlib.corpus import delimited, headers
from shitlib.corpus.table import BATCH, as_text, complete
from shitlib.errors import ShitlibError, naming

LARGEST = 2 * 2**30  # bytes of a text file, or of a workbook once unpacked
MOST_KEYS = 1000
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_XML = re.compile(r"\s*<(?:\?xml|!doctype|(?:html|rss|feed|rdf:rdf)[\s>])", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')


def read(path: str | Path) -> pd.DataFrame:
    """The table from Parquet, CSV, TSV, a workbook, JSON Lines, one headline a line, or a saved feed."""
    path = Path(path).expanduser()
    with naming(path):
        frame = _load(path)
        if not len(frame):
            raise ShitlibError("It is empty: there is no row in it.")
        table = complete(frame.reset_index(drop=True))
        if not table["headline"].str.contains(r"\S").any():
            raise ShitlibError("Its headline column is empty.")
    return table


def _load(path: Path) -> pd.DataFrame:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(4)
    if not start:
        raise ShitlibError("It is empty.")
    if start == b"PAR1" or suffix == ".parquet":
        return _parquet(path)
    if path.stat().st_size > LARGEST:
        raise ShitlibError(f"It is larger than {LARGEST >> 30} GB; split it, or save it as Parquet.")
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0") or suffix in _WORKBOOKS:
        return _workbook(path)
    text = decoding.decode(path.read_bytes())
    if "\0" in text[:4096] and len(re.findall(r"[\0-\x08\x0e-\x1a]", text[:4096])) > len(text[:4096]) / 50:
        raise ShitlibError(
            "It is neither text, Parquet nor a workbook; if it is compressed, unpack it first."
        )
    if not text or text.isspace():
        raise ShitlibError("It is empty.")
    if text.startswith("```"):  # copied from a chat or a README, with the fence around it
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if _XML.match(text) or suffix in (".xml", ".rss", ".rdf", ".atom"):
        from shitlib.corpus import feeds

        return feeds.parse(path.read_bytes())
    if _JSON.match(text) or suffix in (".jsonl", ".ndjson", ".json"):
        return _json(text)
    return _text(text, needs_header=suffix in (".csv", ".tsv", ".tab"))


def _parquet(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(path)
    except (pa.ArrowException, OSError) as error:
        raise ShitlibError("It is cut off, or is not a Parquet file.") from error
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return headers.rename(frame.reset_index(named) if named else frame)


def sheets(path: Path) -> list[list[list[Any]]]:
    """The cells of each sheet of a workbook that has any."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST:
                    raise ShitlibError(f"It unpacks to more than {LARGEST >> 30} GB; save it as Parquet.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        filled = [rows for name in book.sheet_names if (rows := book.get_sheet_by_name(name).to_python())]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ShitlibError("It is cut off, locked with a password, or not a workbook.") from error
    if not filled:
        raise ShitlibError("It is empty.")
    return filled


def _workbook(path: Path) -> pd.DataFrame:
    """Every sheet that has a headline column, one below the other."""
    every = sheets(path)
    found = [(rows, at) for rows in every if (at := headers.find(rows)) is not None]
    if not found:
        raise headers.missing(every[0][0])
    # A cover sheet that says "Titel" somewhere is no table, unless no sheet names more columns.
    needed = min(1.5, max(headers.weight(rows[at]) for rows, at in found))
    parts = [
        _sheet(rows[at], _batches(rows[at + 1 :])) for rows, at in found if headers.weight(rows[at]) >= needed
    ]
    return pd.concat(parts)


def _text(text: str, needs_header: bool) -> pd.DataFrame:
    if header := delimited.header(text):
        start, separator, names = header
        # In a plain list, a lone "Titel" further down is a headline like any other.
        if needs_header or start == 0 or headers.weight(names) > 1:
            layout = text, start, separator, len(names)
            with suppress(pa.ArrowInvalid):
                return _sheet(names, (batch.to_pandas() for batch in delimited.columns(*layout)))
            # This reader mends what people type by hand, or names the line that it cannot mend.
            return _sheet(names, _batches(delimited.rows(*layout)))
    lines = decoding.lines(text.strip())
    if needs_header:
        raise headers.missing(re.split(f"[{delimited.SEPARATORS}]", lines[0][:1000]))
    return pd.DataFrame({"headline": [kept for line in lines if (kept := line.strip())]}, dtype="str")


def _batches(rows: Iterable[Sequence[Any]]) -> Iterator[pd.DataFrame]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        yield pd.DataFrame(batch, dtype=object)


def _sheet(names: Sequence[Any], batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Cells as text, without empty rows, unused columns and the repeated headers of joined files."""
    names = [str(name).strip() for name in names]
    parts = [pd.DataFrame(columns=range(len(names)), dtype="str")]
    for cells in batches:
        stripped = (as_text(cells[label]).str.strip(" \t\r\n\xa0\ufeff") for label in cells)
        part = pd.DataFrame(dict(enumerate(stripped)))
        part = part[(part != "").any(axis="columns") & (part != names).any(axis="columns")]
        parts.append(part.mask(part == ""))
    frame = pd.concat(parts, ignore_index=True)
    used = [at for at, name in enumerate(names) if name or frame[at].notna().any()]
    return headers.rename(frame[used].set_axis([names[at] for at in used], axis="columns"))


def _json(text: str) -> pd.DataFrame:
    """One object a line, or one array of objects."""
    try:
        fields = _uniform_lines(text)
    except (ValueError, RecursionError):
        fields = _any_json(text)
    # Keys that differ only in letter case are one column.
    columns: dict[str, pd.Series] = {}
    for name, column in fields.items():
        first = next((other for other in columns if other.casefold() == name.casefold()), name)
        columns[first] = columns[first].fillna(column) if first in columns else column
    return headers.rename(pd.DataFrame(columns)) if columns else pd.DataFrame()


def _uniform_lines(text: str) -> dict[str, pd.Series]:
    """Arrow's reading, which raises a ValueError unless all lines keep to the first one's keys and types."""
    first = json.loads(text[: max(text.find("\n"), 0)])
    if not (isinstance(first, dict) and 0 < len(first) <= MOST_KEYS):
        raise ValueError("The first line is no record.")
    content = pa.scalar(text.encode(), pa.large_binary())
    # Arrow crashes where one of its blocks starts with a bare null.
    if pc.match_substring_regex(content, r"[\r\n][^{\r\n]").as_py():
        raise ValueError("Not every line is a record.")
    kinds = {bool: pa.bool_(), int: pa.int64()}
    schema = pa.schema({name: kinds.get(type(value), pa.string()) for name, value in first.items()})
    table = pyarrow.json.read_json(
        pa.BufferReader(content.as_buffer()),
        pyarrow.json.ReadOptions(block_size=delimited.BLOCK, use_threads=False),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
    )
    table.validate(full=True)
    return {name: as_text(table[name].to_pandas(integer_object_nulls=True)) for name in first}


def _any_json(text: str) -> dict[str, pd.Series]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    between = re.compile(r"[\s,\ufeff]*")
    records: list[Any] = []
    end = 0
    while (gap := between.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except (json.JSONDecodeError, RecursionError) as error:
            line = text.count("\n", 0, gap.end()) + 1
            raise ShitlibError(f"It is cut off, or what starts in line {line} is not valid JSON.") from error
        records += value if isinstance(value, list) else [value]
    records = [record if isinstance(record, dict) else {"headline": record} for record in records]
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > MOST_KEYS:
        raise ShitlibError(f"Its records have more than {MOST_KEYS:,} different keys, so they are no table.")
    return {
        name: as_text(pd.Series([record.get(name) for record in records], dtype=object)) for name in names
    }
