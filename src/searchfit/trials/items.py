"""Displays of items, and the columns that go with them."""

import re
from collections.abc import Iterable

import numpy as np

from searchfit.geometry import MATCH_DEG, Floats, are_equal, slot_columns
from searchfit.trials.limits import MAX_SET_SIZE, MAX_SLOTS
from searchfit.trials.names import LABELS, VALUES
from searchfit.trials.problems import Mask
from searchfit.trials.sheet import Piece, Sheet, lacking, whole

MAX_ANGLE_DEG = 720


def option_columns(names: Iterable[object]) -> list[str]:
    """The names `option_1` ... `option_M` among these, in order."""
    found = [str(name) for name in names if re.fullmatch(r"option_\d+", str(name))]
    return sorted(found, key=lambda name: (len(name), name))


def has_values(names: list[str]) -> bool:
    """Whether a table with these columns gives the feature's value for every item."""
    return "distractor_deg" in names or bool(slot_columns(names))


def _column_faults(names: list[str]) -> list[str]:
    slots = slot_columns(names) or ["stim_1_deg"]
    if len(slots) > MAX_SLOTS:
        return [f"There are {len(slots)} slots, and the limit is {MAX_SLOTS}."]
    if "stim_0_deg" in names:
        return ["There is a column stim_0_deg, but slots count from 1. Renumber the columns."]
    return lacking(["target_deg", *slots], names)


def slot_values(sheet: Sheet) -> Floats:
    """Trials × slots."""
    slots = slot_columns(sheet.given) or ["stim_1_deg"]
    return np.array([sheet.numbers(name) for name in slots]).T


def first_filled(values: Floats) -> Floats:
    """Each row's first value that is not blank, if it has one."""
    return values[np.arange(len(values)), np.isnan(values).argmin(axis=1)]


def _check_items(sheet: Sheet) -> None:
    slots, items, problems = slot_columns(sheet.given), slot_values(sheet), sheet.problems
    filled = ~np.isnan(items)
    items = sheet.as_degrees(items)
    target = _target_values(sheet, items)
    _check_angles(sheet, slots)
    sheet.checked["set_size"] = _set_sizes(sheet, slots, filled)
    sheet.checked |= {name: sheet.numbers(name) for name in ("target_deg", *slots)}
    _check_targets(sheet, slots, items, target)
    if "response" in sheet.given:
        response = sheet.numbers("response")
        answered = sheet.of_task("localization") & ~np.isnan(response) & problems.clean(*slots)
        problems.flag(
            answered & ~_in_slot(filled, response),
            "response",
            f"is not a filled slot. Give the chosen item's slot, from 1 to {len(slots)}, or "
            "translate the codes under `values`.",
        )


def _in_slot(marks: Mask, slot: Floats) -> Mask:
    """Whether each trial's slot, counted from 1, exists and is marked."""
    exists = (slot >= 1) & (slot <= marks.shape[1]) & (slot == np.floor(slot))
    return exists & marks[np.arange(len(slot)), np.where(exists, slot, 1).astype(int) - 1]


def _check_angles(sheet: Sheet, slots: list[str]) -> None:
    for name in [] if sheet.line else [*VALUES, *slots]:
        sheet.problems.flag(
            np.abs(sheet.numbers(name)) > MAX_ANGLE_DEG,
            name,
            "is no angle. If it stands for no value, leave the cell blank.",
        )


def _check_degrees(sheet: Sheet) -> None:
    """Only distractors from the whole circle can show that angles are in radians."""
    if sheet.line:
        return
    slots, problems = slot_columns(sheet.given), sheet.problems
    uniform = ~(sheet.numbers("distractor_kappa") > 0)
    uniform &= ~sheet.of_task("categorization") | (sheet.checked["set_size"] > 1)
    if "distractors" in sheet.checked:
        uniform &= np.asarray(sheet.checked["distractors"] != "known")
    sizes = np.abs(slot_values(sheet))
    sizes[~(sizes <= MAX_ANGLE_DEG)] = 0
    small = sizes.max(axis=1) <= 2 * np.pi + 0.01
    in_radians = np.zeros(len(sizes), dtype=bool)
    for part in problems.parts:
        # Eight distractors from the whole circle are this small in degrees once in a billion.
        if small[part][uniform[part]].all():
            sample = sizes[part][uniform[part]][:1000]
            in_radians[part] = len(np.unique(sample[sample % 1 > 0])) >= 8
    if in_radians.any():
        slot = int(sizes[in_radians.argmax()].argmax())
        problems.flag(
            in_radians & (sizes[:, slot] > 0),
            slots[slot],
            "looks like radians: no item lies beyond ±6.3. Convert to degrees, or set "
            "`angle_unit: radians`. If distractors do cluster this closely, give distractor_kappa.",
        )


