"""A local search, by steps to the peak of a quadratic within a region where that is trusted.

The trials' own slopes give most of the curvature (Berndt, Hall, Hall & Hausman, 1974), which
carries a climb along a ridge from afar. Successive gradients supply the rest near the peak.
"""

from collections.abc import Iterable

import numpy as np
from scipy.linalg.lapack import dgesv, dsyev

from searchfit.fitting.surface import Axis, Point, Surface, coordinates, point_at
from searchfit.geometry import Floats

# In search coordinates. The first is far above the rounding of single precision, and far below any
# standard error. Likelihoods of times are smooth to double precision, and have narrow ridges.
_DIFFERENCE, _TIMES_DIFFERENCE = 2e-3, 2e-6
_FIRST_REACH, _LONGEST_REACH, _LEAST_REACH = 1.5, 4.0, 1e-4
_MOST_STEPS = 150
# They keep a parameter in place that has no effect, or none that others do not have.
_LEAST_CURVATURE, _ROUNDING = 1e-4, 1e-12
_LEAST_SLOPE = 1e-9
# In log-likelihood: after a smaller gain the peak is near, and a known one is this close.
_NEARLY_THERE, _SAME_HILL = 2.0, 1.0
_NEAR = 1.5
# A climb gives up once a known peak lies higher by this many times what it can still expect.
# The ridges of times rise slowly for longer.
_HOPELESS, _TIMES_HOPELESS = 4, 40
# Intervals take in the hills that are up to this much lower, so those are climbed roughly.
_WITHIN_INTERVALS, _ROUGHLY = 2.0, 0.05


def climb(surface: Surface, start: Point, tolerance: float, peaks: Iterable[Point] = ()) -> Point:
    """The peak above `start`, to about `tolerance` in the log-likelihood.

    Given the `peaks` already found, it ends on one that it is heading for, and where it is once it
    cannot hope to pass the highest.
    """
    if not start:
        return start
    axes = surface.axes_around(start)
    low, high = np.transpose([axis.limits for axis in axes])
    hope = _TIMES_HOPELESS if surface.likelihood.model.has_times else _HOPELESS
    heights = {peak: surface(peak) for peak in peaks}
    highest = max(heights.values(), default=-np.inf)
    known = {peak: coordinates(axes, peak) for peak in heights if surface.axes_around(peak) == axes}
    point = tuple(axis.nearest(value) for axis, value in zip(axes, start, strict=True))
    x, height = coordinates(axes, point), surface(point)
    gradient, own = _slopes(surface, axes, point)
    rest, reach = np.zeros_like(own), _FIRST_REACH
    for _ in range(_MOST_STEPS):
        curvature = _positive(own, rest)
        room = np.maximum(low - x, -reach), np.minimum(high - x, reach)
        step = best_step(gradient, curvature, room)
        promised = float(gradient @ step - step @ curvature @ step / 2)
        if promised < tolerance / 10 or reach < _LEAST_REACH:
            break
        for peak, place in known.items():
            gap = x + step - place
            is_near = np.abs(gap).max() < _NEAR and gap @ curvature @ gap / 2 < _SAME_HILL
            if is_near and heights[peak] >= max(height, height + promised - _SAME_HILL):
                return peak
        ahead = point_at(axes, x + step)
        gain, length = surface(ahead) - height, np.abs(step).max()
        if gain < promised / 4:
            reach = length / (2 if gain > 0 else 3)
        elif gain > promised / 2 and length > 0.99 * reach:
            reach = min(2 * reach, _LONGEST_REACH)
        if gain <= 0:
            if promised < tolerance:
                break
            continue
        point, x, height = ahead, np.clip(x + step, low, high), height + gain
        rise = max(gain, promised)
        wanted = highest if rise < _ROUGHLY else highest - _WITHIN_INTERVALS
        if rise < tolerance or height + hope * rise < wanted:
            break
        before, (gradient, now) = gradient, _slopes(surface, axes, point)
        if gain > _NEARLY_THERE:
            rest = np.zeros_like(own)
        else:
            rest = _updated(rest, step, before - gradient, (own + now) / 2)
        own = now
    return point


def flattest_heading(surface: Surface, point: Point) -> Floats:
    """The direction in which the trials tell the least, leaving out parameters without effect."""
    curvature = _slopes(surface, surface.axes_around(point), point)[1]
    idle = np.diag(curvature) < 1
    heading = np.linalg.eigh(curvature + np.diag(idle * np.trace(curvature)))[1][:, 0]
    return heading / heading[np.abs(heading).argmax()]


def _slopes(surface: Surface, axes: list[Axis], point: Point) -> tuple[Floats, Floats]:
    difference = _TIMES_DIFFERENCE if surface.likelihood.model.has_times else _DIFFERENCE
    beside, steps = [], []
    for axis, value in zip(axes, point, strict=True):
        x, (low, high) = axis.coordinate(value), axis.limits
        has_room = high - x >= min(difference, x - low)
        steps.append(min(difference, high - x) if has_room else max(-difference, low - x))
        beside.append(axis.value(x + steps[-1]))
    return surface.slopes(point, tuple(beside), np.array(steps))


def _updated(rest: Floats, step: Floats, fall: Floats, own: Floats) -> Floats:
    """The update of Dennis, Gay & Welsch (1981), for what the trials' `own` curvature lacks."""
    bend, lacking = float(step @ fall), fall - own @ step
    if bend <= 0:
        return np.zeros_like(rest)
    if expected := abs(step @ rest @ step):
        rest = rest * min(1.0, float(abs(step @ lacking) / expected))
    error = lacking - rest @ step
    cross = np.outer(error, fall) / bend
    return rest + cross + cross.T - (error @ step) * np.outer(fall, fall) / bend**2


def _positive(own: Floats, rest: Floats) -> Floats:
    """Their sum, made safe to solve with. The trials' own curvature is never negative."""
    if rest.any():
        values, vectors, _ = dsyev(own := own + rest)
        if values[0] < 0:
            own = vectors * np.maximum(values, 0) @ vectors.T
    return own + np.diag(_LEAST_CURVATURE + _ROUNDING * own.diagonal())


def best_step(gradient: Floats, curvature: Floats, room: tuple[Floats, Floats]) -> Floats:
    """The peak of a quadratic within a box round 0, by the method of active sets.

    With so few parameters, lists and LAPACK's own routine take a third of NumPy's time.
    """
    low, high = (ends.tolist() for ends in room)
    step, slope = np.zeros(len(gradient)), gradient

    def is_pulled(index: int) -> bool:
        if abs(slope[index]) <= _LEAST_SLOPE:
            return False
        return step[index] < high[index] if slope[index] > 0 else step[index] > low[index]

    free = [at for at in range(len(step)) if low[at] < 0 < high[at] or is_pulled(at)]
    for _ in range(4 * len(step)):
        if free:
            heading = dgesv(curvature.take(free, 0).take(free, 1), slope.take(free))[2]
            share, blocked = 1.0, None
            for at, move in zip(free, heading.tolist(), strict=True):
                end = high[at] if move > 0 else low[at]
                if share * abs(move) > abs(end - step[at]):
                    share, blocked = (end - step[at]) / move, (at, end)
            step[free] += share * heading
            if blocked:
                step[blocked[0]] = blocked[1]
                free.remove(blocked[0])
            elif len(free) == len(step):
                break
            slope = gradient - curvature @ step
            if blocked:
                continue
        pulled = [at for at in range(len(step)) if at not in free and is_pulled(at)]
        if not pulled:
            break
        free += pulled
    return step
