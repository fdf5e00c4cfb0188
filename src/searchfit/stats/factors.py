"""Which statistics explain accuracy: logistic regressions with factors knocked in and out.

The method is that of Shen & Ma (2019), as Mihali & Ma (2020) applied it to search.
"""

import warnings
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from statsmodels.discrete.discrete_model import Logit
from statsmodels.tools.sm_exceptions import ModelWarning

from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.stats.bootstrap import sums_with_intervals
from searchfit.stats.keys import CASE, labelled_like
from searchfit.stats.limits import ALIKE, CATEGORIES, FEWEST_TRIALS, SMALLEST_VARIED_SET
from searchfit.stats.summaries import STATISTICS, candidate_counts, trial_statistics
from searchfit.trials.items import option_columns

CELL = ["experiment", "subject", "task", "condition"]
DESIGNS = ("interactions", "main_effects")
REGRESSIONS = {
    "base": ("set_size",),
    **{f"knock_in_{name}": ("set_size", name) for name in STATISTICS},
    "full": ("set_size", *STATISTICS),
    **{
        f"knock_out_{name}": ("set_size", *(kept for kept in STATISTICS if kept != name))
        for name in STATISTICS
    },
}

_FIT_COLUMNS = ["n_trials", "n_coefficients", "log_likelihood", "aic", "bic", "problem"]
_SUM_KEYS = ["design", "difference", "criterion", "factor"]
_SUM_COLUMNS = [*CASE, *_SUM_KEYS, "n_subjects", "n_flagged", "sum", "low", "high"]


