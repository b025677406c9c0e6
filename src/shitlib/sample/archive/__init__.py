"""The invented sample as a web site on loopback, to practise scraping on without troubling anyone."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd

from shitlib import collect, sample, web
from shitlib.sample.archive import markup
from shitlib.sample.archive.policies import POLICIES, Policy
from shitlib.sample.archive.server import Reply, Request, Server

__all__ = ["POLICIES", "Archive", "Policy", "Reply", "Request", "Server", "reserving_sites"]

LISTING = "/presse/pressemitteilungen"
FEEDS = {f"{LISTING}/rss/all/all/all/all": "rss", "/feed.rdf": "rdf", "/feed.atom": "atom"}
FEED_ITEMS = 25
TERMS = "Invented for practice; no event or person in it is real. Free to use."


class Archive(Server):
    """Lists `releases` (by default the whole sample) newest first, with polizei.nrw's paging and windows."""

    def __init__(
        self, releases: pd.DataFrame | None = None, page_size: int = 250, policy: Policy | None = None
    ) -> None:
        super().__init__(self.respond)
        self.page_size, self.policy = page_size, policy or Policy()
        self._releases: list[tuple[date, markup.Release]] = []
        releases = sample.releases() if releases is None else releases
        self.publish(releases)
        # Pages stored from another edition of the sample must not pass for this one's.
        self._edition = hashlib.sha256(releases.to_json(date_format="iso").encode()).hexdigest()[:8]

    def publish(self, releases: pd.DataFrame) -> None:
        """Put `releases`, given oldest first, on top of the list."""
        records = releases.astype(object).to_dict("records")
        self._releases = [(r["published"].date(), r) for r in reversed(records)] + self._releases

    def source(self, **changes: Any) -> collect.Source:
        """The built-in polizei-nrw, pointed here and with no delay. It yields the releases unaltered."""
        real = collect.load("polizei-nrw").model_dump()
        days = [day for day, _ in self._releases] or [date(2015, 1, 1)]
        practice = {
            "name": sample.SOURCE,
            "url": f"{self.url}{web.path(real['url'])}&edition={self._edition}",
            "base": sample.SITE,
            "delay": 0,
            "terms": TERMS,
            "credit": "",
            "windows": {"size": "year", "first": min(days), "last": max(days)},
            "selectors": real["selectors"] | {"id": "@data-id", "keep_spaces": True},
        }
        return collect.Source.model_validate(real | practice | changes)

    def feed(self, kind: str = "rss", **changes: Any) -> collect.Source:
        path = next(path for path, its_kind in FEEDS.items() if its_kind == kind)
        values = {"name": f"invented-{kind}", "url": self.url + path, "delay": 0, "terms": TERMS}
        return collect.Source.model_validate(values | changes)

    def respond(self, request: Request) -> Reply:
        address, policy = urlsplit(request.path), self.policy
        files = {"/robots.txt": policy.robots, **policy.files}
        if address.path in files:
            return Reply(files[address.path].encode())
        if address.path in FEEDS:
            latest = [release for _, release in self._releases[:FEED_ITEMS]]
            body = markup.feed(latest, FEEDS[address.path], policy.feed).encode()
            headers = {**policy.headers, "ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"'}
            if request.headers.get("if-none-match") == headers["ETag"]:
                return Reply(status=304, headers=headers)
            return Reply(body, headers={"Content-Type": "application/xml", **headers})
        if address.path != LISTING:
            return Reply(status=404)
        try:
            body = self._listing(dict(parse_qsl(address.query))).encode()
        except ValueError:
            return Reply(status=400)
        return Reply(body, headers={"Content-Type": "text/html; charset=utf-8", **policy.headers})

    def _listing(self, query: dict[str, str]) -> str:
        first = datetime.strptime(query.get("created_1", "01.01.1900"), "%d.%m.%Y").date()
        last = datetime.strptime(query.get("created_2", "01.01.2200"), "%d.%m.%Y").date()
        listed = [release for day, release in self._releases if first <= day <= last]
        number = int(query.get("page", 0))
        start, stop = number * self.page_size, (number + 1) * self.page_size
        next_page = f"?{urlencode({**query, 'page': number + 1})}" if stop < len(listed) else None
        return markup.page(listed[start:stop], next_page, self.policy.head)


@contextmanager
def reserving_sites() -> Iterator[list[collect.Source]]:
    """A small site for each of `POLICIES`, as sources named after them."""
    releases = sample.releases(20)
    with ExitStack() as stack:
        sites = {name: stack.enter_context(Archive(releases, policy=p)) for name, p in POLICIES.items()}
        yield [
            site.feed(name=name) if site.policy.feed else site.source(name=name)
            for name, site in sites.items()
        ]
