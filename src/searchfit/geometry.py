"""Displays as arrays on the doubled circle, where orientations 180° apart coincide.

A feature that does not wrap round is laid along half of that circle, and is never wrapped.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RADIANS_PER_DEGREE = np.pi / 90
LINE_DEG = 90.0
"""The length that the range of a linear feature is given. It is π in doubled radians."""
# Values may have been rounded differently, down to one decimal.
MATCH_DEG = 0.051
_SLOT = re.compile(r"stim_\d+_deg")


class Line(NamedTuple):
    """The range of a feature that does not wrap round, in the feature's own unit."""

    low: float
    high: float
    is_log: bool = False

    @property
    def width(self) -> float:
        """In the feature's unit or, on a log scale, in natural logarithms."""
        return float(np.log(self.high / self.low)) if self.is_log else self.high - self.low

    def degrees(self, values: Floats) -> Floats:
        """From −45 at the low end to 45 at the high end."""
        if self.is_log:
            along = np.log(np.where(values > 0, values, np.nan) / self.low)
        else:
            along = values - self.low
        return (along / self.width - 0.5) * LINE_DEG

    def values(self, degrees: Floats) -> Floats:
        along = (degrees / LINE_DEG + 0.5) * self.width
        return self.low * np.exp(along) if self.is_log else self.low + along

    @property
    def kappa_factor(self) -> float:
        """Turns one over a variance in the unit of `width` into one in doubled radians."""
        return (self.width / (LINE_DEG * RADIANS_PER_DEGREE)) ** 2


def line_of(trials: pd.DataFrame) -> Line | None:
    """The range of a checked table's feature, or None if that wraps round."""
    if "feature_min" not in trials or "feature_scale" not in trials or trials.empty:
        return None
    low, high, scale = (trials[f"feature_{name}"].iloc[0] for name in ("min", "max", "scale"))
    return None if scale == "circular" else Line(float(low), float(high), scale == "log")


def numbers(trials: pd.DataFrame, name: str, default: float = np.nan) -> Floats:
    """A column that the table may lack."""
    if name not in trials:
        return np.full(len(trials), default)
    return trials[name].to_numpy(dtype=float, na_value=default)


def degrees(trials: pd.DataFrame, name: str) -> Floats:
    """A column of the feature's values, in degrees on the circle or along the line."""
    line, values = line_of(trials), numbers(trials, name)
    return line.degrees(values) if line else values


def concentrations(trials: pd.DataFrame, name: str) -> Floats:
    """`distractor_kappa` or `target_kappa`, for doubled radians. 0 means uniform."""
    line = line_of(trials)
    return numbers(trials, name, 0.0) * (line.kappa_factor if line else 1.0)


def slot_columns(trials: Iterable[object]) -> list[str]:
    """The names `stim_1_deg` ... `stim_K_deg` in slot order, for a table or its columns' names."""
    names = trials.columns.tolist() if isinstance(trials, pd.DataFrame) else trials
    count = len(list(filter(_SLOT.fullmatch, map(str, names))))
    return [f"stim_{slot}_deg" for slot in range(1, count + 1)]


def wrap(radians: Floats) -> Floats:
    """The same angles in [−π, π)."""
    return (radians + np.pi) % (2 * np.pi) - np.pi


def are_equal(first_deg: Floats, second_deg: Floats) -> NDArray[np.bool_]:
    """Whether values are the same but for rounding and whole periods. A blank equals nothing."""
    turns = (first_deg - second_deg) / 180
    return np.abs(turns - np.rint(turns)) * 180 <= MATCH_DEG


def is_categorization(trials: pd.DataFrame) -> NDArray[np.bool_]:
    return np.asarray(trials["task"].array == "categorization")


def origins(trials: pd.DataFrame) -> Floats:
    """What the observer measures from, in degrees.

    It is the target where that is known. In categorization and for the odd one out it is the
    reference, or else 0.
    """
    target = degrees(trials, "target_deg")
    is_unknown = is_categorization(trials) | np.isnan(target)
    return np.where(is_unknown, np.nan_to_num(degrees(trials, "reference_deg")), target)


def from_origin(trials: pd.DataFrame, columns: list[str]) -> Floats:
    """Trials × columns: each value minus the trial's origin, in doubled radians."""
    line, values = line_of(trials), trials[columns].to_numpy(dtype=float, na_value=np.nan)
    if line:
        return (line.degrees(values) - origins(trials)[:, None]) * RADIANS_PER_DEGREE
    return wrap((values - origins(trials)[:, None]) * RADIANS_PER_DEGREE)


def offsets(trials: pd.DataFrame) -> Floats:
    """Item minus origin in doubled radians, trials × slots, with NaN in empty slots."""
    return from_origin(trials, slot_columns(trials))


def target_slots(trials: pd.DataFrame) -> NDArray[np.int64]:
    """The target's slot, from 1, and 0 where it is absent. Without items, it is always 1."""
    name = "target_location" if "target_location" in trials else "target_present"
    return np.nan_to_num(numbers(trials, name)).astype(np.int64)


def target_sides(trials: pd.DataFrame) -> Floats:
    """In categorization, 1 for a target above the reference, −1 below, and 0 on the boundary."""
    tilt = from_origin(trials, ["target_deg"])[:, 0]
    # On the circle, the point opposite the reference is a boundary too.
    on_boundary = np.abs(tilt if line_of(trials) else np.sin(tilt)) < 1e-9
    return np.where(on_boundary, 0.0, np.sign(tilt))


def correct_responses(trials: pd.DataFrame) -> NDArray[np.int64]:
    """0 also where there is no right answer: see `has_right_answer`."""
    slot = target_slots(trials)
    correct = np.where(trials["task"].array == "localization", slot, slot > 0)
    if (categorizing := is_categorization(trials)).any():
        return np.where(categorizing, target_sides(trials) > 0, correct)
    return correct


def has_right_answer(trials: pd.DataFrame) -> NDArray[np.bool_]:
    """False for a target on the boundary between the categories. Accuracy leaves those out."""
    categorizing = is_categorization(trials)
    return ~categorizing | (target_sides(trials) != 0) if categorizing.any() else ~categorizing
