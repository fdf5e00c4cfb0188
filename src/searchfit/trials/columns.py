"""Finding the columns of the trial table among a file's own."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

import pyarrow as pa

from searchfit.errors import InputError
from searchfit.trials.itemless import OR_ITEMS, is_itemless
from searchfit.trials.limits import MAX_SLOTS
from searchfit.trials.mapping import TrialMapping
from searchfit.trials.names import COLUMNS, FILTER, KEPT, MARKS, NUMBERED, PLAIN, TWIN
from searchfit.trials.problems import listed

_HINTS = {
    "task": "Name it under `columns`, or give `constants: {task: detection}`.",
    "target_deg": "Name it under `columns`, or give a fixed target under `constants`.",
    "stim_1_deg": "Name the items' columns, or one column of lists, under `columns: stimuli`. "
    "Where distractors are alike, distractor_deg and set_size will do. If each item has a row, "
    "reshape the table to a row per trial.",
    "response": "Name it under `columns`, or there name `correct` if only right or wrong was kept.",
}
_ITEMLESS_HINTS = {
    "target_present": "Name it under `columns`. If every display has a target, name `correct`.",
    "response": _HINTS["response"],
    "rt_s": f"Name it under `columns`, and give its `rt_unit`. {OR_ITEMS}",
}
_NUMBERED_KEY = re.compile(r"stim(\d{1,6})deg|option(\d{1,6})")


class NoTrialsError(InputError):
    """A file is empty or lacks the columns of trials, as when its subject left early."""

    def __init__(self, message: str = "it is empty.", header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.header = header


@dataclass(frozen=True)
class Layout:
    """Where a file keeps the columns that are needed."""

    header: tuple[str, ...]
    positions: dict[str, int]
    """By the trial table's name, or by the file's after one of `KEPT`, `FILTER` and `TWIN`."""
    answer: str
    """The column by which a row of data is known from a repeated header."""

    @property
    def names(self) -> dict[str, str]:
        return {ours: self.header[position] for ours, position in self.positions.items()}

    @property
    def needed(self) -> int:
        """How many cells a row must have to be a whole trial."""
        return 1 + max(at for ours, at in self.positions.items() if not ours.startswith(KEPT))


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a file, as text, with the columns named as in `layout.positions`."""

    layout: Layout
    cells: pa.Table
    first_row: int
    part: str = ""
    """The sheet or MATLAB element, in a file that has several."""
    cut_short: bool = False
    """Whether an incomplete row followed, and ended the file."""


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "", plain) or plain.strip()


