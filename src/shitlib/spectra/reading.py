"""The usual wide CSV: a row per spectrum, and a column per wavelength that is named by it."""

import csv
import gzip
import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from shitlib.corpus import delimited
from shitlib.decoding import decode
from shitlib.errors import ShitlibError, naming
from shitlib.spectra.scans import FEWEST_POINTS, Floats

LARGEST = 2**29  # bytes, once unpacked
SEARCHED_LINES = 30
# "1100", "1100,5 nm", and the "X1100" that R makes of a number.
_WAVELENGTH = re.compile(
    r"(?:x|wl|nm)?[ _]?(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)[ _]?[(\[]?(?:nm|[µu]m|cm-1)?[)\]]?", re.I
)
_NUMBER = r"(?i)[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf)"
_MISSING = ("", "na", "n/a", "#n/a", "#nv", "nan", "null", "none", "-", "–")


@dataclass(frozen=True)
class Spectra:
    wavelengths: Floats
    intensities: Floats  # a row per spectrum; NaN where a cell is empty
    labels: pd.DataFrame  # the other columns, as text

    def __getitem__(self, name: str) -> pd.Series:
        """The column of this name, whatever its letter case."""
        for known in self.labels:
            if str(known).casefold() == name.strip().casefold():
                return self.labels[known]
        there = ", ".join(map(str, self.labels.columns[:12])) or "none"
        raise ShitlibError(f"There is no column {name!r}; besides the wavelengths there are: {there}.")

    def numbers(self, name: str) -> Floats:
        return _numbers(self[name].to_frame())[:, 0]


def read(path: str | Path) -> Spectra:
    """Spectra from a CSV or TSV file, which may be gzipped."""
    path = Path(path).expanduser()
    with naming(path):
        try:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                content = file.read(LARGEST + 1)
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or "It is cut off or damaged"
            raise ShitlibError(f"{cause.lower()}.") from error
        if len(content) > LARGEST:
            raise ShitlibError(f"It is larger than {LARGEST >> 20} MB; split it.")
        return _parse(unicodedata.normalize("NFC", decode(content)))


def _wavelengths(names: list[str]) -> dict[int, float]:
    found = ((at, _WAVELENGTH.fullmatch(name)) for at, name in enumerate(names))
    return {at: float(match[1].replace(",", ".")) for at, match in found if match}


def _check_order(grid: Floats, line: int) -> None:
    """Intensities go up and down, and wavelengths do not. Nor do they leap, as from 998 to "1.000"."""
    rising, leaps = np.mean(np.diff(grid) > 0), abs(np.diff(np.log10(grid[grid > 0])))
    if min(rising, 1 - rising) > 0.1 or (leaps > 2.5).any():
        raise ShitlibError(
            f"The numbers in line {line} are no ordered wavelengths; the header is missing, or has "
            "thousands separators."
        )


def _header(text: str) -> tuple[int, str, list[str]]:
    """The first line that lists wavelengths. The comma is tried last, since it may be a decimal one."""
    for start, line in enumerate(re.split(r"\r\n?|\n", text, maxsplit=SEARCHED_LINES)[:SEARCHED_LINES]):
        for separator in sorted(delimited.SEPARATORS, key=",".__eq__):
            try:
                names = [
                    name.strip()
                    for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                ]
            except csv.Error:
                continue
            if len(grid := np.array([*_wavelengths(names).values()])) >= FEWEST_POINTS:
                _check_order(grid, start + 1)
                return start, separator, names
    raise ShitlibError(
        f"No line names {FEWEST_POINTS} or more wavelengths; it needs a row per spectrum, and a column per "
        "wavelength with the number as its name."
    )


def _parse(text: str) -> Spectra:
    start, separator, names = _header(text)
    rows = ([cell.strip() for cell in row] for row in delimited.rows(text, start, separator, len(names)))
    cells = pd.DataFrame([row for row in rows if any(row) and row != names], dtype=object)
    if cells.empty:
        raise ShitlibError("There is no spectrum below its header.")
    grid = _wavelengths(names)
    others = {name: at for at, name in reversed(list(enumerate(names))) if name and at not in grid}
    labels = cells.iloc[:, sorted(others.values())].rename(columns=names.__getitem__).astype("str")
    intensities = _numbers(cells[list(grid)].rename(columns=names.__getitem__))
    return Spectra(np.array(list(grid.values())), intensities, labels.mask(labels == ""))


def _numbers(cells: pd.DataFrame) -> Floats:
    flat = pd.Series(cells.to_numpy().ravel(), dtype="str").fillna("")
    commas, points = flat.str.contains(",", regex=False), flat.str.contains(".", regex=False)
    plain = flat.str.replace(",", ".", regex=False).str.replace("−", "-", regex=False)
    # Arrow converts many times faster than `to_numeric`, but only what is a number.
    values = (
        plain.where(plain.str.fullmatch(_NUMBER)).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    )
    # Beside decimal points, "1,234" might be a thousand.
    wrong = (np.isnan(values) & ~flat.str.lower().isin(_MISSING)) | (commas & bool(points.any()))
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), cells.shape[1])
        raise ShitlibError(
            f"Spectrum {row + 1} has {flat[wrong].iloc[0][:40]!r} in column {cells.columns[column]!r}; "
            "write plain numbers with one kind of decimal mark."
        )
    return np.asarray(values, np.float64).reshape(cells.shape)
