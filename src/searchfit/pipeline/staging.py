"""From a study's settings to its checked trials, its design and a trial file per data set."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from searchfit import clients
from searchfit.design import Cell, Dataset, Design
from searchfit.errors import InputError
from searchfit.fitting.gate import gate
from searchfit.geometry import line_of
from searchfit.observer.displays import needs_items, scenes
from searchfit.observer.model import Model
from searchfit.observer.scenes import Scene
from searchfit.pipeline.checksums import checksums
from searchfit.pipeline.coverage import models_to_fit
from searchfit.pipeline.datasets import naming, split
from searchfit.pipeline.formulas import check_each_fit, check_posterior, described, with_covariates
from searchfit.pipeline.sources import participants_file, source_files
from searchfit.settings import StudySettings
from searchfit.simulated import simulate_study
from searchfit.stats.psychometric import own_variables
from searchfit.stats.summaries import are_uneven
from searchfit.stats.trimming import check_limits
from searchfit.tables import write_table
from searchfit.trials.itemless import is_found_only, is_itemless
from searchfit.trials.items import option_columns
from searchfit.trials.names import TOLD
from searchfit.trials.reading import load_trials
from searchfit.trials.table import is_simulated


def stage(name: str, study: StudySettings, folder: Path) -> None:
    """Write into `folder` what the later stages read, or raise for bad input."""
    files = study.download.verified() if study.download else source_files(study)
    found: dict[str, Any] = {}
    if study.simulation:
        trials, true_parameters = simulate_study(study.simulation)
        write_table(true_parameters, folder / "true_parameters.csv")
        found = {"simulated": True, "has_true_parameters": True}
    elif study.published:
        trials = clients.papers()[study.published].load("trials").read(files)
    else:
        reading = load_trials(files, study.mapping)
        trials = reading.trials
        found = {
            "simulated": is_simulated(trials),
            "n_unanswered": reading.n_unanswered,
            "notes": tuple(reading.notes),
        }
    trials, notes = with_covariates(trials, study)
    period = float(trials["period_deg"].iloc[0]) if "period_deg" in trials else 180.0
    is_orientation = period == 180 and not line_of(trials)
    check_limits(trials, **study.trim.model_dump())
    models, unfitted = models_to_fit(trials, study)
    findings = gate(trials, models, study.fitting.as_meant)
    inferred = [str(each) for each in findings if each.name == TOLD]
    found["notes"] = (*found.get("notes", ()), *notes, *inferred)
    design = describe(
        trials,
        name=name,
        title=study.title,
        models=tuple(models),
        unfitted=unfitted,
        joint=study.joint,
        feature=study.feature or ("orientation" if is_orientation else "feature value"),
        period_deg=period,
        facts=tuple(each.statement for each in findings if each.name != TOLD),
        sources=checksums([*files, *participants_file(study), *study.plugins]),
        settings=study.model_dump(mode="json"),
        **found,
        **described(trials, study),
    )
    check_models(design)
    check_each_fit(trials, design)
    check_posterior(trials, design, study)
    design = replace(design, paper=_paper_of(study, design))
    design.save(folder / "design.json")
    write_table(trials, folder / "trials.csv")
    for dataset, own in split(trials, design.pooled).items():
        write_table(own, folder / "trials" / f"{dataset.path}.csv")


def _paper_of(study: StudySettings, design: Design) -> str:
    # Another lab's trials in the same design must not be written up as the authors'.
    if study.files or study.download or study.formulas or not design.models:
        return ""
    papers = clients.having("trials", study.published)
    return next((each.name for each in papers if each.load("trials").has_design(design)), "")


def check_models(design: Design) -> None:
    """Refuse, before anything is fitted, a model that makes no sense for some of the trials."""
    for model in map(Model.parse, design.models):
        if not design.has_items and not model.has_times:
            raise InputError(needs_items(model))
        model.check_design(design.set_sizes(), design.levels("task"))
        # A rule for only some of the study's tasks is left out of the others.
        if not (served := [cell for cell in design.cells if cell.task in model.rule.tasks]):
            raise InputError(
                f"The rule `{model.rule.name}` is for {' and '.join(model.rule.tasks)}, and there "
                "are no such trials. Leave it out of the models."
            )
        shown = {scene for cell in served for scene in cell.scenes or [Scene(cell.task)]}
        if refusal := model.refusal(shown):
            raise InputError(f"{model.name} is no model of these trials. {refusal}")
    for cell in design.as_fitted.cells:
        with naming(cell.dataset, cell.task):
            for name in design.models_in(cell.task):
                Model.parse(name).check_design(cell.set_sizes, [cell.task])


def describe(trials: pd.DataFrame, name: str, **fields: Any) -> Design:
    """The design of checked trials. `fields` give what the trials cannot tell."""
    cells = [
        _cell(dataset, str(task), of_task)
        for dataset, own in split(trials).items()
        for task, of_task in own.groupby("task")
    ]
    told = trials[TOLD].dropna().unique() if TOLD in trials else []
    return Design(
        name=name,
        inferred=tuple(sorted(set(" ".join(told).split()))),
        cells=tuple(cells),
        line=line_of(trials),
        has_items=not is_itemless(trials.columns),
        found_only=is_found_only(trials),
        has_rt=_any_given(trials.filter(["rt_s"])),
        has_clustered_distractors=bool(trials.filter(["distractor_kappa"]).gt(0).any(axis=None)),
        has_uneven_distractors=not is_itemless(trials.columns) and are_uneven(trials),
        has_options=_any_given(trials[option_columns(trials.columns)]),
        **{"title": name, "models": tuple(StudySettings().models), **fields},
    )


def _cell(dataset: Dataset, task: str, trials: pd.DataFrame) -> Cell:
    counts = trials["set_size"].value_counts().sort_index()
    offered = trials[option_columns(trials.columns)].notna().sum(axis=1)
    limited = task == "localization" and offered.all()
    shown = scenes(trials)
    is_classic = all(scene.is_classic for scene in shown)
    return Cell(
        **dataset._asdict(),
        task=task,
        set_sizes=tuple(counts.index.tolist()),
        counts=tuple(counts.tolist()),
        n_options=int(offered.max()) if limited else 0,
        scenes=() if is_classic else tuple(sorted(shown)),
        variables=() if is_classic else tuple(own_variables(trials, shown)),
    )


def _any_given(columns: pd.DataFrame) -> bool:
    return bool(columns.notna().any(axis=None))
