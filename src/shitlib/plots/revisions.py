"""Kinds and rates of revisions, and word diffs in colour."""

from html import escape

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from shitlib import revisions
from shitlib.plots.theme import canvas

MOST_OUTLETS = 20
# Struck through and underlined as well, so the diff can be read without its colours.
_MARKUP = {
    "kept": "{}",
    "removed": '<del style="background:#fbd5c0;color:#222">{}</del>',
    "added": '<ins style="background:#bfe3f5;color:#222">{}</ins>',
}


def kinds(found: pd.DataFrame) -> Figure:
    """Changed titles of `revisions.find` by kind, with running updates set apart."""
    figure, axes = canvas(height=3)
    names = list(revisions.KINDS)
    edits, running = (
        found["kind"][found["running"] == state].value_counts().reindex(names, fill_value=0)
        for state in (False, True)
    )
    axes.barh(names, edits, label="revisions")
    axes.barh(names, running, left=edits, color="0.75", label="tickers and running updates")
    axes.set(xlabel="items whose title changed", xlim=(0, 1.05 * max((edits + running).max(), 1)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def rates(table: pd.DataFrame) -> Figure:
    """`revisions.rates` of the largest outlets, in alphabetical order, since this is no ranking."""
    table = table.nlargest(MOST_OUTLETS, "items").sort_index()
    figure, axes = canvas(height=1.1 + 0.3 * len(table))
    errors = np.clip([table["share"] - table["low"], table["high"] - table["share"]], 0, None)
    axes.errorbar(table["share"], range(len(table)), xerr=errors, fmt="o", capsize=3)
    labels = [f"{outlet} ({items:,} items)".replace("$", r"\$") for outlet, items in table["items"].items()]
    axes.set_yticks(range(len(table)), labels)
    axes.set(xlabel="items with a revised title, and 95% interval", xlim=(0, None), ylim=(len(table), -1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def diffs(found: pd.DataFrame) -> HTML:
    """Each row's `kind`, and its titles as one diff. This shows raw titles, so it is not for reports."""
    rows = []
    for kind, first, last in zip(found["kind"], found["first"], found["last"], strict=True):
        title = " ".join(_MARKUP[state].format(escape(words)) for state, words in revisions.diff(first, last))
        cells = (f'<td style="text-align:left">{cell}</td>' for cell in (escape(str(kind)), title))
        rows.append(f"<tr>{''.join(cells)}</tr>")
    # Without these classes Jupyter would set whatever stands between two dollar signs as mathematics.
    return HTML(f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>')
