"""The probability that an item has the largest evidence: P(r) = ∫ Π_{i≠r} F_i dF_r.

The target is always a candidate, so the largest evidence is at least the target's. The integral
therefore runs over quantiles of the target's evidence, evenly spaced in their logit, where the
integrand is smooth whatever the parameters are.
"""

import math
from functools import cache, cached_property

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import between_caps, caps, modes, products, varying
from searchfit.engines.tabulated.cells import cdf_table, cells, with_zero_cell_split
from searchfit.engines.tabulated.grids import DISTANCES, Singles
from searchfit.engines.tabulated.items import Items, Rows, blur
from searchfit.engines.tabulated.lanes import LANES, aligned, filled, load, store
from searchfit.engines.tabulated.products import PAIR, Mask
from searchfit.engines.tabulated.softmax import levels_at, noise_operator
from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.observer.displays import Displays, Integers
from searchfit.observer.evidence import nearness
from searchfit.observer.parts import Observer

_LOGITS = np.linspace(-11, 8.5, 64)
_LEVELS = levels_at(_LOGITS)
# Sixth-order central differences, over the neighbours one, two and three nodes away.
_NEAR, _MIDDLE, _FAR = 3 / 4, -3 / 20, 1 / 60


def _levels(observer: Observer) -> Floats:
    """Items of unlike precision each vary over a part of the range only, and so need closer nodes.

    Their caps spread over log(1 + β), and need closer ones still unless they are blurred.
    """
    if not observer.beta:
        return _LEVELS
    for_caps = (1.1 + 1.15 * varying.widest_loss(observer)) / (1 + blur(observer) / 0.07)
    least = 1.5 + 0.25 * varying.trial_span(observer)
    closer = max(least, for_caps * (observer.evidence is not nearness))
    count = PAIR * math.ceil(closer * len(_LOGITS) / PAIR)
    return levels_at(_LOGITS[-1] + (_LOGITS[1] - _LOGITS[0]) / closer * np.arange(1 - count, 1))


@compiled(fastmath=True)
def _quantiles(target: Singles, levels: Floats, positions: Floats) -> None:
    """Where each of the target's quantiles lies: its cell, plus how far through that."""
    cell, below = 0, 0.0
    for node in range(len(positions)):
        quantile = levels[1, node]
        while target[cell] < quantile:
            cell, below = cell + 1, target[cell]
        positions[node] = cell + 0.999999 * (quantile - below) / (target[cell] - below)


@compiled(fastmath=True)
def _at_quantiles(cdf: Singles, positions: Floats, values: Singles) -> None:
    for node in range(len(positions)):
        cell = int(positions[node])
        upper = np.float32(positions[node] - cell)
        lower = np.float32(1) - upper if cell else np.float32(0)
        above, below, at = np.uint64(cell), np.uint64(max(cell - 1, 0)), np.uint64(node)
        for mean in range(np.uint64(len(cdf))):
            for mode in range(np.uint64(cdf.shape[1])):
                low, high = cdf[mean, mode, below], cdf[mean, mode, above]
                values[mean, mode, at] = lower * low + upper * high


@compiled(fastmath=True)
def _with_increments(cdfs: Singles) -> Singles:
    """The tables of CDFs at the nodes, and after them those of their increments."""
    means, _, width = cdfs.shape
    rows, stride = means * DISTANCES, width + 2 * LANES
    both, padded = aligned(2 * cdfs.size), aligned(rows * stride)
    for row in range(rows):
        for start in range(0, width, LANES):
            run = load(cdfs, row * width + start)
            store(both, row * width + start, run)
            store(padded, row * stride + LANES + start, run)
        store(padded, row * stride, filled(both[row * width]))
        store(padded, row * stride + LANES + width, filled(both[row * width + width - 1]))
    for row in range(rows):
        for start in range(0, width, LANES):
            at = row * stride + LANES + start
            increments = (
                _NEAR * (load(padded, at + 1) - load(padded, at - 1))
                + _MIDDLE * (load(padded, at + 2) - load(padded, at - 2))
                + _FAR * (load(padded, at + 3) - load(padded, at - 3))
            )
            store(both, cdfs.size + row * width + start, increments)
        # The last node takes all that lies above it.
        both[cdfs.size + row * width + width - 1] += 1 - both[row * width + width - 1]
    return both.reshape(2 * means, DISTANCES, width)


class Localization:
    """The chances that items are chosen in one group of trials, before any slip or lapse."""

    def __init__(self, displays: Displays, given: Integers) -> None:
        if not (np.abs(displays.offsets).min(axis=1) < 0.02).all():
            raise InputError("In localization, the target must be among the slots on offer.")
        self.responses = displays.slots
        self.answer = self.responses == given[:, None]
        self._items = Items(displays)
        self._to_increments = self.answer * np.uint32(DISTANCES)

    def given(self, observer: Observer) -> Floats:
        if observer.beta and (caps.may_spoil(observer) or self._is_between_caps(observer)):
            return self.every(observer, wanted=self.answer)[self.answer]
        tables, (first, basis, shares) = self._integrand(observer)
        # The item that was chosen reads the increments.
        further = self._to_increments
        if len(tables) > 2:
            further = further * np.uint32(len(tables) // 2)
        rows = Rows(first + further, basis, shares)
        return rows.sums(tables, _ones(tables.shape[2]), is_complex=False)

    def every(self, observer: Observer, wanted: Mask | None = None) -> Floats:
        """Trials × items. Any that are not `wanted` may be less exact."""
        if self._is_between_caps(observer):
            return self._between_caps.choices(observer)
        tables, rows = self._integrand(observer)
        chances = products.sums_for_each_item(tables, *rows)
        wanted = np.ones(chances.shape, bool) if wanted is None else wanted
        return caps.refined(chances, self._items, observer, wanted)

    def _is_between_caps(self, observer: Observer) -> bool:
        return between_caps.applies(self._items, observer)

    @cached_property
    def _between_caps(self) -> between_caps.BetweenCaps:
        return between_caps.BetweenCaps(self._items.displays)

    def _integrand(self, observer: Observer) -> tuple[Singles, Rows]:
        blend, scale = self._items.blend(observer), observer.precision_scale
        unlike, noisy = observer.beta > 0, math.isfinite(observer.alpha)
        # Below a precision of 1, the cap moves less with precision.
        sharp = unlike and blur(observer) * min(observer.mean_precision, 1) ** 0.5 < 0.15
        fine = (sharp or self._items.crowded) and observer.evidence is not nearness
        cdf = cdf_table(fine, self._items.scorer(observer)).amplitudes(blend.means, scale)
        if unlike and scale and not noisy:
            cdf = with_zero_cell_split(cdf, fine, np.divide(blend.means, scale))
        target, levels = modes.at_target(cdf), _levels(observer)
        positions = np.empty(levels.shape[1])
        _quantiles(target, levels, positions)
        if noisy:
            # Less noise is lost in the cells' own width, and would leave the nodes no room.
            alpha = min(observer.alpha, 4 / cells(fine).least_width)
            first, operator = noise_operator(target, levels, positions, alpha, cells(fine).table)
            at_nodes = modes.matrix_products(cdf, first, operator)
        else:
            at_nodes = np.empty((*cdf.shape[:2], len(positions)), np.float32)
            _at_quantiles(cdf, positions, at_nodes)
        return _with_increments(modes.splines(at_nodes)), self._items.rows(blend)


@cache
def _ones(count: int) -> Singles:
    return np.ones(count, np.float32)
