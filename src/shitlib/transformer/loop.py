"""The training loop: it ends on time, uses every thread, survives a kill and can be repeated exactly."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from tqdm import tqdm

from shitlib import store
from shitlib.errors import ShitlibError
from shitlib.transformer.hardware import precision, workers
from shitlib.transformer.optimiser import Rule

LEGS = 100
WARM_UP_STEPS = 10
DECAYING_SHARE = 0.7
CHECKPOINT_SECONDS = 30.0


@dataclass
class Progress:
    """A run has `LEGS` legs, each at one learning rate. The clock decides only where they end."""

    step: int = 0
    seconds: float = 0.0
    ends: list[int] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)  # a running mean, at the end of each leg
    loss: float = math.nan


@dataclass
class Loop:
    """`loss(shard, generator)` is differentiated for each shard of a batch on a thread of its own."""

    rules: Sequence[Rule]
    loss: Callable[[Any, torch.Generator], Tensor]
    threads: int = 1
    seed: int = 0
    checkpoint: Path | None = None
    identity: str = ""  # a checkpoint of any other data or settings is not resumed
    quiet: bool = False
    bfloat16: bool = False  # for products only; weights and their updates keep 32 bits
    progress: Progress = field(default_factory=Progress)

    def run(
        self,
        batches: Iterator[Sequence[Any]],
        ends: Sequence[int],
        time_allowed: Callable[[], float] = lambda: math.inf,
        after_leg: Callable[[Progress], None] = lambda progress: None,
    ) -> Progress:
        """Train until each leg reaches its step in `ends` or its share of the seconds allowed."""
        self._resume()
        progress = self.progress
        batches = islice(batches, progress.step, None)
        saved = time.perf_counter()
        started = saved - progress.seconds
        layout = "training {percentage:3.0f}% {bar} {elapsed}, {remaining} left{postfix}"
        pace = {"delay": 3, "mininterval": 1, "miniters": 0, "smoothing": 0}
        bar = tqdm(total=LEGS, initial=len(progress.ends), bar_format=layout, disable=self.quiet, **pace)
        with workers(self.threads) as pool, bar:
            while (leg := len(progress.ends)) < LEGS:
                on_time = progress.seconds < time_allowed() * (leg + 1) / LEGS
                if progress.step < ends[leg] and (on_time or progress.step < WARM_UP_STEPS):
                    self._step(pool, next(batches), min(1, (1 - (leg + 0.5) / LEGS) / DECAYING_SHARE))
                    bar.set_postfix_str(f"step {progress.step:,}, loss {progress.loss:.3f}", refresh=False)
                    bar.update(0)
                else:
                    progress.ends.append(progress.step)
                    progress.losses.append(progress.loss)
                    after_leg(progress)
                    bar.update()
                progress.seconds = time.perf_counter() - started
                if time.perf_counter() - saved > CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.perf_counter()
        return progress

    def _step(self, pool: ThreadPoolExecutor, shards: Sequence[Any], scale: float) -> None:
        step = self.progress.step + 1
        weights = [rule.weight for rule in self.rules]
        device = weights[0].device

        def differentiate(number: int) -> tuple[float, tuple[Tensor, ...]]:
            generator = torch.Generator(device).manual_seed(hash((self.seed, step, number)) % 2**63)
            with precision(device.type, self.bfloat16):
                loss = self.loss(shards[number], generator)
            return loss.item(), torch.autograd.grad(loss, weights)

        losses, gradients = zip(*pool.map(differentiate, range(len(shards))), strict=True)
        loss = sum(losses) / len(losses)
        if not math.isfinite(loss):
            raise ShitlibError(f"Training diverged at step {step}; try another seed or a smaller model.")

        @torch.no_grad()
        def update(first: int) -> None:
            for index in order[first :: self.threads]:
                # Every rule ignores the size of a gradient, so a sum serves as well as a mean.
                own, *others = (gradient[index] for gradient in gradients)
                with precision(device.type, self.bfloat16):
                    self.rules[index].update(sum(others, own), step, scale * min(1, step / WARM_UP_STEPS))

        order = sorted(range(len(weights)), key=lambda index: weights[index].numel())
        list(pool.map(update, range(self.threads)))
        self.progress.loss = loss if step == 1 else 0.95 * self.progress.loss + 0.05 * loss
        self.progress.step = step

    def _tensors(self) -> dict[str, Tensor]:
        every = (tensor for rule in self.rules for tensor in (rule.weight, *rule.state))
        return {str(number): tensor.detach() for number, tensor in enumerate(every)}

    def _save(self) -> None:
        if self.checkpoint:
            facts = {"identity": self.identity, "progress": json.dumps(asdict(self.progress))}
            with store.atomic(self.checkpoint) as scratch:
                save_file(self._tensors(), scratch, facts)

    def _resume(self) -> None:
        if not (self.checkpoint and self.checkpoint.exists()):
            return
        try:
            with safe_open(self.checkpoint, "pt") as file:
                if (file.metadata() or {}).get("identity") == self.identity:
                    self.progress = Progress(**json.loads(file.metadata()["progress"]))
                    for name, tensor in self._tensors().items():
                        tensor.copy_(file.get_tensor(name))
                    tqdm.write(f"Resuming at step {self.progress.step:,}.", file=sys.stderr)
        except SafetensorError:
            raise ShitlibError(f"{self.checkpoint} is damaged; delete it to train afresh.") from None
