"""Probabilities from each item's own law of evidence, for precision that hardly varies.

The law is worked out on cells of the measurement. Decision noise, the little that precision does
vary, and sums over items are averaged over a lattice of points.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BarycentricInterpolator
from scipy.special import i0e, logit, ndtri

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.items import blur
from searchfit.engines.tabulated.lanes import LANES
from searchfit.engines.tabulated.products import Indices, Mask
from searchfit.engines.tabulated.varying import Varying
from searchfit.engines.tabulated.vector_math import exp, squared_sine
from searchfit.geometry import Floats
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer

_POINTS = 512
_UNIFORM = (np.arange(_POINTS) + 0.5) / _POINTS
_NORMAL, _LOGISTIC, _GUMBEL = ndtri(_UNIFORM), logit(_UNIFORM), -np.log(-np.log(_UNIFORM))
# Every fourth stratum, by turns just before and just after the middle of its four.
_FEWER = (4 * np.arange(_POINTS // 4) + np.resize([1, 2], _POINTS // 4)).astype(np.uint32)
# Formulas can give all items of a trial one cap. Their sum then takes this many lattices.
_SHIFTS = 4
# How much three variables together matter to the lattice, beside two.
_WEIGHT = 0.05
# Shares of the measurements' range. They crowd at both ends, where evidence levels off.
_EDGES = np.sin(np.linspace(0, np.pi / 2, 65, dtype=np.float32)) ** 2
_MIDDLES, _WIDTHS = (_EDGES[1:] + _EDGES[:-1]) / 2, np.diff(_EDGES)
# It divides the number of cells, which is that of the edges.
_CELLS_AT_ONCE = 5
# Evidence this far under the cap counts for nothing.
_DEPTH = 14
_RAMP = np.arange(LANES, dtype=np.float32)


class Laws(NamedTuple):
    edges: Singles
    """Trials × items × (cells + 1): the evidence at the cells' edges."""
    masses: Singles
    spreads: Floats
    """Trials × items: the standard deviation of the cap, as precision varies."""

    @classmethod
    def of(cls, kappas: Floats, offsets: Floats, spreads: Floats, scorer: Scorer) -> "Laws":
        reach = np.arccos(np.maximum(1 - (_DEPTH + 2 * scorer.distractor_kappa) / kappas, -1))
        scored, to_edges = _interpolation(min(8 + int(scorer.distractor_kappa), 32))
        x = np.dstack([reach[..., None] * scored, np.full_like(reach, np.pi)])
        scores = scorer(x, kappas[..., None])
        edges = np.empty((*reach.shape, len(_EDGES) + 1), np.float32)
        edges[..., :-1], edges[..., -1] = scores[..., :-1] @ to_edges, scores[..., -1]
        return cls(edges, _masses(reach, kappas, offsets, 2 * np.pi * i0e(kappas)), spreads)


@cache
def _interpolation(count: int) -> tuple[Floats, Floats]:
    """Shares of the range at which to score, and the matrix that takes those scores to the edges.

    Evidence is smooth in the squared measurement, the more so the wider the distractors spread.
    """
    scored = np.sin(np.linspace(0, np.pi / 2, count))
    through = BarycentricInterpolator(scored**2, np.eye(count), rng=0)
    return scored, through(_EDGES.astype(float) ** 2).T


@compiled(fastmath=True)
def _masses(reach: Floats, kappas: Floats, offsets: Floats, totals: Floats) -> Singles:
    """The von Mises mass in each cell of |measurement − target|.

    The last cell goes on to the opposite of the target, and holds the mass that is left.
    """
    count, least = np.uint64(len(_MIDDLES)), np.float32(-18)
    masses = np.empty((*reach.shape, len(_EDGES)), np.float32)
    for trial, item in np.ndindex(reach.shape):
        end, rate = np.float32(reach[trial, item]), np.float32(-2 * kappas[trial, item])
        offset, scale = np.float32(offsets[trial, item] / 2), np.float32(end / totals[trial, item])
        left = np.float32(1)
        for cell in range(count):
            half = _MIDDLES[cell] * end * np.float32(0.5)
            density = exp(max(rate * squared_sine(half - offset), least))
            density += exp(max(rate * squared_sine(half + offset), least))
            masses[trial, item, cell] = mass = density * _WIDTHS[cell] * scale
            left -= mass
        masses[trial, item, -1] = left
    return masses


