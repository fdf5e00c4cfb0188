"""The search where a formula moves a parameter that has steps, which then differ by cell."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from searchfit.fitting.scattered import scattered_search
from searchfit.fitting.search import Search
from searchfit.fitting.surface import Point, Surface, moved, whole_axis
from searchfit.geometry import Floats
from searchfit.observer.effects import on_link_scale, shifted
from searchfit.observer.parameters import Parameter

# With more, no one cell's steps are high enough to hold a search.
_MOST_CELLS = 12
# In search coordinates.
_HOPS = (0.004, 0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.35)


def searched(surface: Surface, known: Iterable[Point], thorough: bool) -> Search:
    """A finished search of any surface."""
    if surface.likelihood.model.has_times:
        return scattered_search(surface, known, thorough)
    search, known = Search(surface), list(known)
    effects = surface.likelihood.effects
    stepped = [
        (own[0], effects.terms(target, surface.likelihood.trials))
        for target, own in effects.targets.items()
        if len(own) == 1 and own[0].steps
    ]
    for parameter, terms in stepped:
        cells = _cells(terms)
        if len(cells) and {parameter.name, *terms.columns} <= set(surface.names):
            by_cell = _ByCell(surface, [parameter.name, *terms.columns], cells)
            first = Search(by_cell)
            first.run(map(by_cell.from_whole, known), thorough)
            search.starts += first.starts
            known.append(by_cell.to_whole(first.best))
    search.run(known, thorough and not search.starts)
    for parameter, terms in stepped:
        # Steps that the search does not know of make the surface jagged, so look across them.
        names = [parameter.name, *terms.columns]
        search.hop([index for index, name in enumerate(surface.names) if name in names], _HOPS)
    return search


def _cells(terms: pd.DataFrame) -> Floats:
    """The fullest cells whose values fix those of all others, each after a 1 for the intercept."""
    distinct, counts = np.unique(terms.to_numpy(), axis=0, return_counts=True)
    chosen = np.empty((0, terms.shape[1] + 1))
    if len(distinct) <= _MOST_CELLS:
        for row in distinct[np.argsort(-counts, kind="stable")]:
            more = np.vstack([chosen, [1, *row]])
            if np.linalg.matrix_rank(more) == len(more):
                chosen = more
    return chosen if len(chosen) == chosen.shape[1] else chosen[:0]


class _ByCell(Surface):
    """A surface with one parameter's value in each of some cells, for its intercept and effects."""

    def __init__(self, whole: Surface, names: list[str], cells: Floats) -> None:
        self._whole, self._names, self._cells = whole, names, cells
        self._stepped: Parameter = whole.parameters[whole.names.index(names[0])]
        parameters = [
            replace(self._stepped, name=each.name) if each.name in names else each
            for each in whole.parameters
        ]
        super().__init__(whole.likelihood, parameters, whole.fixed, whole.centring)
        self._places = [whole.names.index(name) for name in names]

    def from_whole(self, point: Point) -> Point:
        params, axis = self._whole.named(point), whole_axis(self._stepped)
        intercept, *slopes = (params[name] for name in self._names)
        for place, shift in zip(self._places, self._cells[:, 1:] @ slopes, strict=True):
            value = float(shifted(self._stepped, intercept, shift))
            point = moved(point, place, axis.nearest(value))
        return point

    def to_whole(self, point: Point) -> Point:
        linked = [on_link_scale(self._stepped, point[place]) for place in self._places]
        intercept, *slopes = np.linalg.solve(self._cells, linked).tolist()
        first = float(shifted(self._stepped, point[self._places[0]], intercept - linked[0]))
        own = dict(zip(self._names, [first, *slopes], strict=True))
        within_bounds = self._whole.point_of(self._whole.named(point) | own)
        for place in self._places:
            point = moved(point, place, within_bounds[place])
        return point

    def named(self, point: Point) -> dict[str, float]:
        return self._whole.named(self.to_whole(point))
