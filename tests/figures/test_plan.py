import re
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from searchfit.analyses import registry
from searchfit.design import Cell, Design
from searchfit.figures import plan
from searchfit.figures.kinds import subjects
from searchfit.figures.kinds.curves import block
from searchfit.figures.render import write_figures
from searchfit.figures.selection import each_task
from searchfit.observer.scenes import Scene
from searchfit.tables import read_table

MODELS = ("optimal", "optimal+noise")


def design(experiments=("",), conditions=("",), tasks=("detection",), sizes=(2, 4), **fields):
    cells = tuple(
        Cell(experiment, subject, condition, task, tuple(sizes), (50,) * len(sizes))
        for experiment, subject, condition, task in product(experiments, "12", conditions, tasks)
    )
    return Design("test", "Test", cells, **{"models": MODELS, **fields})


def names(design):
    return [entry.name for entry in registry.figures(design)]


def test_other_designs_are_named_by_content():
    assert set(names(design(has_rt=True))) == {
        "curves__detection__optimal",
        "curves__detection__optimal-noise",
        "factor_importance__detection",
        "reaction_times__detection",
        "search_functions__detection",
        "parameters__optimal",
        "parameters__optimal-noise",
        "other_parameters__optimal",
        "other_parameters__optimal-noise",
        "model_comparison__optimal-noise",
    }


def test_what_does_not_apply_is_left_out_with_a_reason():
    small = design(tasks=("localization",), sizes=(1, 2), models=("optimal",))
    assert names(small) == ["curves__localization__optimal", "parameters__optimal"]
    assert "(B)" in registry.figures(small)[0].caption
    assert "(C)" not in registry.figures(small)[0].caption
    reasons = " ".join(each.reason for each in registry.left_out(small))
    for cause in ("3 or more items", "32 trials", "no reaction times", "one model"):
        assert cause in reasons


def test_recovery_needs_a_fit_of_the_model_that_answered():
    settings = {"simulation": {"model": "optimal+noise"}}
    study = design(has_true_parameters=True, settings=settings, models=("optimal",))
    assert "recovery" not in names(study)
    assert "optimal+noise" in registry.left_out(study)[-1].reason
    assert "recovery" in names(replace(study, models=MODELS))


def test_a_model_of_localization_errors_has_no_figure_of_detection_alone():
    study = design(tasks=("detection", "localization"), models=("optimal", "optimal+swap"))
    swapping = [entry for entry in registry.figures(study) if "swap" in entry.name]
    assert [entry.task for entry in swapping if entry.kind == "curves"] == ["localization"]
    assert not any("The fit to detection" in entry.caption for entry in swapping)
    assert any("optimal+swap to detection" in each.title for each in registry.left_out(study))


labels = st.lists(st.text(max_size=8), min_size=1, max_size=9, unique=True)


@given(
    labels.map(lambda some: some[:2]),
    labels,
    st.sampled_from([("detection",), ("localization",), ("detection", "localization")]),
    st.lists(st.integers(1, 32), min_size=1, unique=True).map(sorted),
)
def test_every_design_has_safe_distinct_names_and_shows_every_condition(
    experiments, conditions, tasks, sizes
):
    study = design(experiments, conditions, tasks, sizes, has_rt=True)
    entries = registry.every_figure(study)
    assert len({entry.name.lower() for entry in entries}) == len(entries)
    assert all(re.fullmatch(r"(subjects/)?[\w-]+", entry.name, re.ASCII) for entry in entries)
    batched = [
        entry for batch in plan.batches(entries, registry.slow_tables()).values() for entry in batch
    ]
    assert sorted(entry.name for entry in batched) == sorted(entry.name for entry in entries)
    assert {cell for shown in each_task(study) for cell in shown.cells} == set(study.cells)


def test_many_subjects_take_few_jobs_and_are_drawn_for_the_screen():
    cells = [Cell("", str(number), "", "detection", (2,), (50,)) for number in range(1000)]
    entries = list(subjects.figures(Design("test", "Test", tuple(cells), MODELS)))
    assert len(plan.batches(entries, registry.slow_tables())) == 16
    assert not any(entry.for_print for entry in entries)
    assert all(entry.for_print for entry in subjects.figures(design()))


def test_only_figures_of_predictions_wait_for_them():
    batches = plan.batches(registry.figures(design(has_rt=True)), registry.slow_tables())
    assert {entry.kind for entry in batches["predictions-1"]} == {"curves"}


def test_planning_imports_nothing_heavy(tmp_path):
    design(tasks=("detection", "localization"), has_rt=True).save(tmp_path / "design.json")
    code = f"""
import sys
from searchfit.analyses import registry
from searchfit.design import Design
from searchfit.figures.kinds import subjects
design = Design.load({str(tmp_path / "design.json")!r})
assert registry.figures(design) and list(subjects.figures(design))
print(*sys.modules)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "pandas", "numpy"} & set(loaded.stdout.split())


def test_the_figure_that_the_docs_add_is_written(studies, tmp_path):
    page = (Path(__file__).parents[2] / "docs/figures.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    study, defined = studies("bare"), {}
    exec(example, defined)
    pdf, _, csv = write_figures(defined["figures"](study.design), study.tables, tmp_path)
    assert "Log-likelihood per trial" in PdfReader(pdf).pages[0].extract_text()
    assert list(read_table(csv)["aic"]) == list(study.tables["fits"]["aic"])


def test_a_condition_has_no_panel_for_a_statistic_that_its_design_lacks():
    varied = design(conditions=("varied", "alike"))
    shared = {"scenes": (Scene("detection", "shared"),), "variables": ("min_td",)}
    cells = [replace(c, **shared) if c.condition == "alike" else c for c in varied.cells]
    (shown,) = each_task(replace(varied, cells=tuple(cells)))
    means = pd.DataFrame({"binned_by": ["min_td", "td_mean"], "x": 10.0})
    titles = {
        by: [title for title, _ in block(shown, means, by, ("accuracy",)).facets]
        for by in means["binned_by"]
    }
    assert {by: len(own) for by, own in titles.items()} == {"min_td": 2, "td_mean": 1}
    assert titles["td_mean"][0].lower() == "varied"
