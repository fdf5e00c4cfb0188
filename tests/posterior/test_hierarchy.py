"""What the hierarchical model makes of formulas, conditions, priors and bad input."""

import numpy as np
import pytest
from scipy import stats

import searchfit as sf
from searchfit.posterior.hierarchy import Hierarchy


@pytest.mark.parametrize(
    ("formula", "varying", "between"),
    [
        ("J ~ cue + age", ["J:cue"], ["J:age"]),
        ("J ~ cue * group", ["J:cue"], ["J:group[patient]", "J:cue:group[patient]"]),
        ("J ~ cue:age", ["J:cue:age"], []),
        ("J ~ cue + trial + age", ["J:cue", "J:trial"], ["J:age"]),
        ("J ~ group * C(set_size)", [], ["J:group[patient]", "J:group[patient]:set_size[4]"]),
    ],
)
def test_subjects_at_the_populations_means_are_the_formulas_observer(
    shown, formula, varying, between
):
    """A subject's likelihood is that of the plain formula, with the centring undone."""
    hierarchy = Hierarchy(shown, "optimal", formulas=formula)
    assert hierarchy.names == ["J2", "J4", "tau", *varying]
    assert [each.parameter.name for each in hierarchy.between] == between

    effects = [0.2 * each.unit for each in hierarchy.coefficients[3:]]
    coefficients = np.array([2.5, 2.0, 1.5, *effects])
    values = hierarchy.design @ coefficients
    size = len(hierarchy.names)
    np.testing.assert_allclose(values.mean(axis=0), coefficients[:size])

    (params,) = hierarchy.params_of_each(coefficients[None, :size])
    for effect, value in zip(hierarchy.between, coefficients[size:], strict=True):
        params[effect.parameter.name] = value
        for name, weights in effect.weights.items():
            shift = value * weights.mean()
            params[name] = params[name] - shift if ":" in name else params[name] / np.exp(shift)
    for subject in (0, 5):
        plain = hierarchy.likelihoods[subject](params)
        assert hierarchy.log_likelihood(subject, values[subject]) == pytest.approx(plain, abs=1e-3)


def test_where_a_numbers_zero_lies_changes_no_likelihood(shown):
    near, far = (
        Hierarchy(shown.assign(x=shown["cue"] + start), "optimal", formulas="J ~ x")
        for start in (1, 30)
    )
    values = np.array([2.5, 2.0, 1.5, 0.8])
    assert far.log_likelihood(0, values) == pytest.approx(near.log_likelihood(0, values))
    assert "extrapolated" in far.notes[-1]


def test_subjects_of_one_name_in_two_experiments_are_two(shown):
    number = shown["subject"].astype(int)
    twice = shown.assign(experiment=np.where(number > 3, "b", "a"), subject=number % 3)
    hierarchy = Hierarchy(twice, "optimal")
    assert hierarchy.labels == ["a/0", "a/1", "a/2", "b/0", "b/1", "b/2"]
    assert "one population" in hierarchy.notes[-1]


def test_conditions_are_pooled_only_when_asked(shown):
    trials = shown.assign(condition=np.where(shown["trial"] % 4 < 2, "a", "b"))
    apart = Hierarchy(trials, "optimal", formulas="J ~ cue")
    assert apart.effects.texts == ("J ~ cue + condition", "tau ~ condition")
    assert "allowed to differ" in apart.notes[-1]
    pooled = Hierarchy(trials, "optimal", pool_conditions=True)
    assert pooled.notes[-1] == "The conditions share J2, J4, tau."
    # Here the cue is the condition under another name.
    named = Hierarchy(shown.assign(condition=shown["cue"]), "optimal", formulas="J ~ cue")
    assert named.notes[-1] == "The conditions share tau."


def test_priors_hold_95_percent_in_the_ranges_given(shown):
    given = {"J": (1, 100), "J4": [2, 8], "lapse": (0.01, 0.1), "J:cue": (-1, 3), "sd(tau)": 0.7}
    priors = Hierarchy(shown, "optimal+lapse", formulas="J ~ cue", priors=given).priors
    low, high = stats.norm.interval(0.95, priors.centres, priors.deviations)
    np.testing.assert_allclose(np.exp([low[:3], high[:3]]), [[1, 2, 0.01], [100, 8, 1000]])
    np.testing.assert_allclose(stats.logistic.cdf([low[3], high[3]]), [0.01, 0.1])
    np.testing.assert_allclose([low[4], high[4]], [-1, 3])
    assert 2 * stats.t.cdf(0.7, 2, scale=priors.spread_scales[2]) - 1 == pytest.approx(0.95)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": {"tua": (1, 2)}}, "Did you mean 'tau'"),
        ({"priors": {"J": (0, 10)}}, "both above 0"),
        ({"priors": {"J": 3}}, "a lower and a higher"),
        ({"priors": {"sd(J)": (0, 1)}}, "one positive number"),
        ({"priors": {"sd(J2)": 1}}, r"Give it as sd\(J\)"),
        ({"priors": {"J:cue": (-1, 1)}}, "There is a prior for J:cue"),
        ({"formulas": "tau ~ age", "fixed": {"tau": 3}}, "tau is fixed for all subjects"),
        ({"formulas": "J ~ age", "bounds": {"J:age": (0, 1)}}, "Give it a prior"),
        ({"fixed": {"J": 3, "tau": 3}}, "nothing to sample"),
        ({"chains": 1}, "chains is 1"),
        ({"seed": -1}, "seed is -1"),
        ({"cores": 0}, "cores is 0"),
    ],
)
def test_bad_arguments_are_named(shown, options, message):
    with pytest.raises(sf.InputError, match=message):
        sf.sample(shown, "optimal", **options)


def test_trials_pass_the_gate_and_need_several_subjects(shown):
    with pytest.raises(sf.InputError, match="one subject"):
        sf.sample(shown.query("subject == '1'"), "optimal")
    detection = sf.example_trials().query("task == 'detection'")
    reversed_keys = detection.assign(response=1 - detection["response"])
    with pytest.raises(sf.InputError, match="reversed_keys"):
        sf.sample(reversed_keys, "optimal")
    assert "as meant" in Hierarchy(reversed_keys, "optimal", as_meant="reversed_keys").notes[0]
