"""Displays whose distractors lie near the target."""

import numpy as np
import pandas as pd

from searchfit.geometry import slot_columns


def clustered(trials: pd.DataFrame, kappa: float, rng: np.random.Generator) -> pd.DataFrame:
    """The same trials, with von Mises distractors around the target."""
    columns, target = slot_columns(trials), trials[["target_deg"]].to_numpy()
    near = target + np.degrees(rng.vonmises(0, kappa, trials[columns].shape)) / 2
    moved = trials.copy()
    moved[columns] = trials[columns].where(
        trials[columns].isna() | (trials[columns] == target), near
    )
    return moved
