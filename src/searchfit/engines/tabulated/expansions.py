"""The chance of answering "absent" as a sum of exponentials in S = Σ exp(evidence).

That chance is g(S) = 1 / (1 + (S/T)^α), a step at T when there is no noise. Written as
Re Σ_j a_j exp(−s_j S), its expectation is a product over independent items. The rates s_j serve a
whole band of α and T, so that they can be tabulated; only the weights a_j follow the parameters.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchfit.engines.compiled import compiled, part
from searchfit.engines.tabulated import grids
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.lanes import LANES
from searchfit.engines.tabulated.products import PAIR
from searchfit.geometry import Floats

Complexes = NDArray[np.complex128]

SHARP_ALPHA = 30.0
"""Above this the response is nearly a step, and takes a Fourier series."""

# A Fourier series repeats; damping leaves each repeat exp(−9.2) = 1e-4 of the last.
_DAMPING = 9.2


def side_by_side(values: Complexes) -> Floats:
    return np.concatenate([values.real, values.imag], axis=-1)


def _line(count: int, period: float) -> Complexes:
    return (_DAMPING + 2j * np.pi * np.arange(count, dtype=np.complex128)) / period


class SmoothExpansion:
    """Weights by least squares, for noisy responses. T is measured in units of its upper limit."""

    def __init__(self, log_rates: NDArray, log_sums: Floats) -> None:
        self._log_rates, self._log_sums = log_rates, log_sums
        self.real = not np.iscomplexobj(log_rates)
        design = self.functions(log_sums)
        ridge = 1e-8 * np.eye(design.shape[1])
        self._projection = np.linalg.solve(design.T @ design + ridge, design.T)
        if not self.real:
            # Re(a z) = Re a Re z − Im a Im z.
            self._projection[len(log_rates) :] *= -1

    def functions(self, log_sums: Floats) -> Floats:
        exponent = log_sums[:, None] + self._log_rates.real
        if self.real:
            return np.exp(-np.exp(np.clip(exponent, -50, 4)))
        turn = np.exp(1j * self._log_rates.imag)
        return side_by_side(np.exp(-np.exp(np.clip(exponent, -50, 8)) * turn))

    def weights(self, log_threshold: float | Floats, alpha: float) -> Singles:
        """For one threshold, or a row for each of a column of them."""
        response = 0.5 - 0.5 * np.tanh((self._log_sums - log_threshold) * (alpha / 2))
        return (self._projection @ response.T).T.astype(np.float32, order="C")


def _real_expansion(reach: float) -> SmoothExpansion:
    """For α ≤ 1, where log S matters down to −`reach`. It serves every T."""

    def step(log_sum: Floats) -> Floats:
        return np.maximum(0.8, 0.03 * np.abs(log_sum))

    log_rates = -grids.spaced(-reach, 15, step)
    # The last rates are zero in effect. They supply the constant, and fill the table.
    log_rates = np.pad(log_rates, (0, PAIR - len(log_rates) % PAIR), constant_values=-50)
    return SmoothExpansion(log_rates, grids.spaced(-reach, 12, lambda y: step(y) / 3))


def _complex_expansion(rates: Complexes, alpha: float) -> SmoothExpansion:
    """For α up to `alpha` and T from ½ to 1."""
    log_sums = np.linspace(-30, 30, 3001)
    phases = np.exp(log_sums)[:, None] * rates
    fastest = np.where(phases.real < 12, np.abs(phases), 0).max(axis=1).clip(0.6)
    steps = np.minimum(1.3 / fastest, np.maximum(1 / alpha, np.abs(log_sums + 0.35) / 5))
    points = grids.spaced(-30, 30, lambda y: np.interp(y, log_sums, steps))
    return SmoothExpansion(np.log(rates), points)


# The upper limits of the bands of α.
BANDS = (0.03, 0.25, 1.0, 3.0, 8.0, 15.0, SHARP_ALPHA)


@cache
def smooth_expansion(band: int) -> SmoothExpansion:
    """Sharper responses need rates nearer the imaginary axis: real ones, a ray, then a line."""
    if BANDS[band] <= 1:
        return _real_expansion(10 / BANDS[band - 1] if band else -grids.LEAST_EVIDENCE)
    rates = {
        3: np.exp(np.linspace(-8, 4, 32) + 0.67j),
        8: np.exp(np.linspace(-1.8, 4, 32) + 1.25j),
        15: _line(32, period=3),
        30: _line(48, period=2),
    }
    return _complex_expansion(rates[int(BANDS[band])], BANDS[band])


@part
def complex_exp(z: complex) -> complex:
    """Of finite values. Numba's own allows for all others, and is slow to compile."""
    size = math.exp(z.real)
    return complex(size * math.cos(z.imag), size * math.sin(z.imag))


@part
def noise_factor(rate: complex, threshold: float, alpha: float) -> complex:
    """E exp(rate (T′ − T)) for the threshold T′ = T exp(logistic / α), to second order in 1/α."""
    y = rate * (math.pi * threshold / alpha)
    if abs(y.real) + abs(y.imag) < 1e-3:
        return 1 + 0j
    if abs(y.imag) > 25:
        return 0j
    turn = complex_exp(1j * y)
    # Division by a complex number is slow to compile.
    gap = turn * turn - 1
    cosecant = (
        turn * complex(gap.imag, gap.real) * (2 / (gap.real * gap.real + gap.imag * gap.imag))
    )
    cotangent = turn * cosecant - 1j
    curvature = y * (2 * cotangent * cotangent + 1) - 2 * cotangent
    return y * cosecant * (1 + math.pi / (2 * alpha) * curvature)


@part
def passed(frequency: Any, cutoff: float) -> Any:
    """The share of a frequency that the Fourier series keeps. It falls smoothly: no ringing."""
    square = frequency * frequency / (cutoff * cutoff)
    return np.exp(-square * square)


class Series:
    """A damped Fourier series, for sharp responses. It serves every T up to `threshold`."""

    def __init__(self, threshold: float, cutoff: float) -> None:
        period = 1.7 * threshold
        count = LANES * math.ceil(1.75 * cutoff * period / (2 * math.pi) / LANES)
        self.rates, self.damping = _line(count, period), _DAMPING / period
        self._window = 2 / period * passed(self.rates.imag, cutoff) / self.rates
        self._window[0] /= 2

    def weights(self, threshold: float, alpha: float) -> Singles:
        weights = np.empty(2 * len(self.rates), np.float32)
        _weigh_terms(self.rates, self._window, threshold, alpha, weights)
        return weights


@compiled()
def _weigh_terms(
    rates: Complexes, window: Complexes, threshold: float, alpha: float, weights: Singles
) -> None:
    plain, turn = complex_exp(rates[0] * threshold), complex_exp((rates[1] - rates[0]) * threshold)
    for term in range(len(rates)):
        weight = window[term] * plain * noise_factor(rates[term], threshold, alpha)
        plain *= turn
        # Smaller ones would make slow subnormals.
        if abs(weight.real) + abs(weight.imag) < 1e-12:
            weight = 0j
        weights[term], weights[len(rates) + term] = weight.real, weight.imag
