"""Integrals of a measurement's likelihood over a feature's values, on the circle and on the line.

Up to a factor that cancels from every decision, the likelihood of the value s is
exp(a cos s + b sin s) on the circle, and exp(b s − a s²/2) on the line. The product of several
likelihoods thus has the sums of their a and of their b.
"""

import math
from dataclasses import dataclass

import numpy as np

from searchfit.geometry import LINE_DEG, RADIANS_PER_DEGREE, Floats, wrap
from searchfit.observer.arithmetic import EXACT, Arithmetic
from searchfit.observer.precision import log_i0
from searchfit.observer.scenes import Cues, Scene

_HALF_RANGE = LINE_DEG * RADIANS_PER_DEGREE / 2


@dataclass(frozen=True)
class Circle:
    arithmetic: Arithmetic = EXACT

    def terms(self, x: Floats, kappa: Floats) -> tuple[Floats, Floats]:
        """The a and b of each measurement."""
        return self.arithmetic.vectors(x, kappa)

    def at(self, a: Floats, b: Floats, value: Floats) -> Floats:
        """The log likelihood of one value."""
        return a * np.cos(value) + b * np.sin(value)

    def at_origin(self, a: Floats) -> Floats:
        return a

    def averaged(self, a: Floats, b: Floats, kappa: float) -> Floats:
        """The log of the mean likelihood, over a distribution centred on the origin."""
        if not kappa:
            return self.arithmetic.log_circle_mean(a, b)
        return self.arithmetic.log_circle_mean(a + kappa, b) - float(log_i0(kappa))

    def by_side(self, a: Floats, b: Floats, kappa: float) -> tuple[Floats, Floats]:
        """As `averaged`, over its upper half and over its lower half, but for a shared constant."""
        a = a + kappa
        whole = self.arithmetic.log_circle_mean(a, b)
        upper, lower = self.arithmetic.log_tails(self.arithmetic.upper_half_z(a, b))
        return whole + upper, whole + lower

    def distance(self, x: Floats, value: Floats) -> Floats:
        return np.abs(wrap(x - value))

    def mean_of_others(self, x: Floats) -> Floats:
        return np.arctan2(of_others(np.sin(x)), of_others(np.cos(x)))


@dataclass(frozen=True)
class Segment:
    """The range of a linear feature, from the origin. Only uniform distributions end there."""

    low: Floats
    high: Floats
    arithmetic: Arithmetic

    def terms(self, x: Floats, kappa: Floats) -> tuple[Floats, Floats]:
        return kappa * np.ones_like(x), kappa * x

    def at(self, a: Floats, b: Floats, value: Floats) -> Floats:
        return b * value - a * (value**2 / 2)

    def at_origin(self, a: Floats) -> Floats:
        return np.zeros_like(a)

    def averaged(self, a: Floats, b: Floats, kappa: float) -> Floats:
        if kappa:
            return (b**2 / (a + kappa) - np.log1p(a / kappa)) / 2
        return self._averaged_between(a, b, self.low, self.high)

    def by_side(self, a: Floats, b: Floats, kappa: float) -> tuple[Floats, Floats]:
        if not kappa:
            upper = self._averaged_between(a, b, 0.0, self.high)
            return upper, self._averaged_between(a, b, self.low, 0.0)
        whole = self.averaged(a, b, kappa)
        upper, lower = self.arithmetic.log_tails(b / np.sqrt(a + kappa))
        return whole + upper, whole + lower

    def distance(self, x: Floats, value: Floats) -> Floats:
        return np.abs(x - value)

    def mean_of_others(self, x: Floats) -> Floats:
        return of_others(x) / max(x.shape[-1] - 1, 1)

    def _averaged_between(
        self, a: Floats, b: Floats, low: Floats | float, high: Floats | float
    ) -> Floats:
        root, width = np.sqrt(np.maximum(a, self.arithmetic.least_kappa)), high - low
        peak, reach = b / root, root * (width / 2)
        # The normal mass is taken in the lower tail, where its logarithm keeps its digits.
        middle = -np.abs(root * ((low + high) / 2) - peak)
        upper, lower = (self.arithmetic.log_tails(middle + end)[0] for end in (reach, -reach))
        mass = -np.expm1(lower - upper) * math.sqrt(math.pi / 2) / reach
        return upper + peak**2 / 2 + np.log(mass)


Space = Circle | Segment


def space_of(scene: Scene, cues: Cues, like: Floats, arithmetic: Arithmetic = EXACT) -> Space:
    if not scene.linear:
        return Circle(arithmetic)
    origin = beside_items(cues["origin"], like)
    return Segment(-_HALF_RANGE - origin, _HALF_RANGE - origin, arithmetic)


def beside_items(cue: Floats, like: Floats) -> Floats:
    """A number for each trial, so that it broadcasts against the items and keeps their type."""
    return np.asarray(cue, dtype=like.dtype)[..., None]


def of_others(values: Floats) -> Floats:
    """For each item, the sum over all the others."""
    return values.sum(axis=-1, keepdims=True) - values
