"""Localization with an oblique effect, but no other variation of precision and no decision noise.

With uniform distractors, evidence then falls from an item's cap by κ (1 − cos x), so its density
is known and its CDF is a Fourier series. P(r) = ∫ Π_{i≠r} F_i dF_r is smooth between one cap and
the next, and takes one Gauss rule in each such stretch.
"""

import math

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.legendre import leggauss

from searchfit.engines.compiled import compiled
from searchfit.engines.tabulated import varying
from searchfit.engines.tabulated.grids import Singles
from searchfit.engines.tabulated.items import Items, blur
from searchfit.engines.tabulated.lanes import LANES, aligned
from searchfit.engines.tabulated.vector_math import exp, share_of_half_turn, sine_at
from searchfit.geometry import Floats
from searchfit.observer.displays import Displays, Integers
from searchfit.observer.evidence import evidence
from searchfit.observer.parts import Observer
from searchfit.observer.precision import concentration

# A density that has fallen by this much, in its logarithm, counts for nothing.
_DEPTH = 14.0
_TRIALS_AT_ONCE = 32


def _rule(depth: Polynomial, low: float, high: float) -> Floats:
    points, weights = leggauss(LANES)
    u = low + (high - low) * (points + 1) / 2
    return np.array([depth(u), depth.deriv()(u) * weights * (high - low) / 2])


# Depths, as shares of a stretch, and their weights. They crowd where a density is infinite: at the
# top and, in the two rules of the last stretch, also at the least evidence of the vaguest item.
_AT_TOP, _AT_BOTH_ENDS = Polynomial([0, 0, 1]), Polynomial([0, 0, 3, -2])
_RULES = np.array(
    [_rule(_AT_TOP, 0, 1), _rule(_AT_BOTH_ENDS, 0, 0.15), _rule(_AT_BOTH_ENDS, 0.15, 1)], np.float32
)


def applies(items: Items, observer: Observer) -> bool:
    return observer.beta > 0 and not blur(observer) and items.scorer(observer) == (evidence, 0)


class BetweenCaps:
    def __init__(self, displays: Displays) -> None:
        # The most precise item has the highest cap, whatever the parameters are.
        self._order = np.argsort(displays.obliqueness, axis=1)
        self._displays = displays.reordered(self._order)
        self._cosines = np.cos(self._displays.offsets)
        self._by_precision = np.argsort(self._displays.obliqueness, axis=None)

    def choices(self, observer: Observer) -> Floats:
        """Trials × items: the chance that each has the most evidence."""
        losses = varying.item_losses(self._displays, observer)
        # Interpolation is several times quicker for values that come in order.
        kappas, in_order = np.empty(losses.size), losses.take(self._by_precision)
        kappas[self._by_precision] = concentration(observer.mean_precision * np.exp(-in_order))
        return _choices(kappas.reshape(losses.shape), self._cosines, self._order)


@compiled(fastmath=True)
def _terms(kappa: float) -> int:
    """Enough for 1e-6, in whole passes of four."""
    return 4 * math.ceil((4.5 * math.sqrt(kappa) + 2) / 4)


@compiled(fastmath=True)
def _series(kappas: Floats, cosines: Floats) -> tuple[Singles, Floats]:
    """Terms × items: the weight of sin kx in P(|measurement| < x), from k = 1. And the caps."""
    terms, count = _terms(kappas.max()), np.uint64(len(kappas))
    # I_k / I_(k−1), from the top down.
    ratios = np.zeros((terms + 1, len(kappas)))
    for term in range(terms, 0, -1):
        for item in range(count):
            ratios[term - 1, item] = kappas[item] / (2 * term + kappas[item] * ratios[term, item])
    weights = np.empty((terms, len(kappas)), np.float32)
    moment, total = np.ones_like(kappas), np.ones_like(kappas)
    before, wave = np.ones_like(kappas), cosines.copy()
    for term in range(terms):
        for item in range(count):
            moment[item] = max(moment[item] * ratios[term, item], 1e-15)
            total[item] += 2 * moment[item]
            weights[term, item] = moment[item] * wave[item] * (2 / math.pi / (term + 1))
            before[item], wave[item] = wave[item], 2 * cosines[item] * wave[item] - before[item]
    return weights, np.log(total)


