"""What may not be trained on: pairs that a machine rewrote too freely, and whatever a benchmark holds."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from shitlib import text
from shitlib.corpus.table import Funnel, Outcome
from shitlib.corrections import sentences
from shitlib.errors import ShitlibError

Texts = pd.DataFrame | Iterable[str]


class Decontaminated(NamedTuple):
    """`sources` without their hits; `report` has a row for each source and benchmark."""

    sources: dict[str, pd.DataFrame]
    report: pd.DataFrame


def filter_machine(pairs: pd.DataFrame, *, length: float = 0.2, words: float = 0.2) -> Outcome:
    """Keep machine-corrected pairs that have as many sentences as before and change little.

    The number of characters may differ by the share `length`, and the share `words` of the words may change.
    """
    if missing := [column for column in ("before", "after") if column not in pairs]:
        raise ShitlibError(f"The pairs have no column named {missing[0]}.")
    funnel = Funnel(pairs)

    def sides() -> Iterable[tuple[str, str]]:
        return zip(text.strings(funnel.rows["before"]), text.strings(funnel.rows["after"]), strict=True)

    def beyond(changes: Iterable[tuple[int, int]], share: float) -> list[bool]:
        return [changed > share * size + 1e-9 for changed, size in changes]

    funnel.drop("sentence count", [sentences.count(old) != sentences.count(new) for old, new in sides()])
    funnel.drop("length", beyond(((abs(len(new) - len(old)), len(old)) for old, new in sides()), length))
    worded = ((old.split(), new.split()) for old, new in sides())
    funnel.drop("words changed", beyond(((Levenshtein.distance(a, b), len(a)) for a, b in worded), words))
    return funnel.outcome()


def decontaminate(sources: Mapping[str, Texts], benchmarks: Mapping[str, Texts]) -> Decontaminated:
    """Drop from every source each row that `split.decontaminate` finds in any benchmark.

    Both sides of a pair count. A row is entered under the first benchmark and check that hit it; `hits_left`
    comes from checking the remaining rows again. Frames keep their index; a list becomes a frame.
    """
    from shitlib import split  # brings scipy, which mining does without

    if not isinstance(sources, Mapping) or not isinstance(benchmarks, Mapping):
        raise ShitlibError("Give sources and benchmarks by name, as in {'dev': read_pairs('dev.m2')}.")
    held = {name: _frame(given) for name, given in benchmarks.items()}
    kept, report = {}, []
    for source, given in sources.items():
        rows = _frame(given)
        for name, benchmark in held.items():
            found = split.decontaminate(rows, benchmark)
            hits = [int((found["reason"] == check).sum()) for check in split.CHECKS]
            rows = rows[~found["contaminated"].to_numpy()]
            left = np.sum(split.decontaminate(rows, benchmark)["contaminated"]) if sum(hits) else 0
            report.append((source, name, len(found), *hits, len(rows), int(left)))
        kept[source] = rows
    columns = ["source", "benchmark", "rows_in", *split.CHECKS, "rows_out", "hits_left"]
    return Decontaminated(kept, pd.DataFrame(report, columns=columns))


def hold_out(rows: pd.DataFrame, share: float, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rest, and about `share` of the articles. A pair or sentence without a title stands for itself."""
    own = rows["sentence" if "sentence" in rows else "after"]
    keys = text.strings(rows["title"].fillna(own) if "title" in rows else own)
    lots = (int.from_bytes(sha256(f"{seed} {key}".encode()).digest()[:4]) for key in keys)
    held = np.array([lot < share * 2**32 for lot in lots], bool)
    return rows[~held], rows[held]


def _frame(given: Texts) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    index = given.index if isinstance(given, pd.Series) else None
    return pd.DataFrame({"sentence": text.strings(given)}, index=index, dtype="str")
