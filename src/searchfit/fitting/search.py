"""The global search: local climbs, started wherever another optimum is known to hide."""

import math
from collections.abc import Iterable, Sequence

from searchfit.fitting.climb import climb, flattest_heading
from searchfit.fitting.result import Start
from searchfit.fitting.surface import Point, Surface, coordinates, moved, point_at, whole_axis

# In log-likelihood units: when a climb stops, and when the last one does.
_TOLERANCE = 5e-4
_FINAL_TOLERANCE = 1e-5
# A peak this much higher is worth another look round.
_GAIN = 0.02
# Peaks this near in height, and this far apart in most coordinates, may lie on one ridge.
_LEVEL, _FAR = 0.1, 1.5
# A walk across steps turns back once it is this far below the best.
_HOPELESS = 4.0
# A start that is this share of the log-likelihood below the best is not worth a climb.
_PLAINLY_WORSE = 0.05
# In search coordinates: how far to look past the small peaks of a jagged surface. The first only
# leaves a bound such as β = 0, beyond which the likelihood is worked out in another way.
_HOPS = (1e-9, 0.02, 0.05, 0.12, 0.25)
_LONG_HOPS = (0.35, 0.55, 0.85, 1.2, 1.6, 2.1)


class Search:
    """Deterministic: the same surface always gives the same starts and the same optimum."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.starts: list[Start] = []
        self.best = surface.middle_guess()
        self.height = surface(self.best)
        self._peaks: dict[Point, Point] = {}
        self._local = [i for i, each in enumerate(surface.parameters) if each.set_size is not None]
        # Without variable precision, evidence has sharp caps and the floor takes single trials.
        self._is_jagged = not (
            surface.likelihood.model.has_times
            or any(each.raises_steps for each in surface.likelihood.parameters)
        )
        self._shared = [i for i in range(len(self.best)) if i not in self._local]

    def run(self, known: Iterable[Point], thorough: bool = True) -> None:
        """Search afresh, and from points that are `known` to be good.

        Unless `thorough`, only the stretches between steps are searched for other optima.
        """
        self._climb(self._with_best_locals(self.best))
        for point in known:
            self._climb(point)
        smooth = [index for index in self._shared if len(self.surface.axes[index]) == 1]
        stepped = [index for index in self._shared if index not in smooth]
        for index in smooth * thorough:
            for point in self._other_regimes(index):
                self._climb(self._with_best_locals(point))
        last = -math.inf
        while self.height > last + _GAIN:
            last = self.height
            for index in stepped:
                self._walk_across_steps(index, thorough)
            for index in stepped * thorough:
                self._try_along_stretch(index)
            # At another value of a stepped parameter, other regimes may do better.
            for index in smooth * (thorough and self.height > last + _GAIN):
                for point in self._other_regimes(index):
                    self._try(point)
            for index in self._local * thorough:
                self._try_other_peaks(index)
        if thorough:
            self._follow_ridge()
            self.hop(self._local, _LONG_HOPS)
        if thorough and (stepped or self._is_jagged):
            self._hop_along_ridge()
        if thorough and self._is_jagged:
            self.hop(range(len(self.best)), _HOPS)
        self._climb(self.best, final=True)

    def climb_from(self, start: Point) -> None:
        self._climb(start, final=True)

    def explore_from(self, start: Point) -> None:
        """A rough climb, which ends early near a peak that is known."""
        self._climb(start)

    def hop(self, indices: Iterable[int], hops: Sequence[float]) -> None:
        """Look to both sides along these parameters, and climb on for as long as that gains."""
        axes = {index: whole_axis(self.surface.parameters[index]) for index in indices}
        last = -math.inf
        while self.height > last:
            point, last = self.best, self.height
            for index, axis in axes.items():
                here = axis.coordinate(point[index])
                values = [axis.value(here + sign * hop) for hop in hops for sign in (-1, 1)]
                point = max([point, *(moved(point, index, v) for v in values)], key=self.surface)
            if self.surface(point) > self.height + _GAIN / 4:
                self._climb(point, final=True)

    def _hop_along_ridge(self) -> None:
        origin, axes = self.best, self.surface.axes_around(self.best)
        x, heading = coordinates(axes, origin), flattest_heading(self.surface, origin)
        for sign in (-1, 1):
            line = [point_at(axes, x + sign * hop * heading) for hop in _LONG_HOPS[1:4]]
            if self.surface(highest := max(line, key=self.surface)) > self.height - _HOPELESS:
                self._climb(highest)

    def _climb(self, start: Point, final: bool = False) -> Point:
        if start in self._peaks and not final:
            return self._peaks[start]
        surface, before = self.surface, self.surface.evaluations
        if final:
            peak = climb(surface, start, _FINAL_TOLERANCE)
        else:
            peak = climb(surface, start, _TOLERANCE, peaks=dict.fromkeys(self._peaks.values()))
        self._peaks[start], height = peak, surface(peak)
        self.starts.append(
            Start(surface.named(start), surface.named(peak), height, surface.evaluations - before)
        )
        if height > self.height:
            self.best, self.height = peak, height
        return peak

    def _try(self, point: Point) -> None:
        """Climb from a point with its best local parameters, unless it is plainly far worse."""
        point = self._with_best_locals(point)
        if self.surface(point) > self.height * (1 + _PLAINLY_WORSE) - _HOPELESS:
            self._climb(point)

    def _variants(self, point: Point, index: int) -> list[Point]:
        parameter = self.surface.parameters[index]
        values = sorted({whole_axis(parameter).nearest(guess) for guess in parameter.guesses})
        return [moved(point, index, value) for value in values]

    def _other_regimes(self, index: int) -> list[Point]:
        """The best with each guess for this parameter, but for one that is next to its own."""
        axis = whole_axis(self.surface.parameters[index])
        here, points = axis.coordinate(self.best[index]), self._variants(self.best, index)
        gaps = [abs(axis.coordinate(point[index]) - here) for point in points]
        return [point for point, gap in zip(points, gaps, strict=True) if gap > min(*gaps, _FAR)]

    def _with_best_locals(self, point: Point) -> Point:
        """Given the shared parameters, each set size is a small problem of its own."""
        for index in self._local:
            line = self._line(point, index)
            # Once a peak is known, the nearest one along a smooth line is the only one.
            if self._is_jagged or not self.starts:
                point = max([point, *line], key=self.surface)
                continue
            at = line.index(point)
            for onward in (1, -1):
                while 0 <= at + onward < len(line):
                    if self.surface(line[at + onward]) <= self.surface(line[at]):
                        break
                    at += onward
                if line[at] != point:
                    break
            point = line[at]
        return point

    def _line(self, point: Point, index: int) -> list[Point]:
        return sorted({point, *self._variants(point, index)})

    def _walk_across_steps(self, index: int, thorough: bool) -> None:
        """Climb in the stretches on both sides of the best, one after the other."""
        axes, origin = self.surface.axes[index], self.best
        here = axes.index(self.surface.axes_around(origin)[index])
        # The steps are highest when precision varies most, and can then hold optima of their own.
        restarts = [
            self._variants(origin, other)[-1]
            for other in self._shared
            if thorough and self.surface.parameters[other].raises_steps
        ]
        for onward in (axes[here + 1 :], axes[:here][::-1]):
            point = origin
            for axis in onward:
                entry = axis.inside(point[index])
                point = moved(point, index, entry)
                if thorough and self._is_jagged:
                    point = self._with_best_locals(point)
                point = self._climb(point)
                for restart in restarts:
                    self._try(moved(restart, index, entry))
                if self.surface(point) < self.height - _HOPELESS:
                    break

    def _try_along_stretch(self, index: int) -> None:
        origin = self.best
        axis = self.surface.axes_around(origin)[index]
        for point in self._variants(origin, index):
            if axis.low < point[index] < axis.high and abs(point[index] / origin[index] - 1) > 0.1:
                self._try(point)

    def _follow_ridge(self) -> None:
        """Climbs stall on a flat ridge, so go on from a distant peak that is nearly the best."""
        axes = [whole_axis(each) for each in self.surface.parameters]

        def is_far(point: Point) -> bool:
            pairs = zip(axes, point, self.best, strict=True)
            far = [abs(axis.coordinate(a) - axis.coordinate(b)) > _FAR for axis, a, b in pairs]
            return sum(far) > len(far) / 2

        rival = max(filter(is_far, self._peaks.values()), key=self.surface, default=None)
        if rival and self.surface(rival) > self.height - _LEVEL:
            self._climb(rival, final=True)

    def _try_other_peaks(self, index: int) -> None:
        """Climb from any second peak along one parameter."""
        line = self._line(self.best, index)
        heights = [-math.inf, *map(self.surface, line), -math.inf]
        origin = self.best
        for point, before, height, after in zip(line, heights, heights[1:], heights[2:]):  # noqa: B905
            if point != origin and height > max(before, after, self.height - _HOPELESS):
                self._climb(point)
