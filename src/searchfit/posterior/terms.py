"""Which effects vary over subjects, which belong to the population, and what conditions share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from searchfit.errors import InputError
from searchfit.fitting.centring import Centring
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.observer.effects import Effect, Effects, acts_on, code_effects, columns_of_their_own
from searchfit.observer.model import Model
from searchfit.observer.parameters import Parameter
from searchfit.observer.within import properties_of


@dataclass(frozen=True)
class Between:
    """An effect whose term is a subject's property, alone or times a within-subject term."""

    parameter: Parameter
    weights: dict[str, Floats]
    """For each parameter that it moves, how far one unit of it moves each subject's."""


def between_effects(
    effects: Effects, trials: pd.DataFrame, subjects: Sequence[Integers], free: Sequence[Parameter]
) -> list[Between]:
    """Those of the free effects that are the population's. `subjects` holds each one's rows."""
    by_name = {each.name: each for each in free}
    matrix = effects.matrix(trials)
    columns = {each.parameter.name: matrix[:, at] for at, each in enumerate(effects.effects)}
    properties = properties_of(trials, effects.columns)
    found = []
    for effect in effects.effects:
        name, within = effect.parameter.name, set(effect.columns) - properties
        if name not in by_name or within == set(effect.columns):
            continue
        if within:
            slopes = {
                other.parameter.name: columns[other.parameter.name]
                for other in effects.effects
                if other.target == effect.target
                and set(other.columns) == within
                and other.parameter.name in by_name
            }
            moved = effects.targets[effect.target]
            if within <= columns_of_their_own(moved):
                slopes = {
                    e.name: acts_on([e], trials).astype(float) for e in moved if e.name in by_name
                }
            weights = _slope_weights(columns[name], slopes, subjects)
        else:
            values = np.array([max(columns[name][rows], key=abs) for rows in subjects])
            weights = dict.fromkeys(_moved_by(effect, effects, by_name), values)
        if weights:
            found.append(Between(by_name[name], weights))
    return found


def _moved_by(effect: Effect, effects: Effects, free: dict[str, Parameter]) -> list[str]:
    moved = [each.name for each in effects.targets[effect.target]]
    if held := [name for name in moved if name not in free]:
        raise InputError(
            f"{held[0]} is fixed for all subjects, so {effect.parameter.name} cannot make it "
            "differ between them. Free it, or leave that term out."
        )
    return moved


def _slope_weights(
    column: Floats, slopes: dict[str, Floats], subjects: Sequence[Integers]
) -> dict[str, Floats]:
    """Each subject's column as a sum of their slopes' columns, or nothing if it is no such sum.

    It is none in `J ~ cue:age`, which lacks `cue`. The interaction itself then varies.
    """
    if not slopes:
        return {}
    basis, weights = np.column_stack(list(slopes.values())), []
    for rows in subjects:
        weights.append(np.linalg.lstsq(basis[rows], column[rows], rcond=None)[0])
        if not np.allclose(basis[rows] @ weights[-1], column[rows], atol=1e-9 * np.ptp(column)):
            return {}
    return {
        name: own
        for name, own in zip(slopes, np.transpose(weights), strict=True)
        if np.abs(own).max() > 1e-9 * np.abs(weights).max()
    }


def to_zero(effects: Effects, trials: pd.DataFrame, varying: Sequence[Parameter]) -> Floats:
    """The matrix that takes values in the middle of the trials to values where all terms are 0.

    They differ only for numbers that never are 0. Priors and bounds would make no sense there.
    """
    places = {each.name: at for at, each in enumerate(varying)}
    own = tuple(each for each in effects.effects if each.parameter.name in places)
    matrix = np.eye(len(varying))
    for moved, weights in Centring.of(replace(effects, effects=own), trials, ()).weights.items():
        if moved.name in places:
            matrix[places[moved.name], [places[name] for name in weights]] -= [*weights.values()]
    return matrix


def with_conditions(
    effects: Effects, trials: pd.DataFrame, model: Model, free: Sequence[Parameter]
) -> tuple[str, ...]:
    """The formulas, with `condition` for every free parameter unless one already stands for it."""
    texts = {formula.target: formula.text for formula in effects.formulas}

    def can_be_coded(text: str) -> bool:
        try:
            code_effects(text, trials, model)
        except InputError:
            return False
        return True

    if (trials["condition"] == "").any():
        raise InputError(
            "Some trials have a condition and others have none. Label them all, or pass "
            "`pool_conditions=True`."
        )
    # A formula that cannot take `condition` as well has a term that says the same.
    if not all(can_be_coded(f"{text} + condition") for text in texts.values()):
        return effects.texts
    for target in dict.fromkeys(each.family or each.name for each in free if ":" not in each.name):
        if target in texts:
            texts[target] += " + condition"
        elif can_be_coded(f"{target} ~ condition"):
            texts[target] = f"{target} ~ condition"
    return tuple(texts.values())
