"""The engine that needs no simulation, for observers who weigh each item's evidence apart."""

import math
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from searchfit.engines.tabulated import across, varying
from searchfit.engines.tabulated.detection import Detection
from searchfit.engines.tabulated.localization import Localization
from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.observer.displays import Displays, Integers, Same, answered_displays, scenes
from searchfit.observer.effects import TrialParams, alike
from searchfit.observer.evidence import evidence, nearness
from searchfit.observer.model import Model
from searchfit.observer.parameters import Params
from searchfit.observer.parts import Observer
from searchfit.observer.slips import after_slips, can_slip

_CRITERIA: dict[tuple[object, str], tuple[float, float]] = {
    (evidence, "sum"): (-100.0, 100.0),
    (evidence, "max"): (-math.inf, math.inf),
    (nearness, "max"): (-math.inf, math.inf),
}
"""The evidence and pooling that the tables were made for, and the criteria that they resolve."""

# Working out a trial alone costs as much as this many passes over a group.
_PASSES_PER_TRIAL = 4

_OF_CHOICES = attrgetter(
    "mean_precision", "precision_scale", "criterion", "alpha", "beta", "evidence", "pooling"
)
# For each group: more than one step of a search asks for.
_REMEMBERED = 16

_OTHER_RULE = (
    "Its rule has evidence or pooling of its own, whose likelihood would be wrong. Keep the "
    'default evidence, pooled by "max" or "sum", or use `nearness` pooled by "max".'
)


class Tabulated:
    def __init__(self, trials: pd.DataFrame, model: Model, cells: Integers | int) -> None:
        self._model = model
        self.groups, self._responses, self._solvers = _prepared(Same(trials), Same(cells))
        self._recent: dict[tuple, Floats] = {}

    @staticmethod
    def refusal(trials: pd.DataFrame, model: Model) -> str:
        shown, rule = scenes(trials), model.rule
        if not all(scene.is_classic for scene in shown):
            return "The tables are for a known target among independent distractors on a circle."
        if rule.is_own or rule.has_times or model.refusal(shown):
            return _OTHER_RULE
        return "" if (rule.evidence, rule.pooling) in _CRITERIA else _OTHER_RULE

    def given(self, index: int, params: TrialParams) -> Floats:
        solver = self._solvers[index]
        if not _is_shared(params):
            chances = self._at_once(index, params, only_given=True)
            return self.in_turn(index, params)[solver.answer] if chances is None else chances
        observer = self._observer(index, params)
        if can_slip(observer):
            chosen = self._remembered(solver.every, observer)
            chances = after_slips(chosen, observer, self.groups[index])[solver.answer]
        elif observer.lapse:
            chances = self._remembered(solver.given, observer)
        else:
            return solver.given(observer)
        return _with_lapse(chances, observer, choices=solver.answer.shape[1])

    def _remembered(self, score: Callable[[Observer], Floats], observer: Observer) -> Floats:
        """A search often moves slips or lapses alone, which leaves the choices as they are."""
        key = score, _OF_CHOICES(observer)
        if (chances := self._recent.get(key)) is None:
            if len(self._recent) > _REMEMBERED * len(self.groups):
                self._recent = {}
            chances = self._recent[key] = score(observer)
        return chances

    def every(self, index: int, params: TrialParams) -> tuple[Integers, Floats]:
        chances = None if _is_shared(params) else self._at_once(index, params, only_given=False)
        if chances is None:
            chances = self.in_turn(index, params)
        return self._solvers[index].responses, chances

    def in_turn(self, index: int, params: TrialParams) -> Floats:
        """The probabilities of `every`, with the trials of each set of values worked out alone."""
        whole = self.groups[index]
        chances: Floats = np.empty(self._solvers[index].responses.shape)
        for trials, values in alike(params, len(whole.rows)):
            group, solver = whole, self._solvers[index]
            if len(trials) < len(whole.rows):
                group = whole.selected(trials)
                solver = _solver(group, self._responses[index][trials])
            observer = self._observer(index, values)
            chosen = solver.every(observer)
            if can_slip(observer):
                chosen = after_slips(chosen, observer, group)
            chances[trials] = _with_lapse(chosen, observer, chances.shape[1])
        return chances

    def _at_once(self, index: int, params: TrialParams, only_given: bool) -> Floats | None:
        """For values that differ by the trial, or None where `in_turn` is surer or quicker."""
        firsts = {
            name: float(v[0]) if isinstance(v, np.ndarray) else v for name, v in params.items()
        }
        each = varying.observer_of_each(self._model, params, self._observer(index, firsts))
        if each is None or not _is_resolved(each):
            return None
        observer = varying.for_tables(each)
        solver = self._solvers[index]
        trials, choices = solver.answer.shape
        axes = across.axes_of(observer)
        if axes is None or math.prod(axis.count for axis in axes) > _PASSES_PER_TRIAL * trials:
            return None
        slips = can_slip(observer)
        score = solver.given if only_given and not slips else solver.every
        chances = across.interpolated(score, observer, axes)
        if slips:
            chances = after_slips(chances, observer, self.groups[index])
            chances = chances[solver.answer] if only_given else chances
        return _with_lapse(chances, observer, choices)

    def _observer(self, index: int, params: Params) -> Observer:
        """A user's rule can set anything, at any parameters, so each observer is checked."""
        group = self.groups[index]
        observer = self._model.observer(params, group.task, group.set_size)
        criteria = _CRITERIA.get((observer.evidence, observer.pooling))
        if criteria is None or observer.variable is not None:
            raise InputError(f"{self._model.name} cannot be scored. {_OTHER_RULE}")
        low, high = criteria
        if group.task == "detection" and not low < observer.criterion < high:
            raise InputError(
                f"{self._model.name} cannot be scored. Its criterion is {observer.criterion:g} at "
                f"set size {group.set_size}, and must lie between {low:g} and {high:g}. Narrow "
                "the bounds of the rule's parameters."
            )
        return observer


@lru_cache(maxsize=2)
def _prepared(
    trials: Same[pd.DataFrame], cells: Same[Integers | int]
) -> tuple[list[Displays], list[Integers], list[Detection | Localization]]:
    """All models of the same trials share these."""
    groups, responses = answered_displays(trials.value, cells.value)
    return groups, responses, list(map(_solver, groups, responses))


def _solver(group: Displays, given: Integers) -> Detection | Localization:
    return (Detection if group.task == "detection" else Localization)(group, given)


def _is_shared(params: TrialParams) -> TypeGuard[Params]:
    return np.ndarray not in map(type, params.values())


def _is_resolved(observer: Any) -> bool:
    if not isinstance(observer.criterion, np.ndarray):
        return True
    low, high = _CRITERIA[observer.evidence, observer.pooling]
    return bool(low < observer.criterion.min() and observer.criterion.max() < high)


def _with_lapse(probabilities: Floats, observer: Observer, choices: int) -> Floats:
    """Trials lie along the first axis, and each can have a lapse rate of its own."""
    lapse = observer.lapse
    if not isinstance(lapse, np.ndarray) and not lapse:
        return probabilities
    return ((1 - lapse) * probabilities.T + lapse / choices).T
