"""The transformer's blocks, its optimiser and its training loop. Nothing here knows about text."""

from shitlib.transformer.blocks import Cache, Dropout, Transformer, norm
from shitlib.transformer.hardware import best_device, has_bfloat16, torch_threads, usable_threads
from shitlib.transformer.loop import Loop, Progress
from shitlib.transformer.optimiser import Adam, Muon, Rule

__all__ = [
    "Adam",
    "Cache",
    "Dropout",
    "Loop",
    "Muon",
    "Progress",
    "Rule",
    "Transformer",
    "best_device",
    "has_bfloat16",
    "norm",
    "torch_threads",
    "usable_threads",
]
