"""What users call the table's columns, and where in a sheet they put the names."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from shitlib.corpus.table import as_text
from shitlib.errors import ShitlibError

# Where a file has several names for one column, the earliest here wins and the others stay as they are.
NAMES = {
    "headline": "headline ueberschrift uberschrift schlagzeile titelzeile titel title heading "
    "headlines ueberschriften schlagzeilen titles",
    "teaser": "teaser zusammenfassung kurzzusammenfassung summary abstract anreisser vorspann untertitel "
    "unterzeile beschreibung description lead dachzeile kicker",
    "published": "published datum date veroeffentlicht veroeffentlichtam veroeffentlichung "
    "veroeffentlichungsdatum erscheinungsdatum erschienen publishedat pubdate datetime datumuhrzeit "
    "zeitpunkt zeitstempel timestamp",
    "time": "uhrzeit zeit time",
    "category": "category kategorie rubrik ressort section thema",
    "source": "source quelle medium outlet",
    "url": "url link href",
    "id": "id",
    "may_train": "maytrain",
    "fetched_at": "fetchedat abgerufen abgerufenam",
}
SEARCHED_ROWS = 50
_RANKS = {name: (rank, column) for column, names in NAMES.items() for rank, name in enumerate(names.split())}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@lru_cache(maxsize=1024)
def _look_up(name: str) -> tuple[int, str] | None:
    folded = unicodedata.normalize("NFC", name[:80]).casefold().translate(_UMLAUTS)
    return _RANKS.get(re.sub(r"\(.*\)|[\W_]", "", folded))


def meanings(names: Sequence[Any]) -> dict[str, int]:
    """The position among `names` of each column that is recognised."""
    known = sorted((found, at) for at, name in enumerate(names) if (found := _look_up(str(name))))
    return {column: at for (_, column), at in reversed(known)}


def weight(row: Sequence[Any]) -> float:
    """How many columns a row names, or 0 if the headline is not among them."""
    known = meanings(row)
    if "headline" not in known:
        return 0
    # "Schlagzeilen" may head the column, but yields to a real header below it.
    return len(known) - 0.5 * str(row[known["headline"]]).strip().lower().endswith(("en", "s"))


def find(rows: Sequence[Sequence[Any]]) -> int | None:
    """The header's position in the first rows of a sheet; a title or notes may stand above it."""
    weights = [weight(row) for row in rows[:SEARCHED_ROWS]]
    return weights.index(max(weights)) if any(weights) else None


def missing(names: Sequence[Any]) -> ShitlibError:
    seen = ", ".join(" ".join(str(name).split())[:30] for name in names[:8] if str(name).strip())
    return ShitlibError(
        f"It has no headline column: name one headline, Überschrift or Titel (found: {seen})."
    )


def rename(frame: pd.DataFrame) -> pd.DataFrame:
    """Give recognised columns their own names, and join a separate time of day to the date."""
    names = [str(name).strip() for name in frame.columns]
    known = meanings(names)
    if "headline" not in known:
        raise missing(names)
    clock = known.pop("time", None)
    if clock is not None and as_text(frame.iloc[:, clock]).str.contains(r"\d{4}|\d\.\d+\.\d").any():
        known.setdefault("published", clock)  # a column "Zeit" that holds whole dates
        clock = None
    for column, at in known.items():
        if sum(_look_up(name) == _look_up(names[at]) for name in names) > 1:
            raise ShitlibError(f"It has two columns named {names[at]}; remove or rename one.")
        names[at] = column
    names = [
        f"{name or 'column'}_{at + 1}" if name in ("", *names[:at]) else name for at, name in enumerate(names)
    ]
    frame = frame.set_axis(names, axis="columns")
    if clock is not None and "published" in frame:
        days, times = as_text(frame["published"]), as_text(frame[names[clock]])
        days = days.str.replace(r"[ T]00:00:00$", "", regex=True)
        apart = times.str.fullmatch(r"\d\d?[:.]\d\d(:\d\d)?( Uhr)?") & ~days.str.contains(":")
        frame["published"] = days.mask(apart, days + " " + times)
    return frame
