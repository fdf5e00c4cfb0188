"""Absolute goodness of fit, by a parametric bootstrap of a χ² statistic.

Fitting brings a model nearer to the data than its true parameters are, so every simulated data
set must be refitted too. One step of Fisher scoring from the estimates does that to first order,
and makes all refits together one matrix product.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError
from searchfit.fitting.result import Fit
from searchfit.fitting.surface import Point, Surface, moved
from searchfit.geometry import Floats, correct_responses, origins, slot_columns, target_slots
from searchfit.inference.checks import check_count, generator
from searchfit.inference.fitted import labels, listed_fits, surfaces_of
from searchfit.inference.positions import items_past_target
from searchfit.observer.displays import Same
from searchfit.stats.bins import empirical_edges, locate
from searchfit.stats.summaries import distractor_offsets, slots_by_rank

_DIFFICULTY_BINS = 4
_ORIENTATION_BINS = 4
_RANKS = 3
_ITEMS_AWAY = 3
# Added to each cell's variance, so that a single slip in a nearly empty cell decides nothing.
_LEAST_VARIANCE = 1.0
_DIFFERENCE = 0.02
# A refit cannot follow the data along a direction whose standard error exceeds 1/√this in search
# coordinates: there the model stops being linear, or meets a bound.
_LEAST_INFORMATION = 0.3
_DRAWS_AT_ONCE = 100_000


def goodness_of_fit(
    trials: pd.DataFrame, fit: Fit | Iterable[Fit], simulations: int = 999, seed: int = 0
) -> pd.DataFrame:
    """Test whether the trials stray further from a fit than its own simulations do.

    Args:
        trials: The trials that were fitted.
        fit: Their fit, or several.
        simulations: The data sets to simulate from it.
        seed: Fixes the simulations.

    Returns:
        A row per fit. `statistic` compares observed with expected counts of responses, by the
        display's difficulty, the target's orientation and, in localization, the items between
        target and response. `expected` is its mean over the simulations. A small `p` says the
        model is poor.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> guessing = sf.fit(mine, "optimal", fixed={"J": 0.01, "tau": 1})
        >>> sf.goodness_of_fit(mine, guessing, simulations=99)["p"].item()
        0.01
    """
    check_count("simulations", simulations, 19, 100_000)
    fits = listed_fits(fit)
    return pd.DataFrame(
        labels(each) | _tested(each, *fitted, simulations, seed)
        for each, fitted in zip(fits, surfaces_of(trials, fits), strict=True)
    )


def _tested(
    fit: Fit, likelihood: Likelihood, surface: Surface, best: Point, simulations: int, seed: int
) -> dict[str, Any]:
    if likelihood.model.has_times:
        raise InputError(
            f"This test counts answers, and would pass over the times that {fit.model} is for. "
            "Judge the fit with searchfit.time_fits."
        )
    chances = likelihood.response_probabilities(surface.named(best))
    chances /= chances.sum(axis=1, keepdims=True)
    cells = _cells(Same(likelihood.trials))
    expected, variance = _moments(cells, chances)

    slopes = _slopes(likelihood, surface, best, fit.at_bound)
    scores = slopes / np.maximum(chances, fit.probability_floor).reshape(-1, 1)
    information = slopes.T @ scores + _LEAST_INFORMATION * np.eye(slopes.shape[1])
    shift_per_score = np.linalg.solve(information, (cells @ slopes).T).T
    mean_score = chances.ravel() @ scores

    def statistic(residuals: Floats) -> Floats:
        return (residuals**2 / (variance + _LEAST_VARIANCE)).sum(axis=1)

    simulated = []
    for counts, score in _simulated_sums(chances, [cells.T.tocsr(), scores], simulations, seed):
        refitted = expected + (score - mean_score) @ shift_per_score.T
        simulated.append(statistic(counts - refitted))
    null = np.concatenate(simulated)
    given = np.eye(chances.shape[1])[likelihood.trials["response"].to_numpy(np.int64)]
    observed = statistic((cells @ given.ravel() - expected)[None])[0]
    p = (1 + (null >= observed).sum()) / (1 + simulations)
    return {"statistic": observed, "expected": null.mean(), "p": p, "simulations": simulations}


@lru_cache(maxsize=1)
def _cells(checked: Same[pd.DataFrame]) -> csr_array:
    """Cells × (trials × responses). Each of three views sorts every response into one cell."""
    trials = checked.value
    responses = np.arange(len(slot_columns(trials)) + 1)
    localizing = (trials["task"] == "localization").to_numpy()[:, None]
    size, target = trials["set_size"].to_numpy()[:, None], target_slots(trials)[:, None]
    distractors = distractor_offsets(trials)

    nearest = np.nan_to_num(np.fmin.reduce(np.abs(distractors), axis=1))
    difficulty = np.zeros(len(trials), np.int64)
    for rows in trials.groupby(["task", "set_size", "target_present"]).indices.values():
        difficulty[rows] = locate(nearest[rows], empirical_edges(nearest[rows], _DIFFICULTY_BINS))
    ranks = np.pad(slots_by_rank(distractors).argsort(axis=1) + 1, ((0, 0), (1, 0)))
    ranks = np.minimum(ranks, _RANKS) * (responses != target)
    # Bins of distance from the cardinal axes.
    tilt = np.abs((origins(trials)[:, None] + 45) % 90 - 45)
    tilt = np.minimum(tilt * _ORIENTATION_BINS // 45, _ORIENTATION_BINS - 1)

    # Whether the target is present or, in categorization, above the reference.
    signal = correct_responses(trials)[:, None] > 0
    views = [
        (size, signal, difficulty[:, None], np.where(localizing, ranks, responses)),
        (signal, tilt, np.where(localizing, responses == target, responses)),
        (size, np.clip(items_past_target(trials), -_ITEMS_AWAY, _ITEMS_AWAY) * localizing),
    ]
    matrices = []
    for view in views:
        keys = [key.ravel().astype(int) for key in np.broadcast_arrays(localizing, *view)]
        keys = [key - key.min() for key in keys]
        code = np.ravel_multi_index(keys, [key.max() + 1 for key in keys])
        cell = np.unique(code, return_inverse=True)[1]
        matrices.append(csr_array((np.ones(len(cell)), (cell, np.arange(len(cell))))))
    return vstack(matrices, format="csr")


def _moments(cells: csr_array, chances: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each cell's count."""
    trial = np.repeat(np.arange(len(chances)), chances.shape[1])
    shares = cells @ csr_array((chances.ravel(), (np.arange(chances.size), trial)))
    return shares.sum(axis=1), shares.sum(axis=1) - shares.power(2).sum(axis=1)


