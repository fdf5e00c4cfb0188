"""The MAT files that Mihali and Ma released: their trials, and their published fits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat

from searchfit.errors import InputError
from searchfit.files import PathLike
from searchfit.geometry import RADIANS_PER_DEGREE, slot_columns
from searchfit.observer.model import TASKS, Model
from searchfit.papers.mihali_ma.printed import CONDITIONS, MODELS
from searchfit.trials.problems import Problems, refuse
from searchfit.trials.table import check_trials, examine

SET_SIZES = (2, 3, 4, 6)
TRIALS_PER_TASK = 800

_FIT_TASKS = {"detection": TASKS[:1], "localization": TASKS[1:], "joint": TASKS}


def import_trials(*paths: PathLike) -> pd.DataFrame:
    """The trial table from `alldata_exp1.mat` and `alldata_exp2.mat`, given in that order."""
    experiments = [_experiment(Path(path), str(n)) for n, path in enumerate(paths, start=1)]
    trials = pd.concat(experiments, ignore_index=True)
    return check_trials(trials.assign(trial=trials.index + 1))


def import_fits(path: PathLike) -> pd.DataFrame:
    """The fits in `nll_params_best_all.mat`, in natural units and the columns of `fits.csv`.

    The log-likelihoods are the stored ones, which were estimated by simulation. `at_bound` is
    empty, because the file does not record the bounds.
    """
    rows = []
    with _contents(Path(path)) as mat:
        for index in np.argwhere(~np.isnan(mat["nll_all"])):
            experiment, model, fit, subject, condition = index
            task, tasks = list(_FIT_TASKS.items())[fit]
            # The stored order: mean precisions, tau, p_present, then each task's alpha.
            names = [each.name for each in Model.parse(MODELS[model]).parameters(SET_SIZES, tasks)]
            stored = zip(names, mat["params_all"][tuple(index)], strict=False)
            n_trials, log_likelihood = TRIALS_PER_TASK * len(tasks), -mat["nll_all"][tuple(index)]
            rows.append(
                {
                    "experiment": str(experiment + 1),
                    "subject": str(subject + 1),
                    "condition": CONDITIONS[condition],
                    "task": task,
                    "model": MODELS[model],
                    "n_trials": n_trials,
                    "n_params": len(names),
                    "log_likelihood": log_likelihood,
                    "aic": 2 * len(names) - 2 * log_likelihood,
                    "bic": np.log(n_trials) * len(names) - 2 * log_likelihood,
                    "at_bound": "",
                    **{name: v if name == "p_present" else np.exp(v) for name, v in stored},
                }
            )
    return pd.DataFrame(rows)


@contextmanager
def _contents(path: Path) -> Iterator[dict[str, Any]]:
    """The file's variables. Any failure to read or unpack them becomes one clear error."""
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    try:
        yield loadmat(path)
    except Exception as error:  # SciPy meets damage with errors of a dozen unrelated types.
        raise InputError(
            f"{path} is damaged, or is not the authors' file ({type(error).__name__}: {error}). "
            "Replace it with a fresh copy."
        ) from error


def _experiment(path: Path, experiment: str) -> pd.DataFrame:
    with _contents(path) as mat:
        # No field names the task or the condition: the four columns come in this order.
        columns = [(condition, task) for condition in CONDITIONS for task in TASKS]
        trials = pd.concat(
            [
                _trials(cell["data"][0, 0]).assign(
                    subject=str(subject), experiment=experiment, condition=condition, task=task
                )
                for subject, row in enumerate(mat["alldata"], start=1)
                for cell, (condition, task) in zip(row, columns, strict=True)
            ],
            ignore_index=True,
        )
    problems = Problems(trials.index + 1, [str(path)])
    checked = examine(trials, problems)
    if not problems.messages:
        _check_design(checked, problems)
    refuse(problems.messages)
    return checked


def _trials(data: np.void) -> pd.DataFrame:
    def field(name: str) -> np.ndarray:
        return data[name].astype(float).squeeze()

    items = field("stims") / RADIANS_PER_DEGREE
    session, block = field("sess_and_block_num").astype(int).T
    return pd.DataFrame(
        {
            "set_size": field("N"),
            "target_deg": field("target_val") / RADIANS_PER_DEGREE,
            **{f"stim_{slot}_deg": angles for slot, angles in enumerate(items.T, start=1)},
            "target_present": field("target_pres"),
            "target_location": field("target_loc"),
            "response": field("response"),
            "rt_s": field("reaction_time"),
            "session": session,
            "block": block,
        }
    )


def _check_design(trials: pd.DataFrame, problems: Problems) -> None:
    """What holds in these two experiments, beyond what holds in any trial table."""
    remedy = "The file is damaged: replace it with a fresh copy."
    items = trials[slot_columns(trials)].to_numpy()
    filled = ~np.isnan(items)
    runs = (filled & ~np.roll(filled, 1, axis=1)).sum(axis=1)
    problems.flag(runs > 1, "set_size", f"counts items that are not side by side. {remedy}")
    copies = (items == trials[["target_deg"]].to_numpy()).sum(axis=1)
    problems.flag(
        copies != trials["target_present"].to_numpy(),
        "target_present",
        f"is not the number of items that equal the target. {remedy}",
    )
    problems.flag(trials["rt_s"].isna().to_numpy(), "rt_s", f"is no time. {remedy}")
