"""How long texts are, how loud, and when they appeared."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shitlib.corpus.table import TEXT_FIELDS, parse_dates
from shitlib.stats.characters import inventory
from shitlib.stats.counting import batches, texts
from shitlib.stats.words import split

_MARKS = {
    "word in capitals": r"(?:^|\PL)\p{Lu}{4,}(?:\PL|$)",
    "digit": r"\d",
    "exclamation mark": "!",
    "question mark": r"\?",
    "colon": ":",
    "dash": r"\s[-–]\s|—",
    "comma": ",",
    "quotation mark": '["„“”«»]',
    "bracket": r"[(\[]",
    "closing full stop": r"\.\s*$",
}


def lengths(table: pd.DataFrame, unit: str = "characters") -> pd.DataFrame:
    """How many `texts` of each `field` have each `length`, in "characters" or "words"."""
    measure = {
        "characters": lambda batch: batch.str.len(),
        "words": lambda batch: np.where(batch.str.isspace(), 0, pc.list_value_length(split(batch))),
    }[unit]
    parts = []
    for field in TEXT_FIELDS:
        sizes = [np.asarray(measure(batch)) for batch in batches(table, [field])]
        length, count = np.unique(np.concatenate([np.arange(0), *sizes]), return_counts=True)
        parts.append(pd.DataFrame({"field": field, "length": length, "texts": count}))
    return pd.concat(parts, ignore_index=True)


def length_summary(counted: pd.DataFrame) -> pd.DataFrame:
    """Per field that has any text: their number, and the mean and quantiles of their `lengths`."""
    rows = {}
    for field, part in counted.groupby("field"):
        sizes = np.repeat(part["length"].to_numpy(), part["texts"].to_numpy())
        rows[field] = [
            len(sizes),
            sizes.mean().round(1),
            *np.quantile(sizes, [0, 0.5, 0.99, 1], method="higher"),
        ]
    columns = ["texts", "mean", "shortest", "median", "99th percentile", "longest"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("field")


def per_month(table: pd.DataFrame) -> pd.DataFrame:
    """`releases` in each `month` of German local time, from the first to the last, empty ones included."""
    dates = parse_dates(table.get("published", [])).dropna()
    months = dates.dt.tz_localize(None).to_numpy().astype("datetime64[M]")
    first = months.min() if len(months) else np.datetime64("1970-01")
    counts = np.bincount((months - first).astype(np.int64))
    return pd.DataFrame(
        {"month": (first + np.arange(len(counts))).astype("datetime64[s]"), "releases": counts}
    )


def capitals_and_punctuation(table: pd.DataFrame) -> pd.DataFrame:
    """Per field that has any text, in per cent: letters that are capitals, and texts with each mark."""
    shares = {}
    for field in TEXT_FIELDS:
        if len(column := texts(table, field)):
            found = inventory(table, [field]).set_index("character")["count"]
            capitals = found[found.index.str.isupper()].sum() / max(1, found[found.index.str.isalpha()].sum())
            marks = [pc.mean(pc.match_substring_regex(pa.array(column), p)).as_py() for p in _MARKS.values()]
            shares[field] = [capitals, *marks]
    return (100 * pd.DataFrame(shares, index=pd.Index(["capital letters", *_MARKS], name="feature"))).round(1)
