"""Poll a feed. Every changed reply is one more sighting of each item in it."""

from shitlib import web
from shitlib.collect.shelf import Shelf, read
from shitlib.collect.visit import Visit, require_ok
from shitlib.corpus import feeds
from shitlib.errors import ShitlibError

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def links(reply: web.Response) -> list[str]:
    """The links of a feed's items, or an error that says why this is no feed."""
    require_ok(reply)
    if reply.is_html:
        raise ShitlibError(f"{reply.url} is a web page, not a feed; an archive needs a source file.")
    try:
        return list(feeds.parse(reply.body)["url"].dropna())
    except ShitlibError as error:
        raise ShitlibError(f"{reply.url}: {error}") from None


def poll(visit: Visit, shelf: Shelf) -> None:
    previous = read(paths[-1]).reply if (paths := shelf.paths()) else None
    known = previous.headers if previous else {}
    reply = visit.fetch(visit.source.home, {ask: known[h] for h, ask in _CONDITIONS.items() if h in known})
    if reply.status == 304 and previous:
        visit.heed(visit.gate.read(web.Response(reply.url, 200, previous.headers, previous.body)))
        visit.ask_publisher(links(previous))
        return
    with shelf.receiving(reply, visit.verdict.may_train):
        visit.ask_publisher(links(reply))
