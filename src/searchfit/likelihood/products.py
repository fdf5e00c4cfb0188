"""Compiled sums, over a table's columns, of products over a trial's items.

An item's row is a spline in its distance from the target: four rows of the table from `first` on,
weighted by `basis`. Complex rows hold their real parts, then their imaginary parts. Unsigned
indices and flat tables let the inner loops compile to vector instructions.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from searchfit.geometry import Floats
from searchfit.likelihood.compiled import compiled
from searchfit.likelihood.grids import Singles

Indices = NDArray[np.uint32]
Basis = tuple[float, float, float, float]

LANES = 16

_index = np.uint64


@intrinsic
def _stack_memory(_: Any) -> tuple[Any, Any]:
    def allocate(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_value_type(numba.float32), LANES)

    return numba.types.CPointer(numba.float32)(), allocate


@numba.njit(inline="always")
def register() -> Singles:
    """Scratch on the stack. The compiler keeps it in a vector register, which halves the time."""
    # Numba supplies the intrinsic's typing context.
    return numba.carray(_stack_memory(), LANES)  # type: ignore[call-arg]


@compiled()
def aligned(size: int) -> Singles:
    """An empty array that starts on a cache line, so that no run of `LANES` straddles two."""
    memory = np.empty(size + LANES, np.float32)
    start = (LANES - np.int64(memory.ctypes.data) // 4 % LANES) % LANES
    return memory[start : start + size]


@compiled()
def _basis(basis: Singles, trial: int, item: int) -> Basis:
    own = basis[trial, item]
    return own[0], own[1], own[2], own[3]


@compiled(fastmath=True)
def _spline(table: Singles, at: np.uint64, width: np.uint64, basis: Basis) -> float:
    return (
        basis[0] * table[at]
        + basis[1] * table[at + width]
        + basis[2] * table[at + width + width]
        + basis[3] * table[at + width + width + width]
    )


@compiled(fastmath=True)
def _total(values: Singles) -> np.float32:
    total = np.float32(0)
    for column in range(_index(len(values))):
        total += values[column]
    return total


@compiled(fastmath=True)
def real_sums(table: Singles, weights: Singles, first: Indices, basis: Singles) -> Floats:
    """Σ_c weights[c] Π_i row_i[c], for each trial."""
    width, count, flat = _index(table.shape[1]), _index(len(weights)), table.reshape(-1)
    sums, product = np.empty(len(first)), aligned(len(weights))
    for trial in range(len(first)):
        for column in range(count):
            product[column] = weights[column]
        for item in range(first.shape[1]):
            at, spline = _index(first[trial, item]) * width, _basis(basis, trial, item)
            for column in range(count):
                product[column] *= _spline(flat, at + column, width, spline)
        sums[trial] = _total(product)
    return sums


@compiled(fastmath=True)
def complex_sums(table: Singles, weights: Singles, first: Indices, basis: Singles) -> Floats:
    """Re Σ_c weights[c] Π_i row_i[c], for each trial. The columns come in whole runs of `LANES`."""
    width, half, flat = _index(table.shape[1]), _index(table.shape[1] // 2), table.reshape(-1)
    sums, lanes = np.empty(len(first)), _index(LANES)
    real, imag, totals = register(), register(), aligned(len(first) * LANES)
    totals[:] = 0
    for trial in range(len(first)):
        for run in range(half // lanes):
            start = _index(run) * lanes
            for lane in range(lanes):
                real[lane], imag[lane] = weights[start + lane], weights[half + start + lane]
            for item in range(first.shape[1]):
                at, spline = _index(first[trial, item]) * width + start, _basis(basis, trial, item)
                for lane in range(lanes):
                    x = _spline(flat, at + lane, width, spline)
                    y = _spline(flat, at + half + lane, width, spline)
                    u, v = real[lane], imag[lane]
                    real[lane], imag[lane] = u * x - v * y, u * y + v * x
            for lane in range(lanes):
                totals[_index(trial) * lanes + lane] += real[lane]
    # In the loop above, this sum would take the lanes apart after every run.
    for trial in range(len(first)):
        total = np.float32(0)
        for lane in range(lanes):
            total += totals[_index(trial) * lanes + lane]
        sums[trial] = total
    return sums


@compiled(fastmath=True)
def blended_rows(
    tables: Singles, first: Indices, basis: Singles, lowest: Indices, shares: Singles
) -> Singles:
    """A row for each item, blended from four tables on from its `lowest`, and three spare rows."""
    width, size, flat = _index(tables.shape[2]), _index(tables[0].size), tables.reshape(-1)
    trials, items = first.shape
    rows = aligned((first.size + 3) * tables.shape[2])
    rows[first.size * tables.shape[2] :] = 0
    for trial in range(trials):
        for item in range(items):
            spline, share = _basis(basis, trial, item), _basis(shares, trial, item)
            top = _index(lowest[trial, item]) * size + _index(first[trial, item]) * width
            out = _index(trial * items + item) * width
            for column in range(width):
                at = top + column
                rows[out + column] = (
                    share[0] * _spline(flat, at, width, spline)
                    + share[1] * _spline(flat, at + size, width, spline)
                    + share[2] * _spline(flat, at + size + size, width, spline)
                    + share[3] * _spline(flat, at + size + size + size, width, spline)
                )
    return rows.reshape(-1, tables.shape[2])
