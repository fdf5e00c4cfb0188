"""The audit on the human data. The authors' fits stand in for ours, so nothing is fitted here."""

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.observer.generative import response_frequencies
from searchfit.papers.mihali_ma.audit.figures import comparison_rows
from searchfit.papers.mihali_ma.audit.fits import SHARED, fit_audit, shared_log_likelihood
from searchfit.papers.mihali_ma.audit.recipes import rescored, sampling_sd
from searchfit.papers.mihali_ma.audit.rows import agrees
from searchfit.papers.mihali_ma.audit.tests import anova_rows
from searchfit.papers.mihali_ma.audit.ties import simulate_ties
from searchfit.tables import read_table


@pytest.fixture(scope="module")
def audit(audited):
    return {name: table.sort_index() for name, table in audited.tables.items()}


@pytest.fixture(scope="module")
def reference(reference_dir):
    return pd.read_csv(
        reference_dir / "printed_values.csv", dtype={"printed_value": str, "printed_p": str}
    )


@pytest.fixture(scope="module")
def rows(audit, reference):
    return audit["reproduction"].merge(
        reference, on="id", suffixes=("", "_reference"), validate="1:1"
    )


def noted(rows, pattern):
    """The numbers that the reference gives in its notes."""
    return rows["note_reference"].str.extract(pattern).to_numpy(dtype=float)


def test_every_printed_value_has_its_row(audit, reference, rows):
    assert sorted(audit["reproduction"]["id"]) == sorted(reference["id"])
    assert list(rows["printed"]) == list(rows["printed_value"].fillna(""))
    assert list(rows["printed_p"]) == list(rows["printed_p_reference"].fillna(""))


@pytest.mark.parametrize(
    ("kind", "count", "column", "tolerance"),
    [
        ("anova", 33, "as_published", 0.01),
        ("t_test", 6, "as_published", 0.001),
        ("error_ranks", 12, "as_published", 0),
        ("factor_importance", 96, "as_published", 0.5),
        ("model_comparison", 24, "as_published", 0.5),
        ("correlation", 30, "corrected", 0.01),
        ("design", 16, "as_published", 0.001),
    ],
)
def test_values_agree_with_the_independent_recomputation(rows, kind, count, column, tolerance):
    own = rows[rows["kind"] == kind]
    assert len(own) == count
    np.testing.assert_allclose(own[column], own["recomputed_value"], rtol=0, atol=tolerance)


def test_repeated_measures_agree_with_the_recomputation(rows):
    own = rows.query("kind == 'anova'")
    f, p = noted(own, r"repeated measures: F\(.*?\)=([\d.]+),.* p=([\d.e-]+)").T
    np.testing.assert_allclose(own["method_only"], f, rtol=0, atol=0.006)
    np.testing.assert_allclose(own["method_only_p"], p, rtol=0.006)


def test_intervals_and_main_effects_agree_with_the_recomputation(rows):
    own = rows.query("kind in ['factor_importance', 'model_comparison']")
    intervals = noted(own, r"bootstrap interval \[(-?\d+), (-?\d+)\]")
    np.testing.assert_allclose(own[["as_published_low", "as_published_high"]], intervals, atol=2.5)
    own, pattern = own.query("kind == 'factor_importance'"), r"main effects only: (-?[\d.]+)"
    ours = own["note"].str.extract(pattern).to_numpy(dtype=float)
    np.testing.assert_allclose(ours, noted(own, pattern), rtol=0, atol=0.5)


def test_verdicts_agree_with_the_reference(rows):
    own = rows.query("match != 'not printed' and reproducible != 'needs-fit'")
    sound = own["verdict"].str.fullmatch(r"reproduced(;.*)?")
    assert list(sound) == list(own["reproducible"] == "yes")
    assert (own.query("kind == 'correlation'")["match"] == "reproduced").sum() == 29


def test_ties_to_the_first_slot_explain_the_flattered_fits(audit):
    ties = audit["tie_breaking"]
    assert list(ties["subject"] + ties["condition"] + ties["task"]) == [
        "2memorylocalization",
        "2memoryjoint",
    ]
    np.testing.assert_allclose(ties["stored"] - ties["rescored"], [27, 20], atol=0.6)
    np.testing.assert_allclose(ties["first_slot"], ties["stored"], atol=3)
    np.testing.assert_allclose(ties["shared"], ties["rescored"], atol=3)


