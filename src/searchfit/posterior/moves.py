"""One chain's sweeps. Every move is accepted or refused by the exact likelihood.

Given the population, each of a subject's sites makes their values roughly normal, and so gives them
standard scores. One move changes a subject's site and scores. Another changes the population and
keeps all scores, so that subjects follow it wherever their trials say little.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.posterior import population
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.population import Layout
from searchfit.posterior.sites import Sites, first_sites, refit
from searchfit.trials.problems import Mask

_TAIL_DEGREES = 10.0
_SUBJECT_ACCEPTANCE = 0.45
_JOINT_ACCEPTANCE = 0.25
_MOST_ROUNDS, _MOST_REACH = 20, 2.5
# Strides are jittered and then cut at 1, so with this one nearly every proposal is independent.
_LONGEST_STRIDE = 2.0
# Sites are proposed by this power of their mass, so that one that is too low still gets its visits.
_EVENNESS = 0.75
_JUMP_SHARE = 0.1
# Even a refused proposal shows a site where it is too high.
_LEAST_WEIGHT = 0.02
# Subjects move more often if their sites allow only short strides, or miss by much.
_SHORT_STRIDE, _LARGE_MISS, _EXTRA_MOVES = 0.75, 0.4, 2


@dataclass
class State:
    """Where a chain is, and how it was tuned. Values are the components of `Priors`."""

    values: Floats
    """Subjects × components."""
    log_likelihoods: Floats
    coefficients: Floats
    precision: Floats
    curvatures: Floats
    slopes: Floats
    offsets: Floats
    """With the two above, the `Sites`: subjects × sites."""
    strides: Floats
    """For each subject, the share of their scores that a proposal renews."""
    misses: Floats
    """For each subject, the standard deviation of their sites' error in log-likelihood."""
    reach: Floats
    """Up to 1, the share of `_MOST_ROUNDS` behind a proposal for the population. What is over
    1 is the share of subjects who may change their sites in it."""

    @classmethod
    def first(cls, hierarchy: Hierarchy, rng: np.random.Generator) -> "State":
        priors, (subjects, size, _) = hierarchy.priors, hierarchy.design.shape
        peaks, sites = zip(*(first_sites(hierarchy, s, rng) for s in range(subjects)), strict=True)
        curvatures, slopes, offsets = map(np.array, zip(*sites, strict=True))
        curvatures, slopes = priors.basis.T @ curvatures @ priors.basis, slopes @ priors.basis
        state = cls(
            values=np.array(peaks) @ np.linalg.inv(priors.basis).T,
            log_likelihoods=hierarchy.log_likelihoods(range(subjects), np.array(peaks)),
            coefficients=priors.centres,
            precision=np.diag(priors.deviations[:size] ** -2.0),
            curvatures=curvatures,
            slopes=slopes,
            offsets=offsets,
            strides=np.full(subjects, 0.8),
            misses=np.zeros(subjects),
            reach=np.array(0.1),
        )
        sampler, at_peaks = Sampler(hierarchy, state, rng), np.zeros(subjects, int)
        _, state.coefficients, state.precision = sampler.wander(at_peaks, reach=1)
        return state


class _Normals(NamedTuple):
    """What subjects' values would be, given a population, if sites were exact."""

    centres: Floats
    roots: Floats
    """Of the covariances."""
    log_volumes: Floats
    log_masses: Floats

    def values(self, scores: Floats, *index: Integers) -> Floats:
        return self.centres[index] + (self.roots[index] @ scores[..., None])[..., 0]

    def scores(self, values: Floats, *index: Integers) -> Floats:
        deviations = (values - self.centres[index])[..., None]
        return np.linalg.solve(self.roots[index], deviations)[..., 0].astype(float)


