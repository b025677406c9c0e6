"""The look that all figures share."""

from typing import Any

import seaborn as sns
from matplotlib.figure import Figure


def canvas(rows: int = 1, columns: int = 1, height: float = 3.4, **options: Any) -> tuple[Figure, Any]:
    """A themed figure and its axes. It stays outside pyplot, so a notebook shows it once."""
    sns.set_theme(context="notebook", style="whitegrid", palette="colorblind", font_scale=0.85)
    figure = Figure(figsize=(9, height * rows), dpi=90, layout="constrained")
    return figure, figure.subplots(rows, columns, **options)
