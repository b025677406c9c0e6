"""Pages that the user has saved, by hand or with another tool."""

import gzip
import re
import zlib
from pathlib import Path

from shitlib import web
from shitlib.collect import pages, shelf
from shitlib.collect.source import Source
from shitlib.errors import ShitlibError

_ARCHIVE = r"\.(x?html?|php)"
_FEED = r"\.(xml|rss2?|rdf|atom)"


def paths(source: Source, folder: Path) -> list[Path]:
    """The pages in `folder` and below it, without the `_files` folders that browsers save beside them."""
    if folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise ShitlibError(f"{folder} is no folder.")
    # wget names a page after its address, query and all.
    wanted = re.compile(rf"(?i)[^.].*({_ARCHIVE if source.selectors else _FEED}|[?@].*=.*)(\.gz)?")
    found = [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and wanted.fullmatch(path.name)
        and not any(part.endswith(("_files", "-Dateien")) for part in path.relative_to(folder).parts[:-1])
    ]
    if not found:
        raise ShitlibError(
            f"{folder} holds no saved {'pages (.html)' if source.selectors else 'feeds (.xml)'}."
        )
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.as_posix()))


def read(source: Source, path: Path) -> shelf.Stored:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            body = file.read(web.MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ShitlibError(f"{path} cannot be read: {error}.") from None
    if len(body) > web.MAX_BYTES:
        raise ShitlibError(f"{path} is larger than the limit of {web.MAX_BYTES // 2**20} MB.")
    reply = web.Response(source.home, 200, {}, body)
    if source.selectors and source.selectors.closing_tag and pages.is_cut(reply):
        raise ShitlibError(f"{path} is cut off before its closing tag; save it again.")
    return shelf.Stored(reply, path.stat().st_mtime, may_train=True)
