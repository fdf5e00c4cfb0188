"""Analyses of variance of accuracy and time, by the columns that a study's formulas name."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.linalg import helmert

from searchfit.geometry import Floats, correct_responses, has_right_answer
from searchfit.observer.effects import named_columns, parsed
from searchfit.observer.formulas import Factor
from searchfit.observer.within import pools_conditions, properties_of
from searchfit.stats.keys import CASE, labelled_like
from searchfit.stats.linear import contrasts, f_test, is_estimable
from searchfit.trials.table import as_labels

PERSON = ["experiment", "subject"]
TIMES = " × "
_TESTS = [
    *(*CASE, "measure", "effect", "kind", "n_subjects", "n_left_out", "F", "df1", "df2"),
    *("epsilon", "p", "p_uncorrected", "partial_eta_squared", "problem"),
]
_MEANS = [
    *CASE,
    "measure",
    "within",
    "cell",
    "between",
    "between_group",
    "n_subjects",
    "mean",
    "sem",
]


def by_case(
    table: pd.DataFrame, trials: pd.DataFrame, columns: Collection[str]
) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    """The trials or fits of each set of subjects in which effects are tested, with its labels.

    Conditions stay apart only where each subject has a fit of their own in several.
    """
    keys = table[CASE]
    if "experiment" in columns:
        keys = keys.assign(experiment="")
    if pools_conditions(trials, columns) or properties_of(trials, ["condition"]):
        keys = keys.assign(condition="")
    for labels, own in table.groupby([keys[name] for name in CASE], sort=False):
        yield dict(zip(CASE, map(str, labels), strict=True)), own


def is_category(factor: Factor, trials: pd.DataFrame) -> bool:
    """Whether an analysis of variance compares the column's values as levels."""
    column = trials[factor.column]
    is_declared = factor.function == "C" or factor.column == "set_size"
    return is_declared or not is_numeric_dtype(column) or column.nunique() == 2


def kind_of(within: Collection[object], between: Collection[object]) -> str:
    if within and between:
        return "interaction"
    return "within" if within else "between"


def mixed_anovas(trials: pd.DataFrame, formulas: Sequence[str]) -> dict[str, pd.DataFrame]:
    """The tests, with Type III sums of squares, and the means of the cells that they compare."""
    tests, means = [], []
    for case, own in by_case(trials, trials, named_columns(formulas)):
        layout = _Layout(own, formulas)
        if not (layout.within or layout.between):
            continue
        for measure, (values, summary) in _measures(own).items():
            cells = layout.cells(values, summary)
            complete = cells.dropna()
            labels = {**case, "measure": measure, "n_left_out": len(cells) - len(complete)}
            tests += [labels | test for test in layout.tests(complete)]
            means += [labels | mean for mean in layout.means(complete)]
    return {
        "effect_anovas": labelled_like(pd.DataFrame(tests, columns=_TESTS), trials),
        "effect_means": labelled_like(pd.DataFrame(means, columns=_MEANS), trials),
    }


def _measures(trials: pd.DataFrame) -> dict[str, tuple[pd.Series, str]]:
    """Each trial's value, and how a cell sums them up."""
    correct = (trials["response"] == correct_responses(trials)).astype(float)
    correct = correct.where(has_right_answer(trials))
    measures = {"accuracy": (correct, "mean")}
    if (trials["task"] == "detection").all():
        present = trials["target_present"] == 1
        measures["hit_rate"] = (correct.where(present), "mean")
        measures["false_alarm_rate"] = (1 - correct.mask(present), "mean")
    if "rt_s" in trials and trials["rt_s"].notna().any():
        measures["median_rt"] = (trials["rt_s"], "median")
    return measures


