"""The log-likelihood as an optimiser sees it: a function of a point in search coordinates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, pairwise

import numpy as np

from searchfit.engines.likelihood import Likelihood
from searchfit.fitting.centring import Centring
from searchfit.geometry import Floats
from searchfit.observer.effects import on_link_scale
from searchfit.observer.parameters import Bounds, Parameter, Params, split_fixed, with_bounds

Point = tuple[float, ...]
"""A value of every free parameter, in natural units, and at the centre of any far covariates."""

# The likelihood is resolved this close to a step, so no search goes closer.
_STEP_MARGIN = 1e-5
# These keep a link scale finite: for a value at its lower limit, and for a rate of exactly 1.
_ABOVE_LIMIT, _FARTHEST = 1e-300, 1e6


@dataclass(frozen=True)
class Axis:
    """A range of one parameter, and a coordinate on it in which unit changes are moderate."""

    low: float
    high: float
    ends: tuple[float, float] | None = None
    """With these, the coordinate is a logit between them."""
    unit: float | None = None
    """With this, the coordinate is the value in such units. With neither, it is the logarithm."""

    def coordinate(self, value: float) -> float:
        value = self.nearest(value)
        if self.ends:
            return math.log((value - self.ends[0]) / (self.ends[1] - value))
        return value / self.unit if self.unit else math.log(value)

    def value(self, coordinate: float) -> float:
        if self.ends:
            share = 1 / (1 + math.exp(-coordinate))
            return self.nearest(self.ends[0] + share * (self.ends[1] - self.ends[0]))
        return self.nearest(coordinate * self.unit if self.unit else math.exp(coordinate))

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def inside(self, value: float, margin: float = 0.01) -> float:
        """The nearest value that is clear of both ends, by at most a third of the range."""
        margin = min((self.high - self.low) / 3, margin)
        return min(max(value, self.low + margin), self.high - margin)

    @cached_property
    def limits(self) -> tuple[float, float]:
        return self.coordinate(self.low), self.coordinate(self.high)


def whole_axis(parameter: Parameter) -> Axis:
    ends = (0, 1) if parameter.scale == "logit" else None
    unit = parameter.unit if parameter.scale == "linear" else None
    return Axis(parameter.low, parameter.high, ends, unit)


def smooth_axes(parameter: Parameter) -> list[Axis]:
    """The stretches between a parameter's steps. Their coordinates magnify the ends."""
    if not parameter.steps:
        return [whole_axis(parameter)]
    axes = [
        Axis(max(a + _STEP_MARGIN, parameter.low), min(b - _STEP_MARGIN, parameter.high), (a, b))
        for a, b in pairwise(
            (0, *parameter.steps, 1 if parameter.scale == "logit" else 2 * parameter.high)
        )
    ]
    return [axis for axis in axes if axis.low < axis.high] or [whole_axis(parameter)]


