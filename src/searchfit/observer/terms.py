"""A formula's terms as columns of numbers, or the reason why some trials do not give them."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from searchfit.errors import InputError, unknown_name
from searchfit.observer.formulas import Factor, Formula
from searchfit.trials.labels import plain
from searchfit.trials.names import LABELS
from searchfit.trials.previous import PREVIOUS
from searchfit.trials.problems import Mask
from searchfit.trials.table import as_labels

MOST_EFFECTS = 60
_OUTCOMES = ("response", "correct", "rt_s")

Levels = Mapping[Factor, tuple[str, ...]]
Parts = tuple[tuple[Factor, str], ...]
"""The factors of a term, each with its level if it is a category."""


def effect_name(target: str, parts: Parts) -> str:
    words = (f"{factor.name}[{level}]" if level else factor.name for factor, level in parts)
    return ":".join([target, *words])


def _refusal(formula: Formula, cause: str) -> InputError:
    return InputError(f"In the formula {formula.text!r}: {cause}")


def _column(factor: Factor, formula: Formula, trials: pd.DataFrame) -> pd.Series:
    name = factor.column
    if name in _OUTCOMES:
        raise _refusal(formula, f"{name} is an outcome of the trial, and cannot explain it.")
    if name not in trials:
        known = [*map(str, trials.columns), *PREVIOUS]
        raise _refusal(formula, str(unknown_name("column", name, known)))
    column = trials[name]
    if is_numeric_dtype(column):
        blank = ~np.isfinite(column.to_numpy(dtype=float, na_value=np.nan))
    else:
        blank = np.asarray(as_labels(column) == "")
    if blank.any():
        subject = trials["subject"].iloc[blank.argmax()]
        raise _refusal(
            formula,
            f"{name} is blank on {blank.sum():,} of {len(blank):,} trials, first for subject "
            f"{subject!r}. Fill it in, or leave those trials out.",
        )
    return column


def levels_of(
    factor: Factor, formula: Formula, trials: pd.DataFrame, earlier: tuple[str, ...] | None
) -> Levels:
    """The factor's levels if it is a category. Sorted, so that the rows' order does not matter."""
    column = _column(factor, formula, trials)
    if column.nunique() < 2:
        raise _refusal(
            formula,
            f"{factor.column} is {as_labels(column)[0]!r} on every one of these trials, so it can "
            "have no effect. Give trials that differ in it, or leave the term out.",
        )
    if is_numeric_dtype(column) and factor.function != "C":
        return {}
    distinct = column.drop_duplicates()
    is_category = factor.function == "C" or (factor.column in LABELS and not factor.function)
    if not is_category:
        _check_no_numbers(factor, formula, distinct.astype(str))
    if distinct.dtype == object:
        distinct = pd.Series(as_labels(distinct)).drop_duplicates()
    levels = list(as_labels(distinct.sort_values()))
    spellings: dict[str, str] = {}
    for level in () if is_category else levels:
        if (other := spellings.setdefault(plain(level), level)) != level:
            raise _refusal(
                formula,
                f"{factor.column} has both {other!r} and {level!r}. Spell them alike or, if they "
                f"do differ, write C({factor.column}).",
            )
    if len(levels) > MOST_EFFECTS:
        raise _refusal(formula, f"{factor.column} has more than {MOST_EFFECTS} levels.")
    if factor.argument:
        if factor.argument not in levels:
            cause = unknown_name(f"level of {factor.column} named", factor.argument, levels)
            raise _refusal(formula, str(cause))
        levels.insert(0, levels.pop(levels.index(factor.argument)))
    if earlier not in (None, tuple(levels)):
        raise _refusal(
            formula,
            f"{factor.column} has other levels where {formula.target} acts than in an earlier "
            "formula. Give this formula a column of its own.",
        )
    return {factor: tuple(levels)}


def _check_no_numbers(factor: Factor, formula: Formula, texts: pd.Series) -> None:
    """Numbers that were read as text must not pass for categories."""
    is_odd = pd.to_numeric(texts, errors="coerce").isna()
    has_comma = is_odd & texts.str.fullmatch(r"\s*[+-]?\d+([.,]\d+)+\s*")
    if factor.function or (is_odd.any() and (has_comma | ~is_odd).mean() > 0.5):
        example = [*texts[is_odd & ~has_comma], *texts[has_comma], *texts][0]
        how = " with a decimal point and no commas" if "," in example else ""
        raise _refusal(
            formula,
            f"{factor.column} holds the text {example!r}. Write numbers{how}, or name it as a "
            f"category: C({factor.column}).",
        )


def values_of(factor: Factor, formula: Formula, trials: pd.DataFrame, levels: Levels) -> Any:
    column = _column(factor, formula, trials)
    if factor in levels:
        labels = as_labels(column)
        codes = pd.Index(levels[factor]).get_indexer(pd.Index(labels))
        if (codes < 0).any():
            raise _refusal(formula, f"the level {labels[codes.argmin()]!r} was not fitted.")
        return pd.Categorical(codes, categories=range(len(levels[factor])))
    if not is_numeric_dtype(column):
        raise _refusal(formula, f"{factor.column} holds text, and was fitted as a number.")
    values = column.to_numpy(dtype=float)
    if factor.function == "log":
        if (values <= 0).any():
            raise _refusal(formula, f"{factor.column} is {values.min():g}, which has no logarithm.")
        return np.log(values)
    return values - float(factor.argument or 0)


def term_columns(
    formula: Formula, trials: pd.DataFrame, levels: Levels
) -> tuple[pd.DataFrame, dict[str, Parts]]:
    """A column per effect under its name, and the factors of each."""
    from formulaic import model_matrix  # Slow to import, and most fits have no formula.

    data = pd.DataFrame(
        {
            f"v{number}": values_of(factor, formula, trials, levels)
            for number, factor in enumerate(formula.factors)
        }
    )
    widths = {factor: len(own) - 1 for factor, own in levels.items()}
    if sum(math.prod(widths.get(e, 1) for e in term) for term in formula.terms) > MOST_EFFECTS:
        raise _refusal(formula, f"there are more than {MOST_EFFECTS} effects. Drop interactions.")
    coded = model_matrix(formula.expression, data, context={}).drop(columns="Intercept")
    factors = {}
    for placeholders in coded.columns:
        read = []
        for number, level in re.findall(r"v(\d+)(?:\[(?:T\.)?(\d+)\])?", placeholders):
            factor = formula.factors[int(number)]
            read.append((factor, levels[factor][int(level)] if level else ""))
        if (name := effect_name(formula.target, tuple(read))) in factors:
            raise _refusal(formula, f"{name} stands twice. Name each column in one way.")
        factors[name] = tuple(read)
    return pd.DataFrame(coded.to_numpy(dtype=float), columns=list(factors)), factors


def check_distinct(formula: Formula, terms: pd.DataFrame, intercepts: Mask) -> None:
    """Refuse the first term that the parameters themselves and the earlier terms add up to."""
    matrix = np.column_stack([intercepts, terms.to_numpy() - terms.to_numpy().mean(axis=0)])
    matrix /= np.maximum(np.linalg.norm(matrix, axis=0), np.finfo(float).tiny)
    first = intercepts.shape[1]
    for index in range(first, matrix.shape[1]):
        weights = np.linalg.lstsq(matrix[:, :index], matrix[:, index], rcond=None)[0]
        if np.linalg.norm(matrix[:, :index] @ weights - matrix[:, index]) < 1e-6:
            others = terms.columns[: index - first][np.abs(weights[first:]) > 1e-6].tolist()
            own = f"{formula.target} itself"
            if first > 1:
                own += ", which has a value for each set size or task"
            raise _refusal(
                formula,
                f"these trials cannot tell {terms.columns[index - first]} from "
                f"{' and '.join(others) or own}. Leave that term out.",
            )
