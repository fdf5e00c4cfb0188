"""The part of a study that one figure shows, and the words that its caption has for it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING

from searchfit.design import Cell, Design, slug
from searchfit.figures import names
from searchfit.figures.page import Diagram, Page, Tables, select
from searchfit.figures.plan import Entry, parts
from searchfit.words import listed, sentences

if TYPE_CHECKING:
    import pandas as pd

# What fits on one page. Further conditions continue in another figure.
_MOST_IN_ONE_TASK = 3
_MOST_ACROSS_TASKS = 4


@dataclass(frozen=True)
class Selection:
    design: Design
    experiments: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    """Among them may be `joint`, the fit to both."""
    part: int = 1
    """Above 1, it continues a figure that has too many conditions for one page."""
    model_names: Mapping[str, str] = field(default_factory=dict)
    """What captions call the models, if not "the optimal model"."""

    @cached_property
    def cells(self) -> list[Cell]:
        return [
            cell
            for cell in self.design.cells
            if cell.experiment in self.experiments
            and cell.condition in self.conditions
            and (cell.task in self.tasks or "joint" in self.tasks)
        ]

    @property
    def set_sizes(self) -> list[int]:
        return sorted({size for cell in self.cells for size in cell.set_sizes})

    @property
    def is_classic(self) -> bool:
        return not any(cell.scenes for cell in self.cells)

    @property
    def where(self) -> str:
        """As in "Experiment 1, detection, memory", for a figure that is left out."""
        words = [names.experiment(self.experiments[0]), *self.tasks, listed(self.conditions)]
        return ", ".join(filter(None, words))

    def model(self, name: str) -> str:
        return self.model_names.get(name, f"the {name} model")

    def rows(self, table: "pd.DataFrame", **labels: object) -> "pd.DataFrame":
        """Those of the experiments, tasks and conditions that are shown, and with these labels."""
        shown = {"experiment": self.experiments, "task": self.tasks, "condition": self.conditions}
        return select(table, **shown | labels)

    def fitted_with(self, *models: str) -> "Selection":
        """Only the tasks in which one of these models is fitted."""
        tasks = [task for task in self.tasks if set(models) & set(self.design.models_in(task))]
        return replace(self, tasks=tuple(tasks))

    def subjects(self, *tasks: str) -> str:
        """As in "11 subjects", or "" if no group that is fitted in the tasks has more than one."""
        groups = Counter(
            (cell.experiment, task, cell.condition)
            for cell in {cell.dataset: cell for cell in self.cells}.values()
            for task in self.design.fits_of(cell)
            if task in (tasks or self.tasks)
        )
        fewest, most = min(groups.values()), max(groups.values())
        if most == 1:
            return ""
        if len(self.experiments) > 1:
            counts = {names.experiment(label): n for (label, _, _), n in groups.items()}
            return listed([f"{n} subjects in {where}" for where, n in counts.items()])
        return f"{most} subjects" if fewest == most else f"{fewest} to {most} subjects"

    def sums(self) -> str:
        if n := self.subjects():
            return f"Bars are sums over {n}, with 95% bootstrap intervals."
        return "Bars are one subject’s values."

    def statistics(self) -> str:
        """How the statistics of these displays differ from those of plain orientation search."""
        feature, period, units = self.design.feature, self.design.period_deg, ""
        if line := self.design.line:
            unit = "natural logarithms" if line[2] else "the unit"
            units = f"Differences are in {unit} of {feature}."
        elif (feature, period) != ("orientation", 180):
            units = f"Differences are in degrees of {feature}, whose period is {period:g}°."
        if self.design.has_options and "localization" in self.tasks:
            options = "Where only some items could be chosen, only those count as distractors."
            return sentences(units, options)
        return units

    def fit_panels(self) -> str:
        fits = {"joint": "One fit to both tasks."}
        return lettered(fits.get(task, f"The fit to {task}.") for task in self.tasks)

    def entry(
        self,
        kind: str,
        title: str,
        caption: Iterable[str],
        tables: tuple[str, ...],
        page: Callable[[Tables], Page | Diagram],
        *,
        words: Sequence[str] = (),
        model: str = "",
    ) -> Entry:
        """An entry named for its kind and `words`, as in `curves__detection__optimal-noise`."""
        experiment = self.experiments[0] if len(self.experiments) == 1 else ""
        task = self.tasks[0] if len(self.tasks) == 1 else ""
        name = [kind, *(word.replace("+", "-") for word in words)]
        if experiment:
            name.insert(1, f"experiment-{slug(experiment)}")
            title = f"{names.experiment(experiment)}: {title[0].lower()}{title[1:]}"
        if self.part > 1:
            name.append(f"part-{self.part}")
            title += f" (part {self.part})"
        text = sentences("Simulated data." if self.design.simulated else "", *caption)
        return Entry("__".join(name), title, text, tables, page, kind, experiment, task, model)


def each_task(design: Design) -> Iterator[Selection]:
    """One task of one experiment at a time."""
    for experiment in design.levels("experiment"):
        for task in names.TASKS:
            conditions = design.levels("condition", experiment=experiment, task=task)
            for part, shown in parts(conditions, _MOST_IN_ONE_TASK):
                yield Selection(design, (experiment,), shown, (task,), part)


def each_experiment(design: Design) -> Iterator[Selection]:
    """One experiment at a time, with all the tasks that are fitted in it."""
    for experiment in design.levels("experiment"):
        conditions = design.levels("condition", experiment=experiment)
        for part, shown in parts(conditions, _MOST_ACROSS_TASKS):
            cells = Selection(design, (experiment,), shown, ("joint",)).cells
            fitted = {task for cell in cells for task in design.fits_of(cell)}
            tasks = tuple(task for task in names.TASKS if task in fitted)
            yield Selection(design, (experiment,), shown, tasks, part)


def lettered(sentences: Iterable[str]) -> str:
    """One sentence for each panel, after the panel's letter if there are several."""
    panels = list(sentences)
    if len(panels) == 1:
        return panels[0]
    pairs = zip(ascii_uppercase, panels, strict=False)
    return " ".join(f"({letter}) {text}" for letter, text in pairs)
