"""Words for the parts of a study in which something holds.

A place is a task, a condition, an experiment, the target's presence, or any combination of those.
"""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from searchfit.documents.prose import NO_BREAK, Row, capitalised, listed, sentences, series
from searchfit.figures.names import TASKS

if TYPE_CHECKING:
    import pandas as pd

Place = tuple[str, ...]


def condition(label: str) -> str:
    return f"“{label}”" if label else "the unnamed one"


def name(labels: Row) -> str:
    """Such as "detection in the “memory” condition of Experiment 2"."""
    within = []
    if "condition" in labels:
        label = labels["condition"]
        within.append(f"the {condition(label) if label else 'unnamed'} condition")
    if "experiment" in labels:
        label = labels["experiment"]
        within.append(f"Experiment{NO_BREAK}{label}" if label else "the unnamed experiment")
    task = labels.get("task", "")
    parts = ["the joint fits" if task == "joint" else task, " of ".join(within)]
    place = " in ".join(filter(None, parts))
    if "target" in labels:
        return sentences(f"target-{labels['target']} trials", place and f"of {place}")
    return place


def heading(row: Row, *more: str) -> str:
    """Such as "Experiment 1, detection"."""
    experiment = f"Experiment {row['experiment']}" if row.get("experiment") else ""
    words = [experiment, TASKS.get(row.get("task", ""), "").lower(), *more]
    return capitalised(", ".join(filter(None, words)))


class Places:
    """All the places that a statement could be about, from a table with a column per label."""

    def __init__(self, labels: "pd.DataFrame") -> None:
        self._keys: list[str] = list(labels.columns)
        self._places: list[Place] = list(dict.fromkeys(labels.itertuples(index=False, name=None)))
        self._counts = [len(set(labels)) for labels in zip(*self._places, strict=True)]
        self._varying = [i for i, count in enumerate(self._counts) if count > 1]

    def where(self, rows: Collection[Row]) -> str:
        """Such as " in both tasks" or " in Experiment 2". With only one place it is empty.

        What takes more than a breath to say is left to the tables.
        """
        chosen = self._of(rows)
        rest = set(self._places) - chosen
        if not rest:
            return self._everywhere()
        inside, outside = self._names(chosen), self._names(rest)
        if len(inside) > len(outside) == 1:
            return f" everywhere but in {name(outside[0])}"
        keys = {key for labels in inside for key in labels}
        if len(inside) == 1 or (len(inside) == 2 and sum(map(len, inside)) <= 3):
            return " " + listed(f"in {name(labels)}" for labels in inside)
        if keys == {"experiment"} and all(labels["experiment"] for labels in inside):
            return f" in Experiments {listed(labels['experiment'] for labels in inside)}"
        return f" in {'most' if len(chosen) > len(rest) else 'parts'} of the study"

    def findings(self, found: Mapping[str, Collection[Row]]) -> str:
        """Each clause with where it holds."""
        found = {clause: rows for clause, rows in found.items() if rows}
        clauses = [clause + self.where(rows) for clause, rows in found.items()]
        *others, last = found
        covered = self._of([row for rows in found.values() for row in rows])
        if others and covered.issuperset(self._places):
            if len(others) == 1 and self.where(found[others[0]]).startswith(" everywhere"):
                clauses[-1] = f"{last} there"
            elif len(self._names(self._of(found[last]))) > 1:
                clauses[-1] = f"{last} elsewhere"
        return series(clauses)

    def _of(self, rows: Collection[Row]) -> set[Place]:
        return {tuple(row[key] for key in self._keys) for row in rows}

    def _everywhere(self) -> str:
        if len(self._varying) == 1 and self._counts[self._varying[0]] == 2:
            key = self._keys[self._varying[0]]
            return " with and without a target" if key == "target" else f" in both {key}s"
        return " throughout" if self._varying else ""

    def _names(self, chosen: set[Place]) -> list[dict[str, str]]:
        """The chosen places by few labels: a task that is chosen throughout is named once."""
        names, unnamed = [], set(chosen)
        for count in range(1, len(self._varying) + 1):
            for positions in combinations(self._varying, count):
                groups: dict[Place, set[Place]] = {}
                for place in self._places:
                    groups.setdefault(tuple(place[i] for i in positions), set()).add(place)
                for labels, group in groups.items():
                    if group <= chosen and group & unnamed:
                        keys = (self._keys[i] for i in positions)
                        names.append(dict(zip(keys, labels, strict=True)))
                        unnamed -= group
        return names
