"""`searchfit fit`: the workflow's fits, without Snakemake."""

import sys
from pathlib import Path

import pandas as pd
from joblib import Parallel, cpu_count, delayed, parallel_config
from tqdm import tqdm

from searchfit.cli.inputs import read, settings_of, with_design
from searchfit.design import Dataset, Design
from searchfit.errors import InputError
from searchfit.figures.formats import check_plot_path
from searchfit.fitting.gate import gate
from searchfit.fitting.result import Fit, fits_table, is_among
from searchfit.inference.effects import tested_effects
from searchfit.observer.formulas import check_targets, parse_formulas
from searchfit.observer.plugins import load_plugins
from searchfit.pipeline.datasets import of_task, split
from searchfit.pipeline.fit_job import fit_cell
from searchfit.pipeline.jobs import spare_the_collector
from searchfit.pipeline.machine import FIT_MB, free_memory_mb
from searchfit.pipeline.sources import participants_file
from searchfit.pipeline.staging import check_models
from searchfit.settings import StudySettings
from searchfit.stats.keys import CASE
from searchfit.tables import write_table

_MOST_REFUSALS = 10
_OF_A_TEST = ("estimate", "low", "high", "p", "n_doubtful", "problem")


def fit(
    files: list[str],
    study: Path | None,
    models: list[str] | None,
    csv: Path | None,
    plot: Path | None,
    cores: int | None,
    as_meant: list[str] | None = None,
    formulas: list[str] | None = None,
    participants: str | None = None,
) -> None:
    settings = settings_of(study, as_meant)
    if models:
        settings = settings.model_copy(update={"models": StudySettings.canonical(models)})
    if formulas:
        check_targets(parse_formulas(formulas), settings.models)
        settings = settings.model_copy(update={"formulas": formulas})
    if participants:
        settings = settings.model_copy(update={"participants": participants})
    if not settings.models:
        raise InputError(f"{study} names no model. Give one with --model, or use `searchfit run`.")
    if settings.fitting.procedure != "exact":
        raise InputError(f"{study}: the sampled procedure runs only under `searchfit run`.")
    if cores is not None and cores < 1:
        raise InputError(f"--cores is {cores}; give 1 or more.")
    if plot:
        check_plot_path(plot)
    reading = read(files, settings)
    inputs = list(filter(None, (study, *reading.files, *participants_file(settings))))
    for output in filter(None, (csv, plot)):
        if output.is_dir() or (output.exists() and any(map(output.samefile, inputs))):
            raise InputError(f"{output} is a folder, or one of the inputs. Choose another name.")
    trials, design = with_design(reading.trials, settings)
    sys.stderr.writelines(f"{warning}\n" for warning in (*reading.warnings, *design.notes))
    facts = [each.statement for each in gate(trials, settings.models, settings.fitting.as_meant)]

    fits, refusals = fit_all(trials, design, settings, cores or cpu_count())
    if not fits:
        raise InputError(_listed(refusals))
    table = fits_table(fits)
    try:
        if csv:
            write_table(table, csv)
    finally:  # A file that cannot be written must not cost the fits.
        print(_for_terminal(table, facts))
    if refusals:
        outcome = ", and no plot is drawn" if plot else ""
        raise InputError(f"{_listed(refusals)}\nThe table lacks these fits{outcome}.")
    if settings.formulas:
        print(_effects_for_terminal(trials, table, settings))
    if plot:
        from searchfit.figures.overview import save_fits_plot  # Slow to import.

        save_fits_plot(trials, fits, plot)


def fit_all(
    trials: pd.DataFrame, design: Design, settings: StudySettings, cores: int
) -> tuple[list[Fit], list[str]]:
    """All fits, in the order of `tables/fits.csv`, and the reasons why any were refused."""
    check_models(design)
    jobs = [
        delayed(_fit_models)(dataset, task, of_task(own, task), design.models_in(task), settings)
        for dataset, own in split(trials, design.pooled).items()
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
    # A worker process starts with neither.
    spare_the_collector()
    load_plugins(settings.plugins)
    options = {m: {**settings.fitting.options(m), "formulas": settings.formulas} for m in models}
    try:
        return fit_cell(dataset, task, trials, options)
    except InputError as refusal:
        return str(refusal)


def _listed(refusals: list[str]) -> str:
    lines = refusals[:_MOST_REFUSALS]
    if len(refusals) > _MOST_REFUSALS:
        lines.append(f"{len(refusals) - _MOST_REFUSALS} more were refused.")
    return "\n".join(lines)


def _for_terminal(table: pd.DataFrame, facts: list[str]) -> str:
    shown = table.drop(
        columns=["n_params", "undetermined", "formulas", "simulated"], errors="ignore"
    )
    doubted = table["undetermined"]
    for name in shown.select_dtypes("float").columns:
        digits = ".1f" if name in ("log_likelihood", "aic", "bic") else ".3g"
        shown[name] = [
            "" if pd.isna(value) else f"{value:{digits}}{'?' if is_among(name, names) else ''}"
            for value, names in zip(shown[name], doubted, strict=True)
        ]
    lines = ["Simulated data."] if "simulated" in table else []
    lines.append(shown.loc[:, (shown != "").any()].to_string(index=False))
    if doubted.map(len).any():
        lines.append("The trials do not determine a value that is marked with ?.")
    return "\n".join([*lines, *facts])


def _effects_for_terminal(trials: pd.DataFrame, fits: pd.DataFrame, settings: StudySettings) -> str:
    tests = tested_effects(trials, fits, settings.formulas, settings.fitting.options())["effects"]
    shown = tests[[*CASE, "model", "effect", "kind", "n_subjects", *_OF_A_TEST]]
    shown = shown.loc[:, (shown != "").any()]
    lines = shown.to_string(index=False, float_format="{:.3g}".format, na_rep="")
    return f"\nEffects, with 95% intervals:\n{lines}"
