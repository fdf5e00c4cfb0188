"""Compiled sums, over a table's columns, of products over a trial's items.

An item's row is a spline in its distance from the target: four rows of the table from `first` on,
weighted by `basis`. Items with a mean precision of their own blend that table with the next three,
weighted by `shares`. Unsigned indices spare the checks for negative ones.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchfit.engines.compiled import compiled, part
from searchfit.engines.tabulated.grids import DISTANCES, Singles
from searchfit.engines.tabulated.lanes import LANES, Lanes, aligned, filled, load, store, total
from searchfit.geometry import Floats

Indices = NDArray[np.uint32]
Mask = NDArray[np.bool_]

PAIR = 2 * LANES
"""`product_sums` takes a run of lanes from each half of a table at once."""

_index: Callable[[int], int] = np.uint64  # type: ignore[assignment]


@part
def _spline(tables: Singles, at: int, basis: Singles, trial: int, item: int) -> Lanes:
    width = tables.shape[2]
    return (
        basis[trial, item, 0] * load(tables, at)
        + basis[trial, item, 1] * load(tables, at + width)
        + basis[trial, item, 2] * load(tables, at + 2 * width)
        + basis[trial, item, 3] * load(tables, at + 3 * width)
    )


@part
def _row(
    tables: Singles,
    at: int,
    basis: Singles,
    shares: Singles | None,
    trial: int,
    item: int,
) -> Lanes:
    """A run of an item's row, whose first coefficients lie `at` this position."""
    if shares is None:
        return _spline(tables, at, basis, trial, item)
    row = filled(0)
    for table in range(4):
        own = _spline(tables, at + table * DISTANCES * tables.shape[2], basis, trial, item)
        row += shares[trial, item, table] * own
    return row


@compiled(fastmath=True)
def product_sums(
    tables: Singles,
    weights: Singles,
    is_complex: bool,
    first: Indices,
    basis: Singles,
    shares: Singles | None,
    sums: Floats,
) -> None:
    """Re Σ_c weights[c] Π_i row_i[c], for each trial. The columns come in whole runs of `PAIR`.

    Complex rows hold their real parts, then their imaginary parts. The weights serve all trials,
    or else each trial's follow the last's.
    """
    width, half = tables.shape[2], tables.shape[2] // 2
    stride = width if len(weights) > width else 0
    for trial in range(_index(len(first))):
        so_far = filled(0)
        for start in range(0, half, LANES):
            own: Any = np.int64(trial) * stride + start
            left, right = load(weights, own), load(weights, own + half)
            for item in range(_index(first.shape[1])):
                at = first[trial, item] * width + start
                x = _row(tables, at, basis, shares, trial, item)
                y = _row(tables, at + half, basis, shares, trial, item)
                if is_complex:
                    left, right = left * x - right * y, left * y + right * x
                else:
                    left, right = left * x, right * y
            so_far += left if is_complex else left + right
        sums[trial] = total(so_far)


@compiled(fastmath=True)
def at_own_columns(
    tables: Singles, positions: Floats, first: Indices, basis: Singles, shares: Singles | None
) -> Floats:
    """Π_i row_i at each trial's own position, on the straight line between two columns."""
    values, run, width = np.ones(len(first)), aligned(LANES), tables.shape[2]
    for trial in range(_index(len(first))):
        column = min(int(positions[trial]), width - 2)
        start = min(column, width - LANES)
        for item in range(_index(first.shape[1])):
            at = first[trial, item] * width + start
            store(run, 0, _row(tables, at, basis, shares, trial, item))
            low, high = run[column - start], run[column - start + 1]
            values[trial] *= low + (positions[trial] - column) * (high - low)
    return values


@compiled(fastmath=True)
def sums_for_each_item(
    tables: Singles, first: Indices, basis: Singles, shares: Singles | None
) -> Floats:
    """Trials × items: Σ_c other_r[c] Π_{i≠r} row_i[c], where the rows are positive.

    The second half of the tables gives each item r its `other` row.
    """
    width, items, sums = tables.shape[2], first.shape[1], np.empty(first.shape)
    ratios, so_far = aligned(items * LANES), aligned(items * LANES)
    for trial in range(_index(len(first))):
        for start in range(0, width, LANES):
            product = filled(1)
            for item in range(items):
                at = first[trial, item] * width + start
                own = max(_row(tables, at, basis, shares, trial, _index(item)), 1e-9)
                other = _row(tables, at + tables.size // 2, basis, shares, trial, _index(item))
                store(ratios, item * LANES, other / own)
                product *= own
            for at in range(0, items * LANES, LANES):
                before = load(so_far, at) if start else filled(0)
                store(so_far, at, before + load(ratios, at) * product)
        for item in range(items):
            sums[trial, item] = total(load(so_far, item * LANES))
    return sums
