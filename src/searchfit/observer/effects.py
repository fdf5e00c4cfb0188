"""How formulas move a model's parameters from trial to trial."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.observer.formulas import Coding, Factor, Formula, parse_formulas
from searchfit.observer.model import Model, check_names
from searchfit.observer.parameters import Parameter, Params
from searchfit.observer.terms import (
    Levels,
    Parts,
    check_distinct,
    levels_of,
    term_columns,
    values_of,
)
from searchfit.trials.previous import PREVIOUS, with_previous
from searchfit.trials.problems import Mask

# By default, an effect moves its parameter by at most this much, in logarithms, over its column.
_WIDEST_CHANGE = 12.0
_LARGEST_SHIFT = 300.0
_LINK_RANGES = {"log": (0.0, math.inf), "logit": (0.0, 1.0), "identity": (-1e12, 1e12)}

TrialParams = Mapping[str, float | Floats]
"""Each parameter's value for a group of trials: one for all, or one for each."""


@dataclass(frozen=True)
class Effect:
    parameter: Parameter
    """Named as in `J:cue`, `J:group[patient]` or `J:cue:age`."""
    target: str
    parts: Parts
    is_far: bool = False
    """Whether its term has a number whose range does not include zero."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the trial table that its term reads."""
        return tuple(factor.column for factor, _ in self.parts)


@dataclass(frozen=True)
class Effects:
    """Formulas, coded for some trials.

    Given as `formulas` with a part of those trials, such as a fold, it keeps the levels and the
    meaning of every effect.
    """

    formulas: tuple[Formula, ...]
    levels: Levels
    """Of each factor that is a category. The first is the reference."""
    effects: tuple[Effect, ...]
    targets: Mapping[str, tuple[Parameter, ...]]
    """The parameters that each formula moves."""

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(effect.parameter for effect in self.effects)

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(formula.text for formula in self.formulas)

    @property
    def columns(self) -> set[str]:
        return {factor.column for formula in self.formulas for factor in formula.factors}

    @property
    def coding(self) -> Coding:
        used = [factor for formula in self.formulas for factor in formula.factors]
        return Coding(self.texts, {str(e): self.levels[e] for e in used if e in self.levels})

    def kept_for(self, model: Model) -> "Effects":
        """Without the formulas for parameters that this model lacks."""
        return replace(
            self,
            formulas=tuple(each for each in self.formulas if model.takes(each.target)),
            effects=tuple(each for each in self.effects if model.takes(each.target)),
            targets={name: own for name, own in self.targets.items() if model.takes(name)},
        )

    def terms(self, target: str, trials: pd.DataFrame) -> pd.DataFrame:
        """A column for each effect on a target, over the trials on which that acts."""
        formula = next(each for each in self.formulas if each.target == target)
        affected = trials[acts_on(self.targets[target], trials)]
        names = [each.parameter.name for each in self.effects if each.target == target]
        return term_columns(formula, affected, self.levels)[0][names]

    def matrix(self, trials: pd.DataFrame) -> Floats:
        """Trials × effects. It is 0 where a formula's parameter does not act."""
        matrix = np.zeros((len(trials), len(self.effects)))
        for target, moved in self.targets.items():
            if (acts := acts_on(moved, trials)).any():
                own = np.array([each.target == target for each in self.effects])
                matrix[np.ix_(acts, own)] = self.terms(target, trials).to_numpy()
        return matrix

    def beside(self, own: Iterable[Parameter]) -> tuple[Parameter, ...]:
        """A model's own parameters, and then the effects.

        A value at a zero that no trial has is held to no limits. Those of the trials are.
        """
        far = {e.name for each in self.effects if each.is_far for e in self.targets[each.target]}
        freed = [replace(e, limits=_LINK_RANGES[e.link]) if e.name in far else e for e in own]
        return (*freed, *self.parameters)

    def applied(self, params: Params, covariates: Sequence[float | Floats]) -> TrialParams:
        """The model's own parameters, given each effect's value on one trial or on each of some."""
        shifts: dict[str, float | Floats] = {}
        for effect, value in zip(self.effects, covariates, strict=True):
            shift = params[effect.parameter.name] * value
            shifts[effect.target] = shifts.get(effect.target, 0.0) + shift
        moved: dict[str, float | Floats] = dict(params)
        touched = {}
        for target, shift in shifts.items():
            for parameter in self.targets[target]:
                if (name := parameter.name) in moved:
                    moved[name], touched[name] = shifted(parameter, moved[name], shift), parameter
        for name, parameter in touched.items():
            moved[name] = limited(parameter, moved[name])
        return moved


Formulas = str | Iterable[str] | Effects | Coding


def on_link_scale(parameter: Parameter, value: float) -> float:
    """Infinite at the ends of a link's range, and NaN beyond them."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float({"log": np.log, "logit": logit, "identity": float}[parameter.link](value))


def typical_change(parameter: Parameter) -> float:
    """The size of a moderate change on the link's scale."""
    return parameter.unit if parameter.link == "identity" else 1.0


def shifted(parameter: Parameter, value: float | Floats, shift: float | Floats) -> float | Floats:
    """The value that lies this much higher on the parameter's link scale."""
    if parameter.link == "identity":
        return value + shift
    if isinstance(shift, float):  # On one number, NumPy takes ten times as long.
        moved = value * math.exp(min(max(shift, -_LARGEST_SHIFT), _LARGEST_SHIFT))
    else:
        moved = value * np.exp(np.clip(shift, -_LARGEST_SHIFT, _LARGEST_SHIFT))
    return moved / (1 - value + moved) if parameter.link == "logit" else moved


