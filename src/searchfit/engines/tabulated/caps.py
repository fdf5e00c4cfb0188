"""The trials on which the tables cannot follow the cap on an item's evidence.

With an oblique effect and nearly equal precision, every item has a cap of its own, where its CDF
has an infinite slope. That matters where the cap lies near the criterion, or near a rival's cap.
The same holds where formulas give each trial a precision or a criterion of its own.
"""

import math
from collections.abc import Iterator

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import own_laws, varying
from searchfit.engines.tabulated.items import NOISE_SPREAD, Items, blur
from searchfit.engines.tabulated.products import Mask
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.observer.evidence import evidence
from searchfit.observer.parts import Observer
from searchfit.observer.precision import concentration

_TRIALS_AT_ONCE = 1000
# All in units of evidence. The tables can follow a cap that is blurred by more than this.
_SHARP = {"detection": 0.036, "localization": 0.015}
# Precision that varies by a larger share than this no longer only shifts an item's law.
_NARROW = 0.15
# How near the criterion a cap spoils a sum, and the most and the least evidence a maximum.
_SUM_REACH = 0.065
_MAX_REACH = (0.1, 0.2)
_RIVAL_REACH = 0.025
# Two items whose caps are under this add up to a narrow heap with sharp corners.
_VAGUE = 0.7
# Two caps are seldom met if their items' log densities at the target fall short by more than this.
_RARE = 1.0

# The range of log precision is sampled in this many steps, and is kept wide enough to take
# differences over. Formulas can make it far wider than one trial's, and so limit the steps' length.
_STEPS, _LONGEST_STEP = 8, 0.08
_LEAST_SPAN = 0.01
_ON_AND_OPPOSITE = np.array([[0], [np.pi]])


def may_spoil(observer: Observer) -> bool:
    """Whether items have sharp caps of their own, which the tables cannot follow."""
    own_caps = not varying.is_plain(observer) and observer.evidence is evidence
    return own_caps and blur(observer) <= 2 * _SHARP[observer.task]


def refined(
    chances: Floats, items: Items, observer: Observer, wanted: Mask | None = None
) -> Floats:
    """The tables' chances of "absent", or of each `wanted` item, mended where a cap spoils them."""
    if not may_spoil(observer):
        return chances
    if not (varying.differs_in_precision(observer) or observer.sums_evidence):
        return chances  # `largest` follows one cap at any criteria.
    for rows, shares, laws in _spoilt(items, observer):
        # The two methods are blended, so that the likelihood stays continuous.
        if wanted is None:
            chances[rows] += shares * (own_laws.absent(laws, observer) - chances[rows])
        else:
            at = rows[:, None], items.nearest_first[rows]
            afresh = own_laws.largest(laws, observer, wanted[at])
            chances[at] += shares[:, None] * (afresh - chances[at])
    return chances


def _spoilt(items: Items, observer: Observer) -> Iterator[tuple[Integers, Floats, own_laws.Laws]]:
    """Batches of trials, how far each needs its own laws, and those laws."""
    scorer, offsets = items.scorer(observer), items.by_nearness.offsets
    losses = varying.item_losses(items.by_nearness, observer)
    span = max(varying.widest_loss(observer), _LEAST_SPAN)
    steps = _STEPS
    if isinstance(observer, varying.Varying):
        steps = max(steps, math.ceil(span / _LONGEST_STEP))
    sampled, criteria = np.arange(steps + 1) / steps * span, varying.criteria_of(observer)
    means = observer.mean_precision * np.exp(-sampled)
    extremes, sharp = scorer(_ON_AND_OPPOSITE, concentration(means)), _SHARP[observer.task]
    if observer.task == "localization":
        # The cells are finer where there is little evidence.
        sharp *= math.sqrt(min(max(2 * extremes[0, 0], 1e-6), 1))
    ends, spreads, sharpness = _item_ends(
        losses / sampled[1],
        extremes,
        np.sqrt(observer.precision_scale / means),
        sampled[1],
        NOISE_SPREAD / observer.alpha,
        sharp,
    )
    if observer.task == "localization":
        shares = _near_a_rival(ends, sharpness, offsets)
    else:
        each = np.full(len(losses), observer.criterion if criteria is None else criteria, float)
        shares = _near_the_criterion(ends, sharpness, each, observer.sums_evidence)
    near = np.flatnonzero(shares)
    for start in range(0, len(near), _TRIALS_AT_ONCE):
        rows = near[start : start + _TRIALS_AT_ONCE]
        own = observer.mean_precision * np.exp(-losses[rows])
        # The cap follows log precision, whose mean lies below the log of the mean.
        kappas = concentration(own * own / (own + observer.precision_scale / 2))
        laws = own_laws.Laws.of(kappas, offsets[rows], spreads[0, rows], scorer)
        if criteria is not None:
            # A higher criterion is the same as less evidence.
            laws.edges[:] -= (criteria[rows] - observer.criterion)[:, None, None]
        yield rows, shares[rows], laws


