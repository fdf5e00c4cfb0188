"""A checked trial table as plain arrays, and an order of its rows that is their own."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from searchfit.geometry import (
    Floats,
    concentrations,
    correct_responses,
    degrees,
    has_right_answer,
    is_categorization,
    numbers,
    origins,
    slot_columns,
    target_slots,
)
from searchfit.trials.items import option_columns
from searchfit.trials.names import DISTRACTORS, LABELS
from searchfit.trials.problems import Mask

Digests = NDArray[np.uint64]
Integers = NDArray[np.int64]

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Rows:
    """Each field has one entry per trial. Values are in degrees, on the circle or the line."""

    target: Floats
    """NaN in a search for the odd one out."""
    origin: Floats
    items: Floats
    location: Integers
    """The target's slot, from 1, and 0 where it is absent."""
    kappa: Floats
    target_kappa: Floats
    design: Integers
    """A position in `DISTRACTORS`."""
    localizing: Mask
    categorizing: Mask
    answer: Integers
    """The right response, and −1 where there is none."""
    choices: Integers
    """The items among which a localization response chooses."""
    response: Integers
    """−1 for a display that awaits an answer."""
    seconds: Floats
    display: Digests
    """Equal for equal displays."""
    trial: Digests
    """Equal where the response and its time are equal too."""

    @classmethod
    def of(cls, trials: pd.DataFrame) -> Self:
        target, response = degrees(trials, "target_deg"), numbers(trials, "response", -1)
        items = np.array([degrees(trials, name) for name in slot_columns(trials)])
        options = [numbers(trials, name) for name in option_columns(trials.columns.tolist())]
        offered = sum(~np.isnan(option) for option in options)
        location, seconds = target_slots(trials), numbers(trials, "rt_s")
        localizing = np.asarray(trials["task"].array == "localization")
        shown = items if len(items) else [numbers(trials, "set_size")]
        display = digests([target, location, localizing, *shown, *options])
        design = np.zeros(len(trials), np.int64)
        if "distractors" in trials:
            design += pd.Index(DISTRACTORS).get_indexer(pd.Index(trials["distractors"]))
        return cls(
            target=target,
            origin=origins(trials),
            items=items.reshape(len(items), len(trials)).T,
            location=location,
            kappa=concentrations(trials, "distractor_kappa"),
            target_kappa=concentrations(trials, "target_kappa"),
            design=design,
            localizing=localizing,
            categorizing=is_categorization(trials),
            answer=np.where(has_right_answer(trials), correct_responses(trials), -1),
            choices=np.where(offered, offered, trials["set_size"].to_numpy()),
            response=response.astype(np.int64),
            seconds=seconds,
            display=display,
            trial=digests([display, response, seconds]),
        )

    def __getitem__(self, which: np.ndarray) -> Self:
        if which.dtype == bool and which.all():
            return self
        return type(self)(*(values[which] for values in vars(self).values()))

    def __len__(self) -> int:
        return len(self.target)

    def distinct(self) -> Self:
        """One of each trial that recurs with the same response and time."""
        return self[np.unique(self.trial, return_index=True)[1]]

    @property
    def distractors(self) -> Floats:
        """Trials × slots, with NaN in the target's slot and in empty ones."""
        slots = np.arange(1, self.items.shape[1] + 1)
        return np.where(self.location[:, None] == slots, np.nan, self.items)

    @property
    def correct(self) -> Mask:
        return self.response == self.answer


def digests(columns: list[np.ndarray]) -> Digests:
    """One number per row, which is the same on every machine."""
    combined = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        if column.dtype != np.uint64:
            # NaN and zero each have several patterns of bits.
            column = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        combined = pd.util.hash_array(combined * _ODD + column)
    return combined


def in_own_order(trials: pd.DataFrame) -> Integers:
    """Positions of the rows by their column `trial`, if any, and then by their displays.

    Whatever deals random numbers to rows does so in this order, so that theirs does not matter.
    Responses only order the showings of one display.
    """
    rows = Rows.of(trials)
    named = [name for name in (*LABELS, "trial") if name in trials]
    ranks = [pd.factorize(trials[name], sort=True)[0] for name in named]
    return np.lexsort([rows.trial, rows.kappa, rows.display, *ranks])