class Surface:
    """Remembers each group's term, so that moving a parameter recomputes only what it affects."""

    def __init__(
        self,
        likelihood: Likelihood,
        parameters: Sequence[Parameter],
        fixed: Params | None = None,
        centring: Centring | None = None,
    ) -> None:
        self.centring = centring or Centring()
        self.likelihood = likelihood
        self.parameters = tuple(parameters)
        self.fixed = dict(fixed or {})
        self.names = tuple(parameter.name for parameter in parameters)
        self.n_trials = len(likelihood.trials)
        self.evaluations = 0
        self.axes = [smooth_axes(parameter) for parameter in parameters]
        self._affects = [
            [
                parameter.set_size in (None, group.set_size)
                and parameter.task in (None, group.task)
                for parameter in parameters
            ]
            for group in likelihood.groups
        ]
        self._ends = [0, *accumulate(len(group.rows) for group in likelihood.groups)]
        self._terms: dict[Point, float] = {}
        self._latest: list[tuple[Point, Floats]] = [((), np.empty(0))] * len(likelihood.groups)

    @classmethod
    def of(
        cls, likelihood: Likelihood, bounds: Bounds | None = None, fixed: Params | None = None
    ) -> "Surface":
        free, values = split_fixed(likelihood.parameters, fixed or {})
        centring = Centring.of(likelihood.effects, likelihood.trials, values)
        return cls(likelihood, with_bounds(centring.rescaled(free), bounds or {}), values, centring)

    def __call__(self, point: Point) -> float:
        self.evaluations += 1
        total, params = 0.0, None
        for group, affects in enumerate(self._affects):
            key = (group, *compress(point, affects))
            if key not in self._terms:
                params = params or self.named(point)
                chances = self.likelihood.group_chances(group, params)
                self._terms[key], self._latest[group] = float(np.log(chances).sum()), (key, chances)
            total += self._terms[key]
        return total

    def slopes(self, point: Point, beside: Point, steps: Floats) -> tuple[Floats, Floats]:
        """The gradient, and the curvature that the trials' own slopes give.

        Each parameter moves in turn to its value in `beside`, so many `steps` along its axis.
        Differences of the probabilities err far less than those of their logarithms would.
        """
        self.evaluations += len(point)
        moves = [self.named(moved(point, index, value)) for index, value in enumerate(beside)]
        scores = np.zeros((len(point), self._ends[-1]))
        for group, affects in enumerate(self._affects):
            key, here = self._latest[group]
            if key != (group, *compress(point, affects)):
                here = self.likelihood.group_chances(group, self.named(point))
            if own := list(compress(moves, affects)):
                trials = slice(self._ends[group], self._ends[group + 1])
                scores[affects, trials] = self.likelihood.group_chances_at(group, own) / here - 1
        scores /= steps[:, None]
        return scores.sum(axis=1), scores @ scores.T

    def middle_guess(self) -> Point:
        return tuple(
            whole_axis(each).nearest(each.guesses[len(each.guesses) // 2])
            for each in self.parameters
        )

    def trials_affected(self, index: int) -> int:
        """How many trials a parameter bears on."""
        pairs = zip(self.likelihood.groups, self._affects, strict=True)
        return sum(len(group.rows) for group, affects in pairs if affects[index])

    def named(self, point: Point) -> dict[str, float]:
        """Every parameter's value as the likelihood takes it, the fixed ones too."""
        centred = self.centred(point)
        return self.centring.at_zero(centred) if self.centring.weights else centred

    def linked(self, parameter: Parameter, point: Point) -> float:
        """A parameter's named value on its link scale, finite even at the ends of its range."""
        value = max(self.named(point)[parameter.name], parameter.limits[0] + _ABOVE_LIMIT)
        return min(on_link_scale(parameter, value), _FARTHEST)

    def centred(self, point: Point) -> dict[str, float]:
        return dict(zip(self.names, point, strict=True)) | self.fixed

    def point_of(self, params: Params) -> Point:
        """The nearest point within the bounds to these values of the free parameters."""
        values = self.centring.centred({**params, **self.fixed})
        return tuple(min(max(values[each.name], each.low), each.high) for each in self.parameters)

    def axes_around(self, point: Point) -> list[Axis]:
        """For each parameter, the smooth stretch that the point lies in or is nearest to."""
        return [
            min(axes, key=lambda axis: abs(axis.nearest(value) - value))
            for axes, value in zip(self.axes, point, strict=True)
        ]


def moved(point: Point, index: int, value: float) -> Point:
    return (*point[:index], value, *point[index + 1 :])


def coordinates(axes: Sequence[Axis], point: Point) -> Floats:
    return np.array([axis.coordinate(value) for axis, value in zip(axes, point, strict=True)])


def point_at(axes: Sequence[Axis], x: Floats) -> Point:
    return tuple([axis.value(each) for axis, each in zip(axes, x.tolist(), strict=True)])
