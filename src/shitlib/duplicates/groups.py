"""Groups of reprints: similar titles that also pass the date rules."""

import math
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib import text
from shitlib.corpus.table import as_text, parse_dates
from shitlib.duplicates.search import METHOD, THRESHOLD, Prefixes, components, prefixes
from shitlib.duplicates.shingles import Ints, Shingles, shingle
from shitlib.errors import ShitlibError

WINDOW_DAYS = 2
# A newcomer is compared with this many of a group's wordings; with all, a stock phrase would take hours.
WITNESSES = 5
_DAY = 86_400


def version(threshold: float = THRESHOLD, window_days: float | None = None, for_split: bool = False) -> str:
    """Names the method and settings behind a result. Frames carry it as `.attrs["duplicates"]`."""
    rules = "no date rules" if for_split else f"window {window(window_days):g} days"
    return f"duplicates {METHOD}, threshold {threshold:g}, {rules}"


def window(days: float | None) -> float:
    if days is not None and not days >= 0:
        raise ShitlibError(f"window_days must be 0 or more, not {days}.")
    return WINDOW_DAYS if days is None else days


def group(
    table: pd.DataFrame,
    threshold: float = THRESHOLD,
    window_days: float | None = None,
    *,
    for_split: bool = False,
) -> pd.DataFrame:
    """The table with a `group` number for every row; a row without a duplicate has its own.

    A group spans at most `window_days`, holds no outlet on two days, and no chain of titles whose ends
    differ. `for_split` lifts all three rules, so that no two similar titles land in different groups.
    """
    stamp = version(threshold, window_days, for_split)
    if for_split:
        shingles = shingle(headlines(table))
        labels = components(shingles, prefixes(shingles, threshold), threshold)
        numbers = pd.factorize(_row_labels(shingles, labels))[0]
    else:
        numbers = _reprints(facts(table), np.full(len(table), -1), 0, threshold, window(window_days))
    return _stamped(table.assign(group=numbers), stamp)


def extend(
    grouped: pd.DataFrame, poll: pd.DataFrame, threshold: float = THRESHOLD, window_days: float | None = None
) -> pd.DataFrame:
    """`grouped` followed by the rows of `poll`. Old rows keep their groups; only recent ones are compared."""
    stamp, days = version(threshold, window_days), window(window_days)
    old = group_numbers(grouped)
    if grouped.attrs.get("duplicates", stamp) != stamp:
        raise ShitlibError(f"The table was grouped by '{grouped.attrs['duplicates']}', not by '{stamp}'.")
    both = pd.concat([grouped, poll.assign(group=-1)])
    rows = facts(both)
    # An item that an earlier poll showed is not new, however long ago that was.
    numbers = (
        pd.Series(both["group"].to_numpy(np.int64)).groupby(rows["item"]).transform("max").to_numpy(copy=True)
    )
    numbers[: len(grouped)] = old
    if len(times := rows["seconds"][numbers < 0]):
        far = (rows["seconds"] < times.min() - days * _DAY) | (rows["seconds"] > times.max() + days * _DAY)
        near = np.isin(numbers, numbers[~far | times.isna().any()])
        numbers[near] = _reprints(rows[near], numbers[near], numbers.max() + 1, threshold, days)
    return _stamped(both.assign(group=numbers), stamp)


def group_numbers(grouped: pd.DataFrame) -> Ints:
    if "group" not in grouped:
        raise ShitlibError("The table has no column named group; pass it through duplicates.group first.")
    return grouped["group"].to_numpy(np.int64)


def headlines(table: pd.DataFrame) -> pd.Series:
    if "headline" not in table:
        raise ShitlibError("The table has no column named headline.")
    return as_text(table["headline"])


def facts(table: pd.DataFrame) -> pd.DataFrame:
    """What the rules look at, by position. A sighting without a date takes that of its item's first poll."""
    rows = table.reindex(columns=["source", "url", "published", "fetched_at"]).reset_index(drop=True)
    rows = rows.assign(headline=headlines(table).array, source=as_text(rows["source"]), item=rows.index)
    dates = [parse_dates(rows[name], strict=True) for name in ("published", "fetched_at") if name in table]
    time = dates[0].fillna(dates[-1]) if dates else parse_dates(rows["published"])
    if "fetched_at" in table:
        # With the headline beside it, a link needs none of its parameters, and most of them only track.
        codes, links = pd.factorize(as_text(rows["url"]).fillna(""))
        rows["url"] = pd.factorize(links.str.replace(r"[?#].*", "", regex=True))[0][codes]
        rows["item"] = rows.groupby(["source", "url", "headline"], dropna=False, sort=False).ngroup()
        time = time.groupby(rows["item"]).transform("min")
    second = pd.Timedelta(seconds=1)
    return rows[["item", "headline", "source"]].assign(
        time=time,
        outlet=pd.factorize(rows["source"])[0],
        seconds=(time - pd.Timestamp(0, tz="UTC")) / second,
        day=(time.dt.tz_localize(None) - pd.Timestamp(0)) / second // _DAY,
    )


def _stamped(table: pd.DataFrame, stamp: str) -> pd.DataFrame:
    table.attrs = {**table.attrs, "duplicates": stamp}
    return table


