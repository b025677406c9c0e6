"""The same story in other words."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib import duplicates, revisions
from shitlib.embeddings.vectors import embed, version
from shitlib.errors import ShitlibError

SIMILARITY = 0.8
MAX_PAIRS = 5_000_000
_TILE = 2048


def neighbours(
    vectors: NDArray[np.float32],
    similarity: float = SIMILARITY,
    *,
    outlets: NDArray[np.int64] | None = None,
    days: NDArray[np.float64] | None = None,
    window_days: float = np.inf,
    max_pairs: int = MAX_PAIRS,
) -> pd.DataFrame:
    """Positions `left` < `right` of unit vectors whose `cosine` reaches `similarity`, one tile at a time.

    Pairs within one of `outlets`, or whose `days` are known to be over `window_days` apart, are left out.
    """
    _check(similarity)
    days = np.full(len(vectors), np.nan) if days is None else days
    outlets = np.arange(len(vectors)) if outlets is None else outlets
    order = np.argsort(days, kind="stable")
    tiles = [order[start : start + _TILE] for start in range(0, len(order), _TILE)]
    found, count = [(order[:0], order[:0], np.zeros(0, np.float32))], 0
    for number, rows in enumerate(tiles):
        for columns in tiles[number:]:
            if days[columns].min() - days[rows].max() > window_days:
                continue
            cosines = vectors[rows] @ vectors[columns].T
            # Rounding leaves a vector a hair short of 1 with itself.
            row, column = np.nonzero(cosines >= min(similarity, 1 - 1e-6))
            left, right = rows[row], columns[column]
            keep = (outlets[left] != outlets[right]) & ~(abs(days[left] - days[right]) > window_days)
            keep &= (columns is not rows) | (row < column)
            found.append(
                (np.minimum(left, right)[keep], np.maximum(left, right)[keep], cosines[row, column][keep])
            )
            if (count := count + int(keep.sum())) > max_pairs:
                raise ShitlibError(
                    f"Over {max_pairs:,} pairs reach {similarity}; raise the similarity or max_pairs."
                )
    left, right, cosine = map(np.concatenate, zip(*found, strict=True))
    pairs = pd.DataFrame({"left": left, "right": right, "cosine": cosine.clip(max=1)})
    return pairs.sort_values(["left", "right"], ignore_index=True)


def same_story(
    table: pd.DataFrame,
    similarity: float | None = None,
    *,
    model: str | Path | None = None,
    window_days: float | None = None,
    threshold: float = duplicates.THRESHOLD,
    cache: str | Path | None = None,
) -> pd.DataFrame:
    """Pairs of titles from different outlets that tell the same story, most alike first.

    `left` and `right` are positions in `table`; of an item's sightings, the first stands for all.
    `duplicate` says whether `duplicates.pairs` finds the pair too. A row without a source matches any other.
    """
    similarity = SIMILARITY if similarity is None else similarity
    _check(similarity)
    days = duplicates.window(window_days)
    rows = duplicates.facts(table).drop_duplicates("item")
    rows["headline"] = rows["headline"].fillna("").map(revisions.bare)
    rows = rows[rows["headline"] != ""]
    outlets = np.where(rows["outlet"] < 0, -1 - rows.index, rows["outlet"])
    vectors = embed(rows["headline"], model, cache=cache)
    pairs = neighbours(
        vectors, similarity, outlets=outlets, days=rows["seconds"].to_numpy() / 86_400, window_days=days
    )
    pairs["duplicate"] = duplicates.jaccard(rows["headline"], pairs["left"], pairs["right"]) >= threshold
    for side in ("left", "right"):
        found = rows.iloc[pairs[side]]
        pairs[side], pairs[f"{side}_source"], pairs[f"{side}_title"] = (
            found.index,
            found["source"].array,
            found["headline"].array,
        )
    pairs = pairs.sort_values("cosine", ascending=False, kind="stable", ignore_index=True)
    pairs.attrs = {"embeddings": f"{version(model)}, similarity {similarity:g}, window {days:g} days"}
    return pairs


def _check(similarity: float) -> None:
    if not 0 < similarity <= 1:
        raise ShitlibError(f"The similarity must be above 0 and at most 1, not {similarity}.")
