"""Detection by the largest evidence: P(absent) is Π_i F_i at the noisy criterion."""

import math
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from scipy.special import expit, logit

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import direct, grids, lattice, modes, products, tables, varying
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.items import Blend, Items, blur
from searchfit.engines.tabulated.lanes import LANES
from searchfit.geometry import Floats
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer

# A product over many items, at a criterion with little noise, needs the fine nodes: α × set size.
_DEMANDING = 60
# Past this many scales from the criterion, logistic noise has under 1e-4 of its mass.
_NOISE_REACH = 9.5
# In scales of the noise: the range of criteria that share pools, and the spacing of their lattice.
_BAND = 8.0
_LATTICE_SPACING = 0.45


def criterion_masses(nodes: Floats, criterion: float, alpha: float) -> tuple[slice, Floats, Floats]:
    """The nodes that the noisy criterion reaches, and the gaps before, between and after them.

    For each gap, the criterion's mass there, and how far through it that mass lies on average.
    Each item's CDF is nearly straight across a gap, though their product is not.
    """
    reach = _NOISE_REACH / alpha
    low, high = nodes.searchsorted((criterion - reach, criterion + reach)).tolist()
    span = slice(max(low - 1, 0), min(high + 1, len(nodes)))
    above = nodes[span] - criterion
    if math.isinf(alpha) and len(above) == 2:
        fraction = above[0] / (above[0] - above[1])
        return span, np.array([1e-12, 1, 1e-12]), np.array([1, fraction, 0])
    cdf, integral = (above > 0).astype(float), np.maximum(above, 0)
    if math.isfinite(alpha):
        cdf = expit(alpha * above)
        integral += np.log1p(np.exp(-alpha * np.abs(above))) / alpha
    masses = np.maximum(np.concatenate([cdf, [1]]) - np.concatenate([[0], cdf]), 1e-12)
    mean_cdf = (integral[1:] - integral[:-1]) / (above[1:] - above[:-1])
    fractions = np.minimum(np.maximum((cdf[1:] - mean_cdf) / masses[1:-1], 0), 1)
    return span, masses, np.concatenate([[1], fractions, [0]])


@cache
def _nodes(fine: bool) -> Floats:
    if fine:
        return (grids.evidence_nodes()[1:] + grids.evidence_nodes()[:-1]) / 2

    def step(d: Floats) -> Floats:
        far = np.interp(d, [-4e5, -4e3, -8, -1, 4, 7], [1e5, 240, 0.3, 0.02, 0.02, 0.06])
        return np.minimum(0.18 * (np.abs(d) + 4e-6), far)

    return grids.spaced(grids.LEAST_EVIDENCE, grids.MOST_EVIDENCE, step)


@lru_cache(maxsize=48)
def _cdf_table(fine: bool, first: int, count: int, scorer: Scorer) -> tables.ItemTable:
    edges = _nodes(fine)[first : first + count]
    return tables.ItemTable(lambda d: tables.below(edges, d), scorer)


@compiled(fastmath=True)
def _pooling(
    amplitudes: Singles, start: int, masses: Floats, fractions: Floats, pools: int
) -> tuple[Singles, Singles]:
    """Nodes × pools, which averages CDFs over neighbouring gaps, and the pools' masses.

    A product of averages errs by a pool's mass times the square of the CDFs' rise across it, so
    the pools share out the cube root of that. They split gaps, to follow the parameters smoothly.
    """
    nodes, one = len(masses) - 1, np.uint64(1)
    # No mode exceeds 1, so these bound the rise at any distance from the target.
    rises = np.full(len(masses), np.float32(1e-6))
    for row in amplitudes.reshape(-1, amplitudes.shape[2]):
        for gap in range(one, np.uint64(nodes)):
            rises[gap] += abs(row[np.uint64(start) + gap] - row[np.uint64(start) + gap - one])
    sizes = np.exp(np.log(masses * rises**2) / 3)
    sizes *= pools / sizes.sum()
    operator, pooled = np.zeros((nodes, pools), np.float32), np.zeros(pools, np.float32)
    low = 0.0
    for gap, size in enumerate(sizes):
        for pool in range(min(int(low), pools - 1), min(int(low + size) + 1, pools)):
            mass = masses[gap] * (min(low + size, pool + 1) - max(low, pool)) / size
            operator[max(gap - 1, 0), pool] += mass * (1 - fractions[gap])
            operator[min(gap, nodes - 1), pool] += mass * fractions[gap]
            pooled[pool] += mass
        low += size
    return operator / pooled, pooled


