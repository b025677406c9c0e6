"""What training learns of an instrument: its mean spectrum, and how spectra and target vary together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import BSpline, make_interp_spline
from scipy.ndimage import gaussian_filter1d

from shitlib.spectra.scans import Floats, Table, line_shapes, pool, spacing

RANK = 256
CHANNELS = (80, 160)
RIDGES = np.geomspace(3e-5, 0.3, 25)
WIDENING = 1.16  # from one line width to the next


@dataclass(frozen=True)
class Plan:
    """What cross-validation on the training samples has chosen."""

    scaled: bool  # whether each spectrum's own gain is divided out
    channels: int  # neighbouring wavelengths are averaged down to so many
    ridge: float  # the noise to assume in each channel, which keeps the model from fitting noise
    error: float  # the mean squared error that is left


@dataclass(frozen=True)
class Reference:
    """A Gaussian model of spectrum and target. G wavelengths, R factors; the target is standardised."""

    wavelengths: Floats  # (G,)
    mean: Floats  # (G,), in units of `contrast`
    factors: Floats  # (R, G): a spectrum is the mean plus a standard normal amount of each
    effects: Floats  # (R,): what each factor adds to the target
    noise: Floats  # (G,): the variance assumed on top of the factors
    jitter: Floats  # (G,): the measured variance of point-to-point noise
    centre: float  # the target's mean
    contrast: float  # the usual standard deviation within one spectrum
    plan: Plan

    @property
    def span(self) -> float:
        return float(self.wavelengths[-1] - self.wavelengths[0])

    @cached_property
    def blurs(self) -> list[tuple[float, bool]]:
        """Line shapes that another instrument may add: sigma, and whether rectangular. First, none."""
        narrowest = max(0.4 * spacing(self.wavelengths), self.span / 500)
        widths = narrowest * WIDENING ** np.arange(
            max(4, np.log(self.span / 12 / narrowest) / np.log(WIDENING))
        )
        return [(0.0, False), *((w, False) for w in widths), *((w, True) for w in widths[2:])]

    def neighbours(self, blur: int) -> list[int]:
        """The next narrower and wider line of the same shape."""
        near = (at for at in (blur - 1, blur + 1) if at < len(self.blurs))
        return [at for at in near if self.blurs[at][1] == self.blurs[blur][1]]

    def _blurred(self, curves: Floats, blur: int) -> Floats:
        return line_shapes(self.wavelengths, self.wavelengths, *self.blurs[blur]) @ curves if blur else curves

    @cached_property
    def means(self) -> BSpline:
        """The mean spectrum under each of `blurs`, at any wavelength."""
        blurred = [self._blurred(self.mean, blur) for blur in range(len(self.blurs))]
        return make_interp_spline(self.wavelengths, np.transpose(blurred))

    @cached_property
    def _splines(self) -> dict[int, BSpline]:
        return {}

    def factors_at(self, wavelengths: Floats, blur: int) -> Floats:
        if blur not in self._splines:
            self._splines[blur] = make_interp_spline(self.wavelengths, self._blurred(self.factors.T, blur))
        return self._splines[blur](wavelengths).T


def levelled(intensities: Floats, scaled: bool) -> tuple[Floats, float]:
    """Spectra without their offset, and if `scaled` without their gain; then the unit that they are in."""
    centred = intensities - intensities.mean(1, keepdims=True)
    contrast = float(centred.std()) or 1.0
    centred /= contrast
    if scaled:
        mean = centred.mean(0)
        centred /= np.maximum(centred @ mean / (mean @ mean + 1e-12), 0.05)[:, None]
    return centred, contrast


def roughness(deviations: Floats) -> Floats:
    """The variance of point-to-point noise at each wavelength. Smooth bands have no fourth difference."""
    jitter = (np.diff(deviations, 4) ** 2).mean(0) / 70
    return gaussian_filter1d(np.pad(jitter, 2, "edge"), max(3, len(jitter) / 100))


def principal(deviations: Floats, effects: Floats) -> tuple[Floats, Floats]:
    """At most `RANK` factors, with their effects, that vary as the rows of `deviations` do."""
    scores, sizes, shapes = np.linalg.svd(deviations, full_matrices=False)
    return sizes[:RANK, None] * shapes[:RANK], effects @ scores[:, :RANK]


def fit(table: Table, plan: Plan) -> Reference:
    spectra, contrast = levelled(table.intensities, plan.scaled)
    mean, centre, root = spectra.mean(0), float(table.target.mean()), len(spectra) ** 0.5
    factors, effects = principal((spectra - mean) / root, (table.target - centre) / root)
    noise = np.full_like(mean, plan.ridge**2 * max(1, len(mean) / plan.channels))
    jitter = roughness(spectra - mean)
    return Reference(table.wavelengths, mean, factors, effects, noise, jitter, centre, contrast, plan)


def choose(table: Table, folds: NDArray[np.intp]) -> Plan:
    """Ridge regression on the table's own grid tries every plan."""
    target, points = table.target, len(table.wavelengths)
    errors = np.zeros((2, len(CHANNELS), len(RIDGES)))
    for scaled, at in np.ndindex(errors.shape[:2]):
        starts = np.unique(np.arange(points) * CHANNELS[at] // points, return_index=True)[1]
        spectra = pool(levelled(table.intensities, bool(scaled))[0], starts)
        for held in (folds == fold for fold in np.unique(folds)):
            mean, centre, size = spectra[~held].mean(0), target[~held].mean(), (~held).sum()
            scores, sizes, shapes = np.linalg.svd(spectra[~held] - mean, full_matrices=False)
            slopes = (target[~held] - centre) @ scores * sizes / (sizes**2 + size * RIDGES[:, None] ** 2)
            estimates = centre + slopes @ shapes @ (spectra[held] - mean).T
            errors[scaled, at] += ((estimates - target[held]) ** 2).sum(1) / len(target)
    # In scattering solids the gain is a nuisance, in clear solutions the signal. Dividing by it carries
    # over to other instruments, so it has to lose clearly to be dropped.
    scaled = int(errors[1].min() < 1.7 * errors[0].min())
    best = np.unravel_index(errors[scaled].argmin(), errors.shape[1:])
    return Plan(bool(scaled), CHANNELS[best[0]], float(RIDGES[best[1]]), float(errors[scaled].min()) + 1e-8)
