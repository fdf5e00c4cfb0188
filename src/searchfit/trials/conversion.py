"""From the text of a lab's files to the trial table's rows, codes and units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from searchfit.errors import InputError
from searchfit.geometry import RADIANS_PER_DEGREE, Floats
from searchfit.trials import cells
from searchfit.trials.answers import marked_timeouts, one_press, scored_timeouts, zero_timeouts
from searchfit.trials.itemless import is_itemless
from searchfit.trials.items import MAX_ANGLE_DEG, option_columns
from searchfit.trials.limits import MAX_SLOTS
from searchfit.trials.mapping import Codes, Selection, TrialMapping
from searchfit.trials.names import ANSWER, FILTER, KAPPAS, KEPT, LABELS, RANGE, TASKS, TOLD, VALUES
from searchfit.trials.problems import Mask, Problems
from searchfit.trials.sheet import NOT_A_NUMBER

# A column named rt_ms holds milliseconds, unless its values say otherwise.
_LONGEST_MEDIAN_S = 20
_TASKS = {"localisation": "localization", "categorisation": "categorization"}


@dataclass(frozen=True)
class Rows:
    """Which rows of the files are trials, and why the others are not."""

    text: pa.Table
    trials: Mask
    deselected: Mask
    without_display: int


def select_rows(text: pa.Table, sources: np.ndarray, mapping: TrialMapping) -> Rows:
    """Find the trials. `sources` numbers the file that each row comes from."""
    names = text.column_names
    shown = [name for name in names if name.startswith("stim")] or ["set_size"]
    has_items = _any_filled(text, [*shown, "distractor_deg"])
    answers = np.zeros(len(text), dtype=bool)
    if mapping.answer_rows:
        answers |= _matching(text, mapping.answer_rows).all(axis=0)
        text = _with_answers(text, has_items & ~answers, answers, sources)
    # An instruction screen can have a key press, and a pause a target, but not both.
    has_target = _any_filled(text, ["target_deg", "target_present", "target_location"])
    is_trial = has_items | (has_target & _any_filled(text, ["response", "correct"]))
    is_trial &= ~answers
    chosen = _matching(text, mapping.keep_rows).all(axis=0)
    chosen &= ~_matching(text, mapping.skip_rows).any(axis=0)
    others = ~is_trial & ~answers
    if others.any():
        kept = [name for name in names if name.startswith(KEPT)]
        others[others] = _any_filled(text.drop_columns(kept).filter(others), names)
    return Rows(text, is_trial & chosen, is_trial & ~chosen, int(others.sum()))


def _any_filled(text: pa.Table, names: list[str]) -> Mask:
    filled = np.zeros(len(text), dtype=bool)
    for name in set(names) & set(text.column_names):
        filled |= ~cells.blank(text[name])
    return filled


def _matching(text: pa.Table, wanted: Selection) -> Mask:
    """Conditions × rows."""
    masks = []
    for name, codes in wanted.items():
        column = FILTER + name if FILTER + name in text.column_names else name
        if column not in text.column_names:
            raise InputError(f"There is no column {name!r} to select rows by. Check the mapping.")
        masks.append(cells.among(text[column], codes))
    return np.array(masks, dtype=bool).reshape(len(wanted), len(text))


def _with_answers(text: pa.Table, displays: Mask, answers: Mask, sources: np.ndarray) -> pa.Table:
    """Each display with the answer, and any other cell that it lacks, from its first answer row."""
    positions = np.arange(len(text))
    latest = np.maximum.accumulate(np.where(displays, positions, -1))
    answering = positions[answers & (latest >= 0) & (sources[latest] == sources)]
    answered, first = np.unique(latest[answering], return_index=True)
    partner = np.full(len(text), -1)
    partner[answered] = answering[first]
    partners = pa.array(partner, mask=partner < 0)
    merged = {}
    for name in text.column_names:
        theirs = text[name].take(partners).fill_null("")
        lacking = name in ANSWER or cells.blank(text[name]) & ~cells.blank(theirs)
        merged[name] = pc.if_else(displays & lacking, theirs, text[name])
    return pa.table(merged)


class Converter:
    """Turns the text of the trials into columns for `examine`, and flags what is unreadable."""

    def __init__(self, text: pa.Table, mapping: TrialMapping, problems: Problems) -> None:
        self._text = one_press(text, mapping.presses, problems)
        self._mapping, self._problems = mapping, problems
        self._names = set(text.column_names)
        self._markers = mapping.markers
        self._has_items = not is_itemless(self._names)
        self._period = self._numbers("period_deg")
        # A table that states its period was written by searchfit, and is converted already.
        self._raw = np.isnan(self._period) | ("period_deg" in mapping.constants)
        self._feature = self._feature_columns()
        scales = pd.Series(self._feature.get("feature_scale", []), dtype=str)
        self._is_linear = bool(scales.str.casefold().isin(["linear", "log"]).any())

    def _feature_columns(self) -> dict[str, Any]:
        """As the mapping gives them, or else as a table that searchfit wrote does."""
        mapping, columns = self._mapping, dict[str, Any]()
        if mapping.feature_scale != "circular":
            columns["feature_scale"] = mapping.feature_scale
        elif "feature_scale" in self._names:
            columns["feature_scale"] = self._labels("feature_scale")
        if mapping.feature_range:
            return columns | dict(zip(RANGE, mapping.feature_range, strict=True))
        return columns | {name: self._numbers(name) for name in RANGE if name in self._names}

    def table(self) -> pd.DataFrame:
        table: dict[str, Any] = {name: self._labels(name) for name in self._names & {*LABELS}}
        table["task"] = self._tasks()
        localization = (table["task"] == "localization").to_numpy()
        target = self._numbers("target_deg")
        if self._has_items:
            table["target_deg"] = self._degrees(target, "target_deg")
        table |= self._target(localization)
        table |= self._items(target, table.get("target_location", np.nan))
        table |= self._design()
        if "rt_s" in self._names and not np.isnan(seconds := self._seconds()).all():
            table["rt_s"] = seconds
        if not self._has_items:
            self._choose_answers(table)
        table["response"] = self._responses(localization, table)
        if "deadline_s" in self._names:
            table["deadline_s"] = deadline = self._numbers("deadline_s")
            is_late = (table.get("rt_s", np.nan) >= deadline) & (deadline > 0)
            table["response"] = np.where(is_late, np.nan, table["response"])
        for name in self._names & {"session", "block"}:
            table[name] = _whole_if_possible(self._labels(name))
        for name in option_columns(self._names):
            table[name] = self._numbers(name) + 1 - self._mapping.first_slot
        if "simulated" in self._names:
            table["simulated"] = (self._coded("simulated")[0] == 1).astype(int)
        period = np.where(np.isnan(self._period), self._mapping.angle_period, self._period)
        if (period != 180).any() or not self._raw.all():
            table["period_deg"] = period
            remedy = "is not the one period of all the trials. Give each feature its own study."
            self._problems.flag((period != period[0]) | (period <= 0), "period_deg", remedy)
        return pd.DataFrame(table, copy=False)

    def _tasks(self) -> pd.Series:
        if "task" not in self._names:
            return pd.Series("detection", range(len(self._text)), dtype=str)
        return self._labels("task").str.casefold().replace(_TASKS)

    def _choose_answers(self, table: dict[str, Any]) -> None:
        """Where there is always a target, keys tell something else, such as which way it faces."""
        present = table.setdefault("target_present", np.ones(len(self._text)))
        table.setdefault("rt_s", np.full(len(present), np.nan))
        if {"response", "correct"} <= self._names:
            use_keys = (present == 0).any() and "correct" not in self._mapping.columns
            self._names.remove("correct" if use_keys else "response")

    def _design(self) -> dict[str, Any]:
        given = [name for name in ("set_size", *KAPPAS) if name in self._names]
        columns: dict[str, Any] = {name: self._numbers(name) for name in given}
        for name in (name for name in VALUES if name in self._names - {"target_deg"}):
            columns[name] = self._degrees(self._numbers(name), name)
        for name in (name for name in ("distractors", TOLD) if name in self._names):
            columns[name] = self._labels(name)
        return columns | self._feature

    def _labels(self, name: str) -> pd.Series:
        codes = self._mapping.values.get(name, {})
        # Of two people in the files whose names differ only in spelling, only one is meant.
        taken = pc.unique(self._text[name]).to_pylist() if name == "subject" else []
        meaning = _translator(codes, exact_only=set(map(cells.label, taken)))

        def translate(cell: str) -> str:
            if (translation := meaning(cell)) is not None:
                return translation
            label = cells.label(cell)
            return "" if name == "subject" and label in cells.NOBODY else label

        return cells.translated(self._text[name], translate).to_pandas().astype(str)

    def _numbers(self, name: str) -> Floats:
        if name not in self._names:
            return np.full(len(self._text), np.nan)
        values, wrong = cells.numbers(self._text[name], self._markers)
        self._problems.flag(wrong, name, NOT_A_NUMBER)
        return values

    def _coded(
        self, name: str, codes: Codes | None = None, rows: Mask | bool = True
    ) -> tuple[Floats, Mask]:
        """The numbers that a column's codes stand for, and where the mapping supplied them."""
        codes = self._mapping.values.get(name, {}) if codes is None else codes
        meaning = _translator(codes, exact_only=set())
        blanks = {cells.code(marker) for marker in (" ", *cells.BLANKS, *self._markers)}

        def translate(cell: str) -> str:
            if (translation := meaning(cell)) is not None:
                return cells.code(translation)
            return "" if cells.code(cell) in blanks else cells.code(cell)

        values, wrong = cells.numbers(cells.translated(self._text[name], translate))
        remedy = f"is an unknown code. Say what it means under `values: {name}`, or null for none."
        self._problems.flag(wrong & rows, name, remedy)
        return values, cells.among(self._text[name], codes)

    def _slots(self, values: Floats, translated: Mask) -> Floats:
        return np.where(translated, values, values + 1 - self._mapping.first_slot)

    def _degrees(self, values: Floats, name: str) -> Floats:
        if self._is_linear:
            return values
        mapping = self._mapping
        degrees = values / (math.pi / 180) if mapping.angle_unit == "radians" else values
        self._problems.flag(
            self._raw & (np.abs(degrees) > max(MAX_ANGLE_DEG, 2 * mapping.angle_period)),
            name,
            f"is no angle in {mapping.angle_unit}. If it stands for no value, leave it blank or "
            "list it under `missing`.",
        )
        return np.where(self._raw, degrees * (180 / mapping.angle_period), values)

    def _items(self, target: Floats, location: Floats) -> dict[str, Floats]:
        count = sum(name.startswith("stim_") for name in self._names)
        slots = [self._numbers(f"stim_{slot}_deg") for slot in range(1, count + 1)]
        if "stimuli" in self._names:
            listed = self._lists()
            # Some files of a study may have lists, and others a column per slot.
            slots = [*map(np.fmax, slots, listed), *slots[len(listed) :], *listed[count:]]
        items = {}
        for slot, values in enumerate(slots, start=1):
            name = f"stim_{slot}_deg"
            if "stimuli" in self._names:
                self._problems.cells.setdefault(name, self._problems.cells["stimuli"])
            # Where 0 pads the slots, a target at 0 is still an item.
            is_target = (location == slot) & (values == target)
            values[np.isin(values, self._mapping.padding) & ~is_target] = np.nan
            items[name] = self._degrees(values, name)
        return items

    def _lists(self) -> Floats:
        """Slots × trials."""
        items, lengths = cells.list_items(self._text["stimuli"])
        values, wrong = cells.numbers(items, self._markers)
        trial = np.repeat(np.arange(len(lengths)), lengths)
        slot = np.arange(len(trial)) - np.repeat(lengths.cumsum() - lengths, lengths)
        self._problems.flag(
            np.bincount(trial[wrong], minlength=len(lengths)) > 0,
            "stimuli",
            "is not a list of numbers. Write the items' angles in slot order, as in [10, -35].",
        )
        remedy = "is a list of lists, such as pairs, not of angles. Keep only the angles."
        self._problems.flag(cells.nested(self._text["stimuli"]), "stimuli", remedy)
        remedy = f"has more than {MAX_SLOTS} slots, which is the limit."
        self._problems.flag(lengths > MAX_SLOTS, "stimuli", remedy)
        # "(10,)" and "10,20," end in a separator, not in an empty slot.
        kept = (slot < MAX_SLOTS) & cells.as_mask(pc.not_equal(items, ""))
        grid = np.full((slot[kept].max(initial=0) + 1, len(lengths)), np.nan)
        grid[slot[kept], trial[kept]] = values[kept]
        return grid

    def _target(self, localization: Mask) -> dict[str, Floats]:
        target = {}
        if "target_present" in self._names:
            target["target_present"] = self._coded("target_present")[0]
        if "target_location" in self._names:
            location = self._slots(*self._coded("target_location"))
            # Where the target may be absent, a number such as 0, -1 or 1000 means "nowhere".
            absent = ~localization & (target.get("target_present", 0) == 0)
            location[absent & ((location < 1) | (location > MAX_SLOTS))] = np.nan
            target["target_location"] = location
        return target

    def _responses(self, localization: Mask, table: dict[str, Any]) -> Floats:
        responses = np.full(len(localization), np.nan)
        categorization = (table["task"] == "categorization").to_numpy()
        if "response" in self._names:
            detection = ~localization & ~categorization
            for task, rows in zip(TASKS, (detection, localization, categorization), strict=True):
                if rows.any():
                    responses[rows] = self._keys(task, rows)[rows]
            seconds = table.get("rt_s", np.full(len(responses), np.nan))
            keys = pc.if_else(localization & (seconds != 0), "", self._text["response"])
            codes = self._codes("categorization") | self._codes("detection")
            responses[zero_timeouts(keys, seconds, codes, self._problems)] = np.nan
        if "correct" in self._names:
            correct = self._coded("correct")[0]
            given = ~np.isnan(correct)
            self._problems.flag(given & ~np.isin(correct, (0, 1)), "correct", "must be 0 or 1.")
            remedy = "does not say which slot was chosen. Localization needs a response column."
            self._problems.flag(given & localization, "correct", remedy)
            present = table.get("target_present", ~np.isnan(table.get("target_location", np.nan)))
            given &= ~scored_timeouts(self._text, correct, self._markers, self._problems)
            if not self._has_items and "response" in self._text.column_names:
                given &= ~cells.blank(self._text["response"], self._markers)
            if categorization.any():
                present = np.where(categorization, self._is_above(table, given), present)
            responses = np.where(given, correct == present, responses)
        return np.where(marked_timeouts(self._text), np.nan, responses)

    def _is_above(self, table: dict[str, Any], scored: Mask) -> Mask:
        """Whether the target lies above the reference, which `correct` turns into an answer."""
        tilt = table["target_deg"] - table.get("reference_deg", np.nan)
        side = tilt if self._is_linear else np.sin(tilt * RADIANS_PER_DEGREE)
        self._problems.flag(
            scored & (table["task"] == "categorization").to_numpy() & (np.abs(side) < 1e-9),
            "correct",
            "does not say which answer was given to a target on the boundary. Name the keys "
            "under `columns: response`.",
        )
        return side > 0

    def _codes(self, task: str) -> Codes:
        values = self._mapping.values
        return values.get("response", {}) | values.get(f"{task}_response", {})

    def _keys(self, task: str, rows: Mask) -> Floats:
        """The responses on these rows, each by the last assignment of keys that covers it."""
        usual = self._codes(task)
        assignments = [usual]
        assigned = np.zeros(len(rows), dtype=int)
        for keys in self._mapping.counterbalanced:
            assigned[_matching(self._text, keys.rows).all(axis=0)] = len(assignments)
            assignments.append(usual | keys.response)
        responses = np.full(len(rows), np.nan)
        for number, codes in enumerate(assignments):
            own = rows & (assigned == number)
            values, translated = self._coded("response", codes, own)
            if task == "localization":
                values = self._slots(values, translated)
                # A key that means 0 is in order if detection trials use it.
                zeros = [key for key, meant in codes.items() if cells.code(meant) == "0"]
                if zeros and not cells.among(self._text["response"], zeros)[~rows].any():
                    remedy = f"is translated with {zeros[0]!r} as slot 0, but under `values` slots "
                    remedy += "count from 1, whatever `first_slot` is. Add 1 to each."
                    self._problems.flag(own & translated, "response", remedy)
            responses[own] = values[own]
        return responses

    def _seconds(self) -> Floats:
        times = self._numbers("rt_s")
        named_ms = str(self._problems.cells["rt_s"].name).lower().endswith("ms")
        in_ms = named_ms and (times > _LONGEST_MEDIAN_S).sum() > (times <= _LONGEST_MEDIAN_S).sum()
        if self._mapping.rt_unit == "s" and (self._has_items or not in_ms):
            return times
        text = pc.utf8_trim_whitespace(self._text["rt_s"])
        grouped = cells.as_mask(pc.match_substring_regex(text, r"^[1-9][0-9]?[.,][0-9]{3}$"))
        if not (~grouped & (times % 1 > 0)).any():
            remedy = "may have a thousands separator. Remove it, or check `rt_unit`."
            self._problems.flag(grouped, "rt_s", remedy)
        return times / 1000


def _translator(codes: Codes, exact_only: set[str]) -> Callable[[str], str | None]:
    """Looks a cell up by its very spelling, and failing that by any spelling of its code."""
    exact = {cells.as_text(theirs): cells.as_text(ours) for theirs, ours in codes.items()}
    loose = {cells.code(theirs): ours for theirs, ours in exact.items() if theirs not in exact_only}
    return lambda cell: exact.get(cells.label(cell) or cell, loose.get(cells.code(cell)))


def _whole_if_possible(labels: pd.Series) -> pd.Series:
    distinct = labels.unique()
    codes = [cells.code(label) for label in distinct]
    if all(code.isdecimal() and len(code) < 16 for code in codes):
        return labels.map(dict(zip(distinct, map(int, codes), strict=True)))
    return labels
