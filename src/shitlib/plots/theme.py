"""The look that all figures share."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure


def canvas(rows: int = 1, columns: int = 1, height: float = 3.4, **options: Any) -> tuple[Figure, Any]:
    """A themed figure and its axes. It stays outside pyplot, so a notebook shows it once."""
    sns.set_theme(context="notebook", style="whitegrid", palette="colorblind", font_scale=0.85)
    figure = Figure(figsize=(9, height * rows), dpi=90, layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def paired_bars(values: pd.DataFrame, label: str, spelling: str) -> Figure:
    """Horizontal bars labelled with their values: a group per row of `values`, a colour per column."""
    figure, axes = canvas(height=1.3 + 0.19 * values.size)
    width = 0.8 / max(1, len(values.columns))
    for at, (name, column) in enumerate(values.astype(float).items()):
        bars = axes.barh(np.arange(len(values)) - 0.4 + (at + 0.5) * width, column, width, label=name)
        axes.bar_label(bars, ["" if pd.isna(v) else spelling.format(v) for v in column], padding=3, size=8)
    axes.set_yticks(range(len(values)), values.index.tolist())
    axes.set(xlabel=label)
    axes.margins(x=0.1, y=0.02)
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    if values.size:
        figure.legend(loc="outside upper center", ncols=len(values.columns), frameon=False)
    return figure


def say_empty(axes: Any, text: str) -> None:
    """Put a sentence where there is nothing to draw."""
    axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])
