"""Stored replies as one table. This needs no network, so it can be redone with mended selectors."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd

from shitlib import web
from shitlib.collect import pages
from shitlib.collect.shelf import Stored
from shitlib.collect.source import Source
from shitlib.corpus import feeds
from shitlib.corpus.table import complete


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def of_archive(source: Source, replies: Iterable[Stored]) -> pd.DataFrame:
    """Each item once, as it was first seen, oldest first."""
    assert source.selectors
    columns: dict[str, list[Any]] = defaultdict(list, headline=[])
    runs: list[int] = []
    for stored in replies:
        page = pages.Page(stored.reply, source.selectors, source.base)
        page.check()
        if not runs:
            page.check_dates()
        runs += [stored.run] * len(page)
        for name, values in page.columns.items():
            columns[name] += values
    published = pages.dates(columns.pop("published", [None] * len(runs)), source.selectors)
    first = _first_seen(source.name, columns, published.astype("int64").tolist(), runs)
    table = pd.DataFrame(columns, dtype="str")
    table = table.assign(published=published).iloc[list(first.values())]
    table = table.assign(id=list(first), source=source.name)
    # Ties go by id, so that the order does not depend on how the crawl went.
    order = ["published", "id"] if published.notna().any() else ["published"]
    return complete(table.sort_values(order, kind="stable", ignore_index=True))


def _first_seen(
    name: str, columns: dict[str, list[Any]], times: list[int], runs: list[int]
) -> dict[str, int]:
    """Each item's id, and the position where it first appears.

    Unless the site gives ids, an item is a link and a time; another headline there in a later run is an
    edit. But links repeat and go missing, so where one run saw several headlines, each is an item.
    """
    links, teasers, ids = (columns.get(field, [None] * len(runs)) for field in ("url", "teaser", "id"))
    spots = [(web.path(link) if link else "", time) for link, time in zip(links, times, strict=True)]
    shown: dict[tuple[tuple[str, int], int], str | None] = {}
    sightings = zip(spots, runs, columns["headline"], strict=True)
    shared = {
        spot for spot, run, headline in sightings if shown.setdefault((spot, run), headline) != headline
    }
    taken, first = set(), dict[str, int]()
    for position, (spot, headline, teaser, given) in enumerate(
        zip(spots, columns["headline"], teasers, ids, strict=True)
    ):
        link, time = spot
        if given or not link or spot in shared or spot not in taken:
            taken.add(spot)
            first.setdefault(given or _hash(f"{name}|{link}|{time}|{headline}|{link or teaser}"), position)
    return first


def of_feed(source: Source, replies: Iterable[Stored], start: int = 0) -> pd.DataFrame:
    """One row for each item in each reply, with the time it was fetched."""
    tables = []
    for number, stored in enumerate(replies, start):
        table = feeds.parse(stored.reply.body, source.name)
        base = source.base or stored.reply.url
        tables.append(
            table.assign(
                id=[_hash(f"{source.name} {number} {known}") for known in table["id"]],
                url=table["url"].map(partial(web.resolve, base), na_action="ignore"),
                fetched_at=pd.Timestamp(stored.fetched_at, unit="s", tz="UTC").floor("us"),
            )
        )
    empty = pd.DataFrame(columns=["headline", "guid", "fetched_at"], dtype="str")
    return complete(pd.concat(tables, ignore_index=True) if tables else empty)
