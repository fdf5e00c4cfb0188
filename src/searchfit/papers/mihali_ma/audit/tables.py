"""The audit of Mihali & Ma (2020): what reproduces, and what changes when it is corrected."""

import pandas as pd

from searchfit.papers.mihali_ma.audit import figures, findings, fits, methods, tests
from searchfit.papers.mihali_ma.audit.rows import reproduction_table
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.trials.table import check_trials


def audit_tables(
    trials: pd.DataFrame, rescore: bool, **tables: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The audit's tables by name, from the trials, our tables and those of `recipes`."""
    trials, published = check_trials(trials), tables["fits_as_published"]
    # The paper tests the parameters of model 1 alone.
    theirs_1, ours_1 = (each[each["model"] == MODELS[0]] for each in (published, tables["fits"]))
    audit = fits.fit_audit(trials, published, tables["fits"], rescore)
    comparison = fits.model_comparison_audit(audit, published)
    correlations = tables["correlations_as_published"], tables["statistic_correlations"]
    n_displays = correlations[1]["n_displays"].max()
    rows = [
        *tests.anova_rows(tables["curves"], theirs_1, ours_1),
        *tests.t_test_rows(theirs_1, ours_1),
        *figures.correlation_rows(*correlations),
        *tests.error_rank_rows(tables["error_ranks"]),
        *figures.factor_rows(tables["factor_importance"]),
        *figures.comparison_rows(comparison),
        *methods.design_rows(trials, tables["regression_models"], n_displays),
        *methods.fitting_rows(theirs_1, ours_1, audit),
        fits.shared_noise_row(trials, tables["fits"], audit),
    ]
    found = [
        *findings.gains(audit),
        *findings.nesting(audit),
        *findings.bounds(audit, theirs_1, ours_1),
        *tables["faults_as_published"].itertuples(index=False),
    ]
    return {
        "reproduction": reproduction_table(rows),
        "fit_audit": audit,
        "model_comparison_audit": comparison,
        "audit_findings": pd.DataFrame(found, columns=findings.COLUMNS),
    }
