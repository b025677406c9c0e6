"""Which sightings show the same item."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shitlib.corpus.table import as_text, parse_dates
from shitlib.errors import ShitlibError

_TITLES_AT_ONCE = 4
_URL = re.compile(r"(?:(?:https?:)?//(?:(?:www|m|amp)\.)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?", re.I)
_TRACKING = re.compile(
    r"(?:(?:utm|wt|at|mtm|pk|mc|ns|itp|sara)[_.][^=]*|ref|referrer|source|src|maca|mc|cid|icid|cmp|campaign"
    r"|xtor|fbclid|gclid|igshid|ocid|ito|rss|feed|from|share|reduced|amp)(?:=|$)",
    re.I,
)
# A UUID, a dpa message number, or six or more digits that are neither a date nor a round sum.
_ARTICLE = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{6}-\d{2,3}-\d{6}"
    r"|(?<!\d)(?!(?:19|20)\d\d[01]\d(?:[0-3]\d)?(?!\d))\d{6,}(?<!0000)(?!\d)"
)


def canonical(url: str) -> str:
    """A URL without scheme, `www.`, fragment and tracking parameters."""
    host, path, query = _URL.match(url.strip()).groups("")  # type: ignore[union-attr]  # it matches anything
    kept = sorted(part for part in query.split("&") if part and not _TRACKING.match(part))
    return f"{host.lower()}{path.rstrip('/')}{'?' * bool(kept)}{'&'.join(kept)}"


def article(address: str) -> str | None:
    """What stays of a canonical URL when its slug changes: the host and the article's number."""
    host, _, path = address.partition("?")[0].partition("/")
    numbers = _ARTICLE.findall(path)
    return f"{host} {numbers[-1]}" if numbers else None


def identify(sightings: pd.DataFrame) -> pd.DataFrame:
    """The sightings that can be followed, in order of time, with their `item` and `page` numbers."""
    for needed in (["headline"], ["fetched_at"], ["url", "guid"]):
        if sightings.columns.intersection(needed).empty:
            raise ShitlibError(f"Revisions need sightings with a column named {' or '.join(needed)}.")
    table = sightings.reset_index(drop=True)
    names = ["source", "url", "guid", "category", "headline", "teaser"]
    rows = pd.DataFrame({name: as_text(table[name]) if name in table else None for name in names})
    rows = rows.astype("str").assign(time=parse_dates(table["fetched_at"], strict=True))
    rows["address"] = _mapped(rows["url"], canonical)
    guid = _mapped(rows["guid"], lambda guid: canonical(guid) if "://" in guid else guid.strip())
    marks = [guid, rows["address"], _mapped(rows["address"], article)]
    source = pd.factorize(rows["source"])[0] + 1
    rows["page"] = _combined(source, pd.factorize(rows["category"])[0] + 1)
    keys = [_combined(source, pd.factorize(mark)[0]) for mark in marks]
    if "published" in table:
        # Where a slug is all that a URL has, the same teaser with the same time of publication tells.
        same = (
            pd.factorize(rows["teaser"].where(rows["teaser"].str.len() > 40))[0],
            pd.factorize(table["published"])[0],
        )
        keys.append(_combined(source, _combined(*same)))
    polls = _combined(rows["page"].to_numpy(), pd.factorize(rows["time"])[0])
    shared = _shared(keys[1], polls, rows["headline"])
    keys[1:3] = [np.where(shared, -1, key) for key in keys[1:3]]
    followed = np.flatnonzero(((keys[0] >= 0) | (keys[1] >= 0)) & rows["time"].notna())
    rows = rows.iloc[followed].assign(item=_items([key[followed] for key in keys], polls[followed]))
    rows = rows.sort_values("time", kind="stable").reset_index(drop=True)
    return rows.assign(item=pd.factorize(rows["item"])[0])


def _shared(links: NDArray[np.int64], polls: NDArray[np.int64], titles: pd.Series) -> NDArray[np.bool_]:
    """Whether a link has so many titles on one page at once that it leads to a listing, not to an article."""
    places = pd.Series(_combined(links, polls))
    again = places.duplicated(keep=False) & (places >= 0)
    crowded = titles[again].groupby(places[again]).transform("nunique") > _TITLES_AT_ONCE
    return np.isin(links, links[crowded.index[crowded]])


def _items(keys: list[NDArray[np.int64]], polls: NDArray[np.int64]) -> NDArray[np.int64]:
    """Join sightings by each key in turn, from the most to the least reliable; -1 is a missing key."""
    items = np.arange(len(polls))
    named = np.zeros(len(polls), bool)
    for key in keys:
        # A key that one page shows on two known items at once, such as a home page's URL, names neither.
        both = pd.DataFrame({"key": key, "place": _combined(key, polls), "item": items})[named & (key >= 0)]
        both = both[both["place"].duplicated(keep=False)].drop_duplicates()
        usable = np.flatnonzero((key >= 0) & ~np.isin(key, both["key"][both["place"].duplicated()]))
        size = len(items) + key.max(initial=0) + 1
        edges = coo_array(
            (np.ones(len(usable), bool), (items[usable], len(items) + key[usable])), (size, size)
        )
        items = pd.factorize(connected_components(edges, directed=False)[1][items])[0]
        named |= key >= 0
    return items


def _mapped(values: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    codes, distinct = pd.factorize(values)
    changed = pd.Series([change(value) or None for value in distinct.tolist()], dtype="str").array
    return pd.Series(changed.take(codes, allow_fill=True))


def _combined(one: NDArray[np.int64], other: NDArray[np.int64]) -> NDArray[np.int64]:
    """One code for each pair of codes, or -1 where either is."""
    return np.where((one < 0) | (other < 0), -1, pd.factorize(one * (other.max(initial=0) + 1) + other)[0])
