"""Spectra as sequences: a summary token, then one token for each band of wavelengths that was measured."""

from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from shitlib.spectra import linear
from shitlib.spectra.linear import DOUBTS, View
from shitlib.spectra.scans import Floats, bell

BANDS = 16
SHAPE = 4  # values per band
BAND_FEATURES, SUMMARY_FEATURES = SHAPE + 3, 3 * len(DOUBTS) + 4


@dataclass(frozen=True)
class Tokens:
    """N spectra, T bands. A band's number is its position, so a gap simply leaves numbers out."""

    bands: Tensor  # (N, T, BAND_FEATURES)
    positions: Tensor  # (N, T), from 1; 0 is padding
    summary: Tensor  # (N, SUMMARY_FEATURES)
    estimates: Tensor  # (N, D), linear
    odds: Tensor  # (N, D): each doubt's log-probability
    value: Tensor  # (N,): the linear estimates, mixed by Bayes' rule
    error: Tensor  # (N,): its standard error

    def __getitem__(self, rows: Tensor | slice) -> "Tokens":
        return Tokens(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def foreign(self) -> Tensor:
        """Whether a spectrum seems to come from an instrument that the model does not know."""
        return self.odds.argmax(1) >= linear.TRUSTING


def stack(parts: list[Tokens]) -> Tokens:
    def rows(name: str) -> Tensor:
        tensors = [getattr(part, name) for part in parts]
        if name not in ("bands", "positions"):
            return torch.cat(tensors)
        return torch.nn.utils.rnn.pad_sequence(
            [row for tensor in tensors for row in tensor], batch_first=True
        )

    return Tokens(*(rows(field.name) for field in fields(Tokens)))


def tokenise(view: View, intensities: Floats, extent: tuple[float, float]) -> Tokens:
    """`extent` is the range of wavelengths that the bands divide among them."""
    reading, spectra = view.read(intensities), len(intensities)
    place = ((view.centres - extent[0]) / (extent[1] - extent[0]) * BANDS).clip(0, BANDS - 1e-6)
    present, members = np.unique(place.astype(int), return_counts=True)
    inside = (place.astype(int) == present[:, None]) / members[:, None]  # (T, C)
    distances = abs((present[:, None] + (np.arange(SHAPE) + 0.5) / SHAPE)[..., None] - place)
    near = bell(distances - distances.min(-1, keepdims=True), 0.5 / SHAPE)
    shapes = np.tensordot(reading.restored, near / near.sum(-1, keepdims=True), (1, 2))  # (N, T, SHAPE)
    surprise = np.log(reading.surprise**2 @ inside.T + 0.1) / 3
    sampling = np.broadcast_to(
        np.c_[np.log(members) / 2, inside @ place - present - 0.5], (*surprise.shape, 2)
    )
    bands = np.dstack([np.arcsinh(shapes), surprise.clip(max=6), sampling])

    weights, value, error = linear.mixed(reading)
    odds = np.log(weights + 1e-30)
    widths = np.array(view.reference.blurs)[reading.blurs, 0] / view.reference.span
    summary = np.c_[
        np.arcsinh((reading.estimates - value[:, None]) / error[:, None]),
        np.exp(odds / 8),
        np.log(reading.variances / error[:, None] ** 2) / 3,
        np.arcsinh(value),
        np.log(error),
        np.log1p(300 * widths) / 2,
        np.full(spectra, np.log(len(place) / 50)),
    ]
    numbers = (bands, summary, reading.estimates, odds, value, error)
    bands_, *rest = (torch.from_numpy(array.clip(-1e9, 1e9)).float() for array in numbers)
    return Tokens(bands_, torch.from_numpy(present + 1).expand(spectra, -1), *rest)
