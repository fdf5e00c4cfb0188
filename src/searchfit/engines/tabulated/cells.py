"""The cells in which localization gathers evidence. Ties within a cell are shared evenly."""

from functools import cache
from typing import NamedTuple

import numpy as np

from searchfit.engines.tabulated import grids, tables
from searchfit.engines.tabulated.grids import Singles
from searchfit.geometry import Floats
from searchfit.observer.evidence import Scorer
from searchfit.observer.precision import LEAST_LOG_KAPPA

# Far below zero the cells are wide, so neighbours share evidence in a way that keeps its mean.
_SHARED_BELOW = -6


class Cells(NamedTuple):
    table: Floats
    """For each cell its centre, its width, and what moving evidence to it adds to the variance."""
    least_width: float

    @property
    def centres(self) -> Floats:
        return self.table[:, 0]

    @property
    def widths(self) -> Floats:
        return self.table[:, 1]


@cache
def cells(fine: bool) -> Cells:
    """Fine cells tell apart the caps on the evidence of items that differ a little in precision."""
    below = [0, 0.3, 1, 6, 50, 4e3, 4e5], [0.004, 0.06, 0.1, 0.55, 11, 1e3, 3e5]
    above = [0, 0.2, 4, 7], [0.007, 0.06, 0.07, 0.25]
    zero = 0.0002 if fine else 0.002
    if fine:
        below = below[0], [0.0003, 0.03, *below[1][2:]]
        above = [0, 0.06, 0.5, 4.5, 7], [0.0003, 0.008, 0.018, 0.025, 0.25]
    edges = np.append(
        grids.spaced(grids.LEAST_EVIDENCE, -zero, lambda d: np.interp(-d, *below)),
        grids.spaced(zero, grids.MOST_EVIDENCE, lambda d: np.interp(d, *above)),
    )
    widths = np.diff(edges)
    centres = edges[1:] - widths / 2
    added_variance = widths**2 * np.where(centres < _SHARED_BELOW, 1 / 6, 1 / 12)
    return Cells(np.column_stack([centres, widths, added_variance]), float(widths.min()))


@cache
def cdf_table(fine: bool, scorer: Scorer) -> tables.ItemTable:
    """The chance that the evidence lies below each cell's upper edge."""
    centres, widths = cells(fine).centres, cells(fine).widths

    def below_edges(d: Floats) -> Floats:
        shared = np.clip((centres[1:] - d[:, None]) / np.diff(centres), 0, 1)
        sharp = tables.below((centres + widths / 2)[:-1], d)
        below = np.where(centres[:-1] < _SHARED_BELOW, shared, sharp)
        return np.column_stack([below, np.ones(len(d))])

    return tables.ItemTable(below_edges, scorer)


def with_zero_cell_split(cdf: Singles, fine: bool, shapes: Floats) -> Singles:
    """Means × distances × cells, for items whose gamma distributions differ in shape.

    Their evidence near zero is no longer alike: a share (|d| / width)^(2 · shape) of the zero cell
    lies within |d|, down to the least precision that an item can have.
    """
    zero = int(np.abs(cells(fine).centres).argmin())
    deepest = LEAST_LOG_KAPPA - np.log(cells(fine).widths[zero] / 2)
    depths = deepest * np.linspace(0, 1, 9)[1:] ** 2
    within = np.exp(2 * np.outer(shapes, depths)) / 2
    shares = np.hstack([0.5 - within, 0.5 + within[:, ::-1]]).astype(np.float32)[:, None]
    low, high = cdf[..., zero - 1, None], cdf[..., zero, None]
    return np.concatenate([cdf[..., :zero], low + (high - low) * shares, cdf[..., zero:]], axis=2)
