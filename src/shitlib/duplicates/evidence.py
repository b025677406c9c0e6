"""What pairs and groups say: which rule decided, who was first, and who followed."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from shitlib.corpus.table import as_text, parse_dates
from shitlib.duplicates.groups import facts, group, group_numbers, window
from shitlib.duplicates.search import THRESHOLD, pairs
from shitlib.duplicates.shingles import Ints, jaccard
from shitlib.duplicates.titles import normalise

VERDICTS = ("outside the date window", "same outlet, another day", "chain cut", "grouped")
# Outlets cut an agency's teaser at different lengths, so less agreement is asked of it than of a title.
TEASER_THRESHOLD = 0.3
_AGENCY = re.compile(
    r"(?i:\b(dpa|afp|reuters|epd|kna|bloomberg|keystone-sda)\b)|[(/](?i:(ap|apa|sid|sda|dts|rtr|ots))[)/]"
)


def agencies(texts: Iterable[str | None]) -> pd.Series:
    """The first news agency that each text names, in small letters."""
    found = (_AGENCY.search(one) if isinstance(one, str) else None for one in texts)
    return pd.Series([(match[1] or match[2]).lower() if match else None for match in found], dtype="str")


def first_sightings(table: pd.DataFrame) -> pd.DataFrame:
    """Each title of each item once, as the earliest poll showed it. A table without polls stays as it is."""
    if "fetched_at" not in table:
        return table
    rows = facts(table).assign(polled=parse_dates(table["fetched_at"], strict=True).array)
    return table.iloc[np.sort(rows.sort_values("polled", kind="stable").drop_duplicates("item").index)]


def excerpt(table: pd.DataFrame, rows: int = 50_000, per_family: int = 200) -> pd.DataFrame:
    """The latest `rows`, with at most `per_family` of any stock title, so that their pairs can be listed."""
    latest = table.iloc[np.sort(facts(table).sort_values("seconds", kind="stable").index[-rows:])]
    family = group(latest, 0.5, for_split=True).groupby("group")
    return latest[family.cumcount(ascending=False).to_numpy() < per_family]


def verdicts(
    grouped: pd.DataFrame, threshold: float = THRESHOLD, window_days: float | None = None
) -> pd.DataFrame:
    """The `pairs` of a grouped table, each with the first of `VERDICTS` that applies to it.

    `across` is true for two outlets; `confirmed` says whether the teasers agree, where both have one.
    """
    numbers, rows = group_numbers(grouped), facts(grouped)
    found = pairs(rows["headline"], threshold)
    left, right = found["left"].to_numpy(), found["right"].to_numpy()
    seconds, days, outlets = (
        np.abs(rows[name].to_numpy()[left] - rows[name].to_numpy()[right])
        for name in ("seconds", "day", "outlet")
    )
    rules = [
        seconds > window(window_days) * 86_400,
        (outlets == 0) & (days > 0),
        numbers[left] != numbers[right],
    ]
    verdict = pd.Categorical.from_codes(np.select(rules, [0, 1, 2], 3), pd.Index(VERDICTS))
    found = found.assign(across=outlets > 0, verdict=verdict, confirmed=_confirmed(grouped, left, right))
    found.attrs = grouped.attrs
    return found


def reprints(grouped: pd.DataFrame) -> pd.DataFrame:
    """One row for each outlet that ran a title after another, with the `hours` between and any `agency`.

    `first` and `follower` are outlets, `left` and `right` their rows' positions. With no hours between
    them, or none known, it is open who was first.
    """
    rows = facts(grouped).assign(group=group_numbers(grouped)).sort_values("seconds", kind="stable")
    rows = rows[rows["outlet"] >= 0].drop_duplicates(["group", "outlet"]).reset_index(names="position")
    later = rows["group"].duplicated()
    both = rows[later].merge(rows[~later], on="group", suffixes=("", "_first"))
    left, right = both["position_first"].to_numpy(), both["position"].to_numpy()
    texts = grouped.reindex(columns=["headline", "teaser", "url"])
    named = [agencies(texts[name].iloc[side]) for name in texts for side in (left, right)]
    found = pd.DataFrame(
        {"group": both["group"], "headline": both["headline_first"], "left": left, "right": right}
    )
    found = found.assign(
        first=both["source_first"],
        follower=both["source"],
        hours=(both["seconds"] - both["seconds_first"]) / 3600,
        confirmed=_confirmed(grouped, left, right),
        agency=pd.concat(named, axis=1).bfill(axis=1).iloc[:, 0],
    )
    found.attrs = grouped.attrs
    return found


def thresholds(table: pd.DataFrame, levels: Sequence[float] = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)) -> pd.DataFrame:
    """How many `pairs`, and how many `across` outlets, per `threshold` and `basis` (title, or both texts)."""
    rows = facts(table)
    titles = pd.Series(normalise(rows["headline"]), dtype="str")
    bases = {"title": rows["headline"], "title and teaser": titles + " " + _teasers(table).fillna("")}
    outlet, counts = rows["outlet"].to_numpy(), []
    for basis, texts in bases.items():
        found = pairs(texts.where(titles != ""), min(levels))
        across = outlet[found["left"]] != outlet[found["right"]]
        for level in levels:
            reached = found["jaccard"].to_numpy() >= level
            counts.append((basis, level, reached.sum(), across[reached].sum()))
    return pd.DataFrame(counts, columns=["basis", "threshold", "pairs", "across"])


def _teasers(table: pd.DataFrame) -> pd.Series:
    return as_text(table.reindex(columns=["teaser"])["teaser"]).reset_index(drop=True)


def _confirmed(table: pd.DataFrame, left: Ints, right: Ints) -> pd.arrays.BooleanArray:
    involved, positions = np.unique(np.concatenate([left, right]), return_inverse=True)
    scores = jaccard(_teasers(table).iloc[involved], *np.split(positions, 2), skip=["section prefix"])
    return pd.arrays.BooleanArray(scores >= TEASER_THRESHOLD, np.isnan(scores))
