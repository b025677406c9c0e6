"""A stack of transformer blocks. Shapes: B sequences, T positions, W wide, H heads of D numbers each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shitlib.transformer.hardware import narrowed

EXPANSION = 3
SLOWEST_TURN = 200  # positions per radian


def norm(x: Tensor) -> Tensor:
    """Layer norm without gain or bias. Unlike RMS norm, it is one fused kernel on a CPU."""
    return F.layer_norm(x, x.shape[-1:])


def rotations(positions: Tensor, head_size: int) -> Tensor:
    """Rotary positions: (B, T) numbers, whole or not, become (B, T, 1, D/2) turns in the complex plane."""
    speeds = SLOWEST_TURN ** -torch.linspace(0, 1, head_size // 2, device=positions.device)
    angles = positions[:, :, None, None] * speeds
    return torch.complex(angles.cos(), angles.sin())


def rotate(x: Tensor, turns: Tensor) -> Tensor:
    """Turn each pair of numbers, so that a query times a key depends on their distance alone."""
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2).type_as(x)


@dataclass
class Dropout:
    """Dropout with a generator of its own, so threads that train side by side stay repeatable."""

    rate: float = 0.0
    generator: torch.Generator | None = None

    def __call__(self, x: Tensor) -> Tensor:
        if not self.rate:
            return x
        # Random numbers are dear, so each one is cut into eight bytes.
        numbers = x.new_empty(x.numel() // 8 + 1, dtype=torch.int64)
        numbers.random_(-(2**63), None, generator=self.generator)
        dice, lost = numbers.view(torch.uint8)[: x.numel()].view(x.shape), round(256 * self.rate)
        return x * dice.type_as(x).ge_(lost).mul_(256 / (256 - lost))


NO_DROPOUT = Dropout()


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    if queries.is_cpu and queries.dtype == torch.bfloat16:
        # In 16 bits, torch's fused attention is several times slower on a CPU than the formula itself.
        affinity = queries * keys.shape[-1] ** -0.5 @ keys.mT
        return (affinity if mask is None else affinity.add_(mask)).softmax(-1) @ values
    return F.scaled_dot_product_attention(queries, keys, values, mask)


class Cache(Protocol):
    """What one block remembers of earlier positions, so that each further token costs one position."""

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor: ...

    def before(self, own: Tensor) -> Tensor: ...


class Block(nn.Module):
    """Attention lets positions exchange what they know; a small network then works on each alone."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Parameter(torch.randn(3 * width, width) / width**0.5)
        self.expand = nn.Parameter(torch.randn(EXPANSION * width, width) / width**0.5)
        # How much of its predecessor a position mixes in: neighbours matter most, and this costs no product.
        self.shift = nn.Parameter(torch.zeros(width))
        # Both outputs start at zero, so an untrained block passes its input on.
        self.attended = nn.Parameter(torch.zeros(width, width))
        self.contract = nn.Parameter(torch.zeros(width, EXPANSION * width))

    def project(self, x: Tensor, turns: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each (B, H, T, D)."""
        projected = F.linear(norm(x), self.query_key_value).unflatten(-1, (3 * self.heads, -1))
        queries_keys, values = projected.split([2 * self.heads, self.heads], dim=2)
        queries, keys = rotate(queries_keys, turns).transpose(1, 2).chunk(2, dim=1)
        return queries, keys, values.transpose(1, 2)

    def forward(
        self,
        x: Tensor,
        turns: Tensor,
        mask: Tensor | None,
        follows: Tensor,
        cache: Cache | None,
        dropout: Dropout,
    ) -> Tensor:
        projected = self.project(x, turns)
        gathered = cache.attend(*projected) if cache else attend(*projected, mask)  # (B, H, T, D)
        x = x + dropout(F.linear(gathered.transpose(1, 2).flatten(2), self.attended))  # (B, T, W)
        own = norm(x)
        before = cache.before(own) if cache else own.roll(1, 1)
        hidden = F.linear(torch.addcmul(own, before * follows, narrowed(self.shift)), self.expand).relu()
        return x + dropout(F.linear(hidden * hidden, self.contract))


class Transformer(nn.Module):
    """Blocks in a row. No weight depends on the length of a sequence, so any length will do."""

    def __init__(self, layers: int, width: int, heads: int) -> None:
        super().__init__()
        self.head_size = width // heads
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(layers))

    def forward(
        self,
        x: Tensor,  # (B, T, W)
        positions: Tensor,  # (B, T)
        visible: Tensor | None = None,  # (B, T, T): who may look at whom
        caches: Sequence[Cache] | None = None,
        dropout: Dropout = NO_DROPOUT,
    ) -> Tensor:
        x, turns = narrowed(x), rotations(positions, self.head_size)
        mask = None if visible is None else torch.where(visible, 0.0, -torch.inf).type_as(x)[:, None]
        follows = (positions > 0)[:, :, None].type_as(x)
        x = dropout(norm(x))
        for layer, block in enumerate(self.blocks):
            x = block(x, turns, mask, follows, caches[layer] if caches else None, dropout)
        return norm(x)
