"""The statistics that summarise one display, and the rank of a localization response."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from searchfit.errors import InputError
from searchfit.geometry import (
    LINE_DEG,
    RADIANS_PER_DEGREE,
    Floats,
    correct_responses,
    has_right_answer,
    is_categorization,
    line_of,
    numbers,
    offsets,
    target_slots,
    wrap,
)
from searchfit.observer.displays import compared_slots
from searchfit.stats.limits import STATISTICS
from searchfit.trials.itemless import is_itemless
from searchfit.trials.table import check_trials

# Uniform distractors lie on average halfway to the farthest value. Uneven ones miss by both.
_UNEVEN_SHARE, _UNEVEN_ERRORS = 0.05, 5
DISTANCES = ("min_td", "td_mean")
TABLE_PERIOD_DEG = 180.0
"""A trial table holds angles of this period, whatever that of the feature."""


def summarise_distractors(distractors: Floats, is_linear: bool = False) -> dict[str, Floats]:
    """The three statistics of each row of offsets from the target.

    Offsets are doubled radians, and NaN where there is no distractor. Distances are in degrees.
    """
    # NumPy sums many short rows several times more quickly if they lie column by column.
    distractors = np.asfortranarray(distractors)
    if is_linear:
        mean = _row_means(distractors)
        variance = _row_means((distractors - mean[:, None]) ** 2) / RADIANS_PER_DEGREE**2
    else:
        mean, length = _resultant(distractors)
        variance = np.maximum(1 - length, 0)
    return {
        "min_td": np.fmin.reduce(np.abs(distractors), axis=1) / RADIANS_PER_DEGREE,
        "td_mean": np.abs(mean) / RADIANS_PER_DEGREE,
        "distractor_variance": variance,
    }


def mean_offset(distractors: Floats, is_linear: bool) -> Floats:
    return _row_means(distractors) if is_linear else _resultant(distractors)[0]


def _resultant(angles: Floats) -> tuple[Floats, Floats]:
    """The direction and length of each row's mean unit vector."""
    cosine, sine = _row_means(np.cos(angles)), _row_means(np.sin(angles))
    length = np.hypot(cosine, sine)
    # Distractors that cancel, such as 0° and 90°, have no mean direction.
    return np.where(length > 1e-12, np.arctan2(sine, cosine), np.nan), length


def _row_means(values: Floats) -> Floats:
    count = np.isfinite(values).sum(axis=1)
    return np.nansum(values, axis=1) / np.where(count > 0, count, np.nan)


def distractor_statistics(trials: pd.DataFrame) -> dict[str, Floats]:
    """The three statistics of checked trials, in the feature's own unit."""
    is_linear, scale = line_of(trials) is not None, own_degrees(trials)
    statistics = summarise_distractors(distractor_offsets(trials), is_linear)
    for name in DISTANCES:
        statistics[name] = statistics[name] * scale
    if is_linear:
        statistics["distractor_variance"] = statistics["distractor_variance"] * scale**2
    return statistics


def distractor_offsets(trials: pd.DataFrame) -> Floats:
    """Each distractor on offer minus the target, in doubled radians. Other slots hold NaN.

    Where the observer does not know the target, it is the item in the target's slot. A display
    without an odd one out thus has no offsets.
    """
    if is_itemless(trials.columns):
        raise InputError(
            "This needs the value of every item, and these trials give only set sizes. "
            "searchfit.search_times describes them."
        )
    offset = offsets(trials)
    is_target = target_slots(trials)[:, None] == np.arange(1, offset.shape[1] + 1)
    left_out = is_target | ~compared_slots(trials, np.isfinite(offset))
    if (unknown := is_categorization(trials) | np.isnan(numbers(trials, "target_deg"))).any():
        target = np.fmax.reduce(np.where(is_target, offset, np.nan), axis=1)
        moved = (offset - target[:, None])[unknown]
        offset[unknown] = moved if line_of(trials) else wrap(moved)
    offset[left_out] = np.nan
    return offset


def are_uneven(trials: pd.DataFrame) -> bool:
    """Whether the distractors are declared not to be uniform, or lie plainly too near or far."""
    if numbers(trials, "distractor_kappa", 0.0).any():
        return True
    shares = np.abs(distractor_offsets(trials)) / np.pi
    shares = shares[np.isfinite(shares)]
    if not len(shares):
        return False
    standard_error = (12 * len(shares)) ** -0.5
    return bool(abs(shares.mean() - 0.5) > max(_UNEVEN_SHARE, _UNEVEN_ERRORS * standard_error))


def candidate_counts(trials: pd.DataFrame) -> NDArray[np.int64]:
    """How many items could be the target: the set size, or the number of options."""
    return compared_slots(trials, np.isfinite(offsets(trials))).sum(axis=1)


def own_degrees(trials: pd.DataFrame) -> Floats:
    """For each trial, how many of the feature's own units a degree of `geometry` stands for."""
    if line := line_of(trials):
        return np.full(len(trials), line.width / LINE_DEG)
    return numbers(trials, "period_deg", TABLE_PERIOD_DEG) / TABLE_PERIOD_DEG


def slots_by_rank(distractors: Floats) -> NDArray[np.int64]:
    """The distractors' slots, nearest to the target first; the other slots follow.

    Equally near distractors take successive ranks, so that guessing gives a flat histogram.
    """
    return np.argsort(np.abs(distractors), axis=1, kind="stable") + 1


def trial_statistics(trials: pd.DataFrame) -> pd.DataFrame:
    """Add to each trial whether it was answered correctly, and the statistics of its distractors.

    The distractors are all items but the target or, where a trial offers a choice among some
    items, the other items on offer. Distances are in the feature's own degrees, and reach half its
    period: 90° for orientation. For a linear feature they are in its own unit or, on a log scale,
    in natural logarithms, and the mean and variance are the ordinary ones.

    Args:
        trials: A trial table with responses.

    Returns:
        The checked trials with five more columns, which replace any of the same names. `correct` is
        1 or 0. `min_td_deg` and `td_mean_deg` are the distances from the target to the nearest
        distractor and to the distractors' circular mean. `distractor_variance` is their circular
        variance, from 0 to 1. `response_rank` is, in localization, 0 for the target, 1 for the
        nearest distractor, and so on. A value that is undefined, as on a trial without
        distractors or with a target on the boundary between categories, is NaN.

    Examples:
        Accuracy is higher where no distractor comes within 20° of the target:

        >>> import searchfit as sf
        >>> trials = sf.trial_statistics(sf.example_trials())
        >>> near, far = trials.groupby(trials["min_td_deg"] > 20)["correct"].mean()
        >>> far > near
        True
    """
    trials = check_trials(trials)
    distractors = distractor_offsets(trials)
    response = trials["response"].to_numpy(dtype=int)
    correct = response == correct_responses(trials)
    rank = (slots_by_rank(distractors) == response[:, None]).argmax(axis=1) + 1
    statistics = distractor_statistics(trials)
    scored = has_right_answer(trials)
    return trials.assign(
        correct=correct.astype(int) if scored.all() else np.where(scored, correct, np.nan),
        **{STATISTICS[name]: values for name, values in statistics.items()},
        response_rank=np.where(trials["task"] == "localization", rank * ~correct, np.nan),
    )
