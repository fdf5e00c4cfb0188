import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import searchfit as sf
from searchfit.observer.formulas import Formula
from searchfit.observer.generative import response_frequencies

BASE = {"J2": 9.0, "J4": 4.0, "tau": 12.0, "p_present": 0.55}


@pytest.fixture(scope="module")
def trials(displays):
    shown = displays("detection", [2, 4], 30)
    rng = np.random.default_rng(0)
    shown = shown.assign(
        cue=rng.integers(2, size=60),
        group=rng.choice(["old", "young", "mid"], 60),
        contrast=rng.uniform(0.2, 2, 60),
    )
    return sf.simulate(shown, "optimal", BASE, seed=0)


def effect_names(trials, *formulas):
    likelihood = sf.Likelihood(trials, "optimal", formulas=formulas)
    return [each.name for each in likelihood.effects.parameters]


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("J ~ cue", ["J:cue"]),
        (" J~1 + `cue`", ["J:cue"]),
        ("J4 ~ C(cue)", ["J4:cue[1]"]),
        ("tau ~ group", ["tau:group[old]", "tau:group[young]"]),
        ("tau ~ C(group, 'young')", ["tau:group[mid]", "tau:group[old]"]),
        ("J ~ cue * log(contrast)", ["J:cue", "J:log(contrast)", "J:cue:log(contrast)"]),
    ],
)
def test_effects_are_named_for_their_terms(trials, formula, names):
    assert effect_names(trials, formula) == names


def test_effects_act_on_the_logarithm_or_the_logit(trials):
    formulas = ["J ~ cue + center(contrast, 1)", "p_present ~ group", "lapse ~ cue"]
    effects = {"J:cue": 0.5, "J:contrast": -0.3, "lapse": 0.1, "lapse:cue": 1.0}
    effects |= {"p_present:group[old]": -0.4, "p_present:group[young]": 0.2}
    found = sf.Likelihood(trials, "optimal+lapse", formulas=formulas).probabilities(BASE | effects)
    for row, trial in enumerate(trials.head(40).itertuples()):
        gain = np.exp(0.5 * trial.cue - 0.3 * (trial.contrast - 1))
        odds = 0.55 / 0.45 * np.exp({"mid": 0, "old": -0.4, "young": 0.2}[trial.group])
        own = {"J2": 9 * gain, "J4": 4 * gain, "tau": 12.0, "p_present": odds / (1 + odds)}
        own["lapse"] = 1 / (1 + 9 * np.exp(-trial.cue))
        alone = sf.Likelihood(trials.iloc[[row]], "optimal+lapse").probabilities(own)
        assert found[row] == pytest.approx(alone[0], abs=0.002)


def test_simulation_follows_the_same_formulas(trials):
    few, formulas = trials.iloc[::6], ["J ~ contrast", "p_present ~ cue"]
    params = BASE | {"J:contrast": 1.2, "p_present:cue": -0.8}
    np.testing.assert_allclose(
        sf.Likelihood(few, "optimal", formulas=formulas).response_probabilities(params),
        response_frequencies(few, "optimal", params, draws=120_000, formulas=formulas),
        atol=0.005,
    )


def test_the_order_of_the_rows_changes_no_bit(trials):
    params = BASE | {"J:cue": 0.4, "J:contrast": 0.3}
    orders = [trials.sample(frac=1, random_state=seed) for seed in range(4)]
    scores = {sf.Likelihood(t, "optimal", formulas="J ~ cue + contrast")(params) for t in orders}
    assert len(scores) == 1


