"""How well a model predicts trials that it was not fitted to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError
from searchfit.fitting.exact import Options, refit
from searchfit.fitting.gate import passed
from searchfit.fitting.result import Fit, labels_of
from searchfit.inference.checks import check_count, generator
from searchfit.inference.family import options_by_model, task_of
from searchfit.inference.fitted import in_order
from searchfit.observer.effects import code_effects
from searchfit.observer.model import Model
from searchfit.trials.rows import Integers, in_own_order
from searchfit.trials.table import check_trials


def cross_validate(
    trials: pd.DataFrame,
    models: str | Iterable[str],
    *,
    folds: int = 5,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Score models by the trials that they were not fitted to.

    All models share the folds, which do not depend on the order of the rows. Every fit starts
    afresh from its own trials, so the held-out ones inform neither its start nor its end.

    Args:
        trials: A trial table, usually of one subject.
        models: The names of the models.
        folds: Into how many parts the trials are dealt.
        seed: Fixes the folds.
        **options: Those of `fit`.

    Returns:
        A row per model. `cv_log_likelihood` sums each fold's log-likelihood under a fit to the
        others, and `cv_deviance` is −2 times that, on the scale of AIC and BIC.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> table = sf.cross_validate(mine, ["optimal", "optimal+equal"], folds=2)
        >>> table[["model", "n_held_out"]]
                   model  n_held_out
        0        optimal         300
        1  optimal+equal         300
    """
    trials = check_trials(trials)
    by_model = options_by_model(models, task_of(trials), options)
    passed(trials, by_model, options.get("as_meant"))
    return cross_validated(trials, by_model, folds, seed)


def cross_validated(trials: pd.DataFrame, by_model: Options, folds: int, seed: int) -> pd.DataFrame:
    """As `cross_validate`, for checked trials that have passed the gate."""
    totals: dict[str, float] = defaultdict(float)
    counts: dict[str, int] = defaultdict(int)
    for trained, held_out in held_out_fits(trials, by_model, folds, seed):
        totals[trained.model] += held_out(trained.params)
        counts[trained.model] += len(held_out.trials)
    scores = np.array(list(totals.values()))
    columns = {"n_held_out": list(counts.values()), "cv_log_likelihood": scores}
    return pd.DataFrame(
        {**labels_of(trials), "model": list(totals), **columns, "cv_deviance": -2 * scores}
    )


def held_out_fits(
    trials: pd.DataFrame, by_model: Options, folds: int, seed: int
) -> Iterator[tuple[Fit, Likelihood]]:
    """For each fold and model, the fit to the other folds and the likelihood of this one."""
    for formulas in dict.fromkeys(tuple(own["formulas"]) for own in by_model.values()):
        trials = in_order(trials, formulas)
    # A fold may lack a level, and must still mean the same by every effect.
    coded = {
        n: code_effects(own["formulas"], trials, Model.parse(n)) for n, own in by_model.items()
    }
    by_model = {name: {**own, "formulas": coded[name]} for name, own in by_model.items()}
    categories = {factor.column for effects in coded.values() for factor in effects.levels}
    fold = assign_folds(trials, folds, seed, sorted(categories))
    for number in np.unique(fold[fold >= 0]):
        left_out = trials[fold == number]
        for trained in refit(trials[fold != number], by_model, marked=False):
            model, floor = trained.model, trained.probability_floor
            yield trained, Likelihood.of_checked(left_out, model, floor, coded[model])


def assign_folds(
    trials: pd.DataFrame, folds: int, seed: int, categories: Sequence[str] = ()
) -> Integers:
    """Each trial's fold, dealt evenly within task, set size, `categories` and target's presence.

    The only trial of its task and set size gets −1: without it, that set size could not be fitted.
    """
    check_count("folds", folds, 2, 1000)
    keys = ["task", "set_size"]
    ordered = trials.reset_index(drop=True).iloc[in_own_order(trials)]
    shuffled = ordered.sample(frac=1, random_state=generator(seed))
    dealt = shuffled[shuffled.duplicated(keys, keep=False)]
    if dealt.empty:
        raise InputError("Cross-validation needs at least two trials of one task and set size.")
    fold = np.full(len(trials), -1)
    order = dealt.sort_values([*keys, *categories, "target_present"], kind="stable").index
    fold[order] = np.arange(len(order)) % folds
    return fold
