"""The search of a likelihood that is estimated from draws, and so is rough at a small scale.

It looks round with few draws and finishes with many. Its climbs use Fisher scoring: slopes come
from wide differences of each trial's probability, whose roughness cancels over the trials.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, product

import numpy as np

from searchfit.engines.likelihood import Likelihood
from searchfit.fitting.climb import best_step
from searchfit.fitting.result import Start
from searchfit.fitting.surface import Axis, Point, Surface, coordinates, moved, point_at, whole_axis
from searchfit.geometry import Floats
from searchfit.observer.parameters import Parameter

SEARCH_DRAWS = 256
_SURVEY_DRAWS, _CLOSE_DRAWS, _FINAL_DRAWS, _PROFILE_DRAWS = 64, 1024, 4096, 2048
# Fewer trials than this can afford more draws for each.
_FEW_TRIALS = 700
# In log-likelihood units: when climbs with few, more and most draws stop, and how far below the
# best a peak can then lie and still be the highest.
_SURVEY_GAIN, _SEARCH_GAIN, _FINAL_GAIN = 1.0, 0.3, 0.1
_SURVEY_DOUBT, _SEARCH_DOUBT, _CLOSE_DOUBT = 20.0, 3.0, 0.7
_MOST_CLIMBS, _MOST_STEPS, _MOST_PROFILES = 3, 25, 6
_NEAR_DEPTH = 0.15
# A difference is as wide as changes the trials' log probabilities by this much, within limits.
_CHANGE, _NARROWEST, _WIDEST = 0.08, 0.0005, 0.6
# A change is divided by the probability in its middle. A little of its ends steadies a rare
# response; more would bias the slope.
_OF_ENDS = 0.1
# In search coordinates.
_LONGEST_STEP, _SAME_PEAK = 2.5, 0.7


class RoughSearch:
    """Deterministic, like `Search`."""

    def __init__(self, surface: Surface, known: Iterable[Point], thorough: bool) -> None:
        self.starts: list[Start] = []
        self._whole = [whole_axis(each) for each in surface.parameters]
        more, learnt = max(1, _FEW_TRIALS / surface.n_trials), _Learnt()
        survey, search, close, final = (
            _Slopes(surface, round(draws * more), learnt)
            for draws in (_SURVEY_DRAWS, SEARCH_DRAWS, _CLOSE_DRAWS, _FINAL_DRAWS)
        )
        # The survey is kind to confident models whose misses it cannot resolve, so it ranks none.
        guesses = sorted(_guesses(survey), key=search, reverse=True)
        guesses = guesses[: _MOST_CLIMBS if thorough else 1]
        peaks = [survey.climb(point, self._whole, _SURVEY_GAIN) for point in guesses]
        rivals = self._rivals(search, [*known, *peaks, guesses[0]], _SURVEY_DOUBT)
        peaks = [self._climb(search, point, self._whole, _SEARCH_GAIN) for point in rivals]
        peaks += self._across_steps(search, max(peaks, key=search))
        rivals = self._rivals(close, self._rivals(search, peaks, _SEARCH_DOUBT), _CLOSE_DOUBT)[:2]
        peaks = [self._climb(close, each, close.axes_around(each), _FINAL_GAIN) for each in rivals]
        self.best = max(peaks, key=final if thorough else close)
        if thorough:
            self.best = self._climb(final, self.best, final.axes_around(self.best), _FINAL_GAIN)
        self._search = search

    def may_lose_to(self, simpler: Likelihood) -> bool:
        """Whether a contained model may do as well as the best, so that it has to be fitted."""
        search, axes = self._search, list(self._whole)
        kept = {each.name for each in simpler.parameters}
        for index, each in enumerate(search.parameters):
            if each.name not in kept and each.neutral is not None:
                axes[index] = _held(axes[index], each.neutral)
        peak = search.climb(self.best, axes, _SEARCH_GAIN)
        return search(peak) > search(self.best) - _SEARCH_DOUBT

    def _climb(self, surface: "_Slopes", start: Point, axes: list[Axis], gain: float) -> Point:
        before = surface.evaluations
        peak = surface.climb(start, axes, gain)
        used = surface.evaluations - before
        self.starts.append(Start(surface.named(start), surface.named(peak), surface(peak), used))
        return peak

    def _rivals(self, surface: Surface, points: Sequence[Point], within: float) -> list[Point]:
        """The highest of the points, and those that are nearly as high and apart from it."""
        kept: list[Point] = []
        for point in sorted(points, key=surface, reverse=True):
            place = coordinates(self._whole, point)
            gaps = [np.abs(place - coordinates(self._whole, e)).max(initial=0) for e in kept]
            if not kept or (min(gaps) > _SAME_PEAK and surface(point) > surface(kept[0]) - within):
                kept.append(point)
        return kept[:_MOST_CLIMBS]

    def _across_steps(self, surface: "_Slopes", best: Point) -> list[Point]:
        """The peaks beyond the steps on either side, for as long as they do better."""
        peaks = []
        for (index, axes), onward in product(enumerate(surface.axes), (-1, 1)):
            while 0 <= (at := axes.index(surface.axes_around(best)[index]) + onward) < len(axes):
                entry = moved(best, index, axes[at].inside(best[index], margin=0.005))
                if surface(entry) < surface(best) - _SEARCH_DOUBT:
                    break
                peaks.append(self._climb(surface, entry, surface.axes_around(entry), _SEARCH_GAIN))
                if surface(peaks[-1]) <= surface(best):
                    break
                best = peaks[-1]
        return peaks


def profile_ends(surface: Surface, best: Point, drop: float) -> list[Point]:
    """For both directions of each parameter, the point where its profile has fallen by `drop`.

    The value at zero of a centred parameter rests on several coordinates. They are held together,
    on the line along which the local quadratic falls least.
    """
    slopes = _Slopes(surface, _PROFILE_DRAWS, _Learnt())
    axes = [whole_axis(each) for each in surface.parameters]
    top, centre = slopes(best), coordinates(axes, best)
    covariance = np.linalg.inv(_curvature(slopes.scores(best, axes)))
    ends = []
    at_zero = [_rise(surface, each, best, axes) for each in surface.centring.weights]
    for rise, sign in product([*np.eye(len(best)), *at_zero], (-1, 1)):
        variance, walked = rise @ covariance @ rise, np.flatnonzero(rise)
        # Each one's move for a unit of the rise. Depths are roots of the share of the drop.
        heading = sign * covariance @ rise / variance
        room = max((axes[i].limits[int(heading[i] > 0)] - centre[i]) / heading[i] for i in walked)
        distance = min(np.sqrt(2 * drop * variance), _LONGEST_STEP, room)
        inside, outside = (0.0, 0.0), None
        for _ in range(_MOST_PROFILES * (distance > 0)):
            start = point_at(axes, centre + distance * heading)
            held = [_held(axis, start[i]) if rise[i] else axis for i, axis in enumerate(axes)]
            point = slopes.climb(start, held, _FINAL_GAIN / 2)
            heading = (coordinates(axes, point) - centre) / distance
            depth = np.sqrt(max(top - slopes(point), 0) / drop)
            if depth < 1:
                inside = (distance, depth)
            else:
                outside = (distance, depth)
            if outside:
                distance = np.interp(1, (inside[1], outside[1]), (inside[0], outside[0]))
            else:
                distance = min(distance / max(depth, 0.4), room)
            if abs(depth - 1) < _NEAR_DEPTH or inside[0] == room:
                break
        ends.append(point_at(axes, centre + distance * heading))
    return ends


def _rise(surface: Surface, parameter: Parameter, point: Point, axes: list[Axis]) -> Floats:
    """The unit vector of the coordinates along which a parameter's value at zero grows fastest."""
    rise = np.zeros(len(axes))
    for index, axis in enumerate(axes):
        if surface.names[index] in (parameter.name, *surface.centring.weights[parameter]):
            ends = [
                axis.value(axis.coordinate(point[index]) + e) for e in (-_NARROWEST, _NARROWEST)
            ]
            below, above = (surface.linked(parameter, moved(point, index, end)) for end in ends)
            rise[index] = (above - below) / (axis.coordinate(ends[1]) - axis.coordinate(ends[0]))
    return rise / np.linalg.norm(rise)


