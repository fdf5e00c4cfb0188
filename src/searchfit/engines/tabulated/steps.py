"""The frequencies that a Fourier series leaves out, where they matter: at whole values of S.

An item of almost no precision adds almost exactly 1 to S, and a clear distractor almost exactly 0,
so the distribution of S has cusps at whole numbers. Near the cusp at m, the transform of S is
exp(−s m) times the coefficient of z^m in Π_i (a_i + z b_i), where a_i and b_i are the transforms
of an item's heaps at 0 and at 1. These vary slowly with log frequency, so that a few frequencies
reach a very fine resolution.
"""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import lattice
from searchfit.engines.tabulated.expansions import (
    Complexes,
    complex_exp,
    noise_factor,
    passed,
    side_by_side,
)
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.lanes import LANES, aligned, filled, load, store
from searchfit.engines.tabulated.tables import ItemTable, singles
from searchfit.geometry import Floats
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer

_COUNT = LANES
_LOWEST = 14.0
_LOG_SPACING = 0.7
_FREQUENCIES = _LOWEST * np.exp(_LOG_SPACING * np.arange(_COUNT))
_FINE = 0.07
_FINE_FREQUENCIES = 2 * np.exp(_FINE * np.arange(450))
# Where they lie among the tabulated frequencies, which count as level beyond both ends.
_POSITIONS = np.clip(np.log(_FINE_FREQUENCIES / _LOWEST) / _LOG_SPACING, -0.5, _COUNT - 1)
_MIDDLES = np.clip(np.rint(_POSITIONS), 1, _COUNT - 2).astype(np.int64)
# The share of another power's coefficient that may pass for that of the cusp.
_LEAK = 1e-4
_LEAST_HEIGHT = 2e-4
# Thresholds that differ by the trial read a lattice, even in the logarithm of their distance from
# the cusp down to this distance.
_NEAREST = 1e-6
_LATTICE_SPACING = 0.1


def _heaps(d: Floats) -> Floats:
    """Each frequency sees a heap through a window a few of its periods wide."""
    phases = [offset[:, None] * _FREQUENCIES for offset in (np.exp(d), np.expm1(d))]
    return np.hstack([side_by_side(np.exp(-1j * x - (x / 6) ** 2)) for x in phases])


@cache
def heap_table(scorer: Scorer) -> ItemTable:
    return ItemTable(_heaps, scorer)


def reach(observer: Observer, whole: int, least_mean: float, distractor_kappa: float) -> float:
    """The `remoteness` up to which the cusp at `whole` could move a probability by 1e-4."""
    items, scale = observer.set_size, max(observer.precision_scale, 1e-6)
    # Distractors that resemble the target shrink the evidence of imprecise items further.
    frequency = _LOWEST / (1 + 2 * distractor_kappa)
    blind = (1 + scale * frequency**2) ** (-least_mean / scale)
    height = math.comb(items, whole) * blind**whole * 0.6 ** max(items - whole, 0)
    return math.log(height / _LEAST_HEIGHT) if whole > 0 and height else -math.inf


def remoteness(threshold: Any, whole: int, alpha: float) -> Any:
    """By how much distance and noise lessen a cusp's effect, in the logarithm."""
    return 14 * abs(threshold - whole) + 25 * threshold / alpha


def weights_of_each(
    damping: float, cutoff: float, thresholds: Floats, whole: int, alpha: float
) -> Complexes:
    """Thresholds × frequencies: `step_weights`, for many thresholds round one cusp."""
    width, start, nodes = _lattice(damping, cutoff, whole, alpha)
    positions = (np.arcsinh((thresholds - whole) / width) - start) / _LATTICE_SPACING
    rows = lattice.rows_at(nodes, np.maximum(positions, 0))
    return rows.astype(float).view(np.complex128).reshape(-1, _COUNT)


@lru_cache(maxsize=256)
def _lattice(
    damping: float, cutoff: float, whole: int, alpha: float
) -> tuple[float, float, Singles]:
    width = max(whole / alpha, _NEAREST)
    start = -math.asinh(0.5 / width)
    steps = lattice.steps_to(-2 * start / _LATTICE_SPACING + 1e-6)
    thresholds = whole + width * np.sinh(start + _LATTICE_SPACING * steps)
    nodes = np.vstack([step_weights(damping, cutoff, each, whole, alpha) for each in thresholds])
    return width, start, singles(nodes.view(float))


