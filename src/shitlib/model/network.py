"""The decoder: embeddings in, the transformer's blocks, and a score for every next token out."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shitlib.model.plan import Plan
from shitlib.transformer import Adam, Dropout, Muon, Rule, Transformer
from shitlib.transformer.blocks import NO_DROPOUT

CHUNK = 256


class Network(nn.Module):
    def __init__(self, vocabulary: int, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self.embedding = nn.Parameter(torch.randn(vocabulary, plan.width))
        self.transformer = Transformer(plan.layers, plan.width, plan.heads)
        self.head = nn.Parameter(torch.zeros(vocabulary, plan.width))

    def forward(
        self,
        tokens: Tensor,  # (B, T); a line may hold several examples
        positions: Tensor,  # (B, T), from 0 in each example
        dropout: Dropout = NO_DROPOUT,
    ) -> Tensor:
        """The state after each token, (B, T, W), from that token and those before it in its example."""
        place = torch.arange(tokens.shape[1], device=tokens.device)
        visible = (place <= place[:, None]) & (place >= (place - positions)[:, :, None])
        return self.transformer(F.embedding(tokens, self.embedding), positions, visible, dropout=dropout)

    def scores(self, states: Tensor) -> Tensor:
        return F.linear(states, self.head)

    def loss(
        self,
        tokens: Tensor,
        positions: Tensor,
        targets: Tensor,
        weights: Tensor,
        dropout: Dropout = NO_DROPOUT,
    ) -> Tensor:
        """The weighted mean surprise at the next token, in nats."""
        states = self(tokens, positions, dropout=dropout).flatten(0, 1)
        weights = weights / weights.sum()
        if states.is_cpu:
            return _CrossEntropy.apply(states, self.head, targets.reshape(-1, 1), weights[:, None])
        return (F.cross_entropy(self.scores(states), targets.flatten(), reduction="none") * weights).sum()

    def rules(self) -> list[Rule]:
        rate, decay, blocks = self.plan.rate, self.plan.decay, list(self.transformer.parameters())
        return [
            *(Muon(weight, rate * 0.015, decay) for weight in blocks if weight.ndim == 2),
            *(Adam(weight, rate * 0.02) for weight in blocks if weight.ndim == 1),
            Adam(self.embedding, rate * 0.1),
            Adam(self.head, rate * 0.6 / self.plan.width, decay),
        ]


class _CrossEntropy(torch.autograd.Function):
    """Loss and gradients in one pass, in chunks whose scores never leave the processor's cache."""

    @staticmethod
    def forward(context: Any, states: Tensor, head: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        loss, of_states, of_head = weights.new_zeros(()), [], torch.zeros_like(head)
        head = head.type_as(states)
        for state, target, weight in zip(*(x.split(CHUNK) for x in (states, targets, weights)), strict=True):
            chances = state @ head.T
            right = torch.softmax(chances, 1, out=chances).gather(1, target)
            loss -= ((right.float() + 1e-30).log() * weight).sum()
            errors = chances.scatter_(1, target, right - 1)  # the gradient of the scores
            of_states.append(errors @ head * weight.type_as(state))
            of_head += errors.T @ (state * weight.type_as(state))
        context.gradients = torch.cat(of_states), of_head
        return loss

    @staticmethod
    def backward(context: Any, *above: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * above[0] for gradient in context.gradients), None, None
