"""One row per changed item, and how often each outlet changes a title."""

from typing import Any

import numpy as np
import pandas as pd

from shitlib.corpus.table import TIME_ZONE
from shitlib.revisions import kinds, running
from shitlib.revisions.furniture import bare
from shitlib.revisions.history import Version, histories
from shitlib.revisions.items import identify

VERSION = f"revisions 1, reworded from {kinds.REWORDED:g}"
_FIELDS = {"title": "headline", "teaser": "teaser", "url": "address"}
_COLUMNS: dict[str, Any] = {
    "first": "str", "last": "str", "kind": "str", "added": object, "removed": object, "versions": int,
    "numbers_changed": bool, "ticker": bool, "running": bool, "running_sign": "str",
    "title_changed": bool, "teaser_changed": bool, "url_changed": bool,
}  # fmt: skip


def find(sightings: pd.DataFrame) -> pd.DataFrame:
    """One row per item whose title, teaser or URL changed, indexed by the item's number in `versions`.

    `kind` compares the `first` title with the `last`, and is missing where the title stayed.
    """
    rows = identify(sightings)
    changed = _histories(rows)
    rows = rows[rows["item"].isin(set().union(*changed.values()))]
    items = _items(rows)
    shown = rows[["item", "headline"]].dropna().drop_duplicates().astype({"headline": object})
    shown_as = shown.groupby("item")["headline"].agg(list).to_dict()
    records = [
        _compared(changed["title"].get(item, []), shown_as.get(item, [""]), url)
        | {f"{field}_changed": item in changed[field] for field in _FIELDS}
        for item, url in zip(items.index.tolist(), items["url"].fillna(""), strict=True)
    ]
    found = pd.DataFrame(records, items.index, list(_COLUMNS)).astype(_COLUMNS)
    return _stamped(items[["source", "url"]].join(found).assign(first_seen=items["first_seen"]))


def versions(sightings: pd.DataFrame) -> pd.DataFrame:
    """Every version of each `field` (title, teaser, url) that changed: `item`, `version`, `text`, `since`."""
    records = [
        (item, field, number, *version)
        for field, changed in _histories(identify(sightings)).items()
        for item, history in changed.items()
        for number, version in enumerate(history, 1)
    ]
    found = pd.DataFrame(records, columns=["item", "field", "version", "text", "since"])
    since = pd.to_datetime(found["since"], unit="us", utc=True).dt.tz_convert(TIME_ZONE)
    return _stamped(found.assign(since=since).sort_values(["item", "field", "version"], ignore_index=True))


def rates(sightings: pd.DataFrame, found: pd.DataFrame | None = None) -> pd.DataFrame:
    """Per outlet: `items`, titles `revised`, `running` updates, and the revised `share`.

    `low` and `high` bound the share at 95%. This is no ranking: an outlet that gives a retitled item a new
    identity seems never to revise.
    """
    from scipy.stats import binomtest  # slow to import

    found = find(sightings) if found is None else found
    retitled = found[found["title_changed"]]
    counted = {
        "items": identify(sightings).drop_duplicates("item"),
        "revised": retitled[~retitled["running"]],
        "running": retitled[retitled["running"]],
    }
    counts = {name: rows["source"].fillna("unknown").value_counts() for name, rows in counted.items()}
    table = pd.DataFrame(counts).fillna(0).astype(int).sort_index().rename_axis("source")
    # Wilson's interval stays within 0 and 1 for small outlets.
    tests = map(binomtest, table["revised"].tolist(), table["items"].tolist())
    low, high = np.reshape([test.proportion_ci(method="wilson") for test in tests], (-1, 2)).T
    return _stamped(table.assign(share=table["revised"] / table["items"], low=low, high=high))


def _histories(rows: pd.DataFrame) -> dict[str, dict[int, list[Version]]]:
    return {field: histories(rows, column, bare) for field, column in _FIELDS.items()}


def _items(rows: pd.DataFrame) -> pd.DataFrame:
    """Each item under the shortest spelling of its latest URL, which has the least tracking on it."""
    by_item = rows.groupby("item")
    latest = rows[rows["address"] == by_item["address"].transform("last")].drop_duplicates(["item", "url"])
    urls = (
        latest.sort_values("url", key=lambda urls: urls.str.len(), kind="stable")
        .groupby("item")["url"]
        .first()
    )
    return by_item.agg(source=("source", "first"), first_seen=("time", "first")).assign(url=urls)


def _compared(history: list[Version], shown_as: list[str], url: str) -> dict[str, Any]:
    titles = [version.text for version in history] or [bare(shown_as[0])]
    first, last = titles[0], titles[-1]
    sign = running.sign(titles, shown_as, url)
    return {
        "first": first,
        "last": last,
        "kind": kinds.classify(first, last) if history else None,
        "added": kinds.only_in(last, first),
        "removed": kinds.only_in(first, last),
        "versions": len(titles),
        "numbers_changed": sorted(kinds.numbers(first)) != sorted(kinds.numbers(last)),
        "ticker": sign == "ticker",
        "running": sign is not None,
        "running_sign": sign,
    }


def _stamped(table: pd.DataFrame) -> pd.DataFrame:
    table.attrs = {"revisions": VERSION}
    return table
