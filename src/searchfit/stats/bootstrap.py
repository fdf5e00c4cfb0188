"""Sums over subjects, with percentile bootstrap intervals."""

from functools import lru_cache

import numpy as np
import pandas as pd

from searchfit.stats.limits import RESAMPLES

_DRAWS_AT_ONCE = 2_000_000


def sums_with_intervals(values: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Sum each column of a subjects × quantities table. Returns a row per column.

    `low` and `high` bound the central 95% of the sums over resampled subjects; one subject gives
    no interval. All columns share the resamples, which makes each batch one matrix product.
    """
    matrix = values.to_numpy(dtype=float)
    subjects = len(matrix)
    low = high = np.full(matrix.shape[1], np.nan)
    if subjects > 1:
        sums = np.hstack([matrix.T @ counts.T for counts in _resamples(subjects, seed)])
        # Sorting takes a fifth of the time of `np.percentile`.
        sums.sort(axis=1)
        places = np.array([0.025, 0.975]) * (RESAMPLES - 1)
        below, above = (sums[:, places.astype(int) + step] for step in (0, 1))
        low, high = (below + places % 1 * (above - below)).T
    return pd.DataFrame(
        {"n_subjects": subjects, "sum": matrix.sum(axis=0), "low": low, "high": high},
        index=values.columns,
    )


@lru_cache(maxsize=2)
def _resamples(subjects: int, seed: int) -> list[np.ndarray]:
    """Batches of resamples × subjects: how often each subject is drawn."""
    rng, batches = np.random.default_rng(seed), []
    for batch in np.array_split(np.arange(RESAMPLES), -(-RESAMPLES * subjects // _DRAWS_AT_ONCE)):
        drawn = rng.integers(subjects, size=(len(batch), subjects))
        drawn += subjects * np.arange(len(batch))[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        batches.append(counts.astype(np.uint8))
    return batches
