"""Why a few of the authors' stored likelihoods are too good: their code gives ties to one item."""

import numpy as np
import pandas as pd

from searchfit.documents.prose import records
from searchfit.engines.floor import PROBABILITY_FLOOR, floored
from searchfit.figures.page import select
from searchfit.observer.displays import group_displays
from searchfit.observer.evidence import evidence
from searchfit.observer.model import Model
from searchfit.observer.parameters import Params
from searchfit.observer.precision import concentration
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.keys import DATASET, FIT

# The sampled likelihood scatters by one or two units, so a gap of this size has another cause.
_SUSPICIOUS_GAP = 8
_DRAWS = 2400


def tie_breaking(trials: pd.DataFrame, fits_as_published: pd.DataFrame) -> pd.DataFrame:
    """For each model 1 fit that is stored as too good, simulate both ways of breaking ties.

    The detection half of a joint fit has no ties to break, and enters at its exact value.
    """
    fits = select(fits_as_published, model=MODELS[0], task=("localization", "joint"))
    rows = []
    for fit in records(fits[fits["stored"] - fits["rescored"] > _SUSPICIOUS_GAP]):
        own = select(trials, task="localization", **{key: fit[key] for key in DATASET})
        simulated = simulate_ties(own, fit, _DRAWS)
        rules = floored(simulated[["first_slot", "shared"]].to_numpy(), PROBABILITY_FLOOR)
        first_slot, shared = fit["rescored_detection"] + np.log(rules).sum(axis=0)
        rows.append(
            {key: fit[key] for key in [*FIT, "stored", "rescored"]}
            | {"draws": _DRAWS, "first_slot": first_slot, "shared": shared}
            | {
                "tied_share": simulated["tied"].mean(),
                "first_item_responses": simulated["chose_first"].mean(),
                "first_item_expected": (1 / own["set_size"]).mean(),
            }
        )
    # Without suspects the table keeps the columns that its readers use.
    columns = [*FIT, "stored", "rescored", "first_slot", "shared"]
    return pd.DataFrame(rows or dict.fromkeys(columns, ()))


def simulate_ties(trials: pd.DataFrame, params: Params, draws: int, seed: int = 0) -> pd.DataFrame:
    """Simulate localization without decision noise in the authors' arithmetic.

    Their series for κ starts from 1 − J, which rounds to 1 when J is below about 1e-16. Such items
    have an evidence of exactly zero, and where that is the largest, MATLAB's `max` picks the first.
    Returns, per trial, the probability of the response under that rule (`first_slot`) and with
    ties split evenly (`shared`), both from the same draws; the share of draws with a tie (`tied`);
    and whether the response was the display's first item (`chose_first`).
    """
    rng = np.random.default_rng(seed)
    response = trials["response"].to_numpy(dtype=int)
    result = np.empty((len(trials), 4))
    for group in group_displays(trials):
        observer = Model.parse("optimal").observer(params, group.task, group.set_size)
        scale = observer.precision_scale
        for row, slots, offsets in zip(group.rows, group.slots, group.offsets, strict=True):
            precision = rng.gamma(observer.mean_precision / scale, scale, (draws, len(slots)))
            kappa, d, live = np.zeros_like(precision), np.zeros_like(precision), 1 - precision < 1
            kappa[live] = concentration(precision[live])
            d[live] = evidence(rng.vonmises(offsets, kappa)[live], kappa[live])
            by_item = np.ascontiguousarray(d.T)
            best = by_item == by_item.max(axis=0)
            winners = best.sum(axis=0)
            item = np.flatnonzero(slots == response[row])[0]
            first, shared = best[item] & ~best[:item].any(axis=0), best[item] / winners
            result[row] = first.mean(), shared.mean(), np.mean(winners > 1), item == 0
    return pd.DataFrame(result, trials.index, ["first_slot", "shared", "tied", "chose_first"])
