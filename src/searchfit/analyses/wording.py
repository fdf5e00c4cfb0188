"""An effect in words. Its row has the columns of the table `effects`, however it was estimated."""

import math
from collections.abc import Iterable

from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.prose import Row
from searchfit.observer.model import Model
from searchfit.observer.parameters import Parameter

_QUANTITIES = {
    "J": "mean precision",
    "tau": "the scale of precision τ",
    "p_present": "the prior probability of a target",
    "alpha": "the inverse temperature α",
    "rho": "the criterion ρ",
    "lapse": "the lapse rate",
}
_LARGEST_EXPONENT = 700


def quantity(name: str, design: Design) -> str:
    """A parameter or a family, as a sentence calls it."""
    if name in _QUANTITIES:
        return _QUANTITIES[name]
    declared = parameters_of(design).get(name)
    return declared.symbol if declared else name


def parameters_of(design: Design) -> dict[str, Parameter]:
    """Those of all the models, by name."""
    sizes, tasks = design.set_sizes(), design.levels("task")
    models = map(Model.parse, design.models)
    return {each.name: each for model in models for each in model.parameters(sizes, tasks)}


def beyond_family(effect: Row, others: Iterable[Row], design: Design) -> str:
    """Words to follow a finding on `J6` that adds to the same term's effect on every `J`."""
    own = parameters_of(design).get(effect["parameter"])
    family = own.family if own and own.family != own.name else None
    for other in others:
        if other["parameter"] == family and term(other) == term(effect):
            return f", beyond the effect on {quantity(other['parameter'], design)} as a whole"
    return ""


def term(effect: Row) -> str:
    """Such as "cue (valid − neutral) × age"."""
    sides = [_contrast(effect, side) for side in ("within", "between") if effect[side]]
    return " × ".join(sides) or effect["effect"]


def _contrast(effect: Row, side: str) -> str:
    level, reference = effect[f"{side}_level"], effect[f"{side}_reference"]
    return f"{effect[side]} ({level} − {reference})" if level else effect[side]


def finding(effect: Row, what: str, *, is_clear: bool, hedge: str) -> str:
    """A clause such as "mean precision was higher for cue “valid” than for “neutral”"."""
    side, more, less = "between" if effect["between"] else "within", "higher", "lower"
    if effect["within"] and effect["between"]:
        what = f"the effect of {_contrast(effect, 'within')} on {what}"
    column, level, reference = (effect[side + end] for end in ("", "_level", "_reference"))
    rises = effect["estimate"] > 0
    if " × " in column:
        did = "depended" if is_clear else f"did not depend {hedge}"
        words = f"{did} on the interaction {column}"
    elif level and is_clear:
        words = f"was {more if rises else less} for {column} “{level}” than for “{reference}”"
    elif level:
        words = f"did not differ {hedge} between {column} “{level}” and “{reference}”"
    elif is_clear:
        words = f"{'rose' if rises else 'fell'} with {column}"
    else:
        words = f"did not change {hedge} with {column}"
    return f"{what} {words}" + (f" at {effect['at']}" if effect["at"] else "")


def size(effect: Row) -> str:
    """Such as "ratio 1.52 [1.21, 1.90]"."""
    values = [effect[name] for name in ("estimate", "low", "high")]
    noun = {"log": "ratio", "logit": "odds ratio", "identity": "difference"}[effect["scale"]]
    half = (values[2] - values[1]) / 2
    decimals = min(max(2, 1 - math.floor(math.log10(2 * half))), 8) if half > 0 else 2
    if effect["scale"] != "identity":
        values = [math.exp(min(value, _LARGEST_EXPONENT)) for value in values]
    if effect["within"] and effect["between"]:
        noun += f" of {noun}s"
    estimate, low, high = (
        prose.number(value, decimals)
        if 0.01 < abs(value) < 100
        else prose.setting(float(f"{value:.2g}"))
        for value in values
    )
    numbers = [effect[s] for s in ("within", "between") if effect[s] and not effect[f"{s}_level"]]
    per = " per unit" if any(" × " not in column for column in numbers) else ""
    return f"{noun} {prose.bracketed(estimate, low, high)}{per}"
