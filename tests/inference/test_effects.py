import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import ttest_1samp, ttest_ind
from statsmodels.stats import multivariate
from statsmodels.stats.anova import AnovaRM, anova_lm

import searchfit as sf
from searchfit.inference.effects import tested_effects as effects_of
from searchfit.settings import FittingSettings
from searchfit.simulated import SimulationSettings, simulate_study
from searchfit.stats.linear import t_tests
from searchfit.stats.mixed import mixed_anovas
from searchfit.stats.omnibus import joint_test

FITTING = FittingSettings().options()


@pytest.fixture(scope="module")
def study():
    """Eleven observers in unequal groups, with their true parameters in place of fits."""
    settings = SimulationSettings(
        experiments={"": {"subjects": 11, "slots": 4}},
        conditions=[""],
        tasks=["localization"],
        set_sizes=[2, 4],
        trials_per_set_size=90,
        population={"J": {"median": 8, "spread": 0.05}},
        within={"cue": ["a", "b", "c"], "load": ["high", "low"]},
        between={"group": ["control", "patient"], "age": {"low": 20, "high": 70}},
        effects={
            "J:cue[b]": {"mean": 0.8, "spread": 0.1},
            "J:cue[c]": {"mean": 0, "spread": 0.1},
            "J:cue[b]:group[patient]": {"mean": -0.6},
            "J:group[patient]": {"mean": -1},
            "J:age": {"mean": -0.02},
        },
    )
    trials, truth = simulate_study(settings)
    return trials, truth.assign(task="localization", at_bound="", undetermined="", facts="")


def by_effect(trials, fits, formula):
    return effects_of(trials, fits, [formula], FITTING)["effects"].set_index("effect")


def with_people(fits, trials):
    return fits.merge(trials.drop_duplicates("subject")[["subject", "group", "age"]])


def test_known_effects_lie_in_their_intervals_under_the_names_of_the_formula(study):
    tests = by_effect(*study, "J ~ group * cue + age")
    truth = {"J:group[patient]": -1, "J:age": -0.02, "J:group[patient]:cue[b]": -0.6}
    truth |= {"J:cue[b]": 0.8 - 0.6 * 5 / 11, "J:cue[c]": 0, "J:group[patient]:cue[c]": 0}
    assert set(tests.index) == set(truth)
    for name, value in truth.items():
        assert tests.loc[name, "low"] < value < tests.loc[name, "high"]
        assert (tests.loc[name, "p"] < 0.01) == (value != 0)
    assert tests.loc["J:group[patient]", "at"] == "cue = a"


def test_the_tests_agree_with_scipy_and_statsmodels(study):
    trials, fits = study
    people = with_people(fits, trials)
    alone = by_effect(trials, fits, "J ~ cue").loc["J:cue[c]"]
    expected = ttest_1samp(fits["J:cue[c]"], 0)
    assert alone[["t", "df", "p"]].tolist() == pytest.approx([expected[0], 10, expected[1]])
    assert alone[["low", "high"]].tolist() == pytest.approx(expected.confidence_interval())

    tests = by_effect(trials, fits, "J ~ cue * group + age")
    controls, patients = (own["J:cue[b]"] for _, own in people.groupby("group"))
    welch = ttest_ind(patients, controls, equal_var=False)
    assert tests.loc["J:cue[b]:group[patient]", "t"] == pytest.approx(welch.statistic)
    model = smf.ols("np.log(J2 * J4) ~ group + age", people).fit(cov_type="HC2")
    between = tests.loc[["J:group[patient]", "J:age"]]
    np.testing.assert_allclose(between["estimate"], model.params[1:] / 2)
    np.testing.assert_allclose(between["se"], model.bse[1:] / 2)


def test_a_small_group_that_varies_more_is_covered_at_the_nominal_rate():
    rng, is_patient = np.random.default_rng(0), np.arange(26) < 6
    design = np.column_stack([np.ones(26), is_patient])
    p = [t_tests(rng.normal(0, 1 + 2 * is_patient), design)[1]["p"] for _ in range(2000)]
    assert np.mean(np.less(p, 0.05)) == pytest.approx(0.05, abs=0.015)


def omnibus(trials, fits, formula):
    return effects_of(trials, fits, [formula], FITTING)["omnibus_tests"].set_index("effect")


def test_three_levels_are_tested_at_once_whichever_is_the_reference(study):
    trials, fits = study
    (test,) = omnibus(trials, fits, "J ~ cue + age").itertuples()
    expected = multivariate.test_mvmean(fits[["J:cue[b]", "J:cue[c]"]])
    assert test.Index == "J:cue"
    assert [test.F, test.df1, test.df2] == pytest.approx([expected.statistic, *expected.df])

    sites = trials.assign(site=(trials["subject"].astype(int) % 3).map(dict(enumerate("xyz"))))
    one, other = (omnibus(sites, fits, f"J ~ cue * C(site, {first})") for first in "xz")
    assert one["df1"].to_dict() == {"J:cue": 2, "J:cue:site": 4, "J:site": 2}
    np.testing.assert_allclose(one[["F", "df2"]], other[["F", "df2"]])
    assert one["p"].lt(0.01).tolist() == [True, False, False]


