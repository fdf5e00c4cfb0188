"""The numbers that the written account cites, and the checks that keep its words true.

The abstract, results, audit and discussion state findings in words. They are typeset only
while every check here holds. Other settings, such as a fixed parameter, can overturn one: the
article then names it, and gives generated sections in their place. A new claim needs a new check.
"""

from collections.abc import Iterator

import pandas as pd

from searchfit.analyses.models import misfit
from searchfit.analyses.results import Results
from searchfit.documents.prose import SIGNIFICANCE, number, percent
from searchfit.observer.model import TASKS
from searchfit.papers.mihali_ma import measures, printed
from searchfit.papers.mihali_ma.measures import curve, favoured, importance, shown
from searchfit.papers.mihali_ma.printed import CONDITIONS, MODELS
from searchfit.stats.keys import CASE

Check = tuple[str, object]
"""A claim, and whether it holds: one truth value, or one for each case that it covers."""

OPTIMAL, NOISY = MODELS
NEAREST, MEAN, VARIANCE = "min_td", "td_mean", "distractor_variance"
BINNINGS = ("set_size", NEAREST)
EXCEPTION = ("2", "detection", "memory")
NOISY_CASE = ("detection", "perception")
# What the account means by "small beside", "about as close" and "the same log-likelihood".
SMALL_SHARE, SIMILAR_RATIO, SAME_SCORE = 0.25, 1.25, 3


def cited(results: Results) -> dict[str, str]:
    """By key. Those of the audit come with its section."""
    first = results.about(experiment="1")
    curves = {f"{task}/{by}": curve(first, by, task=task) for task in TASKS for by in BINNINGS}
    values = {}
    for name, shares in (curves | {"errors": _errors_by_rank(first)}).items():
        values[f"{name}/first"] = percent(shares.iloc[0])
        values[f"{name}/last"] = percent(shares.iloc[-1])
    points = 100 * misfit(first).set_index(["model", "task", "condition"])[["gap", "sem"]]
    separate = points.loc[OPTIMAL].drop("joint", level="task").mean()
    precision = measures.precision(first.about(task="joint")).droplevel(["experiment", "task"])
    for condition, fall in (precision["J2"] / precision["J4"]).items():
        values[f"fall/{condition}"] = number(fall, 1)
    pair = results.table("statistic_correlations", distribution="uniform", second=MEAN, set_size=3)
    return values | {
        "memory-cost": number(100 * _memory_cost(first)),
        "exception": percent(_detection_accuracy(results)[EXCEPTION]),
        "correlation": number(pair["rho"].iloc[0], 2),
        "sem": number(separate["sem"], 1),
        "miss": number(separate["gap"], 1),
        "miss/joint": number(points["gap"][OPTIMAL]["joint"].mean(), 1),
        "miss/without-noise": number(points["gap"][OPTIMAL][NOISY_CASE], 1),
        "miss/with-noise": number(points["gap"][NOISY][NOISY_CASE], 1),
    }


def failures(results: Results) -> list[str]:
    """The claims of the written account that these tables do not bear out."""
    checks = [*_behaviour(results), *_observer(results), *_parameters(results), *_audit(results)]
    # A claim about no cases at all, as where a test was left out, is not borne out either.
    outcomes = ((claim, pd.Series(holds)) for claim, holds in checks)
    return [claim for claim, holds in outcomes if holds.empty or not holds.all()]


def _behaviour(results: Results) -> Iterator[Check]:
    first = results.about(experiment="1")
    yield "accuracy falls with set size", shown(results, "accuracy", "set_size", "falls")
    yield "responses slow with set size", shown(results, "median_rt", "set_size", "rises")
    yield "hits fall with set size", _rise(first, "set_size", measure="hit_rate") < 0
    yield "false alarms rise with set size", shown(first, "false_alarm_rate", "set_size", "rises")
    yield "memory costs accuracy", shown(results, "accuracy", "condition", "perception")
    yield "memory costs little", _memory_cost(first) < -SMALL_SHARE * _rise(first, "set_size")
    yield "errors favour near distractors", _errors_by_rank(first).is_monotonic_decreasing
    for heading, own in results.passages():
        holds = _rise(own, NEAREST) > _rise(own, MEAN) > -_rise(own, VARIANCE) > 0
        yield f"the distractors have their three effects ({heading})", holds

    gains = importance(results, "knock_in", "aic", "interactions")
    sums, limits = gains.sums.drop(EXCEPTION), gains.low
    yield "the nearest distractor is the most useful", sums.idxmax(axis="columns") == NEAREST
    yield "the variance adds little", sums[VARIANCE] < SMALL_SHARE * sums[NEAREST]
    yield "no statistic helps in the one exception", limits.max(axis="columns")[EXCEPTION] <= 0
    yield "detection is worst in that exception", _detection_accuracy(results).idxmin() == EXCEPTION
    strict = importance(results, "knock_out", "bic", "interactions").sums
    yield "with interactions, BIC needs no statistic", strict.max() < 0
    aic = importance(results, "knock_out", "aic", "main_effects").low
    bic = importance(results, "knock_out", "bic", "main_effects").low
    yield "without them, AIC needs the nearest distractor", aic[NEAREST].drop(EXCEPTION) > 0
    yield "so does BIC in localization", bic[NEAREST].xs("localization", level="task") > 0
    yield "neither needs the others", pd.concat([aic, bic])[[MEAN, VARIANCE]].max() <= 0


