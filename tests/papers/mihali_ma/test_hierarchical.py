"""The article's answers follow the hierarchical fit, whichever way it comes out."""

import numpy as np
import pandas as pd
import pytest

from searchfit.analyses.results import Results
from searchfit.design import Design
from searchfit.documents.parts import Section
from searchfit.papers.mihali_ma import hierarchical
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.sites import first_sites

MEMORY, TASK = "J:condition[memory]", "J:task[localization]"


@pytest.mark.parametrize(
    ("task_interval", "converged", "verdict"),
    [
        ((0.1, 0.3), True, "do not share exactly one precision."),
        ((-0.1, 0.5), False, "they leave open (not converged)."),
    ],
)
def test_the_wording_follows_the_intervals(monkeypatch, task_interval, converged, verdict):
    effects = pd.DataFrame(
        [(MEMORY, -0.5, -0.7, -0.3), (TASK, 0.2, *task_interval)],
        columns=["effect", "estimate", "low", "high"],
    ).assign(scale="log", within="a", within_level="b", between="", at="")
    tables = {
        "effects": effects,
        "runs": pd.DataFrame({"converged": [converged]}),
        "subjects": pd.DataFrame({"name": MEMORY, "median": [-0.9, -0.2, 0.1]}),
    }
    tables = {name: table.assign(model="optimal") for name, table in tables.items()}
    results = Results(Design("study", "", (), ("optimal",)), tables)
    monkeypatch.setattr(hierarchical, "load", lambda folder: results)
    general = Section("posterior", "", subsections=[Section("estimates", "", ["a", "b", "c"])])
    _, memory, tasks = hierarchical.with_questions(general, results).passages
    assert "lower in memory than in perception (ratio 0.61" in memory.text
    assert "2 of the 3 subjects" in memory.text
    assert tasks.text.endswith(verdict)


def test_every_chain_gets_sites_on_both_peaks_of_the_second_subject(human_trials):
    """Their ridge has a lesser peak at a small tau, on which a climb from guesses can end."""
    formulas = ["J ~ C(condition, perception) + task", "J6 ~ task"]
    two = human_trials.query("experiment == '1' and subject in ['1', '2']")
    hierarchy = Hierarchy(two, "optimal", formulas=formulas)
    lesser = np.array([-0.36, -0.49, -1.02, -1.32, -1.64, 0.1, -0.98, 0.19, -1.59])
    for seed in range(4):
        peak, sites = first_sites(hierarchy, 1, np.random.default_rng(seed))
        assert hierarchy.log_likelihood(1, peak) > hierarchy.log_likelihood(1, lesser) + 3
        assert sites.total(lesser) == pytest.approx(hierarchy.log_likelihood(1, lesser), abs=4)
