"""The figures, results and methods of designs other than classic search."""

import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

from searchfit.analyses import design_methods, registry
from searchfit.analyses.draft import draft
from searchfit.design import Design
from searchfit.documents.latex import write_latex
from searchfit.documents.typeset import typeset
from searchfit.figures import plan
from searchfit.figures.kinds import subjects
from searchfit.figures.layout import compose
from searchfit.pipeline.staging import stage
from searchfit.settings import StudySettings
from searchfit.stats.limits import ALIKE, CATEGORIES

N = 240


def shown(rng, **columns):
    common = {"subject": np.repeat(["a", "b"], N // 2), "set_size": rng.choice([3, 4], N)}
    return pd.DataFrame(common | {"distractors": "shared"} | columns)


@pytest.fixture(scope="module")
def tilts(analyse):
    """The answer follows the target alone."""
    rng = np.random.default_rng(0)
    target = rng.choice([-10, 10], N)
    values = {"target_deg": target, "distractor_deg": rng.choice([-4, 4], N), "reference_deg": 0}
    trials = shown(rng, task="categorization", target_kappa=10, distractor_kappa=8, **values)
    models = ["optimal+noise+equal", "max_tilt+equal"]
    return analyse(trials.assign(response=(target > 0) * 1), {"models": models})


@pytest.fixture(scope="module")
def sizes(analyse):
    rng = np.random.default_rng(0)
    values = {"target_deg": 1, "distractor_deg": rng.choice([2, 4, 8], N)}
    trials = shown(rng, task="detection", target_present=rng.integers(2, size=N), **values)
    trials = trials.assign(feature_scale="log", feature_min=1, feature_max=8)
    trials["response"] = rng.integers(2, size=N)
    return analyse(trials, {"models": ["optimal+equal"]}, feature="size")


def test_categorization_says_how_the_answer_follows_the_target(tilts, written):
    text = str(written(tilts)["categorization"])
    assert "from 0.00 for the lowest targets, which differed from the reference by −10°" in text
    assert "changed by 1.00 ± 0.00 when the target lay above" in text


def test_an_inferred_design_is_a_method_and_no_reason_for_caution(tmp_path):
    rng = np.random.default_rng(0)
    target = rng.normal(0, 9, N)
    values = {"target_deg": target, "distractor_deg": rng.uniform(-90, 90, N), "reference_deg": 0}
    trials = shown(rng, task="categorization", set_size=4, **values).drop(columns="distractors")
    trials["response"] = (target + rng.normal(0, 4, N) > 0) * 1
    trials.to_csv(tmp_path / "trials.csv", index=False)
    stage("study", StudySettings(files=[str(tmp_path / "trials.csv")]), tmp_path / "staged")
    design = Design.load(tmp_path / "staged/design.json")
    assert design.facts == ()
    assert any("distractors are shared" in note for note in design.notes)
    said = " ".join(design_methods.task(design))
    assert "inferred how the distractors were related and the targets’ concentration." in said


@pytest.mark.parametrize(
    ("study", "reason", "labels"),
    [
        ("tilts", CATEGORIES, {"Target − reference (°)", "Proportion “above”"}),
        ("sizes", ALIKE, {"Min T–D difference (log)", "Proportion correct"}),
    ],
)
def test_each_design_has_its_own_figures(request, study, reason, labels):
    results = request.getfixturevalue(study)
    left_out = {each.title: each.reason for each in registry.left_out(results.design)}
    assert left_out[f"Factor importance ({results.design.cells[0].task})"] == reason
    group = next(entry for entry in results.entries if entry.kind == "curves")
    for entry in (group, plan.drawn(subjects.figures(results.design))[0]):
        compose(figure := Figure(), entry.page(results.tables), False)
        assert labels <= {each for ax in figure.axes for each in (ax.get_xlabel(), ax.get_ylabel())}


@pytest.mark.parametrize(
    ("study", "said", "unsaid"),
    [
        (
            "tilts",
            ["above or below a reference", "concentration of 8", "share one draw"],
            "such an",
        ),
        ("sizes", ["does not wrap round", "normal distribution", "share one draw"], "von Mises"),
    ],
)
def test_the_methods_state_the_design(request, study, said, unsaid):
    if not shutil.which("xelatex"):
        pytest.skip("xelatex is not on PATH")
    results = request.getfixturevalue(study)
    (results.folder / "figures").mkdir()
    for entry in results.entries:
        Figure(figsize=(6.6, 1)).savefig(results.folder / f"figures/{entry.name}.pdf")
    write_latex(draft(results), results.folder)
    assert "undefined" not in typeset(results.folder, results.folder / "writing")
    pages = PdfReader(results.folder / "manuscript.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).replace("-\n", "").split())
    assert [phrase for phrase in said if phrase not in text] == []
    assert unsaid not in text
