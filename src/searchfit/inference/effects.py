"""Tests of a study's effects, in two stages: each subject's own fit, then a regression over them.

Every effect may so differ between subjects, and the intervals allow for that.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from searchfit.errors import InputError
from searchfit.fitting.exact import refit
from searchfit.fitting.result import is_among
from searchfit.geometry import Floats
from searchfit.inference.family import options_by_model
from searchfit.inference.intervals import intervals
from searchfit.observer.effects import (
    Effect,
    Effects,
    acts_on,
    code_effects,
    named_columns,
    on_link_scale,
)
from searchfit.observer.formulas import Formula
from searchfit.observer.model import Model
from searchfit.observer.terms import Parts, effect_name, term_columns
from searchfit.observer.within import (
    formula_of,
    over_subjects,
    own_formulas,
    own_options,
    properties_of,
    without,
)
from searchfit.stats.keys import CASE, labelled_like
from searchfit.stats.linear import is_estimable, t_tests
from searchfit.stats.mixed import PERSON, TIMES, by_case, kind_of, mixed_anovas
from searchfit.stats.omnibus import joint_test
from searchfit.stats.predictions import fitted_trials
from searchfit.trials.table import as_labels

_KINDS = ("within", "between", "interaction")
_SIDES = [side + end for side in ("within", "between") for end in ("", "_level", "_reference")]
_NAMES = [*CASE, "model", "effect"]
_COLUMNS = {
    "effects": [
        *(*_NAMES, "kind", "parameter", "scale", "n_subjects", "n_doubtful"),
        *("estimate", "low", "high", "se", "t", "df", "p", "problem", *_SIDES, "at"),
    ],
    "omnibus_tests": [
        *(*_NAMES, "kind", "parameter", "n_subjects", "F", "df1", "df2", "p", "problem"),
        *("within", "between", "at"),
    ],
    "subject_effects": [*_NAMES, "subject", "term", "value", "doubtful"],
}
_UNTESTED = "The subjects are too few, or too alike, for a test."
_WORDS = dict.fromkeys(["problem", *_SIDES, "at"], "")
# A rate of 0 has no logit.
_LEAST = 1e-3

_Item = TypeVar("_Item")


def study_effects(
    trials: pd.DataFrame, fits: pd.DataFrame, formulas: Sequence[str], fitting: Mapping[str, Any]
) -> dict[str, pd.DataFrame]:
    return tested_effects(trials, fits, formulas, fitting) | mixed_anovas(trials, formulas)


def tested_effects(
    trials: pd.DataFrame, fits: pd.DataFrame, formulas: Sequence[str], fitting: Mapping[str, Any]
) -> dict[str, pd.DataFrame]:
    """The tables `effects`, `omnibus_tests` and `subject_effects`. `fitting` is as for fits."""
    rows: dict[str, list[dict]] = {name: [] for name in _COLUMNS}
    options = {**fitting, "formulas": formulas}
    for case, own in by_case(fits, trials, named_columns(formulas)):
        for name, fitted in own.groupby("model", sort=False):
            shown = pd.concat([each for _, each in fitted_trials(trials, fitted)])
            labels, model = {**case, "model": name, **_WORDS}, Model.parse(str(name))
            for text in own_formulas(formulas, shown, model):
                for table, row in _rows_of(text, shown, fitted, model, options):
                    rows[table].append(labels | row)
    return {
        name: labelled_like(pd.DataFrame(rows[name], columns=columns), trials)
        for name, columns in _COLUMNS.items()
    }


def _rows_of(
    text: str, trials: pd.DataFrame, fits: pd.DataFrame, model: Model, options: Mapping[str, Any]
) -> Iterator[tuple[str, dict]]:
    """One formula's rows, each with the name of its table."""
    try:
        effects = code_effects([text], trials, model)
    except InputError as refusal:
        target = Formula.parse(text).target
        yield "effects", {"effect": text, "parameter": target, "problem": str(refusal)}
        return
    stage = _SecondStage.of(effects, trials, fits, model)
    alone = _OneSubject(trials, model.name, options) if len(fits) == 1 else None
    free = [each for each in stage.own.effects if each.parameter.name not in options["fixed"]]
    tests = [test for own in (*([each] for each in free), []) for test in stage.contrasts(own)]
    for test, points in sorted(tests, key=lambda test: _KINDS.index(test[0]["kind"])):
        if alone and "estimate" in test:
            test |= alone.interval(test["effect"]) | alone.test([test["effect"]])
        yield "effects", test
        yield from (("subject_effects", row) for row in points.to_dict("records"))
    for term in (*_by_term(free, lambda effect: effect.parts), []):
        for test in stage.omnibus(term):
            if alone:
                test |= alone.test([each.parameter.name for each in term])
            yield "omnibus_tests", test