@dataclass
class _Learnt:
    """The latest width of a difference and the latest scores, by a parameter and its axis."""

    widths: dict[tuple[int, Axis], float] = field(default_factory=dict)
    scores: dict[tuple[int, Axis], Floats] = field(default_factory=dict)


class _Slopes(Surface):
    """A surface with so many draws per trial, which remembers each trial's probability."""

    def __init__(self, surface: Surface, draws: int, learnt: _Learnt) -> None:
        likelihood = surface.likelihood.with_draws(draws)
        super().__init__(likelihood, surface.parameters, surface.fixed, surface.centring)
        # Few draws cannot tell a rare response from an impossible one.
        self._least = max(likelihood.probability_floor, 0.25 / draws)
        self._given: dict[Point, Floats] = {}
        self._learnt = learnt
        # Moving others with these would cost more groups, or new decisions.
        self._moves_alone = [bool(e.set_size) or e.name == "lapse" for e in self.parameters]

    def __call__(self, point: Point) -> float:
        return float(np.log(self._chances(point)).sum())

    def _chances(self, point: Point) -> Floats:
        self.evaluations += 1
        parts = []
        for group, affects in enumerate(self._affects):
            key = (group, *compress(point, affects))
            if key not in self._given:
                self._given[key] = self.likelihood.group_chances(group, self.named(point))
            parts.append(self._given[key])
        return np.maximum(np.concatenate(parts), self._least)

    def climb(self, start: Point, axes: list[Axis], least_gain: float) -> Point:
        """Step towards the peak of the local quadratic, until that promises too little."""
        point = tuple(axis.nearest(value) for axis, value in zip(axes, start, strict=True))
        low, high = np.reshape([axis.limits for axis in axes], (-1, 2)).T
        reach = _LONGEST_STEP
        for _ in range(_MOST_STEPS * bool(point)):
            x = coordinates(axes, point)
            scores = self.scores(point, axes)
            slope, curvature = scores.sum(axis=0), _curvature(scores)
            for _ in range(4):
                room = (np.maximum(low - x, -reach), np.minimum(high - x, reach))
                step = best_step(slope, curvature, room)
                promised = slope @ step - step @ curvature @ step / 2
                ahead = point_at(axes, x + step)
                gain = self(ahead) - self(point)
                # Roughness can hide a small gain that the slopes are right about.
                if gain > 0 or promised - gain < 4 * least_gain:
                    break
                reach = np.abs(step).max() / 3
            else:
                break
            point, reach = ahead, min(2 * reach, _LONGEST_STEP)
            # What a short step leaves to gain is a small share of what it promised.
            left = max(gain, promised / 4) / (6 if np.abs(step).max() < _SAME_PEAK else 1)
            if left < least_gain:
                break
        return point

    def scores(self, point: Point, axes: list[Axis]) -> Floats:
        """Trials × parameters: the slope of each trial's log probability, or 0 if it is held.

        Where parameters trade off, as τ does with J, the slope along the ridge would be a small
        difference of rough ones. So each moves with those before it, as best undoes its effect.
        """
        scores: Floats = np.zeros((self.n_trials, len(axes)))
        earlier: list[int] = []
        for index in np.argsort(np.logical_not(self._moves_alone), kind="stable").tolist():
            axis, heading = axes[index], np.eye(len(axes))[index]
            if axis.low == axis.high:
                continue
            if earlier and not self._moves_alone[index]:
                if (known := self._learnt.scores.get((index, axis))) is None:
                    known = self._score(point, axes, index, heading, scores)
                others = scores[:, earlier]
                heading[earlier] = -np.linalg.solve(_curvature(others), others.T @ known)
            scores[:, index] = self._score(point, axes, index, heading, scores)
            self._learnt.scores[index, axis] = scores[:, index]
            if axis.low < point[index] < axis.high:
                earlier.append(index)
        return scores

    def _score(
        self, point: Point, axes: list[Axis], index: int, heading: Floats, scores: Floats
    ) -> Floats:
        """From a difference along the heading, less the part that the others' `scores` explain."""
        here, x, key = self._chances(point), coordinates(axes, point), (index, axes[index])
        widths, limits = self._learnt.widths, np.transpose([axis.limits for axis in axes])
        while True:
            width = min(widths.get(key, _WIDEST / 3), _WIDEST / np.abs(heading).max())
            ends = np.clip([x - width * heading, x + width * heading], *limits)
            # What stays keeps its exact value, so that the groups it alone affects are remembered.
            points = (np.where(heading, point_at(axes, end), point).tolist() for end in ends)
            below, above = (self._chances(tuple(each)) for each in points)
            change = (above - below) / (here + _OF_ENDS * (below + above - 2 * here))
            span = ends[1] - ends[0]
            size = math.sqrt(change @ change / max(self.trials_affected(index), 1)) / span[index]
            widths[key] = max(_CHANGE / max(size, _CHANGE / _WIDEST), _NARROWEST)
            # A difference that was far too wide has missed how steep the surface is.
            if widths[key] > width / 5:
                return (change - scores @ span) / span[index]


