from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.fitting.exact import refit
from searchfit.inference import planning

PARAMS = {"J2": 12.0, "J4": 6.0, "tau": 8.0}
SHAPE = {"swap_reach": 0.0, "swap_growth": 0.0}
SWAPS = {**PARAMS, **SHAPE, "swap_up": 0.2, "swap_down": 0.01}


def test_each_subject_is_recovered_from_new_answers_to_their_own_displays(study):
    trials = study("localization", 1500, subjects=2)
    fits = [sf.fit(own, "optimal", fixed={"tau": 12}) for _, own in trials.groupby("subject")]
    fits[1] = replace(fits[1], params={"J2": 2.0, "J4": 40.0, "tau": 12.0})
    table = sf.recover_parameters(trials, fits, simulations=4, thorough=False)
    assert table["subject"].tolist() == ["1", "1", "2", "2"]
    assert table["true_J4"].tolist()[2:] == [40, 40]
    assert table["J4"].nunique() == 4
    assert set(table["tau"]) == {12}
    for name in ("J2", "J4"):
        assert table[name].tolist() == pytest.approx(table[f"true_{name}"].tolist(), rel=0.25)


def test_a_plain_difference_is_not_confused_and_rows_do_not_depend_on_each_other(study):
    trials = sf.simulate(study("localization", 200), "optimal+swap", SWAPS, seed=1)
    fits = sf.fit_models(trials, ["optimal", "optimal+swap"], fixed=SHAPE, thorough=False)
    options = {"simulations": 5, "thorough": False}
    table = sf.confusion_matrix(trials, fits, **options)
    bic = table.query("criterion == 'bic'").pivot(index="true_model", columns="chosen_model")
    assert bic["share"].to_numpy().tolist() == [[1, 0], [0, 1]]
    one = sf.confusion_matrix(trials, fits, true_model="optimal+swap", **options)
    assert one.equals(table.query("true_model == 'optimal+swap'").reset_index(drop=True))


def test_fits_that_cannot_be_simulated_or_compared_are_refused(study):
    trials = study("localization", 10, subjects=2)
    fit = sf.fit(trials.query("subject == '1'"), "optimal")
    with pytest.raises(sf.InputError, match="at least two models"):
        sf.confusion_matrix(trials, [fit])
    with pytest.raises(sf.InputError, match="no trials of"):
        sf.recover_parameters(trials.query("subject == '2'"), fit)
    with pytest.raises(sf.InputError, match="list of fits"):
        sf.recover_parameters(trials, sf.fits_table([fit]))


def test_power_is_the_share_of_all_groups_of_the_simulated_subjects(study, monkeypatch):
    fits = []

    def recorded(*arguments, **options):
        fits.append(refit(*arguments, **options))
        return fits[-1]

    monkeypatch.setattr(planning, "refit", recorded)
    plan = sf.plan_study(
        study("localization", 40).drop(columns="response"),
        {"optimal": PARAMS, "optimal+swap": {**SWAPS, "swap_up": 0.1}},
        n_trials=[101],
        n_subjects=[3, 40],
        simulations=8,
        fixed={"tau": 8, **SHAPE},
        thorough=False,
    ).query("criterion == 'aic'")
    assert {fit.n_trials for pair in fits for fit in pair} == {101}
    leads = [plain.aic - swapping.aic for plain, swapping in fits[8:]]
    exact = np.mean([sum(group) >= 10 for group in product(leads, repeat=3)])
    assert 0.1 < exact < 0.9
    three = plan.query("true_model == 'optimal+swap' and n_subjects == 3")
    assert three["power"].item() == pytest.approx(exact, abs=0.03)
    many = plan.query("n_subjects == 40")
    assert many["power"].tolist() == [0.9, 0.9]
    assert many["misled"].max() < 0.01
    assert (plan["power_high"] - plan["power_low"]).min() > 0.1


def test_eight_successes_of_eight_give_the_interval_of_clopper_and_pearson(study):
    observers = {"optimal": PARAMS, "optimal+swap": {**SWAPS, "swap_up": 0.4}}
    plan = sf.plan_study(
        study("localization", 40),
        observers,
        n_trials=400,
        n_subjects=1,
        simulations=8,
        fixed={"tau": 8, **SHAPE},
        thorough=False,
    )
    (row,) = plan.query("criterion == 'aic' and true_model == 'optimal+swap'").itertuples()
    assert (row.power, row.power_high) == (0.9, 1)
    assert row.power_low == pytest.approx(0.025 ** (1 / 8), abs=0.08)


def test_the_subjects_needed_serve_whichever_model_is_true():
    powers = {
        (100, "a"): [0.2, 0.9],
        (100, "b"): [0.1, 0.7],
        (400, "a"): [0.9, 1],
        (400, "b"): [0.5, 0.8],
    }
    rows = [
        {"n_trials": trials, "true_model": model, "n_subjects": subjects, "power": power}
        for (trials, model), own in powers.items()
        for subjects, power in zip([4, 8], own, strict=True)
    ]
    plan = pd.DataFrame(rows).assign(task="detection", criterion="aic")
    plan = plan.assign(power_low=plan["power"] - 0.05, power_high=plan["power"] + 0.35)
    needed = sf.subjects_needed(plan)
    assert needed["n_subjects"].tolist() == pytest.approx([np.nan, 8], nan_ok=True)
    assert needed["n_subjects_low"].tolist() == [8, 4]
    assert needed["n_subjects_high"].isna().all()


def test_the_plan_for_a_number_of_trials_does_not_depend_on_the_others(study):
    observers = {"optimal": PARAMS, "min_distance": PARAMS}
    options = {"n_subjects": [2, 8], "simulations": 2, "thorough": False}
    both, alone = (
        sf.plan_study(study("localization", 10), observers, n_trials=sizes, **options)
        for sizes in ([40, 60], 60)
    )
    pd.testing.assert_frame_equal(both.query("n_trials == 60").reset_index(drop=True), alone)


def test_two_names_for_one_model_cannot_be_told_apart(study):
    with pytest.raises(sf.InputError, match="differ in localization"):
        sf.plan_study(study("localization", 10), {"optimal": PARAMS, "max_d": PARAMS})


def test_a_plan_takes_one_size_and_refuses_a_fit_in_place_of_parameters(study):
    trials = study("localization", 10)
    observers = {"optimal": PARAMS, "optimal+equal": {"J2": 5, "J4": 2}}
    sizes = {"n_trials": 20, "n_subjects": 3, "simulations": 2}
    plan = sf.plan_study(trials, observers, **sizes)
    assert plan[["n_trials", "n_subjects"]].to_numpy().tolist() == [[20, 3]] * 4
    with pytest.raises(sf.InputError, match=r"as in fit\.params"):
        sf.plan_study(trials, observers | {"optimal": sf.fit(trials, "optimal")}, **sizes)
