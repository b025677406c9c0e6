"""Dates as German users, spreadsheets and feeds write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from shitlib.errors import ShitlibError

TIME_ZONE = "Europe/Berlin"

_MONTH_NAMES = "jan|jän feb mär|mar|mrz|mae apr mai|may jun jul aug sep okt|oct nov dez|dec"
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split(), 1) for name in names.split("|")}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "bst": 1}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_TIME = (
    r"(?:(?:[ ,|–t-]|um|at)*(?P<hour>\d\d?)"
    r"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= uhr))"
    r" ?(?P<half>[ap]m)? ?(?:uhr|h)?)?"
    rf" ?(?P<zone>{'|'.join(_ZONES)})? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?: ?\(\w+\))?"
)
_SPELLINGS = [
    re.compile(rf"(?:[a-z]+[.,:]* ){{0,3}}?{day}{_TIME}")  # the words ahead: "Dienstag, den", "Stand:"
    for day in (
        rf"{_DAY}(?P<mark>[./-]) ?(?P<month>\d\d?)(?P=mark) ?{_YEAR}",
        rf"{_DAY}[. /-]*{_MONTH}[, /-]*{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        r"(?P<year>\d{4})[./-](?P<month>\d\d?)[./-](?P<day>\d\d?)",
        rf"{_MONTH} (?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)(?:[-/](?P<month>\d\d))?",
    )
]
_SLASHED = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)/\d\d")
_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?|\d{9,10}(?:\.\d+)?|\d{12,13}(?:\.0)?")
_PLAIN_ISO = r"(?:19|20)\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
_LONGEST = 80


def parse_dates(values: Iterable[Any], strict: bool = False) -> pd.Series:
    """Times in Europe/Berlin, which is also the zone of a time that names none. A Series keeps its index.

    Gaps and placeholders (`unbekannt`, `0001-01-01`) are NaT. So is anything unreadable, unless `strict`.
    """
    column = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=object)
    if pd.api.types.is_datetime64_any_dtype(column):
        return _in_berlin(column)
    if column.dtype == "str" and (column.str.fullmatch(_PLAIN_ISO) | column.isna()).all():
        # Programs write dates so, and Arrow reads them in bulk. An impossible one gets its message below.
        with suppress(pa.ArrowInvalid):
            times = pa.array(column).cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
            return _in_berlin(pd.Series(times, column.index))
    codes, distinct = pd.factorize(column)
    texts = [" ".join(str(value).split()) for value in distinct.tolist()]
    order = _order_of_slashed(texts, strict)
    moments: list[datetime | None] = []
    for code, text in enumerate(texts):
        try:
            moment = _moment(text, order)
        except (ValueError, OverflowError):
            if strict and re.search("[1-9]", text):
                raise ShitlibError(
                    f"Row {np.argmax(codes == code) + 1} has {text[:_LONGEST]!r} as its date, which is none; "
                    "write it like 04.09.2018 11:39, or leave it empty."
                ) from None
            moment = None
        moments.append(moment if moment and 1600 < moment.year < 2200 else None)
    moments.append(None)  # where the code of a gap, -1, points
    local = pd.Series([m if m and not m.tzinfo else None for m in moments], dtype="datetime64[us]")
    zoned = pd.to_datetime(pd.Series([m if m and m.tzinfo else None for m in moments]), utc=True)
    return _in_berlin(local).fillna(_in_berlin(zoned)).take(codes).set_axis(column.index)


def _in_berlin(times: pd.Series) -> pd.Series:
    times = times.dt.as_unit("us")
    if times.dt.tz is not None:
        return times.dt.tz_convert(TIME_ZONE)
    # The hour that autumn repeats is read as summer time; the one that spring skips moves on by an hour.
    summer = np.ones(len(times), bool)
    return times.dt.tz_localize(TIME_ZONE, ambiguous=summer, nonexistent=timedelta(hours=1))


def _order_of_slashed(texts: list[str], strict: bool) -> str | None:
    """Whether "day" or "month" comes first in 01/02/2024. Only a number above 12 in the column can tell."""
    slashed = [found for text in texts if "/" in text and (found := _SLASHED.search(text))]
    day_first = any(int(found[1]) > 12 for found in slashed)
    if day_first != any(int(found[2]) > 12 for found in slashed):
        return "day" if day_first else "month"
    unclear = [found.string for found in slashed if int(found[1]) != int(found[2])]
    if unclear and strict:
        raise ShitlibError(
            f"The date {unclear[0][:_LONGEST]!r} is ambiguous, as the column does not show whether day or "
            "month comes first; write dates like 04.09.2018 or 2018-09-04."
        )
    return None


def _moment(text: str, order: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _LONGEST:
            raise
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        if number < 1e5:  # a spreadsheet's count of days
            return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86400))
        return pd.Timestamp(number, unit="s" if number < 1e10 else "ms", tz="UTC").to_pydatetime()
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text.lower()):
            return _assemble({name: part for name, part in found.groupdict().items() if part}, order)
    raise ValueError(text)


def _assemble(parts: dict[str, str], order: str | None) -> datetime:
    year, day = int(parts["year"]), int(parts.get("day", 1))
    month = _MONTHS.get(parts.get("month", "jan")) or int(parts["month"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if parts.get("mark") == "/":
        if order is None and day != month and max(day, month) <= 12:
            raise ValueError("ambiguous")
        if order == "month" or month > 12:
            day, month = month, day
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    zone = None
    if "sign" in parts:
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts.get("minutes", 0)))
        zone = timezone(offset if parts["sign"] == "+" else -offset)
    elif "zone" in parts:
        zone = timezone(timedelta(hours=_ZONES[parts["zone"]]))
    if (hour, minute, second) == (24, 0, 0):
        return datetime(year, month, day, tzinfo=zone) + timedelta(days=1)
    return datetime(year, month, day, hour, minute, second, tzinfo=zone)
