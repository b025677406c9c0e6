"""What pseudonymising found."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from shitlib.plots.theme import canvas


def shares(funnel: pd.DataFrame) -> Figure:
    """The share of rows that each rule of an `Outcome.funnel` changed or rejected."""
    figure, axes = canvas(height=0.9 + 0.27 * len(funnel))
    counts = funnel["changed"] + funnel["dropped"]
    colours = ["C3" if dropped else "C0" for dropped in funnel["dropped"]]
    bars = axes.barh(funnel["rule"], counts / funnel["rows_in"].clip(lower=1), color=colours)
    labels = [
        f"{n:,}{' rejected' if gone else ''}" for n, gone in zip(counts, funnel["dropped"], strict=True)
    ]
    axes.bar_label(bars, labels, padding=3)
    axes.set(xlabel="share of rows", xlim=(0, 1.1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", visible=False)
    axes.invert_yaxis()
    return figure
