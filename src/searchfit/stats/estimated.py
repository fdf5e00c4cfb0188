"""Which values in a table of fits the trials had a say in."""

from collections.abc import Collection

import pandas as pd

from searchfit.observer.model import Model
from searchfit.observer.parameters import Parameter
from searchfit.trials.limits import MAX_SET_SIZE
from searchfit.trials.names import TASKS


def declared_parameters(model: str, task: str = "joint") -> tuple[Parameter, ...]:
    tasks = TASKS if task == "joint" else [task]
    return Model.parse(model).parameters(range(1, MAX_SET_SIZE + 1), tasks)


def estimates_only(fits: pd.DataFrame, fixed: Collection[str]) -> pd.DataFrame:
    """The table, with blanks for the parameters or families in `fixed`."""
    fits = fits.copy()
    for model in fits["model"].unique():
        for each in declared_parameters(model):
            if each.name in fits and (each.name in fixed or each.family in fixed):
                fits[each.name] = fits[each.name].mask(fits["model"] == model)
    return fits