def step_weights(
    damping: float, cutoff: float, threshold: float, whole: int, alpha: float
) -> Complexes:
    """A row of weights on the heaps' transforms, which supply what the series lacks at a cusp."""
    weights = np.zeros((1, _COUNT), np.complex128)
    _weigh(_lacking(damping, cutoff), damping, threshold, whole, alpha, weights)
    return weights


@lru_cache(maxsize=48)
def _lacking(damping: float, cutoff: float) -> Complexes:
    """What a series leaves of each fine frequency, times that frequency's share of an integral."""
    rates = damping + 1j * _FINE_FREQUENCIES
    return (1 - passed(rates.imag, cutoff)) * rates.imag / rates * (_FINE / math.pi)


@compiled()
def _weigh(
    lacking: Complexes,
    damping: float,
    threshold: float,
    whole: int,
    alpha: float,
    weights: Complexes,
) -> None:
    # Frequencies that turn many times between the threshold and the cusp cancel, and fade out.
    fade = 28 / max(abs(threshold - whole), 1e-12)
    highest = min(1.8 * fade, 8 * alpha / threshold)
    for point in range(len(lacking) - 1):
        if _FINE_FREQUENCIES[point + 1] > highest:
            break
        rate = complex(damping, _FINE_FREQUENCIES[point])
        weight = lacking[point] * passed(rate.imag, fade) * noise_factor(rate, threshold, alpha)
        weight *= complex_exp(rate * (threshold - whole))
        # Quadratic interpolation in log frequency.
        middle, x = _MIDDLES[point], _POSITIONS[point] - _MIDDLES[point]
        weights[0, middle - 1] += weight * (x * (x - 1) / 2)
        weights[0, middle] += weight * (1 - x * x)
        weights[0, middle + 1] += weight * (x * (x + 1) / 2)


@cache
def _turns(whole: int, items: int) -> Complexes:
    """Values of z, and a factor for each, with which the sum of Π_i (a_i + z b_i) picks z^whole.

    Round the unit circle that takes as many values as there are powers on the longer side. Next to
    the highest power, a far wider circle lets those on that side fall away instead.
    """
    count, radius = max(whole, items - whole) + 1, 1.0
    if whole >= items - 1:
        count = items - whole + 1
        radius = _LEAK ** (-1 / count)
    z = np.exp(2j * np.pi * np.arange(count) / count)
    # Each item's a + z b is divided by the radius, which keeps the products within range.
    return np.array([np.full(count, 1 / radius), z, z**-whole * radius ** (items - whole) / count])


def as_products(
    heaps: Singles, weights: Complexes, whole: int, items: int
) -> tuple[Singles, Singles]:
    """A table and weights whose sum of products is that of the cusp at `whole`.

    `weights` has one row, or one for each trial.
    """
    return _as_products(heaps, weights, _turns(whole, items))


@compiled(fastmath=True)
def _as_products(heaps: Singles, weights: Complexes, turns: Complexes) -> tuple[Singles, Singles]:
    used = 1
    for row in range(len(weights)):
        for node in range(used, _COUNT):
            if abs(weights[row, node].real) + abs(weights[row, node].imag) >= 1e-4:
                used = node + 1
    half = (used * turns.shape[1] + LANES - 1) // LANES * LANES
    rows = heaps.shape[0] * heaps.shape[1]
    table, spread = aligned(2 * rows * half + LANES), aligned(2 * len(weights) * half)
    for column in range(half):
        factor = turns[2, column // used] if column < used * turns.shape[1] else 0j
        for row in range(len(weights)):
            weight, at = weights[row, column % used] * factor, 2 * row * half + column
            spread[at], spread[at + half] = weight.real, weight.imag
    # Real parts, then imaginary ones. Each run holds all frequencies, and the next overwrites those
    # that are not used.
    for halves in range(2 * rows):
        row, is_imaginary = halves // 2 * 4 * LANES, halves % 2
        at_zero = load(heaps, row + is_imaginary * LANES)
        real, imaginary = load(heaps, row + 2 * LANES), load(heaps, row + 3 * LANES)
        store(table, (halves + 1) * half - LANES, filled(0))
        for turn in range(turns.shape[1]):
            z = turns[1, turn] * (-1j if is_imaginary else 1 + 0j)
            values = turns[0, turn].real * at_zero + z.real * real - z.imag * imaginary
            store(table, halves * half + turn * used, values)
    return table[: 2 * rows * half].reshape(heaps.shape[0], heaps.shape[1], 2 * half), spread