class _Layout:
    """The factors of one case. A number that differs from trial to trial is none."""

    def __init__(self, trials: pd.DataFrame, formulas: Sequence[str]) -> None:
        self._trials = trials
        terms = [term for formula in parsed(formulas) for term in formula.terms]
        factors = {e.column: e for term in terms for e in term if trials[e.column].nunique() > 1}
        self._factors = factors
        self._levels = {
            name: list(as_labels(trials[name].dropna().drop_duplicates().sort_values()))
            for name, factor in factors.items()
            if is_category(factor, trials)
        }
        properties = properties_of(trials, factors)
        self.within = [name for name in self._levels if name not in properties]
        named = ([e.column for e in term if e.column in properties] for term in terms)
        distinct = {frozenset(part): part for own in named for part in _subsets(own) if part}
        self.between = sorted(distinct.values(), key=len)
        self._people = trials.groupby(PERSON)[sorted(properties) or ["task"]].first()

    def cells(self, values: pd.Series, summary: str) -> pd.DataFrame:
        """Subjects × cells, with the last factor changing fastest."""
        cell = np.zeros(len(values), int)
        for name in self.within:
            level = pd.Index(self._levels[name]).get_indexer(as_labels(self._trials[name]))
            cell = np.where((level < 0) | (cell < 0), -1, cell * len(self._levels[name]) + level)
        by = [*(self._trials[name] for name in PERSON), pd.Series(cell, values.index)]
        table = values.groupby(by).agg(summary).unstack()
        return table.reindex(columns=range(len(self._cell_names)))

    @property
    def _cell_names(self) -> list[str]:
        return [", ".join(cell) for cell in product(*map(self._levels.__getitem__, self.within))]

    def tests(self, cells: pd.DataFrame) -> Iterator[dict]:
        people = self._people.loc[cells.index]
        blocks = {term: self._coded(term, people) for term in [(), *self.between] if len(people)}
        design = np.hstack([np.empty((len(people), 0)), *blocks.values()])
        if not (blocks and is_estimable(design)):
            yield {"effect": "", "problem": "Too few subjects have trials in every cell."}
            return
        ends = np.cumsum([block.shape[1] for block in blocks.values()])
        for within, (place, between) in product(_subsets(self.within), enumerate(blocks)):
            if not (within or between):
                continue
            counts = [len(self._levels[name]) for name in self.within]
            rotation = contrasts(counts, [name in within for name in self.within])
            columns = range(ends[place] - blocks[between].shape[1], ends[place])
            test = f_test(cells.to_numpy() @ rotation.T, design, columns)
            labels = {"effect": TIMES.join([*within, *between]), "kind": kind_of(within, between)}
            problem = "" if test else "The effect is identical in all subjects."
            yield {**labels, **(test or {}), "problem": problem}

    def _coded(self, term: Iterable[str], people: pd.DataFrame) -> Floats:
        """Categories sum to zero and numbers are centred, so each effect averages over the rest."""
        block = np.ones((len(people), 1))
        for name in term:
            if name in self._levels:
                level = pd.Index(self._levels[name]).get_indexer(as_labels(people[name]))
                own = helmert(len(self._levels[name])).T[level]
            else:
                own = people[[name]].to_numpy(dtype=float)
                own = np.log(own) if self._factors[name].function == "log" else own
                own = own - own.mean()
            block = (block[:, :, None] * own[:, None, :]).reshape(len(people), -1)
        return block

    def means(self, cells: pd.DataFrame) -> Iterator[dict]:
        names = [name for name, *others in self.between if not others and name in self._levels]
        people = self._people.loc[cells.index]
        groups = [
            ", ".join(own) for own in zip(*(as_labels(people[n]) for n in names), strict=True)
        ]
        factors = {"within": TIMES.join(self.within), "between": TIMES.join(names)}
        for group, own in cells.groupby(np.array(groups or [""] * len(cells))):
            for cell, (_, values) in zip(self._cell_names, own.items(), strict=True):
                summary = {"n_subjects": len(own), "mean": values.mean(), "sem": values.sem()}
                yield {**factors, "cell": cell, "between_group": group, **summary}


def _subsets(names: Sequence[str]) -> list[tuple[str, ...]]:
    return [part for size in range(len(names) + 1) for part in combinations(names, size)]
