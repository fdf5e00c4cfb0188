"""The population's priors, each stated by a range in natural units that holds 95% of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.special import ndtri, stdtrit

from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.observer.effects import on_link_scale, typical_change
from searchfit.observer.model import Model, check_names
from searchfit.observer.parameters import Parameter, Range

GivenPriors = Mapping[str, float | Sequence[float]]

DEGREES = 2.0
"""Of the half-t prior of each spread. With 2, each correlation is uniform (Huang & Wand, 2013)."""
_LARGEST_SPREAD = 3.0
_CONTRAST_SHARE = 0.5
# Where a link does not reach a bound, the range ends this many times nearer to it than any guess.
_FACTOR_BEYOND_GUESSES = 30


@dataclass(frozen=True)
class Priors:
    """On the link scales: a normal for each coefficient, and a half-t for each component's spread.

    A subject's values are `basis @ components`. Most components are just a parameter, but a family
    such as `J` has its level and contrasts, so that its members are expected to vary together.
    """

    centres: Floats
    deviations: Floats
    basis: Floats
    spread_scales: Floats
    table: pd.DataFrame
    """The same as `name`, `lower` and `upper`, in the units of the summary."""


def spread_name(name: str) -> str:
    return f"sd({name})"


def priors_for(
    coefficients: Sequence[Parameter],
    varying: Sequence[Parameter],
    model: Model,
    given: GivenPriors,
) -> Priors:
    _check_names(given, coefficients, varying, model)
    ranges = {each.name: _range(each, given) for each in coefficients}
    low, high = np.transpose(
        [[on_link_scale(p, end) for end in ranges[p.name]] for p in coefficients]
    )

    families: dict[str, list[int]] = {}
    for at, each in enumerate(varying):
        families.setdefault(each.family or each.name, []).append(at)
    basis, largest = np.eye(len(varying)), np.empty(len(varying))
    for family, (first, *others) in families.items():
        name = family if others else varying[first].name
        largest[first] = _largest_spread(varying[first], name, given)
        ranges[spread_name(name)] = (0, largest[first])
        if others:
            members = [first, *others]
            basis[np.ix_(members, members)] = np.vstack(
                [np.ones(len(members)), helmert(len(members))]
            ).T
            largest[others] = _CONTRAST_SHARE * largest[first]
            ranges[spread_name(f"contrasts of {name}")] = (0, _CONTRAST_SHARE * largest[first])
    rows = [(name, *ends) for name, ends in ranges.items()]
    return Priors(
        centres=(low + high) / 2,
        deviations=(high - low) / (2 * ndtri(0.975)),
        basis=basis,
        spread_scales=largest / stdtrit(DEGREES, 0.975),
        table=pd.DataFrame(rows, columns=["name", "lower", "upper"]),
    )


def _check_names(
    given: GivenPriors,
    coefficients: Sequence[Parameter],
    varying: Sequence[Parameter],
    model: Model,
) -> None:
    """A prior that nothing would use is refused, unless it is for another set size or task."""
    known = [each.name for each in coefficients] + [spread_name(each.name) for each in varying]
    for name in map(str, given):
        inner = name[3:-1] if name.startswith("sd(") and name.endswith(")") else name
        check_names([inner], model)
        if ":" in inner and name not in known:
            raise InputError(f"There is a prior for {name}, but only {', '.join(known)} take one.")
    for each in varying:
        siblings = [other for other in varying if each.family and other.family == each.family]
        if len(siblings) > 1 and spread_name(each.name) in given:
            raise InputError(
                f"{', '.join(other.name for other in siblings)} vary together, and their spreads "
                f"have one prior. Give it as sd({each.family})."
            )


def _range(parameter: Parameter, given: GivenPriors) -> Range:
    name = parameter.name if parameter.name in given else parameter.family or ""
    if name in given:
        return _checked_range(parameter, name, given[name])
    if ":" in parameter.name:
        return -2 * parameter.unit, 2 * parameter.unit
    low, high = parameter.low, parameter.high
    if not math.isfinite(on_link_scale(parameter, low)):
        low = min(*parameter.guesses, high) / _FACTOR_BEYOND_GUESSES
    if not math.isfinite(on_link_scale(parameter, high)):
        high = 1 - (1 - max(*parameter.guesses, low)) / _FACTOR_BEYOND_GUESSES
    return low, high


def _checked_range(parameter: Parameter, name: str, ends: object) -> Range:
    pair = list(ends) if isinstance(ends, Sequence | np.ndarray) else []
    if len(pair) == 2 and all(isinstance(end, Real) for end in pair):
        low, high = (on_link_scale(parameter, end) for end in pair)
        if -math.inf < low < high < math.inf:
            return float(pair[0]), float(pair[1])
    within = {"log": ", both above 0", "logit": ", both between 0 and 1", "identity": ""}
    raise InputError(
        f"The prior of {name} is {ends!r}. Give a lower and a higher number"
        f"{within[parameter.link]}; 95% of the prior will lie between them."
    )


def _largest_spread(parameter: Parameter, own_name: str, given: GivenPriors) -> float:
    for name in (spread_name(own_name), spread_name(parameter.family or "")):
        if name in given:
            largest = given[name]
            if isinstance(largest, Real) and 0 < float(largest) < math.inf:
                return float(largest)
            raise InputError(
                f"The prior of {name} is {largest!r}. Give one positive number; 95% of the prior "
                "will lie below it."
            )
    return parameter.unit if ":" in parameter.name else _LARGEST_SPREAD * typical_change(parameter)
