"""The marks on the page and the CSV beside it, against numbers worked out from the tables."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure

import searchfit as sf
from tests.figures.support import holds, intervals, markers, mean_and_sem


def subjects_points(ax):
    return [line for line in ax.lines if line.get_linestyle() == "None"]


def mean_points(ax, marker=None):
    lines = [line for line in ax.lines if line not in subjects_points(ax)]
    return markers(SimpleNamespace(lines=lines), marker)


def strips(ax):
    """The heights of single subjects' points, by how they are drawn."""
    heights = {"filled": [], "hollow": [], "cross": []}
    for line in subjects_points(ax):
        shape = "hollow" if line.get_markerfacecolor() == "none" else "filled"
        heights["cross" if line.get_marker() == "x" else shape] += list(line.get_ydata())
    return heights


def test_points_are_group_means_with_the_sample_sem(studies):
    study = studies("typical")
    figure, values = study.draw("curves__experiment-1__localization__optimal")
    trials = study.trials.query(
        "experiment == '1' and task == 'localization' and condition == 'memory' and set_size == 4"
    )
    correct = trials["response"] == trials["target_location"]
    mean, sem = mean_and_sem(correct.groupby(trials["subject"]).mean())

    memory = figure.axes[1]
    assert holds(markers(memory), [4, mean])
    assert holds(intervals(memory), [mean - sem, mean + sem])
    row = values.query("panel == 'A' and source == 'data' and condition == 'memory' and x == 4")
    assert row[["mean", "sem", "n_subjects"]].to_numpy().tolist() == [pytest.approx([mean, sem, 3])]


def test_bars_are_the_sums_and_daggers_the_flagged_ones(studies):
    study = studies("typical")
    sums = study.tables["factor_importance"].query(
        "experiment == '1' and task == 'detection' and condition == 'memory' "
        "and design == 'interactions' and difference == 'knock_out'"
    )
    ax = study.draw("factor_importance__experiment-1__detection")[0].axes[3]
    bars = sorted(ax.patches, key=lambda bar: bar.get_x())
    assert [bar.get_height() for bar in bars] == pytest.approx(sums["sum"].tolist())
    assert all(holds(intervals(ax), pair) for pair in sums[["low", "high"]].to_numpy())

    flagged = {**study.tables, "factor_importance": sums.assign(n_flagged=[1, 0, 0, 2, 0, 0])}
    ax = (
        replace(study, tables=flagged).draw("factor_importance__experiment-1__detection")[0].axes[3]
    )
    assert [text.get_text() for text in ax.texts] == ["†", "†"]


def test_estimates_on_a_bound_are_crosses_and_count_toward_the_mean(studies):
    study = studies("typical")
    figure, values = study.draw("parameters__experiment-1__optimal")
    fits = study.tables["fits"].query(
        "experiment == '1' and task == 'localization' and model == 'optimal'"
    )
    tau = figure.axes[1]
    assert strips(tau)["cross"] == pytest.approx([0.01, 0.01])
    mean, sem = mean_and_sem(np.log(fits.query("condition == 'memory'")["tau"]))
    assert mean_points(tau, "s")[:, 1] == pytest.approx([np.exp(mean)])
    assert holds(intervals(tau), np.exp([mean - sem, mean + sem]))
    assert set(values.query("mark == 'bound'")["parameter"]) == {"tau"}


@pytest.mark.parametrize(
    ("column", "cell", "marked"),
    [("undetermined", "J2 tau", True), ("facts", "at_chance", True), ("undetermined", "J2", False)],
)
def test_doubtful_estimates_are_never_drawn_as_ordinary_ones(studies, column, cell, marked):
    fits = (
        studies("typical")
        .tables["fits"]
        .query(
            "experiment == '1' and task == 'joint' and model == 'optimal' and condition == 'memory'"
        )
    )
    fits = fits.assign(**{"undetermined": "", "facts": "", "at_bound": "", column: ["", "", cell]})
    first, second, third = fits["tau"]
    drawn = strips(sf.plot_parameters(fits, "tau", ax=Figure().subplots()))
    assert drawn["hollow"] == pytest.approx([third] if marked else [])
    assert drawn["filled"] == pytest.approx([first, second] if marked else [first, second, third])

    alone = sf.plot_parameters(fits.tail(1), "tau", ax=Figure().subplots())
    assert np.isnan(mean_points(alone)[:, 1]).all() == marked


