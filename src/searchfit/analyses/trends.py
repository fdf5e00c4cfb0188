"""Words and tables for what condition and set size do to a measure, such as accuracy."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.documents import prose
from searchfit.documents.parts import Cell, Columns, Line, Table, fixed, tabulated
from searchfit.documents.prose import NO_BREAK, SIGNIFICANCE, Row, equals

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results

ALL = "All"
"""What a table calls the conditions taken together."""

_TRENDS = {
    "falls": "fell with set size",
    "rises": "rose with set size",
    "mixed": "varied unevenly with set size",
}
_NO_TREND = "did not change significantly with set size"
_NO_DIFFERENCE = "did not differ significantly between the conditions"


def f_test(test: Row) -> str:
    ratio = equals(f"𝐹({test['df1']},{NO_BREAK}{test['df2']})", prose.number(test["F"], 2))
    return f"{ratio}, {prose.p_equals(test['p'])}"


def t_test(test: Row) -> str:
    df = prose.number(test["df"], 1).removesuffix(".0")
    return f"{equals(f'𝑡({df})', prose.number(test['t'], 2))}, {prose.p_equals(test['p'])}"


def anova_table(
    name: str, title: str, tests: pd.DataFrame, stubs: Columns, heading: Cell, remark: str = ""
) -> Table:
    caption = "The degrees of freedom are uncorrected; 𝑝 is corrected by the Greenhouse–Geisser ε."
    values: Columns = {
        "df": lambda row: f"{prose.number(row['df1'])},{NO_BREAK}{prose.number(row['df2'])}",
        "𝐹": fixed("F", 2),
        "ε": fixed("epsilon", 2),
        "𝑝": lambda row: prose.probability(row["p"]),
        "Partial η²": fixed("partial_eta_squared", 2),
    }
    caption = prose.sentences(caption, remark)
    return tabulated(name, title, caption, tests, stubs=stubs, values=values, heading=heading)


def trend(test: Row) -> str:
    return _TRENDS[test["direction"]] if test["p"] < SIGNIFICANCE else _NO_TREND


@dataclass(frozen=True)
class Measure:
    name: str
    """In the tables `means` and `anovas`."""
    words: str
    unit: str = ""
    more: str = "higher"
    model: str = ""
    """Only for a parameter, whose logarithms were averaged and tested."""

    def paragraph(self, results: Results) -> str:
        """On one task of one experiment: the conditions first, if there are any."""
        conditions = self._conditions(results)
        subject = "it" if conditions else self.words
        if self._pools(results):
            sizes = [self._set_size(results, subject, pooled=True), self._interaction(results)]
            return prose.sentences(conditions, *map(prose.capitalised, sizes))
        labels = dict.fromkeys(row["condition"] for row in self._rows(results, "means"))
        sizes = []
        for label in labels:
            opening = f"in {places.name({'condition': label})}, " if len(labels) > 1 else ""
            sizes.append(opening + self._set_size(results.about(condition=label), subject))
            subject = "it"
        return prose.sentences(conditions, *map(prose.capitalised, sizes))

    def headline(self, results: Results) -> str:
        """On the whole study, the conditions first. It has figures only in want of tests."""
        table = "fits" if self.model else "curves"
        passages = list(results.passages(table))
        parts = [part for _, part in passages]
        by_condition = self._rows(results, "anovas", "condition", pooled=True)
        if not by_condition and not self._rows(results, "anovas"):
            heading, text = passages[0][0], self.paragraph(parts[0])
            return f"{heading}: {text[0].lower()}{text[1:]}" if heading and text else text
        differences: dict[str, list[Row]] = {}
        for test in sorted(by_condition, key=lambda test: test["p"] >= SIGNIFICANCE):
            part = results.about(experiment=test["experiment"], task=test["task"])
            differences.setdefault(self._difference(part, test), []).append(test)
        trends: dict[str, list[Row]] = {words: [] for words in [*_TRENDS.values(), _NO_TREND]}
        for part in parts:
            for test in self.set_size_tests(part):
                # A test over all conditions speaks for each of them.
                conditions = set(part.table(table)["condition"]) if self._pools(part) else ()
                own: list[Row] = [{**test, "condition": label} for label in conditions]
                trends[trend(test)] += own or [test]
        found = []
        if differences:
            found.append(results.places(["experiment", "task"], table).findings(differences))
        if any(trends.values()):
            keys = ["experiment", "task", "condition"]
            if all(map(self._pools, parts)):
                keys.remove("condition")
            found.append(results.places(keys, table).findings(trends))
        subjects = [prose.capitalised(self.words), "It"]
        return prose.sentences(*(f"{it} {did}." for it, did in zip(subjects, found, strict=False)))

    def set_size_tests(self, results: Results) -> list[Row]:
        """One over all conditions if they have the same set sizes, and otherwise one for each."""
        return self._rows(results, "anovas", pooled=self._pools(results))

    def cells(self, results: Results, sizes: list[int]) -> dict[str | None, Line]:
        """The means at each of these set sizes and over them: by condition, and None for all."""
        overall = {row["level"]: row for row in self._rows(results, "means", "condition", True)}
        groups: dict[str | None, dict[int, Row]] = {}
        for row in self._rows(results, "means"):
            groups.setdefault(row["condition"], {})[int(row["level"])] = row
        if self._pools(results):
            pooled = self._rows(results, "means", pooled=True)
            groups[None] = {int(row["level"]): row for row in pooled}
        return {
            label: [
                *(self._cell(means[size]) if size in means else "" for size in sizes),
                self._cell(overall[label]) if label in overall and len(sizes) > 1 else "",
            ]
            for label, means in groups.items()
        }

    def _rows(
        self, results: Results, table: str, effect: str = "set_size", pooled: bool = False
    ) -> list[Row]:
        """Those of the analyses within each condition or, if `pooled`, of that over conditions."""
        rows = results.rows(table, measure=self.name, model=self.model, effect=effect)
        return [row for row in rows if (row["factors"] != "set_size") == pooled]

    def _pools(self, results: Results) -> bool:
        """Whether there are conditions, with the same set sizes."""
        shared = {row["level"] for row in self._rows(results, "means", pooled=True)}
        return bool(shared) and shared == {row["level"] for row in self._rows(results, "means")}

    def _mean(self, row: Row) -> str:
        return prose.rounded(math.exp(row["mean"])) if self.model else prose.number(row["mean"], 2)

    def _cell(self, row: Row) -> str:
        if math.isnan(row["sem"]):
            return self._mean(row)
        error = prose.number(row["sem"], 2)
        return self._mean(row) + NO_BREAK + (f"({error})" if self.model else f"±{NO_BREAK}{error}")

    def _amount(self, row: Row) -> str:
        return self._mean(row) + (NO_BREAK + self.unit if self.unit else "")

    def _ranked(self, results: Results) -> list[Row]:
        return sorted(self._rows(results, "means", "condition", True), key=lambda row: row["mean"])

    def _difference(self, results: Results, test: Row) -> str:
        if test["p"] >= SIGNIFICANCE:
            return _NO_DIFFERENCE
        lowest, *between, highest = (row["level"] for row in self._ranked(results))
        if between:
            return "depended on the condition"
        higher = places.name({"condition": highest})
        return f"was {self.more} in {higher} than in {places.condition(lowest)}"

    def _conditions(self, results: Results) -> str:
        ranked = self._ranked(results)
        if len(ranked) < 2:
            return ""
        low, high = (
            f"{self._amount(row)} in {places.condition(row['level'])}"
            for row in (ranked[0], ranked[-1])
        )
        amounts = f"{high} and {low}" if len(ranked) == 2 else f"from {low} to {high}"
        verb = "was" if len(ranked) == 2 else "ranged"
        words = f"{verb} {amounts}, a difference that could not be tested"
        for test in self._rows(results, "anovas", "condition", pooled=True):
            if test["p"] < SIGNIFICANCE and len(ranked) == 2:
                amounts = f"{self._amount(ranked[1])} against {self._amount(ranked[0])}"
            words = f"{self._difference(results, test)} ({amounts}; {f_test(test)})"
        opening = "" if self._pools(results) else "at the set sizes that the conditions share, "
        return prose.capitalised(f"{opening}{self.words} {words}.")

    def _set_size(self, results: Results, subject: str, pooled: bool = False) -> str:
        means = self._rows(results, "means", pooled=pooled)
        if len(means) == 1 and pooled:
            return ""
        tests = self._rows(results, "anovas", pooled=pooled)
        words = trend(tests[0]) if tests else ""
        if words == _TRENDS["mixed"]:
            means.sort(key=lambda row: row["mean"])
        first, last = (
            f"{self._amount(row)} at {equals('𝑁', row['level'])}" for row in (means[0], means[-1])
        )
        if not tests:
            return f"{subject} was {prose.listed(dict.fromkeys([first, last]))}."
        if words == _NO_TREND:
            return f"{subject} {words} ({first} and {last}; {f_test(tests[0])})."
        return f"{subject} {words}, from {first} to {last} ({f_test(tests[0])})."

    def _interaction(self, results: Results) -> str:
        for test in self._rows(results, "anovas", "interaction", pooled=True):
            if test["p"] < SIGNIFICANCE:
                return f"The effect of set size depended on the condition ({f_test(test)})."
            return "Set size and condition did not interact significantly."
        return ""