def _row_labels(shingles: Shingles, labels: Ints) -> Ints:
    """Each title's component. Blank titles, whose wording is -1, get one each."""
    blanks = len(labels) + np.arange(len(shingles.wording))
    return np.where(shingles.wording < 0, blanks, np.append(labels, 0)[shingles.wording])


def _reprints(rows: pd.DataFrame, given: Ints, unused: int, threshold: float, days: float) -> Ints:
    """Group numbers: those `given`, and from `unused` up in order of time for the rows given as -1."""
    item = pd.factorize(rows["item"])[0]
    first = np.unique(item, return_index=True)[1]
    rows, given = rows.iloc[first], given[first]
    shingles = shingle(rows["headline"])
    early = prefixes(shingles, threshold)
    labels = components(shingles, early, threshold)
    component = _row_labels(shingles, labels)
    order = np.lexsort((rows["seconds"], given < 0))
    todo = order[np.bincount(component)[component[order]] > 1]
    todo = todo[np.argsort(component[todo], kind="stable")]

    # Until they are numbered, new groups go by their first row's position, counted from `unused`.
    numbers = np.where(given < 0, unused + np.arange(len(rows)), given)
    desk = _Desk(shingles, early, np.bincount(labels)[labels] > 1, threshold, days * _DAY)
    columns = (component, numbers, given >= 0, shingles.wording, rows["seconds"], rows["outlet"], rows["day"])
    numbers[todo] = list(map(desk.file, *(np.asarray(column)[todo].tolist() for column in columns)))
    new = order[numbers[order] >= unused]
    numbers[new] = unused + pd.factorize(numbers[new])[0]
    return numbers[item]


@dataclass(slots=True)
class _Group:
    number: int
    wordings: list[int]
    earliest: float = math.inf
    latest: float = -math.inf
    days: dict[int, float] = field(default_factory=dict)


class _Desk:
    """Takes each component's titles in order of time, and files each with the latest group that it fits.

    Groups are indexed by the early trigrams of their first title, as `search` does for all titles.
    """

    def __init__(
        self, shingles: Shingles, early: Prefixes, varied: NDArray[np.bool_], threshold: float, window: float
    ) -> None:
        self.threshold, self.window = threshold, window
        # Of two entries that meet, one must reach its own size. So a trigram's even shelf holds all, and
        # its odd shelf only those that do; each entry searches the shelf that its own key does not name.
        early = early.take(np.flatnonzero(varied[early.wording]))
        early = early.take(np.argsort(early.wording, kind="stable"))
        self.keys = (2 * early.trigram + (early.reach >= early.size)).data
        self.key_offsets = text.offsets(np.bincount(early.wording, minlength=len(varied))).data
        self.shared, self.offsets, self.sizes = (
            shingles.shared.data,
            shingles.offsets.data,
            shingles.sizes.data,
        )
        self.component = -1
        self.shelves: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
        self.groups: list[_Group] = []
        self.given: dict[int, _Group] = {}

    def file(
        self, component: int, number: int, given: bool, wording: int, time: float, outlet: int, day: float
    ) -> int:
        """The number of the title's group: `number` if that is `given`, or if no other fits."""
        if component != self.component:
            self.component, self.shelves, self.groups, self.given = component, defaultdict(list), [], {}
        keys = self.keys[self.key_offsets[wording] : self.key_offsets[wording + 1]].tolist()
        dated = time == time
        found = self.given.get(number) if given else self._latest_fit(keys, wording, time, outlet, day)
        if found is None:
            found = _Group(number, [wording])
            for key in keys + [key - 1 for key in keys if key & 1] or [~wording]:
                insort(self.shelves[key], (time if dated else math.inf, len(self.groups)))
            self.groups.append(found)
            if given:
                self.given[number] = found
        elif len(found.wordings) < WITNESSES and wording not in found.wordings:
            found.wordings.append(wording)
        if dated:
            found.earliest, found.latest = min(found.earliest, time), max(found.latest, time)
            found.days[outlet] = day
        return found.number

    def _latest_fit(
        self, keys: list[int], wording: int, time: float, outlet: int, day: float
    ) -> _Group | None:
        # Every comparison with a missing time is false, so no date rule holds an undated title back.
        best, since, until = (-math.inf, -1), time - self.window, time + self.window
        for key in [key ^ 1 for key in keys] or [~wording]:
            for entry in reversed(self.shelves.get(key, ())):
                if entry <= best or entry[0] < since:
                    break
                found = self.groups[entry[1]]
                if (
                    found.earliest < since
                    or found.latest > until
                    or abs(found.days.get(outlet, day) - day) > 0
                ):
                    continue
                if self._resembles(wording, found.wordings):
                    best = entry
                    break
        return self.groups[best[1]] if best[1] >= 0 else None

    def _resembles(self, wording: int, others: list[int]) -> bool:
        if wording in others:
            return True
        shared, offsets, sizes = self.shared, self.offsets, self.sizes
        own = set(shared[offsets[wording] : offsets[wording + 1]])
        for other in others:
            common = len(own.intersection(shared[offsets[other] : offsets[other + 1]]))
            if common / (sizes[wording] + sizes[other] - common) < self.threshold:
                return False
        return True
