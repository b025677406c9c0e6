"""Figures of a model and its training."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter
from numpy.typing import NDArray

from shitlib.plots.theme import canvas

SCORE = "bits per character (lower is better)"


def score_against_time(results: pd.DataFrame) -> Figure:
    figure, axes = canvas(height=4.2)
    sns.lineplot(results, x="seconds", y="bits_per_char", hue="trainer", marker="o", ax=axes)
    axes.set(xscale="log", xlabel="seconds of training on one thread", ylabel=SCORE)
    axes.set_xticks([10, 30, 120, 600])
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    axes.legend(title=None)
    return figure


def losses(steps: Sequence[int], values: Sequence[float | None]) -> Figure:
    figure, axes = canvas(height=3)
    axes.plot(steps, np.array(values, float))
    axes.set(xlabel="step", ylabel="training loss (nats per token)")
    return figure


def scores(table: pd.DataFrame) -> Figure:
    """A bar per row of `bits_per_char`, with its interval from `low` to `high`."""
    figure, axes = canvas(height=0.8 + 0.36 * len(table))
    values = table["bits_per_char"]
    axes.barh(table.index, values, xerr=[values - table["low"], table["high"] - values])
    for place, (value, high) in enumerate(zip(values, table["high"], strict=True)):
        axes.annotate(f"{value:.2f}", (high, place), (4, 0), textcoords="offset points", va="center")
    axes.set(xlabel=SCORE, ylim=(len(table) - 0.4, -0.6), xmargin=0.08)
    axes.grid(False, axis="y")
    return figure


def attention(maps: NDArray[np.float32], tokens: Sequence[str]) -> Figure:
    """A panel per layer and head of `maps`; a row shows where that token looks."""
    layers, heads = maps.shape[:2]
    figure, grid = canvas(layers, heads, height=min(8 / heads, 3), squeeze=False, sharex=True, sharey=True)
    labels = [token.strip().replace("$", r"\$") for token in tokens]
    for (layer, head), axes in np.ndenumerate(grid):
        image = axes.imshow(maps[layer, head], cmap="rocket_r", vmin=0, vmax=1)
        axes.set_title(f"layer {layer + 1}, head {head + 1}")
        axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=7)
        axes.set_yticks(range(len(labels)), labels, fontsize=7)
        axes.grid(False)
    figure.colorbar(image, ax=grid, label="share of attention", shrink=0.6)
    return figure


def length(curves: pd.DataFrame, context: int) -> Figure:
    """A line per column of `curves`, whose index is the position in a text."""
    figure, axes = canvas(height=3)
    sns.lineplot(curves, dashes=False, ax=axes)
    axes.axvline(context, color="grey", linestyle=":", label="trained length")
    axes.set(xlabel="position (tokens)", ylabel="bits per token", ylim=(0, None))
    axes.legend()
    return figure


def temperatures(table: pd.DataFrame) -> Figure:
    """A line per column of shares, over an index of temperatures."""
    figure, axes = canvas(height=3.2)
    sns.lineplot(table * 100, dashes=False, marker="o", ax=axes)
    axes.set(xlabel="temperature", ylabel="%", ylim=(0, 103))
    return figure
