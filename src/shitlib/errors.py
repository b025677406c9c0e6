"""The one kind of error that is meant for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ShitlibError(ValueError):
    """Something the user can mend. The message is one sentence that names the cause."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong while it is read."""
    try:
        yield
    except (OSError, ShitlibError) as error:
        if isinstance(error, FileNotFoundError):
            cause = "There is no such file."
        else:
            cause = f"{error.strerror or 'It is damaged'}." if isinstance(error, OSError) else str(error)
        raise ShitlibError(f"Cannot read {path}: {cause[0].lower()}{cause[1:]}") from error