@pytest.mark.parametrize(("measures", "spreads"), [(2, [1, 1, 1]), (1, [2, 1.5, 1])])
def test_a_joint_test_of_unequal_groups_keeps_its_level(measures, spreads):
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [8, 12, 16])
    design = np.column_stack([np.ones(36), group == 1, group == 2])
    samples = rng.normal(0, np.take(spreads, group), (1000, measures, 36)).cumsum(axis=1)
    p = [joint_test(each.T, design, [1, 2])["p"] for each in samples]
    assert np.mean(np.less(p, 0.05)) == pytest.approx(0.05, abs=0.02)
    single = t_tests(samples[0, 0], design)[1]["p"]
    assert joint_test(samples[0, :1].T, design, [1])["p"] == pytest.approx(single)


def test_a_group_of_one_gets_an_estimate_and_no_test(study):
    trials, fits = study
    lone = trials.assign(group=np.where(trials["subject"] == "1", "patient", "control"))
    row = by_effect(lone, fits, "J ~ group").loc["J:group[patient]"]
    assert np.isfinite(row["estimate"])
    assert np.isnan(row["p"])
    assert "too few" in row["problem"]


def test_a_subject_who_lacks_a_factor_is_left_out(study):
    trials, fits = study
    partial = trials.query("subject != '1' or cue == 'b'")
    assert set(by_effect(partial, fits, "J ~ cue + age")["n_subjects"]) == {10}


def test_a_lone_subject_gets_a_profile_interval(study):
    mine = study[0].query("subject == '1'")
    fit = sf.fit(mine, "optimal", formulas="J ~ cue")
    tables = effects_of(mine, sf.fits_table([fit]), ["J ~ cue + age"], FITTING)
    row = tables["effects"].set_index("effect").loc["J:cue[b]"]
    gain = fit.log_likelihood - sf.fit(mine, "optimal").log_likelihood
    assert tables["omnibus_tests"]["p"].item() == pytest.approx(np.exp(-gain), rel=0.01)
    assert row["low"] < fit.params["J:cue[b]"] < row["high"]
    assert (row["p"] < 0.05) == (not row["low"] < 0 < row["high"])


def accuracies(trials, *columns):
    correct = trials.assign(value=(trials["response"] == trials["target_location"]).astype(float))
    return correct.groupby(["subject", *columns], as_index=False)["value"].mean()


def anovas_of(trials, formula):
    table = mixed_anovas(trials, [formula])["effect_anovas"]
    return table.query("measure == 'accuracy'").set_index("effect")


def test_factors_within_subjects_agree_with_statsmodels(study):
    cells = accuracies(study[0], "cue", "load")
    expected = AnovaRM(cells, "value", "subject", ["cue", "load"]).fit().anova_table
    found = anovas_of(study[0], "J ~ cue * load")[["F", "df1", "df2", "p_uncorrected"]]
    np.testing.assert_allclose(found.loc[["cue", "load", "cue × load"]], expected)


def test_a_mixed_analysis_of_covariance_agrees_with_statsmodels(study):
    """Within subjects, a regression with a term for each subject; between, one of their means."""
    cells = accuracies(study[0], "cue", "group", "age")
    cells["age"] -= cells["age"].mean()
    found = anovas_of(study[0], "J ~ cue * group + age")
    means = cells.groupby(["subject", "group", "age"], as_index=False)["value"].mean()
    between = anova_lm(smf.ols("value ~ C(group, Sum) + age", means).fit(), typ=3)
    np.testing.assert_allclose(found.loc[["group", "age"], "F"], between["F"][1:3])

    cells["sign"] = np.where(cells["group"] == "control", 1.0, -1.0)
    levels = pd.get_dummies(cells["cue"], dtype=float)
    cells[["x", "y"]] = levels[["a", "b"]].sub(levels["c"], axis=0)
    within = smf.ols("value ~ subject + x + y + (x + y):(sign + age)", cells).fit()
    for effect, end in [("cue", ""), ("cue × group", ":sign"), ("cue × age", ":age")]:
        test = within.f_test(f"x{end} = 0, y{end} = 0")
        expected = [test.fvalue, test.df_num, test.df_denom, test.pvalue]
        assert found.loc[effect, ["F", "df1", "df2", "p_uncorrected"]].tolist() == pytest.approx(
            expected
        )
