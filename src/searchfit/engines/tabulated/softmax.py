"""Decision noise in localization. A softmax choice is the largest evidence plus Gumbel noise."""

import math

import numpy as np

from searchfit.engines.compiled import compiled, part
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.lanes import LANES, aligned, filled, load, store
from searchfit.engines.tabulated.vector_math import exp
from searchfit.geometry import Floats

_MOST_PASSES = 8
_GUMBEL_VARIANCE = math.pi**2 / 6


def levels_at(logits: Floats) -> Floats:
    """Three rows: the logits, their probabilities, and those quantiles of centred Gumbel noise."""
    odds_against = np.exp(-logits)
    gumbels = -np.log(np.log1p(odds_against)) - np.euler_gamma
    return np.array([logits, 1 / (1 + odds_against), gumbels])


@compiled(fastmath=True)
def noise_operator(
    target: Singles, levels: Floats, positions: Floats, alpha: float, cells: Floats
) -> tuple[int, Singles]:
    """The first cell that matters, and 1 × cells × nodes from there on.

    It takes a table of CDFs to those of evidence plus noise, at the `levels` of the target's.
    `positions` are where the target reaches these among the cells without noise.
    """
    logits, gumbels, count = levels[0], levels[2], levels.shape[1]
    nodes, reached, nearer = aligned(count), aligned(count), aligned(count)
    for node in range(count):
        # Sums of quantiles are a first guess at the quantiles of the sum.
        cell = int(positions[node])
        noise = gumbels[node] / alpha
        nodes[node] = cells[cell, 0] + (positions[node] - cell - 0.5) * cells[cell, 1] + noise
    # Evidence under the first cell is under every node too, and none lies over the last.
    first, last = max(int(positions[0]) - 2, 0), len(cells) - 1
    while first > 0 and cells[first, 0] > nodes[0] - 8 / alpha:
        first -= 1
    while abs(target[last - 1] - 1) < 1e-6:
        last -= 1
    operator = aligned((last + 1 - first) * count)
    locations, rates = aligned(last + 1), aligned(last + 1)
    for cell in range(np.uint64(first), np.uint64(last + 1)):
        locations[cell], rates[cell] = _gumbel(
            alpha, cells[cell, 0], cells[cell, 1], cells[cell, 2]
        )
    for _ in range(_MOST_PASSES):
        for cell in range(first, last + 1):
            location, rate = locations[cell], rates[cell]
            for start in range(0, count, LANES):
                z = min(max((location - load(nodes, start)) * rate, -18), 2.9)
                store(operator, (cell - first) * count + start, 0 - exp(z))
        # A loop of its own lets the processor work on several cells at once.
        for start in range(0, count, LANES):
            above = share = filled(0)
            for cell in range(last, first - 1, -1):
                below = exp(load(operator, (cell - first) * count + start))
                # Differences, because the tables are cumulative.
                store(operator, (cell - first) * count + start, below - above)
                share += target[cell] * (below - above)
                above = below
            share = min(max(share, 1e-7), 1 - 1e-6)
            store(reached, start, share / (1 - share))
        for node in range(count):
            reached[node] = math.log(reached[node])
        if _evenly_spaced(reached, logits[1] - logits[0]):
            break
        # Like `np.interp`, but for logits that rounding may leave slightly out of order.
        low = 0
        for node in range(count):
            while low < count - 2 and reached[low + 1] < logits[node]:
                low += 1
            fraction = (logits[node] - reached[low]) / max(reached[low + 1] - reached[low], 1e-6)
            nearer[node] = nodes[low] + min(max(fraction, 0.0), 1.0) * (nodes[low + 1] - nodes[low])
        nodes, nearer = nearer, nodes
    return first, operator.reshape(1, last + 1 - first, count)


@part
def _gumbel(alpha: float, centre: float, width: float, added: float) -> tuple[float, float]:
    """The location and rate of a cell's noisy evidence, allowing for the cell's own width."""
    variance = max(_GUMBEL_VARIANCE / (alpha * alpha) - added, width * width / 12)
    scale = math.sqrt(variance / _GUMBEL_VARIANCE)
    return centre - np.euler_gamma * scale, 1 / scale


@part
def _evenly_spaced(reached: Singles, step: float) -> bool:
    """Whether the nodes are close and smooth enough for differences, but for the far tails."""
    for node in range(1, len(reached) - 1):
        before, after = reached[node] - reached[node - 1], reached[node + 1] - reached[node]
        if abs(reached[node]) < 6 and (after > 1.4 * step or abs(after - before) > 0.1 * step):
            return False
    return True
