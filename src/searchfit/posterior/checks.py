"""What draws predict: each trial from all the others, and accuracy on new answers."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from searchfit.engines.threads import one_thread
from searchfit.geometry import Floats, correct_responses, has_right_answer
from searchfit.posterior.diagnostics import arviz
from searchfit.posterior.hierarchy import Hierarchy

CELL = ["task", "set_size", "target_present", "condition"]
# A column of numbers is taken as a category if it has no more values than this.
_MOST_LEVELS = 4
_EVEN_WEIGHTS = 0.5


def left_out(hierarchy: Hierarchy, draws: Floats) -> pd.DataFrame:
    """PSIS-LOO from draws × subjects × parameters, one subject at a time to save memory."""
    scores = np.empty((len(hierarchy.trials), 3))
    for subject, rows in enumerate(hierarchy.rows):
        with one_thread():
            terms = hierarchy.trial_terms(subject, draws[:, subject]).T.copy()
        log_weights, pareto_k = arviz.psislw(-terms)
        # Weights that hardly vary, or that the floor caps, have no tail to fit and none to fear.
        capped = (terms <= np.log(hierarchy.probability_floor)).any(axis=1)
        even = np.ptp(terms, axis=1) < _EVEN_WEIGHTS
        pareto_k[even | (capped & np.isinf(pareto_k))] = np.nan
        elpd = logsumexp(terms + log_weights, axis=1)
        within = logsumexp(terms, axis=1) - np.log(len(draws))
        scores[rows] = np.column_stack([elpd, within - elpd, pareto_k])
    elpd, effective, pareto_k = scores.T
    labels = hierarchy.trials[["experiment", "subject"]]
    return labels.assign(elpd_loo=elpd, p_loo=effective, pareto_k=pareto_k)


def predicted_accuracy(
    hierarchy: Hierarchy, draws: Floats, rng: np.random.Generator
) -> pd.DataFrame:
    trials = hierarchy.trials
    factors = [factor for formula in hierarchy.effects.formulas for factor in formula.factors]
    categories = [
        factor.column
        for factor in factors
        if factor in hierarchy.effects.levels or trials[factor.column].nunique() <= _MOST_LEVELS
    ]
    grouped = trials.groupby(list(dict.fromkeys([*CELL, *categories])), dropna=False, observed=True)
    cells, correct = grouped.ngroup().to_numpy(), correct_responses(trials)
    observed = trials["response"].to_numpy() == correct

    shares, scored = [], has_right_answer(trials)
    for subject, rows in enumerate(hierarchy.rows):
        likelihood, outcomes = hierarchy.likelihoods[subject], [observed[rows]]
        with one_thread():
            for params in hierarchy.params_of_each(draws[:, subject]):
                chances = likelihood.response_probabilities(params)[range(len(rows)), correct[rows]]
                outcomes.append(rng.random(len(rows)) < chances)
        right = pd.DataFrame(np.transpose(outcomes), index=cells[rows])[scored[rows]]
        shares.append(right.groupby(level=0).mean())
    by_cell = pd.concat(shares).groupby(level=0).mean()
    means = by_cell.to_numpy()
    lower, upper = np.quantile(means[:, 1:], (0.025, 0.975), axis=1)
    table = grouped.size().index[by_cell.index].to_frame(index=False)
    table = table.assign(n_trials=np.bincount(cells[scored])[by_cell.index])
    return table.assign(
        observed=means[:, 0], mean=means[:, 1:].mean(axis=1), lower=lower, upper=upper
    )
