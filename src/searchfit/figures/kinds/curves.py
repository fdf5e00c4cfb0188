"""Figures of binned accuracy against one model, and of binned reaction times."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from searchfit.design import Cell, Design
from searchfit.figures import names
from searchfit.figures.page import Block, Page, Tables, facets, in_rows, select
from searchfit.figures.plan import Entry, LeftOut, Planned
from searchfit.figures.selection import Selection, each_experiment, each_task, lettered
from searchfit.stats.limits import ALIKE, CATEGORIES, SMALLEST_VARIED_SET
from searchfit.words import listed

TABLES: tuple[str, ...] = ("curves", "model_curves")
_TITLES = {
    **names.VARIABLES,
    "response_rank": "Errors by similarity to the target",
    "target_value": "The target",
    "distractor_value": "The distractors",
}
_NEAREST = "the difference between the target and the distractor most like it"
_PANELS = {
    "set_size": "Accuracy by set size.",
    "min_td": f"Accuracy by {_NEAREST}.",
    "td_mean": "Accuracy by the difference between the target and the distractors’ circular mean.",
    "distractor_variance": "Accuracy by the distractors’ circular variance.",
    "response_rank": "The proportion of all trials on which the distractor most like the target "
    "(rank 1), the next most like it, and so on, was chosen.",
    "target_value": "The proportion of the answer “above” by the target’s difference from the "
    "reference.",
    "distractor_value": "The proportion of the answer “above” by the difference between the "
    "distractors’ mean and the reference.",
}
_OF_REFERENCE = ("target_value", "distractor_value")


def figures(design: Design) -> Iterator[Planned]:
    """Each task against each model, and then both tasks against each joint fit."""
    for shown in each_task(design):
        for model in design.models:
            if model in design.models_in(shown.tasks[0]):
                yield against_model(shown, model)
            else:
                reason = "A part of this model applies only to the other task."
                yield LeftOut(f"The fit of {model} to {shown.tasks[0]} alone", reason)
        if not shown.is_classic:
            yield from _not_in_design(shown)
        elif "min_td" not in variables(shown):
            reason = "No trial has more than one item."
            yield LeftOut(f"Curves by the statistics of the display ({shown.where})", reason)
        elif "td_mean" not in variables(shown):
            reason = f"No trial offers {SMALLEST_VARIED_SET} or more items."
            yield LeftOut(f"Curves by T–D mean and distractor variance ({shown.where})", reason)
    for shown, model in product(each_experiment(design), design.models):
        tasks = tuple(task for task in shown.tasks if task not in ("joint", "categorization"))
        if "joint" in shown.tasks and "min_td" in variables(shown):
            yield nearest_distractor(replace(shown, tasks=tasks), model, joint=[True])


def why_no_statistics(cell: Cell) -> str:
    """Why its design gives the three statistics of the distractors no meaning, or ""."""
    if cell.task == "categorization":
        return CATEGORIES
    return ALIKE if any(scene.distractors != "independent" for scene in cell.scenes) else ""


def _not_in_design(shown: Selection) -> Iterator[LeftOut]:
    binned_by, reasons = variables(shown), [*map(why_no_statistics, shown.cells)]
    if "categorization" in shown.tasks and "distractor_value" not in binned_by:
        yield LeftOut("Curves by the distractors’ value", "The distractors never vary.")
    elif "categorization" not in shown.tasks and "min_td" not in binned_by:
        reason = "The difference between the target and the distractors never varies."
        yield LeftOut(f"Curves by T–D difference ({shown.where})", reason)
    if all(reasons):
        yield LeftOut(f"Curves by T–D mean and distractor variance ({shown.where})", reasons[0])


def variables(shown: Selection) -> list[str]:
    """What the selected trials can be binned by."""
    found = {name for cell in shown.cells for name in _variables_of(cell)}
    return ["set_size", *(name for name in names.VARIABLES if name in found)]


def _variables_of(cell: Cell) -> tuple[str, ...]:
    if cell.scenes:
        return cell.variables
    most_compared = cell.n_options or max(cell.set_sizes)
    if most_compared >= SMALLEST_VARIED_SET:
        return ("min_td", "td_mean", "distractor_variance")
    return ("min_td",) if most_compared > 1 else ()


class _Panel(NamedTuple):
    by: str
    measures: tuple[str, ...]
    caption: str


def _panels(shown: Selection) -> Iterator[_Panel]:
    (task,), binned_by = shown.tasks, variables(shown)
    if task == "detection":
        rates = ("hit_rate", "false_alarm_rate")
        yield _Panel("set_size", rates, "Hit and false-alarm rates by set size.")
    elif task == "localization" and shown.design.has_options:
        chance = "The dashed line is chance, given the items that could be chosen."
        yield _Panel("set_size", ("accuracy",), f"{_PANELS['set_size']} {chance}")
    elif len(shown.set_sizes) > 1 or binned_by == ["set_size"]:
        # Beside other curves, the accuracy at a lone set size would show nothing new.
        yield _Panel("set_size", ("accuracy",), _PANELS["set_size"])
    for by in binned_by[1:]:
        caption = _PANELS[by].replace("circular ", "") if shown.design.line else _PANELS[by]
        yield _Panel(by, ("above_rate" if by in _OF_REFERENCE else "accuracy",), caption)
    if task == "localization" and "td_mean" in binned_by:
        yield _Panel("response_rank", ("proportion_of_trials",), _PANELS["response_rank"])
    # With one statistic there is room for the answers themselves. An absent odd one out has none.
    knows_target = all(scene.knows_target for cell in shown.cells for scene in cell.scenes)
    if task == "detection" and not shown.is_classic and binned_by[-1] == "min_td" and knows_target:
        yield _Panel("min_td", ("hit_rate",), "The hit rate by that difference.")
        yield _Panel("min_td", ("false_alarm_rate",), "The false-alarm rate by that difference.")


def against_model(shown: Selection, model: str, joint: bool = False) -> Entry:
    """One task's answers by set size and by each variable of its design, against one model."""
    (task,), panels = shown.tasks, list(_panels(shown))

    def page(tables: Tables) -> Page:
        from searchfit.figures.panels import CHANCE, DATA_AND_MODEL, MEASURE_LOOKS

        means = _means(shown, tables, task, model, joint)
        blocks = [block(shown, means, panel.by, panel.measures) for panel in panels]
        keys = list(DATA_AND_MODEL) if model else []
        if task == "detection":
            keys += MEASURE_LOOKS.values()
        elif "chance" in means:
            keys.append(CHANCE)
        return curves_page(shown, blocks, keys, height=48 if len(blocks) <= 4 else 41)

    title = f"{names.TASKS[task]} and the {_fit(shown, model, [joint])}"
    points, tables, words = _points(shown, [joint]), TABLES, [task, model]
    if not model:
        title, tables, words = f"Answers in {task}", TABLES[:1], [task]
        n = shown.subjects()
        points = f"Points are means ± SEM over {n}." if n else "There is one subject."
    caption = [
        lettered(panel.caption for panel in panels),
        points,
        *binning(shown, variables(shown)),
    ]
    return shown.entry("curves", title, caption, tables, page, words=words, model=model)


