"""The machinery of text rules: find the few texts a rule concerns in linear time, and mend only those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

PASSES = 12


@dataclass(frozen=True)
class Rule:
    """`trigger` is an RE2 pattern that matches at least every text that `mend` would change."""

    name: str
    trigger: str
    mend: Callable[[pa.Array], pa.Array]


def each(mend: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array([mend(text) for text in texts.to_pylist()], texts.type)


def replacing(name: str, *replacements: tuple[str, str]) -> Rule:
    """A rule that applies RE2 replacements in turn."""

    def mend(texts: pa.Array) -> pa.Array:
        for pattern, replacement in replacements:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return texts

    return Rule(name, _any([pattern for pattern, _ in replacements]), mend)


def _any(patterns: Sequence[str]) -> str:
    return "|".join(f"(?:{pattern})" for pattern in patterns) if all(patterns) else ""


def _matching(texts: pa.Array, pattern: str) -> NDArray[np.intp]:
    if not len(texts) or not pattern:
        return np.arange(len(texts))
    return np.flatnonzero(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def _take(texts: pa.Array, at: NDArray[np.intp]) -> pa.Array:
    return texts if len(at) == len(texts) else texts.take(at)


def put(texts: pa.Array, at: NDArray[np.intp], new: pa.Array) -> pa.Array:
    """`texts` with `new` ones at the ascending positions `at`."""
    if len(at) in (0, len(texts)):
        return new if len(at) else texts
    mask = np.zeros(len(texts), bool)
    mask[at] = True
    return pc.replace_with_mask(texts, mask, new)


def settle(
    texts: pa.Array, stages: Sequence[Sequence[Rule]], changed: dict[str, NDArray[np.bool_]]
) -> tuple[pa.Array, NDArray[np.bool_]]:
    """Apply all rules until none changes anything, which is why cleaning twice changes nothing.

    One scan for all triggers of a stage spares most texts its rules. Each rule marks the texts it altered in
    `changed`. Returns the texts, and a mask of those that had not come to rest after `PASSES` rounds.
    """
    due = np.ones((len(stages), len(texts)), bool)  # a stage is due for a text that changed since it last ran
    for _ in range(PASSES):
        for stage, waiting in zip(stages, due, strict=True):
            gated = np.flatnonzero(waiting)
            waiting[:] = False
            gated = gated[_matching(_take(texts, gated), _any([rule.trigger for rule in stage]))]
            some = _take(texts, gated)
            for rule in stage:
                if len(at := _matching(some, rule.trigger if len(stage) > 1 else "")):
                    before = _take(some, at)
                    after = rule.mend(before)
                    altered = gated[at[pc.not_equal(before, after).to_numpy(zero_copy_only=False)]]
                    due[:, altered] = changed[rule.name][altered] = True
                    some = put(some, at, after)
            texts = put(texts, gated, some)
        if not due.any():
            break
    return texts, np.logical_or.reduce(due)
