"""A lab's own rules, as functions and as files."""

import pickle
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import i0e
from scipy.stats import multivariate_normal

import searchfit as sf
from searchfit.analyses import own_rules
from searchfit.observer.generative import response_frequencies
from searchfit.observer.plugins import load_plugins
from searchfit.observer.rules import RULES

ROOT = Path(__file__).parents[2]
PARAMS = {"J3": 9.0, "tau": 12.0}
PLUGIN = """
import searchfit as sf
{before}

@sf.rule("detection", bounds={{"level": {bounds}}})
def nearest(x, kappa, level):
    "Its own words."
    return level - abs(x).min(axis=-1)
"""


@pytest.fixture(autouse=True)
def own_rules_are_forgotten():
    before = dict(RULES)
    yield
    RULES.clear()
    RULES.update(before)


@pytest.fixture
def trials(displays):
    return sf.simulate(displays("detection", [3], 6), "min_distance", PARAMS | {"rho3": 1}, seed=0)


@pytest.fixture
def plugin(tmp_path):
    def write(before="", bounds="(0.01, 3)", name="models.py"):
        (tmp_path / name).write_text(PLUGIN.format(before=before, bounds=bounds), "utf-8")
        return tmp_path / name

    return write


def test_a_rule_reads_columns_and_gets_the_likelihood_of_the_rule_that_it_copies(trials):
    @sf.rule("detection", bounds={"level": (0.01, 3)})
    def nearest(x, kappa, level, doubled):
        return (2 * level if doubled == "yes" else level) - np.abs(x).min(axis=-1)

    trials = trials.assign(doubled=["yes", "no", "no"] * 2)
    exact = sf.Likelihood(trials, "min_distance")
    wide, narrow = (exact.probabilities(PARAMS | {"rho3": rho}) for rho in (0.8, 0.4))
    expected, params = np.where(trials["doubled"] == "yes", wide, narrow), PARAMS | {"level": 0.4}
    found = sf.Likelihood(trials, "nearest").probabilities(params)
    np.testing.assert_allclose(found, expected, atol=0.005)
    shares = response_frequencies(trials, "nearest", params, draws=10_000)
    np.testing.assert_allclose(shares[np.arange(6), trials["response"]], expected, atol=0.02)
    with pytest.raises(sf.InputError, match="doubled"):
        sf.Likelihood(trials.drop(columns="doubled"), "nearest")


def test_a_localization_rule_takes_parts_and_cannot_spoil_the_draws(displays):
    @sf.rule("localization")
    def likeliest(x, kappa):
        scores = kappa * (np.cos(x) - 1) - np.log(i0e(kappa))
        x[:], kappa[:] = 0, 0
        return scores

    params = PARAMS | {"alpha_localization": 1.0, "lapse": 0.1}
    trials = sf.simulate(displays("localization", [3], 20), "likeliest+noise+lapse", params, seed=0)
    np.testing.assert_allclose(
        sf.Likelihood(trials, "likeliest+noise+lapse").probabilities(params),
        sf.Likelihood(trials, "optimal+noise+lapse").probabilities(params),
        atol=0.005,
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda x: x[:, 7], r"raised IndexError in test_plugins.py, line \d+"),
        (lambda x: x, r"returned the shape \(\d+, 3\)"),
        (lambda x: x.sum(), r"returned the shape \(\)"),
        (lambda x: None, "returned no real numbers"),
        (lambda x: np.log(x[:, 0]), r"returned NaN for x = \[-"),
    ],
)
def test_a_faulty_rule_is_named_with_the_cause(trials, body, cause):
    @sf.rule("detection")
    def faulty(x, kappa):
        return body(x)

    with pytest.raises(sf.InputError, match=f"`faulty` {cause}"):
        sf.Likelihood(trials, "faulty")(PARAMS)
    with pytest.raises(sf.InputError, match=f"`faulty` {cause}"):
        sf.simulate(trials, "faulty", PARAMS, seed=0)


