"""Atomic writes, versioned records and locks."""

import csv
import errno
import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from shitlib.errors import ShitlibError

if TYPE_CHECKING:
    import pandas as pd

PARTIAL = ".partial-"


class NoRoom(OSError):
    """A full disk, a quota or a limit on the size of files. Its argument is the folder."""

    strerror = "There is no room left to write"  # what callers quote, as of any other OSError

    def __str__(self) -> str:
        return f"There is no room left to write in {self.args[0]}; free some space and try again."


def tells_of_no_room(message: str) -> bool:
    """Judged by the words, since safetensors and a kernel pass on no more of the system's error."""
    causes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return any(words in message for words in ("no room left to write", *map(os.strerror, causes)))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` on success, so a kill leaves the old file or the new one."""
    # The name keeps its ending, since writers choose their format by it.
    scratch = path.with_name(f"{PARTIAL}{secrets.token_hex(4)}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except Exception as error:
        if tells_of_no_room(str(error)):
            raise NoRoom(path.parent) from error
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def write_csv(path: Path, frame: "pd.DataFrame", separator: str = ",") -> None:
    """A table for spreadsheets: text stays text, and the byte-order mark keeps umlauts intact."""
    inert = frame.astype(object).map(_inert).rename(columns=_inert)
    # With text in quotes, a spreadsheet that splits at semicolons finds no formula behind one.
    text = inert.to_csv(index=False, sep=separator, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    write_bytes(path, text.encode("utf-8-sig"))


def write_record(path: Path, record: Mapping[str, Any], version: int) -> None:
    """Store `record` as JSON, with the version of its format."""
    content = json.dumps({"format": version, **record}, indent=1, ensure_ascii=False)
    write_bytes(path, f"{content}\n".encode())


def read_record(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_record` stored, unless it has a newer format than `version`."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format"] > version
    except (ValueError, KeyError, TypeError) as error:
        raise ShitlibError(f"{path} is damaged: it is not a record that shitlib wrote.") from error
    if newer:
        raise ShitlibError(f"{path} was written by a newer shitlib; upgrade to open it.")
    return record


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def lock(path: Path, busy: str) -> Iterator[None]:
    """Hold `path` against other processes, or fail with the message `busy`. A killed holder frees it."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise ShitlibError(busy) from None
    with held:
        yield


def cache_folder() -> Path:
    """Where rebuildable tables live. They come from installed packages, never from a study's rows."""
    return Path(os.environ.get("SHITLIB_CACHE") or user_cache_path("shitlib"))
