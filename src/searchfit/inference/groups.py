"""Comparisons over the group: against the best model, and between models one change apart."""

from collections.abc import Iterator
from itertools import permutations

import pandas as pd

from searchfit.observer.model import Model
from searchfit.stats.comparison import COLUMNS, compare_models
from searchfit.stats.limits import MARGIN


def best_model(fits: pd.DataFrame, criterion: str = "cv_deviance") -> str:
    """The model with the lowest sum over these fits."""
    return str(fits.groupby("model", sort=False)[criterion].sum().idxmin())


def pooled(fits: pd.DataFrame, criteria: list[str]) -> pd.DataFrame:
    """One case per task, in which a subject's criteria are summed over conditions."""
    keys = ["experiment", "subject", "task", "model"]
    sums = fits.groupby(keys, sort=False, as_index=False)[criteria].sum()
    people = sums.groupby(keys[:2], sort=False).ngroup().astype(str)
    return sums.assign(experiment="", subject=people, condition="")


def contrasts(fits: pd.DataFrame) -> pd.DataFrame:
    """`compare_models` for each two models that differ by one `change`: a part, or the rule."""
    tables = [
        compare_models(own[own["model"].isin([baseline, model])], baseline).assign(change=change)
        for _, own in fits.groupby("task", sort=False)
        for baseline, model, change in _single_changes(list(own["model"].unique()))
    ]
    columns = ["change", *COLUMNS]
    return _with_margin(pd.concat(tables)[columns] if tables else pd.DataFrame(columns=columns))


def against_best(fits: pd.DataFrame) -> pd.DataFrame:
    """`compare_models` with each task's best model by cross-validation as the baseline."""
    tasks = fits.groupby("task", sort=False)
    return _with_margin(pd.concat(compare_models(own, best_model(own)) for _, own in tasks))


def _with_margin(table: pd.DataFrame) -> pd.DataFrame:
    """Models that nearly coincide can differ consistently, so a small sum favours neither."""
    return table.assign(favours=table["favours"].mask(table["sum"].abs() < MARGIN, ""))


def _single_changes(names: list[str]) -> Iterator[tuple[str, str, str]]:
    for first, second in permutations(map(Model.parse, names), 2):
        before, after = ({part.name for part in model.options} for model in (first, second))
        if first.rule is second.rule and before < after and len(added := after - before) == 1:
            yield first.name, second.name, added.pop()
        elif before == after and first.rule.name == "optimal":
            yield first.name, second.name, second.rule.name
