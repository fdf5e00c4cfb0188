"""The probability that an item has the largest evidence: P(r) = ∫ Π_{i≠r} F_i dF_r.

The target is always a candidate, so the largest evidence is at least the target's. The integral
therefore runs over quantiles of the target's evidence, evenly spaced in their logit, where the
integrand is smooth whatever the parameters are.
"""

import math

import numpy as np

from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.likelihood import caps, modes, products
from searchfit.likelihood.cells import cdf_table, cells, with_zero_cell_split
from searchfit.likelihood.compiled import compiled
from searchfit.likelihood.grids import DISTANCES, Singles
from searchfit.likelihood.items import Blend, Items, Mask, blur
from searchfit.likelihood.vector_math import exp
from searchfit.observer.displays import Displays, Integers
from searchfit.observer.parts import Observer
from searchfit.observer.slips import landing_probabilities

_LOGITS = np.linspace(-11, 8.5, 64)
# Items of unlike precision each vary over a part of the range only, and so need closer nodes.
_FINE_LOGITS = np.linspace(-11, 8.5, 96)


@compiled()
def _quantiles(target: Singles, logits: Floats) -> tuple[Integers, Floats]:
    """The cell that holds each of the target's quantiles, and how far through it."""
    cells, fractions = np.empty(len(logits), np.int64), np.empty(len(logits))
    cell, below = 0, 0.0
    for node, logit in enumerate(logits):
        quantile = 1 / (1 + math.exp(-logit))
        while target[cell] < quantile:
            cell, below = cell + 1, target[cell]
        cells[node], fractions[node] = cell, (quantile - below) / (target[cell] - below)
    return cells, fractions


@compiled(fastmath=True)
def _at_quantiles(cdf: Singles, target: Singles, logits: Floats) -> Singles:
    cells, fractions = _quantiles(target, logits)
    rows = cdf.reshape(-1, cdf.shape[2])
    values = np.empty((len(rows), len(cells)), np.float32)
    above, below = cells.astype(np.uint32), np.maximum(cells - 1, 0).astype(np.uint32)
    upper, lower = fractions.astype(np.float32), ((1 - fractions) * (cells > 0)).astype(np.float32)
    for row in range(len(rows)):
        for node in range(len(cells)):
            values[row, node] = (
                lower[node] * rows[row, below[node]] + upper[node] * rows[row, above[node]]
            )
    return values.reshape(len(cdf), -1, len(cells))


@compiled(fastmath=True)
def _below_nodes(locations: Singles, rates: Singles, nodes: Singles) -> Singles:
    """Cells × nodes: Gumbel CDFs, differenced over cells because the table is cumulative."""
    below = np.empty((len(locations), len(nodes)), np.float32)
    for cell in range(len(locations)):
        location, rate = locations[cell], rates[cell]
        for node in range(len(nodes)):
            z = min(max((location - nodes[node]) * rate, np.float32(-18)), np.float32(2.9))
            below[cell, node] = exp(-exp(z))
    for cell in range(len(locations) - 1):
        for node in range(len(nodes)):
            below[cell, node] -= below[cell + 1, node]
    return below


@compiled(fastmath=True)
def _logits_reached(target: Singles, below: Singles) -> Singles:
    """The logit of the CDF of the target's noisy evidence, at each node."""
    logits = np.zeros(below.shape[1], np.float32)
    for cell in range(len(target)):
        for node in range(len(logits)):
            logits[node] += target[cell] * below[cell, node]
    for node in range(len(logits)):
        share = min(max(logits[node], 1e-7), 1 - 1e-6)
        logits[node] = math.log(share / (1 - share))
    return logits


@compiled()
def _evenly_spaced(reached: Singles, wanted: Floats) -> bool:
    """Whether the nodes are close and smooth enough for differences, but for the far tails."""
    step = wanted[1] - wanted[0]
    for node in range(1, len(wanted) - 1):
        before, after = reached[node] - reached[node - 1], reached[node + 1] - reached[node]
        if abs(reached[node]) < 6 and (after > 1.4 * step or abs(after - before) > 0.1 * step):
            return False
    return True


@compiled()
def _interpolated(wanted: Floats, reached: Singles, nodes: Singles) -> Singles:
    """Like `np.interp`, but for values that rounding may leave slightly out of order."""
    nearer, low = np.empty_like(nodes), 0
    for node, logit in enumerate(wanted):
        while low < len(nodes) - 2 and reached[low + 1] < logit:
            low += 1
        fraction = (logit - reached[low]) / max(reached[low + 1] - reached[low], 1e-6)
        nearer[node] = nodes[low] + min(max(fraction, 0), 1) * (nodes[low + 1] - nodes[low])
    return nearer


