"""Stand-ins for subjects' log-likelihoods. They shape proposals, and decide nothing.

A stand-in is a sum of bells, its sites: one at the subject's peak, and others along the ridge on
which parameters trade off. That ridge bends, and often has a second peak or ends in a plateau.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from searchfit.geometry import Floats
from searchfit.observer.effects import on_link_scale, typical_change
from searchfit.posterior.hierarchy import Hierarchy

MOST_SITES = 8
_GUESSES, _STARTS = 24, 2
_HEIGHT = attrgetter("height")
_HIGHER = 1.5
_CLIMBS, _CLIMBS_ON_RIDGE = 20, 3
_LEAST_GAIN = 0.05
# In typical changes of a parameter. The difference is wide enough to bridge small steps.
_DIFFERENCE, _RIDGE_STEP, _WIDEST_ON_RIDGE = 0.02, 0.75, 1.0
# In log-likelihood: a point gets no site this far below the peak, or this near to the stand-in.
_NEGLIGIBLE, _COVERED = 12.0, 1.5
# A site's peak is kept within this many of its own deviations from the points.
_FARTHEST_PEAK = 4.0
# Points that miss the stand-in by more than this, in log-likelihood, count for less.
_TOLERATED_MISS = 1.5
_PENALTY = 3.0
_LEAST_EVIDENCE = 3.0


class Sites(NamedTuple):
    """Each stands for `offset + slope @ x - x @ curvature @ x / 2`. Any axes may come first."""

    curvatures: Floats
    slopes: Floats
    offsets: Floats
    """Minus infinity for a site that is not in use."""

    def heights(self, values: Floats) -> Floats:
        """Of each site along the last of those axes."""
        values = values[..., None, :]
        bent = (self.curvatures @ values[..., None])[..., 0]
        return self.offsets + ((self.slopes - bent / 2) * values).sum(axis=-1)

    def total(self, values: Floats) -> Floats:
        return np.logaddexp.reduce(self.heights(values), axis=-1)

    def log_shares(self, values: Floats) -> Floats:
        heights = self.heights(values)
        return heights - np.logaddexp.reduce(heights, axis=-1, keepdims=True)

    def at(self, *index: Any) -> "Sites":
        return Sites(*(each[index] for each in self))


class _Top(NamedTuple):
    height: float
    point: Floats
    curvature: Floats


class _Climber:
    """Fisher scoring on one subject's log-likelihood, held in by the prior of the population."""

    def __init__(self, hierarchy: Hierarchy, subject: int) -> None:
        self._hierarchy, self._subject, size = hierarchy, subject, len(hierarchy.varying)
        self.changes = np.array([typical_change(each) for each in hierarchy.varying])
        self._prior = np.diag(hierarchy.priors.deviations[:size] ** -2.0)
        self._centre = hierarchy.priors.centres[:size]

    def height(self, values: Floats) -> float:
        penalty = (values - self._centre) @ self._prior @ (values - self._centre) / 2
        return self._hierarchy.log_likelihood(self._subject, values) - float(penalty)

    def climb(self, point: Floats, held: int | None = None) -> _Top:
        top, free = self.height(point), np.arange(len(point)) != held
        for _ in range(_CLIMBS if held is None else _CLIMBS_ON_RIDGE):
            slope, curvature = self._scores(point)
            slope -= self._prior @ (point - self._centre)
            step, bend = np.zeros(len(point)), curvature + self._prior
            step[free] = np.linalg.solve(bend[np.ix_(free, free)], slope[free])
            step /= max(1.0, np.abs(step / self.changes).max())
            before, start = top, point
            for share in (1, 0.4, 0.1):
                tried = self._hierarchy.links.inside(start + share * step)
                if (height := self.height(tried)) > top:
                    point, top = tried, height
                    break
            if top < before + _LEAST_GAIN or slope @ step < 2 * _LEAST_GAIN:
                break
        return _Top(top, point, curvature + self._prior / 10)

    def ridge(self, peak: _Top, at: int) -> Iterator[_Top]:
        """The best points at even steps of one parameter, to both sides of a peak."""
        along, inside = np.eye(len(self.changes))[at], self._hierarchy.links.inside
        window = np.diag(along / (_WIDEST_ON_RIDGE * self.changes) ** 2)
        for step in np.array([-1, 1]) * _RIDGE_STEP * self.changes[at]:
            top = peak
            while top.height > peak.height - _NEGLIGIBLE:
                beside = top.point + step * along
                if not self._hierarchy.links.allows(beside):
                    break
                tangent = np.linalg.solve(top.curvature + self._prior, along)
                ahead = inside(top.point + step * tangent / tangent[at])
                top = self.climb(max(ahead, beside, key=self.height), held=at)
                yield top._replace(curvature=top.curvature + window)

    def _scores(self, point: Floats) -> tuple[Floats, Floats]:
        """The slope, and the sum of the trials' squared slopes as the curvature."""
        differences = _DIFFERENCE * self.changes
        points = np.vstack([point, point + np.diag(differences)])
        terms = self._hierarchy.trial_terms(self._subject, points)
        scores = (terms[1:] - terms[0]) / differences[:, None]
        # Sorted, so that sums do not depend on the order of the trials.
        scores = scores[:, np.lexsort(scores)]
        curvature = scores @ scores.T
        # A forward difference gives the slope half a step on, which can be beyond a sharp peak.
        return scores.sum(axis=1) + np.diag(curvature) * differences / 2, curvature


