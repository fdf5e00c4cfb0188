"""What is left of a study's formulas in one subject's own fit."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from searchfit.observer.effects import (
    Formulas,
    acts_on,
    code_effects,
    columns_of_their_own,
    moved_by,
    parsed,
)
from searchfit.observer.formulas import Formula, Term
from searchfit.observer.model import Model
from searchfit.trials.names import LABELS


def constant_within(trials: pd.DataFrame, columns: Iterable[str], by: list[str]) -> set[str]:
    """Those of the columns that have one value in each group of trials."""
    groups = trials.groupby(by, sort=False)
    return {name for name in columns if name in by or groups[name].nunique().max() <= 1}


def properties_of(trials: pd.DataFrame, columns: Iterable[str]) -> set[str]:
    """Those of the columns that differ only between subjects."""
    return constant_within(trials, columns, ["experiment", "subject"])


def pools_conditions(trials: pd.DataFrame, columns: Collection[str]) -> bool:
    """Whether formulas with these columns need a subject's conditions in one fit."""
    if not columns or properties_of(trials, ["condition"]):
        return False
    differing = set(columns) - properties_of(trials, columns)
    return bool(constant_within(trials, differing, list(LABELS)))


def without(term: Term, columns: Collection[str]) -> Term:
    return tuple(factor for factor in term if factor.column not in columns)


def formula_of(target: str, terms: Iterable[Term]) -> str:
    """The text of a formula with each of these terms once, or "" if all are empty."""
    distinct: dict[frozenset, Term] = {}
    for term in filter(None, terms):
        distinct.setdefault(frozenset(term), term)
    right = " + ".join(":".join(map(str, term)) for term in distinct.values())
    return f"{target} ~ {right}" if right else ""


def over_subjects(
    formula: Formula, within: Collection[str], properties: Collection[str]
) -> Formula | None:
    """The terms on which subjects' effects of these columns are regressed, if there are any."""
    terms = (
        without(term, within)
        for term in formula.terms
        if {each.column for each in term}.difference(properties) == set(within)
    )
    return Formula.parse(text) if (text := formula_of(formula.target, terms)) else None


def own_formulas(formulas: Formulas, trials: pd.DataFrame, model: Model) -> list[str]:
    """Those that act on this model in these trials, without the columns that are constant there."""
    return [text for each in parsed(formulas) if (text := _own_formula(each, trials, model))]


def _own_formula(formula: Formula, trials: pd.DataFrame, model: Model) -> str:
    if not (moved := moved_by(formula, trials, model)):
        return ""
    affected = trials[acts_on(moved, trials)]
    constant = {e.column for e in formula.factors if affected[e.column].nunique() < 2}
    if {each.column for each in formula.factors} <= constant | columns_of_their_own(moved):
        return ""
    if not constant:
        return formula.text
    return formula_of(formula.target, (without(term, constant) for term in formula.terms))


def own_options(trials: pd.DataFrame, model: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """A study's options, without the terms and effects that one subject's fit does not have."""
    own_model = Model.parse(model)
    formulas = own_formulas(options.get("formulas", ()), trials, own_model)
    effects = {each.name for each in code_effects(formulas, trials, own_model).parameters}
    own = {
        key: {
            name: each for name, each in options[key].items() if name in effects or ":" not in name
        }
        for key in options.keys() & {"fixed", "bounds"}
    }
    return {**options, **own, "formulas": formulas}
