"""Elementary functions in arithmetic that compiles to vector instructions."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from searchfit.engines.compiled import part
from searchfit.engines.tabulated.lanes import Lanes, split_power

# arccos(1 − t) / (π √t) for t up to 1, from the highest power down.
_ARC = Chebyshev.interpolate(lambda t: np.arccos(1 - t) / np.pi / np.sqrt(t), 6, (0, 1))
_ARC_POWERS = tuple(_ARC.convert(kind=Polynomial).coef[::-1].astype(np.float32))

# 2^x for x from −½ to ½, likewise.
_TWO = Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5)).convert(kind=Polynomial).coef
_POWERS_OF_TWO = tuple((_TWO / _TWO[0])[::-1].astype(np.float32))


@part
def exp(z: Lanes) -> Lanes:
    """Of lanes or one float32 from −80 to 80, to 3e-7 of its value and what rounding z costs."""
    power, rest = split_power(z * np.float32(1 / math.log(2)))
    series = rest * _POWERS_OF_TWO[0] + _POWERS_OF_TWO[1]
    for coefficient in _POWERS_OF_TWO[2:]:
        series = series * rest + coefficient
    return series * power


@part
def squared_sine(angle: np.float32) -> np.float32:
    """To 1e-5 of its value, for angles from −π to π."""
    x = min(abs(angle), np.float32(np.pi) - abs(angle))
    series = np.float32(1)
    for factor in (1 / 72, 1 / 42, 1 / 20, 1 / 6):
        series = np.float32(1) - x * x * np.float32(factor) * series
    return x * series * x * series


@part
def share_of_half_turn(t: np.float32) -> np.float32:
    """arccos(1 − t) / π, to 1e-6, for t from 0 to 2."""
    near, series = max(min(t, np.float32(2) - t), np.float32(0)), np.float32(0)
    for coefficient in _ARC_POWERS:
        series = series * near + coefficient
    series *= np.float32(math.sqrt(near))
    return series if t < 1 else np.float32(1) - series


@part
def sine_at(t: np.float32) -> np.float32:
    """The sine of arccos(1 − t), kept above zero for t > 0."""
    return np.float32(math.sqrt(t * max(np.float32(2) - t, np.float32(1e-7))))