def test_a_part_of_the_trials_keeps_the_coding_of_the_whole(trials):
    whole = sf.Likelihood(trials, "optimal", formulas=["J ~ group"])
    params = BASE | {"J:group[old]": 1.0, "J:group[young]": -1.0}
    rows = (trials["group"] == "young").to_numpy()
    part = sf.Likelihood(trials[rows], "optimal", formulas=whole.effects)
    np.testing.assert_allclose(part.probabilities(params), whole.probabilities(params)[rows])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("J ~ cues", "no column 'cues'. Did you mean 'cue'"),
        ("J ~ gaps", "gaps is blank on 1 of 60 trials"),
        ("J ~ subject", "subject is 's' on every one"),
        ("J ~ cue + twice", "cannot tell J:twice from J:cue"),
        ("J ~ set_size", "from J itself, which has a value for each set size"),
        ("J ~ typed", "typed holds the text '1,5'"),
        ("J ~ log(cue)", "no logarithm"),
        ("J ~ C(group, odl)", "Did you mean 'old'"),
        ("J ~ response", "outcome"),
        ("lapse ~ cue", "no parameter of optimal named 'lapse'"),
        ("J ~ cue + (1 | subject)", "varies over subjects anyway"),
        ("J = cue", "cannot be read"),
        ("J ~ cue +", "cannot be read"),
        ("J ~ I(cue ** 2)", "cannot be read"),
        ("J ~ {print(1)}", "cannot be read"),
        ("J ~ print(cue)", "cannot be read"),
        ("J ~ `print(1)`", "no column"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(trials, formula, message):
    odd = trials.assign(
        gaps=[np.nan, *range(59)], twice=2 * trials["cue"] + 1, typed=["1,5", *map(str, range(59))]
    )
    with pytest.raises(sf.InputError, match=message):
        effect_names(odd, formula)


@given(st.text("abC(),`{}[]'+*:.1 _-", max_size=14))
def test_only_placeholders_and_signs_reach_the_formula_library(right):
    try:
        expression = Formula.parse(f"J ~ {right}").expression
    except sf.InputError:
        expression = ""
    assert set(expression) <= set("v0123456789+*:() ")


def test_an_effect_without_its_formula_is_refused(trials):
    for call in (sf.Likelihood(trials, "optimal"), lambda p: sf.simulate(trials, "optimal", p)):
        with pytest.raises(sf.InputError, match="no effect 'J:cue'"):
            call(BASE | {"J:cue": 1.0})


def test_the_previous_trial_never_lies_in_another_block_session_or_subject(trials):
    runs = trials.head(8).assign(
        subject=list("aaaaaabb"), session=[1, 1, 1, 1, 2, 2, 2, 2], block=[1, 1, 2, 2, 2, 2, 2, 2]
    )
    found = sf.with_previous(runs.assign(response=[1, 0, 0, 1, 1, 1, 0, 0]))
    assert list(found["previous_response"]) == [0.5, 1, 0.5, 0, 0.5, 1, 0.5, 0]


def test_numbered_trials_keep_their_order_and_their_gaps(trials):
    numbered = trials.head(4).assign(trial=[5, 2, 1, 4], response=[0, 0, 1, 0])
    assert list(sf.with_previous(numbered)["previous_response"]) == [0, 1, 0.5, 0.5]


def test_a_simulated_observer_repeats_its_own_answers(displays):
    params = {"J2": 2.0, "tau": 1.0, "p_present": 0.38, "p_present:previous_response": 1.0}
    formulas = ["p_present ~ previous_response"]
    shown = displays("detection", [2], 3000)
    answered = sf.with_previous(sf.simulate(shown, "optimal", params, seed=1, formulas=formulas))
    says = sf.Likelihood(answered, "optimal", formulas=formulas).response_probabilities(params)
    rates = pd.DataFrame({"found": answered["response"], "expected": says[:, 1]})
    rates = rates.groupby(answered["previous_response"]).mean().loc[[0, 1]]
    assert rates["found"].diff().iloc[1] > 0.3
    np.testing.assert_allclose(rates["found"], rates["expected"], atol=0.03)


def test_numbers_with_commas_are_categories_only_as_labels(trials):
    doses = np.resize(["1,200", "2,400"], len(trials))
    with pytest.raises(sf.InputError, match=r"'1,200'.*no commas"):
        sf.Likelihood(trials.assign(dose=doses), "optimal", formulas="J ~ dose")
    labelled = sf.Likelihood(trials.assign(condition=doses), "optimal", formulas="J ~ condition")
    assert labelled.parameters[-1].name == "J:condition[2,400]"
