"""Spectra, errors by resolution, and where a model looks."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from shitlib.plots.theme import canvas

if TYPE_CHECKING:
    from shitlib.spectra.scans import Table


def mean_spectra(tables: Mapping[str, "Table"]) -> Figure:
    """Each table's mean spectrum, with a dot per wavelength where they are few."""
    figure, axes = canvas()
    for name, table in tables.items():
        style = "o:" if len(table.wavelengths) < 100 else "-"
        axes.plot(
            table.wavelengths, table.intensities.mean(0), style, markersize=4, linewidth=1.2, label=name
        )
    axes.set(xlabel="wavelength", ylabel="mean intensity")
    axes.legend()
    return figure


def error_by_resolution(errors: pd.DataFrame, unit: str) -> Figure:
    """A line per column of `errors`, from the finest resolution to the coarsest. The last is black."""
    figure, axes = canvas()
    for (name, column), marker in zip(errors.items(), "s^vDo*", strict=False):
        axes.plot(errors.index, column, marker=marker, label=name)
    axes.lines[-1].set_color("black")
    axes.set(xlabel="resolution", ylabel=f"RMSE ({unit})", yscale="log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend()
    return figure


def predicted_against_true(found: pd.DataFrame, unit: str) -> Figure:
    """A panel per condition and a colour per method, with intervals where a method gives them."""
    conditions = found.groupby("condition", sort=False)
    figure, panels = canvas(1, conditions.ngroups, sharex=True, squeeze=False)
    for axes, (condition, rows) in zip(panels[0], conditions, strict=True):
        for at, (method, own) in enumerate(rows.groupby("method", sort=False)):
            axes.vlines(own["true"], own["low"], own["high"], color=f"C{at}", alpha=0.25, linewidth=1)
            axes.scatter(own["true"], own["value"], 8, f"C{at}", label=method, zorder=3)
        axes.axline((rows["true"].mean(),) * 2, slope=1, color="0.3", linewidth=0.8)
        axes.set(title=condition, xlabel=f"laboratory value ({unit})")
    panels[0, 0].set(ylabel=f"predicted ({unit})")
    panels[0, 0].legend()
    return figure


def looks(bands: pd.DataFrame, table: "Table", unit: str) -> Figure:
    """The bands of `SpectrumModel.looks` below the mean spectrum."""
    figure, (top, middle, bottom) = canvas(3, height=1.6, sharex=True)
    top.plot(table.wavelengths, table.intensities.mean(0), color="0.3")
    top.set(ylabel="mean intensity")
    shown = (middle, "change", f"change if left out\n({unit})"), (bottom, "attention", "share of\nattention")
    for at, (axes, column, label) in enumerate(shown):
        axes.bar(bands["start"], bands[column], bands["end"] - bands["start"], align="edge", color=f"C{at}")
        axes.set(ylabel=label)
    bottom.set(xlabel="wavelength")
    return figure