def _slopes(likelihood: Likelihood, surface: Surface, best: Point, held: tuple[str, ...]) -> Floats:
    """(Trials × responses) × parameters: the probabilities' derivatives in search coordinates."""
    here = likelihood.response_probabilities(surface.named(best)).ravel()
    slopes = np.zeros((len(here), len(best)))
    for index, axis in enumerate(surface.axes_around(best)):
        if surface.names[index] not in held:
            x = axis.coordinate(best[index])
            step = _DIFFERENCE if x + _DIFFERENCE <= axis.limits[1] else -_DIFFERENCE
            params = surface.named(moved(best, index, axis.value(x + step)))
            slopes[:, index] = (likelihood.response_probabilities(params).ravel() - here) / step
    return slopes


def _simulated_sums(
    chances: Floats, terms: list[Any], count: int, seed: int
) -> Iterator[list[Floats]]:
    """For batches of simulations, each matrix's sums over the rows of the responses drawn.

    A draw that passes an edge of the cumulative chances trades one response's row for the next's.
    """
    width, rng = chances.shape[1], generator(seed)
    edges = chances.cumsum(axis=1)[:, : np.flatnonzero(chances.any(axis=0))[-1]].T.copy()
    lowest = [each[::width].sum(axis=0) for each in terms]
    below = (np.arange(len(edges))[:, None] + width * np.arange(len(chances))).ravel()
    trades = [(each[below + 1] - each[below]).T.astype(np.float32) for each in terms]
    batch = max(1, _DRAWS_AT_ONCE // len(chances))
    for done in range(0, count, batch):
        draws = rng.random((min(batch, count - done), len(chances))).T.copy()
        passed = (draws >= edges[:, :, None]).astype(np.float32).reshape(-1, draws.shape[1])
        yield [low + (trade @ passed).T for low, trade in zip(lowest, trades, strict=True)]
