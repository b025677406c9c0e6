"""The corrector: boosted trees choose among candidate edits, a few passes over."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import lightgbm
import numpy as np
from tqdm import tqdm

from shitlib import text
from shitlib.corrections import edits
from shitlib.corrector import applying
from shitlib.corrector.candidates import Candidates, Reader
from shitlib.corrector.cloze import Array
from shitlib.corrector.memory import Memory
from shitlib.errors import ShitlibError
from shitlib.transformer import torch_threads

PASSES = 3
NEGLIGIBLE = 0.05
BATCH = 5_000
LONGEST = 5_000  # characters


@dataclass
class Corrector:
    """A sentence is touched only if it needs one of the edits with a probability above `threshold`.

    Then each edit above `edit_threshold` is made: where there is one error, there are usually more.
    """

    reader: Reader
    memory: Memory
    trees: lightgbm.Booster
    threshold: float
    edit_threshold: float

    def correct(
        self, sentences: Iterable[str], *, threshold: float | None = None, tokenised: bool | None = None
    ) -> list[str]:
        """One corrected sentence for each. Whether they are `tokenised` is seen from their punctuation."""
        current = list(text.strings(sentences))
        least = self.threshold if threshold is None else threshold
        if not 0 <= least <= 1:
            raise ShitlibError(f"The threshold is a probability from 0 to 1, not {least}.")
        for number, sentence in enumerate(current, 1):
            if len(sentence) > LONGEST:
                raise ShitlibError(f"Text {number} has over {LONGEST:,} characters; split it into sentences.")
        styles = applying.styles(current) if tokenised is None else [tokenised] * len(current)
        batches = range(0, len(current), BATCH)
        for first in tqdm(batches, "correcting", unit="batch", delay=5, disable=len(batches) < 2):
            waiting = {at: {current[at]} for at in range(first, min(first + BATCH, len(current)))}
            for gate in (least, *[0.0] * (PASSES - 1)):
                places, history, waiting = list(waiting), waiting, {}
                for number, changes in self._changes([current[at] for at in places], gate).items():
                    at = places[number]
                    changed = applying.apply(current[at], changes, styles[at])
                    if changed not in history[at]:  # never back to an earlier wording
                        current[at], waiting[at] = changed, history[at] | {changed}
        return current

    def _changes(self, sentences: list[str], gate: float) -> dict[int, list[edits.Change]]:
        split = list(map(edits.tokens, sentences))
        changes = defaultdict(list)
        with torch_threads(1):
            for proposed in self.reader.candidates(split):
                found = proposed.take(self.memory.allows(proposed))
                rows, chances, need = choose(found, self.probabilities(found))
                for row in rows[(chances > self.edit_threshold) & (need > gate)]:
                    number, start = int(found.sentence[row]), int(found.start[row])
                    old = tuple(split[number][start : start + found.sizes[row, 0]])
                    changes[number].append(edits.Change(start, old, found.new[row]))
        return changes

    def probabilities(self, found: Candidates) -> Array:
        if not len(found.start):
            return np.zeros(0)
        return np.asarray(self.trees.predict(self.memory.features(found), num_threads=1))


def choose(found: Candidates, probabilities: Array) -> tuple[Array, Array, Array]:
    """The rows of the likely edits, the probability of each, and that of any edit in its sentence.

    An edit that touches a likelier one waits for the next pass.
    """
    likely = np.flatnonzero(probabilities > NEGLIGIBLE)
    taken: set[tuple[int, int]] = set()
    chosen = []
    for row in likely[np.argsort(-probabilities[likely], kind="stable")].tolist():
        start = found.start[row]
        spaces = {(found.sentence[row], at) for at in range(start, start + found.sizes[row, 0] + 1)}
        if taken.isdisjoint(spaces):
            taken |= spaces
            chosen.append(row)
    rows = np.array(chosen, int)
    needless = np.ones(found.sentence.max(initial=0) + 1)
    np.multiply.at(needless, found.sentence[rows], 1 - probabilities[rows])
    return rows, probabilities[rows], 1 - needless[found.sentence[rows]]
