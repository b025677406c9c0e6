"""CSV and TSV, whatever separates their fields."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from shitlib.corpus import headers
from shitlib.errors import ShitlibError

SEPARATORS = ",;\t|"
BLOCK = 8 * 2**20  # bytes that Arrow parses at a time
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


def _lines(text: str) -> Iterator[str]:
    return (found[0] for found in _LINE.finditer(text))


def fields(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return []


def header(text: str) -> tuple[int, str, list[str]] | None:
    """The header's line (from 0), the separator that makes most sense of it, and its names."""
    lines = [line[:10_000] for line in islice(_lines(text), headers.SEARCHED_ROWS)]
    readings = [(at, mark, fields(line, mark)) for at, line in enumerate(lines) for mark in SEPARATORS]
    named = [reading for reading in readings if headers.weight(reading[2])]
    return max(named, key=lambda r: (headers.weight(r[2]), -r[0], len(r[2])), default=None)


def columns(text: str, start: int, separator: str, width: int) -> Iterator[pa.RecordBatch]:
    """What `rows` gives, several times as fast. It raises `ArrowInvalid` unless the file is flawless."""
    # The line break before the rows stays, or Arrow would take a byte-order mark there for the file's.
    head = "".join(islice(_lines(text), start + 1)).rstrip("\r\n")
    body = pa.py_buffer(text.encode())[len(head.encode()) :]
    # Arrow passes over an open quotation mark and text after a closing one, and loses its way at a NUL.
    mark = rf"\x{ord(separator):02x}"
    field = rf'(?:"(?:[^"\x00]|"")*"| *(?:[^" {mark}\r\n\x00][^{mark}\r\n\x00]*)?)'
    whole = pa.Array.from_buffers(pa.large_string(), 1, [None, pa.array([0, len(body)]).buffers()[1], body])
    if width < 2 or not pc.match_substring_regex(whole, rf"\A(?:{field}[{mark}\r\n])*{field}\z")[0].as_py():
        raise pa.ArrowInvalid("The quotation marks are irregular.")
    # Where a block ends between \r and \n, Arrow drops the \n, even inside a field.
    block = next(size for size in count(BLOCK) if ord("\r") not in memoryview(body)[size - 1 : -1 : size])
    names = [str(at) for at in range(width)]
    yield from pyarrow.csv.open_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )


def rows(text: str, start: int, separator: str, width: int) -> Iterator[list[str]]:
    """The rows below the header in line `start`, each with `width` fields."""
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in islice(_lines(text), start + 1, None):
            record.append(line)
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    # With a single column nothing separates, so a comma belongs to the headline.
    separator = separator if width > 1 else "\0"
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = start + 2 + reader.line_num
        record.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Someone typed a headline that opens with a quotation, and did not escape it.
            row = record[0].split(separator)
            if len(record) > 1 or len(row) != width or any(field.count('"') % 2 for field in row):
                raise ShitlibError(
                    f"It is cut off, or a quotation mark in line {line} is not closed properly."
                ) from error
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise ShitlibError(
                    f"Line {line} has {len(row)} fields where the header has {width}; "
                    f"put text that contains {separator!r} in quotation marks."
                )
            if len(row) < width and record[-1].strip() and not record[-1].endswith(("\n", "\r")):
                raise ShitlibError(f"It is cut off: line {line} ends after {len(row)} of {width} fields.")
            row = (row + [""] * width)[:width]
        yield row
