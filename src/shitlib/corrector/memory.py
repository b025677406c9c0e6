"""What real pairs teach by counting: which edits were made, in which situations, and how the results read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from shitlib.corrections import confusions
from shitlib.corrections.edits import Change, align
from shitlib.corrector import counts
from shitlib.corrector.candidates import PAD, Candidates, Reader, Sentences
from shitlib.corrector.cloze import Array
from shitlib.corrector.counts import FOLDS, WHOLE, Tally
from shitlib.corrector.lexicon import EDGE
from shitlib.corrector.proposals import edit_key

LONGEST = 300  # tokens
RUN = 100  # neighbouring sentences share a fold, since they tend to share a writer


class Pairs(NamedTuple):
    before: Sentences
    after: Sentences
    changes: Sequence[Sequence[Change]]

    @classmethod
    def align(cls, pairs: pd.DataFrame) -> "Pairs":
        """Pairs with an empty side are left out, and so are whole pages."""
        kept = [sides for sides in confusions.sides(pairs) if all(0 < len(s) <= LONGEST for s in sides)]
        return cls([old for old, _ in kept], [new for _, new in kept], [align(*sides) for sides in kept])


@dataclass
class Source:
    """Training pairs, read once however many models are fitted to them."""

    pairs: Pairs
    folds: Array  # by sentence; WHOLE for pairs that are never counted
    candidates: Candidates
    labels: Array

    @classmethod
    def read(cls, reader: Reader, pairs: Pairs, counted: bool) -> "Source":
        size = len(pairs.before)
        found = Candidates.join(list(reader.candidates(pairs.before)))
        gold = {
            (at, start, len(old), new) for at, some in enumerate(pairs.changes) for start, old, new in some
        }
        own = zip(
            found.sentence.tolist(), found.start.tolist(), found.sizes[:, 0].tolist(), found.new, strict=True
        )
        folds = runs(size) % FOLDS if counted else np.full(size, WHOLE)
        return cls(pairs, folds, found, np.array([edit in gold for edit in own], bool))


def runs(size: int) -> Array:
    return np.arange(size) // max(min(RUN, size // 50), 1)


class Memory(NamedTuple):
    confusions: Tally
    met: Tally  # situations
    made: Tally  # situations in which the edit was right
    words: Tally  # n-grams of the corrected sentences
    classes: Tally

    @classmethod
    def of(cls, reader: Reader, confusing: Sequence[Source], real: Sequence[Source]) -> "Memory":
        """Confusions are counted in the first sources, and all else in the second."""
        edits = [
            (edit_key(old, new), fold)
            for source in confusing
            for fold, changes in zip(source.folds, source.pairs.changes, strict=True)
            for _, old, new in changes
        ]
        keys, folds = np.array(edits, np.int64).reshape(-1, 2).T

        def situations(only_made: bool) -> Tally:
            chosen = [s.candidates.take(s.labels) if only_made else s.candidates for s in real]
            return Tally.of(
                [c.situations.ravel() for c in chosen],
                [
                    s.folds[c.sentence].repeat(c.situations.shape[1])
                    for s, c in zip(real, chosen, strict=True)
                ],
            )

        edge = [reader.lexicon.word(EDGE, False)] * PAD
        stream = [
            (word.key, word.cls, fold)
            for source in real
            for fold, sentence in zip(source.folds.tolist(), source.pairs.after, strict=True)
            for word in (*edge, *reader.lexicon.read(sentence))
        ]
        words, classes, owners = np.array(stream, np.int64).reshape(-1, 3).T
        ngrams = [Tally.of(counts.grams(v), [owners, owners[:-1], owners[:-2]]) for v in (words, classes)]
        return cls(Tally.of([keys.astype(np.uint64)], [folds]), situations(False), situations(True), *ngrams)

    def allows(self, found: Candidates, folds: Array | int = WHOLE) -> Array:
        """A confusion is a candidate only where other sentences than its own attest it."""
        allowed: Array = ~found.learned | (self.confusions.get(found.edit, folds) > 0)
        return allowed

    def features(self, found: Candidates, folds: Array | int = WHOLE) -> Array:
        fold = folds if isinstance(folds, int) else folds[:, None]
        met, made = self.met.get(found.situations, fold), self.made.get(found.situations, fold)
        columns = [
            self.confusions.get(found.edit, folds),
            *counts.compare(self.words, found.windows[:, 0], found.sizes, folds),
            *counts.compare(self.classes, found.windows[:, 1], found.sizes, folds)[:2],
        ]
        return np.column_stack([found.features, *columns, met, (made + 0.05) / (met + 1)]).astype(np.float32)
