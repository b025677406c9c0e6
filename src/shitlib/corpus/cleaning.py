"""Cleaning: the order of the rules, and their account."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from tqdm import tqdm

from shitlib.corpus import blacklist as blacklists
from shitlib.corpus import lists, repair
from shitlib.corpus.rules import Rule, settle
from shitlib.corpus.table import Funnel, Outcome, complete
from shitlib.corpus.teasers import only_places
from shitlib.errors import ShitlibError

MIN_LENGTH, MAX_LENGTH = 8, 250
MIN_TEASER, MAX_TEASER = 10, 2_000
LONGEST_RAW_HEADLINE = 20_000  # markup included; a longer one is not even repaired
BATCH = 100_000  # large, as every batch compiles its patterns anew
DROP_TEMPLATE = (
    "# Rows to drop, one a line: an id, a URL, or a whole headline as it was read or once cleaned.\n"
)

_MARKUP = [repair.ENTITIES, repair.LINE_BREAKS, repair.TAGS]
_ENCODING = [repair.MOJIBAKE, repair.WINDOWS_CHARACTERS, repair.CONTROLS, repair.NFC]
_SPELLING = [[repair.SPACES], [repair.QUOTES, repair.DASHES], [repair.SPACED_HYPHEN]]
_STAGE = 16  # patterns that share one scan; many more would outgrow RE2's automaton


@dataclass(frozen=True)
class Cleaned(Outcome):
    """`hits` has a row per blacklist pattern: `pattern`, `origin`, `built_in`, and the `rows` it changed."""

    hits: pd.DataFrame


def clean(
    table: pd.DataFrame,
    blacklist: str | Path | Iterable[str] | None = None,
    drop: str | Path | Iterable[str] | None = None,
    *,
    min_length: int | None = None,
    max_length: int | None = None,
    max_teaser: int = MAX_TEASER,
    built_in: bool = True,
) -> Cleaned:
    """Repair headlines and teasers, delete stock phrases, and reject rows without a usable headline.

    `blacklist` adds patterns to the built-in ones (or, with `built_in=False`, replaces them). `drop` names
    rows by id, URL or headline. Each is a file or a list. Lengths are characters of the cleaned text.
    """
    shortest = MIN_LENGTH if min_length is None else min_length
    longest = MAX_LENGTH if max_length is None else max_length
    if shortest > longest:
        raise ShitlibError(
            f"min_length ({shortest}) is above max_length ({longest}), so no headline could stay."
        )
    if max_teaser < MIN_TEASER:
        raise ShitlibError(f"max_teaser ({max_teaser}) must be at least {MIN_TEASER}.")
    patterns = blacklists.load(blacklist, built_in)
    unwanted = [entry for _, entry in lists.given(drop)]

    funnel = Funnel(complete(table))
    funnel.drop("empty headline", ~funnel.rows["headline"].str.contains(r"[^\s\xa0]"))
    funnel.drop("oversized headline", funnel.rows["headline"].str.len() > max(longest, LONGEST_RAW_HEADLINE))
    listed_ids = funnel.rows["id"][_listed(funnel.rows, unwanted)]
    hits = _rewrite(funnel, patterns, max_teaser)

    funnel.drop("on the drop list", funnel.rows["id"].isin(listed_ids) | _listed(funnel.rows, unwanted))
    funnel.drop(
        "nothing left of the headline", ~funnel.rows["headline"].str.contains(r"[^\W_]|[^\x00-¿‐-➿]")
    )
    funnel.drop("letters lost in decoding", funnel.rows["headline"].str.contains("\ufffd", regex=False))
    funnel.drop("too short", funnel.rows["headline"].str.len() < shortest)
    funnel.drop("too long", funnel.rows["headline"].str.len() > longest)
    for rule, useless in {
        "teaser lost letters": lambda teasers: teasers.str.contains("\ufffd", regex=False),
        "teaser only a place": only_places,
        "teaser too short": lambda teasers: teasers.str.len() < MIN_TEASER,
    }.items():
        funnel.change(rule, teaser=funnel.rows["teaser"].mask(useless(funnel.rows["teaser"])))
    outcome = funnel.outcome()
    return Cleaned(outcome.rows, outcome.rejected, outcome.funnel, hits)


def _listed(rows: pd.DataFrame, entries: list[str]) -> NDArray[np.bool_]:
    if not entries:
        return np.zeros(len(rows), bool)

    def fold(texts: pd.Series) -> pd.Series:
        return texts.str.replace(r"[\s\xa0]+", " ", regex=True).str.strip().str.lower()

    by_headline = fold(rows["headline"]).isin(fold(pd.Series(entries, dtype="str")))
    return (by_headline | rows["id"].isin(entries) | rows["url"].isin(entries)).to_numpy(bool)


def _rewrite(funnel: Funnel, patterns: Sequence[blacklists.Pattern], max_teaser: int) -> pd.DataFrame:
    """Run the text rules, enter them in the funnel, and return the hits of each pattern."""
    # Patterns for the start of a text hit most rows but look at little of them; the others are the reverse.
    kinds = [[p.rule for p in patterns if p.opens == first] for first in (True, False)]
    phrases = [rules[at : at + _STAGE] for rules in kinds for at in range(0, len(rules), _STAGE)]
    cut = repair.shortening(max_teaser)
    stages: dict[str, list[list[Rule]]] = {
        "headline": [_MARKUP, _ENCODING, *_SPELLING, *phrases],
        "teaser": [_MARKUP, [cut], _ENCODING, *_SPELLING, *phrases],
        "category": [_MARKUP, _ENCODING, *_SPELLING],
    }
    size = len(funnel.rows)
    changed: dict[str, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(size, bool))
    chunks: dict[str, list[pa.Array]] = {field: [] for field in stages}
    for start in tqdm(range(0, size, BATCH), "cleaning", unit="batch", delay=5, disable=size <= BATCH):
        for field in stages:
            texts = funnel.rows[field].iloc[start : start + BATCH]
            chunks[field].append(_settle_distinct(texts, stages[field], changed, start))
    columns = {
        f: pd.Series(pa.chunked_array(chunks[f], pa.large_string()), dtype="str").array for f in stages
    }
    funnel.rows = funnel.rows.assign(**columns)

    for name in dict.fromkeys(
        rule.name for stage in (_MARKUP, [cut], _ENCODING, *_SPELLING) for rule in stage
    ):
        funnel.count(name, int(changed[name].sum()))
    masks = [changed[pattern.origin] for pattern in patterns if pattern.origin in changed]
    funnel.count("blacklist", int(np.any(masks, axis=0).sum()))
    funnel.drop("endless markup or phrases", changed["unsettled"])
    counts = [(p.name, p.origin, p.built_in, int(changed[p.origin].sum())) for p in patterns]
    return pd.DataFrame(counts, columns=["pattern", "origin", "built_in", "rows"])


def _settle_distinct(
    texts: pd.Series, stages: list[list[Rule]], changed: dict[str, NDArray[np.bool_]], start: int
) -> pa.Array:
    """Clean each distinct text once, and mark in `changed` the rows from `start` on that hold it."""
    codes, distinct = pd.factorize(texts)
    marks: dict[str, NDArray[np.bool_]] = defaultdict(
        lambda: np.zeros(len(distinct) + 1, bool)
    )  # last: a gap
    cleaned, unsettled = settle(pa.table({"text": distinct}).column(0).combine_chunks(), stages, marks)
    marks["unsettled"][:-1] = unsettled
    for name, marked in marks.items():
        changed[name][start : start + len(texts)] |= marked[codes]
    empty = np.append(pc.equal(cleaned, "").to_numpy(zero_copy_only=False), True)
    return cleaned.take(pa.array(codes, mask=empty[codes]))
