"""Trials sorted into groups that one observer treats alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from searchfit.errors import InputError, unknown_name
from searchfit.geometry import (
    RADIANS_PER_DEGREE,
    Floats,
    concentrations,
    from_origin,
    is_categorization,
    line_of,
    numbers,
    offsets,
    origins,
    target_slots,
)
from searchfit.observer.model import Model, check_names
from searchfit.observer.parameters import Parameter, Params, checked_values
from searchfit.observer.scenes import Scene
from searchfit.trials.items import option_columns

Integers = NDArray[np.int64]
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Displays:
    """Trials of one scene and set size, with as many items to compare."""

    scene: Scene
    set_size: int
    rows: Integers
    """Positions in the trial table."""
    slots: Integers
    """Trials × items: the slot, from 1, of each item that the observer compares."""
    offsets: Floats
    """Trials × items: item minus origin, in doubled radians."""
    obliqueness: Floats | float = 0.0
    """Trials × items: |sin 2s| for an item at the physical angle s."""
    ring_size: int = 0
    """The highest slot that the experiment fills."""
    is_target: NDArray[np.bool_] | bool = False
    """Trials × items."""
    cues: dict[str, Any] = field(default_factory=dict)
    """What the observer is told, with a value for each trial: see `Cues`."""

    @property
    def task(self) -> str:
        return self.scene.task

    @property
    def distractor_kappa(self) -> float:
        return self.scene.distractor_kappa

    @property
    def target(self) -> Integers:
        """The target's position among each trial's items, or −1 where it is absent."""
        marks = np.broadcast_to(self.is_target, self.offsets.shape)
        return np.where(marks.any(axis=1), marks.argmax(axis=1), -1)

    @cached_property
    def offered(self) -> NDArray[np.bool_]:
        """Trials × slots of the ring: whether the observer compares an item there."""
        offered = np.zeros((len(self.slots), self.ring_size), bool)
        np.put_along_axis(offered, self.slots - 1, True, axis=1)
        return offered

    def precision_loss(self, beta: Floats | float) -> Floats:
        """How far each item's log mean precision lies below that of a cardinal one."""
        return 2 * np.log1p(beta * self.obliqueness)

    def reordered(self, order: Integers) -> "Displays":
        """The same, with each trial's items in this order."""
        return self._with_each(lambda values: np.take_along_axis(values, order, axis=1))

    def selected(self, trials: Integers) -> "Displays":
        """These of its trials, by their positions in the group."""
        return replace(
            self._with_each(lambda values: values[trials]),
            rows=self.rows[trials],
            cues={name: values[trials] for name, values in self.cues.items()},
        )

    def _with_each(self, change: Callable[[Any], Any]) -> "Displays":
        return replace(
            self,
            slots=change(self.slots),
            offsets=change(self.offsets),
            obliqueness=change(self.obliqueness),
            is_target=change(self.is_target),
        )


class Same(Generic[_Value]):
    """A key for caches that holds a table or an array, and equals only a key of that very one.

    It is for values that nothing changes afterwards, such as a likelihood's own checked trials.
    """

    def __init__(self, value: _Value) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value


def scenes(trials: pd.DataFrame) -> set[Scene]:
    """The kinds of display in a checked trial table. Trials without items have none."""
    if "stim_1_deg" not in trials:
        return set()
    return set(_numbered_scenes(Same(trials))[0])


def refusal_of(model: Model, trials: pd.DataFrame) -> str:
    """Why this is no model of a checked table's displays, or "" if it is one."""
    if "stim_1_deg" not in trials and not model.has_times:
        return needs_items(model)
    return model.refusal(scenes(trials))


def needs_items(model: Model) -> str:
    return (
        f"`{model.name}` needs the value of every item, and these trials give only set sizes. "
        "`guided` and `race` are models of their times."
    )


@lru_cache(maxsize=2)
def _numbered_scenes(checked: Same[pd.DataFrame]) -> tuple[list[Scene], Integers]:
    """The scenes in order, and each trial's position among them."""
    trials = checked.value
    odd = np.isnan(numbers(trials, "target_deg"))
    kinds = trials.get("distractors", pd.Series("independent", trials.index))
    # A concentration that plays no part is 0, so that it splits no group.
    is_drawn = odd | is_categorization(trials)
    fields: dict[str, Any] = {
        "task": trials["task"].array,
        "distractors": kinds.array,
        "distractor_kappa": concentrations(trials, "distractor_kappa")
        * np.asarray(kinds != "known"),
        "target_kappa": concentrations(trials, "target_kappa") * is_drawn,
        "odd_one_out": odd,
    }
    codes = np.zeros(len(trials), np.int64)
    for values in fields.values():
        ranks, distinct = pd.factorize(values, sort=True)
        codes = pd.factorize(codes * len(distinct) + ranks, sort=True)[0]
    first, linear = np.unique(codes, return_index=True)[1], line_of(trials) is not None
    rows = zip(*(values[first].tolist() for values in fields.values()), strict=True)
    return [Scene(**dict(zip(fields, row, strict=True)), linear=linear) for row in rows], codes