@compiled(fastmath=True)
def _under(value: float, limit: float) -> float:
    """1 up to the limit, and 0 from a third beyond it."""
    return min(max(4 - 3 * abs(value) / limit, 0), 1)


@compiled(fastmath=True)
def _item_ends(
    positions: Floats, ends: Floats, variation: Floats, step: float, noise: float, sharp: float
) -> tuple[Floats, Floats, Floats]:
    """2 × trials × items: the most and least evidence, their spreads, and whether they are sharp.

    Items lie at `positions` among log precisions a `step` apart, each with its `variation`.
    """
    own, spreads, sharpness = np.empty((3, 2, *positions.shape))
    for trial, item in np.ndindex(positions.shape):
        node = min(int(positions[trial, item]), len(variation) - 2)
        fraction = positions[trial, item] - node
        varies = variation[node] + fraction * (variation[node + 1] - variation[node])
        narrow = _under(varies, _NARROW)
        for end in range(2):
            rise = ends[end, node + 1] - ends[end, node]
            spread = abs(rise) * varies / step
            own[end, trial, item] = ends[end, node] + fraction * rise
            spreads[end, trial, item] = spread
            sharpness[end, trial, item] = _under(math.sqrt(spread**2 + noise**2), sharp) * narrow
    return own, spreads, sharpness


@compiled(fastmath=True)
def _near_the_criterion(ends: Floats, sharpness: Floats, criteria: Floats, summed: bool) -> Floats:
    shares = np.zeros(ends.shape[1])
    for trial, criterion in enumerate(criteria):
        if summed:
            # The others' sum blurs the nearest item's cap, unless it is about zero or one term.
            cap = ends[0, trial, 0]
            vague = _under(cap, _VAGUE) if ends.shape[2] == 2 else 0
            shares[trial] = max(_under(cap - criterion, _SUM_REACH), vague) * sharpness[0, trial, 0]
            continue
        for end, item in np.ndindex(2, ends.shape[2]):
            near = _under(ends[end, trial, item] - criterion, _MAX_REACH[end])
            shares[trial] = max(shares[trial], near * sharpness[end, trial, item])
    return shares


@compiled(fastmath=True)
def _near_a_rival(ends: Floats, sharpness: Floats, offsets: Floats) -> Floats:
    shares, rarity = np.zeros(len(offsets)), np.empty(offsets.shape[1])
    for trial in range(len(shares)):
        for item, offset in enumerate(offsets[trial]):
            cap = ends[0, trial, item]
            rarity[item] = (cap - ends[1, trial, item]) * math.sin(offset / 2) ** 2
            for rival in range(item):
                near = _under(cap - ends[0, trial, rival], _RIVAL_REACH) * sharpness[0, trial, item]
                near *= _under(rarity[item] + rarity[rival], _RARE)
                shares[trial] = max(shares[trial], near)
    return shares
