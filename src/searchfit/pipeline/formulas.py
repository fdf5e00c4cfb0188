"""A study's formulas and participants, from the settings to each subject's fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from searchfit.analyses.posterior.files import why_not
from searchfit.design import Design
from searchfit.errors import InputError
from searchfit.fitting.centring import Centring
from searchfit.observer.displays import check_effects_are_known
from searchfit.observer.effects import (
    Effects,
    code_effects,
    named_columns,
    parsed,
    with_named_columns,
)
from searchfit.observer.formulas import Formula
from searchfit.observer.model import Model
from searchfit.observer.within import own_formulas, pools_conditions, properties_of
from searchfit.pipeline.datasets import naming, of_task, split
from searchfit.posterior.structure import Structure
from searchfit.settings import StudySettings
from searchfit.stats.mixed import is_category
from searchfit.trials.participants import Participants


def with_covariates(
    trials: pd.DataFrame, study: StudySettings
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The whole study's trials with every column that its formulas name, and notes on that."""
    notes: tuple[str, ...] = ()
    if study.participants:
        people = Participants(Path(study.participants))
        named = named_columns([*study.formulas, *study.posterior.formulas])
        trials, notes = people.joined(trials, named), people.notes(trials)
        for name in sorted(named - {*trials.columns}):
            for near in (each for each in people.properties if each.lower() == name.lower()):
                raise people.refusal(f"its column is {near!r}, and a formula names {name!r}.")
    return with_named_columns(trials, study.formulas), notes


def described(trials: pd.DataFrame, study: StudySettings) -> Mapping[str, Any]:
    """The fields of the `Design` that follow from the formulas, or an error for a bad one."""
    for formula in parsed(study.formulas):
        _check_on_all_trials(formula, trials, study)
    pooled = pools_conditions(trials, named_columns(study.formulas))
    factors = [each for formula in parsed(study.formulas) for each in formula.factors]
    has_categories = any(is_category(each, trials) for each in factors if each.column != "task")
    return {"formulas": tuple(study.formulas), "pooled": pooled, "has_categories": has_categories}


def _check_on_all_trials(formula: Formula, trials: pd.DataFrame, study: StudySettings) -> None:
    """One model must be able to take it. For another, its terms may be parameters already."""
    models = [Model.parse(name) for name in study.models if Model.parse(name).takes(formula.target)]
    refusals = []
    for model in models:
        try:
            effects = code_effects([formula.text], trials, model)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        if effects.formulas:
            return _check_settings(effects, trials, study)
    idle = f"The formula {formula.text!r} would do nothing: no trial depends on {formula.target}."
    raise refusals[0] if refusals else InputError(idle)


def _check_settings(effects: Effects, trials: pd.DataFrame, study: StudySettings) -> None:
    ((target, moved),) = effects.targets.items()
    fixed, between = study.fitting.fixed, properties_of(trials, effects.columns)
    given = [name for name in (*fixed, *study.fitting.bounds) if name.startswith(f"{target}:")]
    check_effects_are_known(given, effects.beside(moved))
    is_held = any(each.name in fixed or each.family in fixed for each in moved)
    for effect in effects.effects:
        name = effect.parameter.name
        if between & set(effect.columns) and name in given:
            raise InputError(
                f"{name} is an effect between subjects. It cannot be fixed or bounded."
            )
        if set(effect.columns) <= between and is_held:
            raise InputError(
                f"{target} is fixed for all subjects, so {name} cannot make it differ between "
                "them. Free it, or leave that term out."
            )


def check_each_fit(trials: pd.DataFrame, design: Design) -> None:
    """Refuse, before anything is fitted, a formula that fails in some subject's own trials."""
    if not design.formulas:
        return
    references: dict[tuple, tuple[str, str]] = {}
    fitted = set()
    for dataset, own in split(trials, design.pooled).items():
        for task in design.datasets[dataset]:
            with naming(dataset, task):
                for effects in _coded(of_task(own, task), design, task):
                    fitted |= effects.columns
                    for factor, levels in effects.levels.items():
                        place = (dataset.experiment, task, factor)
                        first = references.setdefault(place, (levels[0], dataset.subject))
                        _check_reference(factor.column, levels[0], *first)
    columns = named_columns(design.formulas)
    if "task" in columns - fitted - properties_of(trials, columns):
        raise InputError(
            "A formula names `task`, which needs a fit to both tasks at once. Set `joint: true`."
        )


def check_posterior(trials: pd.DataFrame, design: Design, study: StudySettings) -> None:
    """Refuse settings of the target `posterior` that would fail only in its first chain."""
    asked = study.posterior
    if (asked.models or asked.formulas or asked.priors) and not why_not(
        design, study.posterior_models
    ):
        for model in study.posterior_models:
            options = study.posterior_options(model)
            del options["as_meant"], options["probability_floor"]
            try:
                Structure(trials, model, **options)
            except InputError as refusal:
                raise InputError(f"Under `posterior`, for {model}: {refusal}") from refusal


def _coded(trials: pd.DataFrame, design: Design, task: str) -> list[Effects]:
    distinct: dict[tuple[str, ...], Model] = {}
    for model in map(Model.parse, design.models_in(task)):
        distinct.setdefault(tuple(own_formulas(design.formulas, trials, model)), model)
    coded = [code_effects(formulas, trials, model) for formulas, model in distinct.items()]
    for effects in coded:
        Centring.of(effects, trials, fixed=())
    return coded


def _check_reference(column: str, level: str, expected: str, whose: str) -> None:
    if level != expected:
        raise InputError(
            f"its first level of {column} is {level!r}, and that of subject {whose!r} is "
            f"{expected!r}, so their effects would mean different things. Name a reference that "
            f"everyone has, as in C({column}, {max(level, expected)}), or leave a subject out."
        )
