"""The jobs of the target `posterior`: each chain, each model's result, and the tables of all."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from searchfit.analyses.posterior.files import OF_EACH_MODEL
from searchfit.files import PathLike
from searchfit.inference.effects import in_parts
from searchfit.observer.within import properties_of
from searchfit.posterior.comparison import compare_loo
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.result import Posterior
from searchfit.stats.keys import TEXT
from searchfit.tables import read_table, write_table

_EFFECTS = ["effect", "estimate", "low", "high", "share_positive"]


def hierarchy_of(trials: PathLike, model: str, options: Mapping[str, Any]) -> Hierarchy:
    return Hierarchy(read_table(trials), model, **options)


def write_result(posterior: Posterior, folder: Path, with_loo: bool) -> None:
    """One model's draws and tables. Leaving trials out is slow, and only comparisons need it."""
    posterior.save(folder / "draws.nc")
    tables = {
        "summary": posterior.summary,
        "subjects": posterior.subjects,
        "effects": _effects(posterior),
        "correlations": posterior.correlations,
        "diagnostics": posterior.diagnostics,
        "priors": posterior.priors,
        "predictive": posterior.predictive(),
        "runs": _run(posterior),
        "traces": posterior.traces(),
        "loo": posterior.loo() if with_loo else pd.DataFrame(columns=["elpd_loo"]),
    }
    marks: dict[str, Any] = {"converged": posterior.converged}
    if posterior.simulated:
        marks["simulated"] = 1
    for name, table in tables.items():
        write_table(table.assign(**marks), folder / f"{name}.csv")


def _effects(posterior: Posterior) -> pd.DataFrame:
    """With the columns by which the table `effects` says what each is."""
    effects, trials = posterior.hierarchy.effects, posterior.hierarchy.trials
    properties = properties_of(trials, effects.columns)
    summary, rows = posterior.summary.set_index("name"), []
    for effect in effects.effects:
        if (name := effect.parameter.name) in posterior.draws:
            numbers = [*summary.loc[name, ["mean", "lower", "upper"]]]
            numbers.append(np.mean(posterior.draws[name] > 0))
            row = dict(zip(_EFFECTS, [name, *numbers], strict=True))
            rows.append(row | in_parts(effects, effect.target, effect.parts, properties))
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=_EFFECTS)


def _run(posterior: Posterior) -> pd.DataFrame:
    record = {
        "formulas": "\n".join(posterior.formulas),
        "n_subjects": len(posterior.hierarchy.rows),
        "chains": len(posterior.chains),
        "draws": posterior.n_draws,
        "seed": posterior.seed,
        "r_hat": posterior.r_hat,
        "ess": posterior.ess,
        "note": " ".join(posterior.notes),
    }
    return pd.DataFrame([record])


def gathered(folders: Mapping[str, Path]) -> dict[str, pd.DataFrame]:
    """Each table with the rows of every model, and their `comparison`."""

    def each_model(name: str) -> dict[str, pd.DataFrame]:
        return {model: read_table(own / f"{name}.csv", TEXT) for model, own in folders.items()}

    tables = {
        name: pd.concat(each_model(name), names=["model"]).reset_index("model")
        for name in OF_EACH_MODEL
    }
    alone = pd.DataFrame(columns=["model"])
    return tables | {"comparison": compare_loo(each_model("loo")) if len(folders) > 1 else alone}
