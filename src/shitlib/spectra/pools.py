"""Spectra from several grids, as one table per instrument."""

import numpy as np
from scipy.interpolate import make_interp_spline

from shitlib.spectra.scans import Table, overlap, spacing

MOST_INSTRUMENTS = 16
SHARED_RANGE = 0.93


def joined(tables: list[Table]) -> Table:
    """All spectra on the first table's grid, as far as every table reaches."""
    first, last = max(t.wavelengths[0] for t in tables), min(t.wavelengths[-1] for t in tables)
    grid = tables[0].wavelengths
    grid = grid[(grid >= first) & (grid <= last)]
    spectra = [make_interp_spline(t.wavelengths, t.intensities, axis=1)(grid) for t in tables]
    target, samples = np.concatenate([t.target for t in tables]), np.concatenate([t.samples for t in tables])
    return Table(grid, np.vstack(spectra), target, samples)


def by_instrument(tables: list[Table], fewest: int, most: int = MOST_INSTRUMENTS) -> tuple[list[Table], int]:
    """Tables of at least `fewest` samples, and the number of spectra that are in none of them.

    A grid borrows the samples that it lacks from grids that cover it. That also gathers spectra which each
    have a grid or a gap of their own.
    """
    tables = sorted(tables, key=lambda table: (-table.size, -len(table.wavelengths)))
    pools: list[Table] = []
    used: set[int] = set()
    tried = 0
    for number, own in enumerate(tables):
        enough = own.size >= fewest
        if not enough and number in used:
            continue
        if (tried := tried + 1) > 4 * MOST_INSTRUMENTS or len(pools) == most:
            break
        parts = {number: own}
        for at, other in enumerate(tables):
            coarse = spacing(other.wavelengths) > 1.5 * spacing(own.wavelengths)
            rare = other.size < fewest or most == 1
            if at == number or (enough and coarse and not rare):
                continue
            # A rare grid is no instrument of its own, so its repeat scans are welcome too.
            new = ~np.isin(other.samples, own.samples) | rare
            if new.any() and overlap(other.wavelengths, own.wavelengths) >= SHARED_RANGE:
                parts[at] = other.only(new)
        if len({sample for part in parts.values() for sample in part.samples}) >= fewest:
            pools.append(joined(list(parts.values())) if len(parts) > 1 else own)
            used |= set(parts)
    return pools, sum(len(table.target) for at, table in enumerate(tables) if at not in used)
