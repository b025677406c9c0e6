"""Cleaning beside `ftfy.fix_text`, its growth with the corpus, its worst cases, and what it leaves.

python benchmarks/cleaning.py [speed | scale ROWS | worst | leftovers]
"""

import sys

import ftfy
import pandas as pd
from measure import peak_megabytes, real_data, seconds

from shitlib import corpus

# The blacklist was written without looking at these.
UNSEEN = ("brandenburg", "chemnitz", "gera", "saarbruecken", "weimar")
# Wider than the blacklist and written apart from it, so they also count phrases that are rightly kept.
TRACES = {
    "office code": r"^[A-Z]{2,6}[- ][A-Z][A-Za-z]{0,5}:",
    "dateline": r"\(ots\)",
    "running number": r"^(?:\(\d+\)|\d{6}\b|(?:Lfd\. ?)?Nr\.)",
    "initials": r"\((?:[a-z]{2}|[a-np-z][a-z]{2})\)",
    "date in brackets": r"\([^()]{0,12}\d\d?\.\d\d?\.\d*\)",
    "appeal for witnesses": r"(?i)zeugen ?(?:gesucht|aufruf|suche)|sucht zeugen|hinweise erbeten",
}


def police() -> pd.DataFrame:
    return corpus.read(real_data() / "headlines" / "police.parquet")


def speed() -> None:
    table = police()
    texts = [*table["headline"].dropna(), *table["teaser"].dropna()]
    first = seconds(lambda: corpus.clean(table))
    ours = seconds(lambda: corpus.clean(table), repeats=2)
    theirs = seconds(lambda: [ftfy.fix_text(text) for text in texts])
    print(f"{len(table):,} rows: ftfy.fix_text {theirs:.2f} s")
    for call, time in (("first", first), ("later", ours)):
        print(f"corpus.clean, {call} call: {time:.2f} s, {theirs / time:.1f} times as fast")


def scale(rows: str = "115000") -> None:
    """Copies of the corpus, each marked so that no text repeats between them."""
    table, size = police(), int(rows)
    copies = (
        table.assign(
            headline=table["headline"] + f" A{n}", teaser=table["teaser"] + f" A{n}", id=table["id"] + str(n)
        )
        for n in range(-(-size // len(table)))
    )
    large = pd.concat(copies, ignore_index=True)[:size]
    print(f"{size:,} rows: {seconds(lambda: corpus.clean(large)):.1f} s, peak {peak_megabytes():,.0f} MB")


def worst() -> None:
    """Each unit repeated to fill a 10 MB cell, and to the longest headline that the rules still see."""
    units = [
        "a",
        "(",
        "1",
        "1 ",
        "<a ",
        "<a b=c ",
        "<!--",
        "&amp;",
        "&lt;",
        "Ã¤",
        "a\u0308\u0323",
        "\u0308\u0323",
        " - ",
    ]
    units += [
        "A. ",
        "(ots) ",
        "(mb) ",
        "Polizei ",
        "Pressemitteilung der Polizei ",
        "Nachtrag zu Nr. 1, ",
        "/",
        "+ ",
    ]
    times = {}
    for unit in units:
        cells = [unit * (size // len(unit)) + "x?" for size in (10_000_000, 19_990)]
        table = pd.DataFrame({"headline": [*cells, "Zwerg entführt"], "teaser": [None, cells[1], cells[0]]})
        times[unit] = seconds(lambda table=table: corpus.clean(table))
    for unit in sorted(times, key=times.__getitem__, reverse=True)[:5]:
        print(f"{unit!a}: {times[unit]:.2f} s")


def leftovers() -> None:
    table = police()
    bavaria = corpus.read(real_data() / "feeds" / "polizei_bayern_thirdparty.xml")
    unseen = pd.concat([table[table["source"].str.endswith(UNSEEN)], bavaria])
    stages = {"before": corpus.clean(unseen, built_in=False).rows, "after": corpus.clean(unseen).rows}
    counts = {
        stage: {"rows": len(rows)}
        | {
            n: (rows["headline"].str.contains(p) | rows["teaser"].str.contains(p)).sum()
            for n, p in TRACES.items()
        }
        for stage, rows in stages.items()
    }
    print(pd.DataFrame(counts))


if __name__ == "__main__":
    task, *arguments = sys.argv[1:] or ["speed"]
    {"speed": speed, "scale": scale, "worst": worst, "leftovers": leftovers}[task](*arguments)
