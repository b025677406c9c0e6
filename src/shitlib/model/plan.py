"""From one dial, the minutes, to the size of the model, its batch and its schedule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from shitlib.errors import ShitlibError
from shitlib.model.examples import ABOUT_SHARE, TEASER_SHARE, Row
from shitlib.model.tokeniser import BYTES, MARKS, MAX_TOKENS
from shitlib.transformer import has_bfloat16, usable_threads
from shitlib.transformer.blocks import EXPANSION
from shitlib.transformer.loop import LEGS

Tokens = int | Literal["characters"]

SUBWORDS, MORE_SUBWORDS = 2048, 4096
ENOUGH_FOR_MORE = 1_000_000  # characters
HEAD_SIZE = 32
# Layers and width, smallest first.
SIZES = ((2, 64), (2, 96), (3, 96), (3, 128), (4, 128), (4, 160), (4, 192), (6, 192), (6, 256), (8, 384))
TOKENS_PER_WEIGHT = 4.5
# Nominal operations a second. They pick the size only; the clock sets the number of steps.
SPEEDS = {"cpu": 50e9, "mps": 400e9, "cuda": 2000e9}
BFLOAT16_GAIN = 3
# Past these operations and tokens, a network's update is dear enough to be worth a larger batch.
LONG_RUN, LONG_RUN_TOKENS = 5e13, 5e6
LIMITS = {"context": 2048, "layers": 48, "heads": 64, "width": 2048, "threads": 256}


@dataclass(frozen=True)
class Plan:
    """All that decides the weights, apart from the rows. Pass it to `train` to repeat a run bit for bit."""

    tokens: Tokens
    context: int
    layers: int
    width: int
    heads: int
    batch: int  # lines of `context` tokens in one step
    rate: float
    decay: float
    dropout: float
    splitting: float  # the share of subwords that training shows in two parts
    seed: int
    threads: int
    device: str
    bfloat16: bool
    ends: Sequence[int] = field(repr=False)  # the step at which each leg of the schedule ends

    @property
    def steps(self) -> int:
        return self.ends[-1]


@dataclass(frozen=True)
class Wishes:
    """What the user set by hand. None leaves the choice to `choose`."""

    minutes: float | None = None
    steps: int | None = None
    threads: int | None = None
    context: int | None = None
    layers: int | None = None
    heads: int | None = None
    width: int | None = None
    tokens: Tokens | None = None
    seed: int = 0
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.minutes is not None and self.steps is not None:
            raise ShitlibError("Give either minutes or steps, not both.")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise ShitlibError(f"The minutes must be a positive number, not {self.minutes}.")
        for name, most in {"steps": 10**9, **LIMITS}.items():
            value, least = getattr(self, name), 8 if name == "context" else 1
            if value is not None and not (isinstance(value, int | np.integer) and least <= value <= most):
                raise ShitlibError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
        counted = isinstance(self.tokens, int) and MARKS + BYTES <= self.tokens <= MAX_TOKENS
        if not counted and self.tokens not in (None, "characters"):
            raise ShitlibError(
                f'tokens must be "characters" or a number of subwords from {MARKS + BYTES} to '
                f"{MAX_TOKENS:,}, not {self.tokens!r}."
            )
        if self.width and self.width % (2 * (self.heads or 1)):
            raise ShitlibError(f"A width of {self.width} does not divide into heads of an even size.")
        if self.device not in SPEEDS:
            raise ShitlibError(f"The device must be one of {', '.join(SPEEDS)}, not {self.device!r}.")


def subwords(texts: Sequence[str]) -> int:
    """Longer subwords let the same arithmetic read more, but each must occur often enough to be learnt."""
    return MORE_SUBWORDS if sum(map(len, texts)) >= ENOUGH_FOR_MORE else SUBWORDS


def weights(layers: int, width: int, vocabulary: int) -> int:
    """Those that each token is multiplied by; training costs six operations for each."""
    return layers * (4 + 2 * EXPANSION) * width**2 + vocabulary * width


def even_legs(steps: int) -> list[int]:
    return [round(steps * (leg + 1) / LEGS) for leg in range(LEGS)]


def epoch_tokens(rows: Sequence[Row], context: int) -> float:
    paired = ABOUT_SHARE + TEASER_SHARE
    alone = np.minimum([len(row.headline) + 1 for row in rows], context)
    both = np.minimum(alone + [len(row.teaser) for row in rows], context)
    return float(paired * both.sum() + (1 - paired) * alone.sum())


def most_epochs(epoch: float) -> float:
    """Passes after which a model only learns its rows by heart. A small corpus gets there sooner."""
    return float(np.interp(math.log(epoch), np.log([20_000, 60_000, 500_000]), [7, 9, 22]))


def _context(rows: Sequence[Row], characters: bool) -> int:
    """Room for nearly every headline, and for the first sentences of a teaser."""
    headline = np.quantile([len(row.headline) for row in rows], 0.998) + 2
    pair = np.quantile([len(row.headline) + len(row.teaser) for row in rows], 0.98) + 4
    wanted = max(min(headline, 512), min(pair, 256 if characters else 128), 32)
    return 16 * math.ceil(wanted / 16)


def choose(wishes: Wishes, rows: Sequence[Row], vocabulary: int) -> Plan:
    """The largest model that both the time and the corpus can fill.

    With minutes, `ends` holds upper bounds: no run goes past `most_epochs`.
    """
    context = wishes.context or _context(rows, wishes.tokens == "characters")
    on_cpu = wishes.device == "cpu"
    threads = (wishes.threads or usable_threads()) if on_cpu else 1
    bfloat16 = has_bfloat16(wishes.device)
    speed = SPEEDS[wishes.device] * (BFLOAT16_GAIN if on_cpu and bfloat16 else 1)
    epoch = epoch_tokens(rows, context)
    most = most_epochs(epoch) * epoch
    operations = (wishes.minutes or 0) * 60 * threads * speed
    cpu_tokens = max(
        1024 * min(threads, 2), 512 * threads, 1536 * (operations > LONG_RUN and most > LONG_RUN_TOKENS)
    )
    step_tokens = min(cpu_tokens if on_cpu else 8192, epoch / 16)
    batch = threads * max(round(step_tokens / threads / context), 1)

    def affordable(layers: int, width: int) -> float:
        if wishes.minutes is None:
            return (wishes.steps or 0) * batch * context
        return min(operations / (6 * weights(layers, width, vocabulary)), most)

    filled = [size for size in SIZES if affordable(*size) >= TOKENS_PER_WEIGHT * weights(*size, vocabulary)]
    layers, width = (filled or SIZES[:1])[-1]
    layers = wishes.layers or layers
    width = wishes.width or width + -width % (2 * (wishes.heads or 1))
    heads = wishes.heads or max(n for n in range(1, max(width // HEAD_SIZE, 1) + 1) if width % (2 * n) == 0)
    epochs = affordable(layers, width) / epoch
    return Plan(
        tokens=wishes.tokens or SUBWORDS,
        context=int(context),
        layers=int(layers),
        width=int(width),
        heads=int(heads),
        batch=int(batch),
        rate=1.0,
        # The more often a row is seen, the harder it must be made to learn by heart.
        decay=float(np.interp(epochs, [0, 4, 8], [0.03, 0.12, 0.2])),
        dropout=float(np.interp(epochs, [7, 22], [0, 0.1])),
        splitting=float(np.interp(epochs, [2, 8], [0, 0.1])),
        seed=int(wishes.seed),
        threads=int(threads),
        device=wishes.device,
        bfloat16=bfloat16,
        ends=even_legs(wishes.steps or math.ceil(most / (batch * context))),
    )
