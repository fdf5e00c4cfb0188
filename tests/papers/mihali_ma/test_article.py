"""The article, typeset from the workflow's steps. Given fits stand in for the search."""

import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from pypdf import PdfReader

from searchfit.analyses.draft import document
from searchfit.documents import keys
from searchfit.documents.html import write_html
from searchfit.documents.latex import write_latex
from searchfit.documents.parts import Section, Table
from searchfit.documents.typeset import typeset
from searchfit.papers.mihali_ma import article
from searchfit.papers.mihali_ma.trials import has_design
from searchfit.pipeline.staging import describe
from searchfit.settings import StudySettings
from searchfit.simulated import SimulationSettings, simulate_study

SIMULATION = SimulationSettings(
    experiments={name: {"subjects": 2, "slots": 6} for name in "12"}, trials_per_set_size=24
)


@pytest.fixture(scope="module")
def simulated(analyse):
    trials, truth = simulate_study(SIMULATION)
    fits = []
    for task in ("detection", "localization", "joint"):
        n_trials = 192 if task == "joint" else 96
        own = truth.assign(task=task, n_trials=n_trials, at_bound="", log_likelihood=-n_trials / 2)
        alphas = {f"alpha_{name}": 5.0 for name in ("detection", "localization")}
        fits.append(own.assign(model="optimal", aic=n_trials, bic=n_trials))
        fits.append(own.assign(model="optimal+noise", aic=n_trials + 2, bic=n_trials + 5, **alphas))
    study = StudySettings(simulation=SIMULATION)
    return analyse(study, trials=trials, fits=pd.concat(fits), true_parameters=truth)


def pages(whole, folder):
    """The text of each page, once the captions are seen to count up in the order of the PDF."""
    if not shutil.which("latexmk"):
        pytest.skip("latexmk is not on PATH")
    write_latex(whole, folder)
    assert "Overfull \\vbox" not in typeset(folder, writing=folder / "writing")
    texts = [page.extract_text() for page in PdfReader(folder / "manuscript.pdf").pages]
    for kind in ("Figure ", "Figure A", "Table ", "Table A"):
        captions = re.findall(rf"(?m)^{kind}(\d+)\. (?!Continued|Further col)", "\n".join(texts))
        assert list(map(int, captions)) == list(range(1, max(len(captions), 2) + 1)), kind
    return [" ".join(text.replace("-\n", "").split()) for text in texts]


def test_only_the_whole_design_is_the_papers():
    design = describe(simulate_study(SimulationSettings(trials_per_set_size=1))[0], "")
    assert has_design(design)
    assert not has_design(replace(design, cells=design.cells[1:]))
    assert not has_design(replace(design, models=("optimal",)))


def test_the_simulated_article_is_labelled_and_claims_nothing_about_people(simulated):
    extra = Table("extra", "An extra table", "", ["A", "B"], [["a", "b"]], stubs=1)
    long = Table("long", "A long table", "", ["A", "B"], [["a", "b"]] * 40, stubs=1)
    further = Section("extended", "Rival observers", ["More text."], tables=[long, extra])
    texts = pages(document(simulated, [further]), simulated.folder)
    whole = " ".join(texts)
    assert all("simulated data" in text for text in texts)
    for words in ("Parameter recovery", "which the observers did not have", "An extra table"):
        assert words in whole
    assert "conclusions hold" not in whole
    assert "published results" not in whole


def test_figures_keep_the_numbers_of_the_original(simulated):
    floats = document(simulated).floats
    expected = {"fig_04": "4", "fig_10": "10", "fig_A03": "A3", "search_surface": "A17"}
    assert {name: floats[f"figure/{name}"].number for name in expected} == expected
    assert len([key for key in floats if key.startswith("figure/")]) == len(simulated.entries)


def test_fits_that_overturn_a_claim_replace_the_written_account(audited):
    """The authors' own fits do: their precision at set size 6 is not below their bound."""
    whole = document(audited)
    text = " ".join(pages(whole, audited.folder))
    assert "our precisions fall below the paper’s bound" in text
    assert "conclusions hold" not in text
    write_html(whole, audited.folder / "report.html")
    report = (audited.folder / "report.html").read_text("utf-8")
    for words in ("8 effects gain significance and 2 lose it", "The printed analyses of variance"):
        assert words in report


def test_the_written_account_cites_only_keys_that_exist_and_types_no_result(audited):
    values = keys.index(document(audited))
    for name in ("abstract", "results", "audit", "discussion"):
        source = (article.LATEX / f"{name}.tex").read_text("utf-8")
        assert set(re.findall(r"\\result\{((?:account|audit)/.*?)\}", source)) <= set(values)
        words = re.sub(r"\\(result|ref|cite[tp]|show\w+|url)\{.*?\}|~A?\d+", "", source)
        assert re.findall(r".*\d.*", words) == []
