"""Our fits beside the authors'."""

import pandas as pd

from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.comparison import compare_models
from searchfit.stats.keys import FIT
from searchfit.stats.predictions import each_fit


def fit_audit(
    trials: pd.DataFrame, published: pd.DataFrame, fits: pd.DataFrame, rescore: bool = True
) -> pd.DataFrame:
    """Score the authors' parameters and ours with one exact likelihood, however we fitted.

    `gain` is what our search adds, and `flattery` is what their stored likelihood overstates.
    Fits that already used that likelihood need no `rescore`.
    """
    scores = fits["log_likelihood"]
    if rescore:
        scores = [likelihood(params) for _, likelihood, params in each_fit(trials, fits)]
    ours = fits[FIT].assign(ours=scores, our_J6=fits["J6"])
    both = published.rename(columns={"J6": "published_J6"}).merge(ours, on=FIT)
    both["gain"] = both["ours"] - both["rescored"]
    both["flattery"] = both["stored"] - both["rescored"]
    compared = ["stored", "rescored", "ours", "gain", "flattery"]
    return both[[*FIT, *compared, "sampling_sd", "published_J6", "our_J6"]]


def model_comparison_audit(audit: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Figure A10 from their stored likelihoods, their parameters rescored, and our fits."""
    table = audit.merge(published[[*FIT, "aic", "bic"]], on=FIT)
    tables = []
    for source in ("stored", "rescored", "ours"):
        shift = 2 * (table["stored"] - table[source])
        scored = table.assign(aic=table["aic"] + shift, bic=table["bic"] + shift)
        tables.append(compare_models(scored, MODELS[0]).assign(source=source))
    return pd.concat(tables, ignore_index=True)
