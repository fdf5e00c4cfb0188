"""The exact fits of one data set and task, for the command and as a step of a batch."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from searchfit.design import Dataset
from searchfit.fitting.exact import Options, fit_in_order
from searchfit.fitting.result import Fit
from searchfit.observer.within import own_options
from searchfit.pipeline.datasets import naming, read_cell


def fit_cell(
    dataset: Dataset, task: str, trials: pd.DataFrame, options: Options, nested: Iterable[Fit] = ()
) -> list[Fit]:
    """Fit several models to one data set's checked trials of a task."""
    with naming(dataset, task):
        own = {model: own_options(trials, model, given) for model, given in options.items()}
        fits = fit_in_order(trials, own, nested)
    return [replace(each, condition=dataset.condition) for each in fits]


def fit_step(
    trials: str, fits: list[str], task: str, model: str, pooled: bool = False, **options: Any
) -> dict:
    contained = [Fit.load(path) for path in fits]
    dataset, own = read_cell(trials, task, pooled)
    (result,) = fit_cell(dataset, task, own, {model: options}, nested=contained)
    return {"fit": result.to_record()}
