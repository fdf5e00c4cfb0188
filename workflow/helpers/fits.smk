# The paths and functions of rules/fits.smk.

from types import SimpleNamespace

from searchfit.observer.model import contained
from searchfit.pipeline.batches import Step

DATASET = "experiment-{experiment}/subject-{subject}/condition-{condition}"
FITTED = f"{DATASET}/task-{{task}}_model-{{model}}"
FIT = f"results/{{study}}/fits/{FITTED}.json"
START = f"results/{{study}}/starts/{FITTED}/start-{{start}}.json"
FIT_BATCH = "results/{study}/.batches/fits/{batch}.json"
ALL_FITS = "results/{study}/.batches/fits.json"
# The data sets in a batch. Each process spends some seconds on imports and tables.
BATCH_SIZE = 18

FIT_JOBS = {"exact": "searchfit.pipeline.fit_job", "sampled": "searchfit.pipeline.sampled_job"}
FIT_CODE = {procedure: code(module) for procedure, module in FIT_JOBS.items()}


def procedure(study):
    return STUDIES[study].fitting.procedure


def fit_code(wildcards):
    return FIT_CODE[procedure(wildcards.study)]


def dataset_trials(wildcards):
    folder = checkpoints.design.get(study=wildcards.study).output.datasets
    return f"{folder}/{DATASET.format(**wildcards)}.csv"


def trials_path(study, folder):
    return f"results/{study}/trials/{folder}.csv"


def fit_path(study, folder, task, model):
    return f"results/{study}/fits/{folder}/task-{task}_model-{model}.json"


contained_in = cache(contained)


@cache
def exact_options(study, model=""):
    """Also of a sampled study, whose wider family is fitted exactly."""
    return STUDIES[study].fitting.model_copy(update={"procedure": "exact"}).options(model)


def effects_of(study):
    """The options that a study's formulas add to its fits."""
    if not STUDIES[study].formulas:
        return {}
    planned = design(SimpleNamespace(study=study))
    return {"formulas": list(planned.formulas), "pooled": planned.pooled}


def sampled_plugins(wildcards):
    return plugins_of(wildcards.study, wildcards.model)


def sampled_options(wildcards):
    return STUDIES[wildcards.study].fitting.options(wildcards.model) | effects_of(wildcards.study)


def exact_step(study, folder, task, model, models, path_of=fit_path):
    """It starts from the fits of those of the `models` that it contains."""
    return Step(
        function=f"{FIT_JOBS['exact']}:fit_step",
        trials=trials_path(study, folder),
        fits=[path_of(study, folder, task, inner) for inner in contained_in(model, tuple(models))],
        options={"task": task, "model": model, **exact_options(study, model), **effects_of(study)},
        outputs={"fit": path_of(study, folder, task, model)},
        plugins=plugins_of(study, model),
    )


def fit_step(study, folder, task, model):
    if procedure(study) == "exact":
        return exact_step(study, folder, task, model, STUDIES[study].models)
    starts = f"results/{study}/starts/{folder}/task-{task}_model-{model}"
    return Step(
        function=f"{FIT_JOBS['sampled']}:best_start",
        trials=trials_path(study, folder),
        fits=[f"{starts}/start-{n}.json" for n in range(STUDIES[study].fitting.sampling.starts)],
        options={},
        outputs={"fit": fit_path(study, folder, task, model)},
    )


def batches(wildcards):
    """The study's data sets, as folder and tasks. The cores play no part, so that they can change
    without a rerun."""
    datasets = [(each.path, tasks) for each, tasks in design(wildcards).datasets.items()]
    return [datasets[at : at + BATCH_SIZE] for at in range(0, len(datasets), BATCH_SIZE)]


def batch_members(wildcards):
    return batches(wildcards)[int(wildcards.batch) - 1]


def receipts(pattern, wildcards, members=None):
    """Those of the study's batches of one kind that hold any of `members`; without these, all."""
    return [
        pattern.format(study=wildcards.study, batch=number)
        for number, batch in enumerate(batches(wildcards), 1)
        if members is None or any(member in batch for member in members)
    ]


def batch_trials(wildcards):
    return [trials_path(wildcards.study, folder) for folder, _ in batch_members(wildcards)]


def batch_threads(wildcards):
    return processes_for_one_of(len(batches(wildcards)))


def fit_chains(wildcards):
    study = design(wildcards)
    return [
        [fit_step(wildcards.study, folder, task, model) for model in study.models_in(task)]
        for folder, tasks in batch_members(wildcards)
        for task in tasks
    ]


def own_chain(wildcards, model):
    """The steps of one fit that is asked for alone."""
    models = [model]
    if procedure(wildcards.study) == "exact":
        models += contained(model, STUDIES[wildcards.study].models)
    folder = DATASET.format(**wildcards)
    return [fit_step(wildcards.study, folder, wildcards.task, each) for each in models]


def starts_of(wildcards, chains):
    if procedure(wildcards.study) == "exact":
        return []
    return [path for chain in chains for step in chain for path in step["fits"]]


def fit_files(wildcards):
    return receipts(FIT_BATCH, wildcards) if design(wildcards).models else []