@compiled(fastmath=True)
def _noise_operator(
    target: Singles,
    logits: Floats,
    alpha: float,
    centres: Floats,
    widths: Floats,
    added_variance: Floats,
) -> tuple[int, Singles]:
    """The first cell that matters, and cells × nodes from there on.

    It takes the table to CDFs of evidence plus Gumbel noise, at their quantiles. A softmax choice
    is the item for which that sum is the largest.
    """
    holding, fractions = _quantiles(target, logits)
    nodes = np.empty(len(logits), np.float32)
    for node, cell in enumerate(holding):
        # Sums of quantiles are a first guess at the quantiles of the sum.
        noise = -(math.log(math.log1p(math.exp(-logits[node]))) + np.euler_gamma) / alpha
        nodes[node] = centres[cell] + (fractions[node] - 0.5) * widths[cell] + noise
    # Evidence under the first cell is under every node too, and none lies over the last.
    first, last = max(holding[0] - 2, 0), len(centres) - 1
    while first > 0 and centres[first] > nodes[0] - 8 / alpha:
        first -= 1
    while abs(target[last - 1] - 1) < 1e-6:
        last -= 1
    locations, rates = np.empty((2, last + 1 - first), np.float32)
    for at, cell in enumerate(range(first, last + 1)):
        # Each cell becomes a Gumbel whose variance allows for the cell's own width.
        variance = max((math.pi / alpha) ** 2 / 6 - added_variance[cell], widths[cell] ** 2 / 12)
        scale = math.sqrt(6 * variance) / math.pi
        locations[at], rates[at] = centres[cell] - np.euler_gamma * scale, 1 / scale
    for _ in range(8):
        below = _below_nodes(locations, rates, nodes)
        reached = _logits_reached(target[first : last + 1], below)
        if _evenly_spaced(reached, logits):
            break
        nodes = _interpolated(logits, reached, nodes)
    return first, below


@compiled(fastmath=True)
def _with_increments(amplitudes: Singles) -> Singles:
    """Each mean precision's CDFs, and under them dF, by sixth-order central differences."""
    nodes = amplitudes.shape[2]
    cdf = modes.splines(amplitudes).reshape(-1, nodes)
    table = products.aligned(2 * cdf.size).reshape(-1, 2 * DISTANCES, nodes)
    padded = np.empty(nodes + 6, np.float32)
    for row in range(len(cdf)):
        values = table[row // DISTANCES, row % DISTANCES]
        increments = table[row // DISTANCES, DISTANCES + row % DISTANCES]
        for node in range(nodes):
            values[node] = padded[node + 3] = cdf[row, node]
        for pad in range(3):
            padded[pad], padded[nodes + 3 + pad] = values[0], values[nodes - 1]
        for node in range(nodes):
            increments[node] = (
                np.float32(3 / 4) * (padded[node + 4] - padded[node + 2])
                - np.float32(3 / 20) * (padded[node + 5] - padded[node + 1])
                + np.float32(1 / 60) * (padded[node + 6] - padded[node])
            )
        increments[nodes - 1] += 1 - values[nodes - 1]
    return table


class Localization:
    """Response probabilities for one group of localization trials."""

    def __init__(self, displays: Displays) -> None:
        if not (np.abs(displays.offsets).min(axis=1) < 0.02).all():
            raise InputError("In localization, the target must be among the slots on offer.")
        self.responses = displays.slots
        self._items = Items(displays)

    def given(self, observer: Observer, answer: Mask) -> Floats:
        if any(observer.swap_rates):
            return self.every(observer)[answer]
        return self._winning(observer, *self._integrand(observer), answer)

    def every(self, observer: Observer) -> Floats:
        integrand, shape = self._integrand(observer), self.responses.shape
        winners = (np.broadcast_to(item, shape) for item in np.eye(shape[1], dtype=bool))
        chosen = np.column_stack([self._winning(observer, *integrand, each) for each in winners])
        if not any(observer.swap_rates):
            return chosen
        return np.einsum(
            "tc,tcr->tr", chosen, landing_probabilities(observer, self._items.displays)
        )

    def _winning(self, observer: Observer, table: Singles, blend: Blend, winner: Mask) -> Floats:
        """The winner reads the increments, and the other items the CDFs."""
        ones, shift = np.ones(table.shape[2], np.float32), np.uint32(DISTANCES) * winner
        chances = self._items.sums(products.real_sums, table, ones, blend, shift)
        return caps.refined(chances, self._items, observer, winner)

    def _integrand(self, observer: Observer) -> tuple[Singles, Blend]:
        blend, scale = self._items.blend(observer), observer.precision_scale
        unlike, noisy = observer.beta > 0, math.isfinite(observer.alpha)
        # Below a precision of 1, the cap moves less with precision.
        fine = unlike and blur(observer) * min(observer.mean_precision, 1) ** 0.5 < 0.15
        cdf = cdf_table(fine, self._items.scorer(observer)).amplitudes(blend.means, scale)
        if unlike and scale and not noisy:
            cdf = with_zero_cell_split(cdf, fine, blend.means / scale)
        target, logits = modes.at_target(cdf), _FINE_LOGITS if unlike else _LOGITS
        if noisy:
            first, operator = _noise_operator(target, logits, observer.alpha, *cells(fine))
            at_nodes = cdf[..., first : first + len(operator)] @ operator
        else:
            at_nodes = _at_quantiles(cdf, target, logits)
        return _with_increments(at_nodes), blend
