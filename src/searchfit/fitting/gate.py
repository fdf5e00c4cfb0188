"""The one check that trials pass before anything is estimated from them."""

from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from searchfit.errors import InputError
from searchfit.observer.displays import Same
from searchfit.observer.model import Model
from searchfit.trials.diagnostics import diagnose
from searchfit.trials.findings import (
    MISCODINGS,
    MISFITS,
    AsMeant,
    Finding,
    as_meant_names,
    with_ways_on,
)
from searchfit.trials.names import LABELS
from searchfit.trials.table import is_simulated


def passed(
    trials: pd.DataFrame, models: Iterable[str | Model], as_meant: AsMeant = ()
) -> list[Finding]:
    """The findings that belong beside the estimates, or an error with those that stop the fit."""
    findings, stops = _judged(trials, list(models), as_meant)
    if stops:
        raise InputError(with_ways_on(stops))
    return findings


def gate(
    trials: pd.DataFrame, models: Iterable[str | Model], as_meant: AsMeant = ()
) -> list[Finding]:
    """As `passed`, for a whole study.

    Data sets of a design that a model does not assume are left for their own fits to refuse, so
    that they cost no others.
    """
    models = list(models)
    findings, stops = _judged(trials, models, as_meant)
    if stops and all(each.name in MISFITS for each in stops):
        datasets = (own for _, own in trials.groupby(list(LABELS)))
        if others := [own for own in datasets if not _judged(own, models, as_meant)[1]]:
            findings, stops = _judged(pd.concat(others), models, as_meant)
    if stops:
        raise InputError(with_ways_on(stops))
    return findings


def uncovered(
    trials: pd.DataFrame, models: Iterable[str | Model], as_meant: AsMeant = ()
) -> list[Finding]:
    """The findings by which no data set has these models' design, and no setting would give it."""
    models = list(models)
    for _, own in trials.groupby(list(LABELS)):
        if not any(map(_is_another_design, _judged(own, models, as_meant)[1])):
            return []
    stops = _judged(trials, models, as_meant)[1]
    if any(each.name in MISCODINGS for each in stops):
        return []
    return [each for each in stops if _is_another_design(each)]


def _is_another_design(finding: Finding) -> bool:
    is_clustered = "distractor_kappa" in finding.remedy
    return finding.name in ("related_distractors", "uneven_distractors") and not is_clustered


def _judged(
    trials: pd.DataFrame, models: list[str | Model], as_meant: AsMeant
) -> tuple[list[Finding], list[Finding]]:
    """The findings that bear on these models, and those of them that stop the fit."""
    meant = as_meant_names(as_meant)
    is_simulated(trials)  # Refuses a mixture.
    stopping = set(MISCODINGS).union(*(_misfits(Model.parse(model)) for model in models))
    harmless = set(MISFITS) - stopping
    findings = [each for each in _diagnosed(Same(trials)) if each.name not in harmless]
    return findings, [each for each in findings if each.name in stopping - set(meant)]


@lru_cache(maxsize=1)
def _diagnosed(checked: Same[pd.DataFrame]) -> list[Finding]:
    """The workflow passes one table through the gate for model after model."""
    return diagnose(checked.value)


def _misfits(model: Model) -> set[str]:
    """The sound designs that this model does not cover."""
    of_items = set(MISFITS) - {"deadline"} if model.rule.assumes_distractors else set()
    return of_items | {"deadline"} if model.rule.has_times else of_items