def _cues(trials: pd.DataFrame, columns: Iterable[str]) -> dict[str, Any]:
    cues = {}
    if line_of(trials):
        cues["origin"] = origins(trials) * RADIANS_PER_DEGREE
    if "distractor_deg" in trials:
        # It is blank only where a lone target makes it irrelevant.
        cues["distractor"] = np.nan_to_num(from_origin(trials, ["distractor_deg"])[:, 0])
    for name in columns:
        if name not in trials:
            raise unknown_name("column", name, list(map(str, trials.columns)))
        cues[name] = trials[name].to_numpy()
    return cues


def group_displays(
    trials: pd.DataFrame, cells: Integers | int = 0, columns: Sequence[str] = ()
) -> list[Displays]:
    """Split a checked trial table. Trials of different `cells` are kept apart too.

    The named `columns` join the cues.
    """
    if trials.empty:
        raise InputError("There are no trials. Check the subject and condition that you selected.")
    offset = offsets(trials)
    filled = ~np.isnan(offset)
    compared = compared_slots(trials, filled)
    obliqueness = np.abs(np.sin(offset + origins(trials)[:, None] * RADIANS_PER_DEGREE))
    last_slot = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    experiments = pd.factorize(trials["experiment"])[0]
    ring_sizes = np.zeros(len(trials), np.int64)
    np.maximum.at(ring_sizes, experiments, last_slot)
    shown, scene_numbers = _numbered_scenes(Same(trials))
    cues, target = _cues(trials, columns), target_slots(trials)
    keys = np.array(
        [
            pd.factorize(trials["task"], sort=True)[0],
            trials["set_size"].to_numpy(dtype=int),
            scene_numbers,
            compared.sum(axis=1),
            ring_sizes[experiments],
            np.broadcast_to(cells, len(trials)),
        ]
    )
    order = np.lexsort(keys[::-1])
    groups = []
    for rows in np.split(order, np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1):
        _, set_size, _, items, ring_size, _ = keys[:, rows[0]]
        scene = shown[scene_numbers[rows[0]]]
        told = [name for name in cues if name != "distractor" or scene.distractors == "known"]
        places = np.nonzero(compared[rows])[1].reshape(-1, items)
        groups.append(
            Displays(
                scene=scene,
                set_size=int(set_size),
                rows=rows,
                slots=places + 1,
                offsets=np.take_along_axis(offset[rows], places, axis=1),
                obliqueness=np.take_along_axis(obliqueness[rows], places, axis=1),
                ring_size=int(ring_size),
                is_target=places + 1 == target[rows, None],
                cues={name: cues[name][rows] for name in told},
            )
        )
    return groups


def answered_displays(
    trials: pd.DataFrame, cells: Integers | int = 0, columns: Sequence[str] = ()
) -> tuple[list[Displays], list[Integers]]:
    """The groups, and their responses.

    The trials of each are sorted by their numbers, if any, and their content. Sums then round alike
    whatever the order of the rows, and so a search along a flat ridge ends at the same point.
    """
    responses = trials["response"].to_numpy(dtype=np.int64)
    is_numbered = "trial" in trials and is_numeric_dtype(trials["trial"])
    counted = numbers(trials, "trial", 0.0) if is_numbered else np.zeros(len(trials))
    groups = []
    for group in group_displays(trials, cells, columns):
        content = [pd.factorize(values, sort=True)[0] for values in group.cues.values()]
        content += [responses[group.rows], group.slots, group.obliqueness, group.offsets]
        content.append(counted[group.rows])
        groups.append(group.selected(np.lexsort(np.column_stack(content).T)))
    return groups, [responses[group.rows] for group in groups]


def compared_slots(trials: pd.DataFrame, filled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The filled slots or, where localization offers a choice among some, only those."""
    offered, options = np.zeros_like(filled), option_columns(trials.columns)
    if not options:
        return filled
    for option in options:
        offered |= numbers(trials, option)[:, None] == np.arange(1, filled.shape[1] + 1)
    limited = offered.any(axis=1) & (trials["task"] == "localization").to_numpy()
    return np.where(limited[:, None], offered, filled)


def checked_params(model: Model, parameters: Sequence[Parameter], params: Params) -> Params:
    """The values of these parameters, once every name and value in `params` is found sound."""
    if len(params) != len(parameters):
        check_names(params.keys(), model)
        check_effects_are_known(params, parameters)
    return checked_values(parameters, params)


def check_effects_are_known(params: Iterable[str], parameters: Sequence[Parameter]) -> None:
    """An effect without its formula would be passed over in silence."""
    known = {name for each in parameters for name in (each.name, each.family)}
    for name in params:
        if name not in known and name.partition(":")[0] in known:
            effects = ", ".join(each.name for each in parameters if ":" in each.name)
            remedy = f"Its effects are {effects}." if effects else "Pass `formulas` too."
            raise InputError(f"The model has no effect {name!r}. {remedy}")
