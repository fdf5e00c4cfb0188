"""The trial table: the columns that every study has, and the designs that add theirs."""

from typing import Any

import numpy as np
import pandas as pd

from searchfit.errors import InputError
from searchfit.trials.alike import DESIGN, ONE_VALUE
from searchfit.trials.categories import CATEGORIES
from searchfit.trials.deadlines import DEADLINE
from searchfit.trials.features import LINEAR
from searchfit.trials.itemless import ITEMLESS, completed, is_itemless
from searchfit.trials.items import CLUSTERED, IN_DEGREES, ITEMS, OPTIONS, PERIOD
from searchfit.trials.names import LABELS
from searchfit.trials.problems import Problems, listed, refuse
from searchfit.trials.sheet import Piece, Sheet, coded_labels, lacking, whole
from searchfit.trials.sheet import as_labels as as_labels

UNITS: tuple[Piece, ...] = (LINEAR,)
"""What the values mean, which must be known before they are compared."""
DISPLAYS: tuple[Piece, ...] = (ONE_VALUE, ITEMS, ITEMLESS)
"""Ways to describe a display, each of which gives `set_size`. The first that applies is taken."""
ADDITIONS: tuple[Piece, ...] = (
    DESIGN,
    CATEGORIES,
    CLUSTERED,
    IN_DEGREES,
    OPTIONS,
    PERIOD,
    DEADLINE,
)
"""Every one that applies is taken."""

# An answer may come a little before the display, but not this many seconds.
_EARLIEST_S = -9
_BINARY_RESPONSES = {
    "detection": "detection response. Write 1 for present and 0 for absent",
    "categorization": "category. Write 1 for above the reference and 0 for below",
}


def check_trials(trials: pd.DataFrame, *, responses: bool = True) -> pd.DataFrame:
    """Check a DataFrame of trials, and fill in what its columns imply.

    Labels become text ("" for a column that is absent), and `set_size`, `target_present` and
    `target_location` are filled in where the other columns imply them. So are the items, from
    `distractor_deg`, and what can be told of the design: `told_from_trials` names that.
    Row order, the index and unknown columns are kept. This refuses what is impossible. What is
    possible but almost surely miscoded is refused by `fit`.

    Args:
        trials: One row per trial, with the columns of the trial table.
        responses: False for displays that await an answer. Any `response` is then left out.

    Returns:
        The same rows as a checked trial table.

    Raises:
        InputError: With the row, column, value and remedy of everything that is wrong.

    Examples:
        >>> import searchfit as sf
        >>> import pandas as pd
        >>> trial = {"task": "localization", "target_deg": 30, "response": 2}
        >>> table = sf.check_trials(pd.DataFrame([trial | {"stim_1_deg": -45, "stim_2_deg": 30}]))
        >>> table[["set_size", "target_present", "target_location"]]
           set_size  target_present  target_location
        0         2               1              2.0
    """
    if not isinstance(trials, pd.DataFrame):
        raise InputError(
            f"The trials must be a DataFrame, not a {type(trials).__name__}. "
            "Read files with searchfit.read_trials."
        )
    problems = Problems(trials.index)
    checked = examine(trials, problems, responses=responses)
    refuse(problems.messages)
    return checked


def examine(trials: pd.DataFrame, problems: Problems, *, responses: bool = True) -> pd.DataFrame:
    """As `check_trials`, but add to `problems`. The result is sound only if there are none."""
    if is_itemless(trials.columns):
        trials = completed(trials, problems)
        if not responses:
            trials = trials.drop(columns=["response", "correct"], errors="ignore")
    names = [str(name) for name in trials.columns.tolist()]
    faults = missing_columns(names, responses=responses)
    if not faults and trials.empty:
        faults = ["There are no trials. Check the selection: labels are text, as in '1'."]
    for fault in faults:
        problems.add(fault)
    if faults:
        return trials

    given: dict[Any, pd.Series] = dict(trials.items())
    if not responses:
        given.pop("response", None)
    problems.cells = given | problems.cells
    sheet, display = Sheet(given, problems), _display(names)
    additions = [piece for piece in ADDITIONS if piece.applies(names)]
    _check_labels(sheet, [task for piece in (display, *additions) for task in piece.tasks])
    for piece in (*(piece for piece in UNITS if piece.applies(names)), display):
        piece.check(sheet)
    if responses:
        _check_responses(sheet)
    if "rt_s" in given:
        _check_times(sheet)
    sheet.checked |= {name: given[name].array for name in ("session", "block") if name in given}
    for piece in additions:
        piece.check(sheet)
    others = {name: column.array for name, column in given.items() if name not in sheet.checked}
    return pd.DataFrame(sheet.checked | others, index=trials.index)


def missing_columns(names: list[str], *, responses: bool = True) -> list[str]:
    """A sentence for each way in which these columns cannot make a trial table."""
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        return [f"Two columns are named {twice}. Rename or remove one."]
    needed = ["task", "response"] if responses else ["task"]
    return lacking(needed, names) + _display(names).column_faults(names)


def is_simulated(trials: pd.DataFrame) -> bool:
    """Whether a column `simulated` marks the trials as simulated. It must mark all or none."""
    if "simulated" not in trials:
        return False
    codes, labels = coded_labels(trials["simulated"])
    marked = np.array([label.lower() in ("1", "1.0", "true") for label in labels], bool)[codes]
    if marked.any() and not marked.all():
        subjects = listed(trials["subject"][marked].unique().tolist(), most=20)
        raise InputError(
            f"Simulated trials (subjects {subjects}) are mixed with others. Take the file that "
            "has a column `simulated` out of this study."
        )
    return bool(marked.all())


def _display(names: list[str]) -> Piece:
    return next((piece for piece in DISPLAYS if piece.applies(names)), ITEMS)


def _check_labels(sheet: Sheet, tasks: list[str]) -> None:
    for name in (*LABELS, "task"):
        sheet.checked[name] = as_labels(sheet.given[name]) if name in sheet.given else ""
    unnamed = np.asarray(sheet.checked["subject"] == "")
    if not unnamed.all():
        sheet.problems.flag(unnamed, "subject", "names no subject. Fill it in on every row.")
    sheet.problems.flag(
        ~sheet.of_task(*tasks),
        "task",
        f"is not a task. Write {' or '.join(tasks)}, or translate it under `values`.",
    )


def _check_responses(sheet: Sheet) -> None:
    response = sheet.numbers("response")
    sheet.problems.flag(
        np.isnan(response),
        "response",
        "is no response. Leave such trials out, as with trials.dropna(subset='response').",
    )
    for task, meant in _BINARY_RESPONSES.items():
        remedy = f"is not a {meant}, or translate the codes under `values`."
        wrong = sheet.of_task(task) & (response != 0) & (response != 1)
        sheet.problems.flag(wrong, "response", remedy)
    sheet.checked["response"] = whole(response)


def _check_times(sheet: Sheet) -> None:
    seconds, problems = sheet.numbers("rt_s"), sheet.problems
    problems.flag(
        (seconds <= _EARLIEST_S) | ((seconds < 0) & (seconds % 1 == 0)),
        "rt_s",
        "is negative. If it stands for no value, leave the cell blank or list it under `missing`.",
    )
    slow = seconds > 60
    for part in problems.parts:
        slow[part] &= slow[part].sum() >= max(3, (seconds[part] >= 0).sum() / 2)
    remedy = "looks like milliseconds. Convert to seconds, or set `rt_unit: ms`."
    problems.flag(slow, "rt_s", remedy)
    sheet.checked["rt_s"] = seconds
