"""Tests and summaries of fitted parameters."""

from itertools import combinations

import numpy as np
import pandas as pd

from searchfit.fitting.result import is_among
from searchfit.observer.parameters import Parameter
from searchfit.stats.estimated import declared_parameters
from searchfit.stats.keys import DATASET
from searchfit.stats.left_out import LeftOut
from searchfit.stats.linear import f_test

_T_COLUMNS = [
    *("experiment", "task", "model", "measure", "first", "second"),
    *("n_subjects", "mean_difference", "t", "df", "p"),
]
_RECOVERY_COLUMNS = [
    *("model", "task", "parameter", "n_fits", "scale"),
    *("correlation", "bias", "rmse", "n_at_bound"),
]


def fitted_parameters(fits: pd.DataFrame) -> tuple[Parameter, ...]:
    """The parameters of some rows of a table of fits, all of one model and task."""
    task, filled = fits["task"].iloc[0], fits.columns[fits.notna().any()]
    possible = declared_parameters(fits["model"].iloc[0], task)
    return tuple(parameter for parameter in possible if parameter.name in filled)


def model_parameters(fits: pd.DataFrame) -> pd.DataFrame:
    """The parameters that have values, for each model and task."""
    rows = []
    for (model, task), own in fits.groupby(["model", "task"]):
        names = [parameter.name for parameter in fitted_parameters(own)]
        n_effects = own.filter(like=":").notna().any().sum()
        rows.append((model, task, " ".join(names), len(names) + n_effects))
    return pd.DataFrame(rows, columns=["model", "task", "parameters", "n_params"])


def tau_tests(fits: pd.DataFrame) -> tuple[pd.DataFrame, list[LeftOut]]:
    """The t-tests of log τ between each two conditions, in their order of appearance.

    They are paired, unless no subject took part in both.
    """
    rows, left_out = [], []
    name = "t-test of tau between conditions"
    fits = fits.reindex(columns=["experiment", "task", "model", "condition", "subject", "tau"])
    for (experiment, task, model), own in fits.dropna().groupby(_T_COLUMNS[:3], sort=False):
        place = {"analysis": name, "experiment": str(experiment), "task": str(task)}
        log_tau = own.pivot(index="subject", columns="condition", values="tau").apply(np.log)
        if log_tau.shape[1] == 1:
            left_out.append(LeftOut(reason="There is only one condition.", **place))
        for first, second in combinations(own["condition"].unique(), 2):
            values = (log_tau[first] - log_tau[second]).dropna()
            design = np.ones((len(values), 1))
            if values.empty:
                values = log_tau[first].fillna(log_tau[second]).dropna()
                is_first = log_tau[first][values.index].notna()
                design = np.column_stack([is_first, np.ones(len(values))])
            if len(values) <= design.shape[1]:
                reason = f"Too few subjects took part in {first} and {second}."
                left_out.append(LeftOut(reason=reason, **place))
            elif test := f_test(values.to_numpy()[:, None], design, [0]):
                difference = np.linalg.lstsq(design, values)[0][0]
                t = np.copysign(np.sqrt(test["F"]), difference)
                result = len(values), difference, t, test["df2"], test["p"]
                rows.append((experiment, task, model, "log_tau", first, second, *result))
            else:
                reason = f"All subjects differ alike between {first} and {second}."
                left_out.append(LeftOut(reason=reason, **place))
    return pd.DataFrame(rows, columns=_T_COLUMNS), left_out


def recovery(fits: pd.DataFrame, true_parameters: pd.DataFrame) -> pd.DataFrame:
    """How near the fits of the generating model come to the parameters that generated the data.

    Errors are fitted minus true, in natural logarithms for the parameters that are searched so.
    """
    keys = [*DATASET, "model"]
    rows = []
    truth = true_parameters.set_index(keys).add_prefix("true_").reset_index()
    paired = fits.merge(truth, on=keys)
    for (model, task), own in paired.groupby(["model", "task"]):
        for parameter in fitted_parameters(own):
            name = parameter.name
            values = own[[name, f"true_{name}"]].dropna().to_numpy(dtype=float)
            scale = "log" if parameter.scale == "log" else "linear"
            fitted, true = (np.log(values) if scale == "log" else values).T
            varied = len(values) > 2 and min(np.ptp(fitted), np.ptp(true)) > 0
            correlation = np.corrcoef(fitted, true)[0, 1] if varied else np.nan
            errors = np.mean(fitted - true), np.sqrt(np.mean((fitted - true) ** 2))
            at_bound = sum(is_among(name, marked) for marked in own["at_bound"])
            rows.append((model, task, name, len(values), scale, correlation, *errors, at_bound))
    return pd.DataFrame(rows, columns=_RECOVERY_COLUMNS)
