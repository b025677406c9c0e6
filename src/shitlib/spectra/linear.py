"""The best linear reading of spectra on their own grid, under several degrees of doubt in the instrument.

Nothing is interpolated onto the training grid. The reference is blurred and sampled as the instrument would
see it, and its Gaussian model is solved there. N spectra, C channels, D doubts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.special import softmax

from shitlib.spectra.reference import Reference
from shitlib.spectra.scans import Floats, bell, covers, pool

# How much white noise, drift and trouble at the detector's ends to expect. The first trusts the instrument.
DOUBTS = np.array(
    [
        *[(0, 0, 0), (0, 0.1, 0.1), (0.001, 0.1, 0), (0.004, 0.1, 0), (0.015, 0.3, 0.3), (0.06, 1, 1)],
        *[(0, 0.3, 0.5), (0, 1, 1), (0, 1, 4), (0, 4, 4), (0, 20, 20), (1, 100, 100)],
    ]
)
TRUSTING = 2  # so many of the doubts still mean the instrument that the reference knows
# One unit of drift. Shift and blur are shares of the range; the rest are shares of a spectrum's contrast.
SHIFT, BLUR, GAIN, BEND, BASELINE, RIPPLE, ENDS = 1e-3, 2e-3, 0.03, 0.02, 0.06, 0.002, 0.1
END_ZONE = 0.06
# Channels are not the independent witnesses that the model takes them for, so evidence counts as this many.
WITNESSES = 30


@dataclass(frozen=True)
class Reading:
    estimates: Floats  # (N, D)
    variances: Floats  # (N, D), of the estimates' errors
    evidence: Floats  # (N, D): the log-likelihood of the spectrum
    restored: Floats  # (N, C): the sample's departure from the mean, freed of the instrument's
    surprise: Floats  # (N, C): each channel's departure from what the channels before it imply
    blurs: NDArray[np.intp]  # (N,): index into the reference's blurs


@dataclass(frozen=True)
class Covariances:
    """How channels vary together, each (C, C), and with the target, (C,)."""

    samples: Floats
    own: Floats  # the above with the known instrument's noise
    drift: Floats
    target: Floats


class View:
    """A reference as an instrument with the grid `wavelengths` would see it."""

    def __init__(self, reference: Reference, wavelengths: Floats) -> None:
        self.reference, grid = reference, reference.wavelengths
        self.used = shared(reference, wavelengths)
        self.points = wavelengths[self.used]
        nearest = np.interp(self.points, grid, np.arange(len(grid))).round()
        # A narrow or coarse grid keeps more of its points apart, since it has few to begin with.
        cells = nearest * min(reference.plan.channels, len(grid)) // len(grid)
        self.starts = np.unique(cells if len(np.unique(cells)) > 12 else self.points, return_index=True)[1]
        self.centres = self._pool(self.points)
        self.means, self.slopes, self.bends = (
            self._pool(reference.means(self.points, order).T) * reference.span**order for order in range(3)
        )
        self.place = (self.centres - grid[0]) / reference.span
        apart = self.place[:, None] - self.place
        self.wide, self.narrow = bell(apart, 0.3) + 0.1 * bell(apart, 0.07), bell(apart, 0.03)
        self.local = self.narrow + 0.1 * bell(apart, 0.01)
        ends = ENDS * (np.exp(-self.place / END_ZONE) + np.exp((self.place - 1) / END_ZONE))
        self.ends = np.outer(ends, ends) * self.local
        self._covariances: dict[int, Covariances] = {}
        self._factors: dict[int, Floats] = {}

    def _pool(self, values: Floats) -> Floats:
        return pool(values, self.starts)

    def factors(self, blur: int) -> Floats:
        if blur not in self._factors:
            self._factors[blur] = self._pool(self.reference.factors_at(self.points, blur))
        return self._factors[blur]

    def covariances(self, blur: int) -> Covariances:
        if blur in self._covariances:
            return self._covariances[blur]
        reference, mean, factors = self.reference, self.means[blur], self.factors(blur)
        width = reference.blurs[blur][0] / reference.span
        under_the_line = 2 * np.pi**0.5 * width * len(reference.wavelengths)
        averaged = np.maximum(np.diff(self.starts, append=len(self.points)), under_the_line)
        noise, jitter = (
            self._pool(np.interp(self.points, reference.wavelengths, variance)) / averaged
            for variance in (reference.noise, reference.jitter)
        )
        samples = factors.T @ factors
        usual = np.sqrt(samples.diagonal())
        shapes = np.array(
            [SHIFT * self.slopes[blur], BLUR**2 * self.bends[blur], GAIN * mean, BEND * mean**2]
        )
        drift = (shapes.T @ shapes + BASELINE**2) * self.wide + RIPPLE**2 * self.narrow
        drift += 0.02**2 * np.outer(usual, usual) * self.local + np.diag(jitter + 3e-4**2)
        # The constant lets any offset pass.
        found = Covariances(samples, samples + np.diag(noise) + 1, drift, reference.effects @ factors)
        return self._covariances.setdefault(blur, found)

    def _between_blurs(self, blur: int) -> Floats:
        """The true line lies somewhere between two of the reference's, and is cut off at the ends."""
        near, width = self.reference.neighbours(blur), self.reference.blurs[blur][0] / self.reference.span
        steps = np.vstack(
            [self.means[near] - self.means[blur], (self.factors(near[0]) - self.factors(blur)) / 3]
        )
        inside = np.minimum(self.place - self.place[0], self.place[-1] - self.place)
        return steps.T @ steps + np.diag((width * self.slopes[blur] * bell(inside, width)) ** 2)

    def match_blurs(self, spectra: Floats) -> NDArray[np.intp]:
        """For each spectrum the line shape that fits best: roughly at first, then with more trust."""
        blurs = np.zeros(len(spectra), np.intp)
        for doubt in (1, 0.2):
            for blur, rows in _rows_by_value(blurs):
                known = self.covariances(blur)
                lower = _root(known.own + doubt**2 * (known.drift + self.ends))
                seen, means = _whiten(lower, spectra[rows]), _whiten(lower, self.means)
                fits, sizes = seen @ means.T, (means**2).sum(1) + 1e-12
                fits = fits / np.sqrt(sizes) if self.reference.plan.scaled else 2 * fits - sizes
                blurs[rows] = fits.argmax(1)
        return blurs

    def channels(self, intensities: Floats) -> Floats:
        spectra = self._pool(intensities[:, self.used]) / self.reference.contrast
        return spectra - spectra.mean(1, keepdims=True)

    def read(self, intensities: Floats) -> Reading:
        spectra = self.channels(intensities)
        blurs = self.match_blurs(spectra)
        parts = [np.empty((len(spectra), size)) for size in [len(DOUBTS)] * 3 + [len(self.starts)] * 2]
        for blur, rows in _rows_by_value(blurs):
            for whole, part in zip(parts, self._solve(spectra[rows], blur), strict=True):
                whole[rows] = part
        estimates, variances, evidence, restored, surprise = parts
        return Reading(estimates, variances, evidence, restored, surprise, blurs)

    def _solve(self, spectra: Floats, blur: int) -> list[Floats]:
        reference, known = self.reference, self.covariances(blur)
        own = known.own + self._between_blurs(blur) if blur else known.own
        estimates, variances, evidence = np.empty((3, len(spectra), len(DOUBTS)))
        given, solved = np.vstack([self.means[blur], known.target, spectra]), []
        for at, (noise, drift, ends) in enumerate(DOUBTS):
            lower = _root(own + noise**2 * np.eye(len(own)) + drift**2 * known.drift + ends**2 * self.ends)
            white = _whiten(lower, given)
            mean, link, seen = white[0], white[1], white[2:]
            unseen = reference.effects @ reference.effects - link @ link
            gain, volume = np.ones(len(seen)), np.log(lower.diagonal()).mean()
            if reference.plan.scaled:
                size = mean @ mean + 1e-12
                gain = np.maximum(seen @ mean / size, 0.05 * spectra.std(1) + 1e-100)
                unseen, volume = unseen + (link @ mean) ** 2 / size, volume + np.log1p(size) / 2 / len(own)
            rest = seen / gain[:, None] - mean
            estimates[:, at] = reference.centre + rest @ link
            variances[:, at] = reference.plan.error + max(unseen, 0)
            evidence[:, at] = -WITNESSES * ((rest**2).mean(1) / 2 + volume + np.log(gain))
            solved.append((lower, rest))
        restored = np.empty_like(spectra)
        for at, rows in _rows_by_value(evidence.argmax(1)):
            lower, rest = solved[at]
            restored[rows] = rest[rows] @ _whiten(lower, known.samples).T
        usual = np.sqrt(known.samples.diagonal()) + 1e-9
        return [estimates, variances, evidence, restored / usual, solved[0][1]]


