"""The figure of what each statistic of a display adds to a regression on set size."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import product

from searchfit.design import Cell, Design
from searchfit.figures import names
from searchfit.figures.kinds.curves import why_no_statistics
from searchfit.figures.page import Block, Page, Tables, facets, in_rows, select
from searchfit.figures.plan import Entry, LeftOut, Planned
from searchfit.figures.selection import Selection, each_task
from searchfit.stats.limits import FEWEST_TRIALS, SMALLEST_VARIED_SET

DIFFERENCES = {"knock_in": "Knock-in", "knock_out": "Knock-out"}
DESIGNS = {"interactions": "all interactions", "main_effects": "main effects only"}
_KIND = "factor_importance"
_OF_DISPLAYS = (
    "Logistic regressions predict whether a response is correct, on trials with three or more "
    "items to choose from. (A) Knock-in: the fall in AIC or BIC when a factor joins set size. (B) "
    "Knock-out: the rise when it leaves the regression on set size and all three factors. Both "
    "include every interaction. (C, D) The same with main effects only."
)
_OF_PAIRS = (
    "Logistic regressions predict whether a choice between the target and one foil is correct. "
    "(A) The fall in AIC or BIC when their difference, the min T–D difference, joins set size, "
    "with the interaction. (B) The same without it."
)
_MARKS = (
    "A positive value favours the factor. A dagger, if any, marks a sum that includes a regression "
    "with separation or without convergence; a subject whose regressions cannot be fitted is not "
    "in the sum. T–D stands for target–distractor."
)
_INCOMPLETE = "Some regressions could not be fitted; tables/left_out.csv says why."


def figures(design: Design) -> Iterator[Planned]:
    for shown in each_task(design):
        varied = {cell.condition for cell in shown.cells if not why_no_statistics(cell)}
        if not varied:
            yield LeftOut(f"Factor importance ({shown.where})", why_no_statistics(shown.cells[0]))
        elif max(map(_regressed_trials, shown.cells)) >= FEWEST_TRIALS:
            yield entry(shown, [label for label in shown.conditions if label not in varied])
        else:
            yield LeftOut(
                f"Factor importance ({shown.where})",
                f"No subject has {FEWEST_TRIALS} trials with at least {SMALLEST_VARIED_SET} items "
                "in one condition.",
            )


def _regressed_trials(cell: Cell) -> int:
    least = 2 if cell.n_options == 2 else SMALLEST_VARIED_SET
    counts = zip(cell.set_sizes, cell.counts, strict=True)
    return sum(count for size, count in counts if size >= least)


def entry(shown: Selection, without: Collection[str] = ()) -> Entry:
    """`without` are conditions whose design has no such statistics."""
    pairs = all(cell.n_options == 2 for cell in shown.cells)
    # With one statistic, knocking it out is the same as knocking it in.
    differences = ["knock_in"] if pairs else list(DIFFERENCES)

    def page(tables: Tables) -> Page:
        from searchfit.figures.statistical import criteria_panel, factor_looks

        sums = shown.rows(tables[_KIND])
        looks, blocks = factor_looks(sums), []
        panel = partial(criteria_panel, series="factor", looks=looks)
        for design, difference in product(DESIGNS, differences):
            panels = []
            for task in shown.tasks:
                own = select(sums, design=design, difference=difference, task=task)
                named = names.conditions(shown.conditions)
                titles = {label: title for label, title in named.items() if label not in without}
                if len(shown.tasks) > 1:
                    titles = {label: f"{names.TASKS[task]}, {label}" for label in titles}
                panels += facets(panel, own, "condition", titles)
            blocks.append(Block(f"{DIFFERENCES[difference]}, {DESIGNS[design]}", panels))
        complete = sums.groupby(["task", "condition"]).ngroups == len(panels)
        rows = in_rows(blocks, 2 if len(panels) <= 2 else 1)
        return Page(rows, [*looks.values()], panel_height=32, note="" if complete else _INCOMPLETE)

    title = f"Importance of the {'target–foil difference' if pairs else 'three statistics'}"
    if len(shown.tasks) == 1:
        title += f" in {shown.tasks[0]}"
    caption = [_OF_PAIRS if pairs else _OF_DISPLAYS, shown.sums(), _MARKS, shown.statistics()]
    if not pairs and any(cell.n_options == 2 for cell in shown.cells):
        caption.append("A choice of two has only the min T–D difference, and all its trials count.")
    return shown.entry(_KIND, title, caption, (_KIND,), page, words=shown.tasks)
