from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import searchfit as sf
from searchfit.analyses import registry
from searchfit.analyses.draft import sections
from searchfit.analyses.jobs import run_step
from searchfit.analyses.results import Results
from searchfit.documents.parts import REFERENCE, walk
from searchfit.documents.prose import NO_BREAK
from searchfit.observer.model import Model
from searchfit.pipeline.staging import describe, split
from searchfit.settings import StudySettings
from searchfit.simulated import SimulationSettings, simulate_study
from searchfit.tables import write_table


def made_up_fits(trials, design):
    """Plausible estimates and scores. The sections only report fits, so no search is needed."""
    rng = np.random.default_rng(0)
    for dataset, own in split(trials).items():
        for task in design.datasets[dataset]:
            done = own if task == "joint" else own[own["task"] == task]
            for model in design.models_in(task):
                free = Model.parse(model).parameters(set(done["set_size"]), set(done["task"]))
                values = {each.name: each.guesses[len(each.guesses) // 2] for each in free}
                score = len(done) * rng.uniform(1, 1.2)
                yield {
                    **dataset._asdict(),
                    "task": task,
                    "model": model,
                    "n_trials": len(done),
                    "at_bound": "",
                    **dict.fromkeys(["log_likelihood", "aic", "bic"], score),
                    **{name: value * rng.uniform(0.9, 1) for name, value in values.items()},
                }


@pytest.fixture(scope="session")
def simulated():
    def trials(experiments=("",), subjects=3, **settings):
        small = {
            "experiments": {name: {"subjects": subjects, "slots": 6} for name in experiments},
            "conditions": [""],
            "condition_effects": {},
            "tasks": ["localization"],
            "set_sizes": [2, 4],
            "trials_per_set_size": 40,
        }
        return simulate_study(SimulationSettings(**small | settings))[0]

    return trials


@pytest.fixture(scope="session")
def analyse(tmp_path_factory):
    """The results of these trials, from the steps that the workflow would run."""

    def results(trials, settings=None, **design):
        folder, trials = tmp_path_factory.mktemp("study"), sf.check_trials(trials)
        study = StudySettings(files=["trials.csv"], **settings or {})
        design = {"models": tuple(study.models), "settings": study.model_dump(mode="json")} | design
        design = describe(trials, "study", **design)
        design.save(folder / "design.json")
        study = study.model_copy(update={"models": design.models})

        def path(name):
            return folder / f"tables/{name}.csv"

        write_table(trials, path("trials"))
        fits = pd.DataFrame(made_up_fits(trials, design))
        labels = ["experiment", "subject", "condition", "task", "model", "aic", "bic"]
        write_table(fits if design.models else pd.DataFrame(columns=labels), path("fits"))
        steps = [step for each in registry.analyses_of(design) for step in each.steps]
        for step in sorted(steps, key=lambda step: "trials" not in step.reads):
            inputs = {name: path(name) for name in step.reads}
            outputs = {name: path(name) for name in step.writes}
            run_step(step.compute, inputs, step.options(study), outputs)
        return Results.load(folder)

    return results


@pytest.fixture(scope="session")
def crossed(simulated, analyse):
    """Two experiments, tasks and conditions, of which the second is much the harder."""
    trials = simulated(
        experiments="12",
        subjects=5,
        conditions=["easy", "hard"],
        condition_effects={"hard": {"J": 0.2}},
        trials_per_set_size=100,
        tasks=["detection", "localization"],
        set_sizes=[2, 3, 6],
    )
    return analyse(trials)


@pytest.fixture(scope="session")
def changed():
    """Results with new values in some columns of one table, or with the table given whole."""

    def change(results, name, table=None, **columns):
        table = results.tables[name] if table is None else table
        return replace(results, tables={**results.tables, name: table.assign(**columns)})

    return change


@pytest.fixture(scope="session")
def written():
    """Each section by name, with its paragraphs and headline as plain text."""

    def plain(text):
        return REFERENCE.sub(r"<\1>", text).replace(NO_BREAK, " ")

    def by_name(results):
        return {
            each.name: replace(
                each,
                paragraphs=[plain(passage.text) for passage in each.passages],
                headline=plain(each.headline),
            )
            for each in walk(sections(results))
        }

    return by_name
