"""The figures of response times against the models of times."""

from collections.abc import Iterator
from typing import Any

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.kinds.curves import binning, block, curves_page, variables
from searchfit.figures.page import Block, Page, Tables, facets, select
from searchfit.figures.plan import Entry
from searchfit.figures.selection import Selection, each_task, lettered
from searchfit.stats.limits import TIME_QUANTILES
from searchfit.words import listed


def figures(design: Design) -> Iterator[Entry]:
    for shown in each_task(design):
        if models := design.models_in(shown.tasks[0]):
            yield quantiles(shown, models)
            yield distributions(shown, models)


def _means(shown: Selection, tables: Tables) -> Any:
    from searchfit.figures.time_panels import subject_means

    own = select(tables["time_fits"], experiment=shown.experiments, task=shown.tasks)
    return subject_means(own)


def _averaged(shown: Selection, what: str) -> str:
    n = shown.subjects()
    return f"Each subject has a fit of their own, and {what} over {n}." if n else ""


def quantiles(shown: Selection, models: list[str]) -> Entry:
    def page(tables: Tables) -> Page:
        from searchfit.figures.panels import DATA
        from searchfit.figures.time_panels import model_looks, presence_block

        means, looks = _means(shown, tables), model_looks(models)
        rows = [
            [
                presence_block(title, select(means, measure=measure, condition=condition), looks)
                for condition, title in names.conditions(shown.conditions).items()
            ]
            for measure in ("quantile", "error_rate")
        ]
        return Page(rows, [DATA, *looks.values()], panel_height=48, least_span=2)

    shares = listed([f"{100 * share:g}" for share in TIME_QUANTILES])
    caption = [
        f"Above, the {shares}% quantiles of the times of correct answers; below, the error rate.",
        "Points are the data, untrimmed, and lines the models’ predictions for the same trials.",
        _averaged(shown, "points are means ± SEM"),
    ]
    title = f"Quantiles of the times in {shown.tasks[0]}, and the fits"
    return shown.entry("time_quantiles", title, caption, ("time_fits",), page, words=shown.tasks)


def distributions(shown: Selection, models: list[str]) -> Entry:
    def page(tables: Tables) -> Page:
        from searchfit.figures import time_panels

        means, looks = _means(shown, tables), time_panels.model_looks(models)
        rows = []
        for condition, title in names.conditions(shown.conditions).items():
            own = select(means, measure="density", condition=condition)
            sizes = names.spread(
                sorted(set(own["set_size"])) or shown.set_sizes, names.MOST_COLUMNS
            )
            titles = {size: f"N = {size}" for size in sizes}
            panels = facets(time_panels.distributions, own, "set_size", titles, looks=looks)
            rows.append([Block(title, panels)])
        return Page(rows, [time_panels.HISTOGRAM, *looks.values()], panel_height=42)

    caption = [
        "Histograms are the times of correct answers at set size N, and lines the models’ "
        "predictions in the same bins.",
        "Trials without a target, if any, are drawn downward."
        if "detection" in shown.tasks
        else "",
        _averaged(shown, "densities are averaged"),
        "The slowest 1% of a condition’s times lie beyond the axis.",
    ]
    title, kind = (
        f"Distributions of the times in {shown.tasks[0]}, and the fits",
        "time_distributions",
    )
    return shown.entry(kind, title, caption, ("time_fits",), page, words=shown.tasks)


def by_display(shown: Selection, model: str) -> Entry:
    """The figure of median reaction times, with a model's predictions."""
    (task,), binned_by = shown.tasks, variables(shown)
    sources = ("curves", "time_curves")

    def page(tables: Tables) -> Page:
        from searchfit.figures.panels import DATA_AND_MODEL, beside

        where = {"experiment": shown.experiments, "task": task, "measure": "median_rt"}
        data, predicted = (select(tables[name], **where) for name in sources)
        means = beside(data, select(predicted, model=model))
        blocks = [block(shown, means, by, ("median_rt",)) for by in binned_by]
        return curves_page(shown, blocks, DATA_AND_MODEL, height=42)

    n = shown.subjects()
    caption = [
        lettered(f"By {names.variable(by)}." for by in binned_by),
        "Points are median times of correct and wrong responses together, and lines the model’s "
        "predictions for the same displays" + (f", each as mean ± SEM over {n}." if n else "."),
        *binning(shown, binned_by, accuracy=False),
    ]
    title = f"Reaction times in {task}, and the fit of {shown.model(model)}"
    return shown.entry(
        "item_times", title, caption, sources, page, words=[task, model], model=model
    )
