"""What the model is asked, and how a corpus becomes batches of such questions and answers.

[category]                 HEADLINE  headline END
[category] ABOUT teaser    HEADLINE  headline END
[category] HEADLINE headline END     TEASER teaser END
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from shitlib.model.tokeniser import ABOUT, END, HEADLINE, TEASER

# How often a row with a teaser is shown in the second and in the third form.
ABOUT_SHARE, TEASER_SHARE = 0.55, 0.15
# Teasers have several times the tokens of headlines, and would drown them at full weight.
TEASER_WEIGHT = 0.25
NO_STYLE = 0


class Row(NamedTuple):
    """Tokens. The teaser may be empty, and the category `NO_STYLE`."""

    headline: list[int]
    teaser: list[int]
    category: int


class Prompt(NamedTuple):
    """`tokens` end in the mark that opens the answer. `style` picks a second set of counts."""

    tokens: tuple[int, ...]
    style: int = NO_STYLE


def _lead(category: int) -> tuple[int, ...]:
    return (category,) if category else ()


def ask_headline(category: int = NO_STYLE, about: Sequence[int] = ()) -> Prompt:
    return Prompt((*_lead(category), *((ABOUT, *about) if about else ()), HEADLINE), category)


def ask_teaser(headline: Sequence[int], category: int = NO_STYLE) -> Prompt:
    return Prompt((*_lead(category), HEADLINE, *headline, END, TEASER))


def room_for_text(context: int, headline: int) -> int:
    """How many tokens of a teaser fit beside a headline of this length, a category and the marks."""
    return max(context - headline - 4, 0)


def pose(row: Row, context: int, form: float, labelled: bool) -> tuple[Prompt, list[int]]:
    """One of the three forms, by where `form` lies between 0 and 1. What is cut short has no END."""
    category = row.category if labelled else NO_STYLE
    room = room_for_text(context, len(row.headline))
    if row.teaser and room and form < ABOUT_SHARE:
        prompt, answer = ask_headline(category, row.teaser[:room]), row.headline
    elif row.teaser and room and form < ABOUT_SHARE + TEASER_SHARE:
        prompt, answer = ask_teaser(row.headline, category), row.teaser
    else:
        prompt, answer = ask_headline(category), row.headline
    return prompt, [*answer, END][: context + 1 - len(prompt.tokens)]


def draw(rows: Sequence[Row], context: int, random: np.random.Generator) -> list[tuple[Prompt, list[int]]]:
    """Every row once, in a random order and form."""
    order, (forms, labels) = random.permutation(len(rows)).tolist(), random.random((2, len(rows))).tolist()
    return [pose(rows[i], context, forms[i], labels[i] < 0.5) for i in order]


def pack(lengths: Sequence[int], context: int) -> list[list[int]]:
    """Positions of examples, in lines of at most `context` tokens. Each goes to the fullest line it fits."""
    lines: list[list[int]] = []
    by_room: list[list[list[int]]] = [[] for _ in range(context + 1)]
    rooms = 0  # bit r says that some line has room for exactly r tokens
    for position, length in enumerate(lengths):
        if fitting := rooms >> length:
            room = length + (fitting & -fitting).bit_length() - 1
            line = by_room[room].pop()
            if not by_room[room]:
                rooms ^= 1 << room
        else:
            room, line = context, []
            lines.append(line)
        line.append(position)
        by_room[room - length].append(line)
        rooms |= 1 << (room - length)
    return lines


class Shard(NamedTuple):
    """The lines of a batch that one thread works on."""

    lines: list[list[tuple[Prompt, list[int]]]]
    context: int

    def tensors(self, device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Tokens, their positions in their own example, the tokens that follow, and what each counts."""
        tokens: list[int] = []
        targets: list[int] = []
        positions: list[int] = []
        weights: list[float] = []
        for line in self.lines:
            for prompt, answer in line:
                whole = [*prompt.tokens, *answer]
                tokens += whole[:-1]
                targets += whole[1:]
                positions += range(len(whole) - 1)
                weights += _weights(prompt.tokens, len(answer))
            for column in (tokens, targets, positions, weights):
                column += [0] * (-len(column) % self.context)
        numbers = torch.from_numpy(np.array([tokens, positions, targets])).to(device)
        first, second, third = numbers.view(3, -1, self.context)
        return first, second, third, torch.from_numpy(np.array(weights, np.float32)).to(device)


def _weights(prompt: tuple[int, ...], answered: int) -> list[float]:
    asked, answer = (1.0, TEASER_WEIGHT) if prompt[-1] == TEASER else (TEASER_WEIGHT, 1.0)
    # The marks that open a part are the user's to choose, so they are never predicted.
    opening = (HEADLINE, TEASER, ABOUT)
    return [0.0 if token in opening else asked for token in prompt[1:]] + [answer] * answered


def split_some(
    rows: Sequence[Row], halves: Mapping[int, tuple[int, int]], share: float, random: np.random.Generator
) -> list[Row]:
    """Rows with a share of their subwords in two parts: they read anew, and show how words are built."""
    splits = iter((random.random(sum(len(row.headline) + len(row.teaser) for row in rows)) < share).tolist())

    def respelt(tokens: list[int]) -> list[int]:
        return [part for t in tokens for part in (halves[t] if next(splits) and t in halves else (t,))]

    return [Row(respelt(row.headline), respelt(row.teaser), row.category) for row in rows]


def batches(
    rows: Sequence[Row],
    context: int,
    lines: int,
    shards: int,
    seed: int,
    halves: Mapping[int, tuple[int, int]] | None = None,
    splitting: Callable[[int], float] = lambda step: 0.0,
) -> Iterator[list[Shard]]:
    """Endless batches of `lines` lines each, the same for the same seed.

    A new pass over the rows begins when they run out, or when `splitting` changes.
    """
    waiting: list[list[tuple[Prompt, list[int]]]] = []
    share = 0.0
    for step in count():
        if splitting(step) != share:
            waiting, share = [], splitting(step)
        while len(waiting) < lines:
            random = np.random.default_rng([seed, step, len(waiting)])
            examples = draw(
                split_some(rows, halves, share, random) if halves and share else rows, context, random
            )
            packed = pack([len(prompt.tokens) + len(answer) - 1 for prompt, answer in examples], context)
            waiting[:0] = ([examples[i] for i in packed[line]] for line in random.permutation(len(packed)))
        batch = [waiting.pop() for _ in range(lines)]
        yield [Shard(batch[first::shards], context) for first in range(min(shards, lines))]
