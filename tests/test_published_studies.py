"""The study files of other papers: their sources read as the tidy copies of the same trials do."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.pipeline.project import default_studies, load_project
from searchfit.trials.reading import load_trials

ROOT = Path(__file__).parents[1]
TIDY = {
    "shen-ma-2019-6": "shen-ma-2019/experiment_6.csv",
    "shen-ma-2019-7": "shen-ma-2019/experiment_7.csv",
    "shen-ma-2019-10": "shen-ma-2019/experiment_10.csv",
    "bhardwaj-2016": "bhardwaj-2016/trials.csv",
}


def documented(label):
    """The other cells of the row of docs/designs.md that starts with this one."""
    lines = (ROOT / "docs/designs.md").read_text("utf-8").splitlines()
    (row,) = [line for line in lines if line.startswith(f"| {label} |")]
    return [cell.strip().replace("−", "-") for cell in row.split("|")[2:-1]]


@pytest.fixture
def shipped(monkeypatch):
    monkeypatch.chdir(ROOT)
    return load_project(Path("config"), {})


def test_a_run_without_a_target_builds_none_of_them(shipped):
    assert set(TIDY) <= set(shipped.studies)
    if "mihali-ma-2020" not in shipped.studies:
        pytest.skip("That paper was taken out.")
    assert default_studies(shipped)[0] in (["mihali-ma-2020"], ["simulated"])


@pytest.mark.parametrize("name", TIDY)
def test_the_source_holds_the_tidy_trials(shipped, data_dir, monkeypatch, name):
    monkeypatch.setenv("SEARCHFIT_DATA", str(data_dir))
    study = shipped.studies[name]
    if study.download.absent() or not (data_dir / TIDY[name]).is_file():
        pytest.skip(f"The trials of {name} are not in {data_dir}")
    trials = load_trials(study.download.verified(), study.mapping).trials
    tidy = pd.read_csv(data_dir / TIDY[name])
    assert (pd.factorize(trials["subject"])[0] == pd.factorize(tidy["subject"])[0]).all()
    for column in tidy.select_dtypes("number"):
        # The tidy copies have two decimals.
        np.testing.assert_allclose(trials[column], tidy[column], atol=0.0051, err_msg=column)

    points = sf.curves(trials).query("binned_by == 'set_size' and measure == 'accuracy'")
    points = points.assign(n_correct=points["value"] * points["n_trials"])
    sums = points.groupby(["condition", "set_size"])[["n_correct", "n_trials"]].sum()
    accuracy = sums["n_correct"] / sums["n_trials"]
    if "correlation" in trials:
        order = trials.groupby("condition")["correlation"].first().sort_values().index
        accuracy = accuracy.loc[order]
    _, subjects, shares = documented(f"`{name}`")
    assert trials["subject"].nunique() == int(subjects)
    np.testing.assert_allclose(accuracy, list(map(float, shares.split(","))), atol=0.0006)


def built_fits(name):
    """From `results/`, or from the folder that $SEARCHFIT_RESULTS names."""
    fits = Path(os.environ.get("SEARCHFIT_RESULTS", ROOT / "results"), name, "tables/fits.csv")
    if not fits.is_file():
        pytest.skip(f"{name} has not been built")
    return pd.read_csv(fits)


def stated(cell):
    return list(map(float, cell.split("±")))


@pytest.mark.parametrize("experiment", ["6", "7", "10"])
def test_the_documented_evidence_for_variable_precision_is_that_of_the_build(experiment):
    aic = built_fits(f"shen-ma-2019-{experiment}").pivot_table("aic", "subject", "model")
    published, *cells = documented(experiment)
    pairs = [
        ("optimal+lapse+equal", "optimal+lapse"),
        ("optimal+lapse+equal+oblique", "optimal+lapse+oblique"),
        ("optimal+noise+lapse+equal+oblique", "optimal+noise+lapse+oblique"),
    ]
    for cell, (equal, variable) in zip(filter(None, cells), pairs, strict=False):
        evidence = aic[equal] - aic[variable]
        assert stated(cell) == pytest.approx([evidence.mean(), evidence.sem()], abs=0.1, rel=0.01)
    # That of the fullest models.
    mean, error = stated(published)
    assert abs(evidence.mean() - mean) < error


@pytest.mark.parametrize("correlation", ["0", "1/3", "2/3", "1"])
def test_the_documented_correlations_are_those_of_the_build(correlation):
    fits = built_fits("bhardwaj-2016")
    fits = fits[fits["condition"] == f"correlation {correlation}"]
    aic = fits.pivot_table("aic", "subject", "model")
    gain, assumed = aic["uncorrelated"] - aic["assumed_correlation"], fits["assumed"].dropna()
    estimate, evidence = map(stated, documented(f"*r* = {correlation}"))
    assert estimate == pytest.approx([assumed.mean(), assumed.sem()], abs=0.02)
    assert evidence == pytest.approx([gain.mean(), gain.sem()], abs=0.1, rel=0.01)
