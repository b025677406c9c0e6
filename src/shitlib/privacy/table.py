"""Pseudonymising a whole table: its texts, and every other column that could lead back to the original."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from tqdm import tqdm

from shitlib.corpus.table import COLUMNS, Funnel, Outcome, complete
from shitlib.errors import ShitlibError
from shitlib.privacy.detect import Detector, Names, batches, detector, entries
from shitlib.privacy.replace import Replacer

RULES = {
    "persons": ("person",),
    "towns and districts": ("place", "demonym"),
    "streets": ("street", "address", "spot", "stem", "road"),
    "house numbers and postcodes": ("house", "postcode"),
    "licence plates": ("plate",),
    "phone numbers": ("phone",),
    "e-mail and web addresses": ("email", "link"),
    "ages": ("age",),
    "dates": ("date",),
}
RULE_OF = {kind: rule for rule, kinds in RULES.items() for kind in kinds}
DOUBT = "may still name a person"
SPLITS = ("train", "validation", "test")


def pseudonymise(
    table: pd.DataFrame,
    key: bytes | str | None = None,
    *,
    persons: Names = (),
    places: Names = (),
    keep: Names = (),
    invented: Names = (),
    invented_surnames: Names = (),
    localities: Names | None = None,
) -> Outcome:
    """Replace persons, places and contact data with invented ones, and shift ages and dates.

    `persons` and `places` add real names, `keep` words that must stay, `invented` towns to draw from;
    each is a list or the path of a file with one entry a line.
    Places that look like ordinary words are learnt from the whole table. Give `localities` instead, and a
    row's result depends on that row, the lists and `key` alone. Without a key, a random one is used.
    """
    if key is not None and not (isinstance(key, bytes | str) and key):
        raise ShitlibError("The key must be bytes or text, and not empty; leave it out for a random one.")
    secret = key.encode() if isinstance(key, str) else key or secrets.token_bytes(32)
    finder = detector(entries(persons), entries(places), entries(keep))
    own = entries(invented), entries(invented_surnames)
    replacer = Replacer(secret, finder.judge, *own)

    funnel = Funnel(complete(table))
    rows = funnel.rows
    numbers = [replacer.number("row", name) for name in rows["id"].tolist()]
    fields = rows[["headline", "teaser"]]
    parts = (texts for _, texts in _batches(fields, "Learning places"))
    known = finder.localities(parts) if localities is None else entries(localities)
    texts, changed, doubtful = _rewrite(fields, numbers, finder, replacer, known)
    for rule in RULES:
        funnel.count(rule, changed[rule])

    safe = rows[list(COLUMNS)].assign(
        id=_opaque(rows["id"], "id", replacer),
        source="source-" + _opaque(rows["source"], "source", replacer).str[:8],
        category=_categories(rows["category"], finder, replacer, known),
        url=pd.Series(index=rows.index, dtype="str").array,
        **texts,
    )
    if "group" in rows:
        safe["group"] = _opaque(rows["group"], "group", replacer)
    if "split" in rows and rows["split"].dropna().isin(SPLITS).all():
        safe["split"] = rows["split"].array
    funnel.rows = safe
    funnel.count("other columns", len(safe))
    funnel.drop(DOUBT, doubtful)
    return funnel.outcome()


def _batches(fields: pd.DataFrame, task: str) -> Iterator[tuple[slice, list[str]]]:
    """Runs of rows, each with its texts in the order of reading."""
    sizes = sum(fields[name].str.len().fillna(0).to_numpy(np.int64) for name in fields)
    with tqdm(total=len(fields), desc=task, unit=" rows", delay=5, leave=False) as progress:
        for batch in batches(np.asarray(sizes)):
            yield batch, fields.iloc[batch].fillna("").to_numpy().ravel().tolist()
            progress.update(batch.stop - batch.start)


def _rewrite(
    fields: pd.DataFrame, numbers: list[int], finder: Detector, replacer: Replacer, known: Sequence[str]
) -> tuple[dict[str, pd.api.extensions.ExtensionArray], Counter[str], np.ndarray]:
    """The new columns, the number of rows that each rule changed, and the rows in doubt."""
    width = fields.shape[1]
    changed: Counter[str] = Counter()
    doubtful = np.zeros(len(fields), bool)
    parts = []
    for batch, texts in _batches(fields, "Pseudonymising"):
        for row, group in groupby(finder.find(texts, width, known), lambda span: span.text // width):
            spans = list(group)
            kinds = {span.kind for span in spans}
            if "doubt" in kinds:
                doubtful[batch.start + row] = True
                continue
            changed.update({RULE_OF[kind] for kind in kinds})
            cast: dict[str, str] = {}
            for at, its in groupby(spans, lambda span: span.text):
                texts[at] = replacer.rewrite(texts[at], list(its), numbers[batch.start + row], cast)
        parts.append(pd.DataFrame({n: texts[i::width] for i, n in enumerate(fields)}, dtype="str"))
    new = pd.concat(parts, ignore_index=True)
    return (
        {str(name): new[name].mask(fields[name].isna().to_numpy()).array for name in new},
        changed,
        doubtful,
    )


def _opaque(column: pd.Series, purpose: str, replacer: Replacer) -> pd.Series:
    """Equal values stay equal and gaps stay gaps, but nothing else can be read from them."""
    codes, values = pd.factorize(column)
    labels = pd.Series([f"{replacer.number(purpose, str(v)):016x}" for v in values.tolist()], dtype="str")
    return pd.Series(labels.array.take(codes, allow_fill=True), index=column.index)


def _categories(column: pd.Series, finder: Detector, replacer: Replacer, known: Sequence[str]) -> pd.Series:
    """Read each category in title case, as many come from a lower-case address such as /koeln-kalk."""
    codes, values = pd.factorize(column)
    titles = pd.Series(values, dtype="str").str.replace("_", " ").str.title()
    numbers = [replacer.number("category", title) for title in titles]
    texts, _, doubtful = _rewrite(titles.to_frame("category"), numbers, finder, replacer, known)
    new = pd.Series(texts["category"])
    new = new.where(new != titles, pd.Series(values, dtype="str")).mask(doubtful)
    return pd.Series(new.array.take(codes, allow_fill=True), index=column.index)
