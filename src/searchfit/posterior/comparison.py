"""Comparing hierarchical fits by how well they predict trials that were left out."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from searchfit.errors import InputError
from searchfit.observer.model import check_comparable
from searchfit.posterior.result import Posterior
from searchfit.stats.keys import labelled_like

MOST_PARETO_K = 0.7


def compare_posteriors(posteriors: Iterable[Posterior] | Mapping[str, Posterior]) -> pd.DataFrame:
    """Rank hierarchical fits of the same trials by PSIS-LOO.

    Args:
        posteriors: Two or more results of `sample`, in a list or under names of your own.

    Returns:
        A row per `model`, the best first: `elpd_loo` (higher is better), `p_loo`, the `difference`
        from the best with its standard error over trials (`se`) and over subjects (`se_subjects`),
        the largest `pareto_k`, and `n_doubtful`, the number of trials whose k exceeds 0.7.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> quick = {"chains": 2, "max_draws": 50, "cores": 1}
        >>> free = sf.sample(trials, "optimal", fixed={"tau": 10}, **quick)
        >>> blind = sf.sample(trials, "optimal", fixed={"J": 0.01}, **quick)
        >>> sf.compare_posteriors({"blind": blind, "free": free})["model"].tolist()
        ['free', 'blind']
    """
    given = list(posteriors.values() if isinstance(posteriors, Mapping) else posteriors)
    if len(given) < 2 or not all(isinstance(each, Posterior) for each in given):
        raise InputError("Give two or more results of searchfit.sample.")
    names = ["; ".join([each.model, *each.formulas]) for each in given]
    if isinstance(posteriors, Mapping):
        names = list(posteriors)
    if len(set(names)) < len(names):
        raise InputError("Two have the same model and formulas. Name them: {'a': one, 'b': other}.")
    check_comparable(each.model for each in given)
    for other in given[1:]:
        _check_same_trials(given[0], other)
    return compare_loo({name: each.loo() for name, each in zip(names, given, strict=True)})


def _check_same_trials(one: Posterior, other: Posterior) -> None:
    first, second = one.hierarchy.trials, other.hierarchy.trials
    shared = first.columns.intersection(second.columns)
    if not first[shared].reset_index(drop=True).equals(second[shared].reset_index(drop=True)):
        raise InputError(
            f"{one.model} and {other.model} were fitted to different trials, or to the same in "
            "another order. Give each model the same table."
        )


def compare_loo(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """As `compare_posteriors`, from each model's `Posterior.loo()` for the same trials."""
    ranked = sorted(tables, key=lambda name: -tables[name]["elpd_loo"].sum())
    best = tables[ranked[0]]
    subjects = best.groupby(["experiment", "subject"]).ngroup().to_numpy()
    rows = []
    for name in ranked:
        table = tables[name]
        differences = table["elpd_loo"].to_numpy() - best["elpd_loo"].to_numpy()
        sums = np.bincount(subjects, differences)
        rows.append(
            {
                "model": name,
                "elpd_loo": table["elpd_loo"].sum(),
                "p_loo": table["p_loo"].sum(),
                "difference": differences.sum(),
                "se": np.sqrt(len(differences) * differences.var(ddof=1)),
                "se_subjects": np.sqrt(len(sums) * sums.var(ddof=1)),
                "pareto_k": table["pareto_k"].max(),
                "n_doubtful": int((table["pareto_k"] > MOST_PARETO_K).sum()),
                "converged": bool(table["converged"].all()),
            }
        )
    return labelled_like(pd.DataFrame(rows), best)
