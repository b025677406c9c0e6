"""Devices, threads and the precision of products."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch
from torch import Tensor

from shitlib import machine

MAX_THREADS = 8


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def usable_threads() -> int:
    return min(machine.cores(), MAX_THREADS)


def has_bfloat16(device: str) -> bool:
    """Whether the hardware multiplies 16-bit numbers itself. Emulated, they are many times slower."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def precision(device: str, bfloat16: bool) -> torch.autocast:
    return torch.autocast(device if bfloat16 else "cpu", torch.bfloat16, enabled=bfloat16)


def narrowed(x: Tensor) -> Tensor:
    """`x` in the precision of products, so that a processor need not convert it before each one."""
    return x.bfloat16() if x.is_cpu and torch.is_autocast_enabled("cpu") else x


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that each take a part of a batch. At these sizes that beats sharing each product."""
    with torch_threads(1), ThreadPoolExecutor(count, initializer=_prepare_thread) as pool:
        yield pool


def _prepare_thread() -> None:
    torch.set_num_threads(1)
    # Vanishing probabilities would otherwise slow each product they enter many times over.
    torch.set_flush_denormal(True)
