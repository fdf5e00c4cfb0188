"""Quantile bins, so that each point of a curve rests on about as many trials."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from searchfit.geometry import RADIANS_PER_DEGREE, Floats
from searchfit.stats.limits import BINS


def min_td_edges(n_distractors: ArrayLike, bins: int = BINS, kappas: ArrayLike = 0.0) -> Floats:
    """Quantiles, in degrees, of the distance from the target to the nearest distractor.

    `kappas` is the concentration of distractors round the target; by default they are uniform.
    With a number or a concentration for each trial, the quantiles are those of that mixture.
    """
    trials = np.column_stack(np.broadcast_arrays(n_distractors, kappas))
    if (trials == [trials[0, 0], 0]).all():
        return 90 * (1 - np.linspace(1, 0, bins + 1) ** (1 / trials[0, 0]))
    kinds, counts = np.unique(trials, axis=0, return_counts=True)
    shares = tuple(counts / len(trials))
    return _mixture_edges(bins, tuple(kinds[:, 0]), tuple(kinds[:, 1]), shares).copy()


@lru_cache(maxsize=256)
def _mixture_edges(
    bins: int,
    n_distractors: tuple[float, ...],
    kappas: tuple[float, ...],
    shares: tuple[float, ...],
) -> Floats:
    # Imported here because they are slow to load, and uniform distractors need neither.
    from scipy.optimize import brentq
    from scipy.stats import vonmises

    def excess(degrees: float, quantile: float) -> float:
        farther = 2 * vonmises.sf(degrees * RADIANS_PER_DEGREE, kappas)
        return 1 - np.dot(shares, np.power(farther, n_distractors)) - quantile

    return np.array([0, *(brentq(excess, 0, 90, (j / bins,)) for j in range(1, bins)), 90])


def empirical_edges(values: Floats, bins: int = BINS) -> Floats:
    """Quantiles of these values by Hazen's rule, which is MATLAB's."""
    return np.quantile(values, np.linspace(0, 1, bins + 1), method="hazen")


def locate(values: Floats, edges: Floats) -> NDArray[np.int64]:
    """Each value's bin, from 1, or 0 for NaN. A bin holds its lower edge, and the last one both."""
    return np.where(np.isnan(values), 0, np.searchsorted(edges[1:-1], values, side="right") + 1)
