"""The general engine against the exact one and plain simulation, and the search on it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import searchfit as sf
from searchfit.engines import likelihood
from searchfit.engines.general.draws import deviates, noise
from searchfit.engines.general.engine import General
from searchfit.observer.generative import response_frequencies
from searchfit.observer.precision import concentration

PARAMS = {
    **{"J3": 9.0, "tau": 12.0, "p_present": 0.55, "lapse": 0.1, "beta": 1.0, "rho3": 0.4},
    **{"alpha_detection": 2.0, "alpha_localization": 0.7, "swap_up": 0.2, "swap_down": 0.05},
    **{"swap_reach": 0.3, "swap_growth": 1.0},
}


def values_for(trials, model, **others):
    parameters = sf.Likelihood(trials.assign(response=1), model).parameters
    return {each.name: (PARAMS | others)[each.name] for each in parameters}


def alike(shown, spread=1.0):
    """The same displays, with one distractor value on each."""
    items = shown.filter(like="stim_")
    angle = np.random.default_rng(0).uniform(-90, 90, len(shown)) * spread
    is_target = shown[["target_location"]].to_numpy() == np.arange(1, items.shape[1] + 1)
    shown[items.columns] = shown[["target_deg"]].to_numpy() + ~is_target * angle[:, None]
    return shown.assign(distractors="shared")


@pytest.mark.parametrize(("mean", "scale"), [(0.5, 40), (3, 3), (900, 0.02), (2, 0), (1, 1000)])
def test_draws_have_the_quantiles_that_they_stand_for(mean, scale):
    drawn = deviates(1, 256)
    errors, kappas = noise(drawn, np.array([[mean]], float), np.array([scale], float), False)
    of_error, of_precision = stats.norm.cdf(drawn[:, 0])
    precision = stats.gamma.ppf(of_precision, mean / scale, scale=scale) if scale else mean
    np.testing.assert_allclose(kappas.ravel(), concentration(precision), rtol=0.01, atol=1e-3)
    np.testing.assert_allclose(stats.vonmises.cdf(errors, kappas).ravel(), of_error, atol=5e-4)


@pytest.mark.parametrize(
    ("task", "model", "others"),
    [
        ("detection", "optimal", {}),
        ("detection", "optimal", {"J3": 1, "tau": 300, "p_present": 0.5}),
        ("detection", "optimal+noise+lapse+oblique", {}),
        ("detection", "min_distance+equal", {}),
        ("localization", "optimal", {"J3": 0.02, "tau": 5}),
        ("localization", "optimal+noise+lapse+swap", {}),
    ],
)
def test_it_agrees_with_the_exact_engine(displays, task, model, others):
    params = values_for(displays(task, [3], 8), model, **others)
    trials = sf.simulate(displays(task, [3], 8), model, params, seed=0)
    np.testing.assert_allclose(
        sf.Likelihood(trials, model, engine=General).response_probabilities(params),
        sf.Likelihood(trials, model).response_probabilities(params),
        atol=0.005,
    )


def test_parameters_can_differ_on_every_trial(displays):
    options = {"model": "optimal+lapse", "formulas": ["J ~ cue", "p_present ~ cue", "lapse ~ cue"]}
    shown = displays("detection", [3], 12).assign(cue=np.linspace(-1, 1, 12))
    params = values_for(shown, "optimal+lapse") | {"J:cue": 1, "p_present:cue": 1, "lapse:cue": 1}
    trials = sf.simulate(shown, params=params, seed=0, **options)
    np.testing.assert_allclose(
        sf.Likelihood(trials, engine=General, **options).probabilities(params),
        sf.Likelihood(trials, **options).probabilities(params),
        atol=0.005,
    )


@pytest.mark.parametrize("task", ["detection", "localization"])
def test_the_grid_of_a_shared_distractor_agrees_with_simulation(displays, task):
    shown = alike(displays(task, [3], 4), spread=0.3)
    params = values_for(shown, "optimal")
    trials = sf.simulate(shown, "optimal", params, seed=0)
    np.testing.assert_allclose(
        sf.Likelihood(trials, "optimal").response_probabilities(params),
        response_frequencies(trials, "optimal", params, draws=150_000),
        atol=0.005,
    )


@pytest.mark.parametrize("scale", ["circular", "linear"])
def test_categorization_agrees_with_simulation(scale):
    shown = pd.DataFrame({"target_deg": [-6, 3], "distractor_deg": [-15, -9], "set_size": 2})
    shown = shown.assign(subject="1", task="categorization", distractors="shared", response=1)
    shown = shown.assign(reference_deg=0, target_kappa=0)
    if scale == "linear":
        shown = shown.assign(feature_scale=scale, feature_min=-20, feature_max=30)
    params = {"J2": 9, "tau": 12, "p_above": 0.55}
    np.testing.assert_allclose(
        sf.Likelihood(shown, "optimal").response_probabilities(params),
        response_frequencies(shown, "optimal", params, draws=100_000),
        atol=0.005,
    )


def test_a_probability_depends_on_no_other_trial_nor_on_what_was_asked_before(displays):
    shown = displays("detection", [3], 12)
    params = values_for(shown, "optimal")
    for each in (shown, alike(shown.copy())):
        trials = sf.simulate(each, "optimal", params, seed=0)
        whole = sf.Likelihood(trials, "optimal", engine=General)
        whole(params | {"tau": 3})
        backwards = sf.Likelihood(trials.iloc[::-1], "optimal", engine=General)
        assert backwards(params) == whole(params)
        assert backwards.with_draws(64)(params) == whole.with_draws(64)(params)
        some = sf.Likelihood(trials.head(5), "optimal", engine=General)
        assert some.probabilities(params) == pytest.approx(whole.probabilities(params)[:5])


def test_the_reported_error_is_of_the_size_of_the_true_one(displays):
    params = values_for(displays("detection", [3], 60), "optimal")
    trials = sf.simulate(displays("detection", [3], 60), "optimal", params, seed=0)
    general, exact = (sf.Likelihood(trials, "optimal", **e) for e in ({"engine": General}, {}))
    error = general.error(params)
    worst = np.abs(general.probabilities(params) - exact.probabilities(params)).max()
    assert worst / 3 < error.probability < 3 * worst
    assert abs(general(params) - exact(params)) / 3 < error.log_likelihood < 0.1


def test_a_fit_is_no_worse_than_that_of_a_model_that_it_contains(displays, monkeypatch):
    monkeypatch.setattr(likelihood, "ENGINES", [General])
    params = {"J1": 9, "rho1": 0.5}
    trials = sf.simulate(displays("detection", [1], 100), "min_distance+equal", params, seed=0)
    inner, outer = (sf.fit(trials, f"min_distance+equal{more}") for more in ("", "+lapse"))
    assert outer.log_likelihood >= inner.log_likelihood


def test_a_fit_and_its_intervals_match_those_of_the_exact_engine(displays, monkeypatch):
    model, params = "optimal+constant", {"J": 9, "tau": 6, "p_present": 0.56}
    trials = sf.simulate(displays("detection", [2], 400), model, params, seed=1)
    exact, best = sf.Likelihood(trials, model), sf.fit(trials, model, fixed={"tau": 6})
    ends = sf.intervals(trials, best)[["low", "high"]]

    monkeypatch.setattr(likelihood, "ENGINES", [General])
    fit = sf.fit(trials, model, fixed={"tau": 6})
    assert exact(fit.params) > best.log_likelihood - 0.1
    assert fit.log_likelihood == sf.Likelihood(trials, model)(fit.params)
    assert sf.Fit.from_json(fit.to_json()).error == fit.error != best.error
    assert sf.fits_table([best, fit])["log_likelihood_error"].gt(0).tolist() == [False, True]
    pd.testing.assert_frame_equal(sf.intervals(trials, fit)[["low", "high"]], ends, rtol=0.05)


def test_the_interval_of_a_value_at_a_far_zero_matches_the_exact_engines(displays, monkeypatch):
    shown = displays("localization", [2], 600).assign(contrast=np.resize([3, 4, 5], 600))
    options, model = {"formulas": "J ~ contrast", "fixed": {"tau": 6}}, "optimal+constant"
    trials = sf.simulate(shown, model, {"J": 9, "tau": 6}, seed=1)
    exact = sf.intervals(trials, sf.fit(trials, model, **options)).set_index("parameter")

    monkeypatch.setattr(likelihood, "ENGINES", [General])
    rough = sf.intervals(trials, sf.fit(trials, model, **options)).set_index("parameter")
    ends, expected = (np.log(each.loc["J", ["low", "high"]].tolist()) for each in (rough, exact))
    np.testing.assert_allclose(ends, expected, atol=0.05 * np.ptp(expected))