def nearest_distractor(shown: Selection, model: str, joint: Sequence[bool]) -> Entry:
    """Accuracy by min T–D difference alone, under the separate fits, the joint one, or both."""

    def page(tables: Tables) -> Page:
        from searchfit.figures.panels import DATA_AND_MODEL

        blocks = []
        for is_joint, task in product(joint, shown.tasks):
            means = _means(shown, tables, task, model, is_joint)
            title = f"{names.TASKS[task]}, {'joint' if is_joint else 'separate'} fit"
            has_letter = len(joint) == 1 or task == shown.tasks[0]
            plain = block(shown, means, "min_td", ("accuracy",))
            blocks.append(replace(plain, title=title, lettered=has_letter))
        return replace(curves_page(shown, blocks, DATA_AND_MODEL, height=48), same_y=False)

    what, panels = "Accuracy", [f"{names.TASKS[task]}." for task in shown.tasks]
    if len(joint) > 1:
        panels = ["A separate fit to each task.", "One fit to both tasks."]
    elif len(shown.tasks) == 1:
        what, panels = f"{names.TASKS[shown.tasks[0]]} accuracy", []
    title = f"{what} by min T–D difference, and the {_fit(shown, model, joint)}"
    caption = [lettered(panels), f"The min T–D difference is {_NEAREST}.", _points(shown, joint)]
    caption += binning(shown, ["min_td"])
    kind = "nearest_distractor"
    return shown.entry(kind, title, caption, TABLES, page, words=[model], model=model)