def _by_term(items: Iterable[_Item], parts_of: Callable[[_Item], Parts]) -> list[list[_Item]]:
    """Together, those that differ only in their levels."""
    terms: dict[tuple, list[_Item]] = {}
    for item in items:
        terms.setdefault(tuple(factor for factor, _ in parts_of(item)), []).append(item)
    return list(terms.values())


class Regressors(NamedTuple):
    """The columns of a regression over subjects. The first is the mean, and has no parts."""

    terms: Floats
    parts: list[Parts]

    @property
    def design(self) -> Floats:
        others = pd.DataFrame(self.terms[:, 1:])
        return np.column_stack([self.terms[:, 0], others - others.mean()])


def regressors(formula: Formula | None, people: pd.DataFrame, effects: Effects) -> Regressors:
    ones = np.ones((len(people), 1))
    if formula is None:
        return Regressors(ones, [()])
    coded, parts = term_columns(formula, people, effects.levels)
    return Regressors(np.column_stack([ones, coded]), [(), *parts.values()])


@dataclass(frozen=True)
class _SecondStage:
    """One formula in one set of subjects."""

    whole: Effects
    own: Effects
    """Those that each subject's fit has."""
    trials: pd.DataFrame
    fits: pd.DataFrame
    properties: set[str]

    @classmethod
    def of(
        cls, whole: Effects, trials: pd.DataFrame, fits: pd.DataFrame, model: Model
    ) -> "_SecondStage":
        (formula,) = whole.formulas
        trials = trials[acts_on(whole.targets[formula.target], trials)]
        properties = properties_of(trials, whole.columns)
        text = formula_of(formula.target, (without(term, properties) for term in formula.terms))
        own = code_effects(own_formulas(text, trials, model), trials, model)
        # In a subject who lacks a whole factor, the other estimates mean something else.
        varied = trials.groupby(PERSON)[sorted(own.columns) or ["task"]].nunique() > 1
        fits = fits.set_index(PERSON, drop=False)
        if own.columns:
            fits = fits[varied.all(axis=1).reindex(fits.index, fill_value=False)]
        fits = fits.reindex(columns=fits.columns.union([each.name for each in own.parameters]))
        return cls(whole, own, trials, fits, properties)

    @property
    def _formula(self) -> Formula:
        return self.whole.formulas[0]

    def _regression(self, own: Sequence[Effect]) -> tuple[pd.DataFrame, pd.DataFrame, Regressors]:
        """Subjects' values of some effects of one term or, for none, of the parameter itself.

        Also a trial of each of those subjects, and what the values are regressed on.
        """
        values = (
            self.fits[[each.parameter.name for each in own]] if own else self._levels.to_frame()
        )
        values = values.astype(float).dropna()
        people = self.trials.drop_duplicates(PERSON).set_index(PERSON, drop=False).loc[values.index]
        formula = over_subjects(self._formula, own[0].columns if own else (), self.properties)
        return values, people, regressors(formula, people, self.whole)

    def contrasts(self, own: Sequence[Effect]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        """The test of each column of one `_regression`, and the subjects' values behind it."""
        table, people, second = self._regression(own)
        values, tests = table.iloc[:, 0].to_numpy(), [dict[str, float]() for _ in second.parts]
        if is_estimable(second.design) or second.design.shape == (1, 1):
            tests = t_tests(values, second.design)
        names = [each.parameter.name for each in own] or self._shared_parameters
        doubtful = self._doubtful(names).loc[table.index].to_numpy()
        subjects = {"subject": people["subject"].to_numpy(), "value": values, "doubtful": doubtful}
        for test, between, term in zip(tests, second.parts, second.terms.T, strict=True):
            if not (parts := (*(own[0].parts if own else ()), *between)):
                continue
            row = self._described(parts)
            row |= {"n_subjects": len(values), "n_doubtful": doubtful.sum(), **test}
            if "p" not in test:
                row["problem"] = _UNTESTED
            points = pd.DataFrame(subjects).assign(
                effect=row["effect"], term=term if between else np.nan
            )
            if row["between_level"]:
                compared = [row["between_level"], row["between_reference"]]
                points = points[pd.Index(as_labels(people[between[0][0].column])).isin(compared)]
            yield row, points

    def omnibus(self, own: Sequence[Effect]) -> Iterator[dict[str, Any]]:
        """A test of each term that has several contrasts, whichever level is the reference."""
        values, _, second = self._regression(own)
        for columns in _by_term(range(len(second.parts)), second.parts.__getitem__):
            parts = (*(own[0].parts if own else ()), *second.parts[columns[0]])
            if parts and (count := values.shape[1] * len(columns)) > 1:
                test = joint_test(values.to_numpy(), second.design, columns)
                row = self._described(tuple((factor, "") for factor, _ in parts))
                row |= {"n_subjects": len(values), "df1": count}
                yield row | test if test else row | {"problem": _UNTESTED}

    @property
    def _shared_parameters(self) -> list[str]:
        """Those that the formula moves, at the set sizes that everyone saw."""
        moved = self.fits.reindex(
            columns=[e.name for e in self.whole.targets[self._formula.target]]
        )
        return list(moved.columns[moved.notna().all()]) or list(moved.columns[moved.notna().any()])

    @property
    def _interacting(self) -> set[str]:
        """The columns within subjects whose effects may depend on a property."""
        columns = [set(each.columns) for each in self.whole.effects]
        return {name for own in columns if own & self.properties for name in own} - self.properties

    @cached_property
    def _levels(self) -> pd.Series:
        """Each subject's parameter on its link scale.

        It is taken in the middle of the trials, where they tell most, in all terms for which the
        formula says that this makes no difference.
        """
        parameter = self.whole.targets[self._formula.target][0]
        values = self.fits[self._shared_parameters].astype(float)
        is_far = any(each.is_far for each in self.own.effects)
        if parameter.scale == "linear" and parameter.link != "identity" and not is_far:
            values = values.clip(_LEAST, 1 - _LEAST if parameter.link == "logit" else None)
        levels = values.map(partial(on_link_scale, parameter)).mean(axis=1, skipna=False)
        means = self.own.matrix(self.trials).mean(axis=0)
        for effect, mean in zip(self.own.effects, means, strict=True):
            if not self._interacting.intersection(effect.columns):
                levels += mean * self.fits[effect.parameter.name].astype(float).fillna(0)
        return levels.where(np.isfinite(levels))

    def _doubtful(self, names: Sequence[str]) -> pd.Series:
        marks = self.fits["at_bound"] + " " + self.fits["undetermined"]
        marked = marks.map(lambda own: any(is_among(name, own) for name in names))
        return marked.astype(bool) | (self.fits["facts"] != "")

    def _described(self, parts: Parts) -> dict[str, Any]:
        """Under the name that the effect has in a fit of all subjects, if it has one there."""
        target = self._formula.target
        known = {frozenset(each.parts): each.parameter.name for each in self.whole.effects}
        name = known.get(frozenset(parts), effect_name(target, parts))
        return {"effect": name, **in_parts(self.whole, target, parts, self.properties)}


def in_parts(effects: Effects, target: str, parts: Parts, properties: set[str]) -> dict[str, str]:
    """What a sentence needs to say which effect this is."""
    own = {factor.column for factor, _ in parts}
    within = tuple(part for part in parts if part[0].column not in properties)
    between = tuple(part for part in parts if part[0].column in properties)
    # It holds at the reference of whatever it interacts with, unless that is centred.
    held = dict.fromkeys(
        f"{factor.name} = {effects.levels.get(factor, [factor.argument or '0'])[0]}"
        for each in effects.effects
        if each.target == target and own < set(each.columns)
        for factor, _ in each.parts
        if factor.column not in own | properties
    )
    return {
        "kind": kind_of(within, between),
        "parameter": target,
        "scale": effects.targets[target][0].link,
        **_side("within", within, effects),
        **_side("between", between, effects),
        "at": ", ".join(held),
    }


def _side(side: str, parts: Parts, effects: Effects) -> dict[str, str]:
    words = (f"{factor.name} ({level})" if level else factor.name for factor, level in parts)
    column, level, reference = TIMES.join(words), "", ""
    if len(parts) == 1:
        ((factor, level),) = parts
        column, reference = factor.name, effects.levels[factor][0] if level else ""
    return {side: column, f"{side}_level": level, f"{side}_reference": reference}


class _OneSubject:
    """Profile-likelihood intervals and likelihood-ratio tests, for that person alone."""

    def __init__(self, trials: pd.DataFrame, model: str, options: Mapping[str, Any]) -> None:
        kept = {name: options[name] for name in ("bounds", "fixed", "probability_floor")}
        shared = {**options_by_model(model, "joint", kept)[model], "formulas": options["formulas"]}
        self._trials, self._model, self._options = trials, model, own_options(trials, model, shared)
        (self._fit,) = refit(trials, {model: self._options})
        self._intervals = intervals(trials, self._fit).set_index("parameter")

    def interval(self, effect: str) -> dict[str, Any]:
        return {end: self._intervals.loc[effect, end] for end in ("low", "high")}

    def test(self, effects: Sequence[str]) -> dict[str, Any]:
        fixed = self._options["fixed"] | dict.fromkeys(effects, 0.0)
        (null,) = refit(self._trials, {self._model: self._options | {"fixed": fixed}})
        gain = max(self._fit.log_likelihood - null.log_likelihood, 0)
        return {"p": chdtrc(len(effects), 2 * gain), "problem": ""}
