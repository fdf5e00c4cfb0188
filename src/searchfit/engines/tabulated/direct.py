"""The law of the evidence worked out afresh, where equal precision is too sharp to tabulate."""

import math

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import grids, tables
from searchfit.engines.tabulated.grids import DISTANCES, Singles
from searchfit.engines.tabulated.lanes import LANES, load, store
from searchfit.geometry import Floats
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer
from searchfit.observer.precision import concentration

_ANGLES = grids.angle_at(np.linspace(0, 1, 321))
_WIDTHS = np.diff(_ANGLES)[None]
_MIDDLES = _ANGLES[1:] - _WIDTHS / 2


def evidence_range(observer: Observer, scorer: Scorer) -> tuple[float, float]:
    """The evidence of a measurement opposite the target and on it, at the mean precision."""
    least, most = scorer(np.array([np.pi, 0]), concentration(observer.mean_precision))
    return float(least), float(most)


@compiled(fastmath=True)
def _spread(binned: Singles, edges: Floats, d: Floats, masses: Singles, weight: float) -> None:
    """Spread each cell of measurements evenly over the evidence between its two ends."""
    at = 0
    for cell in range(len(masses)):
        low = min(d[cell], d[cell + 1])
        high = max(d[cell], d[cell + 1], low + 1e-14 * (1 + abs(low)))
        while at > 0 and edges[at - 1] > low:
            at -= 1
        while at < len(edges) and edges[at] <= low:
            at += 1
        start = low
        for edge in range(at, len(edges)):
            share = np.float32(weight * (min(edges[edge], high) - start) / (high - low))
            for run in range(0, DISTANCES, LANES):
                out = edge * DISTANCES + run
                store(binned, out, load(binned, out) + share * load(masses, cell * DISTANCES + run))
            if edges[edge] >= high:
                break
            start = edges[edge]


def masses_below(observer: Observer, scorer: Scorer, edges: Floats) -> Singles:
    """Edges × distance nodes: the chance of evidence between each edge and the one before."""
    t, weights = np.zeros(1), np.ones(1)
    if observer.precision_scale:
        shape = observer.mean_precision / observer.precision_scale
        # A product over many items multiplies the error of this quadrature.
        t = np.linspace(-4.2, 3.8, max(21, 4 * observer.set_size)) / math.sqrt(shape)
        weights = np.exp(shape * (t - np.expm1(t)))
    binned = np.zeros((len(edges), DISTANCES), np.float32)
    kappas = concentration(observer.mean_precision * np.exp(t))
    for kappa, weight in zip(kappas, weights / weights.sum(), strict=True):
        (masses,) = tables.measurement_masses(_MIDDLES, _WIDTHS, np.array([kappa]))
        _spread(binned, edges, scorer(_ANGLES, kappa), masses, weight)
    return binned
