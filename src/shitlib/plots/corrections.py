"""What mining dropped, the mix of errors, and what each kind of training data adds."""

import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shitlib.corrections import REASONS
from shitlib.corrections.wikitext import HOLE
from shitlib.plots import revisions
from shitlib.plots.theme import canvas, paired_bars


def diffs(pairs: pd.DataFrame, label: str = "kind") -> HTML:
    """Each pair as one sentence with its changes marked. This shows rows, so it is not for reports."""
    first, last = (pairs[side].str.replace(HOLE, "{{…}}") for side in ("before", "after"))
    return revisions.diffs(pd.DataFrame({"kind": pairs[label], "first": first, "last": last}))


def fates(report: pd.DataFrame) -> Figure:
    """What became of the changed sentences in a report of `mine_parts`."""
    counts = report[["pairs", *REASONS]].sum()
    figure, axes = canvas(height=3.2)
    bars = axes.barh(["kept", *REASONS], counts, color=["C0", *["0.7"] * len(REASONS)])
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=3, size=8)
    axes.set(xlabel="sentences that changed a little", xlim=(0, 1.1 * max(counts.max(), 1)))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    return figure


def mix(shares: pd.DataFrame) -> Figure:
    """`confusions.mix`: each kind of error, in real pairs and in noise."""
    return paired_bars(100 * shares, "per cent of all errors", "{:.0f}")


def effects(table: pd.DataFrame) -> Figure:
    """`corrector.compare`: the score of each training, and how many clean sentences it leaves alone."""
    figure, panels = canvas(1, 2, height=1.1 + 0.32 * len(table), sharey=True)
    labels = {"f05": "F0.5 on the benchmark", "unchanged": "clean sentences left unchanged, per cent"}
    for axes, (name, label) in zip(panels, labels.items(), strict=True):
        rows = range(len(table))
        axes.hlines(rows, table[f"{name}_low"], table[f"{name}_high"])
        axes.plot(table[name], rows, "o")
        axes.axvline(table[name].iloc[0], color="0.5", linestyle=":", zorder=0)
        axes.set(xlabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(5))
    panels[0].set_yticks(range(len(table)), table.index.tolist())
    panels[0].set(ylim=(len(table) - 0.5, -0.5))
    return figure
