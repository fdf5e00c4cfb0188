"""Whether errors of position explain why precision seems to collapse at the largest set size."""

from typing import Any

import numpy as np
import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.fitting.exact import refit
from searchfit.fitting.result import Fit, labels_of
from searchfit.geometry import offsets, target_slots
from searchfit.inference.family import options_by_model
from searchfit.observer.displays import Integers
from searchfit.stats.keys import DATASET
from searchfit.stats.limits import BLIND, FEWEST_SET_SIZES, SWAPPING
from searchfit.trials.diagnostics import diagnose
from searchfit.trials.findings import MISFITS, as_meant_names
from searchfit.trials.table import check_trials

PRECISION_COLUMNS = [*DATASET, "set_size", "source", "J", "aic"]
ERROR_COLUMNS = [*DATASET, "set_size", "source", "items_past", "count"]


def items_past_target(trials: pd.DataFrame) -> Integers:
    """Trials × (0, 1, ..., last slot): how many items round the ring a response is from the target.

    Counts are signed, and run the shorter way. They mean nothing for empty slots or in detection.
    """
    order = np.pad(np.isfinite(offsets(trials)).cumsum(axis=1), ((0, 0), (1, 0)))
    past = order - np.take_along_axis(order, target_slots(trials)[:, None], axis=1)
    size = trials["set_size"].to_numpy()[:, None]
    return (past + (size - 1) // 2) % size - (size - 1) // 2


def position_errors(trials: pd.DataFrame, **options: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mean precisions, and errors by their distance from the target, for one subject's trials.

    The smaller set sizes give τ, and by a power law the `trend` of mean precision. The largest is
    then fitted alone with and without swaps, so that swaps may be peculiar to it. Both tables are
    empty if there are too few set sizes, or distractors that the optimal observer refuses.
    """
    trials = check_trials(trials)
    trials = trials[(trials["task"] == "localization") & (trials["set_size"] > 1)]
    refused = set(MISFITS) - set(as_meant_names(options.get("as_meant")))
    too_few = trials["set_size"].nunique() < FEWEST_SET_SIZES
    if too_few or any(each.name in refused for each in diagnose(trials)):
        return pd.DataFrame(columns=PRECISION_COLUMNS), pd.DataFrame(columns=ERROR_COLUMNS)
    *sizes, largest = sorted(trials["set_size"].unique())
    crowded = trials[trials["set_size"] == largest]
    (sparse,) = refit(
        trials[trials["set_size"] < largest], options_by_model(BLIND, "localization", options)
    )
    fixed = {**options.get("fixed", {}), "tau": sparse.params["tau"], "swap_growth": 0}
    fits = refit(
        crowded, options_by_model([BLIND, SWAPPING], "localization", options | {"fixed": fixed})
    )

    values = [sparse.params[f"J{size}"] for size in sizes]
    trend = np.exp(np.polyval(np.polyfit(np.log(sizes), np.log(values), 1), np.log(largest)))
    rows = [
        *((size, "trend", value, np.nan) for size, value in zip(sizes, values, strict=True)),
        (largest, "trend", trend, np.nan),
        *((largest, each.model, each.params[f"J{largest}"], each.aic) for each in fits),
    ]
    who = labels_of(trials)
    precisions = pd.DataFrame(rows, columns=PRECISION_COLUMNS[3:]).assign(**who)
    errors = _errors(crowded, fits).assign(**who, set_size=largest)
    return precisions[PRECISION_COLUMNS], errors[ERROR_COLUMNS]


def _errors(trials: pd.DataFrame, fits: list[Fit]) -> pd.DataFrame:
    past = items_past_target(trials)
    counts = {
        "data": np.eye(past.shape[1])[trials["response"]],
        **{
            e.model: Likelihood.of_checked(trials, e.model).response_probabilities(e.params)
            for e in fits
        },
    }
    table = pd.DataFrame({source: own.ravel() for source, own in counts.items()})
    sums = table.groupby(past.ravel()).sum().drop(index=0).rename_axis("items_past")
    return sums.reset_index().melt("items_past", var_name="source", value_name="count")
