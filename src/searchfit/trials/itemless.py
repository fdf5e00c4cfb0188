"""Displays that are known only by their set size, as in most studies of response times."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from searchfit.trials.findings import Finding
from searchfit.trials.problems import Problems
from searchfit.trials.sheet import Piece, Sheet, lacking

MAX_UNLISTED_SET_SIZE = 100_000
OR_ITEMS = "Trials without times need their items, as target_deg, stim_1_deg and so on."

_OF_ITEMS = re.compile(r"stim_\d+_deg|stimuli|target_deg|distractor_deg")
_NAME_OF_PRESENCE = re.compile(r"(?i)pres(en[tc]e?)?(?![a-z])|absen|^(has_?)?targ(et)?$|^t[pa]$")
_YES_OR_NO = re.compile(r"(?i)[01](\.0)?|true|false|y(es)?|no?|[pa]")
_WORDS_OF_PRESENCE = re.compile(r"(?i)absent|no.?target")


def is_itemless(names: Collection[object] | pd.Index) -> bool:
    """Whether a table with these columns gives its displays' sizes and nothing of their items."""
    return not any(map(_OF_ITEMS.fullmatch, map(str, names))) and "set_size" in names


def is_found_only(trials: pd.DataFrame) -> bool:
    """Whether every display of a checked table has a target, so that 0 is an error."""
    return is_itemless(trials.columns) and bool(trials["target_present"].all())


def unread_presence(trials: pd.DataFrame) -> Iterator[Finding]:
    """A column that seems to tell of absent targets, where every trial was read as having one."""
    for name in trials.columns:
        values = [str(value) for value in trials[name].dropna().unique()[:3]]
        named = _NAME_OF_PRESENCE.search(str(name)) and any(map(_YES_OR_NO.fullmatch, values))
        if len(values) == 2 and (named or any(map(_WORDS_OF_PRESENCE.search, values))):
            yield Finding(
                "presence",
                f"Every trial is read as having a target, but the column `{name}` holds "
                f"{values[0]} and {values[1]}.",
                "If it says whether there is one, name it under `columns: target_present`.",
            )


def completed(trials: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """With the task, and with the target and the response where `correct` stands for them."""
    trials = trials if "task" in trials else trials.assign(task="detection")
    if list(trials.columns).count("correct") != 1 or not trials.columns.is_unique:
        return trials
    trials = trials if "target_present" in trials else trials.assign(target_present=1)
    present, correct = (
        pd.to_numeric(trials[name], errors="coerce").astype(float)
        for name in ("target_present", "correct")
    )
    # Where there is always a target, keys tell something else, such as which way it faces.
    if "response" in trials and not ((present == 1).all() and correct.isin([0, 1]).all()):
        return trials
    problems.cells.setdefault("response", trials["correct"])
    return trials.drop(columns="correct").assign(response=correct.where(present != 0, 1 - correct))


def _column_faults(names: list[str]) -> list[str]:
    untimed = lacking(["rt_s"], names) if "response" in names else []
    return lacking(["target_present"], names) + [f"{fault} {OR_ITEMS}" for fault in untimed]


def _check_itemless(sheet: Sheet) -> None:
    sizes, present = sheet.numbers("set_size"), sheet.numbers("target_present")
    problems = sheet.problems
    problems.flag(
        ~(sizes >= 1) | (sizes % 1 > 0),
        "set_size",
        "is not a number of items. Write a whole number from 1, counting any target.",
    )
    too_many = f"is more than {MAX_UNLISTED_SET_SIZE:,} items, which is the limit."
    problems.flag(sizes > MAX_UNLISTED_SET_SIZE, "set_size", too_many)
    problems.flag((present != 0) & (present != 1), "target_present", "must be 0 or 1.")
    if "response" in sheet.given and np.isnan(sheet.numbers("rt_s")).all():
        problems.add("No trial has a response time. Check the column of times, and `missing`.")
    sheet.checked["set_size"] = np.nan_to_num(sizes).clip(0, MAX_UNLISTED_SET_SIZE).astype(np.int64)
    sheet.checked["target_present"] = (present == 1).astype(np.int64)


ITEMLESS = Piece(
    applies=is_itemless,
    check=_check_itemless,
    column_faults=_column_faults,
    tasks=("detection",),
)
