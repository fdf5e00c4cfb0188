"""The curves that a model predicts for the trials that were shown."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.fitting.result import formulas_in, params_in
from searchfit.observer.effects import Formulas
from searchfit.observer.parameters import Params
from searchfit.stats.bins import BINS
from searchfit.stats.curves import binned_curves
from searchfit.stats.keys import DATASET

# Where a likelihood is estimated, the errors of a bin's trials average out.
_DRAWS_FOR_BINS = 2048

FitRow = dict[Any, Any]


def model_curves(
    trials: pd.DataFrame, model: str, params: Params, bins: int = BINS, *, formulas: Formulas = ()
) -> pd.DataFrame:
    """Compute the curves that a model predicts for these very displays.

    Each response's probability takes the place of the response, and is averaged over all trials
    of a bin. The models predict no response times.

    Args:
        trials: A trial table with responses.
        model: The model's name. For a fit, pass `fit.model` and `fit.params`.
        params: The value of each of its parameters.
        bins: The number of bins for each statistic, from 1 to 100.
        formulas: Those whose effects are in `params`. For a fit, pass `fit.coding`.

    Returns:
        The rows and columns of `curves`.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> poor = sf.model_curves(trials, "optimal", {"J4": 2, "tau": 5})
        >>> good = sf.model_curves(trials, "optimal", {"J4": 20, "tau": 5})
        >>> bool((good["value"] > poor["value"])[good["measure"] == "accuracy"].all())
        True
    """
    likelihood = Likelihood(trials, model, formulas=formulas)
    return binned_curves(likelihood.trials, likelihood.response_probabilities(params), bins=bins)


def fitted_trials(
    trials: pd.DataFrame, fits: pd.DataFrame
) -> Iterator[tuple[FitRow, pd.DataFrame]]:
    """Each row of a table of fits, with the trials that it was fitted to."""
    rows = trials.groupby(DATASET).indices
    for fit in fits.to_dict("records"):
        labels = tuple(fit[key] for key in DATASET)
        own = trials.iloc[np.asarray(rows[labels] if labels in rows else _pooled(rows, *labels))]
        yield fit, own if fit["task"] == "joint" else own[own["task"] == fit["task"]]


def _pooled(rows: dict, experiment: str, subject: str, label: str) -> np.ndarray:
    """The rows of a fit to several conditions, whose label lists them or, for all, is empty."""
    parts = [
        own
        for (*who, condition), own in rows.items()
        if who == [experiment, subject] and (not label or f", {condition}, " in f", {label}, ")
    ]
    if not parts:
        raise KeyError((experiment, subject, label))
    return np.sort(np.concatenate(parts))


def each_fit(
    trials: pd.DataFrame, fits: pd.DataFrame
) -> Iterator[tuple[FitRow, Likelihood, dict[str, float]]]:
    """Each row of a table of fits, with the likelihood of its trials and its parameters."""
    for fit, own in fitted_trials(trials, fits):
        likelihood = Likelihood(own, fit["model"], formulas=formulas_in(fit))
        yield fit, likelihood, params_in(fit, likelihood.parameters)


def fitted_curves(trials: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """The predicted curves of every fit in a table. `fit_task` tells joint fits from the others."""
    curves = []
    for fit, likelihood, params in each_fit(trials, fits):
        chances = likelihood.with_draws(_DRAWS_FOR_BINS).response_probabilities(params)
        own = binned_curves(likelihood.trials, chances)
        curves.append(own.assign(model=fit["model"], fit_task=fit["task"]))
    return pd.concat(curves, ignore_index=True)
