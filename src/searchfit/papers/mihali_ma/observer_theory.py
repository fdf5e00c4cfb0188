"""What the optimal observer does at stated parameters, apart from any data."""

import numpy as np
import pandas as pd

from searchfit.geometry import RADIANS_PER_DEGREE
from searchfit.observer.displays import Displays
from searchfit.observer.evidence import evidence
from searchfit.observer.generative import draw_responses
from searchfit.observer.model import Model
from searchfit.observer.precision import concentration
from searchfit.observer.scenes import Scene
from searchfit.stats.summaries import summarise_distractors

LOG_PRECISION_PAIRS = ((3, 3), (3, 1), (1, 1))
SURFACE_SET_SIZE = 4
SURFACE_PARAMS = {"J4": np.exp(1.8), "tau": np.exp(1.5), "p_present": 0.56}
_SURFACE_BINS = 7


def observer_tables() -> dict[str, pd.DataFrame]:
    return {"decision_regions": decision_regions(), "search_surface": search_surface()}


def decision_regions() -> pd.DataFrame:
    """The decision variable for two measurements, each taken from the target, at even prior odds.

    Where it is positive the observer chooses the first item, or answers "present".
    """
    axis = np.linspace(-90, 90, 91, dtype=np.float64)
    x1, x2 = np.repeat(axis, len(axis)), np.tile(axis, len(axis))
    tables = []
    for log_j1, log_j2 in LOG_PRECISION_PAIRS:
        d1, d2 = (
            evidence(x * RADIANS_PER_DEGREE, concentration(np.exp(log_j)))
            for x, log_j in ((x1, log_j1), (x2, log_j2))
        )
        grid = {"log_J1": log_j1, "log_J2": log_j2, "x1_deg": x1, "x2_deg": x2}
        variables = {"localization": d1 - d2, "detection": np.logaddexp(d1, d2) - np.log(2)}
        tables += [
            pd.DataFrame({"task": task, **grid, "decision_variable": variable})
            for task, variable in variables.items()
        ]
    return pd.concat(tables, ignore_index=True)


def search_surface(n_trials: int = 1_000_000, seed: int = 0) -> pd.DataFrame:
    """A simulated observer's detection rates on a grid of `td_mean` and distractor variance.

    This is the model's counterpart of the search surface of Duncan & Humphreys (1989).
    """
    rng = np.random.default_rng(seed)
    present = rng.random(n_trials) < 0.5
    items = rng.uniform(-np.pi, np.pi, (n_trials, SURFACE_SET_SIZE))
    items[present, 0] = np.nan
    statistics = summarise_distractors(items)
    items[present, 0] = 0
    slots = np.broadcast_to(np.arange(1, SURFACE_SET_SIZE + 1), items.shape)
    displays = Displays(
        Scene("detection"), SURFACE_SET_SIZE, rows=np.arange(n_trials), slots=slots, offsets=items
    )
    observer = Model.parse("optimal").observer(SURFACE_PARAMS, "detection", SURFACE_SET_SIZE)
    said_present = draw_responses(observer, displays, 1, rng)[0]

    widths = {"td_mean": 90 / _SURFACE_BINS, "variance": 1 / _SURFACE_BINS}
    values = {"td_mean": statistics["td_mean"], "variance": statistics["distractor_variance"]}
    outcomes = pd.DataFrame(
        {name: np.minimum(values[name] // widths[name], _SURFACE_BINS - 1) for name in widths}
        | {
            "error_rate": (said_present != present).astype(float),
            "hit_rate": np.where(present, said_present, np.nan),
            "false_alarm_rate": np.where(present, np.nan, said_present),
        }
    )
    rates = outcomes.groupby([*widths]).agg(["count", "mean"]).stack(0, future_stack=True)
    rates = rates.rename_axis([*widths, "measure"]).reset_index().dropna()
    edges = {
        f"{name}_{side}": (rates[name] + step) * width
        for name, width in widths.items()
        for step, side in enumerate(("low", "high"))
    }
    return pd.DataFrame(
        edges | {"measure": rates["measure"], "n_trials": rates["count"], "value": rates["mean"]}
    )
