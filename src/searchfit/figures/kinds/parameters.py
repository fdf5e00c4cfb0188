"""Figures of the fitted parameters, and of their recovery in a simulated study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from searchfit.design import Design
from searchfit.figures import names
from searchfit.figures.page import Block, Page, Tables, facets, select
from searchfit.figures.plan import Entry, LeftOut, Planned, parts
from searchfit.figures.selection import Selection, each_experiment
from searchfit.observer.model import Model
from searchfit.stats.keys import DATASET
from searchfit.words import listed

MARKS = (
    "A cross marks an estimate on a bound of the search. A hollow point, if any, marks one that "
    "the trials do not determine, or that is from flagged trials, such as a subject’s at chance."
)
AT_REFERENCE = (
    "A parameter that a formula moves within a subject is given at the reference level of each "
    "category, and where each number is 0."
)
PRECISION = ("J", "J1", "exponent", "tau", "beta")
_MOST_PARAMETERS = 4
_MEANINGS = {
    "J": "Precision has no unit: J = κ I₁(κ)/I₀(κ), with the feature’s period as the whole circle.",
    "tau": "It varies around its mean as a gamma distribution with scale τ.",
    "p_present": "p(present) is the observer’s prior probability that the target is present.",
    "alpha": "α is the inverse temperature of the choice: a larger α means less decision noise.",
    "p_above": "p(above) is the observer’s prior probability of a target above the reference.",
}
_ON_A_LINE = "Precision J is one over the variance, with the feature’s range scaled to π."
_OF_RECOVERY = (
    "Each point is one estimate for one simulated observer and condition, from the model that "
    "generated the responses; mean precision has a point for each set size. On the diagonal the "
    "estimate equals the true value."
)


def figures(design: Design) -> Iterator[Entry]:
    """For each model its precision, and then its other parameters."""
    kinds = {"parameters": "precision", "other_parameters": "the other parameters"}
    for whole, kind, model in product(each_experiment(design.as_fitted), kinds, design.models):
        wanted = [n for n in _labels(whole, model) if (n in PRECISION) == (kind == "parameters")]
        for number, some in parts(wanted, _MOST_PARAMETERS):
            # A fit to one task lacks the parameters of the other.
            tasks = tuple(
                task
                for task in whole.fitted_with(model).tasks
                if set(some) & set(_labels(whole, model, task))
            )
            if tasks:
                made = entry(replace(whole, tasks=tasks), model, some, kinds[kind], kind)
                yield replace(made, name=f"{made.name}__more-{number}") if number > 1 else made


def _labels(shown: Selection, model: str, task: str = "") -> dict[str, str]:
    """The label of each parameter or family that the model has, in one task or in all shown."""
    tasks = [task] if task else shown.tasks
    fitted = shown.design.levels("task") if "joint" in tasks else tasks
    parameters = Model.parse(model).parameters(shown.set_sizes, fitted)
    return {names.shown_as(each): each.label for each in parameters}


def entry(
    shown: Selection, model: str, parameters: Sequence[str], what: str, kind: str = "parameters"
) -> Entry:
    """A lettered group of panels for each kind of fit, with a block for each parameter."""

    def page(tables: Tables) -> Page:
        from searchfit.figures.statistical import estimate_panel, estimates, mark_keys
        from searchfit.figures.style import category_looks

        fits = shown.rows(tables["fits"], model=model)
        values = {name: estimates(fits, name) for name in parameters}
        looks = category_looks(names.conditions(shown.conditions))
        titles, groups = names.experiments(shown.experiments), []
        for task in shown.tasks:
            labels, blocks = _labels(shown, model, task), list[Block]()
            for name in (name for name in parameters if name in labels):
                panel = partial(estimate_panel, label=labels[name], looks=looks)
                panels = facets(panel, select(values[name], task=task), "experiment", titles)
                width = 1.9 if values[name]["set_size"].nunique() > 1 else 1
                blocks.append(Block("" if blocks else names.TASKS[task], panels, width, not blocks))
            groups.append(blocks)
        keys, span = [*looks.values(), *mark_keys(*values.values())], 0 if len(titles) > 1 else 2.9
        return Page(_rows(groups), keys, panel_height=42, same_y=True, least_span=span)

    caption = [shown.fit_panels()]
    meanings = _MEANINGS | {"J": _ON_A_LINE} if shown.design.line else _MEANINGS
    caption += [text for name, text in meanings.items() if name in " ".join(parameters)]
    if n := shown.subjects():
        caption.append(
            f"Small points are single subjects. Large ones are means ± SEM over {n}, taken of the "
            f"logarithms where the axis is logarithmic. {MARKS} Marked estimates count toward a "
            "mean, but make none by themselves."
        )
    else:
        caption.append(f"The points are one subject’s estimates. {MARKS}")
    fixed = shown.design.settings.get("fitting", {}).get("fixed", ())
    if fixed := [name for name in fixed if Model.parse(model).takes(name)]:
        caption.append(f"The study fixes {listed(fixed)}, which the fit does not estimate.")
    if shown.design.formulas:
        caption.append(AT_REFERENCE)
    title = f"Estimates of {what} in {shown.model(model)}"
    return shown.entry(kind, title, caption, ("fits",), page, words=[model], model=model)


def _rows(groups: list[list[Block]]) -> list[list[Block]]:
    """A row for each task, unless all, or the two separate fits, have room in one."""
    if sum(block.width for blocks in groups for block in blocks) <= 3:
        return [[block for blocks in groups for block in blocks]]
    if len(groups) > 1 and len(groups[0] + groups[1]) <= max(2, *map(len, groups)):
        return [groups[0] + groups[1], *groups[2:]]
    return groups


def recovery_figures(design: Design) -> Iterator[Planned]:
    if not design.has_true_parameters:
        return
    true = Model.parse(design.settings.get("simulation", {}).get("model", design.models[0])).name
    if true in design.models:
        title, tables = "True against recovered parameters", ("fits", "true_parameters")
        yield Selection(design).entry(
            "recovery", title, [_OF_RECOVERY, MARKS], tables, _recovery_page
        )
    else:
        yield LeftOut("Parameter recovery", f"The model that answered, {true}, was not fitted.")


def _recovery_page(tables: Tables) -> Page:
    from searchfit.figures.statistical import estimates, recovery_page

    truth, keys = tables["true_parameters"].assign(task=""), [*DATASET, "model", "parameter"]

    def paired(name: str) -> Any:
        true = estimates(truth, name)[[*keys, "value"]].rename(columns={"value": "true"})
        return estimates(tables["fits"], name).merge(true, on=keys)

    return recovery_page(select(tables["fits"], model=tuple(truth["model"])), paired, height=41)
