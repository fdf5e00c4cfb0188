"""Detection by summed likelihood ratios, from the Laplace transform of S = Σ exp(evidence)."""

import math
from bisect import bisect_left
from functools import lru_cache

import numpy as np
from scipy import fft

from searchfit.engines.tabulated import direct, expansions, lattice, modes, steps, varying
from searchfit.engines.tabulated.expansions import Complexes, Series
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.items import Blend, Items, blur
from searchfit.engines.tabulated.tables import ItemTable
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer

# The series resolves S to about 1% of the threshold, and always tells whole numbers apart.
_RELATIVE_CUTOFF = 90.0
_WHOLE_NUMBER_CUTOFF = 26.0
_FINEST_CUTOFF = 2000.0
# Criteria that differ by the trial read lattices of weights. Their nodes are this far apart, in
# units of the noise or of the series' resolution.
_LATTICE_SPACING = 0.45
_RECENT = 64
_DIRECT_PER_OCTAVE = 8
_NO_HEAPS = np.empty(0, np.float32)


def _rounded_up(log_threshold: float, per_octave: int) -> float:
    """The threshold whose table serves this one."""
    return 2 ** (math.ceil(per_octave * log_threshold / math.log(2) - 1e-9) / per_octave)


def _transforms(d: Floats, rates: Complexes) -> Floats:
    """exp(−s exp d) for evenly spaced rates s, by repeated multiplication."""
    factors = np.repeat(np.exp(-np.exp(d)[:, None] * (rates[1] - rates[0])), len(rates), axis=1)
    factors[:, 0] = np.exp(-np.minimum(np.exp(d) * rates[0].real, 60))
    return expansions.side_by_side(np.cumprod(factors, axis=1))


@lru_cache(maxsize=64)
def _smooth_table(band: int, unit: float, scorer: Scorer) -> ItemTable:
    expansion = expansions.smooth_expansion(band)
    return ItemTable(lambda d: expansion.functions(d - math.log(unit)), scorer)


@lru_cache(maxsize=48)
def _fourier_table(threshold: float, cutoff: float, scorer: Scorer) -> tuple[Series, ItemTable]:
    series = Series(threshold, cutoff)
    return series, ItemTable(lambda d: _transforms(d, series.rates), scorer)


def absent(items: Items, observer: Observer) -> Floats:
    """The probability of answering "absent", per trial."""
    smooth = observer.alpha <= expansions.SHARP_ALPHA
    if (criteria := varying.criteria_of(observer)) is not None:
        return (_smooth_for_each if smooth else _sharp_for_each)(items, observer, criteria)
    if smooth:
        return _smooth(items, observer)
    if cutoff := _direct_cutoff(items, observer):
        return _direct(items, observer, cutoff)
    return _sharp(items, observer)


def _smooth(items: Items, observer: Observer) -> Floats:
    band, unit, weights = _smooth_weights(observer.criterion, observer.alpha)
    return _smooth_sums(items, observer, band, unit, weights, items.blend(observer))


# A search often moves precision alone, which leaves the weights as they are.
@lru_cache(maxsize=_RECENT)
def _smooth_weights(criterion: float, alpha: float) -> tuple[int, float, Singles]:
    band = bisect_left(expansions.BANDS, alpha)
    expansion = expansions.smooth_expansion(band)
    unit = 1.0 if expansion.real else _rounded_up(criterion, 1)
    return band, unit, expansion.weights(criterion - math.log(unit), alpha)


_series_weights = lru_cache(maxsize=_RECENT)(Series.weights)
_step_weights = lru_cache(maxsize=_RECENT)(steps.step_weights)


def _smooth_for_each(items: Items, observer: Observer, criteria: Floats) -> Floats:
    band, spacing = bisect_left(expansions.BANDS, observer.alpha), _LATTICE_SPACING / observer.alpha
    expansion, blend = expansions.smooth_expansion(band), items.blend(observer)
    total = np.empty(len(criteria))
    octaves = np.zeros(len(criteria)) if expansion.real else criteria / math.log(2)
    for octave, rows in lattice.bands(octaves):
        own = criteria[rows] - octave * math.log(2)
        lowest = own.min()
        positions = (own - lowest) / spacing
        nodes = lowest + spacing * lattice.steps_to(positions.max())
        weights = lattice.rows_at(expansion.weights(nodes[:, None], observer.alpha), positions)
        total[rows] = _smooth_sums(items, observer, band, 2.0**octave, weights, blend, rows)
    return total


def _smooth_sums(
    items: Items,
    observer: Observer,
    band: int,
    unit: float,
    weights: Singles,
    blend: Blend,
    rows: Integers | None = None,
) -> Floats:
    table = _smooth_table(band, unit, items.scorer(observer))
    mixed = table.mix(blend.means, observer.precision_scale)
    is_complex = not expansions.smooth_expansion(band).real
    return items.rows(blend, rows).sums(mixed, weights, is_complex)


def _cutoff(unit: float, threshold: float, set_size: int) -> float:
    among_cusps = threshold < 1.4 * set_size
    return max(_RELATIVE_CUTOFF / unit, _WHOLE_NUMBER_CUTOFF * among_cusps)


