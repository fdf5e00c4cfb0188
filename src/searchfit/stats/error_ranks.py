"""Whether localization errors favour the distractors that resemble the target."""

import pandas as pd
from scipy.special import chdtrc

from searchfit.stats.keys import DATASET
from searchfit.stats.left_out import LeftOut
from searchfit.stats.limits import SMALLEST_VARIED_SET

_CELL = [*DATASET, "set_size"]
_COLUMNS = [*_CELL, "n_errors", "chi_square", "df", "p", "smallest_expected"]
_NAME = "chi-square test of error ranks"


def error_rank_tests(curves: pd.DataFrame) -> tuple[pd.DataFrame, list[LeftOut]]:
    """Each subject's counts of errors at the ranks on offer, against equal counts."""
    ranks = curves[curves["binned_by"] == "response_rank"]
    ranks = ranks[ranks.groupby(_CELL)["bin"].transform("size") > 1]
    rows, left_out = [], []
    if ranks.empty:
        reason = f"No localization trial offers at least {SMALLEST_VARIED_SET} items."
        if "bin_mean" in curves and (curves["task"] == "localization").any():
            reason = f"No localization trial offers {SMALLEST_VARIED_SET} items that all differ."
        left_out.append(LeftOut(analysis=_NAME, reason=reason))
    for cell, own in ranks.groupby(_CELL, sort=False):
        counts = (own["value"] * own["n_trials"]).round().to_numpy(dtype=int)
        if counts.mean() >= 1:
            statistic, df = len(counts) * counts.var() / counts.mean(), len(counts) - 1
            rows.append((*cell, counts.sum(), statistic, df, chdtrc(df, statistic), counts.mean()))
        else:
            labels = {key: own[key].iloc[0] for key in (*_CELL[:3], "task")}
            reason = f"At set size {cell[-1]} there are fewer errors than ranks."
            left_out.append(LeftOut(analysis=_NAME, reason=reason, **labels))
    return pd.DataFrame(rows, columns=_COLUMNS), left_out
