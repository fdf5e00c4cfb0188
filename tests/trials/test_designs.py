"""Alike distractors, categorization, the odd one out and linear features, from file to answers."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import norm

import searchfit as sf
from searchfit.fitting.gate import gate
from searchfit.geometry import correct_responses
from searchfit.observer.displays import scenes
from searchfit.observer.generative import response_frequencies
from searchfit.observer.scenes import Scene
from searchfit.trials.diagnostics import diagnose
from searchfit.trials.reading import load_trials
from searchfit.trials.summary import summarize

SLOTS = [f"stim_{slot}_deg" for slot in range(1, 5)]
VALUES = ["target_deg", *SLOTS]
PARAMS = {"J": 30.0, "tau": 10.0}
PRIORS = {"detection": {"p_present": 0.5}, "categorization": {"p_above": 0.5}, "localization": {}}


def made(task="detection", distractors="shared", *, odd=False, sizes=(1, 3, 4), count=400, seed=0):
    """Displays with no word on their design. Values are uniform from −90 to 90, or else near 0."""
    rng = np.random.default_rng(seed)
    items = rng.uniform(-90, 90, (count, 4 if distractors == "independent" else 1)) + np.zeros(4)
    if distractors == "known":
        items[:] = 12
    target = np.zeros(count)
    if odd or task == "categorization":
        target = np.degrees(rng.vonmises(0, 0 if odd else 10, count)) / 2
    size = rng.choice([n for n in sizes if n > 2 * odd], count)
    present = (rng.random(count) < 0.5) | (task != "detection")
    slot = np.where(present, rng.integers(size) + 1, np.nan)
    items = np.where(slot[:, None] == np.arange(1, 5), target[:, None], items)
    items[np.arange(4) >= size[:, None]] = np.nan
    trials = pd.DataFrame(np.column_stack([target, items]).round(2), columns=VALUES)
    trials = trials.assign(subject="1", task=task, target_location=slot)
    if task == "categorization":
        trials["reference_deg"] = 0.0
    return trials.assign(target_deg=np.nan) if odd else trials


def as_sizes(trials, scale="log"):
    """The same displays, of a feature that runs from 10 to 1,000."""
    names = trials.columns.intersection([*VALUES, "reference_deg"])
    share = trials[names] / 180 + 0.5
    sizes = 10 * 100**share if scale == "log" else 10 + 990 * share
    return trials.assign(**sizes, feature_scale=scale, feature_min=10, feature_max=1000)


def answered(trials, model="optimal"):
    params = PARAMS | PRIORS[trials["task"].iloc[0]]
    answers = sf.simulate(trials, f"{model}+constant", params, seed=1)["response"]
    return trials.assign(response=answers)


def found(trials):
    return [each.name for each in diagnose(sf.check_trials(trials)) if "told" not in each.name]


DESIGNS = [
    (task, distractors, odd, scale)
    for task in PRIORS
    for distractors in ("independent", "known", "shared")
    for odd in ([False] if task == "categorization" or distractors == "independent" else [0, 1])
    for scale in ("circular", "log")
]


@pytest.mark.parametrize(("task", "distractors", "odd", "scale"), DESIGNS)
def test_each_design_is_told_answered_and_passed(task, distractors, odd, scale, tmp_path):
    given = made(task, distractors, odd=odd)
    trials = sf.check_trials(answered(as_sizes(given) if scale == "log" else given))
    (scene,) = scenes(trials)
    assert (scene.distractors, scene.odd_one_out) == (distractors, odd)
    assert scene.linear == (scale == "log")
    assert (trials["response"] == correct_responses(trials)).mean() > 0.6
    assert found(trials) == []
    # Any part of the table keeps the design, and so does a file of it.
    assert scenes(sf.check_trials(trials[:1])) == {scene}
    trials.to_csv(tmp_path / "trials.csv", index=False)
    assert_frame_equal(sf.read_trials(tmp_path / "trials.csv"), trials, check_like=True)


def test_what_was_told_from_the_trials_is_said(tmp_path):
    answered(made("categorization", count=3000)).to_csv(tmp_path / "trials.csv", index=False)
    reading = load_trials(tmp_path / "trials.csv")
    assert reading.trials["target_kappa"].iloc[0] == pytest.approx(10, rel=0.08)
    for text in (repr(summarize(reading)), " ".join(map(str, gate(reading.trials, ["optimal"])))):
        assert "The trials show that distractors are shared" in text
        assert "target_kappa, was estimated" in text
    declared = {"constants": {"distractors": "shared", "target_kappa": 10}}
    assert gate(sf.read_trials(tmp_path / "trials.csv", declared), ["optimal"]) == []


def test_a_value_that_is_fixed_in_each_block_is_known_also_for_a_lone_target():
    blocks = [made(distractors="known", count=40, seed=n).assign(block=n) for n in range(3)]
    trials = pd.concat(own.replace(12.0, 10.0 + 7 * n) for n, own in enumerate(blocks))
    checked = sf.check_trials(trials.sample(frac=1, random_state=1), responses=False)
    assert set(checked["distractors"]) == {"known"}
    assert (checked["distractor_deg"] == 10 + 7 * checked["block"]).all()
    unblocked = trials.drop(columns="block")
    assert set(sf.check_trials(unblocked, responses=False)["distractors"]) == {"shared"}
    with pytest.raises(sf.InputError, match="is needed for a lone target"):
        sf.check_trials(unblocked.assign(distractors="known"), responses=False)


def test_sessions_of_different_designs_are_told_apart():
    kinds = ["independent", "known", "shared"]
    trials = pd.concat(made(distractors=kind).assign(session=kind) for kind in kinds)
    checked = sf.check_trials(answered(trials))
    assert (checked["distractors"] == checked["session"]).all()
    assert found(checked) == []


@pytest.mark.parametrize(
    "trials",
    [made(count=15), made(sizes=[3]).iloc[[0] * 500], made(distractors="independent", sizes=[2])],
    ids=["a few displays", "one display repeated", "pairs"],
)
def test_too_little_evidence_leaves_distractors_independent(trials):
    assert "distractors" not in sf.check_trials(trials, responses=False)


def test_one_value_and_a_set_size_stand_for_the_items(save):
    text = "tilt,rest,n,key\n5,-20,3,right\n-7,31,2,left\n2,,1,left\n"
    mapping = {
        "columns": {"target_deg": "tilt", "distractor_deg": "rest", "set_size": "n"},
        "constants": {"task": "categorisation", "reference_deg": 0},
        "values": {"categorization_response": {"right": 1, "left": 0}},
        "angle_period": 360,
    }
    mapping["columns"]["response"] = "key"
    trials = sf.read_trials(save(text), mapping)
    expected = [[2.5, -10, -10], [-3.5, 15.5, np.nan], [1, np.nan, np.nan]]
    np.testing.assert_array_equal(trials[SLOTS[:3]], expected)
    assert trials["response"].tolist() == [1, 0, 0]
    assert set(trials["distractors"]) == {"shared"}


def test_right_and_wrong_become_categories(save):
    text = "target_deg,set_size,ok\n175,2,1\n5,3,1\n5,2,0\n"
    constants = {"task": "categorization", "reference_deg": 0, "distractor_deg": 0}
    mapping = {"columns": {"correct": "ok"}, "constants": constants}
    trials = sf.read_trials(save(text), mapping)
    assert trials["response"].tolist() == [0, 1, 0]
    assert set(trials["distractors"]) == {"known"}
    with pytest.raises(sf.InputError, match="a target on the boundary"):
        sf.read_trials(save(text + "0,2,1\n"), mapping)


def test_the_odd_size_is_found_in_a_file_without_targets(save):
    text = 'sizes,response\n"[900, 900, 1200]",3\n"[400, 800, 800]",2\n'
    mapping = {"columns": {"stimuli": "sizes", "target_deg": None}, "feature_scale": "log"}
    trials = sf.read_trials(save(text), mapping | {"constants": {"task": "localization"}})
    assert trials["target_location"].tolist() == [3, 1]
    assert trials.loc[0, ["stim_3_deg", "feature_min", "feature_max"]].tolist() == [1200, 400, 1200]


def test_a_column_of_a_labs_own_is_not_taken_for_the_design():
    trials = sf.check_trials(made().assign(distractors=3), responses=False)
    assert set(trials["distractors"]) == {"shared"}
    assert set(trials["file_distractors"]) == {3}


ONE_VALUE = pd.DataFrame({"task": ["detection"], "target_deg": 0, "target_present": 1})
ONE_VALUE = ONE_VALUE.assign(distractor_deg=20, set_size=3)


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        (made().assign(distractors="same"), "'same' is no design"),
        (made(distractors="independent").assign(distractors="shared"), "but they differ"),
        (made().assign(distractor_deg=5), "is not the value of every distractor"),
        (made(distractors="independent", odd=True), "blank only in a search for the odd one"),
        (made(odd=True).assign(distractors="independent"), "leaves no item odd"),
        (made(odd=True).assign(target_location=np.nan), "marks no odd item"),
        (made("localization", odd=True).eval("target_location = target_location - 1"), "slot"),
        (made("localization", sizes=[2]).assign(target_deg=np.nan), "too few items"),
        (made().eval("target_deg = target_deg.mask(index == 3)"), "Give the target on every"),
        (made("categorization").drop(columns="reference_deg"), "no column reference_deg"),
        (made("categorization").assign(target_kappa=-1), "is negative"),
        (ONE_VALUE.drop(columns="set_size"), "no column set_size"),
        (ONE_VALUE.assign(set_size=10**9), "is no set size"),
        (ONE_VALUE.assign(distractor_deg=np.nan), "Give the distractors'"),
        (ONE_VALUE.assign(target_deg=np.nan), "For the odd one out, give the items"),
        (ONE_VALUE.assign(task="localization"), "is no slot from 1 to the set size"),
        (ONE_VALUE.assign(feature_scale="log"), "has no logarithm"),
        (ONE_VALUE.assign(feature_scale="linear", feature_max=10), "outside the feature's range"),
        (ONE_VALUE.assign(feature_scale="linear", period_deg=360), "does not have"),
        (ONE_VALUE.assign(feature_scale="straight"), "is no scale"),
    ],
)
def test_what_is_impossible_is_refused(trials, message):
    with pytest.raises(sf.InputError, match=message):
        sf.check_trials(trials, responses=False)


def stepped(trials):
    """The odd item always lies 15° from the rest."""
    usual = trials[SLOTS].median(axis=1)
    for slot, name in enumerate(SLOTS, start=1):
        trials[name] = trials[name].mask(
            trials["target_location"] == slot, (usual + 105) % 180 - 90
        )
    return trials


@pytest.mark.parametrize(
    ("trials", "name"),
    [
        (made("categorization").assign(target_kappa=40), "uneven_targets"),
        (made("categorization").query("target_deg > 0"), "presence"),
        (made("categorization").assign(distractor_kappa=10), "uneven_distractors"),
        (as_sizes(made()).assign(feature_scale="linear"), "uneven_distractors"),
        (made().assign(distractors="independent"), "shared_distractors"),
        (stepped(made("localization", odd=True)), "odd_values"),
    ],
)
def test_one_doubt_gives_one_finding(trials, name):
    assert found(answered(trials)) == [name]


def test_reversed_categories_are_found():
    flipped = answered(made("categorization")).eval("response = 1 - response")
    assert found(flipped) == ["reversed_keys", "below_chance"]


def test_a_few_even_levels_of_a_linear_feature_pass():
    trials = made(distractors="independent", count=3000)
    levels = np.floor(trials[VALUES] / 30) + 0.5
    trials = trials.assign(**levels, feature_scale="linear")
    assert found(answered(trials)) == []


def test_a_misfit_stops_only_the_rules_that_believe_otherwise():
    trials = sf.check_trials(answered(made("categorization").assign(distractor_kappa=10)))
    assert not any(
        "distractor_kappa" in fact.statement for fact in gate(trials, ["max_tilt", "sum_tilt"])
    )
    with pytest.raises(sf.InputError, match="uneven_distractors"):
        gate(trials, ["max_tilt", "max_d"])


@pytest.mark.parametrize(
    ("trials", "model", "message"),
    [
        (made(), "max_tilt", "for categorization, not detection"),
        (made("categorization"), "min_distance", "these trials: optimal, max_d, max_tilt"),
        (made(odd=True), "min_distance", "needs a known target"),
        (made(), "max_distance", "for the odd one out"),
        (as_sizes(made()), "optimal+oblique", "no oblique effect"),
    ],
)
def test_a_model_is_refused_where_it_makes_no_sense(trials, model, message):
    with pytest.raises(sf.InputError, match=message):
        answered(trials, model)


def test_summed_tilts_of_a_linear_feature_follow_the_normal_curve():
    trials = pd.DataFrame({"task": "categorization", "target_deg": [40.0, 55, 70], "set_size": 4})
    trials = trials.assign(distractor_deg=48, reference_deg=50, feature_scale="linear")
    trials = trials.assign(feature_min=0, feature_max=100)
    params = {"J": 25, "tilt_criterion": 0.1, "lapse": 0.2}
    shares = response_frequencies(trials, "sum_tilt+constant+equal+lapse", params, draws=40_000)
    total = (trials["target_deg"] - 50 - 3 * 2) * np.pi / 100
    expected = 0.1 + 0.8 * norm.sf(0.1, total, np.sqrt(4 / 25))
    assert shares[:, 1] == pytest.approx(expected.tolist(), abs=0.008)


@pytest.mark.parametrize(("task", "odd"), [("localization", True), ("categorization", False)])
def test_no_rival_beats_the_optimal_observer(task, odd):
    trials = made(task, odd=odd, count=6000)

    def accuracy(model, **own):
        answers = sf.simulate(trials, f"{model}+constant", {"J": 8, "tau": 20} | own, seed=1)
        return (answers["response"] == correct_responses(answers)).mean()

    rival = accuracy("max_distance") if odd else accuracy("max_tilt", tilt_criterion=0)
    assert accuracy("optimal", **PRIORS[task]) > rival + 0.03


@pytest.mark.parametrize(
    ("name", "scene"),
    [
        ("experiment_6", Scene("categorization", "known", target_kappa=6.04)),
        ("experiment_7", Scene("categorization", "shared", 10, 10)),
        ("experiment_10", Scene("categorization", target_kappa=10)),
    ],
)
def test_shen_and_mas_designs_are_told_from_their_trials(name, scene, data_dir):
    path = data_dir / f"shen-ma-2019/{name}.csv"
    trials = sf.read_trials(path, {"columns": {"distractors": None}})
    assert scenes(trials) == {scene}
    assert found(trials) == []