def _sharp(items: Items, observer: Observer) -> Floats:
    threshold, unit = math.exp(observer.criterion), _rounded_up(observer.criterion, 2)
    scorer, blend, scale = items.scorer(observer), items.blend(observer), observer.precision_scale
    cutoff, whole = _cutoff(unit, threshold, observer.set_size), round(threshold)
    series, table = _fourier_table(unit, cutoff, scorer)
    weights = _series_weights(series, threshold, observer.alpha)
    total = items.rows(blend).sums(table.mix(blend.means, scale), weights, is_complex=True)
    reach = steps.reach(observer, whole, blend.means[-1], scorer.distractor_kappa)
    if steps.remoteness(threshold, whole, observer.alpha) < reach:
        heaps = steps.heap_table(scorer).mix(blend.means, scale)
        lacking = _step_weights(series.damping, cutoff, threshold, whole, observer.alpha)
        total += _step_sums(items, heaps, lacking, whole, blend)
    return total


def _sharp_for_each(items: Items, observer: Observer, criteria: Floats) -> Floats:
    """One series serves each octave of thresholds, and one table of steps each cusp."""
    scorer, blend, scale = items.scorer(observer), items.blend(observer), observer.precision_scale
    alpha, thresholds, total = observer.alpha, np.exp(criteria), np.empty(len(criteria))
    wholes, near_cusps = np.rint(thresholds), {}
    for whole in range(1, observer.set_size + 1):
        reach = steps.reach(observer, whole, blend.means[-1], scorer.distractor_kappa)
        if reach > 0:
            near = (wholes == whole) & (steps.remoteness(thresholds, whole, alpha) < reach)
            if near.any():
                near_cusps[whole] = near
    heaps = steps.heap_table(scorer).mix(blend.means, scale) if near_cusps else _NO_HEAPS
    # Octaves end at odd powers of √2, away from the cusps at the commonest set sizes.
    for octave, rows in lattice.bands(criteria / math.log(2) - 0.5):
        unit = 2 ** (octave + 0.5)
        cutoff = _cutoff(2.0**octave, unit / 2, observer.set_size)
        series, table = _fourier_table(unit, cutoff, scorer)
        positions = np.maximum(thresholds[rows] - unit / 2, 0) * (cutoff / _LATTICE_SPACING)
        weights = lattice.rows_at(_fourier_lattice(unit, cutoff, alpha), positions)
        mixed = table.mix(blend.means, scale)
        total[rows] = items.rows(blend, rows).sums(mixed, weights, is_complex=True)
        for whole, near in near_cusps.items():
            if unit / 2 - 0.5 <= whole <= unit + 0.5 and len(own := rows[near[rows]]):
                lacking = steps.weights_of_each(
                    series.damping, cutoff, thresholds[own], whole, alpha
                )
                total[own] += _step_sums(items, heaps, lacking, whole, blend, own)
    return total


@lru_cache(maxsize=48)
def _fourier_lattice(unit: float, cutoff: float, alpha: float) -> Singles:
    """The weights for thresholds from half the unit up to it."""
    series, spacing = Series(unit, cutoff), _LATTICE_SPACING / cutoff
    nodes = unit / 2 + spacing * lattice.steps_to(unit / 2 / spacing + 1e-6)
    return np.array([series.weights(each, alpha) for each in nodes])


def _step_sums(
    items: Items,
    heaps: Singles,
    weights: Complexes,
    whole: int,
    blend: Blend,
    rows: Integers | None = None,
) -> Floats:
    columns, spread = steps.as_products(heaps, weights, whole, items.displays.set_size)
    return items.rows(blend, rows).sums(columns, spread, is_complex=True)


def _direct_cutoff(items: Items, observer: Observer) -> float:
    """The cutoff, times the threshold, for a law too sharp for the tables; otherwise 0."""
    if not varying.is_plain(observer) or (width := blur(observer)) > 0.025:
        return 0.0
    least, cap = direct.evidence_range(observer.mean_precision, items.scorer(observer))
    distance = abs(observer.criterion - cap)
    if observer.precision_scale:
        return min(2.5 / width, _FINEST_CUTOFF) * (distance < 0.13)
    # At low precision, all of S lies in one narrow heap.
    heap = 30 * math.sqrt(observer.set_size) / (cap - least)
    return min(max(150, heap, 8 / max(distance, width, 1e-9)), _FINEST_CUTOFF)


def _direct(items: Items, observer: Observer, relative_cutoff: float) -> Floats:
    unit = _rounded_up(observer.criterion, _DIRECT_PER_OCTAVE)
    series = _direct_series(unit, relative_cutoff)
    table = _direct_table(series, direct.Law.of(observer, items.scorer(observer)))
    weights = _series_weights(series, math.exp(observer.criterion), observer.alpha)
    return items.rows(items.blend(observer)).sums(table, weights, is_complex=True)


@lru_cache(maxsize=_RECENT)
def _direct_series(unit: float, relative_cutoff: float) -> Series:
    lowest_threshold = unit / 2 ** (1 / _DIRECT_PER_OCTAVE)
    return Series(unit, cutoff=relative_cutoff / lowest_threshold)


@lru_cache(maxsize=_RECENT)
def _direct_bins(series: Series) -> tuple[Floats, Singles]:
    """Even bins of exp(evidence) over one period: the evidence at their ends, and their damping."""
    count = fft.next_fast_len(8 * len(series.rates), real=True)
    width = 2 * math.pi / series.rates[1].imag / count
    centres = width * np.arange(count)
    damping = np.exp(-series.damping * centres).astype(np.float32)
    return np.log(centres + width / 2), damping[:, None]


@lru_cache(maxsize=16)
def _direct_table(series: Series, law: direct.Law) -> Singles:
    """The transforms, by FFT."""
    edges, damping = _direct_bins(series)
    transforms = fft.rfft(law.masses_below(edges) * damping, axis=0)[: len(series.rates)]
    amplitudes = np.ascontiguousarray(expansions.side_by_side(transforms.T), np.float32)
    return modes.splines(amplitudes[None])
