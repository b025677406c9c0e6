"""Spectra as users pass them, checked and sorted by the grid that they were measured on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shitlib.errors import ShitlibError

Floats = NDArray[np.float64]
MOST_POINTS = 1024  # neighbours on a finer grid are averaged
FEWEST_POINTS = 6


@dataclass(frozen=True)
class Scans:
    """Spectra on one ascending grid, without gaps. `rows` are their positions in the user's input."""

    wavelengths: Floats
    intensities: Floats
    rows: NDArray[np.intp]

    def only(self, chosen: NDArray[Any]) -> "Scans":
        return replace(self, intensities=self.intensities[chosen], rows=self.rows[chosen])


@dataclass(frozen=True)
class Table:
    """Labelled spectra on one grid. Repeat scans have the same entry in `samples`."""

    wavelengths: Floats
    intensities: Floats
    target: Floats
    samples: NDArray[Any]

    def only(self, rows: NDArray[Any]) -> "Table":
        return Table(self.wavelengths, self.intensities[rows], self.target[rows], self.samples[rows])

    def seen_as(self, wavelengths: Floats, intensities: Floats) -> "Table":
        return replace(self, wavelengths=wavelengths, intensities=intensities)

    @property
    def size(self) -> int:
        """The number of physical samples."""
        return len(pd.unique(self.samples))


def numbers(values: Any, name: str) -> Floats:
    try:
        if isinstance(values, pd.DataFrame | pd.Series):
            return values.to_numpy(float, na_value=np.nan)
        return np.ma.filled(np.ma.asarray(values, float), np.nan)
    except (TypeError, ValueError):
        raise ShitlibError(f"The {name} must be numbers, in rows of equal length.") from None


def _is_nested(values: Any) -> bool:
    listed = isinstance(values, list | tuple | pd.Series) or (isinstance(values, np.ndarray) and values.ndim)
    return bool(listed and len(values) and np.ndim(next(iter(values))))


def gather(wavelengths: Any, intensities: Any) -> list[Scans]:
    """One grid with its spectra, or a list of grids with a list of the same length. NaN is a gap."""
    if not _is_nested(wavelengths):
        wavelengths, intensities = [wavelengths], [intensities]
    elif not hasattr(intensities, "__len__") or len(wavelengths) != len(intensities):
        raise ShitlibError(f"{len(wavelengths)} grids need a list of as many spectra or tables of spectra.")
    found: dict[bytes, list[tuple[Floats, int]]] = {}
    tables = intensities.to_numpy() if isinstance(intensities, pd.DataFrame) else intensities
    pairs = (_checked(grid, table) for grid, table in zip(wavelengths, tables, strict=True))
    for row, (grid, spectrum) in enumerate((grid, spectrum) for grid, table in pairs for spectrum in table):
        measured = np.isfinite(spectrum)
        if measured.sum() < FEWEST_POINTS:
            raise ShitlibError(
                f"Spectrum {row + 1} has {measured.sum()} measured points; it needs {FEWEST_POINTS}."
            )
        if not np.ptp(spectrum[measured]):
            raise ShitlibError(f"Spectrum {row + 1} is flat: it has the same intensity at every wavelength.")
        found.setdefault(grid[measured].tobytes(), []).append((spectrum[measured], row))
    return [_tidy(np.frombuffer(grid), *zip(*listed, strict=True)) for grid, listed in found.items()]


def _checked(wavelengths: Any, intensities: Any) -> tuple[Floats, Floats]:
    grid, table = numbers(wavelengths, "wavelengths"), np.atleast_2d(numbers(intensities, "intensities"))
    if grid.ndim != 1 or not np.isfinite(grid).all():
        raise ShitlibError("The wavelengths must be a row of numbers, none of them missing.")
    if table.shape[1:] != grid.shape:
        raise ShitlibError(
            f"There are {len(grid)} wavelengths, but the intensities have the shape {table.shape}; "
            "they need a row per spectrum and a column per wavelength."
        )
    if (abs(table[np.isfinite(table)]) > 1e100).any():
        raise ShitlibError("An intensity exceeds 1e100; if that marks a missing value, write NaN instead.")
    order = grid.argsort(kind="stable")
    return grid[order], table[:, order]


