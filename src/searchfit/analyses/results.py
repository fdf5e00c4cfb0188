"""A study's result tables and figures, as the sections of its documents read them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from searchfit.analyses import places, registry
from searchfit.analyses.wording import parameters_of
from searchfit.design import Design
from searchfit.documents.keys import values_of
from searchfit.documents.parts import Figure, Value
from searchfit.documents.prose import Row, listed
from searchfit.figures.names import TASKS
from searchfit.figures.page import with_plain_text
from searchfit.figures.plan import Entry
from searchfit.observer.parameters import Parameter
from searchfit.stats.estimated import estimates_only
from searchfit.stats.keys import CASE, TEXT
from searchfit.tables import read_table


@dataclass(frozen=True)
class Results:
    design: Design
    tables: Mapping[str, pd.DataFrame]
    folder: Path = Path()
    entries: Sequence[Entry] = ()
    """The figures that the study gets."""
    scope: Mapping[str, str] = field(default_factory=dict)
    """The labels, such as an experiment and a task, to which tables and figures are narrowed."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        design = Design.load(folder / "design.json")
        tables = {
            name: _in_reading_order(read_table(folder / f"tables/{name}.csv", TEXT), design)
            for name in registry.table_names(design)
        }
        return cls(design, tables, folder, registry.figures(design))

    def about(self, **labels: str) -> Self:
        return replace(self, scope={**self.scope, **labels})

    def table(self, name: str, **labels: object) -> pd.DataFrame:
        """The rows within the scope that have these values."""
        return self.tables[name].iloc[self._positions(name, labels)]

    def rows(self, name: str, **labels: object) -> list[Row]:
        """The same, each as a dictionary."""
        table = self.tables[name]
        chosen = table.to_numpy()[self._positions(name, labels)]
        return [dict(zip(table.columns, row, strict=True)) for row in chosen]

    def _positions(self, name: str, labels: Mapping[str, object]) -> np.ndarray:
        table = self.tables[name]
        rows = np.arange(len(table))
        # On arrays, because this is many times faster than pandas's comparison of text.
        for key, value in {**self.scope, **labels}.items():
            rows = rows[np.asarray(table[key])[rows] == value]
        return rows

    def values(self, name: str, by: Sequence[str]) -> dict[str, Value]:
        """Every cell of a table, under the key `name/<its labels in by>/<column>`."""
        return values_of(name, self.tables[name].drop(columns="simulated", errors="ignore"), by)

    def figures(self, *kinds: str, **labels: str) -> list[Figure]:
        """Those of these kinds that show the scope, and these labels, alone or among others."""
        wanted = {**self.scope, **labels}.items()
        return [
            self.figure(entry)
            for entry in self.entries
            if entry.kind in kinds and all(getattr(entry, k) in (v, "") for k, v in wanted)
        ]

    def figure(self, entry: Entry) -> Figure:
        return Figure(entry.name, entry.title, entry.caption, self.folder / "figures" / entry.name)

    def places(self, keys: Sequence[str] = CASE, table: str = "curves") -> places.Places:
        """Those that have trials or, with the table `fits`, those that have fits."""
        return places.Places(self.table(table)[list(keys)])

    def passages(self, table: str = "curves") -> Iterator[tuple[str, Self]]:
        """These results narrowed to each task of each experiment, under a heading if need be."""
        parts = self.table(table)[["experiment", "task"]].drop_duplicates()
        varying = [key for key in parts if parts[key].nunique() > 1]
        for experiment, task in parts.itertuples(index=False):
            part = self.about(experiment=experiment, task=task)
            yield places.heading({key: part.scope[str(key)] for key in varying}), part

    @property
    def baseline(self) -> str:
        """The model with which the others are compared, or "" if none is fitted."""
        return next(iter(self.design.models), "")

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.design)

    def estimates(self, **labels: object) -> pd.DataFrame:
        """The fits within the scope, with blanks for the values that were not estimated."""
        fits = estimates_only(
            self.table("fits", **labels), self.design.settings["fitting"]["fixed"]
        )
        # Tables of earlier versions have no marks.
        return fits.assign(**{name: "" for name in ("undetermined", "facts") if name not in fits})

    @cached_property
    def where_several(self) -> str:
        """Qualifies a caption's mention of errors or intervals, if some case has one subject."""
        cases = Counter((cell.experiment, cell.task, cell.condition) for cell in self.design.cells)
        return " where there are several" if min(cases.values()) == 1 else ""

    def model(self, name: str) -> str:
        return f"the {name} model"

    def models(self, names: Iterable[str]) -> str:
        match list(names):
            case []:
                return "no model"
            case [name]:
                return self.model(name)
            case several:
                return f"the {listed(several)} models"

    def condition(self, label: str) -> str:
        return places.condition(label)


def _in_reading_order(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    orders = {
        "experiment": design.levels("experiment"),
        "task": list(TASKS),
        "condition": design.levels("condition"),
    }
    ranks = {key: {label: i for i, label in enumerate(order)} for key, order in orders.items()}
    keys = [key for key in CASE if key in table]
    return with_plain_text(table).sort_values(
        keys, key=lambda labels: labels.map(ranks[str(labels.name)]), kind="stable"
    )
