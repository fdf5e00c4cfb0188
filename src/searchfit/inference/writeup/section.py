"""The figures and the section that the `extended` target adds to a study's documents."""

from collections.abc import Callable
from pathlib import Path

from searchfit.design import Design
from searchfit.figures.entry import Entry
from searchfit.figures.names import MOST_COLUMNS
from searchfit.figures.page import Page, Tables
from searchfit.figures.render import write_figure
from searchfit.inference.models import TABLES
from searchfit.inference.planning import MARGIN, POWER
from searchfit.inference.writeup import (
    answers,
    caveats,
    curve_pages,
    model_pages,
    parameter_pages,
    swaps,
    tables,
)
from searchfit.inference.writeup.words import glossary
from searchfit.manuscript.contents import Numbered
from searchfit.manuscript.prose import counted, number, percent, sentences
from searchfit.manuscript.results import Results
from searchfit.manuscript.supplement import Passage, Supplement
from searchfit.tables import read_table

_POOLED = "A subject’s conditions are summed, and the subjects of all experiments are pooled."
# By name: the page, the table without which it is left out, the title and the caption.
_FIGURES: dict[str, tuple[Callable[[Tables], Page], str, str, str]] = {
    "family_comparison": (
        *(model_pages.comparison, "model_comparison_pooled", "Each model against the first"),
        "Points are sums over subjects, and lines 95% bootstrap intervals. " + _POOLED,
    ),
    "family_selection": (
        *(model_pages.selection, "model_selection_pooled", "Random-effects model selection"),
        "Bars show the expected share of the population that each model describes, and diamonds "
        f"the probability that it is the commonest, protected against chance. {_POOLED}",
    ),
    "family_curves": (
        *(curve_pages.curves, "model_curves", "The first model and the best"),
        "Accuracy against the min T–D difference, as the mean ± SEM over the subjects of all "
        "experiments, each averaged over conditions. The best model is the one with the "
        "lowest cross-validated deviance.",
    ),
    "position_errors": (
        *(curve_pages.positions, "position_errors", "Errors of position in localization"),
        "(A) Errors per subject and condition, by how many of the items shown lie from the "
        "target to the response; positive is towards higher slots. (B) Geometric mean of "
        "precision, at the largest set size without swaps (square) and with them (triangle). The "
        "last grey point is no estimate: it extends each subject’s power law from the smaller set "
        "sizes. Error bars are ± SEM over subjects.",
    ),
    "family_goodness": (
        *(model_pages.goodness, "goodness_of_fit", "Absolute goodness of fit"),
        "Each point is one subject in one condition. A model that is true scatters round 1. "
        "After each name is the number of data sets in which the model is rejected.",
    ),
    "family_intervals": (
        *(parameter_pages.intervals, "intervals", "Estimates and their intervals"),
        "Each line is the 95% profile-likelihood interval of one subject in one condition, under "
        "the first model that has intervals.",
    ),
    "family_recovery": (
        *(parameter_pages.recovery, "recovery", "Parameter recovery in the wider family"),
        "Fitted observers of every model gave simulated answers to their own displays, and the "
        "same model was fitted to those answers. A panel pools all models that have its parameter.",
    ),
    "family_confusion": (
        *(model_pages.confusion, "confusion", "Model confusion"),
        "The model of each row gave simulated answers to one subject’s displays in one condition. "
        "Cells count how often the criterion chose the model of the column; the correct "
        "choices are outlined.",
    ),
    "study_power": (
        *(curve_pages.power, "power", "The size that a study needs"),
        "Each panel names a criterion and the true model. Power is the share of simulated studies "
        f"in which the sum favours that model by {MARGIN:g} or more. The grey line marks "
        f"{percent(POWER)}. A subject does one condition. Each curve rests on its own simulated "
        "subjects, so curves can be out of order by chance.",
    ),
}
_TABLES = {
    "family": tables.models,
    "contrasts": tables.contrasts,
    "subjects-needed": tables.subjects_needed,
}
_PASSAGES = (
    (
        *("Which model is best?", answers.ranking),
        ("family_comparison", "family_selection", "family_curves", "family"),
    ),
    ("Does the optimal rule beat the heuristics?", answers.rules, ("contrasts",)),
    ("Is variable precision needed?", answers.variability, ("contrasts",)),
    ("Which other changes help?", answers.other_parts, ("contrasts",)),
    (
        *("Do position errors explain a collapse at the largest set size?", swaps.paragraphs),
        ("position_errors",),
    ),
    ("Does any model fit?", caveats.goodness, ("family_goodness",)),
    ("How certain are the estimates?", caveats.intervals, ("family_intervals",)),
    ("Can the parameters be recovered?", caveats.recovery, ("family_recovery",)),
    ("Can the models be told apart?", caveats.confusion, ("family_confusion",)),
    ("How large should a new study be?", caveats.planning, ("study_power", "subjects-needed")),
    ("What are the limits?", caveats.limits, ()),
)


def load_results(folder: Path) -> Results:
    """The tables in a study's folder `extended`, and the study's own curves."""
    paths = {
        name: folder / f"tables/{name}.csv"
        for name in (*TABLES, "position_errors", "position_precisions")
    } | {"curves": folder.parent / "tables/curves.csv"}
    found = {name: read_table(path, ["favours"]) for name, path in paths.items()}
    return Results(Design.load(folder.parent / "design.json"), found)


def write_figures(results: Results, folder: Path) -> None:
    for entry in _entries(results):
        page = _FIGURES[entry.name][0](results.tables)
        write_figure(page, folder / entry.name, results.design.simulated)


def supplement(folder: Path) -> Supplement:
    results = load_results(folder)
    settings = results.design.settings["extended"]
    figures = [Numbered(e.name, f"E{n}", e) for n, e in enumerate(_entries(results), start=1)]
    made = {name: table for name, make in _TABLES.items() if (table := make(results)).lines}
    passages = [Passage(title, list(write(results)), shown) for title, write, shown in _PASSAGES]
    return Supplement(
        passages=[passage for passage in passages if passage.paragraphs],
        figures=figures,
        tables=[Numbered(name, f"E{n}", made[name]) for n, name in enumerate(made, start=1)],
        figure_folder=folder / "figures",
        texts={
            "headlines": sentences(answers.headline(results), swaps.headline(results)),
            "key": f"{glossary(results.table('fits')['model'])} Δ is a lead in cross-validated "
            "deviance, summed over subjects and conditions, with a 95% interval from resampling "
            "subjects.",
            "size": counted(results.table("fits")["model"].nunique(), "model"),
            "margin": number(MARGIN),
            "folds": str(settings["folds"]),
            "bootstrap": number(settings["bootstrap"]),
            "recoveries": counted(settings["recoveries"], "simulation"),
            "confusions": counted(settings["confusions"], "simulation"),
            "planned": counted(settings["plan"]["simulations"], "simulated subject"),
        },
    )


def _entries(results: Results) -> list[Entry]:
    notice = "Simulated data. " * results.design.simulated
    crowded = results.table("position_errors")["experiment"].nunique() > MOST_COLUMNS
    notes = {"position_errors": f" Only the first {MOST_COLUMNS} experiments are drawn." * crowded}
    return [
        Entry(name, name, title, notice + caption + notes.get(name, ""))
        for name, (_, table, title, caption) in _FIGURES.items()
        if len(results.tables[table])
    ]
