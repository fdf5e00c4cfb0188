"""The figures of the wider comparison."""

from collections.abc import Collection
from pathlib import Path

from searchfit.analyses.extended import pages
from searchfit.analyses.extended.results import load
from searchfit.analyses.results import Results
from searchfit.documents.prose import percent
from searchfit.figures.names import MOST_COLUMNS
from searchfit.figures.plan import Entry
from searchfit.stats.limits import MARGIN, POWER

_POOLED = "A subject’s conditions are summed, and the subjects of all experiments are pooled."
_ENTRIES = [
    Entry(
        name="family_comparison",
        title="Each model against the first",
        caption=f"Points are sums over subjects, and lines 95% bootstrap intervals. {_POOLED}",
        tables=("model_comparison_pooled", "fits"),
        page=pages.comparison,
    ),
    Entry(
        name="family_selection",
        title="Random-effects model selection",
        caption="Bars show the expected share of the population that each model describes, and "
        f"diamonds the probability that it is the commonest, protected against chance. {_POOLED}",
        tables=("model_selection_pooled", "fits"),
        page=pages.selection,
    ),
    Entry(
        name="family_curves",
        title="The first model and the best",
        caption="Accuracy against the min T–D difference, as the mean ± SEM over the subjects of "
        "all experiments, each averaged over conditions. The best model is the one with the lowest "
        "cross-validated deviance.",
        tables=("model_curves", "curves", "fits"),
        page=pages.curves,
    ),
    Entry(
        name="position_errors",
        title="Errors of position in localization",
        caption="(A) Errors per subject and condition, by how many of the items shown lie from the "
        "target to the response; positive is towards higher slots. (B) Geometric mean of "
        "precision, at the largest set size without swaps (square) and with them (triangle). The "
        "last grey point is no estimate: it extends each subject’s power law from the smaller set "
        f"sizes. Error bars are ± SEM over subjects. At most {MOST_COLUMNS} experiments are drawn.",
        tables=("position_errors", "position_precisions"),
        page=pages.positions,
    ),
    Entry(
        name="family_goodness",
        title="Absolute goodness of fit",
        caption="Each point is one subject in one condition. A model that is true scatters round "
        "1. After each name is the number of data sets in which the model is rejected.",
        tables=("goodness_of_fit", "fits"),
        page=pages.goodness,
    ),
    Entry(
        name="family_intervals",
        title="Estimates and their intervals",
        caption="Each line is the 95% profile-likelihood interval of one subject in one condition, "
        "under the first model that has intervals.",
        tables=("intervals", "fits"),
        page=pages.intervals,
    ),
    Entry(
        name="family_recovery",
        title="Parameter recovery in the wider family",
        caption="Fitted observers of every model gave simulated answers to their own displays, and "
        "the same model was fitted to those. A panel pools all models that have its parameter.",
        tables=("recovery", "recovery_fits"),
        page=pages.recovery,
    ),
    Entry(
        name="family_confusion",
        title="Model confusion",
        caption="The model of each row gave simulated answers to one subject’s displays in one "
        "condition. Cells count how often the criterion chose the model of the column; the correct "
        "choices are outlined.",
        tables=("confusion", "fits"),
        page=pages.confusion,
    ),
    Entry(
        name="study_power",
        title="The size that a study needs",
        caption="Each panel names a criterion and the true model. Power is the share of simulated "
        f"studies in which the sum favours that model by {MARGIN:g} or more, and a band is its 95% "
        f"interval. The grey line marks {percent(POWER)}. A subject does one condition. Each curve "
        "rests on its own simulated subjects, so curves can be out of order by chance.",
        tables=("power", "fits"),
        page=pages.power,
    ),
]
NAMES = [entry.name for entry in _ENTRIES]


def draw(folder: Path, names: Collection[str]) -> list[Path]:
    """Write those of these figures that apply into a study's folder `extended`."""
    from searchfit.figures.render import write_figures  # The text, which lists them, draws none.

    results = load(folder)
    entries = [entry for entry in figures(results) if entry.name in names]
    return write_figures(entries, results.tables, folder / "figures", results.design.simulated)


def figures(results: Results) -> list[Entry]:
    """Those whose first table has rows."""
    return [entry for entry in _ENTRIES if len(results.tables[entry.tables[0]])]
