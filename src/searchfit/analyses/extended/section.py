"""The section that the target `extended` adds to a study's documents."""

from pathlib import Path

from searchfit.analyses.extended import checks, comparison, planning, swaps
from searchfit.analyses.extended.figures import figures
from searchfit.analyses.extended.results import by_task, family, load, place
from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Figure, Section, Value, ref
from searchfit.stats.limits import MARGIN

_HEURISTICS = {
    "max_d": "attends only to the item with the most evidence",
    "min_distance": "attends only to the measurement nearest the target, whatever its precision",
}
_GUIDE = (
    f"{ref('figure/family_comparison')} and {ref('table/family')} set each model against the "
    f"first, and {ref('figure/family_selection')} allows for subjects who differ in their model."
)


def section(folder: Path) -> Section:
    """`folder` is a study's folder `extended`."""
    results = load(folder)
    settings = results.design.settings["extended"]

    def shown(*names: str) -> list[Figure]:
        return [results.figure(entry) for entry in figures(results) if entry.name in names]

    subsections = [
        Section(
            name="extended/ranking",
            title="Which model predicts best?",
            paragraphs=[_GUIDE, *by_task(results, comparison.ranking)],
            figures=shown("family_comparison", "family_selection", "family_curves"),
            tables=[comparison.models_table(results)],
        ),
        Section(
            name="extended/changes",
            title="What do the rule and the parts contribute?",
            paragraphs=comparison.changes(results),
            tables=[comparison.contrasts_table(results)],
        ),
        swaps.section(results, shown("position_errors")),
        checks.section(
            results,
            shown("family_goodness", "family_intervals", "family_recovery", "family_confusion"),
        ),
        planning.section(results, shown("study_power")),
        Section(name="extended/limits", title="Limits", paragraphs=_limits(settings)),
    ]
    values = {name: settings[name] for name in ("folds", "bootstrap", "recoveries", "confusions")}
    values["margin"] = MARGIN
    words = {word for name in results.table("fits")["model"] for word in name.split("+")}
    return Section(
        name="extended",
        title="A wider family of observers",
        paragraphs=[_opening(words)],
        headline=_headline(results),
        subsections=subsections,
        values={f"extended/{n}": Value(prose.number(v), "A setting") for n, v in values.items()},
        flags={f"extended/{word}": word in words for word in (*_HEURISTICS, *comparison.PARTS)},
        written=Path(__file__).with_name("latex") / "extended.tex",
    )


def _opening(words: set[str]) -> str:
    """What the words in the models' names mean."""
    parts = [
        f"+{name} for {meaning}" for name, meaning in comparison.PARTS.items() if name in words
    ]
    return prose.sentences(
        "A good fit says little until rivals have had their chance. We therefore fitted a family "
        "of observers, each named by its decision rule and its added parts.",
        *(f"The rule {name} {meaning}." for name, meaning in _HEURISTICS.items() if name in words),
        f"We write {prose.listed(parts)}." if parts else "",
        "ΔCV is a lead in cross-validated deviance, summed over subjects and conditions, with a "
        "95% interval from resampling subjects.",
    )


def _headline(results: Results) -> str:
    tasks = {task: results.about(task=task) for task in family(results.tables)}
    standings = {place(task): comparison.rule_standing(own) for task, own in tasks.items()}
    clauses = [f"{standing} in {where}" for where, standing in standings.items() if standing]
    found = [f"On held-out trials, the optimal rule {prose.series(clauses)}."] if clauses else []
    if all(map(comparison.needs_variable_precision, tasks.values())):
        found.append("Variable precision predicts such trials better than equal precision.")
    return prose.sentences(*found)


def _limits(settings: dict) -> list[str]:
    shortened = (
        "Folds and simulations were fitted by a shortened search, which can stop below the "
        "optimum; the AIC and BIC of the study’s own trials rest on the full search."
    )
    return [
        prose.sentences(
            "A model or a part can win by standing in for something that none of the models has, "
            "and the more easily where all fit poorly. The best model is picked on the same trials "
            "that measure its lead, and no correction is made for the number of comparisons. The "
            "trials were divided into folds once, and a fit that sees only some of them favours "
            "few parameters. The intervals of parameters assume that their model is true.",
            "" if settings["thorough"] else shortened,
        ),
        "The totals of the confusion matrix are surer than its cells. It tests AIC and BIC on "
        "single data sets, and neither cross-validation nor sums over subjects. The sizes for a "
        f"new study are rough, since they rest on {settings['plan']['simulations']} simulated "
        "subjects per model and number of trials.",
    ]
