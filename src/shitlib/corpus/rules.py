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
    return "|".join(f"(?:{pattern})" for pattern in patterns)


def _matching(texts: pa.Array, pattern: str) -> NDArray[np.intp]:
    if not len(texts):
        return np.arange(0)
    return np.flatnonzero(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def _put(texts: pa.Array, at: NDArray[np.intp], new: pa.Array) -> pa.Array:
    order = np.arange(len(texts))
    order[at] = len(texts) + np.arange(len(at))
    return pa.concat_arrays([texts, new]).take(order)


def settle(
    texts: pa.Array, stages: Sequence[Sequence[Rule]], changed: dict[str, NDArray[np.bool_]]
) -> tuple[pa.Array, NDArray[np.intp]]:
    """Apply all rules until none changes anything, which is why cleaning twice changes nothing.

    One scan for all triggers of a stage spares most texts its rules. Each rule marks the texts it altered in
    `changed`. Returns the texts, and the positions of those that still changed in the last of `PASSES`.
    """
    open_ = np.arange(len(texts))
    for _ in range(PASSES):
        current = texts.take(open_)
        moved = np.zeros(len(open_), bool)
        for stage in stages:
            gated = _matching(current, _any([rule.trigger for rule in stage]) if len(stage) > 1 else "")
            some = current.take(gated)
            for rule in stage:
                if len(at := _matching(some, rule.trigger)):
                    before = some.take(at)
                    after = rule.mend(before)
                    altered = gated[at[pc.not_equal(before, after).to_numpy(zero_copy_only=False)]]
                    moved[altered] = changed[rule.name][open_[altered]] = True
                    some = _put(some, at, after)
            if len(gated):
                current = _put(current, gated, some)
        texts, open_ = _put(texts, open_, current), open_[moved]
        if not len(open_):
            break
    return texts, open_
