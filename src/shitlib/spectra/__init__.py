"""One transformer for any spectrometer: train on one grid or several, and predict from any other."""

from shitlib.spectra.model import SpectrumModel, load
from shitlib.spectra.reading import Spectra, read
from shitlib.spectra.training import train

__all__ = ["Spectra", "SpectrumModel", "load", "read", "train"]
