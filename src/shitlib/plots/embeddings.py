"""What vectors find beside duplicates."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shitlib.plots.theme import canvas


def cosines(pairs: pd.DataFrame) -> Figure:
    """The pairs of `embeddings.same_story` by cosine, split by whether duplicates finds them too."""
    figure, axes = canvas(height=2.8)
    parts = [pairs["cosine"][pairs["duplicate"]], pairs["cosine"][~pairs["duplicate"]]]
    axes.hist(parts, bins=20, stacked=True, label=["also duplicates", "found by vectors only"])
    axes.set(xlabel="cosine of the two titles' vectors", ylabel="pairs across outlets")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure
