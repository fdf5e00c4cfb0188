"""Detection by the nearest measurement.

An item at distance δ is measured further than ρ from the target with probability
1 − C(ρ − δ) − C(ρ + δ), where C is the CDF of its measurement error, counted from 0. That
one CDF replaces a table over δ, which could not follow so sharp a function.
"""

import math
from functools import cache, lru_cache

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import lattice, mixture, varying
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.items import Items
from searchfit.engines.tabulated.largest import criterion_masses
from searchfit.engines.tabulated.products import Indices
from searchfit.engines.tabulated.tables import Means
from searchfit.geometry import Floats
from searchfit.observer.parts import Observer
from searchfit.observer.precision import concentration

_FINEST = 2048


@cache
def _ladder(level: int, cells: int) -> Floats:
    """Rungs × (cells + 1): C on [0, π] less that of a uniform error. It is smooth in precision."""
    heights = np.arange(mixture.BOTTOM, mixture.TOP, mixture.rung_spacing(level))
    kappa = concentration(np.exp(mixture.log_precision_at(heights)))
    error = (np.arange(_FINEST) + 0.5) * np.pi / _FINEST
    density = np.exp(kappa[:, None] * (np.cos(error) - np.cos(error[0])))
    excess = (density / density.mean(axis=1, keepdims=True) - 1).cumsum(axis=1) / (2 * _FINEST)
    return np.pad(excess, ((0, 0), (1, 0)))[:, :: _FINEST // cells].copy()


@lru_cache(maxsize=64)
def _error_cdfs(means: Means, scale: float, cells: int) -> Singles:
    """For each mean, C counted from 0, on the unwound circle from −π to a little past 2π."""
    weights, half = mixture.gamma_weights(means, scale), np.zeros((len(means), cells + 1))
    used = np.flatnonzero(weights.any(axis=0))
    for level in range(mixture.level_of(used[0]), mixture.level_of(used[-1]) + 1):
        start, stop = mixture.FIRST_RUNGS[level : level + 2].tolist()
        first, end = max(used[0], start), min(used[-1] + 1, stop)
        half += weights[:, first:end] @ _ladder(level, cells)[first - start : end - start]
    # What C exceeds a uniform error by is odd, and repeats with each turn.
    back = -half[:, :0:-1]
    excess = np.concatenate([back, half[:, :-1], back, half[:, :2]], axis=1, dtype=np.float32)
    excess += np.arange(-cells, 2 * cells + 2, dtype=np.float32) / (2 * cells)
    return excess


@compiled(fastmath=True)
def _all_further(
    cdfs: Singles,
    nearest: int,
    shifts: Floats | None,
    masses: Singles,
    fractions: Singles,
    distances: Floats,
    lowest: Indices,
    shares: Singles,
) -> Floats:
    """E Π_i P(item i is further than ρ), for ρ in the gaps round the radii from `nearest` on.

    `shifts` lengthen each trial's radii, which can then lie below 0 and beyond π.
    """
    sums = np.empty(len(distances))
    product, further = np.empty_like(masses), np.ones(len(masses) + 1, np.float32)
    count, one = np.uint64(len(masses) - 1), np.uint64(1)
    for trial in range(len(distances)):
        for gap in range(count + one):
            product[gap] = masses[gap]
        for item in range(distances.shape[1]):
            ahead = behind = distances[trial, item]
            if shifts is not None:
                ahead, behind = ahead + shifts[trial], behind - shifts[trial]
            over, back = math.floor(ahead), math.floor(behind)
            up, down = np.uint64(nearest + over), np.uint64(nearest - back - 1)
            for radius in range(count):
                further[radius + one] = 1
            for offset in range(shares.shape[2]):
                cdf, share = cdfs[lowest[trial, item] + offset], shares[trial, item, offset]
                far = np.float32(share * (ahead - over))
                near = np.float32(share) - far
                far_back, near_back = far, near
                if shifts is not None:
                    far_back = np.float32(share * (behind - back))
                    near_back = np.float32(share) - far_back
                for radius in range(count):
                    at, below = up + radius, down + radius
                    further[radius + one] -= near * cdf[at] + near_back * cdf[below + one]
                    further[radius + one] -= far * cdf[at + one] + far_back * cdf[below]
            for gap in range(count + one):
                chance = further[gap] + fractions[gap] * (further[gap + one] - further[gap])
                if shifts is not None:
                    chance = min(max(chance, np.float32(0)), np.float32(1))
                product[gap] *= chance
        sums[trial] = product.sum()
    return sums


def absent(items: Items, observer: Observer) -> Floats:
    """The probability of answering "absent", per trial."""
    # Cells stay well under the spread of the sharper measurements.
    sharpest = observer.mean_precision + 3 * observer.precision_scale
    cells = next((size for size in (128, 256, 512, 1024) if size**2 > 1200 * sharpest), _FINEST)
    criteria = varying.criteria_of(observer)
    if criteria is not None and math.isfinite(observer.alpha):
        # A radius of 0 is a corner, which then lies inside a cell. The noise must span several.
        while cells < min(2 * np.pi * observer.alpha, _FINEST):
            cells *= 2
    blend = items.blend(observer)
    cdfs = _error_cdfs(blend.means, observer.precision_scale, cells)
    distances, unblended = _in_cells(items, cells)
    between = blend.between or unblended
    if criteria is None:
        nearest, *gaps = _radii(observer.criterion, observer.alpha, cells, 0)
        return _all_further(cdfs, cells + nearest, None, *gaps, distances, *between)
    # One more turn of the circle each way makes room for the shifts.
    cdfs = np.hstack([cdfs[:, : 2 * cells] - 1, cdfs, cdfs[:, -2 * cells :] + 1])
    total, radii = np.empty(len(criteria)), criteria * (-cells / np.pi)
    for _, rows in lattice.bands(radii / cells):
        middle = round((radii[rows].min() + radii[rows].max()) / 2)
        shifts = radii[rows] - middle
        margin = math.ceil(np.abs(shifts).max()) + 1
        nearest, *gaps = _radii(-middle * np.pi / cells, observer.alpha, cells, margin)
        own = [each.take(rows, axis=0) for each in (distances, *between)]
        total[rows] = _all_further(cdfs, 3 * cells + nearest, shifts, *gaps, *own)
    return total


@lru_cache(maxsize=64)
def _in_cells(items: Items, cells: int) -> tuple[Floats, tuple[Indices, Singles]]:
    """The items' distances, and the blend of items that all read one CDF."""
    # The last position is kept just inside the table, which ends one cell past π.
    distances = np.minimum(np.abs(items.displays.offsets) * (cells / np.pi), cells - 1e-9)
    shape = distances.shape
    return distances, (np.zeros(shape, np.uint32), np.ones((*shape, 1), np.float32))


@lru_cache(maxsize=64)
def _radii(criterion: float, alpha: float, cells: int, margin: int) -> tuple[int, Singles, Singles]:
    """The first radius that the noisy criterion reaches, in cells, and its masses and fractions."""
    nodes = np.arange(-cells - margin, margin + 1, dtype=np.float64) * (np.pi / cells)
    span, masses, fractions = criterion_masses(nodes, criterion, alpha)
    # Radii run the other way than evidence.
    gaps = np.array([masses[::-1], 1 - fractions[::-1]], np.float32)
    return cells + margin + 1 - span.stop, gaps[0], gaps[1]
