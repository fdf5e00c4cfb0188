"""Expectations of functions of one item's evidence, by distance from the target and precision.

The parameters enter only as weights over precision. So the expectations are tabulated once per
rung of precision, when first needed, and an evaluation only mixes rungs.
"""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import grids, mixture, modes
from searchfit.engines.tabulated.grids import DISTANCES, Singles
from searchfit.engines.tabulated.lanes import LANES, aligned, filled, load, store
from searchfit.engines.tabulated.vector_math import exp
from searchfit.engines.threads import one_thread
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.observer.evidence import Scorer
from searchfit.observer.precision import concentration

Means = tuple[float, ...]

_BLOCK = 16
_GOLDEN = (5**0.5 - 1) / 2
# A rung's slighter modes are not kept.
_SLIGHT = 2e-6
# Smaller values are set to zero, because their products would be slow subnormals.
_TINY = 1e-12
_SINES, _COSINES = (f(grids.DISTANCE_NODES / 2).astype(np.float32) for f in (np.sin, np.cos))
# Tables are shared by all likelihoods, whichever thread calls them.
_BUILDING = Lock()


@compiled(fastmath=True)
def _deposit(
    masses: Singles, positions: Floats, densities: Singles, weights: Singles, first: int
) -> None:
    """Share each measurement between two evidence nodes, on the rungs from `first` on."""
    for rung in range(max(first, 0), min(first + len(weights), len(masses))):
        for sample in range(len(positions)):
            weight = weights[rung - first, sample]
            for point in range(positions.shape[1]):
                node = min(int(positions[sample, point]), masses.shape[1] - 2)
                upper = np.float32(weight * (positions[sample, point] - node))
                source = (sample * positions.shape[1] + point) * DISTANCES
                for run in range(0, DISTANCES, LANES):
                    density = load(densities, source + run)
                    low = (rung * masses.shape[1] + node) * DISTANCES + run
                    store(masses, low, load(masses, low) + (weight - upper) * density)
                    store(masses, low + DISTANCES, load(masses, low + DISTANCES) + upper * density)


def measurement_masses(x: Floats, widths: Floats, kappa: Floats) -> Singles:
    """Kappas × cells × distances: the chance that |measurement − target| falls in each cell.

    `x` and `widths` hold the cells' middles and widths, for each kappa.
    """
    masses = np.empty((*x.shape, DISTANCES), np.float32)
    half = (x / 2).astype(np.float32)
    _fill_masses(np.sin(half), np.cos(half), widths, kappa, _SINES, _COSINES, masses)
    return masses


@compiled(fastmath=True)
def _fill_masses(
    sines: Singles,
    cosines: Singles,
    widths: Floats,
    kappa: Floats,
    distance_sines: Singles,
    distance_cosines: Singles,
    masses: Singles,
) -> None:
    """Sines and cosines are of half the angles. Evidence is even, so −x is folded onto x."""
    cells = sines.shape[1]
    for sample in range(len(kappa)):
        rate = -2 * kappa[sample]
        for run in range(0, DISTANCES, LANES):
            first, so_far = sample * cells * DISTANCES + run, filled(0)
            for cell in range(cells):
                along = sines[sample, cell] * load(distance_cosines, run)
                across = cosines[sample, cell] * load(distance_sines, run)
                near, far = along - across, along + across
                # The floor keeps clear of slow subnormals.
                sides = exp(max(rate * near * near, -40)) + exp(max(rate * far * far, -40))
                store(masses, first + cell * DISTANCES, sides * widths[sample, cell])
                so_far += sides * widths[sample, cell]
            scale = 1 / so_far
            for at in range(first, first + cells * DISTANCES, DISTANCES):
                store(masses, at, load(masses, at) * scale)


def _measurements(
    log_precision: Floats, nodes: Floats, scorer: Scorer, count: int
) -> tuple[Floats, Singles]:
    """A quadrature over measurements at each precision.

    Returns where their evidence falls among the nodes (precisions × count) and their
    probabilities (precisions × count × distances).
    """
    kappa = concentration(np.exp(log_precision))[:, None]
    # Each precision shifts its measurements a little, so that together they leave no gaps.
    shift = (np.arange(len(kappa)) * _GOLDEN + 0.5) % 1 - 0.5
    edges = (np.arange(count + 1) + 0.98 * shift[:, None]) / count
    edges[:, 0], edges[:, -1] = 0, 1
    edges = grids.angle_at(edges)
    x = (edges[:, 1:] + edges[:, :-1]) / 2
    density = measurement_masses(x, np.diff(edges), kappa[:, 0])
    position = np.interp(scorer(x, kappa), nodes, np.arange(len(nodes)))
    return position, density


@lru_cache(maxsize=48)
def _block_masses(block: int, scorer: Scorer) -> list[tuple[slice, Singles]]:
    """For each of a block of rungs, the nodes that it reaches and its masses: modes × nodes."""
    nodes, level = grids.evidence_nodes(), mixture.level_of(block * _BLOCK)
    spacing = mixture.rung_spacing(level)
    bottom = mixture.BOTTOM + (block * _BLOCK - mixture.FIRST_RUNGS[level]) * spacing
    samples = 16 >> level
    fractions = (np.arange(samples) + 0.5) / samples
    weights = np.array([mixture.lagrange_weight(rung, fractions) for rung in range(-2, 4)])
    weights = (weights / samples).astype(np.float32)
    masses = np.zeros((_BLOCK, len(nodes), DISTANCES), np.float32)
    for rung in range(-3, _BLOCK + 2):
        log_precision = mixture.log_precision_at(bottom + (rung + fractions) * spacing)
        # Sharp measurements, and fine ladders that average over less, need more angles.
        angles = int(np.interp(log_precision[0], [-3, 5], [64, 320 + 300 * level]))
        _deposit(masses, *_measurements(log_precision, nodes, scorer, angles), weights, rung - 2)
    rungs = []
    for own in masses:
        reached = np.flatnonzero(own.any(axis=1))
        span = slice(reached[0], reached[-1] + 1)
        amplitudes = modes.TO_MODES @ own[span].T
        depth = np.flatnonzero(np.abs(amplitudes).sum(axis=1) > _SLIGHT)[-1] + 1
        rungs.append((span, singles(amplitudes[:depth])))
    return rungs


