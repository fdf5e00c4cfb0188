"""The optimal rules against sums over a fine grid of every value that a display could hold."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from searchfit.engines.general.quick import QUICK
from searchfit.observer.arithmetic import EXACT
from searchfit.observer.decisions import decision_variable
from searchfit.observer.model import Model
from searchfit.observer.scenes import Scene
from searchfit.observer.spaces import Circle

PARAMS = {"J": 1.0, "tau": 1.0, "p_present": 0.5, "p_above": 0.5, "criterion": 1.0}
PARAMS |= {"tilt_criterion": 0.0, "rho3": 1.0}
CUES = {"distractor": 0.4, "origin": 0.3}
SCENES = [
    Scene(task, distractors, *kappas, odd_one_out=odd, linear=linear)
    for (task, odd), distractors, kappas, linear in product(
        [*product(["detection", "localization"], [False, True]), ("categorization", False)],
        ["independent", "known", "shared"],
        [(0.0, 0.0), (2.5, 6.0)],
        [False, True],
    )
    if not (odd and distractors == "independent")
]


def variable(rule, x, kappa, scene, arithmetic=EXACT):
    observer = Model.parse(f"{rule}+constant").observer(PARAMS, scene.task, 3)
    return decision_variable(observer, x, kappa, scene, CUES, arithmetic)


def distribution(kappa, linear, side=0):
    """Values and their probabilities, on one side of the origin or on both."""
    low, high = -np.pi, np.pi
    if linear:
        low, high = (-8, 8) if kappa else np.array([-np.pi, np.pi]) / 2 - CUES["origin"]
    edges = np.linspace(0 if side > 0 else low, 0 if side < 0 else high, 8001)
    values = (edges[1:] + edges[:-1]) / 2
    weights = np.exp(-kappa * values**2 / 2 if linear else kappa * np.cos(values))
    return values, weights / weights.sum()


def chance_of(x, kappa, scene, target, side=0):
    """The density of one display's measurements if this item, or none, is the target."""

    def density(item, values):
        if scene.linear:
            return stats.norm.pdf(x[item], values, kappa[item] ** -0.5)
        return np.exp(kappa[item] * np.cos(x[item] - values)) / (2 * np.pi * np.i0(kappa[item]))

    values, weights = distribution(scene.distractor_kappa, scene.linear)
    if scene.distractors == "known":
        values, weights = np.array([CUES["distractor"]]), np.ones(1)
    others = [density(item, values) for item in range(len(x)) if item != target]
    others = np.reshape(others, (-1, len(values)))
    independent = scene.distractors == "independent"
    chance = (others @ weights).prod() if independent else others.prod(axis=0) @ weights
    if target is None:
        return chance
    if scene.task != "categorization" and not scene.odd_one_out:
        return chance * density(target, 0.0)
    values, weights = distribution(scene.target_kappa, scene.linear, side)
    return chance * (density(target, values) @ weights)


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_the_optimal_rule_and_max_d_follow_from_the_generative_model(scene):
    rng = np.random.default_rng(1)
    for size in (1, 2, 5):
        x, kappa = rng.normal(0.2, 0.6, size), np.exp(rng.uniform(-3, 3.5, size))

        def ratios(side, x=x, kappa=kappa):
            each = [chance_of(x, kappa, scene, item, side) for item in range(len(x))]
            return np.array(each) / chance_of(x, kappa, scene, None)

        for rule, pool in (("optimal", np.sum), ("max_d", np.max)):
            if scene.task == "categorization":
                expected = pool(ratios(1)) / pool(ratios(-1))
            else:
                expected = pool(ratios(0)) if scene.task == "detection" else ratios(0)
            assert variable(rule, x, kappa, scene) == pytest.approx(np.log(expected), abs=3e-4)


@pytest.mark.parametrize("kappa", [1e-3, 0.3, 4.0, 60.0, 3000.0])
def test_the_odds_of_a_side_hold_at_any_precision(kappa):
    for x in np.array([0.01, 0.4, 1.5, -2.5]) / max(kappa, 1) ** 0.5 + [[0], [np.pi]]:
        above, below = Circle().by_side(kappa * np.cos(x), kappa * np.sin(x), 0.0)
        expected = [
            [
                quad(lambda s, at=at: np.exp(kappa * (np.cos(s - at) - 1)), 0, np.pi, limit=200)[0]
                for at in side * x
            ]
            for side in (1, -1)
        ]
        assert above - below == pytest.approx(np.log(np.divide(*expected)), rel=2e-4)


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_extreme_precisions_and_single_precision_give_the_same_decisions(scene):
    rng = np.random.default_rng(2)
    x = rng.uniform(-1.5, 1.5, (3, 1, 300)).T
    assert np.isfinite(variable("optimal", x, np.exp(rng.uniform(-22, 10, x.shape)), scene)).all()
    kappa = np.exp(rng.uniform(-4, 4, x.shape))
    singles = (np.asfortranarray(each, np.float32) for each in (x, kappa))
    quick = variable("optimal", *singles, scene, QUICK)
    assert quick == pytest.approx(variable("optimal", x, kappa, scene), abs=1e-3)
    assert quick.dtype == np.float32


@pytest.mark.parametrize(
    ("rule", "scene", "expected"),
    [
        ("max_tilt", Scene("categorization"), -0.9),
        ("sum_tilt", Scene("categorization"), 0.3),
        ("min_distance", Scene("detection", "shared"), -0.5),
        ("max_distance", Scene("localization", "known", odd_one_out=True), [0.1, 1.3, 0.3]),
        ("max_distance", Scene("localization", "shared", odd_one_out=True), [0.6, 1.5, 0.9]),
        ("max_distance", Scene("detection", "shared", odd_one_out=True, linear=True), 1.5),
    ],
)
def test_the_rivals_ignore_precision(rule, scene, expected):
    found = variable(rule, np.array([0.5, -0.9, 0.7]), np.array([50, 0.1, 3]), scene)
    assert found == pytest.approx(expected)
