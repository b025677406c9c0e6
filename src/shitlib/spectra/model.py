"""The trained model: it predicts from any grid, adapts to an instrument, and shows where it looks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.stats import t as student
from threadpoolctl import threadpool_limits

from shitlib.errors import ShitlibError
from shitlib.spectra import linear, pools, scans, storage
from shitlib.spectra.adapting import carried_over
from shitlib.spectra.linear import View
from shitlib.spectra.network import Network, follow
from shitlib.spectra.reference import Reference
from shitlib.spectra.scans import FEWEST_POINTS, Floats, Table
from shitlib.spectra.tokens import BANDS, tokenise
from shitlib.transformer import torch_threads

COVERAGE = 0.9
LEAST_OVERLAP = 0.25
CHUNK = 2048
ADAPTING_FOLDS = 10


def readable(references: list[Reference], grid: Floats) -> list[Reference]:
    """The references that share enough wavelengths with `grid`; the grid's own, if it has one."""
    own = [known for known in references if np.array_equal(known.wavelengths, grid)]
    return own or [
        known
        for known in references
        if scans.overlap(grid, known.wavelengths) >= LEAST_OVERLAP
        and linear.shared(known, grid).sum() >= FEWEST_POINTS
    ]


@dataclass(frozen=True, repr=False)
class SpectrumModel:
    references: list[Reference]
    networks: list[Network]
    extent: tuple[float, float]  # the wavelengths that the bands divide among them
    centre: float  # the target's mean and standard deviation
    spread: float
    widths: list[float]  # half an interval over the error's scale: for a known instrument, and a foreign one
    facts: dict[str, Any]

    def __repr__(self) -> str:
        return f"SpectrumModel({self.extent[0]:g} to {self.extent[1]:g}, {self.facts['samples']} samples)"

    def predict(
        self, wavelengths: Any, intensities: Any, samples: Any = None, *, transformer: bool = True
    ) -> pd.DataFrame:
        """`value`, and `low` and `high` of a 90% interval, for each spectrum. Rows do not affect each other.

        Only with `samples` they do: each scan then gets the mean over its sample's scans.
        Without `transformer`, the linear path alone gives the value.
        """
        given = scans.gather(wavelengths, intensities)
        readers = [self._readers(part.wavelengths) for part in given]
        found = np.empty((scans.count(given), 2))
        with threadpool_limits(1), torch_threads(1):
            for part, known in zip(given, readers, strict=True):
                options = np.array(
                    [self._read(r, part.wavelengths, part.intensities, transformer) for r in known]
                )
                found[part.rows] = options[options[..., 1].argmin(0), np.arange(len(part.rows))]
        if samples is not None:
            found = (
                pd.DataFrame(found)
                .groupby(scans.sample_numbers(samples, len(found)))
                .transform("mean")
                .values
            )
        value, half = self.centre + self.spread * found[:, 0], self.spread * found[:, 1]
        index = intensities.index if isinstance(intensities, pd.DataFrame) else None
        return pd.DataFrame({"value": value, "low": value - half, "high": value + half}, index=index)

    def reads(self, wavelengths: Any) -> bool:
        """Whether this grid overlaps enough with the known ones, so that `predict` will not refuse it."""
        grid = scans.gather(wavelengths, wavelengths)[0].wavelengths
        return bool(readable(self.references, grid))

    def _readers(self, grid: Floats) -> list[Reference]:
        if found := readable(self.references, grid):
            return found
        best = max(self.references, key=lambda known: scans.overlap(grid, known.wavelengths))
        raise ShitlibError(
            f"A spectrum from {grid[0]:g} to {grid[-1]:g} overlaps too little with the wavelengths that the "
            f"model knows ({best.wavelengths[0]:g} to {best.wavelengths[-1]:g}): it covers "
            f"{scans.overlap(grid, best.wavelengths):.0%} of them with {linear.shared(best, grid).sum()} "
            f"points, and needs {LEAST_OVERLAP:.0%} and {FEWEST_POINTS}; check that the units are the same."
        )

    @torch.no_grad()
    def _read(self, reference: Reference, grid: Floats, spectra: Floats, transformer: bool = True) -> Floats:
        """(N, 2): the standardised value, and half its interval."""
        view, parts = View(reference, grid), []
        for start in range(0, len(spectra), CHUNK):
            tokens = tokenise(view, spectra[start : start + CHUNK], self.extent)
            value, scale = follow(tokens, torch.stack([network(tokens) for network in self.networks]).mean(0))
            half = scale * torch.tensor(self.widths)[tokens.foreign.long()]
            parts.append(torch.stack([value if transformer else tokens.value, half], 1))
        return torch.cat(parts).double().numpy()

    def adapt(self, wavelengths: Any, intensities: Any, target: Any, samples: Any = None) -> "SpectrumModel":
        """A new model for the instrument that measured these labelled spectra. This one stays as it is."""
        tables, unused = pools.by_instrument(
            scans.labelled(wavelengths, intensities, target, samples), 1, most=1
        )
        if unused:
            raise ShitlibError("These spectra cover different ranges; adapt to one instrument at a time.")
        table = replace(tables[0], target=(tables[0].target - self.centre) / self.spread)
        with threadpool_limits(1), torch_threads(1):
            # An instrument that sees the most of the new one's wavelengths has the most to pass on.
            old = max(
                self._readers(table.wavelengths), key=lambda r: linear.shared(r, table.wavelengths).sum()
            )
            plain = replace(self, references=[carried_over(old, table)], widths=[1.0, 1.0])
            width = plain._width_after_adapting(old, table, self.widths[0])
        return replace(plain, widths=[width, width], facts={**self.facts, "adapted_with": table.size})

    def _width_after_adapting(self, old: Reference, table: Table, before: float) -> float:
        """Adapt without each sample in turn, and see how far off it is. The old width counts as one more."""
        squares = [(before / student.ppf((1 + COVERAGE) / 2, 30)) ** 2]
        numbers = pd.factorize(table.samples)[0]
        for fold in range(min(table.size, ADAPTING_FOLDS) if table.size > 1 else 0):
            held = numbers % ADAPTING_FOLDS == fold
            found = self._read(
                carried_over(old, table.only(~held)), table.wavelengths, table.intensities[held]
            )
            misses = pd.Series(((found[:, 0] - table.target[held]) / found[:, 1]) ** 2)
            squares += misses.groupby(numbers[held]).mean().tolist()
        return float(student.ppf((1 + COVERAGE) / 2, len(squares)) * np.sqrt(np.mean(squares)))

    @torch.no_grad()
    def looks(self, wavelengths: Any, intensities: Any) -> pd.DataFrame:
        """Per band: the transformer's `attention`, and the values' `change` (RMS) if it is left out."""
        part = max(scans.gather(wavelengths, intensities), key=lambda part: len(part.rows))
        grid, spectra = part.wavelengths, part.intensities[:CHUNK]
        known, edges = self._readers(grid)[0], np.linspace(*self.extent, BANDS + 1)
        with threadpool_limits(1), torch_threads(1):
            tokens = tokenise(View(known, grid), spectra, self.extent)
            attention = torch.stack([network.attention(tokens) for network in self.networks]).mean((0, 1))
            whole, rows = self._read(known, grid, spectra)[:, 0], []
            for band, share in zip(tokens.positions[0].tolist(), attention.tolist(), strict=True):
                kept = (grid < edges[band - 1]) | (grid > edges[band])
                change = self._read(known, grid[kept], spectra[:, kept])[:, 0] - whole
                rows.append((edges[band - 1], edges[band], share, self.spread * np.sqrt((change**2).mean())))
        return pd.DataFrame(rows, columns=["start", "end", "attention", "change"])

    def save(self, folder: str | Path) -> None:
        about = {name: getattr(self, name) for name in ("extent", "centre", "spread", "widths", "facts")}
        storage.write(Path(folder).expanduser(), self.references, self.networks, about)


def load(folder: str | Path) -> SpectrumModel:
    """The model that `train` or `save` left in `folder`. It needs nothing else."""
    references, networks, about = storage.read(Path(folder).expanduser())
    return SpectrumModel(references, networks, **{**about, "extent": tuple(about["extent"])})