def _held(axis: Axis, value: float) -> Axis:
    return replace(axis, low=axis.nearest(value), high=axis.nearest(value))


def _curvature(scores: Floats) -> Floats:
    """The information in the trials. A little more keeps a parameter without effect in place."""
    return scores.T @ scores + 0.01 * np.eye(scores.shape[1])


def _guesses(surface: Surface) -> list[Point]:
    """The best guess at each τ, or else at each J. J2, J4, ... go as one.

    A lab's threshold can scale with precision, so those two are tried in every pair.
    """
    families: dict[str, list[int]] = {}
    for index, each in enumerate(surface.parameters):
        families.setdefault(each.family or each.name, []).append(index)

    def variants(point: Point, *names: str) -> list[Point]:
        points = [point]
        for members in (families[name] for name in names if name in families):
            guesses = surface.parameters[members[0]].guesses
            points = [with_value(each, members, guess) for each in points for guess in guesses]
        return list(dict.fromkeys(points))

    def with_value(point: Point, members: list[int], value: float) -> Point:
        for index in members:
            point = moved(point, index, whole_axis(surface.parameters[index]).nearest(value))
        return point

    point = tuple(whole_axis(e).nearest(e.guesses[len(e.guesses) // 2]) for e in surface.parameters)
    rule = surface.likelihood.model.rule
    own = [each.name for each in rule.criterion_parameters(()) if rule.is_own]
    for name in own:
        point = max(variants(point, "J", name), key=surface)
    for name in families:
        if name != "tau":
            point = max(variants(point, name), key=surface)
    if "tau" in families:
        best = [max(variants(each, "J"), key=surface) for each in variants(point, "tau")]
    else:
        best = [max(variants(each, *own[:1]), key=surface) for each in variants(point, "J")]
    return best
