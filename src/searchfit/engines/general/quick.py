"""The costly functions of decisions in single precision, compiled to vector instructions.

A decision variable made with them is good to about 0.001. Arrays have the items on their last axis
and first in memory.
"""

from collections.abc import Callable

import numpy as np
from numba.extending import register_jitable
from numpy.polynomial import Chebyshev, Polynomial
from numpy.typing import NDArray
from scipy.special import erfcx

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated.vector_math import exp
from searchfit.observer import arithmetic

Single = np.float32
ONE, HALF, FAINTEST = Single(1), Single(0.5), Single(-20)

_inlined = register_jitable(fastmath=True, forceinline=True, error_model="numpy")
_inlined(arithmetic.half_circle_z)
_inlined(arithmetic.rough_half_circle_z)


def _fitted(function: Callable, degree: int, domain: tuple[float, float]) -> tuple[Single, ...]:
    """A polynomial's coefficients, from the highest power down."""
    fit = Chebyshev.interpolate(function, degree, domain)
    return tuple(fit.convert(kind=Polynomial).coef[::-1].astype(Single))


_COSINE = _fitted(lambda square: np.cos(np.sqrt(square)), 5, (0, np.pi**2))
_SINE = _fitted(lambda square: np.sinc(np.sqrt(square) / np.pi), 5, (0, np.pi**2))
_LOG = _fitted(lambda rest: np.log1p(rest) / rest, 5, (-1 / 3, 1 / 3))
_LOG_REST = _fitted(lambda share: np.log1p(-share) / share, 5, (0, 1 / 2))
# Φ(−z) exp(z²/2) / t, where t = 1 / (1 + z/4).
_TAIL = _fitted(lambda t: erfcx(4 * (1 / t - 1) / np.sqrt(2)) / 2 / t, 6, (0, 1))
# (exp(−r) I0(r))² as a ratio of polynomials, fitted by least squares in the logarithm.
_I0_ABOVE = tuple(np.array([0.0522282, 0.0617155, 0.3002991, 0.3382919, 1], Single))
_I0_BELOW = tuple(np.array([0.3281527, 0.3089775, 1.6702296, 2.4283719, 2.342815, 1], Single))
_TWO_THIRDS_BITS = int(Single(2 / 3).view(np.int32))


class Quick(arithmetic.Arithmetic):
    least_kappa = 1e-4

    def vectors(self, x: NDArray, kappa: NDArray) -> tuple[NDArray, NDArray]:
        a, b = _vectors(x.T, kappa.T)
        return a.T, b.T

    def log_circle_mean(self, a: NDArray, b: NDArray) -> NDArray:
        return _log_circle_mean(a.T.ravel(), b.T.ravel()).reshape(a.T.shape).T

    def upper_half_z(self, a: NDArray, b: NDArray) -> NDArray:
        z = _upper_half_z(a.T.ravel(), b.T.ravel(), arithmetic.half_circle_polynomial())
        return z.reshape(a.T.shape).T

    def log_tails(self, z: NDArray) -> tuple[NDArray, NDArray]:
        upper, lower = _log_tails(z.T.ravel())
        return upper.reshape(z.T.shape).T, lower.reshape(z.T.shape).T

    def log_sum_exp(self, scores: NDArray) -> NDArray:
        return _log_sum_exp(scores.T.reshape(scores.shape[-1], -1)).reshape(scores.T.shape[1:]).T


QUICK = Quick()


@_inlined
def _series(coefficients: tuple[Single, ...], x: Single) -> Single:
    total = Single(0)
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@_inlined
def _log(x: Single) -> Single:
    """To 3e-6, from the exponent of x and a factor between 2/3 and 4/3."""
    bits = Single(x).view(np.int32)
    exponent = np.int32(bits - _TWO_THIRDS_BITS) >> np.int32(23)
    rest = np.int32(bits - (exponent << np.int32(23))).view(Single) - ONE
    return Single(np.int32(exponent)) * Single(np.log(2)) + rest * _series(_LOG, rest)


@compiled(fastmath=True, inline=True)
def _vectors(x: NDArray, kappas: NDArray) -> tuple[NDArray, NDArray]:
    """Items × trials × draws. All trials may share the concentrations."""
    all_a, all_b = np.empty_like(x), np.empty_like(x)
    for item in range(x.shape[0]):
        for trial in range(x.shape[1]):
            angle, kappa = x[item, trial], kappas[item, min(trial, kappas.shape[1] - 1)]
            a, b = all_a[item, trial], all_b[item, trial]
            for draw in range(len(angle)):
                square = angle[draw] * angle[draw]
                a[draw] = kappa[draw] * _series(_COSINE, square)
                b[draw] = kappa[draw] * angle[draw] * _series(_SINE, square)
    return all_a, all_b


@compiled(fastmath=True, inline=True)
def _log_circle_mean(a: NDArray, b: NDArray) -> NDArray:
    result = np.empty_like(a)
    for at in range(len(a)):
        length = np.sqrt(a[at] * a[at] + b[at] * b[at])
        result[at] = length + HALF * _log(_series(_I0_ABOVE, length) / _series(_I0_BELOW, length))
    return result


@compiled(fastmath=True, inline=True)
def _upper_half_z(a: NDArray, b: NDArray, polynomial: arithmetic.Polynomial) -> NDArray:
    z = np.empty_like(a)
    for at in range(len(a)):
        z[at] = arithmetic.half_circle_z(a[at], b[at], polynomial)
    return z


@compiled(fastmath=True, inline=True)
def _log_tails(z: NDArray) -> tuple[NDArray, NDArray]:
    upper, lower = np.empty_like(z), np.empty_like(z)
    for at in range(len(z)):
        t = ONE / (ONE + abs(z[at]) * Single(1 / 4))
        lower[at] = _log(t * _series(_TAIL, t)) - HALF * z[at] * z[at]
    # Two short loops, whose turns the processor can overlap, are quicker than a long one.
    for at in range(len(z)):
        smaller = lower[at]
        share = exp(max(smaller, FAINTEST))
        larger = share * _series(_LOG_REST, share)
        upper[at] = larger if z[at] > 0 else smaller
        lower[at] = smaller if z[at] > 0 else larger
    return upper, lower


@compiled(fastmath=True, inline=True)
def _log_sum_exp(scores: NDArray) -> NDArray:
    largest, total = scores[0].copy(), np.zeros_like(scores[0])
    for item in range(1, len(scores)):
        own = scores[item]
        for at in range(len(own)):
            largest[at] = max(largest[at], own[at])
    for item in range(len(scores)):
        own = scores[item]
        for at in range(len(own)):
            total[at] += exp(max(own[at] - largest[at], FAINTEST))
    for at in range(len(total)):
        total[at] = largest[at] + _log(total[at])
    return total