@compiled(fastmath=True)
def _mix(values: Singles, rungs: Integers, at_zero: Singles, weights: Floats) -> Singles:
    """Means × modes × functions. It has no modes if a rung is wanted that is not yet built."""
    width, deepest, means = len(at_zero), 1, len(weights)
    for mean in range(means):
        for rung in range(mixture.RUNGS):
            if weights[mean, rung] != 0 and deepest > 0:
                deepest = max(deepest, rungs[rung, 1]) if rungs[rung, 0] >= 0 else 0
    mixed = aligned(means * deepest * width)
    for mean in range(means if deepest else 0):
        top = mean * deepest * width
        for at in range(0, deepest * width, LANES):
            store(mixed, top + at, load(at_zero, at) if at < width else filled(0))
        for rung in range(mixture.RUNGS):
            weight = weights[mean, rung]
            if weight == 0:
                continue
            source, left, count = rungs[rung, 0], rungs[rung, 2], rungs[rung, 3]
            for mode in range(rungs[rung, 1]):
                first = top + mode * width + left
                for at in range(first, first + count, LANES):
                    store(mixed, at, load(mixed, at) + weight * load(values, source))
                    source += LANES
    return mixed.reshape(means, deepest, width)


@lru_cache(maxsize=8)
def _blind_masses(scorer: Scorer) -> Floats:
    """At each evidence node, for an item without precision, whose measurement is uniform."""
    nodes, blind = grids.evidence_nodes(), scorer((np.arange(8192) + 0.5) * np.pi / 8192, 0.0)
    nearest = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, blind)
    return np.bincount(nearest, minlength=len(nodes)) / len(blind)


class ItemTable:
    """E f(evidence) for a set of functions f, over distance from the target."""

    def __init__(self, functions: Callable[[Floats], Floats], scorer: Scorer) -> None:
        """`functions` maps values of the evidence to an array of values × functions."""
        self._scorer = scorer
        nodes = grids.evidence_nodes()
        at_nodes = functions(nodes)
        at_nodes = np.pad(at_nodes, ((0, 0), (0, -at_nodes.shape[1] % LANES)))
        # Rungs hold differences from an item without precision.
        at_zero = _blind_masses(scorer) @ at_nodes
        self._at_zero, self._at_nodes = singles(at_zero), singles(at_nodes - at_zero)
        # All values, and for each rung where its own start, its modes, first column and columns.
        self._built = np.empty(0, np.float32), np.full((mixture.RUNGS, 4), -1)

    def amplitudes(self, means: Means, scale: float) -> Singles:
        """Means × modes × functions, for gamma distributions of precision.

        Columns of zeros fill up the last run of `LANES`.
        """
        weights = _recent_weights(means, scale)
        mixed = _mix(*self._built, self._at_zero, weights)
        if mixed.size:
            return mixed
        with _BUILDING, one_thread():
            self._build(np.flatnonzero(weights.any(axis=0) & (self._built[1][:, 0] < 0)).tolist())
        return _mix(*self._built, self._at_zero, weights)

    def mix(self, means: Means, scale: float) -> Singles:
        """The same as splines: means × distances × functions."""
        return _recent_mix(self, means, scale)

    def _build(self, wanted: list[int]) -> None:
        kept, rungs = [self._built[0]], self._built[1].copy()
        for rung in wanted:
            span, own = _block_masses(rung // _BLOCK, self._scorer)[rung % _BLOCK]
            left, values = _trimmed(own @ self._at_nodes[span])
            rungs[rung] = sum(map(len, kept)), len(values), left, values.shape[1]
            kept.append(values.ravel())
        self._built = np.concatenate(kept, out=aligned(sum(map(len, kept)))), rungs


# A search often moves the criterion or the noise alone, which leaves the mixture as it is.
_recent_weights = lru_cache(maxsize=16)(mixture.gamma_weights)


@lru_cache(maxsize=16)
def _recent_mix(table: ItemTable, means: Means, scale: float) -> Singles:
    return modes.splines(table.amplitudes(means, scale))


def _trimmed(amplitudes: Singles) -> tuple[int, Singles]:
    """The first column that matters, and the modes and whole runs of columns that do."""
    matters = np.abs(amplitudes) > _SLIGHT
    rows, columns = np.flatnonzero(matters.any(axis=1)), np.flatnonzero(matters.any(axis=0))
    if not len(rows):
        return 0, amplitudes[:0, :0]
    left, right = columns[0] // LANES * LANES, (columns[-1] // LANES + 1) * LANES
    return left, singles(amplitudes[: rows[-1] + 1, left:right])


def singles(values: NDArray[np.floating]) -> Singles:
    return np.where(np.abs(values) < _TINY, 0, values).astype(np.float32)


def below(edges: Floats, d: Floats) -> Floats:
    """Values × edges: the share of each evidence node's mass that lies below each edge."""
    nodes = grids.evidence_nodes()
    return np.clip((edges - d[:, None]) / np.interp(edges, nodes, np.gradient(nodes)) + 0.5, 0, 1)
