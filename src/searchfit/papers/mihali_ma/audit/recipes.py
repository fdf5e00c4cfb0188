"""What the authors' own trials, fits and recipes give. None of it waits for our fits."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtr

from searchfit.engines.floor import PROBABILITY_FLOOR, floored
from searchfit.files import PathLike
from searchfit.geometry import Floats, target_slots
from searchfit.papers.mihali_ma.audit.findings import COLUMNS, Finding
from searchfit.papers.mihali_ma.importer import import_fits
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.bins import locate
from searchfit.stats.curves import CELL, binned_curves
from searchfit.stats.keys import FIT
from searchfit.stats.predictions import each_fit
from searchfit.trials.table import check_trials

_DRAWS = 1200
"""The measurements that the paper simulates per trial."""


def recipe_tables(trials: pd.DataFrame, published_fits: PathLike) -> dict[str, pd.DataFrame]:
    trials = check_trials(trials)
    fits, strict = rescored(trials, import_fits(published_fits)), strict_curves(trials)
    optimal = fits[fits["model"] == MODELS[0]]
    faults = curve_faults(trials, optimal, binned_curves(trials), strict)
    return {
        "fits_as_published": fits,
        "curves_as_published": strict,
        "faults_as_published": pd.DataFrame([*displaced_errors(trials), *faults], columns=COLUMNS),
    }


def rescored(trials: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """The authors' fits, with their `stored` log-likelihood beside the exact one."""
    scores = []
    # In this order, the models of the same trials share their preparation.
    ordered = published.sort_values(FIT)
    for fit, likelihood, params in each_fit(trials, ordered):
        given = likelihood.probabilities(params)
        counted = fit["model"] == MODELS[0] and fit["task"] != "joint"
        logs, scatter = np.log(given), sampling_sd(given) if counted else np.nan
        scores.append((logs.sum(), logs[likelihood.trials["task"] == "detection"].sum(), scatter))
    table = pd.DataFrame(scores, ordered.index, ["rescored", "rescored_detection", "sampling_sd"])
    return published.rename(columns={"log_likelihood": "stored"}).join(table)


def sampling_sd(probabilities: Floats) -> float:
    """The scatter of a log-likelihood that is estimated by counting the paper's draws."""
    return float(np.sqrt(np.interp(probabilities, *_variances()).sum()))


@cache
def _variances() -> tuple[Floats, Floats]:
    """A trial's count is binomial, and the variance of its logarithm smooth in its probability."""
    counts = np.arange(_DRAWS + 1)
    logs = np.log(floored(counts / _DRAWS, PROBABILITY_FLOOR))
    grid = np.geomspace(PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR, 64)
    chances = np.diff(bdtr(counts, _DRAWS, grid[:, None]), prepend=0)
    return grid, chances @ logs**2 - (chances @ logs) ** 2


def strict_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """Both limits of a bin are strict, which loses the extremes of each empirical binning."""

    def strictly(values: Floats, edges: Floats) -> NDArray[np.int64]:
        return np.where(np.isin(values, edges), 0, locate(values, edges))

    return binned_curves(trials, locate=strictly)


def displaced_errors(trials: pd.DataFrame) -> Iterator[Finding]:
    """On experiment 1's full ring, errors lean to one side: no observer here can produce that."""
    own = trials.query("experiment == '1' and task == 'localization' and set_size == 6")
    steps = (own["response"] - target_slots(own)) % 6
    above, below = int(steps.isin([1, 2]).sum()), int(steps.isin([4, 5]).sum())
    p = min(1, 2 * bdtr(min(above, below), above + below, 0.5))
    errors = "Errors in experiment 1 at set size 6 that land one or two slots"
    yield "n_errors_below_target", below, f"{errors} below the target's number"
    yield "n_errors_above_target", above, f"{errors} above the target's number"
    yield "displaced_errors_p", p, "Binomial p of that split"


def curve_faults(
    trials: pd.DataFrame, published: pd.DataFrame, curves: pd.DataFrame, strict: pd.DataFrame
) -> Iterator[Finding]:
    """How far each fault in the paper's curves moves a group mean. `strict` is their binning."""
    group = [key for key in CELL if key != "subject"]
    kept, lost = (
        table[table["measure"] == "accuracy"].groupby([*group, "binned_by", "bin"])["value"].mean()
        for table in (curves, strict)
    )
    yield (
        "lost_trials_shift",
        (kept - lost).abs().max(),
        "Largest shift in accuracy from lost trials",
    )

    predictions = []
    for _, likelihood, params in each_fit(trials, published[published["task"] == "localization"]):
        own, slot = likelihood.trials, target_slots(likelihood.trials)
        accuracy = likelihood.response_probabilities(params)[np.arange(len(own)), slot]
        if_correct = np.where(own["response"] == slot, accuracy, np.nan)
        predictions.append(own[CELL].assign(all=accuracy, correct=if_correct))
    means = pd.concat(predictions).groupby(CELL).mean().groupby(group).mean()
    yield (
        "correct_only_shift",
        (means["correct"] - means["all"]).max(),
        "Largest rise in model 1's localization accuracy from averaging over correct trials only",
    )
    for experiment, n in trials.groupby("experiment")["subject"].nunique().items():
        yield (
            f"sem_shortfall_e{experiment}",
            1 - np.sqrt((n - 1) / n),
            f"Share by which the population SD shortens the error bars of experiment {experiment}",
        )
