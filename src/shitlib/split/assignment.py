"""Deal rows out to training, validation and test, in bundles that are never torn apart."""

from numbers import Integral, Real

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shitlib import duplicates, text
from shitlib.corpus.table import complete
from shitlib.errors import ShitlibError
from shitlib.split.wording import Hashes, Ints, wordings

PARTS = ("train", "validation", "test")
EXCLUDED = "excluded"
USUAL_SHARE, LARGEST_DEFAULT_SHARE, WANTED_ROWS = 0.025, 0.1, 200
# One bundle should not decide a score, so those above this share of a held-out part are its last resort.
LARGE_BUNDLE = 0.05


def default_share(rows: int) -> float:
    """2.5%, rising to 10% on small corpora so that a held-out part has 200 rows if it can."""
    return min(max(WANTED_ROWS / max(rows, 1), USUAL_SHARE), LARGEST_DEFAULT_SHARE)


def assign(
    table: pd.DataFrame,
    validation_share: float | None = None,
    test_share: float | None = None,
    seed: int = 0,
    threshold: float = duplicates.THRESHOLD,
) -> pd.DataFrame:
    """The table with a `split` column: `train`, `validation`, `test`, or `excluded` if `may_train` is false.

    The shares are of the rows that may be trained on. The order of the rows makes no difference.
    """
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**64:
        raise ShitlibError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    rows = _essentials(table)
    usable = rows["may_train"].to_numpy(bool)
    shares = _shares(validation_share, test_share, int(usable.sum()))
    headlines, teasers = _wordings(rows)
    bundle = _bundles(rows, headlines, teasers, threshold)
    sizes = np.bincount(bundle[usable], minlength=bundle.max(initial=-1) + 1)
    # A bundle's place in the queue comes from its text, so adding rows moves few of the old ones.
    lots = np.full(len(sizes), 2**64 - 1, np.uint64)
    np.minimum.at(lots, bundle, np.where(headlines > 0, headlines, teasers))
    queue = np.argsort(text.mix(lots ^ text.mix(np.array([seed], np.uint64))), kind="stable")
    parts = np.array(PARTS)[_deal(queue[sizes[queue] > 0], sizes, shares)]
    return table.assign(split=pd.array(np.where(usable, parts[bundle], EXCLUDED), dtype="str"))


def bundles(table: pd.DataFrame, threshold: float = duplicates.THRESHOLD) -> pd.Series:
    """A number per row, shared by all rows that a chain of these ties connects.

    The ties: the same `group`, similar headlines, and the same wording in a headline or teaser.
    """
    rows = _essentials(table)
    return pd.Series(_bundles(rows, *_wordings(rows), threshold), index=table.index, name="bundle")


def _essentials(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that matter here, completed. Dates are left out, so that a bad one is no obstacle."""
    wanted = table.columns.isin(["headline", "teaser", "may_train", "group"])
    rows = complete(table.loc[:, wanted].assign(id=np.arange(len(table)).astype(str)))
    # Sightings may not be trained on unless they say so.
    return rows.assign(may_train=False) if "fetched_at" in table and "may_train" not in table else rows


def _wordings(rows: pd.DataFrame) -> tuple[Hashes, Hashes]:
    return wordings(text.strings(rows["headline"])), wordings(text.strings(rows["teaser"]))


def _bundles(rows: pd.DataFrame, headlines: Hashes, teasers: Hashes, threshold: float) -> Ints:
    n = len(rows)
    if not n:
        return np.zeros(0, np.int64)
    # The rules of `group` cut long chains, and the text may have changed since, so look again.
    similar = duplicates.group(rows[["headline"]], threshold, for_split=True)["group"]
    both = np.concatenate([headlines, teasers])
    ties = [similar.to_numpy(), np.where(both > 0, pd.factorize(both)[0], -1)]
    if "group" in rows:
        ties.append(pd.factorize(rows["group"].replace("", None))[0])
    edges = []
    for labels in ties:
        tied = np.flatnonzero(labels >= 0)
        _, first, label = np.unique(labels[tied], return_index=True, return_inverse=True)
        edges.append(np.stack([tied, tied[first[label]]]) % n)
    left, right = np.concatenate(edges, axis=1)
    graph = coo_array((np.ones(len(left), bool), (left, right)), shape=(n, n))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _shares(validation_share: float | None, test_share: float | None, rows: int) -> tuple[float, float]:
    for name, share in (("validation_share", validation_share), ("test_share", test_share)):
        if share is not None and not (isinstance(share, Real) and 0 <= share < 1):
            raise ShitlibError(f"{name} must be at least 0 and below 1 (0.05 for 5%), not {share!r}.")
    validation = default_share(rows) if validation_share is None else validation_share
    test = default_share(rows) if test_share is None else test_share
    if validation + test >= 1:
        raise ShitlibError(
            f"Shares of {validation:g} for validation and {test:g} for test leave no training rows."
        )
    return validation, test


def _deal(queue: Ints, sizes: Ints, shares: tuple[float, float]) -> Ints:
    """Each bundle's position in PARTS. Validation draws from one end of the queue, test from the other."""
    parts = np.zeros(len(sizes), np.int64)
    if len(queue) < 2 or not any(shares):
        return parts
    total = sizes.sum()
    queue = np.delete(queue, sizes[queue].argmax())  # the largest always trains
    scale = min(total, sizes[queue].sum() / sum(shares))
    for part, (share, order) in enumerate(zip(shares, (queue, queue[::-1]), strict=True), start=1):
        if share:
            parts[_fill(order[parts[order] == 0], sizes, max(round(share * scale), 1))] = part
    return parts


def _fill(order: Ints, sizes: Ints, wanted: int) -> list[int]:
    """Bundles from the front of `order`, at least one, whose sizes add up to about `wanted`."""
    order = order[np.argsort(sizes[order] > max(LARGE_BUNDLE * wanted, 2), kind="stable")]
    taken: list[int] = []
    passed: list[int] = []
    for bundle, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if size > wanted:
            passed.append(bundle)
            continue
        taken.append(bundle)
        if not (wanted := wanted - size):
            return taken
    if passed:
        smallest = passed[sizes[passed].argmin()]
        if sizes[smallest] < 2 * wanted or not taken:
            taken.append(smallest)
    return taken
