"""Figures of a corpus's words and lengths."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shitlib.plots.theme import canvas, paired_bars, say_empty


def lengths(counted: pd.DataFrame, unit: str) -> Figure:
    """Histograms of `stats.lengths`, one for headlines and one for teasers."""
    figure, panels = canvas(1, 2, height=3)
    for axes, field, colour in zip(panels, ("headline", "teaser"), sns.color_palette(), strict=False):
        part = counted[counted["field"] == field]
        axes.set(xlabel=f"{field} length in {unit}", ylabel=f"{field}s")
        if part.empty:
            say_empty(axes, f"no {field}s")
            continue
        # A few very long texts would squeeze all others into one bar, so they share the last.
        last = part["length"][part["texts"].cumsum() >= 0.995 * part["texts"].sum()].iloc[0]
        width = 1 + last // 70  # whole numbers, or bars would alternate in height
        edges = np.arange(-0.5, last + width, width)
        axes.hist(part["length"].clip(upper=last), edges, weights=part["texts"], color=colour, linewidth=0.3)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        if last < part["length"].max():
            axes.set_title(f"last bar: all up to the longest, {part['length'].max():,}", loc="right", size=8)
    return figure


def top(words: pd.DataFrame, n: int = 20) -> Figure:
    """The shares of the `n` commonest of `stats.word_counts`."""
    figure, axes = canvas(height=3)
    shown = words.head(n)
    axes.bar(range(len(shown)), 100 * shown["share"])
    axes.set_xticks(range(len(shown)), shown["word"].str[:20], rotation=45, ha="right", parse_math=False)
    axes.set(ylabel="per cent of all words")
    axes.grid(axis="x", visible=False)
    return figure


def zipf(words: pd.DataFrame, reference: Mapping[str, float] | None = None) -> Figure:
    """Share over rank on log scales, beside Zipf's law and the shares of the blog post's top words."""
    figure, axes = canvas()
    if words.empty:
        say_empty(axes, "no words")
        return figure
    ranks = words.index.to_numpy()
    axes.loglog(ranks, words["share"], label="this corpus")
    if reference:
        axes.loglog(range(1, len(reference) + 1), list(reference.values()), ".", label="the post")
    axes.loglog(ranks, 1 / ranks / (1 / ranks).sum(), "--", color="grey", label="Zipf's law: 1 / rank")
    axes.set(xlabel="rank of the word", ylabel="share of all words")
    axes.legend()
    return figure


def coverage(words: Mapping[str, pd.DataFrame], reference: tuple[int, float] | None = None) -> Figure:
    """Cumulative share over rank for each named `stats.word_counts`; `reference` is the post's point."""
    figure, axes = canvas()
    for name, counts in words.items():
        if len(counts):
            axes.plot(counts.index, 100 * (1 - counts["uncovered"]), label=name)
    if reference:
        axes.plot(reference[0], 100 * reference[1], "o", color="black", label="the post")
    axes.set(xlabel="words kept, commonest first", ylabel="per cent of the text covered", xscale="log")
    axes.set(ylim=(0, 102))
    axes.legend()
    return figure


def capitals_and_punctuation(shares: pd.DataFrame) -> Figure:
    return paired_bars(shares, "per cent of texts (capital letters: of letters)", "{:.1f}")
