"""Profile-likelihood intervals.

An interval spans the values that a parameter takes anywhere in the region whose log-likelihood is
within half a χ² quantile of the best. That needs no curvature, so it holds at bounds and on
steps. The region may consist of several hills, as it does across the steps of detection.
"""

import math
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from searchfit.errors import InputError
from searchfit.fitting.climb import climb
from searchfit.fitting.result import Fit
from searchfit.fitting.rough import profile_ends
from searchfit.fitting.surface import Point, Surface, coordinates, moved, point_at
from searchfit.geometry import Floats
from searchfit.inference.fitted import labels, surface_of
from searchfit.observer.parameters import Parameter

# In log-likelihood units: how near the floor an end lies, the least dip that parts two hills, and
# when a climb stops.
_SLACK = 0.015
_DIP = 0.05
_TOLERANCE = 5e-4
# In search coordinates.
_PROBE = 0.15
_NARROW = 0.05
_WIDEST = 2.0
_MOST_STEPS = 20


def intervals(trials: pd.DataFrame, fit: Fit, level: float = 0.95) -> pd.DataFrame:
    """Find a profile-likelihood interval for each free parameter.

    Args:
        trials: The trials that were fitted.
        fit: Their fit.
        level: The share of such intervals that should hold the true value.

    Returns:
        A row per parameter, with its `estimate` (blank if it has no effect), `low` and `high`.
        `open_below` or `open_above` is true where the interval ends at the parameter's bound: on
        that side the data rule out nothing.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> table = sf.intervals(mine, sf.fit(mine, "optimal", fixed={"tau": 10}))
        >>> table.query("low < estimate < high")["parameter"].tolist()
        ['J2', 'J4', 'J6']
    """
    if not 0.5 <= level <= 0.999:
        raise InputError(f"level is {level!r}; it must be from 0.5 to 0.999, such as 0.95.")
    likelihood, surface, best = surface_of(trials, fit)
    drop = ndtri((1 + level) / 2) ** 2 / 2
    if likelihood.is_estimated:
        points = [best, *profile_ends(surface, best, drop)]
    else:
        region = _Region(surface, best, drop)
        points = [best, *region.extremes(surface.point_of(start.params) for start in fit.starts)]
        for parameter in surface.centring.weights:
            points += [region.farthest_at_zero(parameter, sign, points) for sign in (-1, 1)]
    least, most = np.min(points, axis=0), np.max(points, axis=0)
    values = pd.DataFrame(map(surface.named, points))[list(surface.names)]
    columns = {
        "parameter": surface.names,
        "estimate": [np.nan if n in fit.no_effect else fit.params[n] for n in surface.names],
        "low": values.min().to_numpy(),
        "high": values.max().to_numpy(),
        "open_below": np.isclose(least, [each.low for each in surface.parameters], 1e-3, 1e-6),
        "open_above": np.isclose(most, [each.high for each in surface.parameters], 1e-3, 1e-6),
    }
    return pd.DataFrame({**labels(fit), **columns, "level": level})


class _Tilted(Surface):
    def __init__(self, level: Surface, reach: Callable[[Point], float], tilt: float) -> None:
        super().__init__(level.likelihood, level.parameters, level.fixed, level.centring)
        self._reach, self._tilt = reach, tilt

    def __call__(self, point: Point) -> float:
        return super().__call__(point) + self._tilt * self._reach(point)

    def slopes(self, point: Point, beside: Point, steps: Floats) -> tuple[Floats, Floats]:
        gradient, curvature = super().slopes(point, beside, steps)
        reached = np.array([self._reach(moved(point, *each)) for each in enumerate(beside)])
        return gradient + self._tilt * (reached - self._reach(point)) / steps, curvature


