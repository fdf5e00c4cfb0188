"""Fixed quasi-random draws, and the precisions and measurement errors that they stand for.

A draw is a quantile. It becomes a precision or an error by inverting a distribution function, so
both move smoothly with the parameters.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv, gammaln, ndtr, ndtri

from searchfit.engines.compiled import compiled
from searchfit.geometry import Floats
from searchfit.observer.precision import LEAST_LOG_KAPPA, concentration

Single = np.float32
Singles = NDArray[Single]

# The tables' axes. Quantiles are given as standard normal deviates.
_FARTHEST, _DEVIATE_STEP = 4.5, 1 / 32
_COLUMNS = round(2 * _FARTHEST / _DEVIATE_STEP) + 1
_LEAST_LOG_SHAPE, _LEAST_LOG_KAPPA, _LOG_STEP = -12.0, -10.0, 1 / 8
_LEAST_LOG_PRECISION, _PRECISION_STEP = 2.0 * LEAST_LOG_KAPPA - 1, 1 / 32


@lru_cache(maxsize=12)
def deviates(n_items: int, n_draws: int) -> Singles:
    """(error, precision) × items × draws, from a scrambled Sobol' sequence."""
    from scipy.stats import qmc  # Slow to import.

    uniform = qmc.Sobol(2 * n_items, rng=n_items).random(n_draws)
    normal = np.clip(ndtri(uniform.T), -_FARTHEST, _FARTHEST)
    return np.ascontiguousarray(normal, np.float32).reshape(2, n_items, n_draws)


def noise(drawn: Singles, means: Floats, scales: Floats, linear: bool) -> tuple[Singles, Singles]:
    """The error and the concentration of each measurement, as items × trials × draws.

    `means` are mean precisions, trials × items, and `scales` is each trial's τ, or 0.
    """
    of_error, of_precision = np.ascontiguousarray(drawn)
    gamma, *for_circle = _tables()
    logs = _log_precisions(of_precision, means, scales, gamma)
    if linear:
        kappas = np.exp(np.maximum(logs, LEAST_LOG_KAPPA))
        return of_error[:, None] / np.sqrt(kappas), kappas
    errors = _on_circle(of_error, logs, *for_circle)
    kappas = np.exp(logs)
    return errors / np.sqrt(1 + kappas), kappas


@cache
def _tables() -> list[Singles]:
    quantiles = ndtr(np.linspace(-_FARTHEST, _FARTHEST, _COLUMNS))
    log_precisions = np.arange(_LEAST_LOG_PRECISION, 17, _PRECISION_STEP)
    log_kappas = np.log(concentration(np.exp(log_precisions)))
    tables = _gamma_table(quantiles), log_kappas, _von_mises_table(quantiles)
    return [each.astype(Single).ravel() for each in tables]


def _gamma_table(quantiles: Floats) -> Floats:
    """Shapes × quantiles: log(precision / mean), scaled so that it barely changes with shape."""
    shape = np.exp(np.arange(_LEAST_LOG_SHAPE, 14, _LOG_STEP))[:, None]
    # Near 0 the distribution function is a power, whose inverse does not underflow as a logarithm.
    logs = (np.log(quantiles) + gammaln(shape + 1)) / shape
    large = logs > -20
    logs[large] = np.log(
        gammaincinv(*(each[large] for each in np.broadcast_arrays(shape, quantiles)))
    )
    return (logs - np.log(shape)) * shape / (1 + np.sqrt(shape))


def _von_mises_table(quantiles: Floats) -> Floats:
    """Concentrations × quantiles: the error, times √(1 + κ)."""
    rows = []
    for kappa in np.exp(np.arange(_LEAST_LOG_KAPPA, 10, _LOG_STEP)):
        errors = np.linspace(-1, 1, 801) * min(np.pi, 7 / np.sqrt(kappa))
        density = np.exp(kappa * (np.cos(errors) - 1))
        mass = np.cumsum(density) - (density + density[0]) / 2
        rows.append(np.interp(quantiles, mass / mass[-1], errors) * np.sqrt(1 + kappa))
    return np.array(rows)


@compiled(fastmath=True, inline=True)
def _place(position: Single, size: int) -> tuple[np.uint32, Single]:
    inside = min(max(position, Single(0)), Single(size - 1.001))
    return np.uint32(inside), inside - np.floor(inside)


@compiled(fastmath=True, inline=True)
def _between(table: Singles, at: np.uint32, onward: Single) -> Single:
    return table[at] + onward * (table[at + np.uint32(1)] - table[at])


@compiled(fastmath=True, inline=True)
def _looked_up(table: Singles, log: Single, deviate: Single) -> Single:
    """In a flat table of logarithms, counted from their least, × quantiles."""
    row, down = _place(log * Single(1 / _LOG_STEP), len(table) // _COLUMNS)
    column, along = _place((deviate + Single(_FARTHEST)) * Single(1 / _DEVIATE_STEP), _COLUMNS)
    corner = row * np.uint32(_COLUMNS) + column
    upper = _between(table, corner, along)
    return upper + down * (_between(table, corner + np.uint32(_COLUMNS), along) - upper)


@compiled(fastmath=True, inline=True)
def _log_precisions(drawn: Singles, means: Floats, scales: Floats, gamma: Singles) -> Singles:
    logs = np.empty((len(drawn), len(means), drawn.shape[1]), Single)
    for item in range(len(drawn)):
        for trial in range(len(means)):
            own, log_mean = logs[item, trial], Single(math.log(means[trial, item]))
            if not scales[trial]:
                own[:] = log_mean
                continue
            shape = means[trial, item] / scales[trial]
            stretch = Single((1 + math.sqrt(shape)) / shape)
            row = Single(math.log(shape) - _LEAST_LOG_SHAPE)
            for draw in range(len(own)):
                own[draw] = log_mean + stretch * _looked_up(gamma, row, drawn[item, draw])
    return logs


@compiled(fastmath=True, inline=True)
def _on_circle(drawn: Singles, logs: Singles, log_kappas: Singles, von_mises: Singles) -> Singles:
    """Errors times √(1 + κ). It turns `logs`, of precisions, into those of concentrations."""
    errors = np.empty_like(logs)
    for item in range(logs.shape[0]):
        for trial in range(logs.shape[1]):
            own, error, deviate = logs[item, trial], errors[item, trial], drawn[item]
            for draw in range(len(own)):
                position = (own[draw] - Single(_LEAST_LOG_PRECISION)) * Single(1 / _PRECISION_STEP)
                at, onward = _place(position, len(log_kappas))
                own[draw] = _between(log_kappas, at, onward)
            for draw in range(len(own)):
                row = own[draw] - Single(_LEAST_LOG_KAPPA)
                error[draw] = _looked_up(von_mises, row, deviate[draw])
    return errors