@compiled(fastmath=True)
def _place_nodes(caps: Floats, least_kappa: float, nodes: Floats, weights: Singles) -> None:
    """Values of the evidence, from the highest cap down."""
    last = len(caps) - 1
    for stretch in range(last + 2):
        top, rule = min(stretch, last), max(stretch - last + 1, 0)
        width = min(2 * least_kappa, _DEPTH) if rule else caps[top] - caps[top + 1]
        for lane in range(np.uint64(LANES)):
            node = np.uint64(stretch * LANES) + lane
            nodes[node] = caps[top] - width * _RULES[rule, 0, lane]
            weights[node] = width * _RULES[rule, 1, lane]


@compiled(fastmath=True)
def _density(falls: Singles, kappa: float, cap: float, cosine: float, density: Singles) -> None:
    """Of the evidence where 1 − cos x is `falls`, times 2π."""
    rate, height, least = np.float32(kappa), np.float32(math.exp(cap)), np.float32(-18)
    off, side = np.float32(1 - cosine), np.float32(math.sqrt(1 - cosine**2))
    for node in range(np.uint64(len(falls))):
        across = rate * sine_at(falls[node])
        middle = rate * (falls[node] * off - falls[node] - off)
        sides = exp(max(middle - across * side, least)) + exp(max(middle + across * side, least))
        density[node] = np.divide(height * sides, across)


@compiled(fastmath=True)
def _cdf(falls: Singles, series: Singles, cdf: Singles, waves: Singles, steps: Singles) -> None:
    """By Reinsch's recurrence for sin kx, which stays exact at small x."""
    for node in range(np.uint64(len(falls))):
        cdf[node] = np.float32(1) - share_of_half_turn(falls[node])
        waves[node] = steps[node] = sine_at(falls[node])
    for term in range(0, len(series), 4):
        weights = series[term], series[term + 1], series[term + 2], series[term + 3]
        for node in range(np.uint64(len(falls))):
            below, wave, step = cdf[node], waves[node], steps[node]
            for index in range(4):
                below -= weights[index] * wave
                step -= (falls[node] + falls[node]) * wave
                wave += step
            cdf[node], waves[node], steps[node] = below, wave, step


@compiled(fastmath=True)
def _wins(hazards: Singles, all_below: Singles, order: Integers, chances: Floats) -> None:
    total = np.float32(0)
    for item, place in enumerate(order):
        wins, start = np.float32(0), np.uint64(item * LANES)
        for node in range(np.uint64(len(all_below)) - start):
            wins += hazards[item, node] * all_below[start + node]
        chances[place] = wins
        total += wins
    for place in order:
        chances[place] /= total


@compiled(fastmath=True)
def _choices(kappas: Floats, cosines: Floats, order: Integers) -> Floats:
    chances, items = np.empty_like(kappas), kappas.shape[1]
    count, tiny = (items + 1) * LANES, np.float32(1e-14)
    nodes, all_below, scratch = np.empty(count), aligned(count), aligned(count)
    cdf, waves, steps = aligned(count), aligned(count), aligned(count)
    # Each item's density over its CDF, from its cap down. Above that it has none, and a CDF of 1.
    hazards = aligned(items * count).reshape(items, count)
    for trial in range(len(kappas)):
        at, batch = trial % _TRIALS_AT_ONCE * items, slice(trial, trial + _TRIALS_AT_ONCE)
        if not at:
            series, caps = _series(kappas[batch].ravel(), cosines[batch].ravel())
        _place_nodes(caps[at : at + items], kappas[trial, -1], nodes, all_below)
        for item in range(items):
            start, falls = np.uint64(item * LANES), scratch[: count - item * LANES]
            kappa, cap = kappas[trial, item], caps[at + item]
            per_kappa = 1 / kappa
            for node in range(np.uint64(len(falls))):
                falls[node] = max(np.float32((cap - nodes[start + node]) * per_kappa), tiny)
            _density(falls, kappa, cap, cosines[trial, item], hazards[item])
            _cdf(falls, series[: _terms(kappa), at + item], cdf, waves, steps)
            for node in range(np.uint64(len(falls))):
                below = max(cdf[node], np.float32(1e-6))
                all_below[start + node] *= below
                hazards[item, node] = np.divide(hazards[item, node], below)
        _wins(hazards, all_below, order[trial], chances[trial])
    return chances
