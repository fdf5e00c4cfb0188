"""From the decision variables of many draws to the chance of each choice."""

import numpy as np
from numpy.typing import NDArray

from searchfit.engines.compiled import compiled
from searchfit.geometry import Floats

# Infinite variables are cut to this, which leaves room to multiply by α in single precision.
LARGEST = 1e25


def binary_chances(margins: NDArray, alphas: Floats) -> Floats:
    """Trials × (0, 1), from margins as trials × draws and each trial's α."""
    ones = (margins > 0).sum(axis=1, dtype=np.int32) / margins.shape[1]
    if (noisy := np.isfinite(alphas)).any():
        halved = np.minimum(alphas[:, None] / 2, 1e12).astype(margins.dtype) * margins
        ones = np.where(noisy, (1 + np.tanh(halved).mean(axis=1, dtype=float)) / 2, ones)
    return np.column_stack([1 - ones, ones])


def item_chances(scores: NDArray, alphas: Floats) -> Floats:
    """Trials × items, from scores as items × trials × draws and each trial's α."""
    if not np.isfinite(alphas).any():
        return _share_largest(scores)
    sharpness = np.minimum(alphas[:, None], 1e12).astype(scores.dtype)
    # The floor avoids subnormal numbers, which are slow.
    weights = np.exp(np.maximum(sharpness * (scores - scores.max(axis=0)), -40))
    return (weights / weights.sum(axis=0)).mean(axis=2, dtype=float).T


@compiled(fastmath=True)
def _share_largest(scores: NDArray) -> Floats:
    """Of equal scores the first is chosen, as in a simulation."""
    n_items, n_trials, n_draws = scores.shape
    shares = np.empty((n_trials, n_items))
    for trial in range(n_trials):
        best, chosen = scores[0, trial].copy(), np.zeros(n_draws, np.int32)
        for item in range(1, n_items):
            own = scores[item, trial]
            for draw in range(n_draws):
                chosen[draw] = item if own[draw] > best[draw] else chosen[draw]
                best[draw] = max(own[draw], best[draw])
        for item in range(n_items):
            count = 0
            for draw in range(n_draws):
                count += chosen[draw] == item
            shares[trial, item] = count / n_draws
    return shares
