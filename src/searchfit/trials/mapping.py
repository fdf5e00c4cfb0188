"""How a lab's own files map onto the trial table."""

import math
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from searchfit.errors import InputError, unknown_name
from searchfit.trials.names import COLUMNS, LABELS, MARKS, NUMBERED, PLAIN, PRESENCE, TASKS

_CODED = (*LABELS, "task", "session", "block", "distractors", *PRESENCE, "correct")
_RESPONSES = ("response", *(f"{task}_response" for task in TASKS))

_Item = TypeVar("_Item")
Cell = str | bool | int | float
OneOrMore = Annotated[list[_Item], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Codes = dict[Cell, Cell | None]
Selection = dict[str, OneOrMore[Cell | None]]


class KeyAssignment(BaseModel):
    """What the keys mean on some of the trials."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rows: Selection = Field(
        min_length=1, description="The trials, by subject, session or any column of the file."
    )
    response: Codes = Field(description="What the keys mean on those trials.")


class TrialMapping(BaseModel):
    """What differs between the files and the trial table. A clean file needs no mapping.

    Its keyword arguments are the keys of a study file's `mapping`, as under Settings.

    Examples:
        >>> import searchfit as sf
        >>> sf.TrialMapping(columns={"rt_s": "rt"}, rt_unit="ms").rt_unit
        'ms'
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    columns: dict[str, str | list[str] | None] = Field(
        default={},
        description="The file's name for each column of the trial table, as in {response: "
        "key_resp.keys}, or null to ignore a column. `stimuli` names one column of lists, a "
        "MATLAB matrix, or a list of columns in slot order. `correct` can replace `response` in "
        "detection and categorization. `distractor_deg` and `set_size` can replace `stimuli`. "
        "{target_deg: null} means a search for the odd one out.",
    )
    other_columns: dict[str, str] = Field(
        default={},
        description="New names for columns that the trial table does not know, by which formulas "
        "and rules then find them, as in {correlation: rho}.",
    )
    constants: dict[str, Cell] = Field(
        default={},
        description="Values that hold on every trial, as in {task: detection, target_deg: 0}. "
        "`period_deg` is the feature's true period, where `angle_period` describes an index or "
        "doubled angles.",
    )
    from_path: str | None = Field(
        default=None,
        description="Values taken from the end of each file's path, as in "
        "'{subject}_{condition}_*.csv'.",
    )
    values: dict[str, Codes] = Field(
        default={},
        description="Codes to translate, by column, as in {response: {f: 0, j: 1}}; null means a "
        "blank. Use detection_response, localization_response and so on where the tasks' codes "
        "differ. Slots count from 1 here, whatever `first_slot` is.",
    )
    counterbalanced: OneOrMore[KeyAssignment] = Field(
        default=[],
        description="Keys that mean something else on some trials, as in [{rows: {subject: [p2, "
        "p4]}, response: {f: 1, j: 0}}]. `rows` can also name any column of the file.",
    )
    presses: Literal["first", "last"] | None = Field(
        default=None,
        description="Which key press or click counts, on trials that list several.",
    )
    exact_labels: bool = Field(
        default=False,
        description="Whether subjects, experiments and conditions that differ only in letter case, "
        "spaces or a final .0 are different ones.",
    )
    missing: OneOrMore[Cell] = Field(
        default=[],
        description="What else means a blank in any column of numbers, as in [-999]. None, null, "
        "NaN, NA and n/a always do.",
    )
    padding: OneOrMore[float] = Field(
        default=[], description="Numbers that mark an empty slot, as in [1000]."
    )
    angle_unit: Literal["degrees", "radians"] = Field(
        default="degrees", description="The unit of the target and the items."
    )
    angle_period: float = Field(
        default=180,
        gt=0,
        description="The degrees after which the feature repeats: 180 for orientation; 360 for "
        "colour, direction or doubled angles; or the number of steps in an index.",
    )
    feature_scale: Literal["circular", "linear", "log"] = Field(
        default="circular",
        description="Whether the feature wraps round, as orientation does. Size, contrast and "
        "speed are linear, or log if their measurements are normal in logarithms.",
    )
    feature_range: list[float] | None = Field(
        default=None,
        min_length=2,
        max_length=2,
        description="The lowest and highest value that a linear or log feature could take, in its "
        "own unit. By default, those in the trials.",
    )
    rt_unit: Literal["s", "ms"] = Field(default="s", description="The unit of response times.")
    first_slot: Literal[0, 1] = Field(
        default=1, description="The number that the file gives to the first slot."
    )
    keep_rows: Selection = Field(
        default={},
        description="Read only rows with these values in the file's columns, as in {phase: main}.",
    )
    skip_rows: Selection = Field(
        default={},
        description="Leave out rows with any of these values, as in {block: [practice, demo]}. "
        "Here and in `keep_rows`, null stands for a blank.",
    )
    answer_rows: Selection = Field(
        default={},
        description="Rows that hold the answer to the display on an earlier row, as in "
        "{trial_part: response}.",
    )
    header: list[str] = Field(
        default=[], description="Names for the columns of a file or MATLAB matrix that has none."
    )
    sheets: OneOrMore[str] = Field(
        default=[],
        description="The Excel sheets to read, or '*' for all that hold trials. Needed only where "
        "several do.",
    )
    variable: str | None = Field(
        default=None,
        description="The MATLAB variable or field to read, as in results.main. Needed only where "
        "several hold trials.",
    )
    delimiter: str | None = Field(
        default=None,
        min_length=1,
        max_length=1,
        description="What separates the cells of a text file, if it is not recognised.",
    )
    encoding: str | None = Field(
        default=None,
        description="The encoding of text files that are not Unicode, as in windows-1252.",
    )
    per_file: dict[str, dict[str, Any]] = Field(
        default={},
        description="Keys of the mapping that hold only for the files whose path ends like a "
        "pattern, as in {'pilot_*.csv': {columns: {subject: id}}}. Entries under `columns`, "
        "`constants`, `values` and the like join the shared ones. The first match counts.",
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise unknown_name("mapping key", str(key), list(cls.model_fields))
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        named = [name for name in self.columns if not NUMBERED.fullmatch(name)]
        _known(named, (*COLUMNS, *MARKS), "under `columns`")
        for name in self.other_columns:
            if name.lower() in (*COLUMNS, *MARKS) or NUMBERED.fullmatch(name.lower()):
                raise ValueError(f"{name} is a column of the trial table. Name it under `columns`.")
            if not name.isidentifier():
                raise ValueError(f"{name!r} is no name for a column. Use letters, digits and _.")
        for pattern, own in self.per_file.items():
            if "per_file" in own or not PurePath(pattern).parts:
                raise ValueError("per_file takes patterns of files, and cannot be nested.")
            try:
                self.for_files(pattern)
            except InputError as error:
                raise ValueError(f"for the files {pattern}, {error}") from None
        _known(self.constants, (*PLAIN, "period_deg"), "that can be constant")
        if "period_deg" in self.constants and "angle_period" not in self.model_fields_set:
            raise ValueError("period_deg converts no angle. Give the file's as angle_period.")
        _known(self.path_fields, PLAIN, "that can come from the path")
        _known(self.values, (*_CODED, *_RESPONSES), "with codes to translate")
        given = [*filter(self.columns.get, self.columns), *self.constants, *self.path_fields]
        for name in given:
            if given.count(name) > 1:
                raise ValueError(f"{name} is given twice in columns, constants and from_path.")
            if name != "stimuli" and isinstance(self.columns.get(name), list):
                raise ValueError(f"{name} takes one column; only stimuli takes a list.")
        if self.angle_unit == "radians" and self.angle_period < 4 * math.pi:
            raise ValueError("angle_period is in degrees: write 180 for π, or 360 for 2π.")
        is_circular = self.feature_scale == "circular"
        if is_circular and self.feature_range:
            raise ValueError("feature_range needs a feature_scale of linear or log.")
        if not is_circular and (self.angle_period != 180 or self.angle_unit != "degrees"):
            raise ValueError("A linear or log feature has no angle_period and no angle_unit.")
        if self.from_path is not None and not self.path_fields:
            raise ValueError("from_path names no column. Put one in braces, as in {subject}_*.csv.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"There is no encoding {self.encoding!r}.") from None
        return self

    def for_files(self, pattern: str) -> "TrialMapping":
        """The mapping of the files that a key of `per_file` matches. For any other, the shared."""
        keys = self.model_dump(exclude_defaults=True, exclude={"per_file"})
        if "period_deg" in self.constants:
            keys["angle_period"] = self.angle_period
        for name, value in self.per_file.get(pattern, {}).items():
            joins = isinstance(value, dict) and isinstance(keys.get(name), dict)
            keys[name] = keys[name] | value if joins else value
        return as_mapping(keys)

    @property
    def markers(self) -> list[str]:
        """`missing`, as a file would spell it."""
        return [str(marker).removesuffix(".0") for marker in self.missing]

    @property
    def has_space_key(self) -> bool:
        tables = [*self.values.values(), *(keys.response for keys in self.counterbalanced)]
        return any(" " in codes for codes in tables)

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"\{(\w*)\}", self.from_path or "")


def as_mapping(mapping: TrialMapping | dict | None) -> TrialMapping:
    try:
        return TrialMapping.model_validate({} if mapping is None else mapping)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(["mapping", *map(str, first["loc"][:2])])
        raise InputError(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None


def _known(names: Iterable[str], known: tuple[str, ...], which: str) -> None:
    for name in names:
        if name not in known:
            raise unknown_name(f"column {which} named", name, known)
