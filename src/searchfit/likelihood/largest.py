"""Detection by the largest evidence: P(absent) is Π_i F_i at the noisy criterion."""

import math
from functools import cache

import numpy as np

from searchfit.geometry import Floats
from searchfit.likelihood import direct, grids, products, tables
from searchfit.likelihood.grids import Singles
from searchfit.likelihood.items import Items, blur
from searchfit.observer.evidence import Scorer
from searchfit.observer.parts import Observer

_PER_TABLE = 32
# Past this many scales from the criterion, logistic noise has under 1e-4 of its mass.
_NOISE_REACH = 9.5


def criterion_weights(nodes: Floats, observer: Observer) -> tuple[slice, Singles]:
    """The nodes that the noisy criterion reaches, and their weights in linear interpolation."""
    reach = _NOISE_REACH / observer.alpha
    low, high = np.searchsorted(nodes, [observer.criterion - reach, observer.criterion + reach])
    span = slice(max(low - 1, 0), min(high + 1, len(nodes)))
    above = nodes[span] - observer.criterion
    # The noise's CDF, integrated twice and then differenced twice, is its average under each hat.
    integral = np.maximum(above, 0)
    if math.isfinite(observer.alpha):
        integral += np.log1p(np.exp(-observer.alpha * np.abs(above))) / observer.alpha
    shares = np.concatenate([[0], (integral[1:] - integral[:-1]) / (above[1:] - above[:-1]), [1]])
    return span, (shares[1:] - shares[:-1]).astype(np.float32)


@cache
def _nodes() -> Floats:
    def step(d: Floats) -> Floats:
        far = np.interp(d, [-4e5, -4e3, -8, -1, 4, 7], [1e5, 240, 0.3, 0.02, 0.02, 0.06])
        return np.minimum(0.18 * (np.abs(d) + 4e-6), far)

    return grids.spaced(grids.LEAST_EVIDENCE, grids.MOST_EVIDENCE, step)


@cache
def _cdf_table(run: int, scorer: Scorer) -> tables.ItemTable:
    """The CDF at one run of the nodes. A criterion with little noise needs few runs."""
    edges = _nodes()[run * _PER_TABLE : (run + 1) * _PER_TABLE]
    return tables.ItemTable(lambda d: tables.below(edges, d), scorer)


def absent(items: Items, observer: Observer) -> Floats:
    """The probability of answering "absent", per trial."""
    scorer, blend = items.scorer(observer), items.blend(observer)
    if _too_sharp_for_tables(observer, scorer):
        nodes = observer.criterion + np.linspace(-1, 1, 129) * max(
            _NOISE_REACH / observer.alpha, 1e-9
        )
        span, weights = criterion_weights(nodes, observer)
        masses = direct.masses_below(observer, scorer, nodes[span])
        cdf = (grids.TO_SPLINE @ masses.cumsum(axis=0).T)[None]
    else:
        span, weights = criterion_weights(_nodes(), observer)
        runs = range(span.start // _PER_TABLE, (span.stop - 1) // _PER_TABLE + 1)
        mixed = [_cdf_table(run, scorer).mix(blend.means, observer.precision_scale) for run in runs]
        cdf = np.concatenate(mixed, axis=2) if len(mixed) > 1 else mixed[0]
        weights = np.concatenate([np.zeros(span.start % _PER_TABLE, np.float32), weights])
    return items.sums(products.real_sums, cdf, weights, blend)


def _too_sharp_for_tables(observer: Observer, scorer: Scorer) -> bool:
    if observer.beta or blur(observer) > 0.05:
        return False
    cap = direct.evidence_range(observer, scorer)[1]
    return not observer.precision_scale or abs(observer.criterion - cap) < 0.25
