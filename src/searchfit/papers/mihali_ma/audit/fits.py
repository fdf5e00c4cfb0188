"""Our fits beside the authors', and their claim that one decision noise for both tasks is worse."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.fitting.climb import climb
from searchfit.fitting.surface import Surface
from searchfit.observer.model import TASKS, Model
from searchfit.observer.parameters import Parameter, Params
from searchfit.observer.parts import DecisionNoise, Observer
from searchfit.papers.mihali_ma.audit.rows import Row, sentences
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.bootstrap import sums_with_intervals
from searchfit.stats.comparison import compare_models
from searchfit.stats.keys import FIT
from searchfit.stats.predictions import FitRow, each_fit, fitted_trials

_TOLERANCE = 0.001


def fit_audit(
    trials: pd.DataFrame, published: pd.DataFrame, fits: pd.DataFrame, rescore: bool = True
) -> pd.DataFrame:
    """Score the authors' parameters and ours with one exact likelihood, however we fitted.

    `gain` is what our search adds, and `flattery` is what their stored likelihood overstates.
    Fits that already used that likelihood need no `rescore`.
    """
    scores = list(fits["log_likelihood"])
    if rescore:
        scores = [likelihood(params) for _, likelihood, params in each_fit(trials, fits)]
    ours = fits[FIT].assign(ours=scores, our_J6=fits["J6"])
    both = published.rename(columns={"J6": "published_J6"}).merge(ours, on=FIT)
    both["gain"] = both["ours"] - both["rescored"]
    both["flattery"] = both["stored"] - both["rescored"]
    compared = ["stored", "rescored", "ours", "gain", "flattery"]
    return both[[*FIT, *compared, "sampling_sd", "published_J6", "our_J6"]]


def model_comparison_audit(audit: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Figure A10 from their stored likelihoods, their parameters rescored, and our fits."""
    table = audit.merge(published[[*FIT, "aic", "bic"]], on=FIT)
    tables = []
    for source in ("stored", "rescored", "ours"):
        shift = 2 * (table["stored"] - table[source])
        scored = table.assign(aic=table["aic"] + shift, bic=table["bic"] + shift)
        tables.append(compare_models(scored, MODELS[0]).assign(source=source))
    return pd.concat(tables, ignore_index=True)


class SharedNoise(DecisionNoise):
    name = "shared_noise"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        return [replace(super().parameters(set_sizes, tasks)[0], name="alpha", task=None)]

    def apply(self, observer: Observer, params: Params) -> None:
        observer.alpha = params["alpha"]


SHARED = Model(Model.parse(MODELS[0]).rule, (SharedNoise(),))


def shared_log_likelihood(trials: pd.DataFrame, fit: FitRow) -> float:
    """Climb from a joint fit of model 2, with whichever of its two alphas serves both better."""
    likelihood = Likelihood.of_checked(trials, SHARED)
    surface = Surface(likelihood, likelihood.parameters)
    starts = [
        tuple((fit | {"alpha": fit[f"alpha_{task}"]})[name] for name in surface.names)
        for task in TASKS
    ]
    return surface(climb(surface, max(starts, key=surface), _TOLERANCE))


def shared_noise_row(trials: pd.DataFrame, fits: pd.DataFrame, audit: pd.DataFrame) -> Row:
    """The authors published no such fit, so only ours can test the claim."""
    separate = fits[(fits["task"] == "joint") & (fits["model"] == MODELS[1])].merge(audit, on=FIT)
    shared = [shared_log_likelihood(own, fit) for fit, own in fitted_trials(trials, separate)]
    loss = separate["ours"] - shared
    by_subject = (2 * loss - 2).groupby([separate["experiment"], separate["subject"]]).sum()
    total = sums_with_intervals(by_subject.to_frame()).iloc[0]
    return Row(
        id="shared_alpha",
        kind="fitting",
        section="Results: joint fitting",
        task="joint",
        measure="one decision noise for both tasks, minus one for each",
        statistic="delta AIC, sum over subjects and conditions",
        corrected=total["sum"],
        corrected_low=total["low"],
        corrected_high=total["high"],
        conclusion=bool(total["sum"] > 0),
        note=sentences(
            (
                True,
                f"One decision noise is worse by AIC in {(loss > 1).sum()} of {len(loss)} fits.",
            ),
            (total["low"] <= 0 <= total["high"], "The interval covers zero."),
            (True, "The searches are local, so the sum is an upper limit."),
        ),
    )
