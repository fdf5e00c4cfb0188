"""The subjects and the networks side by side, from the tables of their studies.

A subject's value pools the conditions, which a network cannot tell apart.
"""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from searchfit.geometry import correct_responses
from searchfit.papers.nicholson_prinz.project import SUBJECTS
from searchfit.stats.factors import REGRESSIONS
from searchfit.stats.summaries import STATISTICS
from searchfit.tables import read_table
from searchfit.words import counted

SUBJECT = ["experiment", "subject", "task"]
TABLES = ("curves", "model_curves", "regressions", "fits")


def bridge_tables(folders: Iterable[Path], model: str, practice: int) -> dict[str, pd.DataFrame]:
    """The tables of the bridge, from the results of the subjects and of each network."""
    studies = {folder.name: folder for folder in folders}
    theirs = read_table(studies[SUBJECTS] / "trials.csv")
    subjects = counted(theirs.groupby(["experiment", "subject"]).ngroups, "subject")
    scale = f"{len(theirs):,} trials of {subjects}, answered after practice on "
    scale += f"{practice:,} displays per experiment"
    tables: dict[str, dict[str, pd.DataFrame]] = {}
    for observer, folder in studies.items():
        data, predicted, regressions, fits = (
            read_table(folder / "tables" / f"{name}.csv") for name in TABLES
        )
        sources = {"answers": data, "model": predicted[predicted["model"] == model]}
        own = {
            "bridge_curves": pd.concat(
                nearest_curves(curves).assign(source=source) for source, curves in sources.items()
            ),
            "bridge_factors": factor_gains(regressions),
            "bridge_summary": summary(
                read_table(folder / "trials.csv"), theirs, fits[fits["model"] == model]
            ),
        }
        for name, table in own.items():
            tables.setdefault(name, {})[observer] = table
    return {
        name: pd.concat(parts, names=["observer"]).reset_index("observer").assign(scale=scale)
        for name, parts in tables.items()
    }


def nearest_curves(curves: pd.DataFrame) -> pd.DataFrame:
    """Each subject's accuracy by the min T–D difference."""
    own = curves[(curves["binned_by"] == "min_td") & (curves["measure"] == "accuracy")]
    weights = own["n_trials"]
    sums = (
        own.assign(min_td_deg=weights * (own["bin_low"] + own["bin_high"]) / 2)
        .assign(accuracy=weights * own["value"])
        .groupby([*SUBJECT, "set_size", "bin"])[["n_trials", "min_td_deg", "accuracy"]]
        .sum()
    )
    means = sums[["min_td_deg", "accuracy"]].div(sums["n_trials"], axis="index")
    return means.assign(n_trials=sums["n_trials"]).reset_index()


def factor_gains(regressions: pd.DataFrame) -> pd.DataFrame:
    """The fall in AIC when a statistic joins set size (knock_in), or all the rest (knock_out)."""
    own = regressions[regressions["design"] == "main_effects"].dropna(subset="aic")
    aic = own.groupby([*SUBJECT, "regression"])["aic"].sum().unstack()
    aic = aic.reindex(columns=list(REGRESSIONS))
    gains = {
        factor: pd.DataFrame(
            {
                "knock_in": aic["base"] - aic[f"knock_in_{factor}"],
                "knock_out": aic[f"knock_out_{factor}"] - aic["full"],
            }
        )
        for factor in STATISTICS
    }
    return pd.concat(gains, names=["factor"]).dropna().reset_index()


def summary(trials: pd.DataFrame, theirs: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """For each subject's trials and set size: accuracy, agreement with the subject, precision."""
    keys = [*SUBJECT, "set_size"]
    ours, theirs = (
        each.sort_values(keys, kind="stable", ignore_index=True) for each in (trials, theirs)
    )
    right = correct_responses(ours)
    marked = ours.assign(
        correct=ours["response"] == right, same=ours["response"] == theirs["response"]
    )
    means = marked.groupby(keys, as_index=False).agg(
        n_trials=("correct", "size"), accuracy=("correct", "mean"), agreement=("same", "mean")
    )
    precision = pd.wide_to_long(fits, "J", [*SUBJECT, "condition"], "set_size")["J"].dropna()
    return means.join(precision.groupby(keys).median().rename("J"), on=keys)
