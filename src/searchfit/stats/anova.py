"""Analyses of variance by set size and condition, with the Greenhouse-Geisser correction."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from searchfit.stats.keys import DATASET
from searchfit.stats.left_out import LeftOut
from searchfit.stats.limits import MIXED, ONE_WAY, TWO_WAY
from searchfit.stats.linear import contrasts, f_test
from searchfit.stats.parameters import fitted_parameters

KEYS = ["experiment", "task", "condition", "model", "measure"]
COLUMNS = [
    *(*KEYS, "factors", "effect", "n_subjects", "F", "df1", "df2", "epsilon", "p"),
    *("p_uncorrected", "partial_eta_squared", "direction"),
]
_INPUT = [*KEYS, "subject", "set_size", "value"]
_EFFECTS = {"set_size": (False, True), "condition": (True, False), "interaction": (True, True)}
_MEASURE_NAMES = {
    "hit_rate": "hit rate",
    "false_alarm_rate": "false-alarm rate",
    "median_rt": "median response time",
    "log_J": "mean precision",
}


def behaviour_by_set_size(curves: pd.DataFrame) -> pd.DataFrame:
    """The input of `anovas` for the rates and response times in a table of curves."""
    rows = curves[curves["binned_by"] == "set_size"].assign(model="")
    return rows[_INPUT]


def precision_by_set_size(fits: pd.DataFrame) -> pd.DataFrame:
    """The input of `anovas` for the log mean precisions, in models that fit one per set size."""
    rows = [
        (experiment, task, condition, model, "log_J", subject, each.set_size, np.log(value))
        for (model, task), own in fits.groupby(["model", "task"], sort=False)
        for each in fitted_parameters(own)
        if each.family == "J" and each.set_size
        for experiment, subject, condition, value in own[[*DATASET, each.name]].dropna().to_numpy()
    ]
    return pd.DataFrame(rows, columns=_INPUT).astype({"set_size": int, "value": float})


def anovas(values: pd.DataFrame) -> tuple[pd.DataFrame, list[LeftOut]]:
    """Test each measure by set size within conditions, and by set size and condition together.

    `values` has the columns of `KEYS`, and `subject`, `set_size` and `value`.
    """
    items = [item for layout in _layouts(values) for item in _anova(layout)]
    rows = [item for item in items if isinstance(item, dict)]
    return pd.DataFrame(rows, columns=COLUMNS), [i for i in items if isinstance(i, LeftOut)]


def marginal_means(values: pd.DataFrame) -> pd.DataFrame:
    """The mean at each level of each main effect of `anovas`, with its standard error.

    They rest on the subjects and set sizes of the test, so that the two cannot disagree. Where
    there are too few subjects for a test, they rest on all.
    """
    rows = []
    for layout in _layouts(values):
        cells = layout.cells
        if layout.is_testable:
            cells = np.where(layout.complete[:, :, None], cells, np.nan)
        levels = [("set_size", size, cells[:, :, [k]]) for k, size in enumerate(layout.sizes)]
        if layout.labels["factors"] != ONE_WAY and len(layout.sizes):
            levels += [("condition", name, cells[[k]]) for k, name in enumerate(layout.conditions)]
        for effect, level, own in levels:
            subjects = pd.Series(np.nanmean(own[:, np.isfinite(own).any((0, 2))], axis=(0, 2)))
            # Groups count equally whatever their size, as they do in the test.
            mean = np.nanmean(own, axis=(1, 2)).mean()
            summary = {"n_subjects": len(subjects), "mean": mean, "sem": subjects.sem()}
            rows.append({**layout.labels, "effect": effect, "level": str(level), **summary})
    columns = [*KEYS, "factors", "effect", "level", "n_subjects", "mean", "sem"]
    return pd.DataFrame(rows, columns=columns)


class _Layout:
    """The values of one analysis, at the set sizes that every condition has."""

    def __init__(self, labels: dict, values: pd.DataFrame) -> None:
        condition, self.conditions = pd.factorize(values["condition"])
        subject, self.subjects = pd.factorize(values["subject"], sort=True)
        size, sizes = pd.factorize(values["set_size"], sort=True)
        cells = np.full((len(self.conditions), len(self.subjects), len(sizes)), np.nan)
        cells[condition, subject, size] = values["value"]
        known = np.isfinite(cells)
        factors = TWO_WAY if known.any(axis=2).sum(axis=0).max() > 1 else MIXED
        self.labels = labels | {"factors": factors if len(cells) > 1 else ONE_WAY}
        shared = known.any(axis=1).all(axis=0)
        self.sizes = sizes[shared]
        self.cells = cells[:, :, shared]
        """Conditions × subjects × set sizes."""
        self.complete = known[:, :, shared].all(axis=2)
        """Conditions × subjects: whether the subject lacks no value that the test compares."""
        if factors == TWO_WAY:
            self.complete &= self.complete.all(axis=0)
        counts = self.complete.sum(axis=1)
        self.is_testable = counts.min() > 0 and counts.max() > 1


def _layouts(values: pd.DataFrame) -> Iterator[_Layout]:
    values = values.dropna(subset="value")
    for labels, own in values.groupby(KEYS, sort=False):
        yield _Layout(dict(zip(KEYS, labels, strict=True)), own)
    across = [key for key in KEYS if key != "condition"]
    for labels, own in values.groupby(across, sort=False):
        if own["condition"].nunique() > 1:
            yield _Layout(dict(zip(across, labels, strict=True), condition=""), own)


def _anova(layout: _Layout) -> Iterator[dict | LeftOut]:
    labels, factors = layout.labels, layout.labels["factors"]
    measure = _MEASURE_NAMES.get(labels["measure"], labels["measure"])
    by = "set size" if factors == ONE_WAY else "set size and condition"

    def left_out(reason: str, subject: str = "") -> LeftOut:
        place = {key: labels[key] for key in ("experiment", "task", "condition")}
        name = f"ANOVA of {measure} by {by}"
        return LeftOut(analysis=name, subject=subject, reason=reason, **place)

    sizes = list(layout.sizes)
    # With one set size, conditions can still be compared.
    if not sizes or (len(sizes) == 1 and factors == ONE_WAY):
        yield left_out("Only one set size can be tested." if sizes else "No set size is shared.")
        return
    if not layout.is_testable:
        yield left_out(f"Fewer than two subjects have a value at every {by}.")
        return
    has_any = np.isfinite(layout.cells).any(axis=(0, 2))
    for subject in layout.subjects[has_any & ~layout.complete.any(axis=0)]:
        yield left_out(f"This subject lacks a value at some {by}.", subject)

    tables = [cells[whole] for cells, whole in zip(layout.cells, layout.complete, strict=True)]
    means = np.array([table.mean(axis=0) for table in tables])
    steps = np.diff(means.mean(axis=0))
    directions = {
        "set_size": "falls" if (steps < 0).all() else "rises" if (steps > 0).all() else "mixed",
        "condition": layout.conditions[means.mean(axis=1).argmax()],
        "interaction": "",
    }
    # Conditions are cells of one subject's row or, between subjects, groups of rows.
    groups = len(tables) if factors == MIXED else 1
    values = np.vstack(tables) if factors == MIXED else np.hstack(tables)
    design = np.repeat(helmert(groups, full=True).T, list(map(len, tables[:groups])), axis=0)
    for effect, (by_condition, by_size) in _EFFECTS.items():
        between = by_condition and factors == MIXED
        within = by_condition and not between
        rows = contrasts([len(tables) // groups, len(sizes)], [within, by_size])
        if not len(rows):
            continue
        if test := f_test(values @ rows.T, design, range(1, groups) if between else [0]):
            yield {**labels, "effect": effect, **test, "direction": directions[effect]}
        else:
            yield left_out("The effect is identical in all subjects, which leaves no error term.")
