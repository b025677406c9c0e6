"""What the network has read so far. Texts that begin alike share a branch, which is read only once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor

ROOT = -1
KEY, VALUE, OWN = range(3)

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


class Tree:
    """A node per token: the node before it, and what each block needs to remember of it."""

    def __init__(self, layers: int, width: int, capacity: int, bfloat16: bool = False) -> None:
        self.parents = np.empty(0, np.int64)
        # numpy lacks bfloat16, so it holds the bare bits. Unlike torch, it asks for large memory pages.
        self.memory = np.empty((layers, capacity, 3, width), np.uint16 if bfloat16 else np.float32)
        self.bfloat16 = bfloat16

    @staticmethod
    def node_bytes(layers: int, width: int, bfloat16: bool) -> int:
        return layers * 3 * width * (2 if bfloat16 else 4)

    def clear(self) -> None:
        self.parents = self.parents[:0]

    def grow(self, parents: NDArray[np.int64]) -> NDArray[np.int64]:
        """A new node under each of `parents`."""
        before, self.parents = len(self.parents), np.append(self.parents, parents)
        layers, capacity, *rest = self.memory.shape
        if len(self.parents) > capacity:
            kept, self.memory = (
                self.memory,
                np.empty((layers, 2 * len(self.parents), *rest), self.memory.dtype),
            )
            self.memory[:, :before] = kept[:, :before]
        return np.arange(before, len(self.parents))

    def caches(self, nodes: NDArray[np.int64]) -> list["_Cache"]:
        """For reading consecutive nodes. Their ancestors must have been read, or be among them."""
        numbers = torch.from_numpy(self.memory).view(torch.bfloat16 if self.bfloat16 else torch.float32)
        span = slice(nodes[0], nodes[-1] + 1)
        return [_Cache(*layer, self.parents, span) for layer in zip(self.memory, numbers, strict=True)]


@dataclass
class _Cache:
    bits: NDArray[Any]
    memory: Tensor  # the same, as numbers
    parents: NDArray[np.int64]
    nodes: slice

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        _, heads, _, size = queries.shape
        new = self.memory[self.nodes].unflatten(2, (heads, size))
        new[:, KEY], new[:, VALUE] = keys[:, :, 0], values[:, :, 0]
        asked = (queries[:, :, 0].float() * size**-0.5).contiguous().numpy()
        gathered = _attend(asked, self.bits.reshape(-1, 3, heads, size), self.parents, self.nodes.start)
        return torch.from_numpy(gathered)[:, :, None].type_as(queries)

    def before(self, own: Tensor) -> Tensor:
        self.memory[self.nodes, OWN] = own[:, 0]
        parents = torch.from_numpy(self.parents[self.nodes].clip(0))
        return self.memory[:, OWN].index_select(0, parents)[:, None].type_as(own)


@compiled
def _number(stored: Any) -> np.float32:
    """A bfloat16 is the upper half of a float32."""
    if isinstance(stored, np.float32):
        return stored
    return np.uint32(np.uint32(stored) << 16).view(np.float32)


@compiled
def _attend(
    queries: NDArray[np.float32], memory: NDArray[Any], parents: NDArray[np.int64], first: int
) -> NDArray[np.float32]:
    """Attention of each new node to itself and its ancestors, read where they lie instead of copied out."""
    count, heads, size = queries.shape
    gathered = np.zeros_like(queries)
    line, shares = np.empty(len(parents), np.uint64), np.empty((len(parents), heads), np.float32)
    for row in range(count):
        node, length = first + row, 0
        while node != ROOT:
            line[length], node, length = node, parents[node], length + 1
        for place in range(length):
            for head in range(heads):
                query, key, affinity = queries[row, head], memory[line[place], KEY, head], np.float32(0)
                for at in range(size):
                    affinity += query[at] * _number(key[at])
                shares[place, head] = affinity
        for head in range(heads):
            highest, total = shares[0, head], np.float32(0)
            for place in range(length):
                highest = max(highest, shares[place, head])
            for place in range(length):
                shares[place, head] = np.exp(shares[place, head] - highest)
                total += shares[place, head]
            for place in range(length):
                shares[place, head] /= total
        for place in range(length):
            for head in range(heads):
                mixed, value, share = (
                    gathered[row, head],
                    memory[line[place], VALUE, head],
                    shares[place, head],
                )
                for at in range(size):
                    mixed[at] += share * _number(value[at])
    return gathered