def limited(parameter: Parameter, moved: float | Floats) -> float | Floats:
    low, high = parameter.limits
    if isinstance(moved, float):
        return min(max(float(moved), low), high)
    return np.clip(moved, low, high)


def alike(params: TrialParams, n_trials: int) -> Iterator[tuple[Integers, Params]]:
    """The trials that share all their values, with those values."""
    varying = {name: each for name, each in params.items() if isinstance(each, np.ndarray)}
    shared = {name: each for name, each in params.items() if not isinstance(each, np.ndarray)}
    if not varying:
        yield np.arange(n_trials), shared
        return
    trials: dict[tuple[float, ...], list[int]] = {}
    for trial, values in enumerate(zip(*(each.tolist() for each in varying.values()), strict=True)):
        trials.setdefault(values, []).append(trial)
    for values, own in trials.items():
        yield np.array(own), shared | dict(zip(varying, values, strict=True))


def parsed(formulas: Formulas) -> tuple[Formula, ...]:
    return parse_formulas(formulas.texts if isinstance(formulas, Effects | Coding) else formulas)


def named_columns(formulas: Formulas) -> set[str]:
    return {factor.column for formula in parsed(formulas) for factor in formula.factors}


def with_named_columns(trials: pd.DataFrame, formulas: Formulas) -> pd.DataFrame:
    """The checked trials, with the columns on the previous trial if a formula names one."""
    named = named_columns(formulas)
    return with_previous(trials) if (named & set(PREVIOUS)) - set(trials.columns) else trials


def code_effects(formulas: Formulas, trials: pd.DataFrame, model: Model) -> Effects:
    """The effects that these formulas give a model on checked trials, or an `InputError`."""
    if isinstance(formulas, Effects):
        return formulas.kept_for(model)
    levels: dict[Factor, tuple[str, ...]] = {}
    used, effects, targets = [], [], {}
    for formula in parsed(formulas):
        check_names([formula.target], model)
        moved = moved_by(formula, trials, model)
        # As with fixed values, a formula for the other task's parameter passes.
        if not moved:
            continue
        affected = trials[acts_on(moved, trials)]
        for factor in formula.factors:
            if not isinstance(formulas, Coding):
                levels |= levels_of(factor, formula, affected, levels.get(factor))
            elif str(factor) in formulas.levels:
                levels[factor] = tuple(formulas.levels[str(factor)])
        effects += _effects_of(formula, affected, levels, moved, isinstance(formulas, Coding))
        used.append(formula)
        targets[formula.target] = moved
    return Effects(tuple(used), levels, tuple(effects), targets)


def moved_by(formula: Formula, trials: pd.DataFrame, model: Model) -> tuple[Parameter, ...]:
    parameters = model.parameters_of(trials)
    return tuple(each for each in parameters if formula.target in (each.name, each.family))


def acts_on(parameters: Iterable[Parameter], trials: pd.DataFrame) -> Mask:
    acts = np.zeros(len(trials), bool)
    for parameter in parameters:
        own = np.ones(len(trials), bool)
        for name, value in (("set_size", parameter.set_size), ("task", parameter.task)):
            if value is not None:
                own &= (trials[name] == value).to_numpy()
        acts |= own
    return acts


def _effects_of(
    formula: Formula,
    trials: pd.DataFrame,
    levels: Levels,
    moved: Sequence[Parameter],
    fitted_before: bool,
) -> list[Effect]:
    terms, factors = term_columns(formula, trials, levels)
    # In `J ~ cue * set_size`, the values of J at each set size stand for the main effect.
    own = columns_of_their_own(moved)
    if kept := [name for name in factors if not {e.column for e, _ in factors[name]} <= own]:
        terms = terms[kept]
    if not fitted_before:
        check_distinct(formula, terms, np.column_stack([acts_on([e], trials) for e in moved]))
    numbers = {e: values_of(e, formula, trials, levels) for e in formula.factors if e not in levels}
    far = {factor for factor, values in numbers.items() if not values.min() <= 0 <= values.max()}
    tasks = {parameter.task for parameter in moved}
    effects = []
    for name in terms.columns:
        parameter = Parameter(
            name,
            low=-_WIDEST_CHANGE,
            high=_WIDEST_CHANGE,
            limits=_LINK_RANGES["identity"],
            guesses=(0.0,),
            scale="linear",
            set_size=moved[0].set_size if len(moved) == 1 else None,
            task=moved[0].task if len(tasks) == 1 else None,
            neutral=0,
            label=f"Effect of {name.partition(':')[2]} on {formula.target}",
            symbol=name,
        )
        effects.append(
            Effect(
                scaled_to(parameter, float(np.ptp(terms[name].to_numpy()))),
                formula.target,
                parts=factors[name],
                is_far=any(factor in far for factor, _ in factors[name]),
            )
        )
    return effects


def columns_of_their_own(moved: Iterable[Parameter]) -> set[str]:
    """The columns at each of whose values these parameters have a value of their own."""
    return {name for each in moved for name in ("set_size", "task") if getattr(each, name)}


def scaled_to(effect: Parameter, span: float) -> Parameter:
    """An effect with the bounds and the unit that suit a term of this range."""
    span = span or 1.0
    return replace(effect, low=-_WIDEST_CHANGE / span, high=_WIDEST_CHANGE / span, unit=2 / span)
