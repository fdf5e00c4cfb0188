"""The curves that a model predicts for the trials that were shown."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError
from searchfit.fitting.result import formulas_in, params_in
from searchfit.observer.effects import Formulas
from searchfit.observer.parameters import Params
from searchfit.stats.bins import BINS
from searchfit.stats.curves import BinnedTrials, binned_curves
from searchfit.stats.keys import DATASET
from searchfit.trials.table import check_trials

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
    """Each row of a table of fits, with its trials. Neighbours with the same ones share a table."""
    rows, tasks = trials.groupby(DATASET).indices, trials["task"].to_numpy()
    for key, alike in groupby(fits.to_dict("records"), itemgetter(*DATASET, "task")):
        labels, task = key[:-1], key[-1]
        positions = np.asarray(rows[labels] if labels in rows else _pooled(rows, *labels), int)
        own = trials.iloc[positions if task == "joint" else positions[tasks[positions] == task]]
        if own.empty:
            raise InputError(
                f"There are no trials of subject {labels[1]!r} in experiment {labels[0]!r} and "
                f"condition {labels[2]!r} for the {task} fit. Give the trials that were fitted, "
                "and fit each subject on their own."
            )
        yield from ((fit, own) for fit in alike)


def _pooled(rows: dict, experiment: str, subject: str, label: str) -> np.ndarray:
    """The rows of a fit to several conditions, whose label lists them or, for all, is empty."""
    parts = [
        own
        for (*who, condition), own in rows.items()
        if who == [experiment, subject] and (not label or f", {condition}, " in f", {label}, ")
    ]
    return np.sort(np.concatenate([[], *parts]))


def each_fit(
    trials: pd.DataFrame, fits: pd.DataFrame
) -> Iterator[tuple[FitRow, Likelihood, dict[str, float]]]:
    """Each row of a table of fits, with the likelihood of its checked trials and its parameters."""
    for fit, own in fitted_trials(trials, fits):
        likelihood = Likelihood.of_checked(own, fit["model"], formulas=formulas_in(fit))
        yield fit, likelihood, params_in(fit, likelihood.parameters)


def fitted_curves(trials: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """The predicted curves of every fit in a table. `fit_task` tells joint fits from the others."""
    trials = check_trials(trials).reset_index(drop=True)
    binned, points, labels = BinnedTrials(trials), [], []
    for fit, likelihood, params in each_fit(trials, fits):
        chances = likelihood.with_draws(_DRAWS_FOR_BINS).response_probabilities(params)
        own = list(binned.points(likelihood.trials.index.to_numpy(), chances))
        points += own
        labels += [(fit["model"], fit["task"])] * len(own)
    return binned.table(points).join(pd.DataFrame(labels, columns=["model", "fit_task"]))
