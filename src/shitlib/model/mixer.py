"""The next token's distribution: the network, the counts and copying from the prompt, weighed by a gate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from shitlib.model.counts import ORDERS, Counsel, Counts
from shitlib.model.tokeniser import MARKS, TEASER
from shitlib.transformer import Adam, torch_threads

COPY_ORDERS = 3
COUNTERS = 2 * len(ORDERS)  # one set for all headlines or teasers, one for the style asked for
ADVISERS = 1 + 2 * COUNTERS + COPY_ORDERS
FEATURES = 3 + 4 * COUNTERS + 3 * COPY_ORDERS
HIDDEN = 32

Numbers = NDArray[np.int64]


class Advice(NamedTuple):
    """What every adviser says at one position of B answers."""

    network: Tensor  # (B, V)
    counsel: Counsel  # of the counts
    source: Tensor  # (B, P): the prompt
    copies: Tensor  # (B, COPY_ORDERS, P): the chance that a token of the prompt comes next
    features: Tensor  # (B, FEATURES): what the gate decides by
    present: Tensor  # (B, ADVISERS)


class Lesson(NamedTuple):
    """The same, reduced to the chance that each adviser gave the token that really came."""

    features: Tensor
    present: Tensor
    chances: Tensor


class Gate(nn.Module):
    """Decides whom to trust. It learns on held-out rows: on training rows all advisers look too good."""

    def __init__(self) -> None:
        super().__init__()
        self.inward = nn.Parameter(torch.randn(FEATURES, HIDDEN) * 0.3 / FEATURES**0.5)
        self.centre = nn.Parameter(torch.zeros(HIDDEN))
        self.outward = nn.Parameter(torch.zeros(HIDDEN, ADVISERS))
        self.trust = nn.Parameter(torch.eye(ADVISERS)[0] * 1.5)

    def forward(self, features: Tensor, present: Tensor) -> Tensor:
        scores = torch.addmm(self.trust, torch.addmm(self.centre, features, self.inward).tanh(), self.outward)
        return scores.masked_fill(~present, -torch.inf).softmax(1)

    def fit(self, lessons: Sequence[Lesson], seed: int) -> None:
        features, present, chances = (torch.cat(column) for column in zip(*lessons, strict=True))
        rules = [Adam(weight, 0.02, 0.1 * (weight.ndim == 2)) for weight in self.parameters()]
        generator = torch.Generator().manual_seed(seed)
        # Few lessons bear only few steps before the gate learns them by heart.
        steps = min(max(len(features) // 20, 25), 1000)
        mean = features.mean(0)
        # Centred features learn much faster; the shift is undone afterwards.
        self.centre.data += mean @ self.inward.data
        features = features - mean
        with torch_threads(1):
            for step in range(steps):
                some = torch.randint(len(features), (384,), generator=generator)
                mixed = (self(features[some], present[some]) * chances[some]).sum(1)
                gradients = torch.autograd.grad(-(mixed + 1e-12).log().mean(), list(self.parameters()))
                with torch.no_grad():
                    for rule, gradient in zip(rules, gradients, strict=True):
                        rule.update(gradient, step + 1, 1 - step / steps)
        self.centre.data -= mean @ self.inward.data


class Mixer(NamedTuple):
    counts: Counts
    gate: Gate

    def advise(
        self, scores: Tensor, recent: Numbers, prompts: Numbers, styles: Numbers, depth: int
    ) -> Advice:
        """`recent` has the answer's last tokens, newest first; `source` ends in the answer's opening mark."""
        network = scores.softmax(1)
        doubt = scores.amax(1) - network.amax(1).log() - torch.linalg.vecdot(network, scores)  # the entropy
        source = torch.from_numpy(prompts)
        kinds = source[:, -1]
        both = [self.counts.find(recent, salt) for salt in (prompts[:, -1], styles)]
        copies, support = _copies(network, torch.from_numpy(recent), source)
        counsel = self.counts.consult(np.hstack(both), network.numpy())
        general = torch.stack([doubt / 2, torch.full_like(doubt, np.log1p(depth)), kinds == TEASER], dim=1)
        features = torch.cat([general, torch.from_numpy(counsel.support) / 2, support], dim=1)
        present = [torch.ones(len(scores), 1, dtype=torch.bool), *[torch.from_numpy(counsel.rows > 0)] * 2]
        present.append(support[:, :COPY_ORDERS] > 0)
        return Advice(network, counsel, source, copies, features, torch.cat(present, dim=1))

    def distribution(self, advice: Advice) -> Tensor:
        """(B, V), each row summing to one."""
        shares = self.gate(advice.features, advice.present)
        own, counted, copied = shares.split([1, 2 * COUNTERS, COPY_ORDERS], dim=1)
        mixed = advice.network * own
        advice.counsel.add_to(mixed.numpy(), counted.numpy())
        return mixed.scatter_add_(1, advice.source, (advice.copies * copied[:, :, None]).sum(1))

    def lesson(self, advice: Advice, rows: Numbers, tokens: Numbers) -> Lesson:
        """`tokens[i]` came where the advice was that of row `rows[i]`."""
        chances = [
            advice.network[rows, tokens][:, None],
            torch.from_numpy(advice.counsel.chances(rows, tokens)),
            (advice.copies[rows] * (advice.source[rows] == torch.from_numpy(tokens)[:, None])[:, None]).sum(
                2
            ),
        ]
        return Lesson(advice.features[rows], advice.present[rows], torch.cat(chances, dim=1))


def _copies(network: Tensor, recent: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    """Tokens of the prompt that follow the answer's last 0, 1 or 2 tokens there, and how well they fit."""
    # The first token of a prompt is a mark or a category, which no answer holds.
    matches = [(source >= MARKS) & (source.roll(1, 1) > 0)]
    matches[0][:, 0] = False
    for back in range(1, COPY_ORDERS):
        matches.append(matches[-1] & (source.roll(back, 1) == recent[:, back - 1, None]))
    found = torch.stack(matches, dim=1)
    fit = found * (network.gather(1, source) + 1e-12).sqrt()[:, None]
    total, number = fit.sum(2), found.sum(2)
    support = [(number > 0).float(), number.log1p() / 2, (total * 300).log1p() / 3]
    return fit / total.clamp(min=1e-12)[:, :, None], torch.cat(support, dim=1)
