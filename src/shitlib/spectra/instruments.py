"""Simulated spectrometers: what another instrument would have measured of the same samples."""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import make_interp_spline

from shitlib.spectra import linear
from shitlib.spectra.scans import Floats, Table, bell, covers, line_shapes, spacing

SIGMAS_PER_WIDTH = 2.355  # a Gaussian's full width at half its height
COARSEST = 28


def coarser(table: Table, factor: int) -> Table:
    """Every `factor`th wavelength, through a Gaussian line that is as wide as the new spacing."""
    grid = table.wavelengths
    centres, sigma = grid[factor // 2 :: factor], factor * spacing(grid) / SIGMAS_PER_WIDTH
    return table if factor == 1 else table.seen_as(centres, _measure(table, centres, sigma))


def resolutions(table: Table) -> dict[str, Table]:
    """From full resolution down to a sixteenth, as far as about eight points are left."""
    factors = [factor for factor in (2, 4, 8, 16) if len(table.wavelengths) >= 7.5 * factor]
    return {"full": table, **{f"1/{factor}": coarser(table, factor) for factor in factors}}


def middle(table: Table, share: float) -> Table:
    """The middle `share` of the range."""
    grid = table.wavelengths
    kept = abs(grid - (grid[0] + grid[-1]) / 2) <= share * (grid[-1] - grid[0]) / 2
    return table.seen_as(grid[kept], table.intensities[:, kept])


def _measure(table: Table, centres: Floats, sigma: float, box: bool = False) -> Floats:
    grid, spectra = table.wavelengths, table.intensities
    if sigma > 0.8 * spacing(grid):
        return spectra @ line_shapes(grid, centres, sigma, box).T
    if sigma:
        spectra = spectra @ line_shapes(grid, grid, sigma, box).T
    return make_interp_spline(grid, spectra, axis=1)(centres)


def _between(rng: Generator, low: float, high: float, size: tuple[int, ...] = ()) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def _random_grid(grid: Floats, rng: Generator) -> tuple[Floats, float]:
    """Wavelengths, and the width of the line shape."""
    centres, sigma, span = grid, 0.0, grid[-1] - grid[0]
    if rng.random() < 0.55:
        step = spacing(grid) * _between(rng, 1, max(1, min(COARSEST, len(grid) / 8)))
        steps = step * (1 + rng.choice([0, 0, 0.3, 0.9]) * rng.uniform(-1, 1, int(1.5 * span / step) + 2))
        centres = grid[0] + steps.cumsum() - rng.random() * steps[0]
        centres = centres[(centres <= grid[-1]) & covers(grid, centres)]
        sigma = float((rng.random() < 0.85) * step / SIGMAS_PER_WIDTH * _between(rng, 0.6, 2.5))
    elif rng.random() < 0.15:
        sigma = float(span * _between(rng, 0.002, 0.02))
    kept = np.ones(len(centres), bool)
    if rng.random() < 0.35:
        share = 1 - 0.72 * rng.random() ** 1.5
        start = grid[0] + rng.random() * (1 - share) * span
        kept &= (centres >= start) & (centres <= start + share * span)
    for _ in range(rng.choice([0, 1, 3], p=[0.75, 0.18, 0.07])):
        kept &= abs(centres - rng.uniform(grid[0], grid[-1])) > rng.uniform(0.01, 0.08) * span
    return (centres[kept], min(sigma, span / 14)) if kept.sum() >= 8 else (grid, 0.0)


def _drifted(spectra: Floats, grid: Floats, rng: Generator) -> Floats:
    """Each spectrum with faults of its own: shifted, tilted, compressed, and unreliable at the ends."""
    place = (grid - grid[0]) / (grid[-1] - grid[0])

    def curves(width: float) -> Floats:
        basis = bell(np.arange(-width, 1 + 1.5 * width, width / 1.5)[:, None] - place, width / 2**0.5)
        return rng.normal(size=(len(spectra), len(basis))) @ (basis / np.linalg.norm(basis, axis=0))

    def fault(size: float, width: float) -> Floats:
        return size * _between(rng, 0.3, 2.5, (len(spectra), 1)) * curves(width)

    centred = spectra - spectra.mean(1, keepdims=True)
    contrast = centred.std() or 1.0
    shape = centred / contrast
    ends = np.exp(-place / linear.END_ZONE) + np.exp((place - 1) / linear.END_ZONE)
    faults = fault(linear.SHIFT, 0.3) * np.gradient(shape, place, axis=1) + fault(linear.GAIN, 0.3) * shape
    faults += (
        fault(linear.BEND, 0.3) * shape**2 + fault(linear.BASELINE, 0.3) + fault(linear.BASELINE / 4, 0.07)
    )
    faults += fault(linear.RIPPLE, 0.03) + fault(linear.ENDS, 0.03) * ends
    return spectra + contrast * _between(rng, 0.1, 3, (len(spectra), 1)) * faults


def simulate(table: Table, rng: Generator) -> Table:
    """The samples through a random instrument: coarser, uneven, cropped, with gaps, drift or noise."""
    if rng.random() < 0.3:
        table = table.seen_as(table.wavelengths, _drifted(table.intensities, table.wavelengths, rng))
    centres, sigma = _random_grid(table.wavelengths, rng)
    spectra = _measure(table, centres, sigma, box=rng.random() < 0.25)
    if rng.random() < 0.15:
        noise = spectra.std(1, keepdims=True) * _between(rng, 3e-4, 0.05, (len(spectra), 1))
        spectra = spectra + noise * rng.normal(size=spectra.shape)
    return table.seen_as(centres, spectra)
