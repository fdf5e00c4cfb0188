"""A trial table while it is being checked, and the form in which a design adds to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from searchfit.geometry import Floats, Line
from searchfit.trials.limits import MAX_SLOTS
from searchfit.trials.names import NUMBERED, TOLD
from searchfit.trials.problems import Mask, Problems

NOT_A_NUMBER = "is not a number. Write one, or leave the cell blank."


@dataclass
class Sheet:
    given: dict[Any, pd.Series]
    problems: Problems
    checked: dict[Any, Any] = field(default_factory=dict)
    """The finished columns, in their order."""
    line: Line | None = None
    """The feature's range, if it does not wrap round."""
    _numbers: dict[str, Floats] = field(default_factory=dict)
    _labels: dict[str, tuple[np.ndarray, list[str]]] = field(default_factory=dict)

    def numbers(self, name: str) -> Floats:
        """A column as numbers, with NaN for blanks. An absent column is all blanks."""
        if name not in self.given:
            return np.full(len(self.problems.rows), np.nan)
        if name not in self._numbers:
            self._numbers[name] = _as_numbers(self.given[name], name, self.problems)
        return self._numbers[name]

    def labels(self, name: str) -> tuple[np.ndarray, list[str]]:
        """A column as positions in a list of its labels."""
        if name not in self._labels:
            self._labels[name] = coded_labels(self.given[name])
        return self._labels[name]

    def of_task(self, *tasks: str) -> Mask:
        codes, labels = self.labels("task")
        return np.array([label in tasks for label in labels])[codes]

    def as_degrees(self, values: Floats) -> Floats:
        """The feature's values on the circle or along the line."""
        return self.line.degrees(values) if self.line else values

    def degrees(self, name: str) -> Floats:
        return self.as_degrees(self.numbers(name))

    @property
    def kappa_factor(self) -> float:
        return self.line.kappa_factor if self.line else 1.0

    def put(self, name: str, values: Floats) -> None:
        """Let later checks see these numbers as if they had been given."""
        self.given[name], self._numbers[name] = pd.Series(values), values

    def groups(self, *names: str) -> np.ndarray:
        """A number for each trial, equal where those of these columns that exist are equal."""
        groups = np.zeros(len(self.problems.rows), np.int64)
        for name in (name for name in names if name in self.given):
            codes, labels = self.labels(name)
            if len(labels) > 1:
                groups = pd.factorize(groups * len(labels) + codes)[0]
        return groups

    def mark_told(self, name: str, rows: Mask) -> None:
        """Record what was told from the trials, so that any part of the table can still say so."""
        if not rows.any():
            return
        earlier = self.checked.get(TOLD, self.given.get(TOLD, pd.Series("", range(len(rows)))))
        told = pd.Series(as_labels(pd.Series(earlier)))
        self.checked[TOLD] = (
            told.mask(rows & ~told.str.contains(name), told + f" {name}").str.strip().array
        )


@dataclass(frozen=True)
class Piece:
    """The columns that one design brings, and what must hold in them."""

    applies: Callable[[list[str]], bool]
    """Whether a table with these columns has the design."""
    check: Callable[[Sheet], None]
    """Flags what is wrong, and adds its columns to the checked ones."""
    column_faults: Callable[[list[str]], list[str]] = lambda _: []
    """A sentence on each column that is lacking or cannot be there."""
    tasks: tuple[str, ...] = ()


def lacking(needed: list[str], names: list[str]) -> list[str]:
    """A sentence on each needed column that is not among the names."""
    others = [name for name in names if name not in needed and not NUMBERED.match(name)]
    faults = []
    for name in needed:
        if name not in names:
            nearest = get_close_matches(name, others, n=1)
            hint = f" Is it {nearest[0]}?" if nearest else ""
            faults.append(f"There is no column {name}.{hint} Add it, or rename its column.")
    return faults


def coded_labels(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """The distinct labels, with "" for a blank and "7" for 7.0, and each cell's place in them."""
    codes, distinct = column.array.factorize()
    spelt = [
        str(int(each)) if isinstance(each, float) and each.is_integer() else str(each)
        for each in distinct.tolist()
    ]
    spelt += [""] if (codes < 0).any() else []
    places = {label: place for place, label in enumerate(dict.fromkeys(spelt))}
    return np.array([places[label] for label in spelt], np.int64)[codes], list(places)


def as_labels(column: pd.Series) -> pd.api.extensions.ExtensionArray:
    """The column as text, spelt as by `coded_labels`."""
    if column.dtype == "str" and not column.hasnans:
        return column.array
    codes, labels = coded_labels(column)
    return pd.Series(labels, dtype=str).array.take(codes)


def whole(values: Floats) -> np.ndarray:
    return np.nan_to_num(values).clip(-MAX_SLOTS, MAX_SLOTS).astype(np.int64)


def _as_numbers(column: pd.Series, name: str, problems: Problems) -> Floats:
    if is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        wrong = np.isinf(values)
    else:
        cells = column.astype(object)
        values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        wrong = ~np.isfinite(values) & (cells.notna() & (cells != "")).to_numpy()
    problems.flag(wrong, name, NOT_A_NUMBER)
    return np.where(wrong, np.nan, values) if wrong.any() else values
