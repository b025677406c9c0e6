"""When a corpus was published."""

import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from shitlib.plots.theme import canvas, say_empty


def per_month(months: pd.DataFrame) -> Figure:
    """A step per month of `stats.per_month`."""
    figure, axes = canvas(height=3)
    axes.set(xlabel="month", ylabel="releases")
    if months.empty:
        say_empty(axes, "no row has a date")
        return figure
    edges = pd.date_range(months["month"].iloc[0], periods=len(months) + 1, freq="MS")
    axes.stairs(months["releases"], edges, fill=True)
    locator = AutoDateLocator()
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    return figure
