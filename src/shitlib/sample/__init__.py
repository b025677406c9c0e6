"""An invented corpus of German police releases, for practice. No event or person in it is real."""

from functools import lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from shitlib.corpus.table import COLUMNS
from shitlib.errors import ShitlibError
from shitlib.sample import dirt, stories
from shitlib.sample.grammar import Texts

SOURCE = "invented-sample"
SITE = "https://polizei.example"
MAX_ROWS = 2_000_000


class _Invention(NamedTuple):
    table: pd.DataFrame
    faults: list[dirt.Mark]
    columns: dict[str, Texts]
    named: dict[str, Texts]


def releases(n: int = 20_000, seed: int = 0) -> pd.DataFrame:
    """`n` fictional releases from 2015 to 2025, oldest first: the table's columns, and `place`."""
    return _invent(n, seed).table.copy()


def planted(n: int = 20_000, seed: int = 0) -> pd.DataFrame:
    """One line for each thing planted in `releases(n, seed)`.

    `row` and `id` name the release, and `value` is the text as it stands in `column` (for the kind
    `language`, the language's code). A fault has the `clean` cell it spoilt, a copy its `original` row.
    """
    table, faults, columns, named = _invent(n, seed)
    types = dict.fromkeys(dirt.Mark._fields, "string") | {"row": "int64", "original": "Int64"}
    frame = pd.DataFrame(faults + dirt.spans(columns, named), columns=list(types)).astype(types)
    frame.insert(1, "id", table["id"].array[frame["row"].to_numpy()])
    return frame.sort_values("row", kind="stable", ignore_index=True)


@lru_cache(maxsize=1, typed=True)
def _invent(n: int, seed: int) -> _Invention:
    for name, value, most in (("size", n, MAX_ROWS), ("seed", seed, 2**32 - 1)):
        if not isinstance(value, Integral) or not 0 <= int(value) <= most:
            raise ShitlibError(
                f"The sample's {name} must be a whole number from 0 to {most:,}, not {value!r}."
            )
    random = np.random.RandomState(seed)  # unlike Generator's, its stream is frozen across NumPy versions
    published = stories.publication_times(n, random)
    named = stories.names(n, random)
    columns = stories.write(published, named, random)
    faults = dirt.spoil(columns, named, random)
    numbers = range(1, n + 1)
    texts = columns | {
        "id": [f"invented-{number:05d}" for number in numbers],
        "url": [f"{SITE}/presse/meldung-{number}" for number in numbers],
        "source": [SOURCE] * n,
        "place": named["town"],
    }
    table = pd.DataFrame(texts, dtype="str").assign(published=published, may_train=True)
    return _Invention(table[[*COLUMNS, "place"]], faults, columns, named)
