"""How the items of a group of trials read a table."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from searchfit.engines.tabulated import grids, lattice, products, varying
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.products import Indices
from searchfit.engines.tabulated.tables import Means
from searchfit.geometry import Floats
from searchfit.observer.displays import Displays, Integers
from searchfit.observer.evidence import Scorer, nearness
from searchfit.observer.parts import Observer

NOISE_SPREAD = 1.8
"""The standard deviation of logistic decision noise, times α."""

_CLOSEST_SPACING, _WIDEST_SPACING = 0.07, 0.45


class Blend(NamedTuple):
    """The mean precisions to make tables for. Items of their own mean interpolate among four."""

    means: Means
    between: tuple[Indices, Singles] | None = None
    """For each item, the first of its four tables and their weights."""


class Rows(NamedTuple):
    """For each trial and item, as the kernels of `products` take them."""

    first: Indices
    basis: Singles
    shares: Singles | None

    def sums(self, tables: Singles, weights: Singles, is_complex: bool) -> Floats:
        """For each trial, the weighted sum over columns of the product over its items."""
        sums = np.empty(len(self.first))
        products.product_sums(tables, weights, is_complex, *self, sums)
        return sums


def blur(observer: Observer) -> float:
    """About how sharply the noisy evidence is capped: the cap rises with half the log precision."""
    spread = math.sqrt(observer.precision_scale / observer.mean_precision)
    return math.hypot(spread / 2, NOISE_SPREAD / observer.alpha)


class Items:
    def __init__(self, displays: Displays) -> None:
        self.displays = displays
        self.crowded = displays.distractor_kappa > 2
        """Whether distractors crowd round the target, which leaves all items little evidence."""
        self._rows = Rows(*grids.spline_basis(np.abs(displays.offsets)), shares=None)

    @cached_property
    def nearest_first(self) -> Integers:
        """Trials × items: their order by distance from the target."""
        return np.argsort(np.abs(self.displays.offsets), axis=1)

    @cached_property
    def by_nearness(self) -> Displays:
        return self.displays.reordered(self.nearest_first)

    def scorer(self, observer: Observer) -> Scorer:
        return Scorer(observer.evidence, self.displays.distractor_kappa)

    def blend(self, observer: Observer) -> Blend:
        """Log means are spaced to suit how sharply evidence is capped. Nearness has a fixed cap."""
        if not varying.differs_in_precision(observer):
            return Blend((observer.mean_precision,))
        spacing = _WIDEST_SPACING
        if observer.evidence is not nearness:
            spacing = min(max(1.5 * blur(observer), _CLOSEST_SPACING), _WIDEST_SPACING)
        lowest, shares = lattice.among_four(varying.item_losses(self.displays, observer) / spacing)
        steps = lattice.steps_to(lowest.max())
        means = observer.mean_precision * np.exp(-spacing * steps)
        return Blend(tuple(means.tolist()), (lowest, shares))

    def rows(self, blend: Blend, trials: Integers | None = None) -> Rows:
        """How the items read tables of means × distances × columns, for all trials or some."""
        rows = self._rows
        if blend.between is not None:
            lowest, shares = blend.between
            rows = Rows(rows.first + lowest * np.uint32(grids.DISTANCES), rows.basis, shares)
        if trials is None or len(trials) == len(rows.first):
            return rows
        first, basis = rows.first.take(trials, axis=0), rows.basis.take(trials, axis=0)
        return Rows(first, basis, None if rows.shares is None else rows.shares.take(trials, axis=0))
