"""The figure of summed differences in AIC and BIC between models."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.page import Block, Page, Tables, facets, in_rows, select
from searchfit.figures.plan import Entry, LeftOut, Planned, parts
from searchfit.figures.selection import Selection, each_experiment
from searchfit.words import listed

_MOST_RIVALS = 3


def figures(design: Design, table: str = "model_comparison") -> Iterator[Planned]:
    baseline, *rivals = design.models
    if not rivals:
        yield LeftOut("Model comparison", "Only one model was fitted.")
    for shown, (_, some) in product(each_experiment(design.as_fitted), parts(rivals, _MOST_RIVALS)):
        shared = shown.fitted_with(baseline).fitted_with(*some)
        if shared.tasks:
            yield entry(shared, baseline, some, table)


def entry(
    shown: Selection, baseline: str, rivals: Sequence[str], table: str = "model_comparison"
) -> Entry:
    def page(tables: Tables) -> Page:
        from searchfit.figures.statistical import criteria_panel
        from searchfit.figures.style import category_looks

        looks = category_looks(names.conditions(shown.conditions), "fill")
        panel, blocks = partial(criteria_panel, series="condition", looks=looks), []
        for rival, task in product(rivals, shown.tasks):
            sums = select(tables[table], baseline=baseline, model=rival, task=task)
            panels = facets(panel, sums, "experiment", names.experiments(shown.experiments))
            title = names.TASKS[task] if len(rivals) == 1 else f"{names.TASKS[task]}: {rival}"
            blocks.append(Block(title, panels))
        rows = in_rows(blocks, len(shown.tasks))
        return Page(rows, [*looks.values()], panel_height=46, same_y=True, least_span=2.5)

    first, *others = map(shown.model, [baseline, *rivals])
    other = others[0] if len(rivals) == 1 else "the model named above the panel"
    caption = [
        shown.fit_panels() if len(rivals) == 1 else "",
        f"ΔAIC and ΔBIC are the value for {first} minus that for {other}, so positive values "
        "favour the latter.",
        shown.sums(),
    ]
    title, kind = f"Comparison of {first} with {listed(others)}", "model_comparison"
    return shown.entry(kind, title, caption, (table,), page, words=rivals)
