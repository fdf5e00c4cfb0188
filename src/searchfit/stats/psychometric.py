"""What the curves of a design are drawn against, where it is not classic search.

Classic search, for a known target among independent distractors on a circle, has the three
statistics of `summaries` and analytic bins. The other designs have empirical bins throughout.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from searchfit.geometry import RADIANS_PER_DEGREE, Floats, from_origin, line_of, wrap
from searchfit.observer.displays import Integers
from searchfit.observer.scenes import Scene
from searchfit.stats.bins import empirical_edges, locate
from searchfit.stats.limits import SMALLEST_VARIED_SET
from searchfit.stats.summaries import (
    candidate_counts,
    distractor_offsets,
    distractor_statistics,
    mean_offset,
    own_degrees,
)

SIGNED = ("target_value", "distractor_value")
"""Differences from the reference. They get the usual number of bins on each side of it."""
# Values that agree to this share of their range are one level.
_RESOLUTION = 1e-3


class Bins(NamedTuple):
    number: Integers
    """Each trial's bin, from 1; 0 leaves the trial out."""
    low: Floats | None = None
    high: Floats | None = None
    mean: Floats | None = None
    """Of the values in each bin. An outer bin's centre would lie far from most of its trials."""

    def with_means(self, values: Floats) -> "Bins":
        sums = np.bincount(self.number, values)[1:]
        return self._replace(mean=sums / np.maximum(np.bincount(self.number)[1:], 1))


def own_variables(trials: pd.DataFrame, scenes: Collection[Scene]) -> dict[str, Floats]:
    """Of trials of one task: each variable that varies, in the feature's own unit."""
    if any(scene.task == "categorization" for scene in scenes):
        variables = _from_reference(trials)
    else:
        variables = distractor_statistics(trials)
        too_few = candidate_counts(trials) < SMALLEST_VARIED_SET
        for name in ("td_mean", "distractor_variance"):
            variables[name][too_few | (not has_varied_distractors(scenes))] = np.nan
    return {name: values for name, values in variables.items() if _varies(values)}


def has_varied_distractors(scenes: Collection[Scene]) -> bool:
    return all(scene.distractors == "independent" for scene in scenes)


def _from_reference(trials: pd.DataFrame) -> dict[str, Floats]:
    is_linear = line_of(trials) is not None
    target = from_origin(trials, ["target_deg"])[:, 0]
    distractors = target + mean_offset(distractor_offsets(trials), is_linear)
    scale = own_degrees(trials) / RADIANS_PER_DEGREE
    return {
        "target_value": target * scale,
        "distractor_value": (distractors if is_linear else wrap(distractors)) * scale,
    }


def _varies(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return len(known) > 1 and np.ptp(known) > 1e-9 + _RESOLUTION * np.abs(known).max()


def value_bins(values: Floats, bins: int) -> Bins:
    """A bin for each level, as in the method of constant stimuli, or else quantile bins.

    Levels keep their own bins unless there are more than twice as many as `bins`.
    """
    known = np.isfinite(values)
    levels = np.unique(values[known])
    gaps = np.flatnonzero(np.diff(levels) > _RESOLUTION * np.ptp(levels))
    low, high = levels[[0, *gaps + 1]], levels[[*gaps, -1]]
    if len(low) > 2 * bins or (high - low).max() > 3 * _RESOLUTION * np.ptp(levels):
        edges = empirical_edges(values[known], bins)
        low, high = edges[:-1], edges[1:]
    return Bins(locate(values, np.append(low, high[-1])), low, high).with_means(values)
