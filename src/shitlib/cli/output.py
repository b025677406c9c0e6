"""A command's messages, and its table in the format that a file's name asks for."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from shitlib import store
from shitlib.errors import ShitlibError

if TYPE_CHECKING:
    import pandas as pd

TABLES = (".csv", ".tsv", ".jsonl", ".parquet")


def complain(message: object, *_: object) -> None:
    """One line on standard error. It also stands in for `warnings.showwarning`."""
    print(f"shitlib: {message}", file=sys.stderr)


def check(path: Path | None, endings: tuple[str, ...] = (*TABLES, ".txt")) -> None:
    if path and path.suffix.lower() not in endings:
        raise ShitlibError(f"The output file must end in one of {', '.join(endings)}; {path} does not.")


def save(path: Path, frame: "pd.DataFrame", text: str = "") -> None:
    """`text` is what a .txt file gets."""
    match path.suffix.lower():
        case ".csv":
            store.write_csv(path, frame)
        case ".tsv":
            store.write_csv(path, frame, "\t")
        case ".jsonl":
            lines = frame.to_json(orient="records", lines=True, force_ascii=False, date_format="iso")
            store.write_bytes(path, lines.encode())
        case ".parquet":
            store.write_bytes(path, frame.to_parquet(index=False))
        case _:
            store.write_bytes(path, f"{text}\n".encode())
