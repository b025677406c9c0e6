"""Lists that users write, with one entry a line."""

from collections.abc import Iterable
from pathlib import Path

from shitlib.decoding import decode, lines
from shitlib.errors import ShitlibError


def entries(text: str) -> list[tuple[int, str]]:
    stripped = enumerate((line.strip() for line in lines(text)), 1)
    return [(number, line) for number, line in stripped if line and not line.startswith("#")]


def read(path: str | Path) -> list[tuple[int, str]]:
    """The (line number, entry) pairs of a word list, without empty lines and those that start with `#`."""
    try:
        return entries(decode(Path(path).read_bytes()))
    except OSError as error:
        raise ShitlibError(f"The list {path} cannot be read: {error.strerror}.") from error


def given(value: str | Path | Iterable[str] | None) -> list[tuple[int, str]]:
    """The entries of a file, or of a list that was passed in its place."""
    if isinstance(value, str | Path):
        return read(value)
    listed = enumerate(() if value is None else value, 1)
    return [(number, text) for number, entry in listed if (text := str(entry).strip())]
