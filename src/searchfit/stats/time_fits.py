"""The response times that were observed, beside those that fitted models of times predict."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from searchfit.errors import InputError
from searchfit.fitting.result import Fit, fits_table, formulas_in
from searchfit.geometry import Floats, correct_responses
from searchfit.observer.model import has_times
from searchfit.observer.timed_simulation import simulate_timed
from searchfit.stats.comparison import compare_models
from searchfit.stats.curves import binned_curves
from searchfit.stats.keys import CASE, labelled_like
from searchfit.stats.limits import FEWEST_FOR_QUANTILES, PREDICTED_TRIALS, TIME_QUANTILES
from searchfit.stats.predictions import FitRow, each_fit
from searchfit.trials.rows import in_own_order
from searchfit.trials.table import check_trials

CELL = [*CASE, "subject", "target_present", "set_size"]
COLUMNS = [*CELL, "model", "measure", "at", "observed", "predicted"]
_IN_ALL = 80_000
_BINS = 40
_SHOWN = 0.99
"""The share of times that the bins of a distribution cover."""


def time_fits(trials: pd.DataFrame, fits: Fit | Iterable[Fit], seed: int = 0) -> pd.DataFrame:
    """Set each subject's times and errors beside the predictions of their fits.

    No time is trimmed. The predictions come from simulating each fit on its own displays.

    Args:
        trials: The trials that were fitted.
        fits: Fits of `guided`, `race` or `race_alike`, each of one subject in one condition.
        seed: Fixes the simulations.

    Returns:
        A row per subject, presence, set size, `model` and `measure`, with the values `observed`
        and `predicted`. The measures are `error_rate`; `quantile` of the correct answers' times in
        seconds, `at` a probability; and their `density` per second, `at` a time.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> table = sf.time_fits(mine, sf.fit(mine, "guided"))
        >>> medians = table.query("measure == 'quantile' and at == 0.5")
        >>> bool((medians["observed"] - medians["predicted"]).abs().max() < 0.2)
        True
    """
    listed = [fits] if isinstance(fits, Fit) else list(fits)
    if not listed or not all(isinstance(each, Fit) and has_times(each.model) for each in listed):
        raise InputError("Give fits of a model of times, as from searchfit.fit(trials, 'guided').")
    trials = check_trials(trials)
    return _side_by_side(trials, list(_predictions(trials, fits_table(listed), seed)))


def study_time_fits(
    trials: pd.DataFrame, fits: pd.DataFrame, baseline: str
) -> dict[str, pd.DataFrame]:
    """`time_fits` of a study's separate fits, their `curves` by the items, and their comparison."""
    trials, tables, curves = check_trials(trials), [], []
    for _, own in fits[fits["task"] != "joint"].groupby(CASE, sort=False):
        predictions = list(_predictions(trials, own, seed=0))
        tables.append(_side_by_side(trials, predictions))
        for fit, _, simulated in predictions if "target_deg" in trials else ():
            unmarked = binned_curves(simulated).drop(columns="simulated")
            curves.append(unmarked.assign(model=fit["model"], fit_task=fit["task"]))
    time_curves = pd.concat(curves) if curves else pd.DataFrame(columns=[*CELL, "model"])
    return {
        "time_fits": pd.concat(tables),
        "time_curves": labelled_like(time_curves, trials),
        "time_comparison": compare_models(fits, baseline),
    }


def _predictions(
    trials: pd.DataFrame, fits: pd.DataFrame, seed: int
) -> Iterator[tuple[FitRow, pd.DataFrame, pd.DataFrame]]:
    """Each fit, its trials, and the same displays answered several times by its model."""
    # The fewer the fits, the less their simulations' noise averages out.
    count = max(PREDICTED_TRIALS, _IN_ALL // len(fits))
    for fit, likelihood, params in each_fit(trials, fits):
        own, rng = likelihood.trials, np.random.default_rng(seed)
        # The columns on the previous trial stay as they were observed.
        shown = own.iloc[np.repeat(in_own_order(own), -(-count // len(own)))]
        formulas = likelihood.effects if formulas_in(fit) else ()
        yield fit, own, simulate_timed(shown, likelihood.model, params, rng, formulas)


def _side_by_side(
    trials: pd.DataFrame, predictions: list[tuple[FitRow, pd.DataFrame, pd.DataFrame]]
) -> pd.DataFrame:
    # Subjects share their bins, so that their distributions can be averaged.
    longest = trials.groupby(CASE)["rt_s"].quantile(_SHOWN)
    rows = []
    for fit, own, simulated in predictions:
        predicted = dict(_cells(simulated))
        for cell, outcomes in _cells(own):
            edges = np.linspace(0, longest[cell[: len(CASE)]], _BINS + 1)
            expected = dict(_measures(predicted[cell], edges))
            rows += [
                (*cell, fit["model"], *key, value, expected.get(key, np.nan))
                for key, value in _measures(outcomes, edges)
            ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"at": float})
    return labelled_like(table, trials)


def _cells(trials: pd.DataFrame) -> Iterator[tuple[Any, tuple[np.ndarray, Floats]]]:
    correct = trials["response"].to_numpy() == correct_responses(trials)
    seconds = trials["rt_s"].to_numpy(dtype=float)
    for cell, rows in trials.groupby(CELL).indices.items():
        yield cell, (correct[rows], seconds[rows])


def _measures(outcomes: tuple[np.ndarray, Floats], edges: Floats) -> Iterator[tuple[tuple, float]]:
    correct, seconds = outcomes
    yield ("error_rate", None), 1 - correct.mean()
    times = seconds[correct & ~np.isnan(seconds)]
    if len(times) >= FEWEST_FOR_QUANTILES:
        for share, time in zip(TIME_QUANTILES, np.quantile(times, TIME_QUANTILES), strict=True):
            yield ("quantile", share), time
        densities = np.histogram(times, edges)[0] / len(times) / edges[1]
        for centre, density in zip(edges[1:] - edges[1] / 2, densities, strict=True):
            yield ("density", centre), density
