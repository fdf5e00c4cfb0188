"""Displays as arrays on the doubled circle, where orientations 180° apart coincide."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RADIANS_PER_DEGREE = np.pi / 90


def slot_columns(trials: pd.DataFrame) -> list[str]:
    """The names `stim_1_deg` ... `stim_K_deg`, in slot order."""
    count = sum(bool(re.fullmatch(r"stim_\d+_deg", str(name))) for name in trials.columns)
    return [f"stim_{slot}_deg" for slot in range(1, count + 1)]


def wrap(radians: Floats) -> Floats:
    """The same angles in [−π, π)."""
    return (radians + np.pi) % (2 * np.pi) - np.pi


def offsets(trials: pd.DataFrame) -> Floats:
    """Item minus target in doubled radians, trials × slots, with NaN in empty slots."""
    items = trials[slot_columns(trials)].to_numpy(dtype=float, na_value=np.nan)
    target = trials["target_deg"].to_numpy(dtype=float)
    return wrap((items - target[:, None]) * RADIANS_PER_DEGREE)


def target_slots(trials: pd.DataFrame) -> NDArray[np.int64]:
    """The target's slot, from 1, and 0 where it is absent."""
    return trials["target_location"].to_numpy(dtype=float, na_value=0).astype(np.int64)


def correct_responses(trials: pd.DataFrame) -> NDArray[np.int64]:
    slot = target_slots(trials)
    return np.where(trials["task"] == "localization", slot, slot > 0)
