"""Whole studies, from trials to the report and the PDF."""

import html

import numpy as np
import pandas as pd

from searchfit.tables import read_table, write_table

NAMES = ["007", "NA", "Zoë/../a b", "zoë/../a b", "=1+1", "$(touch x)_%&#'\"{y}"]


def test_awkward_studies_build_side_by_side(project, make_trials, latex, pdf_text):
    # Both tasks for one subject only; unequal cells; a fixed target; no response times.
    named = make_trials(len(NAMES), set_sizes=[1, 4], target_deg=0, response_times=False)
    named = named.query("task == 'detection' or (subject == '1' and set_size > 1)").iloc[7:]
    named["subject"] = [NAMES[int(number) - 1] for number in named["subject"]]
    named["condition"] = "50% <b>&amp; $x_1$"
    write_table(named, project / "data/it's {all} here.csv")
    settings = {"title": r"R&D_1 \input{x}", "models": "optimal", "mapping": {"exact_labels": True}}
    project.study("Lab's study", files="data", **settings)

    # One subject; the largest set size; gaps between slots.
    single = make_trials(1, slots=40, set_sizes=[2, 32], tasks=["localization"])
    order = np.random.default_rng(0).permutation(40) + 1
    single = single.rename(
        columns={f"stim_{k}_deg": f"stim_{j}_deg" for k, j in enumerate(order, 1)}
    )
    for column in ("target_location", "response"):
        single[column] = order[single[column].astype(int) - 1]
    write_table(single, project / "single.csv")
    project.study("single", files="single.csv")

    stale = "results/single/fits/experiment-_/subject-9/condition-_/task-joint_model-optimal.json"
    project.write(stale, "{}")
    project.searchfit("run")

    assert not (project / stale).exists()
    assert not list(project.folder.rglob("x"))
    (folder,) = project.folder.glob("results/Lab*")
    assert list(read_table(folder / "tables/fits.csv")["subject"].unique()) == NAMES
    assert len({str(path).lower() for path in folder.glob("fits/**/*.json")}) == len(NAMES) + 2
    report = (folder / "report.html").read_text("utf-8")
    assert "<b>&amp;" not in report
    assert all(name in html.unescape(report) for name in NAMES)
    assert r"R&D_1 \input{x}" in pdf_text(folder / "manuscript.pdf")
    assert "J32" in read_table(project / "results/single/tables/fits.csv")
    for results in (folder, project / "results/single"):
        assert " nan" not in pdf_text(results / "manuscript.pdf").lower()
        assert len(read_table(results / "tables/left_out.csv"))
    assert "Nothing to be done" in project.searchfit("run")


def test_a_design_that_no_model_covers_gets_its_report(project, make_trials):
    trials = make_trials(tasks=["detection"], set_sizes=[4], trials_per_set_size=200)
    rng = np.random.default_rng(0)
    # Like Bhardwaj et al.'s, the distractors cluster round the target and are correlated.
    centre = trials["target_deg"] + rng.normal(0, 15, len(trials))
    for slot in range(1, 5):
        near = (centre + rng.normal(0, 5, len(trials)) + 90) % 180 - 90
        trials[f"stim_{slot}_deg"] = near.mask(
            trials["target_location"] == slot, trials["target_deg"]
        )
    write_table(trials, project / "trials.csv")
    project.write("config/config.yaml", "pdf: false")
    project.study("study", files="trials.csv")
    assert "No model was fitted" in project.searchfit("run")
    report = (project / "results/study/report.html").read_text("utf-8")
    assert "not independent" in report
    assert "Which statistics predict accuracy" in report


def test_another_labs_real_study_needs_only_its_path(project, data_dir, latex, pdf_text):
    project.searchfit("init", ".")
    study = (project / "config/study.yaml").read_text("utf-8")
    mazyar = data_dir / "mazyar-2013/uniform.csv"
    project.write("config/study.yaml", study.replace("data/example.csv", f'"{mazyar}"'))
    project.searchfit("run")
    fits = pd.read_csv(project / "results/study/tables/fits.csv").query("model == 'optimal'")
    assert (len(fits), fits["n_trials"].sum()) == (6, 8400)
    assert fits["J1"].median() > fits["J8"].median()
    assert "simulated data" not in pdf_text(project / "results/study/manuscript.pdf").lower()
