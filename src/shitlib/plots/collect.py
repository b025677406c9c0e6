"""What a crawl brought in, over time."""

import pandas as pd
from matplotlib.figure import Figure

from shitlib.plots.theme import canvas

MOST_SOURCES = 8


def harvest(table: pd.DataFrame) -> Figure:
    """Rows per month and source, or per day for a short crawl. A gap shows as a drop to zero."""
    figure, axes = canvas()
    dated = table.dropna(subset="published")
    times = dated["published"].dt.tz_localize(None)
    unit, period = ("month", "M") if len(times) and (times.max() - times.min()).days > 120 else ("day", "D")
    if len(times):
        periods = times.dt.to_period(period)
        span = pd.period_range(periods.min(), periods.max() + 1)
        for name in dated["source"].value_counts().index[:MOST_SOURCES]:
            counts = periods[dated["source"] == name].value_counts().reindex(span[:-1], fill_value=0)
            axes.stairs(
                counts.to_numpy(),
                span.to_timestamp(),
                label=name.replace("$", r"\$"),
                baseline=None,
                linewidth=1.5,
            )
        axes.legend(loc="upper left")
        axes.margins(y=0.15)
    else:
        axes.text(0.5, 0.5, "The rows have no dates.", ha="center", transform=axes.transAxes)
    axes.set(xlabel=f"{unit} of publication", ylabel=f"rows per {unit}", ylim=(0, None))
    return figure