class _Region:
    def __init__(self, surface: Surface, best: Point, drop: float) -> None:
        self.surface = surface
        self.floor = surface(best) - drop
        self.best = best

    def extremes(self, peaks: Iterable[Point]) -> list[Point]:
        """The region's farthest points in both directions of every parameter."""
        hills = [self.best]
        for peak in sorted(peaks, key=self.surface, reverse=True):
            if self.surface(peak) > self.floor and not any(self._one_hill(peak, h) for h in hills):
                hills.append(peak)
        ends = list(product(range(len(self.best)), (-1, 1)))
        reached = [self._walk(self.best, *end) for end in ends]
        # A climb leaves a parameter where it lies on a plateau, as α does once the noise is
        # negligible. So the places where a plateau falls away are looked at like further hills.
        rims = [
            point
            for (index, _), point in zip(ends, reached, strict=True)
            if self._width(self.best, index) == _WIDEST and self.surface(point) < self.floor + _DIP
        ]
        seeds = dict.fromkeys([*hills[1:], *map(self._off_the_steps, hills), *rims])
        seeds.pop(self.best, None)
        for place, (index, sign) in enumerate(ends):
            others = reached[:place] + reached[place + 1 :]
            beyond = max(others, key=lambda point: sign * point[index])
            inward = self._off_the_steps(reached[place], reach=math.inf)
            for seed in [*seeds, beyond, inward]:
                reached[place] = self._extended(reached[place], seed, index, sign)
        return reached

    def farthest_at_zero(self, parameter: Parameter, sign: int, known: list[Point]) -> Point:
        """The farthest point in a value that is no coordinate, because its covariates are centred.

        Tilting the surface towards that value moves its peak along the value's profile.
        """

        def reach(point: Point) -> float:
            return sign * self.surface.linked(parameter, point)

        farthest = max(known, key=reach)
        drop = self.surface(self.best) - self.floor
        tilt = 2 * drop / max(reach(farthest) - reach(self.best), _NARROW)
        for _ in range(_MOST_STEPS // 2):
            peak = climb(_Tilted(self.surface, reach, tilt), farthest, _TOLERANCE)
            loss = self.surface(self.best) - self.surface(peak)
            share = math.sqrt(drop / max(loss, drop / 4))
            for point in (peak, self._along(self.best, peak, share)):
                if self.surface(point) > self.floor - _SLACK:
                    farthest = max(farthest, point, key=reach)
            if abs(loss - drop) < 10 * _SLACK:
                break
            tilt *= share
        return farthest

    def _one_hill(self, first: Point, second: Point) -> bool:
        if self.surface.axes_around(first) != self.surface.axes_around(second):
            return False
        middle = self._along(first, second, 0.5)
        return self.surface(middle) > min(self.surface(first), self.surface(second)) - _DIP

    def _off_the_steps(self, point: Point, reach: float = 0.01) -> Point:
        """Coordinates magnify the edge of a step so much that a climb cannot leave it."""
        values = list(point)
        for index, axis in enumerate(self.surface.axes_around(point)):
            if self.surface.parameters[index].steps:
                values[index] = axis.inside(point[index], reach)
        return tuple(values)

    def _extended(self, end: Point, seed: Point, index: int, sign: int) -> Point:
        """`end`, unless the region reaches farther near `seed`."""
        axis = self.surface.axes_around(seed)[index]
        value = sign * max(sign * seed[index], sign * end[index])
        if seed == end or (value == end[index] and not axis.low < value < axis.high):
            return end
        other = self._profiled(moved(seed, index, value), index)
        return self._walk(other, index, sign) if self.surface(other) > self.floor + _SLACK else end

    def _walk(self, start: Point, index: int, sign: int) -> Point:
        """Follow the profile outwards to the floor, or to the end of the parameter's stretch.

        Steps are secants of the square root of the loss, which is linear for a quadratic profile.
        """
        axis, top = self.surface.axes_around(start)[index], self.surface(start)
        limit = axis.high if sign > 0 else axis.low
        target = math.sqrt(max(top - self.floor, 0))

        def depth(point: Point) -> float:
            return math.sqrt(max(top - self.surface(point), 0))

        inside, outside = start, None
        step = sign * max(target, 0.2) * self._width(start, index)
        trial = moved(start, index, axis.value(axis.coordinate(start[index]) + step))
        for _ in range(_MOST_STEPS):
            trial = self._profiled(trial, index)
            room = self.surface(trial) - self.floor
            if abs(room) < _SLACK or (room > 0 and math.isclose(trial[index], limit)):
                return trial
            last, inside, outside = (
                (inside, trial, outside) if room > 0 else (inside, inside, trial)
            )
            first, second = (inside, outside) if outside else (last, inside)
            share = (target - depth(first)) / max(depth(second) - depth(first), 1e-9)
            trial = self._along(
                first, second, min(max(share, 0.05), 0.95) if outside else min(share, 4)
            )
            if not outside:
                # Only the walked parameter is sure to go on as it began.
                trial = max(trial, moved(inside, index, trial[index]), key=self.surface)
        return inside

    def _profiled(self, point: Point, index: int) -> Point:
        """The nearest peak while one parameter is held."""
        whole = self.surface
        if len(point) == 1:
            return point
        others = Surface(
            whole.likelihood,
            whole.parameters[:index] + whole.parameters[index + 1 :],
            whole.fixed | {whole.names[index]: point[index]},
            whole.centring,
        )
        peak = climb(others, point[:index] + point[index + 1 :], _TOLERANCE)
        return (*peak[:index], point[index], *peak[index:])

    def _along(self, first: Point, second: Point, share: float) -> Point:
        """This share of the way from one point to another of the same stretch, or beyond."""
        axes = self.surface.axes_around(first)
        here, there = coordinates(axes, first), coordinates(axes, second)
        return point_at(axes, here + share * (there - here))

    def _width(self, point: Point, index: int) -> float:
        """Roughly a coordinate's standard error near this point, with the others held."""
        axis = self.surface.axes_around(point)[index]
        here = axis.coordinate(point[index])
        sides = [moved(point, index, axis.value(here + step)) for step in (-_PROBE, _PROBE)]
        curvature = sum(self.surface(point) - self.surface(side) for side in sides) / _PROBE**2
        return max(curvature, _WIDEST**-2) ** -0.5
