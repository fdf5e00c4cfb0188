"""The costly functions within Bayesian decisions. An engine can bring quicker ones of its own."""

import math
from functools import cache

import numpy as np
from scipy.special import log_ndtr, logsumexp, ndtri_exp, roots_legendre

from searchfit.geometry import Floats
from searchfit.observer.precision import LEAST_LOG_KAPPA, log_i0

Polynomial = tuple[tuple[float, ...], ...]
"""In two variables, from the highest powers down."""

# Near a = 0 both ends of a half circle hold mass. This rounds off the corner of |a| alike.
_ROUNDING = np.float32(2.5)
_DEGREE = 6


class Arithmetic:
    """In double precision, with items on the last axis."""

    least_kappa = math.exp(LEAST_LOG_KAPPA)
    """Below this, the terms of a mean over part of a line would cancel to nothing."""

    def vectors(self, x: Floats, kappa: Floats) -> tuple[Floats, Floats]:
        return kappa * np.cos(x), kappa * np.sin(x)

    def log_circle_mean(self, a: Floats, b: Floats) -> Floats:
        """Of exp(a cos s + b sin s)."""
        return log_i0(np.sqrt(a**2 + b**2))

    def upper_half_z(self, a: Floats, b: Floats) -> Floats:
        """The z for which Φ(z) is the share of that function that lies between 0 and π."""
        return half_circle_z(a, b, half_circle_polynomial())

    def log_tails(self, z: Floats) -> tuple[Floats, Floats]:
        """log Φ(z) and log Φ(−z)."""
        return log_ndtr(z), log_ndtr(-z)

    def log_sum_exp(self, scores: Floats) -> Floats:
        """Over the items. SciPy's takes several times as long."""
        largest = scores.max(axis=-1)
        return largest + np.log(np.exp(scores - largest[..., None]).sum(axis=-1))


EXACT = Arithmetic()


def half_circle_z(a: Floats, b: Floats, polynomial: Polynomial) -> Floats:
    """To 5 parts in 100,000, where the share has no closed form. Numba can compile it."""
    rough, first, second = rough_half_circle_z(a, b)
    total = first - first
    for row in polynomial:
        part = second * row[0] + row[1]
        for coefficient in row[2:]:
            part *= second
            part += coefficient
        total *= first
        total += part
    return rough * total


def rough_half_circle_z(a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """Its limit for precise measurements, and two numbers from 0 to 1 that settle the rest."""
    across = np.sqrt(a * a + _ROUNDING * _ROUNDING)
    length = np.sqrt(across * across + b * b)
    return b * np.sqrt(np.float32(2) / (length + across)), _ROUNDING / across, across / length


@cache
def half_circle_polynomial() -> Polynomial:
    """The true z over the rough one, fitted by least squares to quadratures."""
    places = (1 + np.polynomial.chebyshev.chebpts1(32)) / 2
    length, cosine = (each.ravel() for each in np.meshgrid(4 * places / (1 - places), places))
    a, b = length * cosine, length * np.sqrt(1 - cosine**2)
    nodes, weights = roots_legendre(200)
    angles = (nodes + 1) * np.pi / 2
    exponents = np.outer(a, np.cos(angles)) - np.outer(b, np.sin(angles))
    z = -ndtri_exp(logsumexp(exponents, b=weights / 4, axis=1) - log_i0(length))
    rough, first, second = rough_half_circle_z(a, b)
    powers = np.polynomial.polynomial.polyvander2d(first, second, (_DEGREE, _DEGREE))
    coefficients = np.linalg.lstsq(powers, z / rough)[0][::-1].astype(np.float32)
    return tuple(map(tuple, coefficients.reshape(_DEGREE + 1, -1)))
