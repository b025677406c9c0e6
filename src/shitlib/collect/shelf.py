"""A source's folder: every reply, raw and compressed, and how far the crawl has come."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shitlib import store, web
from shitlib.errors import ShitlibError

FORMAT = 1
ENDING = ".reply.gz"


@dataclass(frozen=True)
class Stored:
    reply: web.Response
    fetched_at: float = 0.0
    run: int = 0
    may_train: bool = False


def _write(path: Path, stored: Stored) -> None:
    """One line of JSON, then the body as it came."""
    reply = stored.reply
    headers = {name: value for name, value in reply.headers.items() if name != "set-cookie"}
    head = {"format": FORMAT, "url": reply.url, "status": reply.status, "headers": headers}
    head |= {"fetched_at": stored.fetched_at, "run": stored.run, "may_train": stored.may_train}
    store.write_bytes(path, gzip.compress(json.dumps(head).encode() + b"\n" + reply.body, 6, mtime=0))


def read(path: Path) -> Stored:
    try:
        line, _, body = gzip.decompress(path.read_bytes()).partition(b"\n")
        head = json.loads(line)
        if head["format"] <= FORMAT:
            reply = web.Response(head["url"], head["status"], head["headers"], body)
            return Stored(reply, head["fetched_at"], head["run"], head["may_train"])
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
        raise ShitlibError(
            f"{path} is damaged; delete it and progress.json to fetch its rows again."
        ) from None
    raise ShitlibError(f"{path} was written by a newer shitlib; upgrade to open it.")


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last = 0

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keep other runs out, as cron may start one while the last is still at work."""
        busy = f"Another run is already collecting into {self.folder}."
        with ExitStack() as held:
            try:
                held.enter_context(store.lock(self.folder / "lock", busy))
            except OSError as error:
                raise ShitlibError(f"{self.folder} cannot be written to: {error.strerror}.") from None
            for leftover in self.folder.rglob(f"{store.PARTIAL}*"):
                leftover.unlink()
            self._last = max((int(path.name.removesuffix(ENDING)) for path in self.paths()), default=0)
            self._run = self._last + 1
            yield

    def paths(self) -> list[Path]:
        return sorted((self.folder / "pages").glob(f"{'[0-9]' * 7}{ENDING}"))

    @contextmanager
    def receiving(self, reply: web.Response, may_train: bool) -> Iterator[None]:
        """Store `reply` at once. It joins the pages only if the block, which checks it, ends well."""
        unchecked = self._aside("rejected", reply)
        _write(unchecked, Stored(reply, web.clock.time(), self._run, may_train))
        yield
        self._last += 1
        (self.folder / "pages").mkdir(exist_ok=True)
        unchecked.replace(self.folder / "pages" / f"{self._last:07d}{ENDING}")

    def _aside(self, kind: str, reply: web.Response) -> Path:
        name = hashlib.sha256(web.path(reply.url).encode() + reply.body).hexdigest()[:16]
        return self.folder / kind / f"{name}{ENDING}"

    def set_aside(self, kind: str, reply: web.Response) -> None:
        """Store a reply that holds no rows, once for each content."""
        if not (path := self._aside(kind, reply)).exists():
            _write(path, Stored(reply, web.clock.time()))

    def recall(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        return dict(store.read_record(path, FORMAT)[name]) if path.exists() else {}

    def remember(self, name: str, values: dict[str, Any]) -> None:
        store.write_record(self.folder / f"{name}.json", {name: values}, FORMAT)
