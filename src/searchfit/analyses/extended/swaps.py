"""Whether errors of position explain a collapse of precision at the largest set size."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Figure, Section, Table
from searchfit.figures import names
from searchfit.stats.bootstrap import sums_with_intervals
from searchfit.stats.keys import DATASET
from searchfit.stats.limits import BLIND, FEWEST_SET_SIZES, MARGIN, SWAPPING

_COLLAPSE = "Precision at the largest set size falls below the trend of the smaller ones"
_ANSWERS = {
    "absent": "Precision at the largest set size does not clearly fall below the trend of the "
    "smaller ones, so there is no collapse to explain.",
    "no": _COLLAPSE + ", but letting responses slip does not clearly improve the fit ({gain}).",
    "in part": _COLLAPSE + ". Letting responses slip improves the fit ({gain}), but makes up only "
    "part of the shortfall.",
    "yes": _COLLAPSE + ". Once responses may slip, no clear shortfall remains. Any added source of "
    "errors would raise the estimate, so the evidence for swaps lies in the better fit ({gain}).",
}


def section(results: Results, figures: Sequence[Figure]) -> Section:
    precisions = results.table("position_precisions")
    paragraphs, lines, explained = [], [], []
    for label, own in precisions.groupby("experiment", sort=False):
        name = names.experiment(str(label))
        answer, gain, typical = _swaps(own)
        paragraphs.append((name, _ANSWERS[answer].format(gain=prose.equals("ΔAIC", gain))))
        lines.append([str(label), *typical, gain])
        if answer == "yes":
            explained.append(name)
    localized = results.table("fits", task="localization")[DATASET].drop_duplicates()
    if missing := len(localized) - len(precisions[DATASET].drop_duplicates()):
        needs = (
            f"This analysis needs localization at {FEWEST_SET_SIZES} or more set sizes above 1, "
            "among distractors that are as the optimal observer assumes. That leaves out "
            f"{prose.share(missing, len(localized))} data sets."
        )
        paragraphs.append(("", needs))
    where = f" in {prose.listed(explained)}" if any(explained) else ""
    headline = f"Errors of position can explain the low precision at the largest set size{where}."
    table = Table(
        name="swaps",
        title="Precision at the largest set size",
        caption="Geometric means of mean precision: as the smaller set sizes predict it, and as "
        "fitted without swaps and with them. ΔAIC is the sum in favour of swaps, with its 95% "
        "bootstrap interval over subjects.",
        header=["Experiment", "Trend", "Without swaps", "With swaps", "ΔAIC"],
        lines=lines,
        stubs=1,
    )
    return Section(
        name="extended/swaps",
        title="Do errors of position pass for low precision?",
        paragraphs=paragraphs,
        headline=headline if explained else "",
        figures=figures,
        tables=[table],
    )


def _swaps(precisions: pd.DataFrame) -> tuple[str, str, list[str]]:
    """One experiment's key in `_ANSWERS`, its gain in AIC, and its typical precisions."""
    largest = precisions.groupby(["subject", "condition"])["set_size"].transform("max")
    wide = precisions[precisions["set_size"] == largest].pivot(
        index=["subject", "condition"], columns="source", values=["J", "aic"]
    )
    logs = pd.DataFrame(wide["J"]).apply(np.log)
    differences = {
        "gain": wide["aic", BLIND] - wide["aic", SWAPPING],
        "without": logs["trend"] - logs[BLIND],
        "with": logs["trend"] - logs[SWAPPING],
    }
    sums = sums_with_intervals(pd.DataFrame(differences).groupby("subject").sum())
    clear = sums["low"].fillna(sums["sum"]) > 0
    if not clear["without"]:
        answer = "absent"
    elif not clear["gain"] or sums["sum"]["gain"] < MARGIN:
        answer = "no"
    else:
        answer = "in part" if clear["with"] else "yes"
    typical = [prose.rounded(np.exp(logs[each].mean()), 2) for each in ("trend", BLIND, SWAPPING)]
    return answer, prose.interval(sums.loc["gain"].to_dict()), typical
