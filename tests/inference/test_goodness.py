from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kstest

import searchfit as sf
from searchfit.inference.positions import items_past_target, position_errors

PARAMS = {"J2": 10.0, "J3": 7.0, "J4": 5.0, "tau": 10.0, "p_present": 0.55}


def test_p_is_uniform_when_the_model_is_true_and_every_data_set_is_really_refitted(study):
    displays, rows = study("localization"), []
    for seed in range(60):
        trials = sf.simulate(displays, "optimal", PARAMS, seed=seed)
        fit = sf.fit(trials, "optimal", thorough=False)
        rows.append(sf.goodness_of_fit(trials, fit, 199, seed).iloc[0])
    assert kstest([row["p"] for row in rows], "uniform").pvalue > 0.05
    excess = [row["statistic"] - row["expected"] for row in rows]
    assert abs(np.mean(excess)) < 2 * np.std(excess) / np.sqrt(len(rows))


def test_several_fits_are_tested_as_each_would_be_alone(study):
    trials = study("detection", 50)
    fits = sf.fit_models(trials, ["optimal", "min_distance"], thorough=False)
    alone = [sf.goodness_of_fit(trials, each, 99).iloc[0].tolist() for each in fits]
    assert sf.goodness_of_fit(trials, fits, 99).to_numpy().tolist() == alone


def test_an_observer_who_ignores_the_display_in_a_way_of_their_own_is_found_out(study):
    trials = study("detection", 200)
    cardinal = (trials["target_deg"] + 10) % 90 < 20
    trials["response"] = trials["response"].where(~cardinal, 0)
    assert sf.goodness_of_fit(trials, sf.fit(trials, "optimal"))["p"].item() <= 0.002


@pytest.fixture(scope="module")
def slipping(study):
    """At the largest set size alone, a third of the responses land on the next slot."""
    trials = sf.simulate(study("localization", 600, (2, 3, 4)), "optimal", PARAMS, seed=3)
    slips = (trials["set_size"] == 4) & (np.arange(len(trials)) % 3 == 0)
    return trials.assign(response=trials["response"].where(~slips, trials["response"] % 4 + 1))


def test_errors_of_position_are_found_out(slipping):
    assert sf.goodness_of_fit(slipping, sf.fit(slipping, "optimal"))["p"].item() == 0.001


def test_swaps_restore_the_precision_that_slips_had_hidden(slipping):
    precisions, errors = position_errors(slipping)
    largest = precisions.query("set_size == 4").set_index("source")
    assert largest.loc["optimal", "J"] < 0.4 * PARAMS["J4"]
    assert largest.loc["optimal+swap", "J"] == pytest.approx(PARAMS["J4"], rel=0.4)
    assert largest.loc["trend", "J"] == pytest.approx(PARAMS["J4"], rel=0.5)
    counts = errors.pivot(index="items_past", columns="source", values="count")
    crowded = slipping.query("set_size == 4")
    assert (
        counts.loc[1, "data"] == (crowded["response"] == crowded["target_location"] % 4 + 1).sum()
    )
    assert counts.loc[1, "optimal+swap"] == pytest.approx(counts.loc[1, "data"], rel=0.1)


def test_items_are_counted_round_the_ring_over_empty_slots(study):
    trials = study("localization", 20, (2, 3, 6)).query("set_size == 3")
    filled = trials.filter(like="stim_").notna().to_numpy()
    for past, own, target in zip(
        items_past_target(trials), filled, trials["target_location"], strict=True
    ):
        slots = (np.flatnonzero(own) + 1).tolist()
        assert past[np.roll(slots, -slots.index(target))].tolist() == [0, 1, -1]


@pytest.mark.parametrize(("task", "set_sizes"), [("joint", (1, 2)), ("localization", (32,))])
def test_designs_at_the_limits_give_a_probability(study, task, set_sizes):
    trials = study(task, 25, set_sizes)
    row = sf.goodness_of_fit(trials, sf.fit(trials, "optimal", thorough=False), 99).iloc[0]
    assert 0.01 < row["p"] <= 1
    assert 0 < row["expected"] < 100


def test_a_stored_fit_that_no_longer_has_its_score_is_to_be_made_again(study):
    trials = study("localization", 10)
    fit = sf.fit(trials, "optimal")
    with pytest.raises(sf.InputError, match="earlier version"):
        sf.goodness_of_fit(trials, replace(fit, log_likelihood=fit.log_likelihood + 3))
