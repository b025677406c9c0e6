from datetime import UTC, datetime
from urllib.parse import urlsplit

import pandas as pd
import pytest

from shitlib import web
from shitlib.sample import archive


class Clock:
    def __init__(self):
        self.now = datetime(2024, 3, 20, 12, tzinfo=UTC).timestamp()

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Waiting takes no time, and a request to anywhere but loopback fails the test."""
    send = web.Client._send
    only_here = {"127.0.0.1": send}
    monkeypatch.setattr(web.Client, "_send", lambda c, url, *r: only_here[urlsplit(url).hostname](c, url, *r))
    monkeypatch.setattr(web, "_last_request", {})
    monkeypatch.setattr(web, "clock", Clock())
    return web.clock


@pytest.fixture(scope="session")
def releases():
    """100 releases, from 1 January to 15 March 2024."""
    numbers = range(100)
    return pd.DataFrame(
        {
            "id": [f"r{n}" for n in numbers],
            "published": pd.date_range("2024-01-01", periods=100, freq="18h", tz="Europe/Berlin"),
            "category": "Tiere",
            "headline": [f"Müder Esel Nr. {n} & „Söhne“" for n in numbers],
            "teaser": [f"Schaden: {n} €" for n in numbers],
            "url": [f"https://polizei.example/presse/{n}" for n in numbers],
        }
    )


@pytest.fixture
def site(releases):
    """The first 60 releases, ten to a page."""
    with archive.Archive(releases[:60], page_size=10) as running:
        yield running


@pytest.fixture
def source(site):
    """Sources for `site` with the built-in selectors: one list, or with `monthly` date windows."""

    def make(monthly=False, selectors=(), **changes):
        chosen = (
            site.source().selectors.model_dump()
            | {"id": None, "keep_spaces": False, "place": None}
            | dict(selectors)
        )
        layout = {"windows": {"size": "month", "first": "2023-12-01"}}
        if not monthly:
            layout = {"url": site.url + archive.LISTING, "windows": None}
        return site.source(selectors=chosen, **layout | changes)

    return make


@pytest.fixture
def spoil(site):
    """Pass the site's listings through `change(request, reply)`, which may return another reply."""

    def install(change):
        def answer(request):
            reply = site.respond(request)
            changed = change(request, reply) if request.path.startswith(archive.LISTING) else None
            return archive.Reply(changed) if isinstance(changed, bytes) else changed or reply

        site.answer = answer

    return install


@pytest.fixture
def listed(site):
    """The listing pages requested since this was last called."""

    def paths():
        found = [request.path for request in site.requests if request.path.startswith(archive.LISTING)]
        site.requests.clear()
        return found

    return paths
