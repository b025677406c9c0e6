"""How each kind of weight follows its gradient.

One rule per weight lets threads share an update. torch.optim is not used: its Muon always computes in
bfloat16, which is many times slower on most CPUs, and its first call costs over a second of imports.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from shitlib.transformer.hardware import narrowed


class Rule(ABC):
    """`state` is all that a checkpoint needs besides the weight."""

    state: list[Tensor]

    def __init__(self, weight: Tensor, rate: float, decay: float = 0.0) -> None:
        self.weight, self.rate, self.decay = weight, rate, decay

    def update(self, gradient: Tensor, step: int, scale: float) -> None:
        """Take step number `step`, counted from 1, at `scale` times the rule's rate."""
        if self.decay:
            self.weight.mul_(1 - self.decay * self.rate * scale)
        self.move(gradient, step, self.rate * scale)

    @abstractmethod
    def move(self, gradient: Tensor, step: int, rate: float) -> None: ...


class Muon(Rule):
    """For matrices: momentum, made nearly orthogonal so that rare directions learn as fast as common ones.

    The method and the polynomial's coefficients are those of Jordan et al. (2024).
    """

    MOMENTUM = 0.9
    ROUNDS = 3

    def __init__(self, weight: Tensor, rate: float, decay: float = 0.0) -> None:
        super().__init__(weight, rate, decay)
        self.state = [torch.zeros_like(weight)]

    def move(self, gradient: Tensor, step: int, rate: float) -> None:
        rows, columns = gradient.shape
        ahead = gradient.lerp(self.state[0].lerp_(gradient, 1 - self.MOMENTUM), self.MOMENTUM)
        x = narrowed(ahead.div_(ahead.norm() + 1e-12))
        x = x.T if rows > columns else x
        for _ in range(self.ROUNDS):
            gram = x @ x.T
            x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
        self.weight.sub_(x.T if rows > columns else x, alpha=rate * max(1, rows / columns) ** 0.5)


class Adam(Rule):
    """For embeddings and outputs: the running mean of the gradient over its running size."""

    def __init__(self, weight: Tensor, rate: float, decay: float = 0.0) -> None:
        super().__init__(weight, rate, decay)
        self.state = [torch.zeros_like(weight), torch.zeros_like(weight)]

    def move(self, gradient: Tensor, step: int, rate: float) -> None:
        mean, square = self.state
        mean.lerp_(gradient, 0.2)
        square.mul_(0.99).addcmul_(gradient, gradient, value=0.01)
        unbiased = (1 - 0.99**step) ** 0.5 / (1 - 0.8**step)
        self.weight.addcdiv_(mean, square.sqrt().add_(1e-10), value=-rate * unbiased)
