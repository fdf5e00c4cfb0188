"""The figure of median reaction times."""

from collections.abc import Iterator

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.kinds.curves import binning, block, curves_page, variables
from searchfit.figures.page import Page, Tables, select
from searchfit.figures.plan import Entry, LeftOut, Planned
from searchfit.figures.selection import Selection, each_task, lettered


def figures(design: Design) -> Iterator[Planned]:
    if design.has_rt:
        yield from map(entry, each_task(design))
    else:
        yield LeftOut("Reaction times", "The trials have no reaction times.")


def entry(shown: Selection, model: str = "") -> Entry:
    """With a model of times, its predictions are drawn too."""
    (task,), binned_by = shown.tasks, variables(shown)
    sources = ("curves", "time_curves") if model else ("curves",)

    def page(tables: Tables) -> Page:
        from searchfit.figures.panels import DATA_AND_MODEL, beside

        data, *predicted = (shown.rows(tables[name], measure="median_rt") for name in sources)
        means = beside(data, select(predicted[0], model=model) if model else None)
        blocks = [block(shown, means, by, ("median_rt",)) for by in binned_by]
        return curves_page(shown, blocks, DATA_AND_MODEL if model else [], 42 if model else 30)

    n = shown.subjects()
    caption = [
        lettered(f"By {names.variable(by)}." for by in binned_by),
        "Each median pools correct and wrong responses.",
        f"Points are the medians’ means ± SEM over {n}." if n else "There is one subject.",
        "Lines are the model’s predictions for the same displays." if model else "",
        *binning(shown, binned_by, accuracy=False),
    ]
    kind, title, words = "reaction_times", f"Reaction times in {task}", [task]
    if model:
        kind, words = "item_times", [task, model]
        title += f", and the fit of {shown.model(model)}"
    return shown.entry(kind, title, caption, sources, page, words=words, model=model)
