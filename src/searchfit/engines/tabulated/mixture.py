"""The gamma distribution of precision as weights on a ladder of rungs.

A rung holds a quantity averaged over nearby precisions with the six-point Lagrange kernel. The
weighted sum of rungs is then accurate even for a quantity that jumps as precision changes.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from searchfit.engines.compiled import compiled, part
from searchfit.geometry import Floats

BOTTOM = -12.5
TOP = 11.5
"""Heights on the ladder. Height is log precision, but for being squeezed fourfold below −7."""

LEVELS = 4
FIRST_RUNGS = np.append(0, np.cumsum(round(2 * (TOP - BOTTOM)) << np.arange(LEVELS)))
"""The rungs of all levels are numbered through. Each level's start here, and the last's end."""

RUNGS = int(FIRST_RUNGS[-1])
# A rung of less weight counts as zero precision.
_NEGLIGIBLE = 1e-6


def log_precision_at(height: Floats | float) -> Floats:
    return height - 2.1 * np.logaddexp(0, (-7 - height) / 0.7)


_PER_UNIT = 32
_HEIGHTS = np.linspace(BOTTOM, TOP, round(TOP - BOTTOM) * _PER_UNIT + 1)
_LOG_PRECISIONS = log_precision_at(_HEIGHTS)
_STRETCHES = 1 + 3 / (1 + np.exp((_HEIGHTS + 7) / 0.7))
"""The derivative of `log_precision_at`."""


@part
def _at_height(height: float) -> tuple[float, float]:
    """The log precision and the stretch."""
    position = (height - BOTTOM) * _PER_UNIT
    below = min(max(int(position), 0), len(_HEIGHTS) - 2)
    upper = position - below
    return (
        (1 - upper) * _LOG_PRECISIONS[below] + upper * _LOG_PRECISIONS[below + 1],
        (1 - upper) * _STRETCHES[below] + upper * _STRETCHES[below + 1],
    )


@part
def _height_of(log_precision: float) -> float:
    """Roughly, which is enough to place a range."""
    low, above = 0, len(_HEIGHTS) - 1
    while low < above:
        middle = (low + above) // 2
        if _LOG_PRECISIONS[middle] < log_precision:
            low = middle + 1
        else:
            above = middle
    return _HEIGHTS[above] - (_LOG_PRECISIONS[above] - log_precision) / _STRETCHES[above]


def rung_spacing(level: int) -> float:
    """Narrower distributions use the finer ladders of higher levels."""
    return 0.5 / (1 << level)


@part
def lagrange_weight(rung: int, fraction: Any) -> Any:
    """The weight of a rung from −2 to 3, for a point this far from rung 0 towards rung 1."""
    weight = 1.0
    for other in range(-2, 4):
        if other != rung:
            weight *= (fraction - other) / (rung - other)
    return weight


def level_of(rung: int) -> int:
    return int(FIRST_RUNGS.searchsorted(rung, side="right")) - 1


def gamma_weights(means: Sequence[float], scale: float) -> Floats:
    """Means × rungs. A scale of 0 stands for equal precision.

    What a row lacks of 1 is the probability of a precision too small to differ from zero.
    """
    weights = np.zeros((len(means), RUNGS))
    for index, mean in enumerate(means):
        _weigh(mean, scale, weights[index])
    return weights


@compiled()
def _weigh(mean: float, scale: float, weights: Floats) -> None:
    scale = max(scale, mean / 1e5)
    shape, centre = mean / scale, math.log(mean)
    spread = 1 / math.sqrt(shape)
    width = min(spread, 0.8) / _at_height(_height_of(math.log(max(mean, scale))))[1]
    level, spacing = 0, 0.5
    while level < LEVELS - 1 and spacing > 0.7 * width:
        level, spacing = level + 1, spacing / 2
    # Beyond these the density is below about 1e-7.
    low = max(_height_of(centre - 5.5 * spread - 14 / shape), BOTTOM + 2 * spacing)
    high = min(_height_of(centre + math.log1p(5.5 * spread + 13 / shape)), TOP - 4 * spacing)
    lowest, highest = int((low - BOTTOM) / spacing), int((high - BOTTOM) / spacing)
    # The density is read at the rungs, unless it is narrow enough to fall between them.
    step = min(spacing, 0.8 * width)
    start = low if step < spacing else BOTTOM + lowest * spacing
    constant = shape * math.log(shape) - shape - math.lgamma(shape)
    first, total = FIRST_RUNGS[level], 0.0
    for point in range(int((high - start) / step) + 1):
        height = start + point * step
        log_precision, stretch = _at_height(height)
        t = log_precision - centre
        mass = step * stretch * math.exp(constant + shape * (t + 1 - math.exp(t)))
        total += mass
        if step < spacing:
            position = (height - BOTTOM) / spacing
            below = int(position)
            for rung in range(-2, 4):
                weights[first + below + rung] += mass * lagrange_weight(rung, position - below)
        else:
            weights[first + lowest + point] = mass
    for rung in range(first + lowest - 2, first + highest + 4):
        if shape > 2:
            weights[rung] /= total
        if abs(weights[rung]) < _NEGLIGIBLE:
            weights[rung] = 0
