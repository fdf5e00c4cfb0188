"""What a study holds, as plain data that rules, figures and documents can read at no cost."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from searchfit.files import PathLike, write_text
from searchfit.observer.model import Model, has_times
from searchfit.observer.plugins import load_plugins
from searchfit.observer.scenes import Scene


def slug(label: str) -> str:
    """A name for the label that is safe in paths, shells, URLs and LaTeX.

    A label of small letters, digits and hyphens is its own name. Any other gets a digest after an
    underscore, so labels keep apart even where the file system ignores case or accents.
    """
    if re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", label):
        return label
    if not label:
        return "_"
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    readable = "-".join(re.findall("[A-Za-z0-9]+", plain))[:24]
    return f"{readable}_{hashlib.sha256(label.encode()).hexdigest()[:10]}"


class Dataset(NamedTuple):
    """The trials of one subject in one condition. A label is "" where the study has none."""

    experiment: str
    subject: str
    condition: str

    @property
    def path(self) -> str:
        return "/".join(f"{name}-{slug(label)}" for name, label in self._asdict().items())


@dataclass(frozen=True)
class Cell:
    """The answered trials of one subject in one condition and task."""

    experiment: str
    subject: str
    condition: str
    task: str
    set_sizes: tuple[int, ...]
    counts: tuple[int, ...]
    """The number of trials at each set size."""
    n_options: int = 0
    """The most slots on offer, where every trial limits the choice to some; otherwise 0."""
    scenes: tuple[Scene, ...] = ()
    """The kinds of display, unless all are classic search."""
    variables: tuple[str, ...] = ()
    """With `scenes`: what its curves are binned by, besides set size."""

    @property
    def dataset(self) -> Dataset:
        return Dataset(self.experiment, self.subject, self.condition)

    @property
    def n_trials(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Design:
    name: str
    title: str
    cells: tuple[Cell, ...]
    models: tuple[str, ...]
    joint: bool = True
    """Whether a subject who did both tasks is also fitted in both at once."""
    formulas: tuple[str, ...] = ()
    has_categories: bool = False
    """Whether the formulas name any, other than the task."""
    pooled: bool = False
    """Whether the formulas make one fit of a subject's conditions. Such a fit has no condition."""
    unfitted: str = ""
    """Why there are no models, if there are none."""
    has_items: bool = True
    """If not, the trials give only the set size of each display."""
    found_only: bool = False
    """Whether there are no items and always a target, so that an answer is just right or wrong."""
    has_rt: bool = False
    has_clustered_distractors: bool = False
    """Whether any trial has a `distractor_kappa` above 0."""
    has_uneven_distractors: bool = False
    """Whether they are clustered, or plainly not uniform although that was not declared."""
    has_options: bool = False
    """Whether any trial lets the subject choose among only some of its items."""
    simulated: bool = False
    has_true_parameters: bool = False
    feature: str = "orientation"
    """What the items differ in."""
    period_deg: float = 180.0
    """After how many of its own degrees the feature repeats. Documents give distances in those."""
    line: tuple[float, float, bool] | None = None
    """Of a feature that does not wrap round: its range, and whether its scale is logarithmic."""
    paper: str = ""
    """The paper whose figures and manuscript the study gets, if it has that paper's design."""
    facts: tuple[str, ...] = ()
    """Sentences on sound trials that a reader of their estimates should know."""
    inferred: tuple[str, ...] = ()
    """What no column or setting gave, as named in the column `told_from_trials`."""
    n_unanswered: int = 0
    notes: tuple[str, ...] = ()
    """Sentences on what reading left out, such as trials without a response."""
    sources: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that was read."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The study's settings, with defaults filled in."""

    def select(self, **labels: str) -> list[Cell]:
        """The cells with these labels, as in `select(experiment="1", task="detection")`."""
        wanted = labels.items()
        return [cell for cell in self.cells if all(getattr(cell, k) == v for k, v in wanted)]

    def levels(self, name: str, **labels: str) -> list[str]:
        """The experiments, subjects, conditions or tasks of the selected cells, in data order."""
        return list(dict.fromkeys(getattr(cell, name) for cell in self.select(**labels)))

    def set_sizes(self, **labels: str) -> list[int]:
        return sorted({size for cell in self.select(**labels) for size in cell.set_sizes})

    @cached_property
    def as_fitted(self) -> "Design":
        """The same study, with a subject's conditions as one if they share a fit."""
        if not self.pooled:
            return self
        counts: dict[Cell, Counter[int]] = {}
        for cell in self.cells:
            whole = Cell(cell.experiment, cell.subject, "", cell.task, (), ())
            own = dict(zip(cell.set_sizes, cell.counts, strict=True))
            counts.setdefault(whole, Counter()).update(own)
        cells = [
            replace(whole, set_sizes=tuple(sorted(own)), counts=tuple(own[n] for n in sorted(own)))
            for whole, own in counts.items()
        ]
        return replace(self, cells=tuple(cells), pooled=False)

    def fits_of(self, cell: Cell) -> list[str]:
        """What is fitted to the data set that a cell belongs to."""
        return self.datasets[cell.dataset._replace(condition="") if self.pooled else cell.dataset]

    @cached_property
    def datasets(self) -> dict[Dataset, list[str]]:
        """What is fitted for each subject and condition: its tasks, then perhaps `joint`."""
        tasks: dict[Dataset, list[str]] = {}
        for cell in self.as_fitted.cells:
            tasks.setdefault(cell.dataset, []).append(cell.task)
        return {
            dataset: [*sorted(done), "joint"] if self.joint and len(done) > 1 else sorted(done)
            for dataset, done in tasks.items()
        }

    def fit_tasks(self, **labels: str) -> list[str]:
        """Which of `detection`, `joint` and `localization` are fitted to the selected cells."""
        return sorted({t for cell in self.select(**labels) for t in self.fits_of(cell)})

    def models_in(self, task: str) -> list[str]:
        """The models fitted in a task. One with a rule or a part for other tasks is left out."""
        return [name for name in self.models if self._serves(Model.parse(name), task)]

    def _serves(self, model: Model, task: str) -> bool:
        if task != "joint":
            return all(task in part.tasks for part in (model.rule, *model.options))
        joined = {each for tasks in self.datasets.values() if task in tasks for each in tasks}
        return joined <= {task, *model.rule.tasks}

    @property
    def fits_times(self) -> bool:
        """Whether its models are of answers and times. They are all of one kind."""
        return any(map(has_times, self.models))

    @property
    def n_trials(self) -> int:
        return sum(cell.n_trials for cell in self.cells)

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps(asdict(self), indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> "Design":
        """Keys that only another release knows are passed over. Its file is soon made again."""
        stored = _with_tuples(json.loads(Path(path).read_bytes()))
        # Whoever reads a design may parse its models.
        load_plugins(e for e in stored.get("settings", {}).get("plugins", ()) if Path(e).is_file())
        record = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        return cls(**{**record, "cells": tuple(map(_cell, record["cells"]))})


def _cell(record: dict[str, Any]) -> Cell:
    scenes = [Scene(**fields) for fields in record.get("scenes", [])]
    return Cell(**_with_tuples({**record, "scenes": scenes}))


def _with_tuples(record: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in record.items()}
