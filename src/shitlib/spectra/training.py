"""Training: fit a reference per instrument, practise on simulated instruments, then calibrate the intervals.

Everything is split by physical sample. Each spectrum is tokenised with a reference that never saw its sample,
and each is judged by the one transformer that never trained on it.
"""

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from tqdm import tqdm

from shitlib.errors import ShitlibError
from shitlib.spectra import instruments, pools, reference, scans
from shitlib.spectra.linear import DOUBTS, View
from shitlib.spectra.model import COVERAGE, SpectrumModel, readable
from shitlib.spectra.network import Network, follow, misfit, untrained
from shitlib.spectra.scans import Table
from shitlib.spectra.tokens import SHAPE, Tokens, stack, tokenise
from shitlib.transformer import Dropout, Loop, torch_threads
from shitlib.transformer.loop import LEGS

STEPS, BATCH = 700, 48
FOLDS, MEMBERS = 6, 3
FEWEST_SAMPLES = 10
MOST_INSTRUMENTS, SPECTRA_EACH = 600, 40  # simulated


@dataclass(frozen=True)
class Practice:
    tokens: Tokens
    target: Tensor
    member: Tensor  # the transformer that must not train on this row


def train(
    wavelengths: Any,
    intensities: Any,
    target: Any,
    samples: Any = None,
    *,
    folder: str | Path | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> SpectrumModel:
    """A model of `target` that reads any grid. With `folder`, it is saved there too.

    Pass one grid and a row of `intensities` per spectrum, or a list of grids and a list of such tables.
    `samples` names the physical sample of each spectrum; without it, equal target values count as one sample.
    """
    steps = STEPS if steps is None else steps
    if steps < 1 or seed < 0:
        raise ShitlibError("Training needs at least one step, and a seed that is not negative.")
    tables = _tables(scans.labelled(wavelengths, intensities, target, samples), named=samples is not None)
    values = np.concatenate([table.target for table in tables])
    centre, spread = float(values.mean()), float(values.std())
    tables = [replace(table, target=(table.target - centre) / spread) for table in tables]
    rng = np.random.default_rng(seed)
    fold_of = _folds(tables, rng)
    extent = min(float(t.wavelengths[0]) for t in tables), max(float(t.wavelengths[-1]) for t in tables)
    # The matrices are so small that further threads only wait for each other.
    with threadpool_limits(1), torch_threads(1):
        plans = [reference.choose(table, fold_of[table.samples]) for table in tables]
        practice = _practice(tables, plans, fold_of, extent, min(MOST_INSTRUMENTS, 3 * FOLDS + steps), rng)
        networks = [_taught(practice, member, steps, seed * MEMBERS + member) for member in range(MEMBERS)]
        size = len({sample for table in tables for sample in table.samples})
        heeded, widths = _calibrate(practice, networks, size)
        references = [reference.fit(table, plan) for table, plan in zip(tables, plans, strict=True)]
    facts = {"samples": size, "steps": steps, "seed": seed, "heeded": heeded}
    model = SpectrumModel(references, networks, extent, centre, spread, widths, facts)
    if folder is not None:
        model.save(folder)
    return model


def _tables(given: list[Table], named: bool) -> list[Table]:
    if len({value for table in given for value in table.target}) < 2:
        raise ShitlibError("All spectra have the same target value, so there is nothing to learn.")
    if not named and len({sample for table in given for sample in table.samples}) < FEWEST_SAMPLES:
        # A few prepared concentrations: equal values are no sign of repeat scans here.
        numbers = itertools.count()
        given = [replace(t, samples=np.fromiter(numbers, np.intp, len(t.target))) for t in given]
    tables, unused = pools.by_instrument(given, FEWEST_SAMPLES)
    if not tables:
        raise ShitlibError(
            f"Training needs at least {FEWEST_SAMPLES} samples with a target value on about the same range "
            f"of wavelengths; the most on one grid are {max(table.size for table in given)}."
        )
    if unused:
        warnings.warn(f"{unused} spectra are left out: too few others cover their range.", stacklevel=3)
    return tables


def _folds(tables: list[Table], rng: np.random.Generator) -> Any:
    """The fold of each sample. They are dealt out in turn, so every table has some in several folds."""
    fold_of = np.full(1 + max(table.samples.max() for table in tables), -1)
    turn = itertools.cycle(range(FOLDS))
    for table in sorted(tables, key=lambda table: table.size):
        for sample in rng.permutation(np.unique(table.samples)):
            if fold_of[sample] < 0:
                fold_of[sample] = next(turn)
    return fold_of


def _practice(
    tables: list[Table],
    plans: list[reference.Plan],
    fold_of: Any,
    extent: tuple[float, float],
    simulated: int,
    rng: np.random.Generator,
) -> Practice:
    parts, targets, members = [], [], []
    bar = tqdm(total=simulated // FOLDS * FOLDS, desc="simulating instruments", delay=3, mininterval=1)
    for fold in range(FOLDS):
        held = {at: np.flatnonzero(fold_of[t.samples] == fold) for at, t in enumerate(tables)}
        known = [
            reference.fit(t.only(fold_of[t.samples] != fold), p) for t, p in zip(tables, plans, strict=True)
        ]
        turns = itertools.cycle(rng.permutation([at for at, rows in held.items() if len(rows)]))
        for at in itertools.islice(turns, simulated // FOLDS):
            seen = instruments.simulate(tables[at].only(rng.choice(held[at], SPECTRA_EACH)), rng)
            # Now and then another instrument's reference reads them: no simulation is that realistic.
            others = readable(known, seen.wavelengths) if rng.random() < 0.2 else []
            reader = others[rng.integers(len(others))] if others else known[at]
            parts.append(tokenise(View(reader, seen.wavelengths), seen.intensities, extent))
            targets.append(torch.from_numpy(seen.target).float())
            members.append(torch.full([SPECTRA_EACH], fold % MEMBERS))
            bar.update()
    bar.close()
    return Practice(stack(parts), torch.cat(targets), torch.cat(members))


def _taught(practice: Practice, member: int, steps: int, seed: int) -> Network:
    network, rng = untrained(seed), np.random.default_rng(seed)
    allowed = np.flatnonzero(practice.member != member)

    def batches() -> Iterator[list[Tensor]]:
        while True:
            yield [torch.from_numpy(rng.choice(allowed, BATCH))]

    def loss(rows: Tensor, generator: torch.Generator) -> Tensor:
        tokens = practice.tokens[rows]
        # Noise on the bands' shapes makes it hard to recognise a sample and recite its value.
        shapes = tokens.bands[..., :SHAPE]
        shapes += 0.6 * torch.randn(shapes.shape, generator=generator)
        shapes += 0.6 * torch.randn(len(rows), 1, 1, generator=generator)
        return misfit(tokens, network(tokens, Dropout(0.1, generator)), practice.target[rows])

    Loop(network.rules(), loss, seed=seed).run(batches(), [steps * (leg + 1) // LEGS for leg in range(LEGS)])
    return network


@torch.no_grad()
def _calibrate(practice: Practice, networks: list[Network], samples: int) -> tuple[list[float], list[float]]:
    """Heed each kind of advice as far as it helps on unseen samples, then find the intervals' widths."""
    tokens, target = practice.tokens, practice.target
    advice = torch.empty(len(target), len(DOUBTS) + 2)
    for member, network in enumerate(networks):
        for rows in torch.nonzero(practice.member == member)[:, 0].split(1024):
            advice[rows] = network(tokens[rows])

    def spread_out(shares: tuple[float, ...]) -> Tensor:
        return torch.tensor([shares[0]] * len(DOUBTS) + list(shares[1:]))

    choices = itertools.product([0.0, 0.25, 0.5, 0.75, 1.0], repeat=3)
    heeded = min(choices, key=lambda shares: float(misfit(tokens, advice * spread_out(shares), target)))
    for network in networks:
        network.head.mul_(spread_out(heeded)[:, None])
    value, scale = follow(tokens, advice * spread_out(heeded))
    scores = (value - target).abs() / scale
    # Conformal prediction: with few samples, a higher quantile of theirs covers the next one.
    level = min(COVERAGE * (samples + 1) / samples, 0.99)
    classes = (scores[tokens.foreign == foreign] for foreign in (False, True))
    return list(heeded), [float((own if len(own) >= 200 else scores).quantile(level)) for own in classes]