@pytest.mark.parametrize("sizes", [(2, 3, 4, 6), (2, 6)])
def test_each_subject_stands_beside_the_mean_of_its_own_set_size_and_condition(studies, sizes):
    fits = studies("typical").tables["fits"].query("experiment == '1' and task == 'joint'")
    fits = fits.query("model == 'optimal'").drop(columns=[f"J{n}" for n in {3, 4} - set(sizes)])
    ax = sf.plot_parameters(fits, ax=Figure().subplots())
    means = np.sort(mean_points(ax)[:, 0])
    strips = [x for line in subjects_points(ax) for x in np.split(line.get_xdata(), len(sizes))]
    assert sorted(means[np.abs(means - x.mean()).argmin()] for x in strips) == list(means)
    assert np.abs(np.concatenate(strips)[:, None] - sizes).min(axis=1).max() < 0.4


def test_a_choice_of_two_colours_is_shown_as_that(studies):
    study = studies("colour")
    name = "curves__localization__optimal"
    figure, values = study.draw(name)
    by_size, by_difference = figure.axes
    assert by_difference.get_xlim()[1] == 180
    assert values.query("binned_by == 'min_td'")["x"].max() == pytest.approx(165)
    assert [set(line.get_ydata()) for line in by_size.lines if line.is_dashed()] == [{0.5}]
    for words in ("degrees of colour, whose period is 360°", "chance", "could be chosen"):
        assert words in study.entry(name).caption
    assert "target–foil" in study.entry("factor_importance__localization").title
    assert "pools correct and wrong" in study.entry("reaction_times__localization").caption
    assert not any("orientation" in entry.caption for entry in study.entries())


def test_recovery_pairs_each_estimate_with_its_own_true_value(studies):
    study = studies("typical")
    who = "experiment == '2' and subject == '2' and condition == 'memory' and model == 'optimal'"
    true = study.tables["true_parameters"].query(who)["J3"].item()
    estimate = study.tables["fits"].query(f"{who} and task == 'joint'")["J3"].item()
    assert holds(markers(study.draw("recovery")[0].axes[0]), [true, estimate])


def test_a_subjects_error_bars_are_the_sem_of_their_trials(studies):
    study = studies("bare")
    trials = study.trials.query("set_size == 2")
    mean, sem = mean_and_sem((trials["response"] == trials["target_present"]).astype(float))
    ax = study.draw("subjects/subject-1")[0].axes[0]
    assert holds(intervals(ax), [mean - sem, mean + sem])


def test_a_joint_fit_is_drawn_against_the_subjects_that_have_one(studies):
    study = studies("awkward")
    entry = next(each for each in study.entries() if each.kind == "nearest_distractor")
    values = study.draw(entry.name)[1].query("condition == '_hidden' and task == 'localization'")
    assert set(values["source"]) == {"data", "model"}
    assert set(values["n_subjects"]) == {1}


def test_what_was_not_estimated_is_said_to_be_so(studies):
    study = studies("rivals")
    figure, values = study.draw("factor_importance__detection")
    assert set(values["condition"]) == {"full"}
    assert [text.get_text() for text in figure.axes[1].texts] == ["No data"]
    assert any("left_out.csv" in text.get_text() for text in figure.texts)
    for entry in study.entries():
        if entry.kind == "other_parameters":
            assert ("fixes lapse" in entry.caption) == ("lapse" in entry.model)
