"""The steps of `extended`. Each makes pieces: its share of the rows of some tables."""

from collections import Counter
from typing import Any

import pandas as pd

from searchfit.fitting.result import Fit
from searchfit.inference.cross_validation import cross_validated
from searchfit.inference.family import options_by_model
from searchfit.inference.fitted import labels
from searchfit.inference.goodness import goodness_of_fit
from searchfit.inference.intervals import intervals
from searchfit.inference.planning import plan_study
from searchfit.inference.recovery import confusion_matrix, recover_parameters
from searchfit.observer.within import own_options
from searchfit.pipeline.datasets import naming, read_cell
from searchfit.stats.predictions import fitted_trials
from searchfit.tables import read_table


def subject_checks(
    trials: str,
    fits: list[str],
    intervals_of: list[str],
    bootstrap: int,
    folds: int,
    seed: int,
    pooled: bool = False,
    **options: Any,
) -> dict:
    """Cross-validation, goodness of fit and intervals for one subject's fits in one task."""
    fitted = [Fit.load(path) for path in fits]
    task, models = fitted[0].task, [each.model for each in fitted]
    dataset, own = read_cell(trials, task, pooled)
    # A study may ask only for models that this task's set sizes do not allow.
    chosen = [each for each in fitted if each.model in intervals_of] or fitted[:1]
    with naming(dataset, task):
        shared = options_by_model(models, task, options | {"formulas": ()})
        formulas = {"formulas": options.get("formulas", ())}
        by_model = {name: own_options(own, name, {**shared[name], **formulas}) for name in shared}
        scores = cross_validated(own, by_model, folds, seed)
        return _pieces(
            cross_validation=scores.assign(condition=dataset.condition),
            goodness_of_fit=goodness_of_fit(own, fitted, bootstrap, seed),
            intervals=pd.concat(intervals(own, each) for each in chosen),
        )


def simulated_refits(
    trials: str, fits: list[str], model: str, recoveries: int, confusions: int, **options: Any
) -> dict:
    """Parameter recovery and model confusion with one true model in one task."""
    shown, fitted = read_table(trials), [Fit.load(path) for path in fits]
    truths = [each for each in fitted if each.model == model]
    return _pieces(
        recovery_fits=recover_parameters(shown, truths, simulations=recoveries, **options),
        confusion=confusion_matrix(
            shown, fitted, simulations=confusions, true_model=model, **options
        ),
    )


def power(trials: str, fits: list[str], **options: Any) -> dict:
    """The design aid in one task, for the displays and the fitted observers of the study."""
    fitted = [Fit.load(path) for path in fits]
    shown = [own for _, own in fitted_trials(read_table(trials), pd.DataFrame(map(labels, fitted)))]
    # Where subjects saw different set sizes, the commonest design stands for the study.
    designs = [frozenset(zip(own["task"], own["set_size"], strict=True)) for own in shown]
    commonest = Counter(designs).most_common(1)[0][0]
    observers: dict[str, list] = {}
    displays = []
    for each, own, design in zip(fitted, shown, designs, strict=True):
        if design != commonest:
            continue
        observers.setdefault(each.model, []).append(_without_effects(each))
        if each.model == fitted[0].model:
            displays.append(own)
    return _pieces(power=plan_study(pd.concat(displays), observers, **options))


def _without_effects(fit: Fit) -> dict[str, float]:
    """The observer at the reference level of each category."""
    return {name: value for name, value in (fit.params | fit.centred).items() if ":" not in name}


def _pieces(**tables: pd.DataFrame) -> dict:
    return {
        name: {"columns": table.astype(object).mask(table.isna(), None).to_dict("list")}
        for name, table in tables.items()
    }
