"""The figure of data against every fit, which each subject gets."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from searchfit.design import Design, slug
from searchfit.figures import names
from searchfit.figures.kinds import search_times
from searchfit.figures.kinds.curves import TABLES
from searchfit.figures.page import Block, Page, Tables, facets, select
from searchfit.figures.plan import Entry
from searchfit.figures.selection import Selection

MOST_IN_PRINT = 30
"""With more subjects, their figures are drawn for the screen alone."""
_BY_NEAREST = (
    "by the difference between the target and the distractor most like it (min T–D difference)"
)
_BY_TARGET = "the proportion of the answer “above” by the target’s difference from the reference"
_CAPTION = (
    "Each row is one task and condition: accuracy by set size, then {curves} at each set size N. "
    "Points are the subject’s {points} ± SEM over trials, and lines are the fitted models’ "
    f"predictions for the same trials. At most {names.MOST_COLUMNS} set sizes have a panel of "
    "their own."
)


def figures(design: Design) -> Iterator[Entry]:
    subjects = dict.fromkeys((cell.experiment, cell.subject) for cell in design.cells)
    tasks = tuple(design.levels("task"))
    text = _CAPTION.format(curves=_BY_NEAREST, points="proportions correct")
    if "categorization" in tasks:
        also = f"{_BY_NEAREST} or, in categorization, " if len(tasks) > 1 else ""
        text = _CAPTION.format(curves=also + _BY_TARGET, points="proportions")
    if not design.models:
        text = text.replace(
            ", and lines are the fitted models’ predictions for the same trials", ""
        )
    for experiment, subject in subjects:
        shown = Selection(design, (experiment,), tasks=tasks)
        page = partial(_page, experiment=experiment, subject=subject)
        title, caption = f"Data against fits for subject {subject}", [text, shown.statistics()]
        tables = TABLES
        if not design.models:
            title, tables = f"The data of subject {subject}", ("curves",)
        if not design.has_items:
            title, caption = f"Times and errors of subject {subject}", [search_times.FUNCTIONS]
            page = partial(search_times.subject_page, experiment=experiment, subject=subject)
            tables = search_times.TABLES
        words = [f"subject-{slug(subject)}"]
        made = shown.entry("subject", title, caption, tables, page, words=words)
        name = made.name.replace("subject__", "subjects/", 1)
        yield replace(made, name=name, subject=subject, for_print=len(subjects) <= MOST_IN_PRINT)


def _page(tables: Tables, **labels: str) -> Page:
    curves = select(tables["curves"], **labels)
    if "model_curves" not in tables:
        return against_fits(curves, curves[:0].assign(model="", fit_task=""))
    return against_fits(curves, select(tables["model_curves"], **labels))


def _shown(curves: Any) -> Any:
    is_accuracy = (curves["measure"] == "accuracy") & curves["binned_by"].isin(
        ["set_size", "min_td"]
    )
    is_side = (curves["measure"] == "above_rate") & (curves["binned_by"] == "target_value")
    return curves[is_accuracy | is_side]


def against_fits(curves: Any, model_curves: Any) -> Page:
    """A row for each experiment, task and condition, with every fit as a line."""
    from searchfit.figures.panels import DATA, beside, fits_panel, proportion_axes
    from searchfit.figures.style import category_looks
    from searchfit.stats.keys import CASE

    curves, model_curves = _shown(curves), _shown(model_curves)
    means = beside(curves, model_curves)
    if len(curves[["experiment", "subject"]].drop_duplicates()) == 1:
        # The sample SEM of one subject's zeros and ones. The data's rows come first.
        n_trials = beside(curves.assign(value=curves["n_trials"]), None)["mean"]
        variance = means["mean"] * (1 - means["mean"])
        means["sem"] = (variance / (n_trials - 1).where(n_trials > 1)) ** 0.5
    models = category_looks({model: model for model in model_curves["model"].unique()}, "line")
    looks = {(model, False): look for model, look in models.items()}
    for model in select(model_curves, fit_task="joint")["model"].unique():
        looks[model, True] = replace(models[model], label=f"{model}, joint fit", dashed=True)

    experiments = names.experiments(list(curves["experiment"].unique()))
    conditions = names.conditions(list(curves["condition"].unique()))
    panel, rows = partial(fits_panel, looks=looks), []
    groups = dict(list(means.groupby(CASE)))
    for experiment, task, condition in product(experiments, names.TASKS, conditions):
        if (own := groups.get((experiment, task, condition))) is None:
            continue
        where = [experiments[experiment], names.TASKS[task], conditions[condition]]
        overall = select(own, binned_by="set_size")
        whole = [("All trials", partial(panel, means=overall))]
        axes = proportion_axes(overall, "set_size")
        rows.append([Block(" · ".join(filter(None, where)), whole, axes=axes)])
        by = "target_value" if task == "categorization" else "min_td"
        binned = select(own, binned_by=by)
        if sizes := names.drawn_set_sizes(binned["set_size"], names.MOST_COLUMNS, task):
            by_size = facets(panel, binned, "set_size", {n: f"N = {n}" for n in sizes})
            width, axes = 0.3 + 0.63 * len(sizes), proportion_axes(binned, by)
            rows[-1].append(Block("", by_size, width, lettered=False, axes=axes))
    return Page(rows, [DATA, *looks.values()], panel_height=30, least_span=2.5)