@pytest.mark.parametrize(
    ("name", "task", "bounds", "cause"),
    [
        ("optimal", "detection", {}, "built-in"),
        ("guided", "detection", {}, "built-in"),
        ("mine", "detecton", {}, "detection"),
        ("mine", "detection", {"levle": (0, 1)}, "no argument"),
        ("mine", "detection", {"tau": (0, 1)}, "already uses"),
        ("mine", "detection", {"level": (2, 1)}, "a lower and a higher"),
        ("mine", "detection", {"level": 3}, "a lower and a higher"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(name, task, bounds, cause):
    def function(x, kappa, level, tau):
        return x

    function.__name__ = name
    with pytest.raises(sf.InputError, match=f"`{name}`.*{cause}"):
        sf.rule(task, bounds)(function)


def test_a_file_is_not_run_until_its_rule_is_needed(plugin, trials):
    load_plugins([plugin(before="import no_such_library")])
    assert RULES["nearest"].text == "Its own words."
    with pytest.raises(sf.InputError, match=r"ModuleNotFoundError in models\.py, line 3"):
        sf.simulate(trials, "nearest", PARAMS | {"level": 1})


def test_a_file_whose_bounds_are_computed_is_run_and_its_rule_can_be_pickled(plugin, trials):
    load_plugins([plugin(before="import math", bounds="(0.01, math.pi)")])
    answers = sf.simulate(trials, "nearest", PARAMS | {"level": 1}, seed=0)["response"]
    pickle.loads(pickle.dumps(RULES.pop("nearest")))
    assert RULES["nearest"].parameters([3], ["detection"])[0].high == np.pi
    assert sf.simulate(trials, "nearest", PARAMS | {"level": 1}, seed=0)["response"].equals(answers)


def test_a_docstring_is_the_methods_text_of_its_rule_once(plugin):
    load_plugins([plugin()])
    design = SimpleNamespace(models=["optimal", "nearest", "nearest+lapse"])
    assert own_rules.rules(SimpleNamespace(design=design)) == [
        ("The decision rule nearest", "Its own words. The rule is defined in the file models.py.")
    ]


def test_faulty_files_are_named(plugin):
    with pytest.raises(sf.InputError, match=r"models\.py, line 3"):
        load_plugins([plugin(before="def (")])
    with pytest.raises(sf.InputError, match="both have a rule `nearest`"):
        load_plugins([plugin(), plugin(bounds="(1, 2)", name="other.py")])


def test_a_rule_can_be_sampled(displays, plugin):
    load_plugins([plugin()])
    shown = pd.concat(
        [displays("detection", [1], 60, seed).assign(subject=seed) for seed in (1, 2)]
    )
    trials = sf.simulate(shown, "nearest+equal", {"J1": 9, "level": 0.6}, seed=0)
    options = {"fixed": {"J": 9}, "chains": 2, "draws": 100, "max_draws": 100, "cores": 1}
    own = sf.sample(trials, "nearest+equal", **options).subjects["median"]
    fits = [sf.fit(e, "min_distance+equal", fixed={"J": 9}) for _, e in trials.groupby("subject")]
    assert list(own) == pytest.approx([fit.params["rho1"] for fit in fits], rel=0.15)


@pytest.mark.parametrize("correlation", [0, 0.6, 1])
def test_the_rule_for_correlated_distractors_gives_the_posterior_odds(correlation):
    x, kappa = np.array([[0.1, -0.3, 0.5, 0.4]]), np.array([[20.0, 3.0, 50.0, 9.0]])
    prior = np.radians(30) ** 2 * (correlation + (1 - correlation) * np.eye(4))

    def density(is_distractor):
        covariance = prior * np.outer(is_distractor, is_distractor) + np.diag(1 / kappa[0])
        return multivariate_normal(cov=covariance).pdf(x[0])

    ratio = np.mean([density(1 - target) for target in np.eye(4)]) / density(np.ones(4))
    load_plugins([ROOT / "config/plugins/correlated.py"])
    values = {"correlation": correlation, "p_present": 0.4}
    assert RULES["correlated"].called(x, kappa, values) == pytest.approx(np.log(ratio * 0.4 / 0.6))

    page = (ROOT / "docs/how-to/write-your-own-rule.md").read_text(encoding="utf-8")
    exec(re.findall(r'title="models.py"\n(.*?)```', page, re.DOTALL)[0], {})
    assert RULES["correlated"].called(x, kappa, values) == pytest.approx(0.4 * ratio - 0.6)
