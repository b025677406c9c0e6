"""Figures of a corpus's characters."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from shitlib.plots.theme import canvas, paired_bars

_FATES = {"common": 0, "protected": 2, "folded": 1, "deleted": 3}  # positions in the palette
_PER_ROW, _ROWS = 50, 3


def inventory(fates: pd.DataFrame) -> Figure:
    """A bar per character of a `stats.plan`, coloured by its fate; at most the 150 commonest."""
    shown = fates.head(_PER_ROW * _ROWS)
    rows = max(1, -(-len(shown) // _PER_ROW))
    figure, panels = canvas(rows, height=2.2, squeeze=False, sharey=True)
    colours = {fate: sns.color_palette()[at] for fate, at in _FATES.items()}
    for row, axes in enumerate(panels[:, 0]):
        part = shown.iloc[row * _PER_ROW : (row + 1) * _PER_ROW]
        axes.bar(range(len(part)), part["count"], color=[colours[fate] for fate in part["fate"]] or None)
        labels = [
            _label(*cells) for cells in zip(part["character"], part["code"], part["visible"], strict=True)
        ]
        for label in axes.set_xticks(range(len(part)), labels, parse_math=False) and axes.get_xticklabels():
            label.set_rotation(90 if len(label.get_text()) > 1 else 0)
        axes.set(ylim=(0.5, 2 * max([1, *shown["count"]])), yscale="log", ylabel="count", xlim=(-1, _PER_ROW))
        axes.grid(axis="x", visible=False)
    handles = [Patch(color=colour, label=fate) for fate, colour in colours.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _label(character: str, code: str, visible: bool) -> str:
    """The code stands in for what cannot be seen, or may be missing from the font."""
    return character if visible and (character < "ſ" or character in "–—„“”‚‘’…€") else code


def coverage(characters: pd.DataFrame, goal: float, cutoff: int) -> Figure:
    """One minus the cumulative share of an inventory, with the goal and the cut-off that meets it."""
    figure, axes = canvas()
    curve = characters[characters["uncovered"] > 0]
    axes.plot(curve.index, curve["uncovered"], marker=".")
    colours = sns.color_palette()
    if goal < 1:
        axes.axhline(1 - goal, color=colours[1], linestyle="--", label=f"goal: {100 * goal:g}% covered")
    common = int((characters["count"] >= cutoff).sum())
    axes.axvline(common, color=colours[3], linestyle=":", label=f"{common} occur {cutoff:,} times or more")
    axes.set(xlabel="characters kept, commonest first", ylabel="share of the text not covered", yscale="log")
    axes.legend()
    return figure


def dashes(counts: pd.DataFrame) -> Figure:
    """A group of bars per dash (the index) and a bar per column, such as before and after cleaning."""
    used = counts[counts.sum(axis="columns") > 0]
    return paired_bars(used, "count", "{:,.0f}")
