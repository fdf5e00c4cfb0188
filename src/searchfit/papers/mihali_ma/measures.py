"""The summaries of a study's tables on which the article's findings rest."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from searchfit.analyses.results import Results
from searchfit.documents.prose import SIGNIFICANCE
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.keys import CASE
from searchfit.stats.limits import ONE_WAY, TWO_WAY


class Importance(NamedTuple):
    """Cases × statistics: the sums over subjects, and the lower limits of their intervals."""

    sums: pd.DataFrame
    low: pd.DataFrame


def curve(results: Results, by: str, measure: str = "accuracy", **labels: object) -> pd.Series:
    """The mean by set size or by bin, over all that `labels` leave open."""
    rows = results.table("curves", binned_by=by, measure=measure, **labels)
    return rows.groupby("set_size" if by == "set_size" else "bin")["value"].mean()


def shown(results: Results, measure: str, effect: str, direction: str = "") -> pd.Series:
    """Per test, whether the effect is significant, in this direction if one is given."""
    factors = ONE_WAY if effect == "set_size" else TWO_WAY
    model = MODELS[0] if measure == "log_J" else ""
    tests = results.table("anovas", measure=measure, effect=effect, factors=factors, model=model)
    significant = tests["p"] < SIGNIFICANCE
    return significant & (tests["direction"] == direction) if direction else significant


def importance(results: Results, difference: str, criterion: str, design: str) -> Importance:
    labels = {"difference": difference, "criterion": criterion, "design": design}
    rows = results.table("factor_importance", **labels)
    sums, low = (rows.pivot(index=CASE, columns="factor", values=name) for name in ("sum", "low"))
    return Importance(sums, low)


def favoured(results: Results, criterion: str) -> pd.Series:
    """For each case, the model that the criterion clearly favours, or ""."""
    return results.table("model_comparison", criterion=criterion).set_index(CASE)["favours"]


def precision(results: Results) -> pd.DataFrame:
    """Cases × set sizes: the geometric mean over subjects of model 1's mean precision."""
    fits = results.table("fits", model=MODELS[0]).set_index(CASE).filter(regex=r"^J\d")
    return fits.transform(np.log).groupby(CASE).mean().transform(np.exp)


def changed_anovas(results: Results) -> tuple[pd.Series, pd.Series]:
    """The printed effects that repeated measures make significant, and those that they unmake.

    Both tests take the authors' estimates, so that our fits play no part in the change.
    """
    tests = results.table("reproduction", kind="anova")
    was = tests["printed_p"].astype(float) < SIGNIFICANCE
    now = tests["method_only_p"] < SIGNIFICANCE
    return tests.loc[now & ~was, "measure"], tests.loc[was & ~now, "measure"]
