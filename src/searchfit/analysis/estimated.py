"""Which values in a table of fits the trials had a say in."""

from collections.abc import Collection

import pandas as pd

from searchfit.observer.model import TASKS, Model
from searchfit.observer.parameters import Parameter
from searchfit.trials.limits import MAX_SET_SIZE


def declared_parameters(model: str) -> tuple[Parameter, ...]:
    return Model.parse(model).parameters(range(1, MAX_SET_SIZE + 1), TASKS)


def estimates_only(fits: pd.DataFrame, fixed: Collection[str] = ()) -> pd.DataFrame:
    """The table, with blanks for the parameters or families in `fixed` and for arbitrary values.

    A lone item is localized whatever its precision, so a search leaves that where it began.
    """
    fits = fits.copy()
    for model in fits["model"].unique():
        own = fits["model"] == model
        for each in declared_parameters(model):
            if each.name not in fits:
                continue
            if each.name in fixed or each.family in fixed:
                fits[each.name] = fits[each.name].mask(own)
            elif (each.family, each.set_size) == ("J", 1):
                fits[each.name] = fits[each.name].mask(own & (fits["task"] == "localization"))
    return fits
