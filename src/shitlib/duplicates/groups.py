"""Groups of reprints: similar titles that also pass the date rules."""

import numpy as np
import pandas as pd

from shitlib.corpus.table import as_text, parse_dates
from shitlib.duplicates.filing import Desk
from shitlib.duplicates.search import METHOD, THRESHOLD, components, prefixes
from shitlib.duplicates.shingles import Ints, Shingles, shingle
from shitlib.errors import ShitlibError

WINDOW_DAYS = 2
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
    desk = Desk(shingles, early, np.bincount(labels)[labels] > 1, threshold, days * _DAY)
    columns = (component, numbers, given >= 0, shingles.wording, rows["seconds"], rows["outlet"], rows["day"])
    numbers[todo] = list(map(desk.file, *(np.asarray(column)[todo].tolist() for column in columns)))
    new = order[numbers[order] >= unused]
    numbers[new] = unused + pd.factorize(numbers[new])[0]
    return numbers[item]
