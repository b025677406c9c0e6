"""Words as the blog post counts them: whatever stands between white space, in its own letter case."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shitlib.corpus.table import TEXT_FIELDS
from shitlib.errors import ShitlibError
from shitlib.stats import published
from shitlib.stats.counting import batches, ranked


def split(texts: pd.Series) -> pa.Array:
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pa.array(texts)))


def word_counts(table: pd.DataFrame, fields: Sequence[str] = TEXT_FIELDS) -> pd.DataFrame:
    """Per `word`, commonest first: `count`, `share` and `uncovered`."""
    parts = [pd.DataFrame({"word": pd.Series([], dtype="str"), "count": np.arange(0)})]
    for batch in batches(table, fields):
        words, counts = pc.value_counts(pc.list_flatten(split(batch))).flatten()
        parts.append(pd.DataFrame({"word": pd.Series(words, dtype="str"), "count": counts.to_numpy()}))
    totals = pd.concat(parts).groupby("word", as_index=False, sort=False).sum()
    return ranked(totals[totals["word"] != ""], "word")


def needed(counts: pd.DataFrame, coverage: float) -> int:
    """How many of the commonest words or characters make up `coverage` of the text."""
    if not 0 < coverage <= 1:
        raise ShitlibError(f"Coverage is a share above 0 and at most 1, such as 0.999; got {coverage}.")
    # The margin keeps rounding from missing a goal that is met exactly.
    return min(len(counts), int((counts["uncovered"] > 1 - coverage + 1e-12).sum()) + 1)


def top_words(words: pd.DataFrame, n: int = 20) -> pd.DataFrame:
    """The commonest words with their share in per cent, beside those of the blog post."""
    ours = words.head(n)[["word", "count"]].assign(percent=100 * words["share"])
    theirs = pd.DataFrame(published.TOP_WORDS.items(), columns=["post's word", "post's count"])
    theirs = theirs.assign(**{"post's percent": 100 * theirs["post's count"] / published.WORDS})
    return ours.join(theirs.set_axis(range(1, len(theirs) + 1))).round(2)


def zipf_slope(words: pd.DataFrame) -> float:
    """The slope of log count over log rank, which is -1 under Zipf's law; NaN with too few words.

    Ranks are sampled evenly on the log scale and words seen once are left out, or the tail would decide.
    """
    counts = words["count"].to_numpy()
    repeated = int((counts > 1).sum())
    if repeated < 3:
        return float("nan")
    ranks = np.unique(np.geomspace(1, repeated, 100).round().astype(int))
    return float(np.polyfit(np.log(ranks), np.log(counts[ranks - 1]), 1)[0])
