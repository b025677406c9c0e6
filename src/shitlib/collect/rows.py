"""Stored replies as one table. This needs no network, so it can be redone with mended selectors."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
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
    """Each item once, as it was first seen, oldest first.

    An item is a link and a date; a later run that finds another headline there has found an edit.
    But links repeat and go missing: where one run saw several headlines, the headline counts too.
    """
    assert source.selectors
    columns: dict[str, list[Any]] = defaultdict(list)
    for stored in replies:
        page = pages.Page(stored.reply, source.selectors, source.base)
        page.check()
        for name, values in {**page.columns, "run": [stored.run] * len(page)}.items():
            columns[name] += values
    blank: list[str | None] = [None] * len(columns["run"])
    published = pages.dates(columns.get("published", blank), source.selectors)
    links = (web.path(link) if link else "" for link in columns.get("url", blank))
    places = list(zip(links, published.astype("int64").tolist(), strict=True))
    shown: dict[tuple[tuple[str, int], int], str | None] = {}
    shared = {
        place
        for place, run, headline in zip(places, columns.pop("run"), columns["headline"], strict=True)
        if shown.setdefault((place, run), headline) != headline
    }
    taken = set()
    first: dict[str, int] = {}  # an item's identity, and the position where it was first seen
    cells = zip(places, columns["headline"], columns.get("teaser", blank), strict=True)
    for position, (place, headline, teaser) in enumerate(cells):
        link, moment = place
        if not link or place in shared or place not in taken:
            taken.add(place)
            first.setdefault(f"{source.name}|{link}|{moment}|{headline}|{'' if link else teaser}", position)
    table = pd.DataFrame({name: pd.array(values, dtype="str") for name, values in columns.items()})
    table = table.assign(published=published).iloc[list(first.values())]
    table = table.assign(id=[_hash(identity) for identity in first], source=source.name)
    return complete(table.sort_values("published", kind="stable", ignore_index=True))


def of_feed(source: Source, replies: Iterable[Stored]) -> pd.DataFrame:
    """One row for each item in each reply, with the time it was fetched."""
    tables = []
    for number, stored in enumerate(replies):
        table = feeds.parse(stored.reply.body, source.name)
        base = source.base or stored.reply.url
        tables.append(
            table.assign(
                id=[_hash(f"{source.name} {number} {known}") for known in table["id"]],
                url=table["url"].map(lambda link, base=base: web.resolve(base, link), na_action="ignore"),
                fetched_at=pd.Timestamp(stored.fetched_at, unit="s", tz="UTC").floor("us"),
            )
        )
    empty = pd.DataFrame(columns=["headline", "guid", "fetched_at"], dtype="str")
    return complete(pd.concat(tables, ignore_index=True) if tables else empty)