def _tidy(grid: Floats, spectra: Sequence[Floats], rows: Sequence[int]) -> Scans:
    """Average where a wavelength repeats, as at the joint of two detectors, or the grid is very fine."""
    starts = np.unique(grid, return_index=True)[1]
    if len(starts) < FEWEST_POINTS:
        raise ShitlibError(f"A spectrum needs at least {FEWEST_POINTS} different wavelengths.")
    starts = starts[:: -(-len(starts) // MOST_POINTS)]
    return Scans(pool(grid, starts), pool(np.array(spectra), starts), np.array(rows))


def pool(values: Floats, starts: NDArray[np.intp]) -> Floats:
    """The mean of each run of columns."""
    return np.add.reduceat(values, starts, axis=-1) / np.diff(starts, append=values.shape[-1])


def count(scans: Sequence[Scans]) -> int:
    return sum(len(part.rows) for part in scans)


def per_spectrum(values: Any, spectra: int, name: str) -> NDArray[Any]:
    """One value per spectrum, also from a list that has a part for each grid."""
    parts = list(values) if _is_nested(values) else [values]
    flat = np.concatenate([np.asarray(part, object).ravel() for part in parts])
    if len(flat) != spectra:
        raise ShitlibError(f"There are {spectra} spectra but {len(flat)} {name}; each needs one.")
    return flat


def sample_numbers(samples: Any, spectra: int) -> NDArray[np.intp]:
    """Equal names get equal numbers, from 0."""
    names = pd.Series(per_spectrum(samples, spectra, "sample names"))
    if names.isna().any():
        raise ShitlibError(f"Spectrum {names.isna().argmax() + 1} has no sample name.")
    return pd.factorize(names)[0]


def labelled(wavelengths: Any, intensities: Any, target: Any, samples: Any) -> list[Table]:
    """A table per grid, of the spectra that have a target value. Samples are numbered from 0."""
    scans = gather(wavelengths, intensities)
    values = numbers(pd.Series(per_spectrum(target, count(scans), "target values")), "target values")
    known = np.isfinite(values)
    if not known.any():
        raise ShitlibError("No spectrum has a target value.")
    # Without names, equal values are taken for repeat scans: keeping too much together flatters nothing.
    groups = pd.factorize(values)[0] if samples is None else sample_numbers(samples, len(values))
    parts = (part.only(known[part.rows]) for part in scans if known[part.rows].any())
    return [Table(p.wavelengths, p.intensities, values[p.rows], groups[p.rows]) for p in parts]


def spacing(grid: Floats) -> float:
    return float(np.median(np.diff(grid)))


def covers(grid: Floats, wavelengths: Floats, gap: int = 3) -> NDArray[np.bool_]:
    """Which of `wavelengths` lie on the stretches that `grid` measures, with no hole of `gap` steps."""
    step, span = spacing(grid), grid[-1] - grid[0]
    after = grid.searchsorted(wavelengths).clip(1, len(grid) - 1)
    below, above = wavelengths - grid[after - 1], grid[after] - wavelengths
    bridged = (below >= 0) & (above >= 0) & (below + above <= gap * max(step, span / 120))
    return bridged | (np.minimum(abs(below), abs(above)) <= step / 2)


def overlap(grid: Floats, known: Floats) -> float:
    """The share of the wavelengths in `known` that `grid` measures too."""
    return float(covers(grid, known, gap=8).mean())


def bell(distances: Floats, width: float) -> Floats:
    # The floor keeps denormal numbers, which are slow, out of later products.
    return np.exp(np.maximum(-0.5 * (distances / width) ** 2, -50))


def line_shapes(grid: Floats, centres: Floats, sigma: float, box: bool = False) -> Floats:
    """A Gaussian or rectangular line shape around each of `centres`, as weights on `grid` with sum one."""
    distances = abs(centres[:, None] - grid)
    nearest = distances.min(1, keepdims=True)
    if box:
        weights = ((np.maximum(3**0.5 * sigma, nearest) - distances) / spacing(grid) + 0.5).clip(0, 1)
    else:
        weights = bell(np.sqrt(distances**2 - nearest**2), sigma)
    return weights / weights.sum(1, keepdims=True)