def factor_importance(trials: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Measure how much each statistic of the distractors helps to predict a correct response.

    A `knock_in` difference is the gain in AIC or BIC from adding the factor to set size alone; a
    `knock_out` difference is the loss from dropping it from the full regression. Where the choice
    is between two items, the only factor is `min_td`, the distance from the target to the foil.

    Args:
        trials: A trial table with responses.
        seed: The seed of the bootstrap over subjects.

    Returns:
        A row per experiment, task, condition, `design`, `difference`, `criterion` and `factor`.
        `sum` is over subjects, and positive values favour the factor; `low` and `high` bound its
        95% interval. `n_flagged` counts the subjects whose regressions separated or did not
        converge: see `factor_regressions`.

    Raises:
        InputError: If no subject's trials allow the regressions. It says why.

    Examples:
        >>> import searchfit as sf
        >>> table = sf.factor_importance(sf.example_trials().query("task == 'localization'"))
        >>> gains = table.query("design == 'main_effects' and difference == 'knock_in'")
        >>> gains.loc[gains["sum"].idxmax(), "factor"]
        'min_td'
    """
    regressions = factor_regressions(trials)
    if regressions["aic"].isna().all():
        reasons = " ".join(regressions["problem"].unique())
        raise InputError(f"Factor importance does not apply to these trials. {reasons}")
    return summed_differences(regressions, seed)


def factor_regressions(trials: pd.DataFrame) -> pd.DataFrame:
    """Fit the logistic regressions that `factor_importance` compares.

    They use the trials with at least three items to choose from, unless most trials of the
    condition offer two options. Then they use all with a foil, and of the statistics only `min_td`.

    Args:
        trials: A trial table with responses.

    Returns:
        A row per experiment, subject, task, condition, `design` and `regression`, with its scores.
        `problem` is empty, `separation` or `no convergence`, or says why nothing was fitted. Under
        separation the coefficients have no finite estimate, but the likelihood has a limit, and
        that is what is reported.

    Examples:
        >>> import searchfit as sf
        >>> table = sf.factor_regressions(sf.example_trials().query("subject == '1'"))
        >>> table.query("regression == 'full'")["n_coefficients"].tolist()
        [16, 5, 16, 5]
    """
    checked = trial_statistics(trials)
    statistics = {name: checked[column].to_numpy() for name, column in STATISTICS.items()}
    trials = checked[[*CELL, "set_size", "correct"]].assign(
        candidates=candidate_counts(checked),
        alike=checked.get("distractors", "independent") != "independent",
        **statistics,
    )
    pairs = (trials["candidates"] == 2) & checked[option_columns(checked)].notna().any(axis=1)
    # For a whole condition, so that its subjects' differences can be summed.
    balance = pairs.astype(int) - (trials["candidates"] >= SMALLEST_VARIED_SET)
    trials["pairs"] = trials.assign(balance=balance).groupby(CASE)["balance"].transform("sum") > 0
    rows = [
        (*cell, *row)
        for cell, own in trials.groupby(CELL, sort=False)
        for row in _regress_cell(own)
    ]
    table = pd.DataFrame(rows, columns=[*CELL, "design", "regression", *_FIT_COLUMNS])
    return labelled_like(table.astype({"n_coefficients": "Int64"}), checked)


def summed_differences(regressions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    tables = []
    for group, own in regressions.dropna(subset="aic").groupby(CASE, sort=False):
        wide = own.set_index(["subject", "design", "regression"]).unstack(["design", "regression"])
        differences, flagged = {}, []
        factors = [name for name in STATISTICS if f"knock_in_{name}" in set(own["regression"])]
        for key in product(DESIGNS, ("knock_in", "knock_out"), ("aic", "bic"), factors):
            design, kind, criterion, factor = key
            changed = f"{kind}_{factor}"
            fewer, more = ("base", changed) if kind == "knock_in" else (changed, "full")
            differences[key] = wide[criterion, design, fewer] - wide[criterion, design, more]
            problems = wide["problem", design, fewer] + wide["problem", design, more]
            flagged.append((problems != "").sum())
        sums = sums_with_intervals(pd.DataFrame(differences), seed).rename_axis(_SUM_KEYS)
        labels = dict(zip(CASE, map(str, group), strict=True))
        tables.append(sums.reset_index().assign(n_flagged=flagged, **labels)[_SUM_COLUMNS])
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_SUM_COLUMNS)
    return labelled_like(table, regressions)


def factor_tables(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A study's tables of regressions, by name."""
    regressions = factor_regressions(trials)
    return {
        "regressions": regressions,
        "factor_importance": summed_differences(regressions),
        "regression_models": regression_models(),
    }


def regression_models() -> pd.DataFrame:
    """The factors and number of coefficients of each regression."""
    return pd.DataFrame(
        {
            "regression": name,
            **{factor: int(factor in factors) for factor in REGRESSIONS["full"]},
            **{f"n_coefficients_{design}": len(_terms(factors, design)) for design in DESIGNS},
        }
        for name, factors in REGRESSIONS.items()
    )


def _terms(factors: tuple[str, ...], design: str) -> list[tuple[str, ...]]:
    """Each term is a product of factors; the empty one is the intercept."""
    highest = len(factors) if design == "interactions" else 1
    return [term for order in range(highest + 1) for term in combinations(factors, order)]


def _regress_cell(trials: pd.DataFrame) -> Iterator[tuple]:
    statistics, fewest = [*STATISTICS], SMALLEST_VARIED_SET
    if trials["pairs"].any():
        statistics, fewest = ["min_td"], 2
    trials = trials[trials["candidates"] >= fewest].dropna(subset=statistics)
    correct = trials["correct"].to_numpy(dtype=float)
    problem = _why_not(trials, statistics, fewest)
    if not problem:
        # A single set size cannot be told from the intercept, and drops out of every regression.
        varied = statistics if trials["set_size"].nunique() == 1 else ["set_size", *statistics]
        values = {name: trials[name].to_numpy(dtype=float) for name in varied}
        scores = {name: (x - x.mean()) / x.std() for name, x in values.items()}
        columns = {
            term: np.prod([np.ones(len(trials)), *(scores[name] for name in term)], axis=0)
            for term in _terms(tuple(varied), "interactions")
        }
        if not _independent([*columns.values()]):
            problem = "The displays vary too little to tell the statistics apart."
        # More options mean a lower chance and a nearer foil, which no statistic may be paid for.
        options = trials["candidates"].to_numpy(dtype=float)
        controls = [options - options.mean()] if _independent([*columns.values(), options]) else []
    absent = set(STATISTICS) - set(statistics)
    for design, (name, factors) in product(DESIGNS, REGRESSIONS.items()):
        if name.endswith(tuple(absent)):
            continue
        if problem:
            yield design, name, len(trials), None, np.nan, np.nan, np.nan, problem
        else:
            terms = [columns[term] for term in _terms(factors, design) if term in columns]
            yield design, name, len(trials), *_logistic(np.column_stack(terms + controls), correct)


def _independent(columns: list[Floats]) -> bool:
    return np.linalg.matrix_rank(np.column_stack(columns)) == len(columns)


def _why_not(trials: pd.DataFrame, statistics: list[str], fewest: int) -> str:
    if (trials["task"] == "categorization").any():
        return CATEGORIES
    if len(statistics) > 1 and trials["alike"].any():
        return ALIKE
    if trials.empty:
        return f"The regressions need trials with at least {fewest} items."
    if len(trials) < FEWEST_TRIALS:
        return f"Fewer than {FEWEST_TRIALS} trials have at least {fewest} items."
    if trials["correct"].nunique() == 1:
        return "The responses are all correct, or all wrong."
    if trials[statistics].std().min() < 1e-9:
        return "A statistic of the distractors is the same on every trial."
    return ""


def _logistic(predictors: Floats, correct: Floats) -> tuple[int, float, float, float, str]:
    model = Logit(correct, predictors, check_rank=False, hasconst=True)
    # The library's warnings cannot say which subject they concern; `problem` replaces them.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", ModelWarning)
        try:
            # The default callback looks for separation at every step; we do so once, below.
            fit = model.fit(disp=False, callback=lambda params: None)
            converged = fit.mle_retvals["converged"] and np.isfinite(fit.llf)
        except np.linalg.LinAlgError:
            converged = False
        if not converged:
            # Newton's steps overshoot when coefficients diverge. A line search only ever climbs.
            fit = model.fit(method="bfgs", maxiter=2000, gtol=1e-8, skip_hessian=True, disp=False)
            converged = fit.mle_retvals["converged"]
        scores = fit.llf, fit.aic, fit.bic
    problem = "" if converged else "no convergence"
    if np.abs(predictors @ fit.params).max() > 10 and _separated(predictors, correct):
        problem = "separation"
    return predictors.shape[1], *scores, problem


def _separated(predictors: Floats, correct: Floats) -> bool:
    """Whether some direction raises a trial's likelihood and lowers none."""
    signed = predictors * (2 * correct - 1)[:, None]
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-6)
