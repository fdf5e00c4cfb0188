"""The sentences of the wider comparison must turn with the tables."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from searchfit.analyses.extended import checks, comparison, pages, planning, swaps
from searchfit.analyses.results import Results
from searchfit.inference.groups import against_best, contrasts
from searchfit.inference.selection import select_models
from searchfit.stats.comparison import CRITERIA, compare_models

SUBJECTS = 8
# Differs between subjects and sums to zero: a model with this added is level with one without.
SCATTER = 5.0 * (-1) ** np.arange(SUBJECTS)


def results_with(scores, aic=None, **tables):
    """Detection fits with each model's criteria per subject. `aic` overrides some AICs."""
    fits = pd.concat(
        pd.DataFrame(
            {"subject": map(str, range(SUBJECTS)), "model": model, **dict.fromkeys(CRITERIA, score)}
            | {"aic": (aic or {}).get(model, score)}
        )
        for model, score in scores.items()
    ).assign(experiment="", condition="", task="detection")
    compared = {
        "fits": fits,
        "against_best": against_best(fits),
        "contrasts_pooled": contrasts(fits),
        "model_comparison_pooled": compare_models(fits),
        "model_selection_pooled": pd.concat(select_models(fits, name) for name in CRITERIA),
    }
    return Results(None, compared | tables).about(task="detection")


def changes(results):
    text = " ".join(text for _, text in comparison.changes(results) if text)
    return text.replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    ("heuristic", "standing", "lead"),
    [
        (4, "beats every heuristic", "−32 [−32, −32]"),
        (-4, "is beaten by a simple heuristic", "32 [32, 32]"),
        (SCATTER, "is not clearly better than a simple heuristic", "0 ["),
    ],
)
def test_the_answer_on_the_rule_falls_either_way(heuristic, standing, lead):
    found = changes(results_with({"optimal": 0, "max_d": heuristic}))
    assert found.startswith(f"In detection, the optimal rule {standing}")
    assert f"max_d against optimal, ΔCV = {lead}" in found


@pytest.mark.parametrize(("noise", "rescued"), [(SCATTER - 19, True), (-5, False)])
def test_a_winning_heuristic_also_meets_the_best_optimal_observer(noise, rescued):
    results = results_with({"optimal": 0, "optimal+noise": noise, "max_d": -20})
    outcome = "no longer clearly falls" if rescued else "still falls"
    assert f"(optimal+noise), it {outcome} behind" in changes(results)
    assert ("over optimal+noise is not clear" in comparison.ranking(results)) == rescued


def test_a_part_is_judged_by_cross_validation_and_a_criterion_that_disagrees_is_named():
    results = results_with({"optimal": 0, "optimal+lapse": 2}, aic={"optimal+lapse": -5})
    assert changes(results) == (
        "In detection, optimal predicts worse with lapses. "
        "AIC sometimes reverses the verdict on lapses."
    )
    assert comparison.ranking(results).startswith("No model predicts held-out trials better than")


@pytest.mark.parametrize(("with_lapses", "needed"), [(6, True), (-1, False)])
def test_variable_precision_is_needed_only_if_every_contrast_says_so(with_lapses, needed):
    scores = {"optimal": 0, "optimal+lapse": 2, "optimal+equal": 3}
    found = changes(results_with(scores | {"optimal+lapse+equal": with_lapses}))
    assert ("Precision has to vary" in found) == needed
    assert ("does no clear harm to optimal+lapse " in found) != needed


@pytest.mark.parametrize(("wrong", "rejected", "warned"), [(0.7, 4, True), (0.1, 1, False)])
def test_a_poor_fit_and_a_biased_criterion_are_named(wrong, rejected, warned):
    models = ["optimal", "optimal+power"]
    keys = pd.MultiIndex.from_product(
        [["detection"], ["aic", "bic"], models, models],
        names=["task", "criterion", "true_model", "chosen_model"],
    )
    confusion = pd.DataFrame({"share": [1, 0, 0, 1, 1 - wrong, wrong, 0, 1]}, keys).reset_index()
    scores = {models[0]: 0, models[1]: -3}
    tests = results_with(scores).table("fits")
    tests = tests.assign(p=np.where(tests["subject"].astype(int) < rejected, 0.01, 0.5))
    estimate = {"task": ["detection"], "model": "optimal", "parameter": "J2"}
    results = results_with(
        scores,
        confusion=confusion,
        goodness_of_fit=tests,
        intervals=pd.DataFrame({**estimate, "low": 2, "high": 9}),
        recovery=pd.DataFrame({**estimate, "correlation": 1 - wrong, "rmse": np.log(2)}),
    )
    section = checks.section(results, [])
    found = " ".join(section.paragraphs)
    assert ("rejects it in 50% of the data sets" in found) == warned
    assert ("BIC often chooses optimal+power" in found) == warned
    assert ("recover “Mean precision” poorly" in found) == warned
    assert "a factor of 4.5 in detection" in found
    assert "AIC often" not in found
    cells = dict(section.tables[0].lines)
    assert (cells["Error of precision"], cells["BIC right"]) == ("2.0", f"{1 - wrong / 2:.0%}")


@pytest.mark.parametrize(
    ("blind", "swapping", "gain", "answer"),
    [
        (0.5, 2, 9, "no clear shortfall remains"),
        (0.5, 1, 9, "only part of the shortfall"),
        (0.5, 2, -4, "does not clearly improve the fit"),
        (2, 3, 9, "no collapse to explain"),
    ],
)
def test_swaps_explain_only_a_collapse_that_they_undo_and_fit_better(blind, swapping, gain, answer):
    sources = {"source": ["trend", "optimal", "optimal+swap"], "aic": [np.nan, gain, 0]}
    table = pd.concat(
        pd.DataFrame({**sources, "J": [2, blind, swapping], "subject": subject})
        for subject in "abc"
    ).assign(experiment="", condition="", set_size=6, task="localization", model="optimal")
    section = swaps.section(Results(None, {"position_precisions": table, "fits": table}), [])
    ((_, found),) = section.passages
    assert answer in found
    assert bool(section.headline) == ("remains" in answer)


def test_a_subjects_conditions_count_once_towards_an_error_bar():
    rows = pd.DataFrame({"subject": list("aabb"), "count": [1, 3, 5, 7]})
    rows = rows.assign(experiment="", source="data", items_past=1)
    means = pages._means(rows, "items_past", rows["count"])
    assert means[["mean", "sem"]].to_numpy().tolist() == [[4, 2]]


@pytest.mark.parametrize(("needed", "advice"), [(16, "About 16"), (None, "show no study")])
def test_the_advice_on_size_follows_its_table_where_the_range_has_no_end(needed, advice):
    plan = {"task": "detection", "criterion": "aic", "n_trials": 800}
    shares = {"power": 0.85, "power_low": 0.6, "power_high": 0.95, "misled": 0.0}
    sizes = {"n_subjects": needed, "n_subjects_low": 12, "n_subjects_high": None}
    power = pd.DataFrame({**plan, "true_model": ["optimal", "max_d"], "n_subjects": 16, **shares})
    needs = pd.DataFrame([plan | sizes]).astype(dict.fromkeys(sizes, "Int64"))
    results = Results(SimpleNamespace(cells=[]), {"power": power, "subjects_needed": needs})
    assert advice in planning._advice(results.about(task="detection")).replace("\xa0", " ")
