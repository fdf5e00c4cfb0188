import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import searchfit as sf
from searchfit.fitting.exact import refit
from searchfit.inference import cross_validation
from searchfit.inference.cross_validation import assign_folds


def test_it_is_the_sum_over_folds_of_separate_fits(study):
    trials = study("localization")
    fold = assign_folds(trials, 3, seed=5)
    expected = sum(
        sf.Likelihood(trials[fold == k], "optimal")(sf.fit(trials[fold != k], "optimal").params)
        for k in range(3)
    )
    row = sf.cross_validate(trials, "optimal", folds=3, seed=5).iloc[0]
    assert row["cv_log_likelihood"] == pytest.approx(expected)
    assert row["cv_deviance"] == pytest.approx(-2 * expected)
    assert expected < sf.fit(trials, "optimal").log_likelihood


def test_held_out_responses_have_no_say_in_any_fit_of_their_fold(study, monkeypatch):
    fits = []

    def recorded(*arguments, **options):
        made = refit(*arguments, **options)
        fits.extend(made)
        return made

    monkeypatch.setattr(cross_validation, "refit", recorded)
    trials = study("detection", 60)
    flipped = trials.assign(response=trials["response"] ^ (assign_folds(trials, 2, 0) == 0))
    for each in (trials, flipped):
        sf.cross_validate(each, ["optimal+lapse", "optimal"], folds=2, thorough=False)
    assert [fit.starts for fit in fits[:2]] == [fit.starts for fit in fits[4:6]]
    assert fits[2].params != fits[6].params


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 1)), min_size=6), st.integers(2, 9))
def test_folds_are_even_and_leave_every_set_size_to_train_on(rows, folds):
    trials = pd.DataFrame(rows, columns=["set_size", "target_present"], index=[7] * len(rows))
    fold = assign_folds(trials.assign(task="detection", target_location=np.nan), folds, seed=0)
    sizes = trials["set_size"].to_numpy()
    assert np.ptp(np.bincount(fold[fold >= 0], minlength=folds)) <= 1
    for size in set(sizes):
        own = fold[sizes == size]
        assert own.tolist() == [-1] or (own.min() >= 0 and len(set(own)) > 1)


def test_models_that_coincide_in_a_task_are_fitted_once(study):
    models = ["max_d", "optimal", "min_distance", "optimal+swap"]
    fits = sf.fit_models(study("localization", 30), models, fixed={"tau": 5}, thorough=False)
    assert [fit.model for fit in fits] == ["optimal", "min_distance", "optimal+swap"]
    assert {fit.params["tau"] for fit in fits} == {5}


@pytest.mark.parametrize(
    ("models", "folds", "message"), [("optimal", 1, "folds is 1"), ([], 2, "no model")]
)
def test_bad_arguments_are_refused(study, models, folds, message):
    with pytest.raises(sf.InputError, match=message):
        sf.cross_validate(study("localization", 10), models, folds=folds)
