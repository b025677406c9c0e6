"""The transformer's blocks, its optimiser and its training loop. Nothing here knows about text."""

from shitlib.transformer.blocks import Cache, Dropout, Transformer, norm
from shitlib.transformer.loop import Loop, Progress, best_device, torch_threads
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
    "norm",
    "torch_threads",
]
