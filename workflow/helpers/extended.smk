# The paths and functions of rules/extended.smk.

from types import SimpleNamespace

from searchfit.inference.models import TABLES
from searchfit.observer.model import distinct_models

EXTENDED = "results/{study}/extended"
FAMILY_FIT = f"{EXTENDED}/fits/{FITTED}.json"
FAMILY_BATCH = "results/{study}/.batches/family/{batch}.json"
CHECKS_BATCH = "results/{study}/.batches/checks/{batch}.json"
ALL_PIECES = "results/{study}/.batches/extended.json"
EXTENDED_STEPS = "searchfit.pipeline.extended_steps"
SUBJECT_CHECKS = ("cross_validation", "goodness_of_fit", "intervals")
POSITIONS = {name: f"{EXTENDED}/tables/position_{name}.csv" for name in ("precisions", "errors")}
SUMMARIES = {name: f"{EXTENDED}/tables/{name}.csv" for name in TABLES}


def extended_settings(wildcards, *names):
    return STUDIES[wildcards.study].extended.model_dump(include=set(names))


def options_without_effects(wildcards):
    """For the analyses that fit each condition's observer plainly, whatever the formulas."""
    options = exact_options(wildcards.study)
    return options | {
        key: {name: value for name, value in options[key].items() if ":" not in name}
        for key in ("fixed", "bounds")
    }


def family(wildcards, task):
    cells = [cell for cell in design(wildcards).as_fitted.cells if task in (cell.task, "joint")]
    return usable_family(wildcards.study, task, min(len(cell.set_sizes) for cell in cells))


@cache
def usable_family(study, task, n_set_sizes):
    with refusing():
        return tuple(STUDIES[study].family(task, n_set_sizes))


def family_tasks(wildcards):
    joint = STUDIES[wildcards.study].extended.joint
    return [task for task in design(wildcards).fit_tasks() if task != "joint" or joint]


def dataset_folders(wildcards, task):
    return [each.path for each, tasks in design(wildcards).datasets.items() if task in tasks]


def is_own(study, model):
    """A fit that the study has anyway is used where it lies."""
    return model in STUDIES[study].models and procedure(study) == "exact"


def family_fit(study, folder, task, model):
    return fit_path(study if is_own(study, model) else f"{study}/extended", folder, task, model)


def task_fits(wildcards, task, models):
    folders = dataset_folders(wildcards, task)
    return [family_fit(wildcards.study, each, task, model) for each in folders for model in models]


def family_fits(wildcards):
    tasks = family_tasks(wildcards)
    return [file for task in tasks for file in task_fits(wildcards, task, family(wildcards, task))]


def batch_cells(wildcards):
    """The folder, the task and the models of each cell in a batch of the wider family."""
    families = {task: family(wildcards, task) for task in family_tasks(wildcards)}
    members = batch_members(wildcards)
    return [(each, t, families[t]) for each, tasks in members for t in tasks if t in families]


def family_chains(wildcards):
    return [
        [
            exact_step(wildcards.study, folder, task, model, models, family_fit)
            for model in models
            if not is_own(wildcards.study, model)
        ]
        for folder, task, models in batch_cells(wildcards)
    ]


def family_chain(wildcards):
    """The steps of one fit that is asked for alone."""
    study, folder, task = wildcards.study, DATASET.format(**wildcards), wildcards.task
    models = family(wildcards, task)
    steps = []
    for model in [wildcards.model, *contained_in(wildcards.model, models)]:
        if is_own(study, model):
            steps += own_chain(wildcards, model)
        else:
            steps.append(exact_step(study, folder, task, model, models, family_fit))
    return steps


def family_receipts(wildcards, members=None):
    own = receipts(FIT_BATCH, wildcards, members)
    return own + receipts(FAMILY_BATCH, wildcards, members)


def extended_receipts(wildcards):
    checks = receipts(CHECKS_BATCH, wildcards)
    return family_receipts(wildcards) + checks + simulation_receipts(wildcards)


def check_pieces(study, folder, task):
    pieces = f"results/{study}/extended/pieces/{folder}/task-{task}"
    return {name: f"{pieces}/{name}.json" for name in SUBJECT_CHECKS}


def check_chains(wildcards):
    study, settings = wildcards.study, STUDIES[wildcards.study]
    own = extended_settings(wildcards, "folds", "bootstrap", "thorough", "seed")
    options = exact_options(study) | effects_of(study) | own
    chosen = settings.extended.intervals or settings.models[:1]
    return [
        [
            Step(
                function=f"{EXTENDED_STEPS}:subject_checks",
                trials=trials_path(study, folder),
                fits=[family_fit(study, folder, task, model) for model in models],
                options={**options, "intervals_of": distinct_models(chosen, task)},
                outputs=check_pieces(study, folder, task),
                plugins=plugins_of(study, *models),
            )
        ]
        for folder, task, models in batch_cells(wildcards)
    ]


def pieces(wildcards):
    """In the order of the tables' rows."""
    files = []
    for task in family_tasks(wildcards):
        for folder in dataset_folders(wildcards, task):
            files += check_pieces(wildcards.study, folder, task).values()
    for each in simulations(wildcards):
        files += simulation_step(wildcards, *each)["outputs"].values()
    return files


def extended_files(wildcards):
    names = ["figures", "latex/keys.csv", "report.html"]
    if TYPESET:
        names += ["manuscript.pdf", "manuscript.zip"]
    patterns = [*SUMMARIES.values(), *POSITIONS.values(), *(f"{EXTENDED}/{n}" for n in names)]
    added = [each for each in extended_receipts(wildcards) if each not in fit_files(wildcards)]
    return added + expand(patterns, study=wildcards.study)


def extended_targets(wildcards):
    """The default target, and all that is added to it."""
    files = default_files(wildcards)
    for study in default_choice()[0]:
        if not design(SimpleNamespace(study=study)).models:
            continue
        files += extended_files(SimpleNamespace(study=study))
        files.append(f"results/{study}/extended/files.txt")
    return files