def _target_values(sheet: Sheet, items: Floats) -> Floats:
    """In degrees. Where the target is blank throughout a task, it is the odd item, if any."""
    target, problems = sheet.degrees("target_deg"), sheet.problems
    blank = np.isnan(sheet.numbers("target_deg"))
    if not blank.any():
        return target
    tasks, count = sheet.groups(*LABELS, "task"), (~np.isnan(items)).sum(axis=1)
    seeks_odd = np.bincount(tasks, ~blank & problems.clean())[tasks] == 0
    seeks_odd &= ~sheet.of_task("categorization")
    problems.flag(blank & ~seeks_odd, "target_deg", "is no angle. Give the target on every trial.")

    # Two of any three items are distractors.
    packed = np.take_along_axis(items, np.argsort(np.isnan(items), axis=1, kind="stable"), axis=1)
    first, second, third = np.pad(packed, ((0, 0), (0, 2)), constant_values=np.nan)[:, :3].T
    usual = np.where(are_equal(second, third), second, first)
    stated = sheet.degrees("distractor_deg")
    usual = np.where(np.isnan(stated), usual, stated)
    unlike = np.where(are_equal(items, usual[:, None]), np.nan, items)
    n_unlike = (~np.isnan(unlike)).sum(axis=1)
    problems.flag(
        blank & (n_unlike > 1),
        "target_deg",
        "is no angle. Give the target on every trial. It is blank only in a search for the odd "
        "one out, where all other items are alike.",
    )
    odd = np.where(n_unlike > 0, first_filled(unlike), first)
    is_pair = blank & (count == 2) & (n_unlike == 1) & np.isnan(stated)
    if "target_location" not in sheet.given:
        remedy = "does not say which of two items is the odd one. Add a column target_location."
        problems.flag(is_pair & (sheet.numbers("target_present") != 0), "target_deg", remedy)
    slots = np.arange(1, items.shape[1] + 1)
    named = first_filled(
        np.where(sheet.numbers("target_location")[:, None] == slots, items, np.nan)
    )
    return np.where(blank, np.where(is_pair & ~np.isnan(named), named, odd), target)


def _set_sizes(sheet: Sheet, slots: list[str], filled: Mask) -> np.ndarray:
    sizes, stated, problems = filled.sum(axis=1), sheet.numbers("set_size"), sheet.problems
    clean = problems.clean(*slots)
    problems.flag(clean & (sizes == 0), slots[0], "leaves the display empty. Give its items.")
    problems.flag(
        clean & (sizes > MAX_SET_SIZE),
        slots[0],
        f"starts a display of more than {MAX_SET_SIZE} items, which is the limit.",
    )
    wrong = clean & (sizes > 0) & ~np.isnan(stated) & (stated != sizes)
    problems.flag(
        wrong,
        "set_size",
        f"disagrees with the filled slots, which number {sizes[wrong.argmax()]}. If some "
        "value pads the empty slots, leave those blank or list it under `padding`.",
    )
    return sizes


