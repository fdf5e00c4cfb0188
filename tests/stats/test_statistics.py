import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm

import searchfit as sf
from searchfit.observer.generative import response_frequencies
from searchfit.observer.model import Model
from searchfit.stats.anova import anovas, marginal_means, precision_by_set_size
from searchfit.stats.comparison import compare_joint_fits
from searchfit.stats.curves import binned_curves
from searchfit.stats.error_ranks import error_rank_tests
from searchfit.stats.parameters import recovery, tau_tests
from searchfit.stats.predictions import fitted_curves
from searchfit.stats.statistics import study_statistics

CELL = ["experiment", "subject", "condition", "task"]


def cell_values(subjects, sizes, conditions, seed=0):
    table = pd.DataFrame(
        itertools.product(map(str, range(subjects)), range(1, sizes + 1), "abc"[:conditions]),
        columns=["subject", "set_size", "condition"],
    )
    noise = np.random.default_rng(seed).normal(size=len(table)) * table["set_size"]
    labels = {"experiment": "", "task": "detection", "model": "", "measure": "accuracy"}
    return table.assign(value=noise - 3 * table["set_size"], **labels)


def invented_fits(trials, models=("optimal", "optimal+noise")):
    """A table of fits with random values, for tests that need its shape and not an optimum."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        dict(zip(CELL, cell, strict=True))
        | {"model": model, "aic": rng.normal(), "bic": rng.normal(), "at_bound": ""}
        | {
            each.name: rng.uniform(0.4, 0.6) if each.name == "p_present" else rng.uniform(1, 9)
            for each in Model.parse(model).parameters(set(own["set_size"]), {cell[-1]})
        }
        for cell, own in trials.groupby(CELL)
        for model in models
    )


@settings(max_examples=10)
@given(st.integers(2, 7), st.integers(2, 5), st.integers(2, 3), st.integers(0, 99))
def test_f_agrees_with_statsmodels(subjects, sizes, conditions, seed):
    values = cell_values(subjects, sizes, conditions, seed)
    ours = anovas(values)[0].query("factors == 'set_size x condition'")
    theirs = AnovaRM(values, "value", "subject", ["set_size", "condition"]).fit().anova_table
    np.testing.assert_allclose(ours[["F", "df1", "df2", "p_uncorrected"]], theirs, rtol=1e-6)


def test_unequal_groups_agree_with_a_linear_model():
    values = cell_values(6, 2, 3).query("condition == 'a' or subject > '1'")
    values["subject"] += values["condition"]
    ours = anovas(values)[0].query("factors == 'set_size x group'").set_index("effect")
    wide = values.pivot(index=["condition", "subject"], columns="set_size", values="value")
    wide = wide.assign(level=wide[1] + wide[2], slope=wide[2] - wide[1]).reset_index()
    level, slope = (
        anova_lm(ols(f"{score} ~ C(condition, Sum)", wide).fit(), typ=3)
        for score in ("level", "slope")
    )
    theirs = pd.concat([slope.iloc[[0]], level.iloc[[1]], slope.iloc[[1]]])
    assert list(ours.index) == ["set_size", "condition", "interaction"]
    np.testing.assert_allclose(ours[["F", "df1", "p"]], theirs[["F", "df", "PR(>F)"]])


def test_groups_interact_with_several_set_sizes_as_in_a_linear_model():
    values = cell_values(5, 4, 3)
    values["subject"] += values["condition"]
    ours = anovas(values)[0].set_index("effect").loc["interaction"]
    additive = "value ~ C(subject) + C(set_size)"
    values["cell"] = values["condition"] + values["set_size"].astype(str)
    # A slope per group, with no column that the subjects' intercepts already span.
    slopes = pd.get_dummies(values["cell"], dtype=float).filter(regex="[bc][234]")
    crossed = ols(f"{additive} + {' + '.join(slopes)}", values.join(slopes)).fit()
    ratio, p, df = crossed.compare_f_test(ols(additive, values).fit())
    expected = [ratio, df, crossed.df_resid, p]
    assert list(ours[["F", "df1", "df2", "p_uncorrected"]]) == pytest.approx(expected)


def test_means_rest_on_the_subjects_of_their_test():
    values = cell_values(4, 2, 2)
    means = marginal_means(values.iloc[1:]).query("effect == 'condition'")
    expected = values.query("subject != '0'").groupby("condition")["value"].mean()
    assert dict(zip(means["level"], means["mean"], strict=True)) == pytest.approx(dict(expected))
    untested = marginal_means(values.query("subject == '0' or condition == 'a'"))
    assert list(untested.query("effect == 'condition'")["n_subjects"]) == [4, 1]


def test_a_joint_fit_is_set_against_the_sum_of_the_separate_ones():
    tasks = ["detection", "localization", "joint"]
    fits = pd.DataFrame({"task": tasks, "aic": [100, 50, 157], "bic": [110, 60, 165]})
    table = compare_joint_fits(fits.assign(experiment="", condition="", subject="1", model="m"))
    assert table[["sum", "favours"]].to_numpy().tolist() == [[-7, "separate"], [5, "joint"]]


def test_epsilon_is_that_of_the_double_centred_covariance():
    values = cell_values(12, 5, 1)
    row = anovas(values)[0].iloc[0]
    covariance = values.pivot(index="subject", columns="set_size", values="value").cov().to_numpy()
    centring = np.eye(5) - 1 / 5
    eigenvalues = np.linalg.eigvalsh(centring @ covariance @ centring)
    epsilon = eigenvalues.sum() ** 2 / (4 * (eigenvalues**2).sum())
    assert row["epsilon"] == pytest.approx(epsilon)
    assert row["p"] == pytest.approx(
        stats.f.sf(row["F"], 4 * epsilon, 44 * epsilon), rel=1e-6, abs=0
    )
    assert row["direction"] == "falls"


def test_a_subject_with_a_missing_cell_is_named_and_the_rest_are_tested():
    values = cell_values(5, 3, 1)
    table, left_out = anovas(values.iloc[1:])
    assert [entry.subject for entry in left_out] == ["0"]
    pd.testing.assert_frame_equal(table, anovas(values.query("subject != '0'"))[0])


def test_conditions_are_compared_even_at_one_set_size():
    values = cell_values(6, 1, 2)
    table, _ = anovas(values)
    a, b = (own["value"].to_numpy() for _, own in values.groupby("condition"))
    assert list(table["effect"]) == ["condition"]
    assert table["p"].iloc[0] == pytest.approx(stats.ttest_rel(a, b).pvalue)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (cell_values(1, 3, 1), "Fewer than two subjects"),
        (cell_values(4, 1, 1), "Only one set size"),
        (cell_values(4, 3, 1).assign(value=1.0), "no error term"),
    ],
)
def test_an_impossible_anova_is_left_out(values, reason):
    table, (entry,) = anovas(values)
    assert table.empty
    assert reason in entry.reason


def test_error_ranks_are_tested_on_counts(make_trials):
    trials = make_trials([2, 5], n=400)
    (row,) = error_rank_tests(sf.curves(trials))[0].to_dict("records")
    ranks = sf.trial_statistics(trials).query("set_size == 5 and correct == 0")["response_rank"]
    counts = ranks.value_counts().to_numpy()
    assert (row["n_errors"], row["df"]) == (len(ranks), 3)
    assert row["chi_square"] == pytest.approx(((counts - counts.mean()) ** 2).sum() / counts.mean())


def test_tau_is_compared_in_logs_and_by_subject():
    fits = pd.DataFrame(
        {
            "subject": [*"123", *"321"],
            "condition": [*"zzz", *"aaa"],
            "tau": np.exp([2, 4, 9, 6, 2, 1]),
        }
    ).assign(experiment="", task="joint", model="optimal")
    (row,) = tau_tests(fits)[0].to_dict("records")
    assert (row["first"], row["second"], row["df"]) == ("z", "a", 2)
    assert row["t"] == pytest.approx(2 * np.sqrt(3))
    (row,) = tau_tests(fits.assign(subject=[*"123456"]))[0].to_dict("records")
    assert (row["df"], row["t"]) == (4, pytest.approx(2 / np.sqrt((13 + 7) / 3)))


def test_models_are_compared_over_the_subjects_who_have_both_fits():
    fits = pd.DataFrame(
        {
            "subject": [*"1234", *"321"],
            "model": ["optimal"] * 4 + ["optimal+noise"] * 3,
            "aic": [10, 20, 30, 99, 27, 18, 9],
            "bic": [10, 20, 30, 99, 29, 20, 14],
        }
    ).assign(experiment=np.nan, condition=np.nan, task="detection")
    aic, bic = sf.compare_models(fits)[["n_subjects", "sum", "low", "high", "favours"]].to_numpy()
    assert list(aic) == [3, 6, 3, 9, "optimal+noise"]
    assert list(bic) == [3, -3, -12, 3, ""]
    for bad, reason in [
        (fits.drop(columns="bic"), "with the columns"),
        (fits.iloc[4:], "no fit of optimal"),
        (pd.concat([fits, fits]), "two detection fits"),
    ]:
        with pytest.raises(sf.InputError, match=reason):
            sf.compare_models(bad)


def test_recovery_measures_a_known_error(make_trials):
    trials = pd.concat(make_trials([2, 21], "detection", 2, subject=name) for name in "abcd")
    truth = invented_fits(trials, ["optimal"])
    fits = truth.assign(J2=2 * truth["J2"], p_present=truth["p_present"] - 0.1, at_bound="J21")
    table = recovery(fits, truth.drop(columns=["task", "aic", "bic", "at_bound"]))
    assert list(table["parameter"]) == ["J2", "J21", "tau", "p_present"]
    np.testing.assert_allclose(table["bias"], [np.log(2), 0, 0, -0.1], atol=1e-12)
    np.testing.assert_allclose(table["correlation"], 1)
    assert list(table["n_at_bound"]) == [0, 4, 0, 0]


def test_model_curves_agree_with_simulated_responses(make_trials):
    trials = pd.concat(make_trials([1, 4], task, 60) for task in ("detection", "localization"))
    params = {"J1": 9, "J4": 3, "tau": 5, "p_present": 0.45}
    exact = sf.model_curves(trials, "optimal", params)
    sampled = binned_curves(trials, response_frequencies(trials, "optimal", params, draws=3000))
    pd.testing.assert_frame_equal(exact, sampled, atol=0.025)


@settings(max_examples=12)
@given(
    st.dictionaries(
        st.tuples(
            st.sampled_from(["007", "NA", "x"]),
            st.sampled_from(["", "b"]),
            st.sampled_from(["detection", "localization"]),
        ),
        st.tuples(st.sets(st.sampled_from([1, 2, 3, 8]), min_size=1), st.sampled_from([1, 7, 40])),
        min_size=1,
        max_size=6,
    )
)
def test_any_design_gives_finite_results_or_reasons(make_trials, cells):
    trials = pd.concat(
        make_trials(sorted(sizes), task, n, seed=seed, subject=subject, condition=condition)
        for seed, ((subject, condition, task), (sizes, n)) in enumerate(cells.items())
    )
    fits, curves = invented_fits(trials), sf.curves(trials)
    tables = study_statistics(curves, sf.factor_regressions(trials), fits, "optimal")
    tables["error_ranks"] = error_rank_tests(curves)[0]
    reasons = " ".join(tables.pop("left_out")["analysis"])
    assert "response times" in reasons
    for name, phrase in {
        "anovas": "ANOVA",
        "t_tests": "t-test",
        "error_ranks": "chi-square",
    }.items():
        assert not tables[name].empty or phrase in reasons
        assert np.isfinite(tables[name].select_dtypes("number").to_numpy(dtype=float)).all()
    assert (
        tables["model_comparison"]["low"]
        .notna()
        .equals(tables["model_comparison"]["n_subjects"] > 1)
    )
    predicted = fitted_curves(trials, fits)
    assert len(predicted) == 2 * len(curves)
    assert predicted["value"].between(0, 1 + 1e-6).all()


def test_another_labs_study(data_dir):
    trials = sf.read_trials(data_dir / "mazyar-2013/uniform.csv")
    tables = study_statistics(
        sf.curves(trials), sf.factor_regressions(trials), invented_fits(trials), "optimal"
    )
    accuracy = tables["anovas"].set_index("measure").loc["accuracy"]
    assert (accuracy["df1"], accuracy["df2"], accuracy["direction"]) == (3, 15, "falls")
    assert set(tables["left_out"]["analysis"]) == {
        "t-test of tau between conditions",
        "chi-square test of error ranks",
    }


def test_the_precision_of_a_lone_item_is_tested_only_in_detection(make_trials):
    trials = pd.concat(make_trials([1, 2], task, 2) for task in ("detection", "localization"))
    values = precision_by_set_size(invented_fits(trials))
    assert set(values.query("set_size == 1")["task"]) == {"detection"}
