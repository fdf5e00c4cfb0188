"""The target `extended`, from trials to its PDF."""

import pytest

from searchfit.tables import read_table

SMALL = {
    "models": ["optimal+swap", "min_distance"],
    "folds": 2,
    "bootstrap": 19,
    "recoveries": 3,
    "confusions": 1,
    "plan": {"n_trials": [60], "simulations": 2},
}


def test_extended_finds_the_swaps_and_leaves_the_default_results_alone(project, latex, pdf_text):
    swaps = {"swap_up": 0.45, "swap_down": 0.01, "swap_reach": 0.5, "swap_growth": 0.01}
    simulation = {
        "model": "optimal+swap",
        "population": {name: {"median": value} for name, value in swaps.items()},
        "experiments": {"": {"subjects": 2, "slots": 4}},
        "conditions": [""],
        "tasks": ["localization"],
        "set_sizes": [2, 3, 4],
        "trials_per_set_size": 100,
        "response_times": False,
    }
    project.study("s", simulation=simulation, models=["optimal"], extended=SMALL)
    assert "Open results/s/extended/report.html" in project.searchfit("run", "extended")

    folder = project / "results/s/extended"
    fits = read_table(folder / "tables/fits.csv")
    own = read_table(project / "results/s/tables/fits.csv")
    assert fits.query("model == 'optimal'")["aic"].tolist() == own["aic"].tolist()
    sums = fits.groupby("model")["cv_deviance"].sum()
    gain = sums["optimal"] - sums["optimal+swap"]
    contrasts = read_table(folder / "tables/contrasts_pooled.csv")
    row = contrasts.query("change == 'swap' and criterion == 'cv_deviance'")
    assert row["sum"].item() == pytest.approx(gain)

    sentence = "optimal+swap predicts held-out trials best"
    text = pdf_text(folder / "manuscript.pdf")
    assert f"{sentence}, with a deviance {gain:.0f} [" in text
    report = (folder / "report.html").read_text("utf-8")
    assert sentence in report
    assert "+swap for swaps" in report and "max_d" not in report.partition('id="settings"')[0]
    assert text.index("In a cross-validation of 3 models") < text.index(sentence)
    assert "held-out" not in pdf_text(project / "results/s/manuscript.pdf")
    assert set(read_table(folder / "figures/family_confusion.csv")["data"]) == {"simulated data"}

    # A missing list of files makes the default target clear away whatever it takes for stale.
    before = project.snapshot("results/s/extended/**/*")
    (project / "results/s/files.txt").unlink()
    project.searchfit("run")
    assert project.snapshot("results/s/extended/**/*") == before
    assert "Nothing to be done" in project.searchfit("run", "extended")


def test_a_mistyped_model_is_refused_before_any_work(project):
    project.study("s", simulation={}, extended={"models": ["optimal+lapses"]})
    assert "Did you mean 'lapse'?" in project.searchfit("run", "extended", status=1)
