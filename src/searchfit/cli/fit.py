"""`searchfit fit`: the workflow's fits, without Snakemake."""

import sys
from pathlib import Path

import pandas as pd
from joblib import Parallel, cpu_count, delayed, parallel_config
from tqdm import tqdm

from searchfit.cli.inputs import read, settings_of
from searchfit.design import Dataset
from searchfit.errors import InputError
from searchfit.figures.formats import check_plot_path
from searchfit.fitting.result import Fit, fits_table
from searchfit.inference.family import fit_in_order
from searchfit.pipeline.datasets import is_simulated, naming, of_task, split
from searchfit.pipeline.machine import FIT_MB, free_memory_mb
from searchfit.pipeline.staging import check_models, describe
from searchfit.settings import StudySettings
from searchfit.tables import write_table

_MOST_REFUSALS = 10


def fit(
    files: list[str],
    study: Path | None,
    models: list[str] | None,
    csv: Path | None,
    plot: Path | None,
    cores: int | None,
) -> None:
    settings = settings_of(study)
    if models:
        settings = settings.model_copy(update={"models": StudySettings.canonical(models)})
    if settings.fitting.procedure != "exact":
        raise InputError(f"{study}: the sampled procedure runs only under `searchfit run`.")
    if cores is not None and cores < 1:
        raise InputError(f"--cores is {cores}; give 1 or more.")
    if plot:
        check_plot_path(plot)
    reading = read(files, settings)
    inputs = list(filter(None, (study, *reading.files)))
    for output in filter(None, (csv, plot)):
        if output.is_dir() or (output.exists() and any(map(output.samefile, inputs))):
            raise InputError(f"{output} is a folder, or one of the inputs. Choose another name.")
    simulated = is_simulated(reading.trials)
    sys.stderr.writelines(f"{warning}\n" for warning in reading.warnings)

    fits, refusals = fit_all(reading.trials, settings, cores or cpu_count())
    if not fits:
        raise InputError(_listed(refusals))
    table = fits_table(fits)
    try:
        if csv:
            write_table(table.assign(simulated=1) if simulated else table, csv)
    finally:  # A file that cannot be written must not cost the fits.
        print("Simulated data.\n" * simulated + _for_terminal(table))
    if refusals:
        outcome = "The table lacks these fits" + ", and no plot is drawn" * bool(plot)
        raise InputError(f"{_listed(refusals)}\n{outcome}.")
    if plot:
        from searchfit.figures.overview import save_fits_plot  # Slow to import.

        save_fits_plot(reading.trials, fits, plot)


def fit_all(
    trials: pd.DataFrame, settings: StudySettings, cores: int
) -> tuple[list[Fit], list[str]]:
    """All fits, in the order of `tables/fits.csv`, and the reasons why any were refused."""
    design = describe(trials, "", joint=settings.joint, models=tuple(settings.models))
    check_models(design)
    jobs = [
        delayed(_fit_models)(dataset, task, of_task(own, task), design.models_in(task), settings)
        for dataset, own in split(trials).items()
        for task in design.datasets[dataset]
    ]
    workers = max(1, min(cores, cpu_count(), free_memory_mb() // FIT_MB, len(jobs)))
    with parallel_config("loky", inner_max_num_threads=1):
        finished = Parallel(workers, return_as="generator")(jobs)
        progress = tqdm(finished, "Fitting", len(jobs), leave=False, unit="cell", disable=None)
        outcomes = list(progress)
    fits = [each for own in outcomes if isinstance(own, list) for each in own]
    return fits, [own for own in outcomes if isinstance(own, str)]


def _fit_models(
    dataset: Dataset, task: str, trials: pd.DataFrame, models: list[str], settings: StudySettings
) -> list[Fit] | str:
    try:
        with naming(dataset, task):
            return fit_in_order(trials, {m: settings.fitting.options(m) for m in models})
    except InputError as refusal:
        return str(refusal)


def _listed(refusals: list[str]) -> str:
    more = len(refusals) - _MOST_REFUSALS
    return "\n".join([*refusals[:_MOST_REFUSALS], *[f"{more} more were refused."] * (more > 0)])


def _for_terminal(table: pd.DataFrame) -> str:
    shown = table.loc[:, (table != "").any()].drop(columns="n_params")
    scores = dict.fromkeys(["log_likelihood", "aic", "bic"], "{:.1f}".format)
    return shown.to_string(index=False, na_rep="", float_format="{:.3g}".format, formatters=scores)
