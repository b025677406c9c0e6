"""A reference for a new instrument, from an old reference and a few labelled spectra."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from shitlib.spectra.linear import View
from shitlib.spectra.reference import Reference, levelled, principal, roughness
from shitlib.spectra.scans import Table

OLD_SAMPLES = 25  # the old reference weighs as much as this many samples on the new instrument


def carried_over(old: Reference, table: Table) -> Reference:
    """The old instrument knows how samples vary. The new spectra tell the new mean, gain and noise."""
    view = View(old, table.wavelengths)
    grid, rows = view.points, len(table.target)
    blur = int(np.bincount(view.match_blurs(view.channels(table.intensities))).argmax())
    spectra, contrast = levelled(table.intensities[:, view.used], old.plan.scaled)
    expected = old.means(grid)[:, blur]
    gain = max(float(np.cov(spectra.mean(0), expected)[0, 1] / (expected.var(ddof=1) + 1e-12)), 0.05)
    spectra /= gain

    # The few samples are not average ones; their labels say how to correct for that.
    factors, away = old.factors_at(grid, blur), table.target - old.centre
    per_unit = old.effects @ factors / (old.effects @ old.effects + old.plan.error)
    average = spectra - np.outer(away, per_unit)
    mean = average.mean(0)

    noise, jitter = (np.interp(grid, old.wavelengths, variance) for variance in (old.noise, old.jitter))
    if rows > 1:
        # On a coarse grid the samples themselves look rough, so only a clear excess counts as noise.
        usual = roughness(factors) * len(factors)
        excess = np.maximum(roughness(average - mean) * rows / (rows - 1) - 3 * usual, 0)
        # Twice, since noise is smoother than white noise, so that `roughness` sees only a part of it.
        noise, jitter = noise + 2 * excess, jitter + excess

    share = (table.size - 1) / (table.size + OLD_SAMPLES)
    kept, added = (1 - share) ** 0.5, (share / rows) ** 0.5
    # What differs between scans of one sample says nothing about the target. Its rough part is noise, above.
    repeats = spectra - pd.DataFrame(spectra).groupby(table.samples).transform("mean").to_numpy()
    repeats = gaussian_filter1d(repeats, max(2, len(grid) / 64), mode="nearest") / (2 * rows) ** 0.5
    factors, effects = principal(
        np.vstack([kept * factors, added * (spectra - mean), repeats]),
        np.r_[kept * old.effects, added * away, np.zeros(rows)],
    )
    return Reference(grid, mean, factors, effects, noise, jitter, old.centre, contrast * gain, old.plan)