def shared(reference: Reference, wavelengths: Floats) -> NDArray[np.bool_]:
    """Which of `wavelengths` the reference knows."""
    grid = reference.wavelengths
    slack = 1e-5 * reference.span  # for wavelengths that were rounded
    return covers(grid, wavelengths) & (wavelengths >= grid[0] - slack) & (wavelengths <= grid[-1] + slack)


def mixed(reading: Reading) -> tuple[Floats, Floats, Floats]:
    """Each doubt's probability by Bayes' rule, and the estimate and standard error that follow."""
    weights = softmax(reading.evidence, axis=1)
    value = (weights * reading.estimates).sum(1)
    spread = (weights * (reading.variances + (reading.estimates - value[:, None]) ** 2)).sum(1)
    return weights, value, np.sqrt(spread)


def _root(covariance: Floats) -> Floats:
    floor = 1e-13 * covariance.diagonal().max() * np.eye(len(covariance))  # against rounding
    return cholesky(covariance + floor, lower=True, check_finite=False)


def _whiten(lower: Floats, rows: Floats) -> Floats:
    return solve_triangular(lower, rows.T, lower=True, check_finite=False).T


def _rows_by_value(values: NDArray[np.intp]) -> list[tuple[int, NDArray[np.bool_]]]:
    return [(int(value), values == value) for value in np.unique(values)]