def first_sites(
    hierarchy: Hierarchy, subject: int, rng: np.random.Generator
) -> tuple[Floats, Sites]:
    """A subject's highest peak, and their sites, the first of which stands there."""
    climber, size = _Climber(hierarchy, subject), len(hierarchy.varying)
    guesses = sorted((_guess(hierarchy, rng) for _ in range(_GUESSES)), key=climber.height)
    tops, walked = [climber.climb(each) for each in guesses[-_STARTS:]], -np.inf
    # A ridge can lead to a higher peak, whose own ridge may be another.
    while (peak := climber.climb(max(tops, key=_HEIGHT).point)).height > walked + _HIGHER:
        flattest = (np.diag(np.linalg.inv(peak.curvature)) / climber.changes**2).argmax()
        tops, walked = [*tops, peak], peak.height
        for at, parameter in enumerate(hierarchy.varying):
            if at == flattest or parameter.raises_steps:
                tops += climber.ridge(peak, at)
    tops.sort(key=_HEIGHT, reverse=True)

    shape = (MOST_SITES, size)
    sites = Sites(np.zeros((*shape, size)), np.zeros(shape), np.full(MOST_SITES, -np.inf))
    used = 0
    for height, point, curvature in [peak, *tops]:
        if used == MOST_SITES or height < peak.height - _NEGLIGIBLE:
            break
        if (own := hierarchy.log_likelihood(subject, point)) > sites.total(point) + _COVERED:
            sites.curvatures[used], sites.slopes[used] = curvature, curvature @ point
            sites.offsets[used] = own - point @ curvature @ point / 2
            used += 1
    return peak.point, sites


def _guess(hierarchy: Hierarchy, rng: np.random.Generator) -> Floats:
    """Random values, alike within a family."""
    shares: dict[str, float] = {}
    values = []
    for each in hierarchy.varying:
        share = shares.setdefault(each.family or each.name, rng.random())
        guess = min(max(each.guesses[int(share * len(each.guesses))], each.low), each.high)
        values.append(
            on_link_scale(each, guess) + 0.05 * typical_change(each) * rng.standard_normal()
        )
    centres = hierarchy.priors.centres[: len(values)]
    return hierarchy.links.inside(np.where(np.isfinite(values), values, centres))


def refit(sites: Sites, points: Floats, heights: Floats, weights: Floats, spreads: Floats) -> None:
    """Improve a subject's sites in place, by regression of their misses at some points.

    Where the points say little, a site stays. `spreads` are typical of a population.
    """
    possible = np.isfinite(heights) & (weights > 0)
    points, heights, weights = points[possible], heights[possible], weights[possible]
    for k in np.tile(np.flatnonzero(np.isfinite(sites.offsets)), 2):
        shares = sites.log_shares(points)[:, k]
        own = weights * np.exp(shares)
        if own.sum() > _LEAST_EVIDENCE:
            fitted = _fitted(sites.at(k), points, heights + shares, own, spreads)
            sites.curvatures[k], sites.slopes[k], sites.offsets[k] = fitted


def _fitted(
    site: Sites, points: Floats, heights: Floats, weights: Floats, spreads: Floats
) -> Sites:
    curvature, slope, _ = site
    size, centre = points.shape[1], np.average(points, axis=0, weights=weights)
    # The points' own spread would be a poor unit: the population may have been narrow for a while.
    covariance = np.linalg.inv(curvature + np.diag(spreads**-2.0))
    root = np.linalg.cholesky(covariance + np.cov(points.T, aweights=weights, ddof=0))
    x = np.linalg.solve(root, (points - centre).T).T.astype(float)
    bend, tilt = root.T @ curvature @ root, root.T @ (slope - curvature @ centre)

    def misses() -> Floats:
        return heights - x @ tilt + ((x @ bend) * x).sum(axis=1) / 2

    rows, columns = np.triu_indices(size)
    upper = np.zeros((size, size))
    features = np.column_stack([x, x[:, rows] * x[:, columns]])
    change, upper[rows, columns] = np.split(_regression(features, misses(), weights), [size])
    bends, axes = np.linalg.eigh(bend - upper - upper.T)
    # A site without a peak would make the stand-in posterior improper.
    least = np.abs((tilt + change) @ axes) / _FARTHEST_PEAK
    bend = (axes * np.maximum(bends, least)) @ axes.T
    tilt = tilt + change
    tilt += _regression(x, misses(), weights)

    inverse = np.linalg.inv(root)
    curvature = inverse.T @ bend @ inverse
    level = np.quantile(misses(), 0.5, weights=weights, method="inverted_cdf")
    offset = level - tilt @ inverse @ centre - centre @ curvature @ centre / 2
    return Sites((curvature + curvature.T) / 2, inverse.T @ tilt + curvature @ centre, offset)


def _regression(features: Floats, targets: Floats, weights: Floats) -> Floats:
    """The slopes of a weighted ridge regression with Huber's loss."""
    features = np.column_stack([np.ones(len(features)), features])
    ridge, robust = np.diag([0.0] + [_PENALTY] * (features.shape[1] - 1)), weights
    for _ in range(4):
        weighted = features.T * robust
        solution = np.linalg.solve(weighted @ features + ridge, weighted @ targets)
        robust = weights / np.maximum(1, np.abs(targets - features @ solution) / _TOLERATED_MISS)
    return solution[1:].astype(float)
