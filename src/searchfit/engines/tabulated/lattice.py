"""Cubic interpolation among evenly spaced nodes, which start one step before position 0."""

from collections.abc import Iterator

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.lanes import aligned
from searchfit.engines.tabulated.products import Indices
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers


def steps_to(last: float) -> Integers:
    """The nodes that positions up to `last` read."""
    return np.arange(-1, int(last) + 3)


@compiled(fastmath=True)
def among_four(positions: Floats) -> tuple[Indices, Singles]:
    """The whole part of each position, and the weights of nodes −1 to 2 from there."""
    lowest, shares = np.empty(positions.size, np.uint32), np.empty((positions.size, 4), np.float32)
    for at, position in enumerate(positions.ravel()):
        lowest[at] = int(position)
        x = position - int(position)
        shares[at, 0], shares[at, 1] = -x * (x - 1) * (x - 2) / 6, (x * x - 1) * (x - 2) / 2
        shares[at, 2], shares[at, 3] = -x * (x + 1) * (x - 2) / 2, x * (x * x - 1) / 6
    return lowest.reshape(positions.shape), shares.reshape(*positions.shape, 4)


def rows_at(nodes: Singles, positions: Floats) -> Singles:
    """The row at each position, one after another, from nodes × columns."""
    return _combined(nodes, *among_four(positions[:, None]))


@compiled(fastmath=True)
def _combined(nodes: Singles, lowest: Indices, shares: Singles) -> Singles:
    width, flat = np.uint64(nodes.shape[1]), nodes.reshape(-1)
    rows = aligned(len(lowest) * nodes.shape[1])
    for row in range(len(lowest)):
        a, b, c, d = shares[row, 0, 0], shares[row, 0, 1], shares[row, 0, 2], shares[row, 0, 3]
        start, out = np.uint64(lowest[row, 0]) * width, np.uint64(row) * width
        for column in range(width):
            at = start + column
            rows[out + column] = (
                a * flat[at]
                + b * flat[at + width]
                + c * flat[at + width + width]
                + d * flat[at + width + width + width]
            )
    return rows


def bands(positions: Floats) -> Iterator[tuple[int, Integers]]:
    """Each whole number that positions round up to, and which do."""
    wholes = np.ceil(positions)
    for whole in sorted(set(wholes.tolist())):
        yield int(whole), (wholes == whole).nonzero()[0]
