"""From the chances of all tokens to one token: temperature, top-p and a throw of the dice."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shitlib.model.tree import compiled

GREEDY_BELOW = 0.01


@dataclass
class Sampler:
    random: np.random.Generator
    limit: int  # tokens in an answer
    allowed: Tensor  # (V,): 0 for tokens that are never drawn, else 1
    word_ends: Tensor  # (V,): the same, for what may follow a given word
    temperature: float = 1.0
    top_p: float = 1.0
    nodes: float | None = None  # that an answer added to the tree lately; it sizes the next batch

    def draw(
        self, chances: Tensor, after_word: Tensor, rows: NDArray[np.int64], dice: NDArray[np.float64]
    ) -> NDArray[np.int64]:
        """A token from row `rows[i]` of `chances` for each `dice[i]` between 0 and 1. `rows` ascend."""
        permitted = self.allowed
        if after_word.any():
            permitted = permitted * torch.where(after_word[:, None], self.word_ends, 1)
        weights = chances * permitted
        if self.temperature < GREEDY_BELOW:
            return weights.argmax(1).numpy()[rows]
        # Taken relative to the likeliest token, so that low temperatures cannot round all to zero.
        weights.mul_(1 / weights.amax(1, keepdim=True))
        if self.temperature != 1:
            # Of all spellings of a power, this is the one that is vectorised on every processor.
            np.log2(weights.clamp_(min=1e-37).numpy(), out=weights.numpy())
            weights.mul_(1 / self.temperature).exp2_().mul_(permitted)
        tokens = np.zeros(len(rows), np.int64)
        _draw(weights.numpy(), float(self.top_p), rows, dice, tokens)
        return tokens


@compiled
def _draw(
    weights: NDArray[np.float32],
    top_p: float,
    rows: NDArray[np.int64],
    dice: NDArray[np.float64],
    tokens: NDArray[np.int64],
) -> None:
    nucleus, size, total = np.empty(weights.shape[1] + 1, np.int64), 0, 0.0
    for number, row in enumerate(rows):
        own = weights[row]
        if number == 0 or row != rows[number - 1]:
            least, size, total = _least_of_top(own, top_p), 0, 0.0
            for token in range(len(own)):
                if own[token] >= least:
                    nucleus[size], size, total = token, size + 1, total + own[token]
        left = dice[number] * total
        for place in range(size):
            tokens[number] = nucleus[place]
            left -= own[nucleus[place]]
            if left < 0:
                break


@compiled
def _least_of_top(weights: NDArray[np.float32], share: float) -> np.float32:
    """The highest bound that leaves `share` of the weight at or above it. Halving finds it without a sort."""
    low, high = np.float32(1e-30), np.float32(2)
    if share < 1:
        wanted, within, above = share * _weigh(weights, low)[0], len(weights), 0
        while within > above + 1 and high > low * 1.00001:
            middle = max(np.sqrt(low * high), high / np.float32(16))
            mass, count = _weigh(weights, middle)
            if mass >= wanted:
                low, within = middle, count
            else:
                high, above = middle, count
    return low


@compiled
def _weigh(weights: NDArray[np.float32], least: np.float32) -> tuple[np.float32, int]:
    mass = count = zero = np.float32(0)
    for token in range(len(weights)):
        mass += weights[token] if weights[token] >= least else zero
        count += np.float32(weights[token] >= least)
    return mass, int(count)
