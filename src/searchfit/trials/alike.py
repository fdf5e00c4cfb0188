"""Displays whose distractors all have one value, which is `known` in advance or only `shared`."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from searchfit.geometry import Floats, are_equal, slot_columns
from searchfit.trials.items import ITEMS, first_filled, has_values, slot_values
from searchfit.trials.limits import MAX_SET_SIZE
from searchfit.trials.names import DISTRACTORS, LABELS
from searchfit.trials.problems import Mask
from searchfit.trials.rows import Integers, digests
from searchfit.trials.sheet import Piece, Sheet, lacking

LEAST_DISPLAYS = 20
"""So many displays of alike distractors, without an exception, tell a design."""

_WORD = np.array(DISTRACTORS).dtype
_CELL = (*LABELS, "task")
_GROUPINGS = (("experiment", "condition", "task"), _CELL, (*_CELL, "session"))
_BLOCK = (*_CELL, "session", "block")


def _column_faults(names: list[str]) -> list[str]:
    if slot_columns(names):
        return ITEMS.column_faults(names)
    return lacking(["target_deg", "set_size"], names)


def _check_from_one_value(sheet: Sheet) -> None:
    """Lay out the items of the trials that have none, from slot 1, and check them as any others."""
    bare, problems = np.isnan(slot_values(sheet)).all(axis=1), sheet.problems
    size, target = sheet.numbers("set_size"), sheet.numbers("target_deg")
    value, location = sheet.numbers("distractor_deg"), sheet.numbers("target_location")
    localizing = sheet.of_task("localization")
    marked = sheet.numbers("target_present") == 1
    present = ~sheet.of_task("detection") | marked | ~np.isnan(location)
    slot = np.where(present & np.isnan(location) & ~localizing, 1, location)

    remedy = f"is no set size. Give a whole number from 1 to {MAX_SET_SIZE}."
    problems.flag(bare & ~np.isin(size, np.arange(1, MAX_SET_SIZE + 1)), "set_size", remedy)
    remedy = "is no value. Give the distractors' wherever a display has any."
    problems.flag(bare & np.isnan(value) & (size > present), "distractor_deg", remedy)
    remedy = "is no value. For the odd one out, give the items: distractor_deg leaves it out."
    problems.flag(bare & present & np.isnan(target), "target_deg", remedy)
    remedy = "is no slot from 1 to the set size. Give the target's, or else give the items."
    sized = bare & problems.clean("set_size")
    is_slot = (slot >= 1) & (slot <= size) & (slot % 1 == 0)
    problems.flag(sized & present & ~is_slot, "target_location", remedy)

    sound = sized & problems.clean("distractor_deg", "target_deg", "target_location")
    # One fault is enough for a row: what follows from its empty display is not reported.
    problems.excused = ~problems.clean() | (bare & ~sound)
    laid = bare & np.isin(size, np.arange(1, MAX_SET_SIZE + 1))
    for number in range(1, int(size[laid].max(initial=1)) + 1):
        name, item = f"stim_{number}_deg", np.where(slot == number, target, value)
        problems.cells.setdefault(name, problems.cells["distractor_deg"])
        sheet.put(name, np.where(laid & (number <= size), item, sheet.numbers(name)))
    if "target_location" in sheet.given:
        sheet.put("target_location", np.where(bare, slot, location))
    ITEMS.check(sheet)


class _Distractors:
    """Each trial's distractors, in degrees."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.items = slot_values(sheet)
        slots = np.arange(1, self.items.shape[1] + 1)
        is_target = sheet.checked["target_location"][:, None] == slots
        self.written = first_filled(np.where(is_target, np.nan, self.items))
        others = np.where(is_target, np.nan, sheet.as_degrees(self.items))
        stated = sheet.degrees("distractor_deg")
        self.is_stated = ~np.isnan(stated)
        self.count = (~np.isnan(others)).sum(axis=1)
        self.value = np.where(self.is_stated, stated, first_filled(others))
        self.offset = self.value - sheet.degrees("target_deg")
        self.differ = are_equal(others, self.value[:, None]).sum(axis=1) < self.count

    @cached_property
    def blocks(self) -> Integers:
        return self._sheet.groups(*_BLOCK)

    @cached_property
    def of_block(self) -> Floats:
        """The value that is fixed in the trial's block, or fixed beside its target; else NaN."""
        fixed = []
        for values in (self.value, self.offset):
            valued, first = ~np.isnan(values), np.full(len(values), np.nan)
            blocks, places = np.unique(self.blocks[valued], return_index=True)
            first[blocks] = values[valued][places]
            strays = self.differ | (valued & ~are_equal(values, first[self.blocks]))
            fixed.append(np.where(_sums(self.blocks, strays) == 0, first[self.blocks], np.nan))
        return np.where(np.isnan(fixed[0]), self._sheet.degrees("target_deg") + fixed[1], fixed[0])

    def may_be_alike(self) -> bool:
        """A quick look, which spares most tables the rest."""
        if self.is_stated.any() or (~self.differ & (self.count > 1)).sum() >= LEAST_DISPLAYS:
            return True
        fixed = ~np.isnan(self.value) & ~np.isnan(self.of_block)
        return (fixed & (_sums(self.blocks, fixed) > 1)).sum() >= LEAST_DISPLAYS

    def told(self, untold: Mask) -> np.ndarray:
        """The design of the untold trials, by what holds throughout some group of them."""
        blocks, displays = self.blocks, pd.Series(digests(list(self.items.T)))
        # One display that is shown over and over tells nothing of how displays are made.
        varied = (displays.groupby(blocks).transform("nunique") > 1).to_numpy()
        valued = ~np.isnan(self.value)
        is_loose = valued & np.isnan(self.of_block)
        peers = _sums(blocks, valued)
        repeats = np.where(varied & valued, 1 - 1 / np.maximum(peers, 1), 0)
        weight = np.where(self.is_stated, 2 * LEAST_DISPLAYS, 1) * untold
        alone = (peers == 1) & valued

        known, shared = np.zeros(len(blocks), bool), self.is_stated.copy()
        for groups in (*(self._sheet.groups(*keys) for keys in _GROUPINGS), blocks):
            is_fixed = _sums(groups, untold & is_loose) == 0
            repeated = _sums(groups, weight * repeats) >= LEAST_DISPLAYS
            known |= is_fixed & repeated & (_sums(groups, alone) <= _sums(groups, valued) / 2)
            telling = _sums(groups, weight * ((varied | alone) & (self.count > 1) | self.is_stated))
            shared |= (_sums(groups, untold & self.differ) == 0) & (telling >= LEAST_DISPLAYS)
        return np.where(known, "known", np.where(shared, "shared", "independent"))


