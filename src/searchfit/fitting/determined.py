"""Which parameters the trials have a say in."""

import math
from collections.abc import Iterator

import numpy as np

from searchfit.engines.likelihood import Likelihood
from searchfit.fitting.result import is_near
from searchfit.fitting.surface import Point, Surface, moved, whole_axis
from searchfit.observer.parameters import Bounds, Parameter, Params
from searchfit.trials.chance import FEW_TRIALS

# In log-likelihood units: no difference to a search, none to a reader, and the 95% limit.
_LEVEL, _AS_GOOD, _ALLOWED = 1e-3, 0.01, 1.92
# A loss that a bound beyond it does not win back.
_GREAT = 8.0
_ROUNDING = 1e-10
# A step in search coordinates, and the share of its effect that others cannot imitate.
_STEP, _OWN_SHARE = 0.1, 1e-3


def without_idle(
    likelihood: Likelihood, bounds: Bounds | None, fixed: Params | None
) -> tuple[Surface, list[str]]:
    """The surface of the free parameters that can affect the likelihood, and the others' names.

    Fixed values or the design can leave a parameter idle, as a ring of four slots does the reach
    of swaps. An idle one is held at its lower bound.
    """
    whole = Surface.of(likelihood, bounds, fixed)
    idle = {e.name: _rest(e) for at, e in enumerate(whole.parameters) if _is_idle(whole, at)}
    return (Surface.of(likelihood, bounds, whole.fixed | idle) if idle else whole), list(idle)


def _rest(parameter: Parameter) -> float:
    """Where a parameter is put that changes nothing: an effect at 0, any other at its lowest."""
    return whole_axis(parameter).nearest(0.0) if ":" in parameter.name else parameter.low


def _is_idle(surface: Surface, index: int) -> bool:
    parameter, chances = surface.parameters[index], surface.likelihood.response_probabilities
    # Most parameters show an effect near the first guess, whose tables the search needs anyway.
    usual, axis = surface.middle_guess(), whole_axis(parameter)
    other = moved(usual, index, axis.value(axis.coordinate(usual[index]) - _STEP))
    if abs(surface(other) - surface(usual)) > _LEVEL:
        return False
    # Inside all bounds, no other parameter is at a value that switches its part off.
    points = [tuple(_inside(e, share) for e in surface.parameters) for share in (0.55, 0.3, 0.8)]
    if surface.likelihood.model.has_times:
        # Delays that far inside their bounds would leave no time to decide.
        points = [tuple(whole_axis(e).nearest(e.guesses[0]) for e in surface.parameters)]
    for point in points:
        for value in (_inside(parameter, 0.4), parameter.low, parameter.high):
            other = moved(point, index, value)
            if abs(surface(other) - surface(point)) > _LEVEL:
                return False
            change = chances(surface.named(other)) - chances(surface.named(point))
            if np.abs(change).max() > _ROUNDING:
                return False
    return True


def _inside(parameter: Parameter, share: float) -> float:
    axis = whole_axis(parameter)
    low, high = axis.limits
    return axis.value(low + share * (high - low))


def settled(surface: Surface, best: Point) -> tuple[Point, list[str]]:
    """The optimum with no value left where a search began, and what has no effect there.

    A parameter may have none at the others' estimates, as the reach of swaps that never happen.
    It goes to its lower bound. One that stayed at its start on a plateau goes to the plateau's end.
    """
    flat, level = [], surface(best) - _LEVEL
    for index, each in enumerate(surface.parameters):
        ends = [moved(best, index, end) for end in (each.low, each.high)]
        starts = [moved(best, index, whole_axis(each).nearest(guess)) for guess in each.guesses]
        if all(abs(surface(point) - surface(best)) < _LEVEL for point in (*starts, *ends)):
            best = moved(best, index, _rest(each))
            flat.append(each.name)
        elif any(math.isclose(best[index], guess, rel_tol=0.005) for guess in each.guesses):
            end = max(ends, key=surface)
            best = end if surface(end) > level else best
    return best, flat


def undetermined(surface: Surface, best: Point) -> tuple[str, ...]:
    """The parameters whose estimates mean little, judged with the others held at theirs."""
    names = set(_confounded(surface, best))
    for index, each in enumerate(surface.parameters):
        losses = {end: _loss_at(surface, best, index, end) for end in (each.low, each.high)}
        on_plateau = any(
            loss < _AS_GOOD and not is_near(best[index], end) for end, loss in losses.items()
        )
        few = surface.trials_affected(index) < FEW_TRIALS
        if few or on_plateau or max(losses.values()) < _ALLOWED:
            names.add(each.name)
    return tuple(name for name in surface.names if name in names)


def _loss_at(surface: Surface, best: Point, index: int, end: float) -> float:
    """Or that at the last guess on the way there, if it is great. Bounds need further tables."""
    low, high = sorted((best[index], end))
    on_the_way = [guess for guess in surface.parameters[index].guesses if low < guess < high]
    last = min(on_the_way, key=lambda guess: abs(guess - end), default=end)
    loss = surface(best) - surface(moved(best, index, last))
    return loss if loss > _GREAT else surface(best) - surface(moved(best, index, end))


def _confounded(surface: Surface, best: Point) -> Iterator[str]:
    """Those whose effect on every trial the others can undo, as two ways round a ring of two."""
    here = surface.likelihood.probabilities(surface.named(best))
    effects = {}
    for index, axis in enumerate(surface.axes_around(best)):
        x = axis.coordinate(best[index])
        value = axis.value(x + _STEP if x + _STEP <= axis.limits[1] else x - _STEP)
        effect = surface.likelihood.probabilities(surface.named(moved(best, index, value))) - here
        if (size := np.linalg.norm(effect)) > _LEVEL:
            effects[surface.names[index]] = effect / size
    for name, effect in effects.items():
        if others := [effects[other] for other in effects if other != name]:
            basis = np.transpose(others)
            if np.linalg.norm(effect - basis @ np.linalg.lstsq(basis, effect)[0]) < _OWN_SHARE:
                yield name
