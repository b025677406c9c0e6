"""The model beside its baselines, on held-out samples as other instruments see them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from shitlib.errors import ShitlibError
from shitlib.spectra import instruments
from shitlib.spectra.examples import INSTALL
from shitlib.spectra.model import SpectrumModel
from shitlib.spectra.scans import Table

try:
    from shitlib.spectra.baselines import Baseline, augmented_pls, blurred_pls, fixed_network, pls
except ImportError as error:
    raise ShitlibError(INSTALL) from error

MODEL, LINEAR = "transformer", "its linear path"


def rivals(table: Table, seed: int = 0, effort: float = 1.0) -> dict[str, Baseline]:
    """The baselines, trained on `table`. An `effort` below 1 shortens the two that take time."""
    effort = min(effort, 1.0)
    return {
        "fixed-input network": fixed_network(table, seed, 10 + int(390 * effort)),
        "PLS": pls(table, seed),
        "PLS, blurred": blurred_pls(table, seed),
        "PLS, augmented": augmented_pls(table, seed, int(300 * effort)),
    }


def conditions(table: Table) -> dict[str, Table]:
    """The same spectra at ever lower resolution, cropped, with a gap, and on an uneven grid."""
    grid = table.wavelengths
    place = (grid - grid[0]) / (grid[-1] - grid[0])
    gap, uneven = (place < 0.45) | (place > 0.55), np.random.default_rng(0).random(len(grid)) < 1 / 3
    return {
        **instruments.resolutions(table),
        "middle 70%": instruments.middle(table, 0.7),
        "gap": table.seen_as(grid[gap], table.intensities[:, gap]),
        "uneven third": table.seen_as(grid[uneven], table.intensities[:, uneven]),
    }


def predictions(
    model: SpectrumModel, others: Mapping[str, Baseline], cases: Mapping[str, Table]
) -> pd.DataFrame:
    """A row per method, condition and spectrum: `sample`, `true`, `value`; the model's `low` and `high`."""
    parts = []
    for condition, table in cases.items():
        given = table.wavelengths, table.intensities
        found = {name: pd.DataFrame({"value": baseline(table)}) for name, baseline in others.items()}
        found |= {LINEAR: model.predict(*given, transformer=False)[["value"]], MODEL: model.predict(*given)}
        facts: dict[str, Any] = {"condition": condition, "sample": table.samples, "true": table.target}
        parts += [frame.assign(method=name, **facts) for name, frame in found.items()]
    return pd.concat(parts, ignore_index=True)


def after_adapting(
    model: SpectrumModel,
    others: Mapping[str, Baseline],
    labelled: Table,
    cases: Mapping[str, Table],
    seed: int = 0,
    draws: int = 5,
) -> pd.DataFrame:
    """`predictions` once every method has had five samples from `labelled`, for several random draws."""
    rng, names, parts = np.random.default_rng(seed), pd.unique(labelled.samples), []
    for draw in range(draws):
        few = labelled.only(np.isin(labelled.samples, rng.choice(names, min(5, len(names)), replace=False)))
        adapted = model.adapt(few.wavelengths, few.intensities, few.target, few.samples)
        cured = {name: baseline.adapt(few) for name, baseline in others.items()}
        parts.append(predictions(adapted, cured, cases).assign(draw=draw))
    return pd.concat(parts, ignore_index=True)


def scores(found: pd.DataFrame) -> pd.DataFrame:
    """Per condition: each method's RMSE, and the `coverage` and mean `width` of the model's intervals."""
    squares = ((found["value"] - found["true"]) ** 2).groupby([found["condition"], found["method"]]).mean()
    table = (squares**0.5).unstack().loc[found["condition"].unique(), found["method"].unique()]
    own = found[found["method"] == MODEL]
    inside, width = own["true"].between(own["low"], own["high"]), own["high"] - own["low"]
    intervals = pd.DataFrame({"coverage": inside, "width": width}).groupby(own["condition"]).mean()
    return table.join(intervals).rename_axis(columns=None)
