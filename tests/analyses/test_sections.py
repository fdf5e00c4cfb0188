"""A sentence about a result must follow from it, and change when it does."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.analyses.draft import sections, subject_pages
from searchfit.analyses.places import Places
from searchfit.documents.keys import index
from searchfit.documents.parts import REFERENCE, Document

NUMBER = re.compile(r"(?<![\w.])−?\d+(?:,\d{3})*(?:\.\d+)?")


def table_of(section, name):
    (table,) = (each for each in section.tables if each.name == name)
    return table


def test_the_results_open_with_the_studys_own_manipulation(crossed, written):
    first = sections(crossed)[0].subsections[0]
    assert first.headline == (
        "Accuracy was higher in the “easy” condition than in “hard” throughout. "
        "It fell with set size throughout."
    )
    rows = crossed.table("curves", binned_by="set_size", measure="accuracy", experiment="1")
    easy, hard = rows.query("task == 'localization'").groupby("condition")["value"].mean()
    opening = written(crossed)["accuracy"].paragraphs[0]
    assert f"than in “hard” ({easy:.2f} against {hard:.2f}; 𝐹(1, 4) = " in opening


@pytest.mark.parametrize(
    ("p", "direction", "words"),
    [
        (0.049, "falls", "fell with set size"),
        (0.049, "rises", "rose with set size"),
        (0.049, "mixed", "varied unevenly with set size"),
        (0.05, "falls", "did not change significantly with set size"),
    ],
)
def test_a_trend_needs_significance(crossed, changed, written, p, direction, words):
    accuracy = written(changed(crossed, "anovas", p=p, direction=direction))["accuracy"]
    assert accuracy.headline.endswith(f"It {words} throughout.")
    assert f"It {words}" in accuracy.paragraphs[0]
    assert ("did not differ significantly" in accuracy.paragraphs[0]) == (p >= 0.05)


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ("1d 1l 2d 2l 3d 3l 4d 4l", " throughout"),
        ("1d 2d 3d 4d", " in detection"),
        ("2d 2l", " in Experiment 2"),
        ("1d 1l 3d 3l", " in Experiment 1 and in Experiment 3"),
        ("1d 1l 2d 2l 3d 3l 4d", " everywhere but in localization in Experiment 4"),
        ("1d 2l 3d", " in parts of the study"),
        ("1d 1l 2l 3d 4d", " in most of the study"),
    ],
)
def test_places_are_named_and_never_counted(chosen, words):
    tasks = {"d": "detection", "l": "localization"}
    places = Places(pd.DataFrame(product("1234", tasks.values()), columns=["experiment", "task"]))
    rows = [{"experiment": experiment, "task": tasks[task]} for experiment, task in chosen.split()]
    assert places.where(rows).replace("\N{NO-BREAK SPACE}", " ") == words


def test_a_finding_is_not_claimed_where_it_was_not_tested(crossed, changed, written):
    tested = crossed.table("anovas", experiment="2")
    headline = written(changed(crossed, "anovas", tested, p=0.01))["accuracy"].headline
    assert headline.count("in Experiment 2.") == 2


def test_a_clear_statistic_is_reported_although_a_larger_one_is_unclear(crossed, changed, written):
    factor = crossed.table("factor_importance")["factor"]
    sums = factor.map({"min_td": 40.0, "td_mean": 3.0, "distractor_variance": -5.0})
    low = factor.map({"min_td": -2.0, "td_mean": 1.0, "distractor_variance": -9.0})
    importance = written(changed(crossed, "factor_importance", sum=sums, low=low))["importance"]
    assert importance.paragraphs[0] == (
        "The distance to the distractors’ mean predicted accuracy better than set size alone "
        "throughout (ΔAIC = 3). There was no clear gain in predicting accuracy from the distance "
        "to the nearest distractor or the distractors’ variance."
    )
    none = written(changed(crossed, "factor_importance", low=-1.0, n_flagged=1))["importance"]
    assert none.headline.startswith("There was no clear gain")
    assert none.paragraphs[1].count("of none of them") == 2
    assert "need caution" in none.paragraphs[1]


@pytest.mark.parametrize(
    ("favours", "words"),
    [("optimal+noise", "better"), ("optimal", "worse"), ("", "not clearly different")],
)
def test_the_comparison_follows_the_favoured_model(crossed, changed, written, favours, words):
    found = written(changed(crossed, "model_comparison", favours=favours))["comparison"]
    assert found.headline.endswith(f"the optimal+noise model was {words} throughout.")


def test_the_misfit_compares_like_with_like(crossed, changed, written):
    observed = crossed.table("curves").assign(model="optimal")
    separate = observed.assign(fit_task=observed["task"], value=observed["value"] + 0.125)
    joint = observed.assign(fit_task="joint", value=observed["value"] - 0.25)
    fit = written(changed(crossed, "model_curves", pd.concat([separate, joint])))["fit"]
    gaps = {(line[1], line[3]) for line in table_of(fit, "misfit").lines}
    assert gaps == {("Localization", "0.125"), ("Detection", "0.125"), ("Joint fit", "0.250")}


@pytest.mark.parametrize(("difference", "larger"), [(1.0, "easy"), (-1.0, "hard")])
def test_tau_is_larger_where_the_sign_says(crossed, changed, written, difference, larger):
    results = changed(crossed, "t_tests", p=0.01, mean_difference=difference)
    assert f"larger in “{larger}” than" in written(results)["tau"].paragraphs[0]
    assert "did not differ" in written(changed(results, "t_tests", p=0.3))["tau"].paragraphs[0]


def test_doubtful_estimates_are_announced_wherever_they_count(crossed, changed, written):
    assert not written(crossed)["marks"].paragraphs
    fits = crossed.table("fits")
    odd = fits.eval("experiment == '2' and subject == '3' and task == 'detection'")
    guessing = fits.eval("experiment == '1' and subject == '1' and task == 'localization'")
    results = changed(
        crossed,
        "fits",
        undetermined=np.where(odd, "J6", ""),
        facts=np.where(guessing, "at_chance", ""),
    )
    found = written(results)
    doubtful = ["doubtful" in text for text in found["precision"].paragraphs[:6]]
    assert doubtful == [True, False, False, False, True, False]
    assert "doubtful" in found["precision"].headline
    (cautions,) = found["marks"].paragraphs
    assert "subject 3 of Experiment 2, the trials did not determine 𝐽̄₆" in cautions
    assert "“at chance” applies to trials of subject 1 of Experiment 1" in cautions

    table = table_of(found["precision"], "precision")
    marked = [line for line in table.lines if "†" in "".join(line)]
    assert [line[0] for line in marked] == ["easy", "hard", "All"] * 2
    assert all(["†" in cell for cell in line[1:4]] == [False, False, True] for line in marked)
    assert "do not determine (†)" in table.caption
    pages = {page.title: str(page.tables[0].lines) for page in subject_pages(results)}
    assert [title for title in pages if "†" in pages[title]] == ["Experiment 2, subject 3"]
    assert [title for title in pages if "at chance" in pages[title]] == ["Experiment 1, subject 1"]


def test_a_fixed_or_arbitrary_value_is_no_estimate(simulated, analyse, written):
    settings = {"models": ["optimal"], "fitting": {"fixed": {"tau": 7, "J2": 20}}}
    precision = written(analyse(simulated(set_sizes=[1, 2, 3, 4]), settings))["precision"]
    assert not table_of(precision, "estimates").lines
    _, means = table_of(precision, "precision").lines
    assert [bool(cell) for cell in means[1:5]] == [False, False, True, True]
    assert "at 𝑁 = 3" in precision.paragraphs[0]
    assert "𝐹(1, 2)" in precision.paragraphs[0]


@pytest.fixture(scope="module")
def designs(simulated, analyse, crossed):
    groups = simulated(
        subjects=4,
        conditions=["a", "b", "c"],
        condition_effects={"c": {"J": 0.05}},
        response_times=False,
    )
    uneven = simulated(conditions=["a", "b"], set_sizes=[1, 2, 4], tasks=["detection"])
    pairs = simulated(set_sizes=[6], trials_per_set_size=150).drop(columns="response")
    pairs = pairs.assign(
        option_1=pairs["target_location"], option_2=pairs["target_location"] % 6 + 1
    )
    pairs = sf.simulate(pairs, "optimal", {"J6": 6, "tau": 3}, seed=0).assign(period_deg=360.0)
    both = ["detection", "localization"]
    return {
        "crossed": crossed,
        "one subject": analyse(simulated(subjects=1, conditions=["a", "b"], set_sizes=[4])),
        "groups": analyse(groups.assign(subject=groups["subject"] + groups["condition"])),
        "uneven": analyse(uneven.query("condition == 'a' or set_size < 4"), models=()),
        "colour pairs": analyse(pairs, feature="colour", period_deg=360.0),
        "one task each": analyse(simulated(tasks=both), {"models": ["optimal+swap", "max_d"]}),
    }


@pytest.mark.parametrize(
    ("design", "section", "words"),
    [
        ("one subject", "accuracy", "a difference that could not be tested"),
        ("groups", "accuracy", r"depended on the condition \(from 0\.\d+ in “c” .*𝐹\(2, 9\)"),
        ("groups", "left-out", "The trials have no reaction times"),
        ("uneven", "accuracy", "At the set sizes that the conditions share.*In the “b” condition"),
        ("uneven", "left-out", "No model was fitted"),
        ("colour pairs", "accuracy", "Guessing among the options would give 0.50"),
        ("colour pairs", "nearest", "in colour between the target and the foil, .* reach 180°"),
        ("colour pairs", "importance", r"^The distance to the foil predicted accuracy \(ΔAIC"),
        ("one task each", "left-out", r"the model comparison \(detection\)"),
        ("crossed", "times", "pools right and wrong answers"),
    ],
)
def test_each_design_is_described_as_it_is(designs, written, design, section, words):
    assert re.search(words, " ".join(written(designs[design])[section].paragraphs))


def test_every_number_has_a_key_and_every_reference_a_target(designs):
    for results in designs.values():
        document = Document("", sections(results))
        cited = {value.text for key, value in index(document).items() if "headline/" not in key}
        for section in document.every_section:
            text = " ".join([section.headline, *(each.text for each in section.passages)])
            assert set(REFERENCE.findall(text)) <= set(document.floats)
            assert not re.search(r"\bcases?\b|\bnan\b", text)
            measured = {each for each in NUMBER.findall(text) if "." in each} - {"0.001"}
            assert measured <= cited
