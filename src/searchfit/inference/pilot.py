"""Simulated subjects for planning: who they are, what they see, and how they answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError, unknown_name
from searchfit.geometry import Floats
from searchfit.inference.checks import check_count
from searchfit.observer.displays import checked_params
from searchfit.observer.effects import Effects, limited, shifted, typical_change
from searchfit.observer.model import Model
from searchfit.observer.parameters import Parameter, Params
from searchfit.trials.limits import MAX_ROWS
from searchfit.trials.previous import PREVIOUS

MOST_SUBJECTS = 1000
# A column of so few values is balanced within each subject, as a design would have it.
_MOST_BALANCED = 8
# Both in units of a moderate change: a step for differences, and how far an estimate can stray.
_STEP, _WIDEST_ERROR = 0.02, 2.0
_LEAST_CHANCE = 1e-3


def checked_counts(name: str, counts: int | Sequence[int], least: int, most: int) -> list[int]:
    listed = np.atleast_1d(counts).tolist()
    for count in listed or [0]:
        check_count(name, count, least, most)
    return listed


class DisplayPool:
    """Draws displays with replacement. Each cell keeps its share, and some trials."""

    def __init__(self, displays: pd.DataFrame, named: Collection[str]) -> None:
        """`named` are the columns of formulas. They, the task and the set size make the cells."""
        if set(named) & set(PREVIOUS):
            # The trials that are drawn follow one another, whatever they followed before.
            stale = {*PREVIOUS, *({"trial", "block", "session"} - set(named))}
            displays = displays.drop(columns=displays.columns.intersection(list(stale)))
        few = [name for name in displays if name in named and _is_balanced(displays[name])]
        keys = list(dict.fromkeys(["task", "set_size", *few]))
        self._displays, self._mixes = displays, bool(named)
        self._cells = list(displays.groupby(keys, dropna=False).indices.values())

    @property
    def fewest(self) -> int:
        return len(self._cells)

    def checked(self, n_trials: int | Sequence[int]) -> list[int]:
        return checked_counts("n_trials", n_trials, self.fewest, MAX_ROWS)

    def drawn(self, count: int, rng: np.random.Generator) -> pd.DataFrame:
        cells = self._cells
        ends = np.cumsum([0, *map(len, cells)]) * (count - len(cells)) // len(self._displays)
        sizes = 1 + np.diff(ends)
        rows = np.concatenate([rng.choice(own, n) for own, n in zip(cells, sizes, strict=True)])
        if self._mixes:
            rng.shuffle(rows)
        return self._displays.iloc[rows].reset_index(drop=True)


def _is_balanced(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column) or column.nunique() <= _MOST_BALANCED


@dataclass(frozen=True)
class Population:
    """Subjects who vary normally round a median one, on each parameter's link scale."""

    median: Params
    parameters: tuple[Parameter, ...]
    """Those that one subject's fit has: all but the effects between subjects."""
    spread: Mapping[str, float]
    """Standard deviations. A family, such as `J`, varies as one."""

    @classmethod
    def of(
        cls,
        params: Params,
        spread: Mapping[str, float],
        model: Model,
        effects: Effects,
        trials: pd.DataFrame,
        properties: Collection[str],
    ) -> "Population":
        every = effects.beside(model.parameters(set(trials["set_size"]), set(trials["task"])))
        between = {e.parameter.name for e in effects.effects if set(e.columns) & set(properties)}
        own = tuple(each for each in every if each.name not in between)
        known = list(dict.fromkeys(n for each in own for n in (each.family, each.name) if n))
        for name, deviation in spread.items():
            if name in between:
                raise InputError(f"{name} is an effect between subjects, and so has no spread.")
            if name not in known:
                raise unknown_name("parameter to spread named", name, known)
            if not (isinstance(deviation, Real) and 0 <= float(deviation) <= 1e6):
                raise InputError(f"The spread of {name} is {deviation!r}; it must be 0 or more.")
        return cls(checked_params(model, every, params), own, dict(spread))

    @property
    def loadings(self) -> Floats:
        """Parameters × spreads: how far one standard deviation of each moves each."""
        rows = [
            [sd * (name in (each.name, each.family)) for name, sd in self.spread.items()]
            for each in self.parameters
        ]
        return np.array(rows, float)

    def subject(self, deviations: Floats) -> dict[str, float]:
        values = dict(self.median)
        for each, shift in zip(self.parameters, deviations.tolist(), strict=True):
            values[each.name] = float(limited(each, shifted(each, values[each.name], shift)))
        return values


def linear_errors(
    likelihood: Likelihood, truth: Params, parameters: Sequence[Parameter], fixed: Collection[str]
) -> tuple[Floats, Floats]:
    """How far one scoring step from the truth errs in each parameter, and that error's covariance.

    Both are on the link scales. The error has a mean of exactly 0, however poor the step is.
    """
    if likelihood.model.rule.has_times:
        return np.zeros(len(parameters)), np.zeros((len(parameters), len(parameters)))
    chances = likelihood.response_probabilities(truth)
    units = np.array([typical_change(each) for each in parameters])
    slopes = np.zeros((len(parameters), *chances.shape))
    for index, (each, step) in enumerate(zip(parameters, _STEP * units, strict=True)):
        if each.name not in fixed and each.family not in fixed:
            moved = float(limited(each, shifted(each, truth[each.name], step)))
            slopes[index] = likelihood.response_probabilities({**truth, each.name: moved}) - chances
            slopes[index] /= step
    scores = slopes / np.maximum(chances, _LEAST_CHANCE)
    scores -= (scores * chances).sum(axis=2, keepdims=True)
    information = np.einsum("atr,btr,tr->ab", scores, scores, chances)
    inverse = np.linalg.inv(information + np.diag((_WIDEST_ERROR * units) ** -2))
    given = scores[:, np.arange(len(chances)), likelihood.trials["response"].to_numpy(dtype=int)]
    return inverse @ given.sum(axis=1), inverse @ information @ inverse