def test_findings(audit):
    value = audit["audit_findings"].set_index("name")["value"]
    assert (value["n_model_2_worse_stored"], value["n_j6_on_bound_published"]) == (14, 21)
    assert value["model_2_deficit_rescored"] < 2 < 18 < value["model_2_deficit_stored"]
    assert value["n_errors_below_target"] > 1.4 * value["n_errors_above_target"]
    assert value["correct_only_shift"] == pytest.approx(0.04, abs=0.005)
    assert 0 < value["lost_trials_shift"] < 0.015


def test_verdicts_follow_our_fits(audit, published_fits):
    theirs = published_fits.query("model == 'optimal'")
    ours = theirs.copy()
    ours.loc[ours["condition"] == "memory", ["J2", "J3", "J4", "J6"]] *= 100
    changed = {row.id: row for row in anova_rows(audit["curves_as_published"], theirs, ours)}
    row = changed["anova2_e1_detection_logJ_condition"]
    assert (row.match, row.conclusion) == (True, False)
    assert "higher in memory" in row.note

    comparison = audit["model_comparison_audit"].copy()
    comparison.loc[comparison["source"] == "ours", "low"] = 1
    assert sum(row.conclusion for row in comparison_rows(comparison)) == 8


def test_sampling_scatter_agrees_with_repeated_simulation(make_trials):
    trials, params = make_trials(2, n=30), {"J2": 8, "tau": 4}
    estimates = [
        np.log(frequencies[np.arange(30), trials["response"]]).sum()
        for frequencies in (
            response_frequencies(trials, "optimal", params, seed=s) for s in range(60)
        )
    ]
    scatter = sampling_sd(sf.Likelihood(trials, "optimal").probabilities(params))
    assert scatter == pytest.approx(np.std(estimates), rel=0.3)


@pytest.mark.parametrize(
    ("printed", "value", "expected"),
    [
        ("49.8", 49.86, True),
        ("137.3", 137.17, False),
        ("2.84e-18", 2.86e-18, False),
        ("4", 5, False),
    ],
)
def test_agreement_is_to_the_last_printed_digit(printed, value, expected):
    assert agrees(printed, value) == expected


def test_without_ties_the_two_rules_are_one(make_trials):
    simulated = simulate_ties(make_trials(4, n=20), {"J4": 20, "tau": 2}, draws=200)
    assert not simulated["tied"].any()
    assert list(simulated["first_slot"]) == list(simulated["shared"])


def test_both_sets_of_parameters_are_scored_by_one_likelihood(human_trials, published_fits):
    theirs = published_fits.iloc[:2]
    ours = theirs.assign(J2=[0.1, theirs["J2"].iloc[1]]).iloc[::-1]
    table = fit_audit(human_trials, rescored(human_trials, theirs), ours)
    assert table["gain"].iloc[0] < -10
    assert table["gain"].iloc[1] == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(table["rescored"], table["stored"], atol=1)


def test_a_shared_noise_is_model_2_with_equal_alphas(make_trials):
    trials = make_trials(3, ["detection", "localization"], n=100)
    params = {"J3": 5, "tau": 4, "p_present": 0.45}
    both = params | {"alpha_detection": 2, "alpha_localization": 2}
    start = sf.Likelihood(trials, "optimal+noise")(both)
    assert sf.Likelihood(trials, SHARED)(params | {"alpha": 2}) == pytest.approx(start)
    free = sf.fit(trials, "optimal+noise").log_likelihood
    assert start < shared_log_likelihood(trials, both) <= free + 0.05


def test_the_authors_binning_gives_their_stored_curves(audit, reference_dir):
    stored = read_table(reference_dir / "binned_curves.csv")
    ours = audit["curves_as_published"].query("experiment == '1'")
    keys = ["experiment", "subject", "task", "condition", "set_size", "binned_by", "bin", "measure"]
    both = ours.merge(stored, on=keys, validate="1:1")
    assert len(both) == len(ours) == len(stored)
    for column in ("bin_low", "bin_high", "n_trials", "value"):
        np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], rtol=0, atol=1e-6)
