"""The figures of response times against the models of times."""

from collections.abc import Iterator

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.page import Block, Page, Tables, facets, select
from searchfit.figures.plan import Entry
from searchfit.figures.selection import Selection, each_task
from searchfit.stats.limits import TIME_QUANTILES
from searchfit.words import listed


def figures(design: Design) -> Iterator[Entry]:
    for shown in each_task(design):
        if models := design.models_in(shown.tasks[0]):
            yield quantiles(shown)
            yield distributions(shown, models)


def _averaged(shown: Selection, what: str) -> str:
    n = shown.subjects()
    return f"Each subject has a fit of their own, and {what} over {n}." if n else ""


def quantiles(shown: Selection) -> Entry:
    def page(tables: Tables) -> Page:
        from searchfit.figures.time_panels import quantile_rows

        return quantile_rows(shown.rows(tables["time_fits"]))

    shares = listed([f"{100 * share:g}" for share in TIME_QUANTILES])
    caption = [
        f"Left, the {shares}% quantiles of the times of correct answers; right, the error rate.",
        "Points are the data, untrimmed, and lines the models’ predictions for the same trials.",
        _averaged(shown, "points are means ± SEM"),
    ]
    title = f"Quantiles of the times in {shown.tasks[0]}, and the fits"
    return shown.entry("time_quantiles", title, caption, ("time_fits",), page, words=shown.tasks)


def distributions(shown: Selection, models: list[str]) -> Entry:
    def page(tables: Tables) -> Page:
        from searchfit.figures import time_panels

        means = time_panels.subject_means(shown.rows(tables["time_fits"]))
        looks, rows = time_panels.model_looks(models), []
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
    title = f"Distributions of the times in {shown.tasks[0]}, and the fits"
    kind = "time_distributions"
    return shown.entry(kind, title, caption, ("time_fits",), page, words=shown.tasks)
