import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import chi2

import searchfit as sf

DROP = chi2.ppf(0.95, 1) / 2


def profile(trials, model, name, value):
    """By the global search, and by a simplex that starts at lower precisions."""
    held = sf.fit(trials, model, fixed={name: value})
    likelihood, free = sf.Likelihood(trials, model), list(held.bounds)
    start = [held.params[key] * (0.65 if key == "J2" else 1) for key in free]
    simplex = minimize(
        lambda x: -likelihood(held.params | dict(zip(free, x, strict=True))),
        np.clip(start, *np.transpose(list(held.bounds.values()))),
        method="Nelder-Mead",
        bounds=list(held.bounds.values()),
        options={"maxfev": 200},
    )
    return max(held.log_likelihood, -simplex.fun)


@pytest.mark.parametrize(
    ("task", "model"),
    [("localization", "optimal"), ("localization", "optimal+lapse"), ("detection", "optimal")],
)
def test_a_global_fit_held_at_an_end_loses_half_the_chi_square_quantile(study, task, model):
    trials = study(task, 150)
    fit = sf.fit(trials, model)
    for row in sf.intervals(trials, fit).itertuples():
        assert row.low <= row.estimate <= row.high
        for end, is_open in [(row.low, row.open_below), (row.high, row.open_above)]:
            loss = fit.log_likelihood - profile(trials, model, row.parameter, end)
            assert loss < DROP + 0.03
            assert is_open or loss > DROP - 0.06


def test_an_interval_spans_the_steps_that_part_two_hills(study):
    trials = sf.simulate(
        study("detection", 100, (3, 4)),
        "optimal",
        {"J3": 6.0, "J4": 4.0, "tau": 40.0, "p_present": 0.6},
        seed=2,
    )
    fit = sf.fit(trials, "optimal")
    row = sf.intervals(trials, fit).set_index("parameter").loc["p_present"]
    grid = [0.51 + 0.02 * step for step in range(10)]
    heights = [sf.fit(trials, "optimal", fixed={"p_present": p}).log_likelihood for p in grid]
    inside = [p for p, h in zip(grid, heights, strict=True) if h > fit.log_likelihood - 1.92]
    assert min(inside) < 4 / 7 < max(inside)
    assert row["low"] <= min(inside) < row["low"] + 0.02
    assert row["high"] - 0.02 < max(inside) <= row["high"]


def test_bounds_end_an_interval_and_fixed_parameters_have_none(study):
    trials = study("localization")
    free = sf.fit(trials, "optimal", fixed={"tau": 10})
    bound = 1.05 * free.params["J2"]
    fit = sf.fit(trials, "optimal", fixed={"tau": 10}, bounds={"J2": (bound, 1000)})
    table = sf.intervals(trials, fit).set_index("parameter")
    assert table.index.tolist() == ["J2", "J4"]
    assert table.loc["J2", "low"] == pytest.approx(bound)
    assert table["open_below"].tolist() == [True, False]
    assert not table["open_above"].any()


def test_a_lower_level_gives_an_interval_within(study):
    trials = study("localization", 300)
    fit = sf.fit(trials, "optimal")
    narrow, wide = sf.intervals(trials, fit, 0.68), sf.intervals(trials, fit)
    assert (wide["low"] < narrow["low"]).all()
    assert (narrow["high"] < wide["high"]).all()


def test_other_trials_and_percentages_are_refused(study):
    trials = study("localization")
    fit = sf.fit(trials, "optimal")
    for other in (study("localization", seed=2), study("joint")):
        with pytest.raises(sf.InputError, match="not the 200 localization trials"):
            sf.intervals(other, fit)
    with pytest.raises(sf.InputError, match="level is 95"):
        sf.intervals(trials, fit, 95)


def test_a_fit_with_nothing_free_has_no_intervals(study):
    trials = study("detection", 20)
    fit = sf.fit(trials, "optimal", fixed={"J": 5, "tau": 3, "p_present": 0.5})
    assert sf.intervals(trials, fit).empty