def absent(items: Items, observer: Observer) -> Floats:
    """The probability of answering "absent", per trial."""
    # Noise blurs only the product of the items' CDFs, so many like items need close tables.
    many = items.crowded or observer.set_size > 6 or isinstance(observer, varying.Varying)
    blend = items.blend(replace(observer, alpha=math.inf) if many else observer)
    criteria = varying.criteria_of(observer)
    if criteria is None:
        return items.rows(blend).sums(*_pooled(items, observer, observer, blend), is_complex=False)
    if math.isfinite(observer.alpha):
        return _noisy_for_each(items, observer, criteria, blend)
    if _too_sharp_for_tables(observer, items.scorer(observer)):
        nodes, places = np.unique(criteria, return_inverse=True)
        # More columns, so that the last lies between two and they fill a run of lanes.
        nodes = np.append(nodes, nodes[-1] + 1 + np.arange(LANES))
        amplitudes = _afresh(observer, items.scorer(observer), nodes)
        cdfs = modes.MODES[:, : amplitudes.shape[1]] @ amplitudes
        return products.at_own_columns(cdfs, places.astype(float), *items.rows(blend))
    nodes = _nodes(True)
    positions = np.interp(criteria, nodes, np.arange(len(nodes)))
    first = int(positions.min()) // LANES * LANES
    count = math.ceil((int(positions.max()) + 2 - first) / LANES) * LANES
    # A table's last columns are zeros, which no position gives any weight.
    amplitudes, start = _amplitudes(items, observer, blend, True, first, count)
    cdfs = modes.splines(np.ascontiguousarray(amplitudes[..., start : start + count]))
    return products.at_own_columns(cdfs, positions - first, *items.rows(blend))


def _noisy_for_each(items: Items, observer: Observer, criteria: Floats, blend: Blend) -> Floats:
    """Nearby criteria share the pools of a noisier one, and each weighs them by its own noise."""
    alpha, total = observer.alpha, np.empty(len(criteria))
    for _, rows in lattice.bands((criteria - criteria.min()) * (alpha / _BAND) + 1e-9):
        low, high = float(criteria[rows].min()), float(criteria[rows].max())
        wide = replace(
            observer, criterion=(low + high) / 2, alpha=1 / (1 / alpha + (high - low) / 6)
        )
        cdfs, masses = _pooled(items, observer, wide, blend)
        reached = np.cumsum(masses, dtype=float)
        edges = wide.criterion + logit(np.append(0, reached / reached[-1])) / wide.alpha
        positions = (criteria[rows] - low) * (alpha / _LATTICE_SPACING)
        nodes = _LATTICE_SPACING * lattice.steps_to(positions.max())
        below = expit(alpha * (edges - low) - nodes[:, None])
        weights = lattice.rows_at((below[:, 1:] - below[:, :-1]).astype(np.float32), positions)
        total[rows] = items.rows(blend, rows).sums(cdfs, weights, is_complex=False)
    return total


def _pooled(
    items: Items, observer: Observer, spread: Observer, blend: Blend
) -> tuple[Singles, Singles]:
    """Means × distances × pools: the CDFs there. And the mass of `spread`'s criterion in each."""
    scorer = items.scorer(observer)
    if _too_sharp_for_tables(observer, scorer):
        reach = max(_NOISE_REACH / spread.alpha, 1e-9)
        nodes = spread.criterion + reach * np.linspace(-1, 1, 129 if reach > 1e-9 else 2)
        span, masses, fractions = criterion_masses(nodes, spread.criterion, spread.alpha)
        amplitudes, start = _afresh(observer, scorer, nodes[span]), 0
    else:
        fine = observer.alpha * observer.set_size > _DEMANDING
        span, masses, fractions = criterion_masses(_nodes(fine), spread.criterion, spread.alpha)
        amplitudes, start = _amplitudes(items, observer, blend, fine, span.start, len(masses))
    pools = products.PAIR if len(masses) < 5 else 64 if observer.set_size <= 8 else 128
    operator, weights = _pooling(amplitudes, start, masses, fractions, pools)
    return modes.splines(modes.matrix_products(amplitudes, start, operator[None])), weights


def _afresh(observer: Observer, scorer: Scorer, nodes: Floats) -> Singles:
    """1 × modes × nodes: the CDFs, without a table."""
    cdf = direct.Law.of(observer, scorer).masses_below(nodes).cumsum(axis=0)
    return np.ascontiguousarray(cdf.T)[None]


def _amplitudes(
    items: Items, observer: Observer, blend: Blend, fine: bool, node: int, count: int
) -> tuple[Singles, int]:
    """Of the CDFs at a run of nodes and others round it, and the column where the run starts."""
    # Tables overlap by half, so one of them holds any run of nodes up to half its width.
    half = max(1 << count.bit_length(), LANES)
    first = node // half * half
    table = _cdf_table(fine, first, min(2 * half, len(_nodes(fine))), items.scorer(observer))
    return table.amplitudes(blend.means, observer.precision_scale), node - first


def _too_sharp_for_tables(observer: Observer, scorer: Scorer) -> bool:
    if varying.differs_in_precision(observer) or blur(observer) > 0.05:
        return False
    cap = direct.evidence_range(observer.mean_precision, scorer)[1]
    criteria = varying.criteria_of(observer)
    distance = abs(observer.criterion - cap) if criteria is None else np.abs(criteria - cap).min()
    return not observer.precision_scale or distance < 0.25
