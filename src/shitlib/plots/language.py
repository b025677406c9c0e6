"""Language profiles, and how well they and the detector tell languages apart."""

import math
from string import ascii_lowercase

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from shitlib.plots.theme import canvas

AXIS = ["_", *ascii_lowercase, *"äöüß"]


def bigrams(profiles: pd.DataFrame) -> Figure:
    """A heat map per column of a bigram `Profiles.table`, all on one scale."""
    figure, panels = canvas(1, profiles.shape[1], height=4.5, squeeze=False)
    pairs = [first + second for first in AXIS for second in AXIS]
    norm = PowerNorm(0.5, 0, profiles.to_numpy().max())
    for axes, (code, shares) in zip(panels[0], profiles.items(), strict=True):
        grid = shares.reindex(pairs, fill_value=0).to_numpy().reshape(len(AXIS), -1)
        image = axes.imshow(grid, norm=norm, cmap="rocket_r")
        axes.set_xticks(range(len(AXIS)), AXIS, fontsize=7)
        axes.set_yticks(range(len(AXIS)), AXIS, fontsize=7)
        axes.set(title=str(code), xlabel="second letter", ylabel="first letter")
        axes.grid(visible=False)
    figure.colorbar(image, ax=panels, shrink=0.7, label="share of bigrams", format=PercentFormatter(1, 1))
    return figure


def accuracy(table: pd.DataFrame, reference: str = "detector") -> Figure:
    """A panel per method of `trials.accuracy(..., by="words")`, each beside the `reference` method."""
    methods = [method for method in table["method"].unique() if method != reference]
    figure, panels = canvas(math.ceil(len(methods) / 3), 3, 1.9, sharex=True, sharey=True, squeeze=False)
    lengths = table["words"].unique()
    for axes, method in zip(panels.flat, methods, strict=False):
        for name, colour in ((reference, "0.45"), (method, sns.color_palette()[0])):
            own = table[table["method"] == name]
            axes.plot(own["words"], own["right"], ".-", color=colour, label=name)
            axes.fill_between(own["words"], own["low"], own["high"], color=colour, alpha=0.15, linewidth=0)
        axes.set(title=method, xscale="log", ylim=(0.4, 1.02))
        axes.set_xticks(lengths, [str(length) for length in lengths])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    for axes in panels.flat[len(methods) :]:
        axes.remove()
    panels[0, 0].legend(panels[0, 0].lines[:1], [reference], loc="lower right")
    figure.supxlabel("length of the text in words", fontsize="medium")
    figure.supylabel("texts labelled correctly", fontsize="medium")
    return figure


def evidence(foreignness: pd.Series, threshold: float, reach: int = 60) -> Figure:
    """How many rows have how much evidence against their language. The outer bars collect all beyond."""
    figure, axes = canvas(height=2.8)
    values, edges = foreignness.clip(-reach, reach), threshold + np.arange(-2 * reach, 2 * reach, 2)
    colours = sns.color_palette()
    for label, rows, colour in (("kept", values <= threshold, 0), ("rejected", values > threshold, 3)):
        axes.hist(values[rows], edges.tolist(), color=colours[colour], label=f"{label}: {rows.sum():,}")
    axes.axvline(threshold, color="0.3", linestyle="--")
    axes.set(ylim=(0.7, max(10, 2 * len(values))), yscale="log", xlim=(-reach - 2, reach + 2))
    axes.set(xlabel="evidence for another language (nats)", ylabel="rows")
    axes.legend(loc="upper right")
    return figure
