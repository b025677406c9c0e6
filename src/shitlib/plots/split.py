"""Figures for the split into training, validation and test."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from shitlib.plots.theme import canvas


def leaks(by_method: Mapping[str, pd.DataFrame]) -> Figure:
    """Bars for the results of `split.leaks`, one colour per way of splitting."""
    figure, axes = canvas(height=3)
    shares = pd.DataFrame({method: found["share"] for method, found in by_method.items()})
    height = 0.8 / len(shares.columns)
    for number, method in enumerate(shares):
        places = np.arange(len(shares)) - 0.4 + height * (number + 0.5)
        axes.bar_label(axes.barh(places, shares[method], height, label=method), fmt="{:.1%}", padding=3)
    axes.set_yticks(range(len(shares)), shares.index)
    axes.set(xlabel="Held-out rows that share this with a training row", ylim=(len(shares) - 0.5, -0.5))
    axes.set_xlim(0, max(shares.to_numpy().max() * 1.15, 0.01))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", visible=False)
    axes.legend()
    return figure


def bundle_sizes(bundles: pd.Series) -> Figure:
    """How many bundles there are of each size."""
    figure, axes = canvas(height=3)
    counts = bundles.value_counts().value_counts()
    axes.scatter(counts.index, counts, s=18)
    axes.set(xscale="log", yscale="log", xlabel="Rows in a bundle", ylabel="Bundles of that size")
    for axis, largest in ((axes.xaxis, counts.index.max()), (axes.yaxis, counts.max())):
        axis.set_view_interval(0.7, max(largest, 10) * 1.5, ignore=True)
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_formatter(NullFormatter())
    return figure
