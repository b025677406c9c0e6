"""The M2 (MaxMatch) score of Dahlmeier and Ng (2012), with bootstrap intervals.

A system hands in sentences, not edits. Of all shortest ways from the source to its sentence, the scorer takes
the one that agrees most with an annotator, and may join neighbouring changes into one edit to do so.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib import text
from shitlib.corrections import confusions
from shitlib.corrections.edits import align, kind
from shitlib.corrections.m2 import Edit, Sentence
from shitlib.errors import ShitlibError

BETA = 0.5
UNCHANGED = 2  # words that may stay as they are inside one edit
LARGEST_LATTICE = 250_000  # source tokens times output tokens
RESAMPLES = 1000

Point = tuple[int, int]  # tokens of the source and of the output that lie behind
Lattice = dict[Point, dict[Point, bool]]  # whether a step keeps its word
Cost = tuple[int, int, int]  # minus the matches, steps outside them, edits


@dataclass(frozen=True)
class Score:
    """`counts` has a row per sentence: correct, proposed and gold edits. Figures are in percent."""

    counts: NDArray[np.int64]

    @property
    def precision(self) -> float:
        correct, proposed, _ = self.counts.sum(axis=0)
        return float(100 * correct / proposed) if proposed else 100.0

    @property
    def recall(self) -> float:
        correct, _, gold = self.counts.sum(axis=0)
        return float(100 * correct / gold) if gold else 100.0

    @property
    def f(self) -> float:
        return float(f_score(*self.counts.sum(axis=0)))

    def resampled(self) -> NDArray[np.float64]:
        """F0.5 of resampled sentences. The draws are always the same, so differences are paired."""
        random, size = np.random.default_rng(0), len(self.counts)
        totals = [
            np.bincount(random.integers(size, size=size), minlength=size) @ self.counts
            for _ in range(RESAMPLES)
        ]
        return f_score(*np.transpose(totals))


def f_score(correct: Any, proposed: Any, gold: Any) -> NDArray[np.float64]:
    weighed = np.asarray(BETA**2 * gold + proposed, float)
    return np.where(weighed > 0, 100 * (1 + BETA**2) * correct / np.maximum(weighed, 1e-9), 100.0)


def interval(resampled: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def score(outputs: Iterable[str], benchmark: Sequence[Sentence]) -> Score:
    """Score tokenised sentences. Each is held against the annotator who is best for the running total."""
    given = text.strings(outputs)
    if len(given) != len(benchmark) or not given:
        raise ShitlibError(f"There are {len(given):,} sentences for a benchmark of {len(benchmark):,}.")
    rows, total = [], np.zeros(3, np.int64)
    for output, sentence in zip(given, benchmark, strict=True):
        words = tuple(output.split())
        lattice = _lattice(sentence.tokens, words) if words != sentence.tokens else {}
        options = [(*_match(lattice, words, gold), len(gold)) for gold in sentence.edits.values()]
        rows.append(
            max(options, key=lambda row: (f_score(*(total + row)), row[0], -row[1] - BETA**2 * row[2]))
        )
        total += rows[-1]
    return Score(np.array(rows, np.int64))


def annotate(pairs: pd.DataFrame) -> list[Sentence]:
    """A benchmark from plain pairs: tokenised, and with the edits that an alignment finds."""
    benchmark = []
    for before, after in confusions.sides(pairs):
        changes = align(before, after)
        gold = [Edit(at, at + len(old), kind(old, new), (" ".join(new),)) for at, old, new in changes]
        benchmark.append(Sentence(tuple(before), {0: gold}))
    return benchmark


def _lattice(source: Sequence[str], output: Sequence[str]) -> Lattice:
    """The steps of every shortest alignment, with a substitution costing one and costing two."""
    if len(source) * len(output) > LARGEST_LATTICE:
        raise ShitlibError(f"A sentence of {max(len(source), len(output)):,} tokens is too long to score.")
    lattice: Lattice = defaultdict(dict)
    for substitution in (1, 2):
        table = [list(range(len(output) + 1))]
        for i, word in enumerate(source, 1):
            above, row = table[-1], [i]
            for j, other in enumerate(output):
                row.append(
                    above[j] if word == other else min(above[j] + substitution, above[j + 1] + 1, row[j] + 1)
                )
            table.append(row)
        waiting = [(len(source), len(output))]
        seen = set(waiting)
        while waiting:
            i, j = waiting.pop()
            kept = bool(i and j) and source[i - 1] == output[j - 1]
            for a, b, cost in ((i - 1, j, 1), (i, j - 1, 1), (i - 1, j - 1, 0 if kept else substitution)):
                if a >= 0 and b >= 0 and table[a][b] + cost == table[i][j]:
                    lattice[a, b][i, j] = not cost
                    if (a, b) not in seen:
                        seen.add((a, b))
                        waiting.append((a, b))
    lattice[len(source), len(output)] = {}
    return dict(lattice)


def _joinable(lattice: Lattice, start: Point, end: Point) -> bool:
    """Whether some path between the two changes something and keeps at most UNCHANGED words."""
    reached = {(start, 0, False)}
    while reached:
        reached = {
            (point, unchanged + kept, changed or not kept)
            for previous, unchanged, changed in reached
            for point, kept in lattice[previous].items()
            if point[0] <= end[0] and point[1] <= end[1] and unchanged + kept <= UNCHANGED
        }
        if any(point == end and changed for point, _, changed in reached):
            return True
    return False


def _match(lattice: Lattice, output: tuple[str, ...], gold: Sequence[Edit]) -> tuple[int, int]:
    """The correct and proposed edits on the best path."""
    if not lattice:
        return 0, 0
    # A state is the words kept in the open edit (-1 if none is open), and the last gold insertion used here.
    best: dict[Point, dict[tuple[int, int], Cost]] = defaultdict(dict, {(0, 0): {(-1, -1): (0, 0, 0)}})

    def reach(point: Point, state: tuple[int, int], cost: Cost) -> None:
        best[point][state] = min(best[point].get(state, cost), cost)

    for here in sorted(lattice):
        i, j = here
        matches = [
            (number, end)
            for number, edit in enumerate(gold)
            if edit.start == i
            for words in (tuple(correction.split()) for correction in edit.corrections)
            if output[j : j + len(words)] == words
            and _joinable(lattice, here, end := (edit.end, j + len(words)))
        ]
        for (unchanged, used), (missed, steps, edits) in best[here].items():
            for number, end in matches:
                if end[0] > i or number > used:
                    reach(end, (-1, number if end[0] == i else -1), (missed - 1, steps, edits + 1))
            for point, kept in lattice[here].items():
                still = used if point[0] == i else -1
                reach(point, (-1 if kept else 0, still), (missed, steps + 1, edits + (not kept)))
                if 0 <= unchanged <= UNCHANGED - kept:
                    reach(point, (unchanged + kept, still), (missed, steps + 1, edits))
    missed, _, edits = min(best[max(lattice)].values())
    return -missed, edits
