import re
import shutil
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

from searchfit import analyses
from searchfit.analyses.draft import draft
from searchfit.analyses.methods import methods
from searchfit.documents.latex import write_latex
from searchfit.documents.typeset import typeset

LATEX = Path(analyses.__file__).with_name("latex")
NOTE = "The column key_resp.keys was read as the response."
FACT = "Subject 2 was at chance."


def typeset_text(results):
    """The text of the draft, with blank figures, and LaTeX's log."""
    if not shutil.which("xelatex"):
        pytest.skip("xelatex is not on PATH")
    document = draft(results)
    for section in document.every_section:
        for figure in section.figures:
            figure.file.parent.mkdir(exist_ok=True)
            Figure(figsize=(6.6, 1)).savefig(f"{figure.file}.pdf")
    write_latex(document, results.folder)
    log = typeset(results.folder, results.folder / "writing")
    pages = PdfReader(results.folder / "manuscript.pdf").pages
    text = " ".join(page.extract_text() for page in pages).replace("-\n", "")
    return " ".join(unicodedata.normalize("NFKC", text).split()), log


@pytest.fixture(scope="module")
def colours(simulated, analyse):
    """A choice between two colours, in two conditions whose names LaTeX must not act on."""
    trials = simulated(conditions=["a", "b"], trials_per_set_size=30)
    items = trials.filter(regex=r"^stim_\d+_deg$").notna().to_numpy(copy=True)
    items[np.arange(len(trials)), trials["target_location"].astype(int) - 1] = False
    foil = items.argmax(axis=1) + 1
    target = trials["target_location"].astype(int)
    trials = trials.assign(
        option_1=target,
        option_2=foil,
        response=target.where(trials["response"] == target, foil),
        period_deg=360.0,
        condition=trials["condition"].map({"a": r"\input{x} 5%", "b": "память"}),
    )
    return analyse(
        trials.drop(columns="simulated"),
        feature="colour",
        period_deg=360.0,
        notes=(NOTE,),
        facts=(FACT,),
        n_unanswered=7,
    )


def test_the_methods_state_the_task_feature_and_period_and_nothing_that_the_study_lacks(colours):
    text, log = typeset_text(colours)
    for words in [
        "360 trials of 3 subjects",
        "a choice between two of the items",
        "Colour repeats after 360°",
        "they are at most 180°",
        "We left out 7 trials without a response",
        r"\input{x} 5%",
        "память",
    ]:
        assert words in text
    assert text.index("2 Results") < text.index(FACT) < text.index("2.1 ")
    for absent in (NOTE, "rientation", "doubled", "simulated data", "In detection", "Lapses"):
        assert absent not in text
    assert "Overfull" not in log


def test_the_summary_leads_with_the_manipulation(crossed):
    assert "“easy”" in draft(crossed).headlines[0]


def test_notes_from_reading_are_kept_for_the_report(colours):
    assert NOTE in draft(colours).records["Notes on reading the files"]


@pytest.mark.parametrize(
    ("kept", "words"),
    [
        ("subject != ''", "took part in every one"),
        ("(subject == '1') == (condition == 'easy')", "took part in one of them"),
        ("subject != '1' or condition == 'easy'", "not every subject took part in all"),
    ],
)
def test_the_methods_say_who_did_which_condition(crossed, kept, words):
    cells = crossed.design.cells
    labels = crossed.table("fits").query(kept)[["subject", "condition"]].to_numpy().tolist()
    cells = tuple(cell for cell in cells if [cell.subject, cell.condition] in labels)
    trials = methods(replace(crossed, design=replace(crossed.design, cells=cells))).subsections[0]
    assert words in trials.passages[1].text


def test_a_draft_of_one_subject_many_set_sizes_and_other_models(simulated, analyse):
    trials = simulated(
        experiments=[""],
        subjects=1,
        tasks=["detection", "localization"],
        set_sizes=[1, 2, 3, 4, 5, 6],
        trials_per_set_size=4,
    )
    settings = {
        "models": ["max_d+power", "min_distance+lapse+equal"],
        "fitting": {"procedure": "sampled", "sampling": {"draws": 77, "starts": 3}},
    }
    text, log = typeset_text(analyse(trials, settings))
    for words in ("drew 77 sets", "from 3 starting points", "With a single subject", "Lapses"):
        assert words in text
    assert "quasi-Newton" not in text
    assert not re.search(r"\bnan\b", text)
    assert "Overfull" not in log


def test_any_section_of_the_methods_can_be_left_out_without_breaking_another():
    for path in LATEX.glob("*.tex"):
        text = path.read_text("utf-8")
        labels = re.findall(r"\\label\{(.+?)\}", text)
        assert set(re.findall(r"\\ref\{(.+?)\}", text)) <= set(labels), path.name


def test_the_written_methods_hold_no_typed_result_and_cite_every_reference():
    text = " ".join(path.read_text("utf-8") for path in LATEX.glob("*.tex"))
    cited = set(",".join(re.findall(r"\\(?:nocite|cite[pt])\{(.+?)\}", text)).split(","))
    listed = re.findall(r"^@\w+\{(.+),", (LATEX / "references.bib").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(cited)
    assert not re.findall(r"\d[.,]\d|\d+ (?:of|subjects|trials|fits)\b", text)