def block(shown: Selection, means: Any, by: str, measures: tuple[str, ...]) -> Block:
    """A panel of `group_means` for each condition whose design has that variable."""
    from searchfit.figures.panels import curve_panel

    options = {"by": by, "measures": measures, "looks": _looks(shown), "set_sizes": shown.set_sizes}
    options["reach"] = select(means, binned_by=by)["x"].max()
    titles = names.conditions(shown.conditions)
    if by in names.VARIABLES and by != "set_size":
        having = {cell.condition for cell in shown.cells if by in _variables_of(cell)}
        titles = {label: titles[label] for label in titles if label in having} or titles
    return Block(_TITLES[by], facets(curve_panel, means, "condition", titles, **options))


def curves_page(shown: Selection, blocks: list[Block], keys: list, height: float) -> Page:
    rows = in_rows(blocks, 2 if len(shown.conditions) <= 3 else 1)
    rows = [[replace(each, width=1 / len(row)) for each in row] for row in rows]
    return Page(rows, [*keys, *_looks(shown).values()], height, same_y=True)


def binning(shown: Selection, binned_by: Sequence[str], accuracy: bool = True) -> Iterator[str]:
    if any(by in _OF_REFERENCE for by in binned_by):
        yield "Each variable has twelve quantile bins, or one per value if it takes few."
        yield "Bins are drawn at their means, and N is the set size."
        yield shown.statistics()
    if "min_td" not in binned_by:
        return
    if not shown.is_classic:
        yield "Each statistic has six quantile bins, or one per value if it takes few."
    elif shown.design.has_uneven_distractors:
        yield "Each statistic is cut into six quantile bins, which are drawn at their means."
    else:
        yield "Each statistic is cut into six quantile bins, which are drawn at their centres."
        if accuracy and "detection" in shown.tasks:
            yield "In detection, the min T–D difference has the centres of target-present trials."
    yield "N is the set size, and T–D stands for target–distractor."
    yield shown.statistics()
    if "td_mean" in binned_by:
        yield "T–D mean and variance are drawn for three or more items to choose from."
    drawn = names.drawn_set_sizes(shown.set_sizes)
    if len(drawn) < sum(size > 1 for size in shown.set_sizes):
        yield f"To keep the curves apart, only set sizes {listed(drawn)} have one."


def _looks(shown: Selection) -> dict:
    from searchfit.figures.style import ordered_looks

    return ordered_looks(names.drawn_set_sizes(shown.set_sizes, task=shown.tasks[0]))


def _means(shown: Selection, tables: Tables, task: str, model: str, joint: bool) -> Any:
    from searchfit.figures.panels import beside

    data = shown.rows(tables["curves"], task=task)
    if not model:
        return beside(data, None)
    fit_task = "joint" if joint else task
    fitted = shown.rows(tables["model_curves"], task=task, model=model, fit_task=fit_task)
    # Someone who did one task has no joint fit; data and model must be of the same people.
    return beside(data.merge(fitted[["subject", "condition"]].drop_duplicates()), fitted)


def _fit(shown: Selection, model: str, joint: Sequence[bool]) -> str:
    if len(joint) > 1:
        return f"separate and joint fits of {shown.model(model)}"
    return f"{'joint fit' if joint[0] else 'fit'} of {shown.model(model)}"


def _points(shown: Selection, joint: Sequence[bool]) -> str:
    if n := shown.subjects("joint") if all(joint) else shown.subjects():
        return (
            "Points are the data, and lines with bands the model’s predictions for the same "
            f"trials, each as mean ± SEM over {n}."
        )
    return "Points are one subject’s data, and lines the model’s predictions for the same trials."


def time_figures(design: Design) -> Iterator[Planned]:
    if design.has_rt:
        yield from map(median_times, each_task(design))
    else:
        yield LeftOut("Reaction times", "The trials have no reaction times.")


def median_times(shown: Selection, model: str = "") -> Entry:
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
