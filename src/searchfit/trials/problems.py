"""Collecting what is wrong with some trials, so that users hear of everything at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from searchfit.errors import InputError
from searchfit.words import counted

Mask = NDArray[np.bool_]

MAX_LISTED = 20


@dataclass
class Problems:
    """The faults of one table, each with the place and the value as the user knows them."""

    rows: pd.Index
    """The number or label by which the user knows each row."""
    sources: Sequence[str] = ("",)
    starts: Sequence[int] = (0,)
    """Where in the table the rows of each source begin."""
    cells: dict[str, pd.Series] = field(default_factory=dict)
    """For each column of the trial table, the user's own, under the user's name for it."""
    excused: Mask | None = None
    """Rows that are about to be left out, so that their faults do not matter."""
    messages: list[str] = field(default_factory=list)
    _blamed: dict[str, Mask] = field(default_factory=dict)

    @property
    def parts(self) -> list[slice]:
        """The rows of each source."""
        return [slice(*ends) for ends in pairwise([*self.starts, len(self.rows)])]

    def add(self, message: str) -> None:
        self.messages.append(f"{self.sources[0]}: {message}" if self.sources[0] else message)

    def flag(self, wrong: Mask, column: str, remedy: str) -> None:
        """Report the first wrong cell and count the others. No cell is reported twice."""
        if wrong.any():
            wrong = wrong & self.clean(column)
        if not wrong.any():
            return
        name = self._name(column)
        self._blamed[name] = self._blamed.get(name, wrong) | wrong
        positions = np.flatnonzero(wrong)
        sources = np.searchsorted(self.starts, positions, side="right") - 1
        first, source = positions[0], self.sources[sources[0]]
        value = self.cells[column].iloc[first] if column in self.cells else None
        place = ", ".join(filter(None, [source, f"row {self.rows[first]}", f"column {name}"]))
        message = f"{place}: {shown(value)} {remedy}"
        if len(positions) > 1:
            here = [str(row) for row in self.rows[positions[sources == sources[0]][1:5]]]
            files = [self.sources[other] for other in np.unique(sources)[1:]]
            where = f": {listed(here)}" if here else ""
            where += f"{'; also' if here else ','} in {listed(files)}" if files else ""
            message += f" Likewise {counted(len(positions) - 1, 'more row')}{where.rstrip('.')}."
        self.messages.append(message)

    def clean(self, *columns: str) -> Mask:
        """The rows with no fault so far in these columns, where a further check means something."""
        clean = np.ones(len(self.rows), dtype=bool) if self.excused is None else ~self.excused
        if self._blamed:
            for name in self._blamed.keys() & map(self._name, columns):
                clean &= ~self._blamed[name]
        return clean

    def _name(self, column: str) -> str:
        return str(self.cells[column].name) if column in self.cells else column


def shown(value: object) -> str:
    """A cell as a message quotes it."""
    if isinstance(value, list | tuple | np.ndarray):
        value = str(value)
    if isinstance(value, str) and value.strip():
        return repr(value if len(value) <= 60 else f"{value[:57]}...")
    if isinstance(value, str) or pd.isna(value):
        return "a blank"
    return f"{value:g}" if isinstance(value, float) else str(value)


def listed(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (" and others" if len(names) > most else "")


def named_groups(keys: Sequence[str], groups: Sequence[tuple[object, ...]]) -> str:
    """Some groups of trials, by their labels."""
    places = [
        ", ".join(
            str(label) if name == "task" else f"{name.replace('_', ' ')} {label}"
            for name, label in zip(keys, labels, strict=True)
            if label != ""
        )
        for labels in groups[:3]
    ]
    return "; ".join(places) + (f"; and {len(groups) - 3:,} more" if len(groups) > 3 else "")


def refuse(messages: Sequence[str]) -> None:
    """Raise one error that lists these problems, if there are any."""
    if len(messages) == 1:
        raise InputError(messages[0])
    if messages:
        lines = [f"- {message}" for message in messages[:MAX_LISTED]]
        if len(messages) > MAX_LISTED:
            lines.append(f"- and {len(messages) - MAX_LISTED:,} more.")
        raise InputError("\n".join([f"The trials have {len(messages):,} problems:", *lines]))
