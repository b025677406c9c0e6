"""How many duplicates a threshold finds, what SimHash misses, and who reprints whom."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shitlib.plots.theme import canvas

MOST_OUTLETS = 12


def thresholds(counts: pd.DataFrame, chosen: float) -> Figure:
    """`duplicates.thresholds` as a line per basis; pairs across outlets get a panel if there are any."""
    columns = {"pairs": "pairs"} | ({"across": "pairs across outlets"} if counts["across"].any() else {})
    figure, panels = canvas(1, len(columns), height=3, squeeze=False)
    for axes, (column, label) in zip(panels[0], columns.items(), strict=True):
        for basis, line in counts.groupby("basis", sort=False):
            axes.plot(line["threshold"], line[column], marker="o", label=basis, clip_on=False)
        axes.axvline(chosen, color="grey", linestyle=":", label="this study's threshold")
        axes.set(
            xlabel="least Jaccard similarity", ylabel=label, ylim=(0, 1.1 * max(counts[column].max(), 1))
        )
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    return figure


def simhash(pairs: pd.DataFrame) -> Figure:
    """The pairs of `duplicates.simhash` that are not identical, by the distance of their fingerprints."""
    figure, axes = canvas(height=2.8)
    near = pairs[pairs["jaccard"] < 1]
    parts = [near["distance"][near["found"]], near["distance"][~near["found"]]]
    colours = sns.color_palette()
    bins = np.arange(max([20, *near["distance"]]) + 2) - 0.5
    axes.hist(
        parts, bins, stacked=True, color=[colours[0], colours[3]], label=["SimHash finds", "SimHash misses"]
    )
    axes.set(xlabel="bits in which the two fingerprints differ, of 64", ylabel="similar pairs")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def reprints(found: pd.DataFrame) -> Figure:
    """Who follows whom in `duplicates.reprints`, and how much later. Ties are left out."""
    figure, (grid, lags) = canvas(1, 2, height=3.8, width_ratios=[3, 2])
    later = found[found["hours"] > 0]
    outlets = sorted(pd.concat([found["first"], found["follower"]]).value_counts().index[:MOST_OUTLETS])
    counts = pd.crosstab(later["first"], later["follower"]).reindex(index=outlets, columns=outlets).fillna(0)
    labels = [outlet.replace("$", r"\$")[:24] for outlet in outlets]
    if outlets:
        look = {"cmap": "Blues", "cbar": False, "xticklabels": labels, "yticklabels": labels, "vmin": 0}
        sns.heatmap(counts, mask=np.eye(len(outlets), dtype=bool), annot=True, fmt=".0f", ax=grid, **look)
        grid.set_xticklabels(labels, rotation=30, ha="right")
        grid.set_yticklabels(labels, rotation=0)
    grid.set(xlabel="ran it later", ylabel="had the title first")
    grid.grid(visible=False)
    lags.hist(later["hours"], bins=24)
    lags.set(xlabel="hours after the first outlet", ylabel="reprints")
    lags.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
