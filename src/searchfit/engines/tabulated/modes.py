"""Splines over distance from the target as sums of modes, from the smoothest to the roughest.

A table is as smooth in distance as its measurements are imprecise, so most rungs need only their
first few modes. Mixing those reads a quarter of the memory that whole splines would.
"""

import numpy as np
from scipy.linalg import eigh

from searchfit.engines.compiled import compiled, part
from searchfit.engines.tabulated import grids
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.lanes import LANES, Lanes, aligned, filled, load, store, total


def _modes() -> Singles:
    """Those of a string with free ends: cosines, and then ripples where the knots are close."""
    angles = grids.angle_at(np.linspace(0, 1, 721))
    basis, widths = grids.design_matrix(angles).toarray(), np.diff(angles)[:, None]
    heights, rises = (basis[1:] + basis[:-1]) / 2, np.diff(basis, axis=0)
    vectors = eigh(rises.T @ (rises / widths), heights.T @ (heights * widths))[1]
    vectors /= np.abs(vectors).max(axis=0)
    vectors[:, 0] = 1
    return np.ascontiguousarray(vectors, dtype=np.float32)


MODES = _modes()
"""Spline coefficients × modes. The first mode is the constant 1, and none exceeds 1."""

_STACKED = MODES[None]

TO_MODES = np.linalg.inv(MODES.astype(float)) @ grids.TO_SPLINE
"""Turns values at `DISTANCE_NODES` into amplitudes of the modes."""


def at_target(amplitudes: Singles) -> Singles:
    """Of means × modes × columns, the value at distance 0, averaged over the means."""
    mean = amplitudes[0] if len(amplitudes) == 1 else amplitudes.sum(axis=0) / len(amplitudes)
    return MODES[0, : len(mean)].dot(mean)


def splines(amplitudes: Singles) -> Singles:
    """Means × distances × columns, of means × modes × columns in whole runs of `LANES`."""
    return matrix_products(_STACKED, 0, amplitudes)


@part
def _is_zero(run: Lanes) -> bool:
    return total(run * run) == 0


@compiled(fastmath=True)
def matrix_products(left: Singles, first: int, right: Singles) -> Singles:
    """Of two stacks, of which one may hold a single matrix. `left` is read from column `first`.

    BLAS would wake its threads for products so small. Four rows at a time stay in registers,
    and where `right` is a band, the zeros above and below it are passed over.
    """
    count, rows = max(len(left), len(right)), left.shape[1]
    _, depth, width = right.shape
    out = aligned(count * rows * width)
    for index in range(count):
        own, top = np.uint64(index % len(left)), index % len(right) * depth * width
        for start in range(0, width, LANES):
            low, high = 0, depth
            while low < high and _is_zero(load(right, top + low * width + start)):
                low += 1
            while low < high and _is_zero(load(right, top + (high - 1) * width + start)):
                high -= 1
            for row in range(0, rows, 4):
                one, two = np.uint64(row), np.uint64(min(row + 1, rows - 1))
                three, four = np.uint64(min(row + 2, rows - 1)), np.uint64(min(row + 3, rows - 1))
                a = b = c = d = filled(0)
                for inner in range(low, high):
                    run, column = load(right, top + inner * width + start), np.uint64(first + inner)
                    a += left[own, one, column] * run
                    b += left[own, two, column] * run
                    c += left[own, three, column] * run
                    d += left[own, four, column] * run
                at = index * rows * width + start
                store(out, at + np.int64(one) * width, a)
                store(out, at + np.int64(two) * width, b)
                store(out, at + np.int64(three) * width, c)
                store(out, at + np.int64(four) * width, d)
    return out.reshape(count, rows, width)
