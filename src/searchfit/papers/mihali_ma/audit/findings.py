"""The single numbers on which the audit's text rests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from searchfit.papers.mihali_ma import printed
from searchfit.papers.mihali_ma.audit.methods import detection_estimates, outside_stated_bounds
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.keys import FIT

Finding = tuple[str, float, str]
"""A name, a value and what it measures."""
COLUMNS = ["name", "value", "description"]

# How near its bound, in log units, the paper's noisy search leaves an estimate that presses on it.
_NEAR_BOUND = 0.05
# Smaller differences between two of our log-likelihoods are numerical error.
_NUMERICAL_ERROR = 0.1


def gains(audit: pd.DataFrame) -> Iterator[Finding]:
    what = "gain in log-likelihood of our fit over the authors' parameters"
    yield "n_fits", len(audit), "Fits compared"
    yield "gain_smallest", audit["gain"].min(), f"Smallest {what}"
    yield "gain_median", audit["gain"].median(), f"Median {what}"
    yield "gain_largest", audit["gain"].max(), f"Largest {what}"
    yield "n_gains_above_1", (audit["gain"] > 1).sum(), "Fits that gain more than 1 unit"


def nesting(audit: pd.DataFrame) -> Iterator[Finding]:
    """Model 2 contains model 1, so at their optima it cannot be the worse."""
    scores = audit.set_index(FIT).unstack("model")
    yield "n_model_pairs", len(scores), "Data sets fitted with both models"
    for source, words, tolerance in [
        ("stored", "the authors' stored likelihoods", 0),
        ("rescored", "the authors' parameters, rescored", _NUMERICAL_ERROR),
        ("ours", "our fits", _NUMERICAL_ERROR),
    ]:
        deficit = scores[source, MODELS[0]] - scores[source, MODELS[1]]
        margin = f" by more than {tolerance}" if tolerance else ""
        count = (deficit > tolerance).sum()
        yield (
            f"n_model_2_worse_{source}",
            count,
            f"Data sets where model 2 is worse{margin}: {words}",
        )
        yield f"model_2_deficit_{source}", deficit.max(), f"Largest deficit of model 2: {words}"


def bounds(audit: pd.DataFrame, published: pd.DataFrame, fits: pd.DataFrame) -> Iterator[Finding]:
    """`published` and `fits` hold the authors' and our fits of model 1."""
    bound = float(printed.LOWER_BOUND)
    own = audit.merge(fits.loc[fits["task"] == "localization", [*FIT, "at_bound"]], on=FIT)
    pressed = own[np.abs(np.log(own["published_J6"] / bound)) < _NEAR_BOUND]
    those = "among the fits where the authors' J6 is on its bound"
    yield "n_j6_fits", len(own), "Localization fits of model 1"
    yield "n_j6_on_bound_published", len(pressed), f"Of these, the authors' with J6 at {bound}"
    yield "n_j6_below_stated_bound", (own["our_J6"] < bound).sum(), f"Ours with J6 below {bound}"
    yield "n_j6_on_bound_ours", own["at_bound"].str.contains("J6").sum(), "Ours with J6 on a bound"
    yield "j6_freed_median", pressed["our_J6"].median(), f"Our median J6 {those}"
    yield "j6_freed_smallest", pressed["our_J6"].min(), f"Our smallest J6 {those}"
    yield "j6_gain_median", pressed["gain"].median(), f"Our median gain in log-likelihood {those}"
    yield "j6_gain_sum", pressed["gain"].sum(), f"Our summed gain in log-likelihood {those}"
    for experiment, rows in fits[fits["task"] == "localization"].groupby("experiment"):
        ratio = (rows["J6"] / rows["J4"]).median()
        yield f"j6_to_j4_e{experiment}", ratio, f"Our median J6/J4 in experiment {experiment}"
    outside = outside_stated_bounds(detection_estimates(published))
    yield "n_detection_outside_bounds", outside, "The authors' model 1 detection fits out of bounds"