class Sampler:
    """Changes `state` in place."""

    def __init__(self, hierarchy: Hierarchy, state: State, rng: np.random.Generator) -> None:
        self._hierarchy, self._state, self._rng = hierarchy, state, rng
        priors = hierarchy.priors
        design = np.ascontiguousarray(np.linalg.inv(priors.basis) @ hierarchy.design)
        self._layout = Layout(design, priors.centres, priors.deviations, priors.spread_scales)
        self._all = np.arange(len(state.values))
        self._sites = Sites(state.curvatures, state.slopes, state.offsets)
        self._tried: list[tuple[Floats, Floats, Floats]] | None = None

    def sweep(self) -> tuple[Floats, float]:
        """Returns the chance with which each subject's proposal, and the joint one, was taken."""
        state, rng = self._state, self._rng
        normals = self._normals(self._sites, state.coefficients, state.precision)
        own = self._move_subjects(normals, np.ones(len(self._all), bool))
        if (slow := (state.strides < _SHORT_STRIDE) | (state.misses > _LARGE_MISS)).any():
            for _ in range(_EXTRA_MOVES):
                self._move_subjects(normals, slow)
        state.coefficients = population.coefficients_given(
            self._layout, state.values, state.precision, rng
        )
        deviations = state.values - self._layout.design @ state.coefficients
        state.precision = population.precision_given(self._layout, deviations, state.precision, rng)
        joint = self._move_together()
        if rng.random() < _JUMP_SHARE:
            self._jump()
        return own, joint

    def tune(self, sweeps: int) -> None:
        """Sweeps that adapt the steps' sizes, after which the sites are fitted anew."""
        state, self._tried, visited = self._state, [], []
        for _ in range(sweeps):
            own, joint = self.sweep()
            visited.append((state.values, state.log_likelihoods))
            strides = state.strides * np.exp((own - _SUBJECT_ACCEPTANCE) / 8)
            state.strides = np.minimum(strides, _LONGEST_STRIDE)
            reach = state.reach * np.exp((joint - _JOINT_ACCEPTANCE) / 4)
            state.reach = np.clip(reach, 1 / _MOST_ROUNDS, _MOST_REACH)
        tried = [np.stack(each, axis=1) for each in zip(*self._tried, strict=True)]
        for subject, (points, heights, weights) in enumerate(zip(*tried, strict=True)):
            refit(self._sites.at(subject), points, heights, weights, self._layout.spread_scales)
        errors = [height - self._sites.total(values) for values, height in visited[sweeps // 3 :]]
        state.misses, self._tried = np.std(errors, axis=0), None

    def _move_subjects(self, normals: _Normals, movers: Mask) -> Floats:
        """A Crank-Nicolson step in each mover's scores, reversible for a Student t.

        The longer the stride, the more often are the new scores read as those of another site.
        """
        state, rng, everyone = self._state, self._rng, self._all
        shares, appeal = self._sites.log_shares(state.values), _EVENNESS * normals.log_masses
        strides = np.minimum(state.strides * rng.uniform(0.4, 1.6, len(everyone)), 1)
        here = self._pick(shares)
        there = np.where(rng.random(len(everyone)) < strides, self._pick(appeal), here)

        scores = normals.scores(state.values, everyone, here)
        degrees = _TAIL_DEGREES + scores.shape[1]
        squares = _TAIL_DEGREES + (scores**2).sum(axis=1)
        widths = strides * np.sqrt(squares / rng.chisquare(degrees, len(everyone)))
        moved = np.sqrt(1 - strides**2)[:, None] * scores
        moved += widths[:, None] * rng.standard_normal(scores.shape)
        proposed = normals.values(moved, everyone, there)

        correction = degrees / 2 * np.log((_TAIL_DEGREES + (moved**2).sum(axis=1)) / squares)
        for sign, picks, own in ((1, there, self._sites.log_shares(proposed)), (-1, here, shares)):
            correction += sign * (own + normals.log_volumes)[everyone, picks]
            correction -= sign * appeal[everyone, picks]
        return self._try(proposed, movers, correction)

    def _jump(self) -> None:
        """A random walk that ignores the sites, to cross steps and leave where sites are wrong."""
        state, rng = self._state, self._rng
        subjects, size = state.values.shape
        covariance = np.linalg.inv(state.precision)
        picks = rng.integers(size, size=subjects)
        directions = covariance[picks] / np.sqrt(np.diag(covariance))[picks, None]
        alone = np.eye(size)[picks] / np.sqrt(np.diag(state.precision))
        directions = np.where(rng.random((subjects, 1)) < 0.5, directions, alone)
        proposed = state.values + 1.5 * rng.standard_normal((subjects, 1)) * directions
        self._try(proposed, np.ones(subjects, bool), 0.0)

    def _try(self, proposed: Floats, movers: Mask, correction: Floats | float) -> Floats:
        """Accept or refuse each mover's proposal. Returns the chances."""
        state, heights = self._state, self._log_likelihoods(proposed, movers)
        means = self._layout.design @ state.coefficients

        def prior(values: Floats) -> Floats:
            return -(((values - means) @ state.precision) * (values - means)).sum(axis=1) / 2

        gains = heights - state.log_likelihoods + prior(proposed) - prior(state.values) + correction
        chances = np.exp(np.minimum(gains, 0))
        self._remember(proposed, heights, chances, movers)
        taken = self._rng.random(len(chances)) < chances
        state.values = np.where(taken[:, None], proposed, state.values)
        state.log_likelihoods = np.where(taken, heights, state.log_likelihoods)
        return chances

    def _move_together(self) -> float:
        """The proposal is reversible for the sites, so only their errors decide on it."""
        state, rng, everyone = self._state, self._rng, np.ones(len(self._all), bool)
        here = self._pick(self._sites.heights(state.values))
        before = self._normals(self._sites.at(self._all, here), state.coefficients, state.precision)
        there, coefficients, precision = self.wander(here, float(state.reach))
        after = self._normals(self._sites.at(self._all, there), coefficients, precision)
        proposed = after.values(before.scores(state.values))
        heights = self._log_likelihoods(proposed, everyone)
        gains = heights - self._sites.total(proposed)
        gains -= state.log_likelihoods - self._sites.total(state.values)
        self._remember(proposed, heights, np.exp(np.minimum(gains, 0)), everyone)
        chance = float(np.exp(min(gains.sum(), 0)))
        if rng.random() < chance:
            state.values, state.log_likelihoods = proposed, heights
            state.coefficients, state.precision = coefficients, precision
        return chance

    def wander(self, picks: Integers, reach: float) -> tuple[Integers, Floats, Floats]:
        state, rng = self._state, self._rng
        rounds = math.ceil(_MOST_ROUNDS * min(reach, 1))
        steps = np.arange(population.OTHER_STEPS + len(state.precision))
        orders = rng.permuted(np.tile(steps, (rounds, 1)), axis=1)
        loose = self._all[rng.random(len(picks)) < reach - 1]
        start = (state.coefficients, state.precision)
        return population.wander(self._layout, self._sites, picks, loose, *start, orders, rng)

    def _remember(self, proposed: Floats, heights: Floats, chances: Floats, movers: Mask) -> None:
        if self._tried is not None:
            state = self._state
            self._tried.append((proposed, heights, chances + _LEAST_WEIGHT))
            self._tried.append((state.values, state.log_likelihoods, (1 - chances) * movers))

    def _pick(self, log_weights: Floats) -> Integers:
        return (log_weights + self._rng.gumbel(size=log_weights.shape)).argmax(axis=1)

    def _normals(self, sites: Sites, coefficients: Floats, precision: Floats) -> _Normals:
        covariances = np.linalg.inv(precision + sites.curvatures)
        pulls = self._layout.design @ coefficients @ precision
        pulls = sites.slopes + (pulls if sites.slopes.ndim == 2 else pulls[:, None])
        centres, roots = (covariances @ pulls[..., None])[..., 0], np.linalg.cholesky(covariances)
        volumes = np.log(np.diagonal(roots, axis1=-2, axis2=-1)).sum(axis=-1)
        masses = sites.offsets + volumes + (centres * pulls).sum(axis=-1) / 2
        return _Normals(centres, roots, volumes, masses)

    def _log_likelihoods(self, values: Floats, movers: Mask) -> Floats:
        """Minus infinity for all but the movers, so that their proposals are refused."""
        points, heights = values @ self._hierarchy.priors.basis.T, np.full(len(values), -np.inf)
        heights[movers] = self._hierarchy.log_likelihoods(self._all[movers], points[movers])
        return heights
