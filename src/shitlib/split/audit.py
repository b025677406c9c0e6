"""How large the parts of a split are, and how much of the held-out ones training has seen."""

import numpy as np
import pandas as pd

from shitlib import duplicates, text
from shitlib.errors import ShitlibError
from shitlib.split.assignment import EXCLUDED, PARTS
from shitlib.split.contamination import CHECKS, decontaminate
from shitlib.split.wording import wordings


def report(found: pd.DataFrame) -> pd.DataFrame:
    """Per source of a `decontaminate` result: texts, hits of each check, and those contaminated by any."""
    by_source = found[[*CHECKS, "contaminated"]].groupby(found["source"].fillna("unnamed").to_numpy())
    counts = by_source.sum().rename_axis("source")
    counts.insert(0, "texts", by_source.size())
    return counts.assign(share=counts["contaminated"] / counts["texts"])


def sizes(assigned: pd.DataFrame) -> pd.DataFrame:
    """Rows per part, and their share of those that may be trained on."""
    rows = pd.Series(_parts(assigned)).value_counts().reindex([*PARTS, EXCLUDED], fill_value=0)
    usable = rows[list(PARTS)]
    return pd.DataFrame({"rows": rows, "share": usable / usable.sum()}, rows.index).rename_axis("split")


def at_random(assigned: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The usual split, for comparison: parts of the same sizes, dealt out row by row."""
    parts = _parts(assigned).copy()
    usable = parts != EXCLUDED
    parts[usable] = np.random.RandomState(seed % 2**32).permutation(parts[usable])
    return assigned.assign(split=pd.Series(parts, dtype="str").array)


def leaks(assigned: pd.DataFrame, threshold: float = duplicates.THRESHOLD) -> pd.DataFrame:
    """Per kind of overlap: the validation and test `rows` that have it with training, and their `share`."""
    parts = _parts(assigned)
    train, held = parts == "train", np.isin(parts, PARTS[1:])
    headlines = assigned["headline"]
    teasers = wordings(text.strings(assigned.get("teaser", [""] * len(assigned))))
    same = wordings(text.strings(headlines))
    similar = duplicates.group(assigned[["headline"]], threshold, for_split=True)["group"].to_numpy()
    seen = {
        "same headline": np.isin(same[held], same[train & (same > 0)]),
        "same or similar headline": np.isin(similar[held], similar[train]),
        "same teaser": np.isin(teasers[held], teasers[train & (teasers > 0)]),
        "8 words of the headline": decontaminate(headlines[held], headlines[train])["8-gram"].to_numpy(),
    }
    rows = pd.DataFrame(seen).sum()
    return pd.DataFrame({"rows": rows, "share": rows / max(int(held.sum()), 1)}).rename_axis("overlap")


def _parts(assigned: pd.DataFrame) -> np.ndarray:
    if "split" not in assigned:
        raise ShitlibError("The table has no column named split; pass it through split.assign first.")
    return assigned["split"].to_numpy(object)