def _sums(groups: Integers, values: np.ndarray) -> Floats:
    """For each trial, the sum over its group."""
    return np.bincount(groups, values).astype(float)[groups]


def _declared(sheet: Sheet) -> np.ndarray:
    """The column `distractors`, with "" where it says nothing."""
    if "distractors" not in sheet.given:
        return np.full(len(sheet.problems.rows), "", _WORD)
    codes, labels = sheet.labels("distractors")
    words = [label.strip().casefold() for label in labels]
    if any(words) and all(re.search(r"\d|^(\[\])?$", word) for word in words):
        # A lab's own column, of their number or their values.
        sheet.given["file_distractors"] = sheet.given.pop("distractors")
        return _declared(sheet)
    sheet.problems.flag(
        ~np.isin(words, ["", *DISTRACTORS])[codes],
        "distractors",
        f"is no design. Write {' or '.join(DISTRACTORS)}, translate it under `values`, or ignore "
        "the column with `columns: {distractors: null}`.",
    )
    return np.array(words, _WORD)[codes]


def _check_design(sheet: Sheet) -> None:
    kinds, distractors = _declared(sheet), _Distractors(sheet)
    odd = np.isnan(sheet.numbers("target_deg")) & sheet.problems.clean("target_deg")
    untold = kinds == ""
    if untold.any() and (odd.any() or distractors.may_be_alike()):
        kinds[untold] = distractors.told(untold)[untold]
        kinds[untold & odd & (kinds == "independent")] = "shared"
        sheet.mark_told("distractors", untold & (kinds != "independent"))
    else:
        kinds[untold] = "independent"
    alike = (kinds == "known") | (kinds == "shared")
    if alike.any() or odd.any() or {"distractors", "distractor_deg"} & set(sheet.given):
        sheet.checked["distractors"] = pd.array(kinds, dtype=str)
        _check_alike(sheet, distractors, kinds, odd)


def _check_alike(sheet: Sheet, distractors: _Distractors, kinds: np.ndarray, odd: Mask) -> None:
    problems, size, known = sheet.problems, sheet.checked["set_size"], kinds == "known"
    alike = known | (kinds == "shared")
    differ = distractors.differ & problems.clean("target_deg", "target_present", "target_location")
    remedy = "is not the value of every distractor. Correct it, or leave it blank."
    problems.flag(differ & distractors.is_stated, "distractor_deg", remedy)
    differ &= ~distractors.is_stated
    remedy = "marks no odd item, but the items differ. Check it, or give target_deg."
    problems.flag(
        differ & odd,
        "target_present" if "target_present" in sheet.given else "target_location",
        remedy,
    )
    remedy = "says that the distractors are alike, but they differ. Write independent."
    problems.flag(differ & alike & ~odd, "distractors", remedy)
    remedy = "leaves no item odd. Write shared or known, or give target_deg."
    problems.flag(odd & (kinds == "independent"), "distractors", remedy)
    problems.flag(
        odd & (kinds == "shared") & (size < 2 + sheet.of_task("localization")),
        "target_deg",
        "asks for the odd one out, among too few items for one to be odd. Detection needs 2, and "
        "localization 3.",
    )
    values = np.where(distractors.is_stated, sheet.numbers("distractor_deg"), distractors.written)
    if (unseen := known & np.isnan(values)).any():
        of_block = distractors.of_block
        values[unseen] = (sheet.line.values(of_block) if sheet.line else of_block)[unseen]
        problems.flag(
            unseen & np.isnan(values) & sheet.of_task("detection"),
            "distractor_deg",
            "is needed for a lone target, since the known distractor varies. Give it, or `block`.",
        )
    sheet.checked["distractor_deg"] = np.where(alike | distractors.is_stated, values, np.nan)


ONE_VALUE = Piece(
    applies=lambda names: "distractor_deg" in names,
    check=_check_from_one_value,
    column_faults=_column_faults,
    tasks=ITEMS.tasks,
)
DESIGN = Piece(applies=has_values, check=_check_design)