class ColumnFinder:
    def __init__(self, mapping: TrialMapping) -> None:
        self.mapping = mapping
        columns = dict(mapping.columns)
        if isinstance(slots := columns.get("stimuli"), list):
            columns["stimuli"] = None
            columns |= {f"stim_{slot}_deg": name for slot, name in enumerate(slots, start=1)}
        selecting = [*mapping.keep_rows, *mapping.skip_rows, *mapping.answer_rows]
        selecting += [n for keys in mapping.counterbalanced for n in keys.rows if n not in PLAIN]
        self._required = {ours: name for ours, name in columns.items() if isinstance(name, str)}
        self._required |= {FILTER + name: name for name in selecting}
        self._required |= {KEPT + ours: name for ours, name in mapping.other_columns.items()}
        self._given = {*mapping.constants, *mapping.path_fields}
        self._settled = {*columns, *self._given}
        if "correct" in self._required:
            self._settled.add("response")
        elif "correct" not in map(key, mapping.header):
            # Unasked, it would turn timeouts into answers wherever the keys were overlooked.
            self._settled.add("correct")
        taken = {key(name) for name in columns.values() if isinstance(name, str)}
        self._optional = [
            name for name in (*COLUMNS, *MARKS)
            if name not in self._settled and key(name) not in taken
        ]  # fmt: skip
        self._keys = {key(name) for name in (*self._required.values(), *self._optional)}
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._spellings: dict[str, str] = {}

    def wants(self, name: str) -> bool:
        return key(name) in self._keys or self._numbered(name) is not None

    def is_answer(self, name: str) -> bool:
        """Whether a column of this name would hold the responses."""
        answers = [self._required[n] for n in ("response", "correct") if n in self._required]
        return key(name) in map(key, answers or ["response"])

    def likeness(self, line: str) -> int:
        """How many of the names that are sought occur in this line."""
        plain = key(line[:100_000])
        return sum(sought in plain for sought in (*self._keys, "stim1deg"))

    def layout(self, header: Sequence[str]) -> Layout:
        names = tuple(name.strip(" \t\ufeff") for name in header)
        if names not in self._layouts:
            found = self._positions(names)
            answer = "response" if "response" in found else "correct"
            self._layouts[names] = Layout(names, found, answer)
        return self._layouts[names]

    def _numbered(self, name: str) -> str | None:
        match = _NUMBERED_KEY.fullmatch(key(name))
        if match is None or (match[1] and self.mapping.columns.get("stimuli")):
            return None
        ours = f"stim_{int(match[1])}_deg" if match[1] else f"option_{int(match[2])}"
        return None if ours in self._settled else ours

    def _positions(self, header: tuple[str, ...]) -> dict[str, int]:
        sought = {ours: name for name in header if (ours := self._numbered(name))}
        sought |= {name: name for name in self._optional} | self._required
        if any(ours.startswith("stim_") for ours in sought) and "stimuli" in self._optional:
            del sought["stimuli"]
        by_key = defaultdict(list)
        for position, name in enumerate(header):
            by_key[key(name)].append(position)
        found = {}
        for ours, name in sought.items():
            matches = by_key[key(name)]
            if ours in self._required:
                matches = [position for position in matches if header[position] == name] or matches
            if matches and not (ours == "correct" and "response" in found):
                found[ours] = matches[0]
                found |= {f"{TWIN}{position} {ours}": position for position in matches[1:]}
        if "stimuli" in sought and "stimuli" not in found:
            found |= _series(sought["stimuli"], header)
        if self._is_itemless(found):
            # Here `correct` may be all that shows a target to have been found.
            for ours, name in (("correct", "correct"), ("rt_s", "rtms")):
                free = [at for at in by_key[name] if at not in found.values()]
                if free and ours not in (*found, *self.mapping.columns):
                    found[ours] = free[0]
        # A run without any answer has no column of times, so that is checked later.
        self.check(found, header, spared="rt_s")
        return found | self._extras(found, header)

    def _is_itemless(self, found: dict[str, int]) -> bool:
        named = [ours for ours, name in self.mapping.columns.items() if name]
        return is_itemless([*found, *self._given, *named])

    def _extras(self, found: dict[str, int], header: tuple[str, ...]) -> dict[str, int]:
        """The other columns, under names that pass neither for ours nor for a formula."""
        used = {position for ours, position in found.items() if not ours.startswith(FILTER)}
        ignored = {key(ours) for ours, name in self.mapping.columns.items() if name is None}
        reserved = {key(ours) for ours in (*COLUMNS, *MARKS)}
        extras = {ours: position for ours, position in found.items() if ours.startswith(KEPT)}
        for position, name in enumerate(header):
            if position in used or not name or key(name) in ignored:
                continue
            if key(name) in reserved or _NUMBERED_KEY.fullmatch(key(name)) or name[0] in "=+-@":
                name = f"file_{name}"
            usual = self._spellings.setdefault(name.casefold(), name)
            spellings = (usual, name, f"{name}_{position + 1}")
            extras[next(KEPT + each for each in spellings if KEPT + each not in extras)] = position
        return extras

    def check(self, found: dict[str, int], header: tuple[str, ...], spared: str = "") -> None:
        """Refuse a header that lacks any needed column, unless that is only the `spared` one."""
        slots = [int(m[1]) for ours in found if (m := NUMBERED.fullmatch(ours)) and m[1]]
        if 0 in slots:
            raise InputError(
                "slots count from 1, but there is a column for slot 0. Renumber the columns, or "
                "list them in order under `columns: stimuli`."
            )
        if max(slots, default=0) > MAX_SLOTS:
            raise InputError(f"there are {max(slots)} slots, and the limit is {MAX_SLOTS}.")
        have = {*found, *self._given}
        if have & {"stimuli", "stim_1_deg"}:
            have |= {"stimuli", "stim_1_deg"}
        elif {"distractor_deg", "set_size"} <= have:
            have.add("stim_1_deg")
        if self.mapping.columns.get("target_deg", "") is None:
            have.add("target_deg")
        have |= {"response"} if "correct" in have else set()
        hints = _HINTS
        if self._is_itemless(found):
            hints = _ITEMLESS_HINTS
            have |= {"target_present"} if "correct" in have else set()
        needed = [*hints, *(f"stim_{slot}_deg" for slot in range(1, max(slots, default=0)))]
        lacking = {ours: ours for ours in needed} | self._required
        lacking = {ours: name for ours, name in lacking.items() if ours not in have}
        if "stimuli" in lacking:
            lacking.pop("stim_1_deg", None)
        if lacking.keys() <= {spared}:
            return
        used = {position for ours, position in found.items() if not ours.startswith(KEPT)}
        spare = [name for position, name in enumerate(header) if position not in used]
        sentences = []
        for ours, name in lacking.items():
            nearest = get_close_matches(name, spare, n=1)
            guess = f" Is it {nearest[0]!r}?" if nearest else ""
            hint = "" if ours in self._required else hints.get(ours, "Add it, even if blank.")
            sentences.append(f"There is no column {name!r}.{guess} {hint}".strip())
        names = [repr(name[:40]) for name in header if name]
        sentences.append(f"It has {listed(names, 40) or 'no named column'}.")
        message = "\n    ".join(["columns are missing.", *sentences])
        shown = {"stimuli", "target_deg", "distractor_deg"} if hints is _HINTS else {"set_size"}
        if "response" not in have or not shown & (have - self._given):
            raise NoTrialsError(message, header)
        raise InputError(message)


def _series(stem: str, header: tuple[str, ...]) -> dict[str, int]:
    """Columns such as ori1, ori2, ... or ori0, ori1, ... as the slots."""
    pattern = re.compile(re.escape(key(stem)) + r"(\d{1,6})")
    numbers = {
        int(m[1]): at for at, name in enumerate(header) if (m := pattern.fullmatch(key(name)))
    }
    return {f"stim_{number + (0 in numbers)}_deg": at for number, at in numbers.items()}
