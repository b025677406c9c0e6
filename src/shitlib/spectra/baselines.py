"""What the model has to beat. Each reads one fixed grid, so other spectra are interpolated onto it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from shitlib.spectra import instruments
from shitlib.spectra.scans import Floats, Table

MOST_COMPONENTS = 30
ROWS_EACH = 16  # per simulated instrument


def on_grid(table: Table, grid: Floats) -> Floats:
    """Interpolated, and held level beyond the ends."""
    return np.array([np.interp(grid, table.wavelengths, spectrum) for spectrum in table.intensities])


def snv(spectra: Floats) -> Floats:
    """The standard normal variate: each spectrum scaled to mean 0 and deviation 1."""
    return (spectra - spectra.mean(1, keepdims=True)) / (spectra.std(1, keepdims=True) + 1e-12)


@dataclass(frozen=True)
class Baseline:
    grid: Floats
    regression: Callable[[Floats], Floats]

    def __call__(self, table: Table) -> Floats:
        return self.regression(on_grid(table, self.grid))

    def adapt(self, table: Table) -> "Baseline":
        """The usual cure for a new instrument: remove the mean error on a few labelled samples."""
        bias = float((self(table) - table.target).mean())
        return Baseline(self.grid, lambda spectra: self.regression(spectra) - bias)


def _pls(grid: Floats, parts: list[Table], seed: int, folds: int) -> Baseline:
    """Partial least squares. Held-out samples, in `folds` of five, decide on SNV and the components."""
    raw, target = np.vstack([on_grid(part, grid) for part in parts]), np.hstack([p.target for p in parts])
    numbers = pd.factorize(np.hstack([part.samples for part in parts]))[0]
    fold_of = np.random.default_rng(seed).permutation(numbers.max() + 1)[numbers] % 5
    most = int(min(MOST_COMPONENTS, len(grid) - 1, 0.8 * numbers.max() - 1))
    errors = np.zeros((2, most))
    for at, spectra in enumerate((raw, snv(raw))):
        for held in (fold_of == fold for fold in range(folds)):
            fitted = PLSRegression(most, scale=False).fit(spectra[~held], target[~held])
            parts_of_estimate = fitted.transform(spectra[held]) * fitted.y_loadings_
            estimates = target[~held].mean() + parts_of_estimate.cumsum(1)
            errors[at] += ((estimates - target[held, None]) ** 2).sum(0)
    scaled, components = divmod(int(errors.argmin()), most)
    best = PLSRegression(components + 1, scale=False).fit(snv(raw) if scaled else raw, target)
    return Baseline(grid, lambda given: best.predict(snv(given) if scaled else given))


def pls(table: Table, seed: int = 0) -> Baseline:
    return _pls(table.wavelengths, [table], seed, folds=5)


def blurred_pls(table: Table, seed: int = 0) -> Baseline:
    """PLS on copies at exactly the resolutions that it will be tested on. At those it is hard to beat."""
    return _pls(table.wavelengths, list(instruments.resolutions(table).values()), seed, folds=2)


def augmented_pls(table: Table, seed: int = 0, simulated: int = 300) -> Baseline:
    """PLS on the spectra, and on copies from the simulated instruments that the transformer practises on."""
    rng = np.random.default_rng(seed)
    draws = (table.only(rng.integers(len(table.target), size=ROWS_EACH)) for _ in range(simulated))
    parts = [table, *(instruments.simulate(draw, rng) for draw in draws)]
    return _pls(table.wavelengths, parts, seed, folds=2)


def fixed_network(table: Table, seed: int = 0, rounds: int = 400) -> Baseline:
    """A network with one input per wavelength: the kind that a change of spectrometer makes useless."""
    spectra, centre, spread = snv(table.intensities), table.target.mean(), table.target.std()
    scaler = StandardScaler().fit(spectra)
    network = MLPRegressor(hidden_layer_sizes=(16,), activation="tanh", solver="lbfgs", alpha=1.0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.set_params(max_iter=rounds, random_state=seed)
        network.fit(scaler.transform(spectra), (table.target - centre) / spread)
    return Baseline(
        table.wavelengths, lambda given: centre + spread * network.predict(scaler.transform(snv(given)))
    )
