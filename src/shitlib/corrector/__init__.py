"""A small German corrector that trains from scratch on a CPU, and the proof of what its data is worth."""

from importlib.util import find_spec

from shitlib.errors import ShitlibError

if find_spec("lightgbm") is None:
    raise ShitlibError("The corrector needs LightGBM: install shitlib with its extra `corrector`.")

from shitlib.corrector.comparing import compare, evaluate, unchanged
from shitlib.corrector.model import Corrector
from shitlib.corrector.rebuilding import rebuild
from shitlib.corrector.scoring import Score, score
from shitlib.corrector.storage import load, save
from shitlib.corrector.training import INGREDIENTS, Workshop, train

__all__ = [
    "INGREDIENTS",
    "Corrector",
    "Score",
    "Workshop",
    "compare",
    "evaluate",
    "load",
    "rebuild",
    "save",
    "score",
    "train",
    "unchanged",
]
