"""Every test and summary of a study that follows from its curves, regressions and fits."""

from collections.abc import Collection, Iterator

import pandas as pd

from searchfit.stats.anova import (
    anovas,
    behaviour_by_set_size,
    marginal_means,
    precision_by_set_size,
)
from searchfit.stats.comparison import COLUMNS, compare_joint_fits, compare_models
from searchfit.stats.error_ranks import error_rank_tests
from searchfit.stats.estimated import estimates_only
from searchfit.stats.left_out import LeftOut, left_out_table, unfitted_regressions
from searchfit.stats.limits import SMALLEST_VARIED_SET
from searchfit.stats.parameters import model_parameters, tau_tests


def study_statistics(
    curves: pd.DataFrame,
    regressions: pd.DataFrame,
    fits: pd.DataFrame,
    baseline: str,
    fixed: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """The tables, by name. One that does not apply has no rows, and `left_out` says why."""
    estimates = estimates_only(fits, fixed)
    measures = [behaviour_by_set_size(curves), precision_by_set_size(estimates)]
    values = pd.concat(measures, ignore_index=True)
    anova_table, no_anova = anovas(values)
    t_tests, no_t_test = tau_tests(estimates)
    _, no_rank_test = error_rank_tests(curves)
    left_out = [*_impossible(curves, fits, baseline), *unfitted_regressions(regressions)]
    comparison = pd.DataFrame(columns=COLUMNS) if fits.empty else compare_models(fits, baseline)
    return {
        "anovas": anova_table,
        "means": marginal_means(values),
        "t_tests": t_tests,
        "model_comparison": comparison,
        "joint_comparison": compare_joint_fits(fits),
        "model_parameters": model_parameters(estimates),
        "left_out": left_out_table([*left_out, *no_anova, *no_t_test, *no_rank_test]),
    }


def _impossible(curves: pd.DataFrame, fits: pd.DataFrame, baseline: str) -> Iterator[LeftOut]:
    if not (curves["measure"] == "median_rt").any():
        yield LeftOut(analysis="response times", reason="The trials have no reaction times.")
    # The figures of other designs give their own reasons.
    if "bin_mean" not in curves and not (curves["binned_by"] == "distractor_variance").any():
        yield LeftOut(
            analysis="curves by distractor mean and variance",
            reason=f"No trial offers {SMALLEST_VARIED_SET} or more items.",
        )
    if fits["model"].nunique() == 1:
        yield LeftOut(analysis="model comparison", reason="Only one model was fitted.")
    else:
        for task in fits["task"].unique():
            if baseline not in set(fits.loc[fits["task"] == task, "model"]):
                reason = f"The first model, {baseline}, has a part for the other task only."
                yield LeftOut(analysis="model comparison", task=task, reason=reason)
    for experiment, own in curves.groupby("experiment", sort=False):
        if own["subject"].nunique() == 1:
            yield LeftOut(
                analysis="bootstrap intervals",
                experiment=str(experiment),
                reason="There is only one subject.",
            )
