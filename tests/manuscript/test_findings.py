"""A sentence about a result must change when the result does."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchfit.manuscript import contents, floats, prose, tables
from searchfit.manuscript.findings import audit, distractors, effects, methods, models, topics
from searchfit.manuscript.results import Results


def plain(text):
    return text.replace(prose.NO_BREAK, " ")


@pytest.mark.parametrize(
    ("p", "direction", "words"),
    [
        (0.049, "falls", "fell with set size"),
        (0.049, "rises", "rose with set size"),
        (0.049, "mixed", "varied non-monotonically with set size"),
        (0.05, "falls", "did not change significantly with set size"),
    ],
)
def test_a_trend_needs_significance_and_follows_its_direction(
    article, changed, p, direction, words
):
    results = changed(article, "anovas", p=p, direction=direction)
    where = "all 8 cases" if p < 0.05 else "any case"
    assert effects.set_size_summary(results, "accuracy") == f"Accuracy {words} in {where}."
    paragraph = effects.accuracy(results.about(experiment="1", task="localization"))
    assert paragraph.startswith(f"Accuracy {words} in the perception condition (")


def test_an_exception_is_named(article, changed):
    tests = article.tables["anovas"]
    odd = tests[["experiment", "task", "condition"]].eq(["2", "detection", "memory"]).all(axis=1)
    results = changed(article, "anovas", p=np.where(odd, 0.5, 0.01), direction="falls")
    assert plain(effects.set_size_summary(results, "accuracy")) == (
        "Accuracy fell with set size in 7 of the 8 cases (all but Experiment 2 detection–memory), "
        "and did not change significantly with set size in the rest."
    )


@pytest.mark.parametrize("higher", ["perception", "memory"])
def test_the_better_condition_is_the_one_named(article, changed, higher):
    results = changed(article, "anovas", p=0.01, direction=higher)
    assert f"higher in the {higher} condition" in effects.condition_summary(results, "log_J")
    assert topics.outcomes(results)["perception-better"] == (higher == "perception")
    assert "did not differ" in effects.condition_summary(changed(results, "anovas", p=0.2), "log_J")


def test_quoted_means_are_those_of_the_table(article):
    rows = article.tables["curves"].query(
        "experiment == '2' and task == 'detection' and condition == 'memory' and set_size == 6 "
        "and binned_by == 'set_size' and measure == 'accuracy'"
    )
    first, second = rows["value"]
    expected = f"{(first + second) / 2:.2f} ± {abs(first - second) / 2:.2f} at 𝑁 = 6"
    assert expected in plain(effects.accuracy(article.about(experiment="2", task="detection")))


@pytest.mark.parametrize("winner", prose.STATISTICS)
def test_the_leading_statistic_is_the_one_with_the_largest_sum(article, changed, winner):
    sums = np.where(article.tables["factor_importance"]["factor"] == winner, 50.0, 5.0)
    results = changed(article, "factor_importance", sum=sums, low=sums - 10, high=sums + 10)
    name = prose.STATISTICS[winner]
    assert distractors.leader_summary(results).endswith(f"was {name} in all 8 cases.")
    assert f"worsened AIC for {name} in all 8 cases." in distractors.necessity(results)
    assert topics.outcomes(results)["nearest-leads"] == (winner == "min_td")


def test_no_statistic_leads_when_every_interval_covers_zero(article, changed):
    results = changed(article, "factor_importance", low=-1.0)
    assert distractors.leader_summary(results).startswith("No distractor statistic clearly")
    assert distractors.necessity(results).count("neither AIC nor BIC") == 2


def test_troubled_regressions_are_reported(article, changed):
    assert "caution" in distractors.usefulness(changed(article, "factor_importance", n_flagged=1))
    assert "caution" not in distractors.usefulness(
        changed(article, "factor_importance", n_flagged=0)
    )


@pytest.mark.parametrize(
    ("favours", "words"),
    [
        ("optimal+noise", "AIC favoured model 2 in all 12 cases."),
        ("optimal", "AIC favoured model 1 in all 12 cases."),
        ("", "AIC favoured neither model 2 nor model 1."),
    ],
)
def test_model_comparison_names_the_favoured_model(article, changed, favours, words):
    results = changed(article, "model_comparison", favours=favours)
    assert plain(models.comparison_summary(results)).startswith(words)
    assert topics.outcomes(results)["noise-helps"] == (favours == "optimal+noise")


@pytest.mark.parametrize(
    ("joint", "count", "cost"), [(190.0, "all 8", "−10.0"), (207.0, "none of the 8", "7.0")]
)
def test_a_joint_fit_is_set_against_the_sum_of_both_separate_ones(
    article, changed, joint, count, cost
):
    aic = np.where(article.tables["fits"]["task"] == "joint", joint, 100.0)
    sentence = plain(models.sharing(changed(article, "fits", aic=aic)))
    assert f"better AIC in {count} data sets" in sentence
    assert f"averaged {cost} ± 0.0" in sentence


def test_the_misfit_compares_like_with_like(article, changed):
    observed = article.tables["curves"].assign(model="optimal")
    separate = observed.assign(fit_task=observed["task"], value=observed["value"] + 0.125)
    joint = observed.assign(fit_task="joint", value=observed["value"] - 0.25)
    results = changed(article, "model_curves", pd.concat([separate, joint]))
    assert "by 0.125 on average" in models.fit_summary(results, "optimal")
    assert "by 0.250 on average" in models.fit_summary(
        results.about(experiment="1", task="joint"), "optimal"
    )


@pytest.mark.parametrize(("difference", "larger"), [(1.0, "perception"), (-1.0, "memory")])
def test_tau_is_larger_where_the_sign_says(article, changed, difference, larger):
    results = changed(article, "t_tests", p=0.01, mean_difference=difference)
    assert f"larger in the {larger} than" in models.tau(results)
    assert "did not differ" in models.tau(changed(results, "t_tests", p=0.3))


def test_estimates_on_a_bound_are_counted(article, changed):
    on_bound = np.where(article.tables["fits"]["model"] == "optimal", "tau", "")
    assert plain(models.bounds(changed(article, "fits", at_bound=on_bound))) == (
        "An estimate lay on a bound in 24 of the 24 fits of model 1 (τ in 24). "
        "No estimate lay on a bound in the 24 fits of model 2."
    )


def test_the_methods_follow_the_settings(article):
    def with_fitting(**fitting):
        settings = article.design.settings
        settings = settings | {"fitting": settings["fitting"] | fitting}
        return Results(replace(article.design, settings=settings), article.tables)

    assert "𝐽̄ within [0.01, 1000]" in plain(methods.bounds(article))
    assert "𝐽̄ within [1.1, 200]" in plain(methods.bounds(with_fitting(procedure="sampled")))
    assert "𝐽̄₆ within [2, 3]" in plain(methods.bounds(with_fitting(bounds={"J6": (2, 3)})))
    fixed = with_fitting(fixed={"tau": 7})
    assert (methods.fixed(fixed), "τ" in methods.bounds(fixed)) == ("We fixed τ at 7.", False)
    assert methods.probability_floor(article.design) == "1/1,200"
    assert methods.probability_floor(with_fitting(probability_floor=3e-5).design) == "3×10⁻⁵"


def test_a_conclusion_stands_or_falls_with_the_tests(article, changed):
    def verdicts(p):
        results = changed(article, "anovas", p=p, direction="falls")
        return {claim: audit.verdict(holds) for claim, holds in audit.claims(results)}

    no_interaction = "Set size and condition do not interact in mean precision"
    assert verdicts(0.01)["Accuracy falls with set size"] == "Stands"
    assert verdicts(0.01)[no_interaction] == "Does not hold"
    assert verdicts(0.5)["Accuracy falls with set size"] == "Does not hold"
    assert verdicts(0.5)[no_interaction] == "Stands"


def test_the_audit_tells_a_change_of_test_from_a_change_of_fits(article, changed):
    rows = {
        "kind": "anova",
        "experiment": ["1", "2", "2"],
        "task": "detection",
        "condition": ["perception", "both", "memory"],
        "measure": ["hit_rate: set_size", "log_J: condition", "log_J: set_size"],
        "conclusion": ["changes", "changes", "stands"],
        "method_only_p": [0.01, 0.02, 0.001],
        "corrected_p": [0.01, 0.3, 0.001],
    }
    results = changed(article, "reproduction", rows)
    assert plain(audit.changed_tests(results)) == (
        "As repeated measures, 1 of the 3 tests kept their outcome, 1 gained significance and 1 "
        "lost it. It was lost for mean precision by condition in Experiment 2 detection "
        "(𝑝 = 0.300). Of these changes, 1 of the 2 also appeared when we applied the right test to "
        "the authors’ own estimates."
    )
    assert "(𝑝 = 0.020 with theirs, 𝑝 = 0.300 with ours)" in plain(audit.refitted_tests(results))
    unchanged = changed(results, "reproduction", conclusion="stands", corrected_p=0.01)
    assert audit.changed_tests(unchanged) == "All 3 tests keep their outcome."
    assert audit.refitted_tests(unchanged).startswith("No test’s outcome depends")


def test_what_was_left_out_everywhere_in_an_experiment_is_named_once(article, changed):
    cases = article.table("curves", experiment="2")[["experiment", "task", "condition"]]
    rows = cases.drop_duplicates().assign(analysis="a test", subject="", reason="Too few.")
    ((reason, what),) = contents.left_out(changed(article, "left_out", rows))
    assert (reason, plain(what)) == ("Too few.", "Left out: a test (Experiment 2).")
    ((_, what),) = contents.left_out(changed(article, "left_out", rows[:1], subject="7"))
    assert plain(what) == "Left out: a test (Experiment 2 localization–perception, subject 7)."


@given(st.floats(1e-6, 1e6), st.sampled_from([-1, 1]))
def test_rounding_keeps_three_digits(size, sign):
    text = prose.rounded(sign * size)
    assert math.isclose(float(text.replace("−", "-").replace(",", "")), sign * size, rel_tol=5.1e-3)


@given(st.floats(0.001, 1) | st.floats(0.04999, 0.05001))
def test_a_printed_p_stays_on_its_side_of_the_threshold(p):
    assert (float(prose.probability(p)) < 0.05) == (p < 0.05)


@pytest.fixture(scope="module")
def small_study(make_study):
    def make(tasks, set_sizes, **settings):
        simulation = {"experiments": {"": {"subjects": 2, "slots": 4}}, "conditions": [""]}
        simulation |= {"tasks": tasks, "set_sizes": set_sizes, "trials_per_set_size": 8}
        return Results.load(make_study(simulation, {}, **settings))

    return make


@pytest.mark.parametrize("order", [1, -1])
def test_a_task_is_described_by_the_models_that_were_fitted_to_it(small_study, order):
    listed = ["optimal+swap", "max_d"][::order]
    results = small_study(["detection", "localization"], [2, 4], models=listed)
    text = dict(topics.TOPICS["fit"].paragraphs(results))["Detection"]
    assert text.startswith("The max_d model missed")
    assert "swap" not in text
    reasons = dict(contents.left_out(results))
    assert ("Left out: model comparison (detection)." in reasons.values()) == (order == 1)


def test_a_fixed_or_arbitrary_value_is_not_reported_as_an_estimate(small_study):
    fitting = {"fixed": {"tau": 7, "J2": 20}}
    results = small_study(["localization"], [1, 2, 3, 4], models=["optimal"], fitting=fitting)
    assert list(tables.estimates(results).header[1:]) == ["𝐽̄₃", "𝐽̄₄"]
    assert "𝐽̄₁" not in tables.subject_fits(results, results.table("fits")).header
    assert not {"tau", "J2"} & set(results.table("model_parameters")["parameters"].item().split())
    text = plain(effects.precision(results))
    assert "at 𝑁 = 3, " in text
    assert "𝐹(1, 1)" in text


@pytest.mark.parametrize("n_columns", [1, 5])
def test_a_value_is_never_set_as_a_heading(n_columns):
    lines = [["Heading"], ["", *["8" * 26] * n_columns]]
    table = tables.Table("", "", ["Condition", *["x"] * n_columns], lines, stubs=1)
    latex = floats.table(contents.Numbered("t", "1", tables.without_blank_columns(table)), False)
    assert set(re.findall(r"tableheading\{\d+\}\{(.*?)\}", latex)) == {"Heading"}


def test_a_lone_subjects_small_difference_keeps_its_sign():
    assert prose.interval({"sum": -0.3, "low": math.nan}) == "−0.3"
