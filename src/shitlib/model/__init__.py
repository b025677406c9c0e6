"""Train a Shitifier, load it, and ask it for headlines."""

from shitlib.model.plan import Plan
from shitlib.model.shitifier import NOTICE, Shitifier
from shitlib.model.storage import load
from shitlib.model.training import fine_tune, train

__all__ = ["NOTICE", "Plan", "Shitifier", "fine_tune", "load", "train"]
