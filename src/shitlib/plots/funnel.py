"""What each rule of a step changed and dropped."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shitlib.plots.theme import canvas


def draw(funnel: pd.DataFrame) -> Figure:
    """Two bars per rule of an `Outcome.funnel`, each panel on its own scale."""
    figure, panels = canvas(1, 2, height=1.0 + 0.27 * len(funnel), sharey=True)
    colours = sns.color_palette()
    for axes, column, colour in zip(panels, ("changed", "dropped"), (colours[0], colours[3]), strict=True):
        counts = funnel[column].tolist()
        bars = axes.barh(range(len(counts)), counts, color=colour)
        axes.bar_label(bars, [f"{count:,}" if count else "" for count in counts], padding=3)
        axes.set(xlabel=f"rows {column}", xlim=(0, 1.2 * max([1, *counts])))
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(axis="y", visible=False)
    panels[0].set_yticks(range(len(funnel)), funnel["rule"].tolist())
    panels[0].invert_yaxis()
    if len(funnel):
        rows_in = funnel["rows_in"].iloc[0]
        figure.suptitle(f"{rows_in:,} rows in, {rows_in - funnel['dropped'].sum():,} rows out")
    return figure
