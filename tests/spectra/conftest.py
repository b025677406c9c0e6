import numpy as np
import pytest

from shitlib import spectra


class Mixtures:
    """Invented powders of four substances, measured at any wavelengths. The first is the target."""

    GRID = np.arange(1000.0, 1600, 5)
    PEAKS = ([1120, 1290, 1480], [1060, 1310], [1200, 1400, 1540], [1160, 1450])

    def __init__(self, size, seed, scattering=0.2):
        self.rng = np.random.default_rng(seed)
        self.amounts = self.rng.uniform(0.8, 1.2, (size, 4))
        self.gain = np.exp(scattering * self.rng.normal(size=(size, 1)))
        self.target = 100 * self.amounts[:, 0] / (self.amounts.mean(1) if scattering else 1)

    def on(self, grid, width=0.0, noise=3e-4):
        sigma = np.hypot(22, width)
        pure = [sum(np.exp(-0.5 * ((grid - peak) / sigma) ** 2) for peak in peaks) for peaks in self.PEAKS]
        clean = self.gain * (self.amounts @ pure) * 22 / sigma
        return clean + 0.3 + noise * self.rng.normal(size=clean.shape)

    def error(self, found):
        """RMSE as a share of the error of guessing the mean."""
        return np.sqrt(np.mean((found["value"] - self.target) ** 2)) / self.target.std()

    def coverage(self, found):
        return np.mean((found["low"] <= self.target) & (self.target <= found["high"]))


@pytest.fixture(scope="session")
def mixtures():
    return Mixtures


@pytest.fixture(scope="session")
def model():
    made = Mixtures(90, seed=1)
    label_error = made.rng.normal(0, 0.3, 90)
    return spectra.train(made.GRID, made.on(made.GRID), made.target + label_error, steps=60)