@cache
def _lattice(variables: int, shift: int = 0) -> Indices:
    """Variables × points: the strata of a lattice, folded to suit functions that are not periodic.

    Each row is the one that fills space best, given those before it. Each `shift` but 0 moves
    the rows by offsets of its own.
    """
    candidates = np.outer(np.arange(1, _POINTS // 2, 2), np.arange(_POINTS)) % _POINTS
    crowding = 2 * np.pi**2 * ((candidates / _POINTS - 0.5) ** 2 - 1 / 12)
    chosen, so_far = [0], 1 + _WEIGHT * crowding[0]
    for _ in range(1, variables):
        chosen.append(int((crowding @ so_far).round(6).argmin()))
        so_far *= 1 + _WEIGHT * crowding[chosen[-1]]
    positions = candidates[chosen]
    if shift:
        offsets = np.random.default_rng(shift).integers(_POINTS, size=(variables, 1))
        positions = (positions + offsets) % _POINTS
    return np.minimum(2 * positions, 2 * (_POINTS - positions) - 1).astype(np.uint32)


def absent(laws: Laws, observer: Observer) -> Floats:
    """Detection. A sum is most exact with the item nearest the target first."""
    items = laws.edges.shape[1]
    if isinstance(observer, Varying) and observer.sums_evidence and items > 2:
        shifted = [_absent(laws, observer, _lattice(items + 1, each)) for each in range(_SHIFTS)]
        return np.mean(shifted, axis=0)
    return _absent(laws, observer, _lattice(items + 1))


def _absent(laws: Laws, observer: Observer, strata: Indices) -> Floats:
    criteria = observer.criterion + _LOGISTIC[strata[-1]] / observer.alpha
    if observer.sums_evidence:
        ratios = np.exp(np.maximum(laws.edges, -30))
        return _sum_below(ratios, *laws[1:], np.exp(criteria), _NORMAL[strata[-2]], strata)
    return _all_below(*laws, criteria if blur(observer) else criteria[:1], _NORMAL[strata])


def largest(laws: Laws, observer: Observer, wanted: Mask) -> Floats:
    """Localization: trials × items, the chance that each wanted one has the most evidence."""
    strata = _lattice(2 * laws.edges.shape[1] + 1)
    # With nothing else to average over, fewer of the winner's strata will do.
    own = strata[0] if blur(observer) else _FEWER
    noise = _GUMBEL[strata[1::2]] / observer.alpha
    return _wins(*laws, wanted, own, _NORMAL[strata[2::2]], noise)


@compiled(fastmath=True)
def _cdf(edges: Singles, masses: Singles, levels: Singles) -> Singles:
    """Of a value that is spread evenly between each cell's edges, in whichever order they lie."""
    lows, slopes, cdf = np.empty_like(masses), np.empty_like(masses), np.zeros_like(levels)
    for cell in range(len(masses)):
        lows[cell] = min(edges[cell], edges[cell + 1])
        slopes[cell] = np.float32(1) / (abs(edges[cell + 1] - edges[cell]) + np.float32(1e-12))
    for cell in range(0, len(masses), _CELLS_AT_ONCE):
        for point in range(np.uint64(len(levels))):
            total = cdf[point]
            for at in range(cell, cell + _CELLS_AT_ONCE):
                share = (levels[point] - lows[at]) * slopes[at]
                total += masses[at] * min(max(share, np.float32(0)), np.float32(1))
            cdf[point] = total
    return cdf


@compiled(fastmath=True)
def _strata(edges: Singles, masses: Singles) -> Singles:
    """The value at the middle of each stratum of the measurement."""
    values = np.empty(_POINTS + LANES, np.float32)
    passed, first = np.float32(0.5), 0
    for cell, mass in enumerate(masses):
        count = np.float32(_POINTS) * mass
        end = min(int(passed + count), _POINTS)
        if end > first:
            slope = (edges[cell + 1] - edges[cell]) / count
            start = edges[cell] + slope * (np.float32(first + 1) - passed)
            # Whole runs are quicker than exact counts, and the next cell overwrites the excess.
            for run in range(0, end - first, LANES):
                for lane in range(np.uint64(LANES)):
                    step = np.float32(run) + _RAMP[lane]
                    values[np.uint64(first + run) + lane] = start + slope * step
            first = end
        passed += count
    return values


@compiled(fastmath=True)
def _all_below(
    edges: Singles, masses: Singles, spreads: Floats, criteria: Floats, normals: Floats
) -> Floats:
    chances, levels = np.empty(len(edges)), np.empty(len(criteria), np.float32)
    for trial in range(len(edges)):
        product = np.ones_like(levels)
        for item in range(edges.shape[1]):
            for point, criterion in enumerate(criteria):
                levels[point] = criterion + spreads[trial, item] * normals[item, point]
            product *= _cdf(edges[trial, item], masses[trial, item], levels)
        chances[trial] = product.mean()
    return chances


@compiled(fastmath=True)
def _sum_below(
    ratios: Singles,
    masses: Singles,
    spreads: Floats,
    thresholds: Floats,
    normals: Floats,
    strata: Indices,
) -> Floats:
    """The chance that the first item lies below what the others leave of the threshold."""
    chances = np.empty(len(ratios))
    for trial in range(len(ratios)):
        left = thresholds.astype(np.float32)
        for item in range(1, ratios.shape[1]):
            values = _strata(ratios[trial, item], masses[trial, item])
            for point in range(_POINTS):
                left[point] -= values[strata[item - 1, point]]
        for point in range(_POINTS):
            shift = spreads[trial, 0] * normals[point]
            left[point] *= 1 + shift * (1 + shift / 2)
        chances[trial] = _cdf(ratios[trial, 0], masses[trial, 0], left).mean()
    return chances


@compiled(fastmath=True)
def _wins(
    edges: Singles,
    masses: Singles,
    spreads: Floats,
    wanted: Mask,
    strata: Indices,
    normals: Floats,
    noise: Floats,
) -> Floats:
    chances, levels = np.zeros(wanted.shape), np.empty(len(strata), np.float32)
    for trial, winner in np.argwhere(wanted):
        best = _strata(edges[trial, winner], masses[trial, winner])[strata]
        for point in range(len(best)):
            best[point] += spreads[trial, winner] * normals[winner, point] + noise[winner, point]
        product = np.ones_like(levels)
        for item in range(edges.shape[1]):
            if item != winner:
                for point in range(len(best)):
                    shift = spreads[trial, item] * normals[item, point] + noise[item, point]
                    levels[point] = best[point] - shift
                product *= _cdf(edges[trial, item], masses[trial, item], levels)
        chances[trial, winner] = product.mean()
    return chances
