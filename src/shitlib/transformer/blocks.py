"""A stack of transformer blocks. Shapes: B sequences, T positions, W wide, H heads of D numbers each."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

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
        kept = 1 - self.rate
        return x * torch.empty_like(x).bernoulli_(kept, generator=self.generator).div_(kept)


NO_DROPOUT = Dropout()


class Cache:
    """One block's keys and values so far. After a prompt, each further token then costs one position."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.length = capacity, 0
        self.store = torch.empty(0)  # (2, B, H, capacity, D)
        self.last = torch.empty(0)  # (B, 1, W): the latest position, for its successor

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if not self.length:
            self.store = keys.new_empty(2, *keys.shape[:2], self.capacity, keys.shape[3])
        start, self.length = self.length, self.length + keys.shape[2]
        self.store[0, :, :, start : self.length] = keys
        self.store[1, :, :, start : self.length] = values
        return self.store[0, :, :, : self.length], self.store[1, :, :, : self.length]

    def select(self, sequences: Tensor) -> None:
        """Keep, repeat or reorder sequences."""
        used = self.store[:, :, :, : self.length].index_select(1, sequences)
        self.length, self.last = 0, self.last[sequences]
        self.extend(used[0], used[1])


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
        queries, keys, values = self.project(x, turns)
        if cache:
            keys, values = cache.extend(keys, values)
        gathered = F.scaled_dot_product_attention(queries, keys, values, mask)  # (B, H, T, D)
        x = x + dropout(F.linear(gathered.transpose(1, 2).flatten(2), self.attended))  # (B, T, W)
        own = norm(x)
        before = cache.last if cache and len(cache.last) else own.roll(1, 1)
        if cache:
            cache.last = own[:, -1:]
        hidden = F.linear(torch.addcmul(own, before * follows, self.shift), self.expand).relu()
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
        visible: Tensor | None = None,  # (B, T, T and what is cached): who may look at whom
        caches: list[Cache] | None = None,
        dropout: Dropout = NO_DROPOUT,
    ) -> Tensor:
        turns = rotations(positions, self.head_size)
        mask = None if visible is None else torch.where(visible, 0.0, -torch.inf)[:, None]
        follows = (positions > 0)[:, :, None].type_as(x)
        x = dropout(norm(x))
        for layer, block in enumerate(self.blocks):
            x = block(x, turns, mask, follows, caches[layer] if caches else None, dropout)
        return norm(x)
