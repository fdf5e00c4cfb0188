"""The law of the evidence worked out afresh, where equal precision is too sharp to tabulate."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import grids, modes, tables
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.lanes import LANES, load, store
from searchfit.geometry import Floats
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer
from searchfit.observer.precision import concentration

_ANGLES = grids.angle_at(np.linspace(0, 1, 321))
_WIDTHS = np.diff(_ANGLES)[None]
_MIDDLES = _ANGLES[1:] - _WIDTHS / 2
_TO_MODES = modes.TO_MODES.T.astype(np.float32, order="C")
# Up to this concentration, the modes after the first `LANES` add under 2e-5 to a probability.
_SMOOTH_KAPPA = 5.0


@lru_cache(maxsize=64)
def evidence_range(precision: float, scorer: Scorer) -> tuple[float, float]:
    """The evidence of a measurement opposite the target, and of one on it."""
    least, most = scorer(np.array([np.pi, 0]), concentration(precision))
    return float(least), float(most)


@compiled(fastmath=True)
def _spread(binned: Singles, edges: Floats, d: Floats, masses: Singles, weight: float) -> None:
    """Spread each cell of measurements evenly over the evidence between its two ends."""
    at, depth = 0, masses.shape[1]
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
            for run in range(0, depth, LANES):
                out = edge * depth + run
                store(binned, out, load(binned, out) + share * load(masses, cell * depth + run))
            if edges[edge] >= high:
                break
            start = edges[edge]


class Law(NamedTuple):
    """All that the law of an item's evidence depends on, so that what is made of it can be kept."""

    mean_precision: float
    precision_scale: float
    set_size: int
    scorer: Scorer

    @classmethod
    def of(cls, observer: Observer, scorer: Scorer) -> "Law":
        return cls(observer.mean_precision, observer.precision_scale, observer.set_size, scorer)

    def masses_below(self, edges: Floats) -> Singles:
        """Edges × modes: the chance of evidence between each edge and the one before."""
        parts = _parts(self)
        binned = np.zeros((len(edges), parts[0][1].shape[1]), np.float32)
        for evidence, masses, weight in parts:
            _spread(binned, edges, evidence, masses, weight)
        return binned


@lru_cache(maxsize=16)
def _parts(law: Law) -> list[tuple[Floats, Singles, float]]:
    """For each precision: the evidence at the cells' ends, their modes, and its weight."""
    t, weights = np.zeros(1), np.ones(1)
    if law.precision_scale:
        shape = law.mean_precision / law.precision_scale
        # A product over many items multiplies the error of this quadrature.
        t = np.linspace(-4.2, 3.8, max(21, 4 * law.set_size)) / math.sqrt(shape)
        weights = np.exp(shape * (t - np.expm1(t)))
        weights /= weights.sum()
    kappas = concentration(law.mean_precision * np.exp(t))
    to_modes = _TO_MODES[:, :LANES].copy() if kappas[-1] <= _SMOOTH_KAPPA else _TO_MODES
    parts = []
    for kappa, weight in zip(kappas, weights, strict=True):
        masses = tables.measurement_masses(_MIDDLES, _WIDTHS, np.array([kappa]))
        (amplitudes,) = modes.matrix_products(masses, 0, to_modes[None])
        parts.append((law.scorer(_ANGLES, kappa), amplitudes, float(weight)))
    return parts
