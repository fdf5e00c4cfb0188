from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import circmean, circvar

import searchfit as sf
from searchfit.stats.bins import min_td_edges
from searchfit.stats.curves import binned_curves

KEYS = ["experiment", "subject", "task", "condition", "set_size", "binned_by", "bin", "measure"]


def one_display(items, target_location, response, target=0.0):
    slots = {f"stim_{slot}_deg": [item] for slot, item in enumerate(items, start=1)}
    return pd.DataFrame(slots).assign(
        subject="a",
        task="localization",
        target_deg=target,
        target_location=target_location,
        response=response,
    )


def test_statistics_of_a_display_worked_by_hand():
    # From a target at 80°, the distractors lie at +20° (across the wrap) and −40°.
    row = sf.trial_statistics(one_display([-80, np.nan, 80, 40], 3, 4, target=80)).iloc[0]
    assert row["min_td_deg"] == pytest.approx(20)
    assert row["td_mean_deg"] == pytest.approx(10)
    assert row["distractor_variance"] == pytest.approx(0.5)
    assert (row["correct"], row["response_rank"]) == (0, 2)


@given(st.lists(st.floats(1, 80), min_size=1, max_size=31), st.floats(-90, 90))
def test_statistics_agree_with_scipy_whatever_the_target(distractors, target):
    items = np.array([0, *distractors]) + target
    row = sf.trial_statistics(one_display(items, 1, 1, target)).iloc[0]
    assert row["min_td_deg"] == pytest.approx(min(distractors))
    assert row["td_mean_deg"] == pytest.approx(circmean(distractors, high=180))
    assert row["distractor_variance"] == pytest.approx(circvar(distractors, high=180), abs=1e-9)
    assert row["response_rank"] == 0


def test_distractors_that_cancel_have_no_mean_and_no_point():
    trials = one_display([0, 45, -45], 1, 2)
    assert np.isnan(sf.trial_statistics(trials)["td_mean_deg"].iloc[0])
    assert "td_mean" not in set(sf.curves(trials)["binned_by"])


def test_equally_near_distractors_take_different_ranks():
    trials = pd.concat([one_display([0, 30, 30], 1, response) for response in (2, 3)])
    assert list(sf.trial_statistics(trials)["response_rank"]) == [1, 2]


def test_analytic_bin_centres():
    edges = min_td_edges(5)
    centres = [1.61, 5.12, 9.33, 14.70, 22.43, 58.55]
    np.testing.assert_allclose((edges[1:] + edges[:-1]) / 2, centres, atol=0.005)


@pytest.mark.parametrize("kappas", [[0], [1.5], [40], [0, 8]])
def test_analytic_bins_fill_evenly_under_each_distractor_distribution(make_trials, kappas):
    trials = pd.concat([make_trials([4], "detection", 24_000, kappa) for kappa in kappas])
    points = sf.curves(trials).query("binned_by == 'min_td'")
    for _, own in points.groupby("measure"):
        np.testing.assert_allclose(own["n_trials"] / own["n_trials"].sum(), [1 / 6] * 6, atol=0.012)


@pytest.mark.parametrize(("kappa", "undeclared"), [(8, []), (1, ["distractor_kappa"])])
def test_clustered_distractors_are_drawn_where_their_trials_lie(make_trials, kappa, undeclared):
    assert "bin_mean" not in sf.curves(make_trials([4], "localization", 600))
    trials = make_trials([4], "localization", 600, kappa=kappa).drop(columns=undeclared)
    curves, nearest = sf.curves(trials), sf.trial_statistics(trials)["min_td_deg"]
    last = curves.query("binned_by == 'min_td' and measure == 'accuracy'").iloc[-1]
    assert last["bin_high"] == 90
    assert last["bin_mean"] == pytest.approx(nearest[nearest >= last["bin_low"]].mean())
    assert max(sf.plot_curves(curves).lines[-1].get_xdata()) == pytest.approx(last["bin_mean"])


@given(
    st.sets(st.integers(1, 32), min_size=1, max_size=3),
    st.sampled_from(["detection", "localization"]),
    st.integers(1, 25),
    st.integers(1, 8),
)
def test_no_trial_is_lost_in_any_design(make_trials, set_sizes, task, n, bins):
    table = sf.curves(make_trials(sorted(set_sizes), task, n), bins=bins)
    assert table["value"].between(0, 1).all()
    accuracy = table.query("measure == 'accuracy'").eval("correct = value * n_trials")
    totals = accuracy.groupby(["set_size", "binned_by"])[["n_trials", "correct"]].sum()
    assert (totals["n_trials"] == n).all()
    for size, own in totals.groupby("set_size"):
        assert len(own) == {1: 1, 2: 2}.get(size, 4)
        errors = table.query("set_size == @size and binned_by == 'response_rank'")["value"].sum()
        expected = n * (1 - errors) if task == "localization" else own["correct"].iloc[0]
        np.testing.assert_allclose(own["correct"], expected, atol=1e-9)


def test_missing_response_times_are_skipped(make_trials):
    trials = make_trials([3], n=5).assign(rt_s=[0.2, np.nan, 9.0, 0.4, np.nan])
    point = sf.curves(trials).query("measure == 'median_rt' and binned_by == 'set_size'").iloc[0]
    assert (point["n_trials"], point["value"]) == (3, 0.4)


def test_predicted_curves_average_over_all_trials_whatever_was_answered(make_trials):
    trials = make_trials([4])
    filled = trials.filter(like="stim_").notna().to_numpy()
    guessing = np.column_stack([np.zeros(len(trials)), filled / 4])
    np.testing.assert_allclose(binned_curves(trials, guessing)["value"], 0.25)


@pytest.mark.parametrize("bins", [0, 2.5, "6", 10**6])
def test_a_bad_number_of_bins_is_refused(make_trials, bins):
    with pytest.raises(sf.InputError, match="bins is"):
        sf.curves(make_trials(), bins=bins)


@pytest.mark.filterwarnings("error")
def test_the_example_in_the_manual_runs():
    page = (Path(__file__).parents[2] / "docs/analyses.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    both = names["observed"].merge(names["predicted"], on=KEYS)
    assert np.corrcoef(both["value_x"], both["value_y"])[0, 1] > 0.8
    assert names["importance"].set_index("factor")["sum"].idxmax() == "min_td"
