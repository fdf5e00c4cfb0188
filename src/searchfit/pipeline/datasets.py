"""Which trials go into one fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import pandas as pd

from searchfit.design import Dataset
from searchfit.errors import InputError
from searchfit.stats.keys import DATASET
from searchfit.tables import read_table
from searchfit.trials.table import check_trials


def split(trials: pd.DataFrame, pooled: bool = False) -> dict[Dataset, pd.DataFrame]:
    """If `pooled`, a subject's conditions are one data set, which has no condition."""
    keys = trials[DATASET].assign(condition="") if pooled else trials
    groups = trials.groupby([keys[name] for name in DATASET], sort=False)
    return {Dataset(*map(str, labels)): own for labels, own in groups}


def of_task(trials: pd.DataFrame, task: str) -> pd.DataFrame:
    return trials if task == "joint" else trials[trials["task"] == task]


@contextmanager
def naming(dataset: Dataset, task: str) -> Iterator[None]:
    """Say whose trials a refusal or a failure in the block is about."""
    who = ", ".join(f"{name} {label!r}" for name, label in dataset._asdict().items() if label)
    try:
        yield
    except InputError as error:
        raise InputError(f"The {task} fit of {who}: {error}") from None
    except Exception as error:
        raise RuntimeError(f"The {task} fit of {who}: {error!r}") from error


@lru_cache(maxsize=1)
def read_cell(path: str, task: str, pooled: bool) -> tuple[Dataset, pd.DataFrame]:
    """The checked trials of a task in a data set's file, which a batch's steps read in turn."""
    ((dataset, own),) = split(of_task(read_table(path), task), pooled).items()
    return dataset, check_trials(own)