def _observer(results: Results) -> Iterator[Check]:
    for experiment in results.design.levels("experiment"):
        own, where = results.about(experiment=experiment), f"(Experiment {experiment})"
        fits = misfit(own).set_index(["model", "task", "condition"]).sort_index()
        separate = fits.loc[OPTIMAL].drop("joint", level="task")
        gap, sem = separate["gap"].mean(), separate["sem"].mean()
        joint = fits["gap"][OPTIMAL]["joint"].mean()
        yield f"model 1 fits to about a standard error {where}", gap < SIMILAR_RATIO * sem
        yield f"joint fits are nearly as close {where}", joint < SIMILAR_RATIO * gap
        task, condition = separate["gap"].sort_values().index[-1]
        is_worst = task == "detection" and (experiment == "2" or condition == "perception")
        yield f"model 1 fits worst in detection {where}", is_worst
        closer = fits["gap"][NOISY][NOISY_CASE] < separate["gap"][NOISY_CASE]
        aic, bic = (favoured(own, name)[experiment].sort_index() for name in ("aic", "bic"))
        yield f"decision noise helps detection {where}", closer and aic[NOISY_CASE] == NOISY
        yield f"BIC rejects noise elsewhere {where}", bic.drop(["joint", NOISY_CASE]) == OPTIMAL
        yield f"AIC favours noise in joint fits {where}", aic["joint"] == NOISY
    sharing = results.table("joint_comparison").set_index(["model", "criterion"]).sort_index()
    yield "AIC leans against model 1’s joint fits", sharing["sum"][OPTIMAL, "aic"] < 0
    yield "BIC mostly favours joint fits", (sharing["low"][OPTIMAL, "bic"] > 0).mean() > 0.5
    yield "AIC allows model 2’s joint fits", sharing["high"][NOISY, "aic"] >= 0
    yield "BIC favours model 2’s joint fits", sharing["low"][NOISY, "bic"] > 0


def _parameters(results: Results) -> Iterator[Check]:
    perception, memory = (
        measures.precision(results.about(condition=name)).droplevel("condition")
        for name in CONDITIONS
    )
    ratio = perception / memory
    better = shown(results, "log_J", "condition", "perception")
    yield "precision falls with set size", shown(results, "log_J", "set_size", "falls")
    yield "precision is higher in perception", ratio.prod(axis="columns") > 1
    yield "that advantage is not always significant", better.any() and not better.all()
    yield "that advantage grows", ratio[["J4", "J6"]].min(axis="columns") > ratio["J2"]
    yield "its growth is mostly significant", shown(results, "log_J", "interaction").mean() > 0.5


def _audit(results: Results) -> Iterator[Check]:
    found = results.table("audit_findings").set_index("name")["value"]
    rows = results.table("reproduction").set_index("id")
    anovas, correlations = (rows[rows["kind"] == kind] for kind in ("anova", "correlation"))
    gained, lost = measures.changed_anovas(results)
    yield "one F is misprinted", (anovas["match"] != "reproduced").sum() == 1
    yield "many tests that gain are interactions", gained.str.endswith("interaction").mean() >= 0.5
    yield "tests that lose compare the conditions", lost == "log_J: condition"
    tau = rows["conclusion"][["ttest_e1_localization_logtau", "ttest_e2_joint_logtau"]]
    yield "one difference in τ vanishes and another appears", tau == "changes"
    yield "Table A1’s signs stand", correlations["conclusion"] == "stands"
    yield "our fits are never worse than the authors’", round(found["gain_smallest"], 1) >= 0
    yield "our fits are seldom much better", found["gain_median"] < 1
    yield "our model 2 is never worse than model 1", found["n_model_2_worse_ours"] == 0
    yield "rescoring mends the authors’ model 2", found["model_2_deficit_rescored"] < SAME_SCORE
    ties = results.table("tie_breaking")
    gaps = pd.concat([ties["first_slot"] - ties["stored"], ties["shared"] - ties["rescored"]])
    yield "ties explain the flattered fits", gaps.abs() < SAME_SCORE
    yield "ties flatter one subject", len(ties.drop_duplicates(["experiment", "subject"])) == 1
    yield "a bound held most estimates", found["n_j6_on_bound_published"] > found["n_j6_fits"] / 2
    yield (
        "our precisions fall below the paper’s bound",
        found["j6_freed_median"] < float(printed.LOWER_BOUND),
    )
    yield "errors lean to one side", found["displaced_errors_p"] < SIGNIFICANCE
    yield "precision drops more on the full ring", found["j6_to_j4_e1"] < found["j6_to_j4_e2"]
    wider = rows.loc[["delta_aic_e1_localization_perception", "delta_aic_e1_joint_perception"]]
    yield "decision noise helps more widely", wider[["as_published_low", "corrected_low"]].min() > 0
    shared = rows.loc["shared_alpha"]
    yield "one α is worse, but not clearly", shared["corrected_low"] <= 0 < shared["corrected"]


def _rise(results: Results, by: str, measure: str = "accuracy") -> float:
    values = curve(results, by, measure)
    return values.iloc[-1] - values.iloc[0]


def _errors_by_rank(results: Results) -> pd.Series:
    """Each distractor's share of the errors with six items."""
    trials = curve(results, "response_rank", "proportion_of_trials", set_size=6)
    return trials / trials.sum()


def _memory_cost(results: Results) -> float:
    perception, memory = (curve(results, "set_size", condition=name) for name in CONDITIONS)
    return (perception - memory).mean()


def _detection_accuracy(results: Results) -> pd.Series:
    rows = results.table("curves", binned_by="set_size", measure="accuracy", task="detection")
    return rows.groupby(CASE)["value"].mean()
