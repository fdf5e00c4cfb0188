"""The grids on which one item's evidence is tabulated."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import BSpline
from scipy.sparse import csr_array

from searchfit.geometry import Floats

Singles = NDArray[np.float32]

DISTANCES = 48
"""Spline coefficients over an item's distance from the target."""

LEAST_EVIDENCE = -4e5
MOST_EVIDENCE = 7.2


def spaced(low: float, high: float, step: Callable[[Floats], Floats]) -> Floats:
    """Points from `low` to `high` whose local spacing is about `step(point)`."""
    fine = 1e-8 * np.sinh(np.linspace(np.arcsinh(low / 1e-8), np.arcsinh(high / 1e-8), 20_001))
    count = np.append(0, np.cumsum(np.diff(fine) / step((fine[1:] + fine[:-1]) / 2)))
    return np.interp(np.linspace(0, count[-1], round(count[-1]) + 1), count, fine)


@cache
def evidence_nodes() -> Floats:
    """Nodes 0.008 apart above zero, ever closer towards zero, and ever wider far below it.

    Items of little precision heap their evidence at zero on every scale, with their caps just above
    it. A clear distractor's evidence matters only through its logarithm.
    """

    def spacing(d: Floats) -> Floats:
        widening = np.maximum(1, np.maximum(1 - d / 3, -4 * d - 28))
        return np.minimum(np.where(d > 1e-4, 0.06, 0.12) * (np.abs(d) + 2e-6), 0.008 * widening)

    return np.append(spaced(LEAST_EVIDENCE, 0, spacing)[:-1], spaced(0, MOST_EVIDENCE, spacing))


def angle_at(position: Floats) -> Floats:
    """An angle in [0, π] from a position in [0, 1]. Sharp measurements need small angles finely."""
    return np.interp(position, _POSITIONS, _ANGLES)


def position_of(angle: Floats) -> Floats:
    def stretch(x: Floats | float) -> Floats:
        return np.arcsinh(x / 0.02) + 1.6 * x

    return stretch(angle) / stretch(np.pi)


_ANGLES = np.pi * np.linspace(0, 1, 20_001) ** 2
_POSITIONS = position_of(_ANGLES)
_KNOTS = np.r_[0, 0, 0, np.linspace(0, 1, DISTANCES - 2), 1, 1, 1]
_SITES = (_KNOTS[1:-3] + _KNOTS[2:-2] + _KNOTS[3:-1]) / 3

DISTANCE_NODES = angle_at(_SITES)

TO_SPLINE = np.linalg.inv(BSpline.design_matrix(_SITES, _KNOTS, 3).toarray()).astype(np.float32)
"""Turns values at `DISTANCE_NODES` into spline coefficients. The first is the target's value."""


def design_matrix(distance: Floats) -> csr_array:
    return BSpline.design_matrix(np.minimum(position_of(distance), 1), _KNOTS, 3)


def spline_basis(distance: Floats) -> tuple[NDArray[np.uint32], Singles]:
    """For each distance, the first of the four coefficients that it reads, and their weights."""
    matrix = design_matrix(distance.ravel())
    first = matrix.indices[::4].reshape(distance.shape)
    return first.astype(np.uint32), matrix.data.reshape(*distance.shape, 4).astype(np.float32)
