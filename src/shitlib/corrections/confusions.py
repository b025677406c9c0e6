"""Which wrong word became which right one: counted in real pairs, or taken from a list."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations
from pathlib import Path

import pandas as pd

from shitlib import text
from shitlib.corpus import lists
from shitlib.corrections import edits
from shitlib.errors import ShitlibError

LONGEST = 2  # tokens on either side; anything longer is a rewrite
# A list may begin with a header, which then says in which direction its lines are read.
HEADERS = {"wrong right": 1, "falsch richtig": 1, "right wrong": -1, "richtig falsch": -1}
COLUMNS = {"wrong": "str", "right": "str", "kind": "str", "count": "int64", "chances": "int64"}


def sides(pairs: pd.DataFrame) -> Iterator[tuple[list[str], list[str]]]:
    """The tokens of `before` and `after`, row by row."""
    if not isinstance(pairs, pd.DataFrame) or not {"before", "after"} <= set(pairs.columns):
        raise ShitlibError("Pairs must be a table with the columns before and after.")
    before, after = (map(edits.tokens, text.strings(pairs[side])) for side in ("before", "after"))
    return zip(before, after, strict=True)


def count(pairs: pd.DataFrame) -> pd.DataFrame:
    """One row per confusion, most frequent first: `wrong`, `right`, `kind`, `count` and `chances`.

    `chances` is how often the right word occurs in the corrected sentences at all, or `count` for a phrase.
    A missing word has an empty `wrong`, and a superfluous one an empty `right`.
    """
    found: Counter[tuple[str, str]] = Counter()
    chances: Counter[str] = Counter()
    for before, after in sides(pairs):
        chances.update(after)
        for _, old, new in edits.align(before, after) if before and after else ():
            if max(len(old), len(new)) <= LONGEST:
                found[" ".join(old), " ".join(new)] += 1
    return _table(found, chances)


def read(path: str | Path) -> pd.DataFrame:
    """The same table from a list with one `wrong;right` a line. A comma or a tab may stand between them."""
    found: Counter[tuple[str, str]] = Counter()
    step = 1
    for number, line in lists.read(path):
        separator = next((mark for mark in ";\t" if mark in line), ",")
        cells = [cell.strip(' "') for cell in html.unescape(line).split(separator)]
        cells = [cell for cell in cells if cell]
        if len(cells) not in (0, 2):
            raise ShitlibError(f"Line {number} of {path} is not of the form wrong;right.")
        if (header := " ".join(cells).lower()) in HEADERS:
            step = HEADERS[header]
        elif cells and cells[0] != cells[1]:
            wrong, right = cells[::step]
            found[wrong, right] += 1
    return _table(found, Counter())


@cache
def written() -> tuple[tuple[str, str], ...]:
    """The (wrong, right) pairs of the list that comes with shitlib."""
    found: list[tuple[str, str]] = []
    for _, line in lists.read(Path(__file__).with_name("mix_ups.txt")):
        right, arrow, wrong = line.partition(" > ")
        found += ((word, right) for word in wrong.split()) if arrow else permutations(line.split(), 2)  # type: ignore[arg-type]
    return tuple(dict.fromkeys(found))


def mix(**sources: pd.DataFrame) -> pd.DataFrame:
    """The share of each kind of error, with one column for each named table of pairs."""
    return pd.DataFrame({name: _shares(sides(pairs)) for name, pairs in sources.items()}).rename_axis("kind")


def _shares(pairs: Iterable[tuple[list[str], list[str]]]) -> pd.Series:
    kinds = Counter(edits.kind(old, new) for pair in pairs for _, old, new in edits.align(*pair))
    return pd.Series({kind: kinds[kind] / max(kinds.total(), 1) for kind in edits.KINDS})


def _table(found: Counter[tuple[str, str]], chances: Counter[str]) -> pd.DataFrame:
    rows = [
        (wrong, right, edits.kind(tuple(wrong.split()), tuple(right.split())), n, max(chances[right], n))
        for (wrong, right), n in found.most_common()
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
