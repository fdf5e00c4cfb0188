"""The tables of the methods."""

from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Line, Table, sectioned
from searchfit.documents.prose import Row, capitalised, records
from searchfit.figures import names
from searchfit.stats.keys import CASE
from searchfit.stats.limits import SMALLEST_VARIED_SET

_STATISTICS = {
    "min_td": "The difference between the target and the distractor most like it",
    "td_mean": "The difference between the target and the distractors’ circular mean",
    "distractor_variance": "One minus the length of the distractors’ mean unit vector",
}
_SUMMARIES = {
    "set_size": "The number of items in the display",
    **_STATISTICS,
    "response_rank": "How many items are more like the target than the chosen one is",
    "target_value": "The target’s difference from the reference, with its sign",
    "distractor_value": "The same for the distractors’ mean",
}
_LINEAR = {
    "td_mean": "The difference between the target and the distractors’ mean",
    "distractor_variance": "The mean squared difference between the distractors and their mean",
}
_PLOTTED = {
    "response_rank": "proportion_of_trials",
    "target_value": "above_rate",
    "distractor_value": "above_rate",
}


def design(results: Results) -> Table:
    def line(row: Row) -> Line:
        counts = [cell.n_trials for cell in results.design.select(**row)]
        return [
            names.TASKS[row["task"]],
            row["condition"],
            ", ".join(map(str, results.design.set_sizes(**row))),
            str(len(counts)),
            prose.span(counts),
            prose.number(sum(counts)),
        ]

    cases = results.table("curves" if results.design.has_items else "slopes")[CASE]
    return Table(
        "design",
        "The trials",
        "Only trials with a response are counted.",
        ["Task", "Condition", "Set sizes", "Subjects", "Trials per subject", "Trials"],
        sectioned(cases.drop_duplicates(), lambda row: names.experiment(row["experiment"]), line),
        stubs=2,
    )


def parameters(results: Results) -> Table:
    lines = [
        [
            capitalised(results.model(model)),
            names.TASKS[row["task"]],
            ", ".join(results.parameters[name].symbol for name in row["parameters"].split()),
            str(row["n_params"]),
        ]
        for model in results.design.models
        for row in records(results.table("model_parameters", model=model))
    ]
    caption = "𝐽̄ is mean precision. A subscript is a set size"
    by_task = any("(det.)" in line[2] or "(loc.)" in line[2] for line in lines)
    caption += ", and (det.) or (loc.) a task." if by_task else "."
    if len({cell.set_sizes for cell in results.design.cells}) > 1:
        caption += " A fit has parameters only for the set sizes that its subject saw."
    if results.design.formulas:
        caption += " The number includes the effects within a subject."
    header = ["Model", "Fit", "Parameters", "Number"]
    return Table("parameters", "Free parameters of each model", caption, header, lines, stubs=3)


def summaries(results: Results) -> Table:
    lines = [
        [
            names.VARIABLES[name],
            _LINEAR.get(name, definition) if results.design.line else definition,
            names.MEASURES[_PLOTTED.get(name, "accuracy")],
        ]
        for name, definition in _SUMMARIES.items()
        if not results.table("curves", binned_by=name).empty
    ]
    items = "all items on offer" if results.design.has_options else "all items"
    caption = f"The distractors are {items} but the target."
    if not results.design.line:
        caption += (
            " Means and variances are taken on a circle that one period of "
            f"{results.design.feature} fills."
        )
    return Table(
        "summaries",
        "The summaries by which trials are binned",
        caption,
        ["Summary", "Definition", "Plotted against it"],
        lines,
        stubs=3,
    )


def regressions(results: Results) -> Table:
    """It has no lines unless the regressions could tell several statistics apart."""
    lines = []
    for row in records(results.table("regression_models")):
        name = row["regression"]
        for factor in _STATISTICS:
            name = name.replace(f"_{factor}", f" {names.variable(factor)}")
        included = [names.variable(each) for each in ["set_size", *_STATISTICS] if row[each]]
        lines.append(
            [
                capitalised(name.replace("_", "-")),
                capitalised(", ".join(included)),
                str(row["n_coefficients_interactions"]),
                str(row["n_coefficients_main_effects"]),
            ]
        )
    caption = (
        "The last two columns count the coefficients, with the intercept, when all interactions "
        "are included and when only main effects are."
    )
    cells = results.design.cells
    if any(sum(size >= SMALLEST_VARIED_SET for size in cell.set_sizes) == 1 for cell in cells):
        caption += " Where the trials have one set size, it drops out with its interactions."
    return Table(
        "regressions",
        "The logistic regressions",
        caption,
        ["Regression", "Factors", "All", "Main"],
        lines if results.table("factor_importance")["factor"].nunique() > 1 else [],
        stubs=2,
    )