def _check_targets(sheet: Sheet, slots: list[str], items: Floats, target: Floats) -> None:
    """`target_present` and `target_location`. Either one, with the angles, implies the other."""
    problems = sheet.problems
    detection, localization = sheet.of_task("detection"), sheet.of_task("localization")
    categorization = sheet.of_task("categorization")
    always = localization | categorization
    present, location = (
        sheet.numbers(name) if name in sheet.given else None
        for name in ("target_present", "target_location")
    )
    distance = np.empty_like(items)
    for slot in range(len(slots)):
        turns = (items[:, slot] - target) / 180
        distance[:, slot] = np.fmin(np.abs(turns - np.rint(turns)) * 180, np.inf)
    matches = distance <= MATCH_DEG

    if present is None and location is None and detection.any():
        problems.add("There is no column target_present or target_location. Add either one.")
    if present is None:
        located = localization if location is None else ~np.isnan(location)
        present = (located | categorization).astype(float)
    present = np.where(always & np.isnan(present), 1, present)
    problems.flag((present != 0) & (present != 1), "target_present", "must be 0 or 1.")
    problems.flag(
        localization & (present == 0),
        "target_present" if "target_present" in sheet.given else "target_location",
        "marks the target as absent, but localization trials always have one.",
    )
    remedy = "marks the target as absent, but categorization trials always have one."
    problems.flag(categorization & (present == 0), "target_present", remedy)
    expected = (present == 1) & problems.clean("target_deg", *slots) & ~np.isnan(items).all(axis=1)
    found = matches.any(axis=1)
    problems.flag(
        expected & ~found,
        "target_deg",
        "matches no item, though the target is present. Give the target and the items in the "
        "same unit, and include the target among the items.",
    )
    if location is None:
        tied = (distance == distance.min(axis=1, keepdims=True)).sum(axis=1) > 1
        problems.flag(
            expected & found & tied & localization,
            "target_deg",
            "matches several items. Add a column target_location.",
        )
        location = np.where(present == 1, distance.argmin(axis=1) + 1, np.nan)
    else:
        location = np.where(
            categorization & np.isnan(location), distance.argmin(axis=1) + 1, location
        )
        wrong = expected & found & ~_in_slot(matches, location)
        problems.flag(
            wrong,
            "target_location",
            f"is not the target's slot, which is {distance[wrong.argmax()].argmin() + 1} counting "
            "from 1. Correct it, or set `first_slot: 0` if slots count from 0.",
        )
        problems.flag(
            (present == 0) & ~np.isnan(location),
            "target_location",
            "is given, though the target is absent. Leave it blank, or ignore the column with "
            "`columns: {target_location: null}`.",
        )
    sheet.checked |= {"target_present": whole(present), "target_location": location}


def _check_options(sheet: Sheet) -> None:
    options, problems = option_columns(sheet.given), sheet.problems
    filled = ~np.isnan(slot_values(sheet))
    offered = np.array([sheet.numbers(name) for name in options]).T
    for name, slot in zip(options, offered.T, strict=True):
        wrong = ~np.isnan(slot) & ~_in_slot(filled, slot)
        problems.flag(wrong, name, "is not a filled slot. Offer only slots that hold an item.")
        sheet.checked[name] = slot
    limited = sheet.of_task("localization") & ~np.isnan(offered).all(axis=1)
    limited &= problems.clean(*options)
    for name in ("target_location", "response"):
        if name in sheet.given:
            wrong = limited & ~(offered == sheet.numbers(name)[:, None]).any(axis=1)
            problems.flag(wrong, name, "is not among the options. Add it to them, or correct it.")


def check_concentration(sheet: Sheet, name: str = "distractor_kappa") -> None:
    kappa = sheet.numbers(name)
    sheet.problems.flag(kappa < 0, name, "is negative. Write 0 for uniform.")
    sheet.checked[name] = np.nan_to_num(kappa)


def _check_period(sheet: Sheet) -> None:
    period = sheet.numbers("period_deg")
    sheet.problems.flag(period <= 0, "period_deg", "is no period. Write 180 for orientation.")
    # A table that was joined to one of another period has blanks here.
    sheet.checked["period_deg"] = np.nan_to_num(period, nan=180)


ITEMS = Piece(
    applies=lambda names: bool(slot_columns(names)),
    check=_check_items,
    column_faults=_column_faults,
    tasks=("detection", "localization"),
)
OPTIONS = Piece(applies=lambda names: bool(option_columns(names)), check=_check_options)
CLUSTERED = Piece(applies=lambda names: "distractor_kappa" in names, check=check_concentration)
IN_DEGREES = Piece(applies=has_values, check=_check_degrees)
PERIOD = Piece(applies=lambda names: "period_deg" in names, check=_check_period)
