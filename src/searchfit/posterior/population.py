"""Compiled updates of the population's coefficients and precision matrix, given subjects' values.

The covariance has the prior of Huang & Wand (2013). The algebra is in plain loops, which on these
small matrices run faster than NumPy's operators, and compile in a third of the time.
"""

import math
from typing import NamedTuple

import numpy as np

from searchfit.engines.compiled import compiled
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.posterior.priors import DEGREES
from searchfit.posterior.sites import Sites

Generator = np.random.Generator

OTHER_STEPS = 5


class Layout(NamedTuple):
    design: Floats
    """Subjects × parameters × coefficients."""
    centres: Floats
    deviations: Floats
    spread_scales: Floats


@compiled(fastmath=True)
def _cholesky(matrix: Floats) -> Floats:
    size = len(matrix)
    lower = np.zeros((size, size))
    for row in range(size):
        for column in range(row + 1):
            rest = matrix[row, column]
            for k in range(column):
                rest -= lower[row, k] * lower[column, k]
            lower[row, column] = math.sqrt(rest) if row == column else rest / lower[column, column]
    return lower


@compiled()
def _forward(lower: Floats, x: Floats) -> None:
    """Divides x by `lower`, in place."""
    for row in range(len(x)):
        for k in range(row):
            x[row] -= lower[row, k] * x[k]
        x[row] /= lower[row, row]


@compiled()
def _backward(lower: Floats, x: Floats) -> None:
    """Divides x by the transpose of `lower`, in place."""
    for row in range(len(x) - 1, -1, -1):
        for k in range(row + 1, len(x)):
            x[row] -= lower[k, row] * x[k]
        x[row] /= lower[row, row]


@compiled()
def _to_normal(precision: Floats, x: Floats, rng: Generator) -> None:
    """Replaces x with a draw of y from the density exp(x @ y − y @ precision @ y / 2)."""
    lower = _cholesky(precision)
    _forward(lower, x)
    for at in range(len(x)):
        x[at] += rng.standard_normal()
    _backward(lower, x)


@compiled()
def _squares(rows: Floats) -> Floats:
    """`rows.T @ rows`."""
    count, size = rows.shape
    squares = np.zeros((size, size))
    for k in range(count):
        for i in range(size):
            for j in range(size):
                squares[i, j] += rows[k, i] * rows[k, j]
    return squares


@compiled()
def _means(design: Floats, coefficients: Floats) -> Floats:
    means = np.zeros(design.shape[:2])
    for s in range(len(design)):
        for i in range(design.shape[1]):
            for p in range(len(coefficients)):
                means[s, i] += design[s, i, p] * coefficients[p]
    return means


@compiled(fastmath=True)
def _draw_coefficients(
    layout: Layout, curvatures: Floats, slopes: Floats, rng: Generator
) -> Floats:
    """Given each subject's log density of their mean, as in `Sites`."""
    subjects, size, count = layout.design.shape
    precision, linear = np.zeros((count, count)), np.zeros(count)
    for p in range(count):
        precision[p, p] = layout.deviations[p] ** -2.0
        linear[p] = layout.centres[p] * precision[p, p]
    for s in range(subjects):
        own = layout.design[s]
        for i in range(size):
            for p in range(count):
                if own[i, p] != 0:
                    linear[p] += own[i, p] * slopes[s, i]
                    for j in range(size):
                        weight = own[i, p] * curvatures[s, i, j]
                        for q in range(count):
                            precision[p, q] += weight * own[j, q]
    _to_normal(precision, linear, rng)
    return linear


@compiled()
def _pulls(values: Floats, precision: Floats) -> Floats:
    """`values @ precision`."""
    pulls = np.zeros(values.shape)
    for s in range(len(values)):
        for i in range(len(precision)):
            for j in range(len(precision)):
                pulls[s, i] += precision[i, j] * values[s, j]
    return pulls


@compiled()
def coefficients_given(layout: Layout, values: Floats, precision: Floats, rng: Generator) -> Floats:
    subjects, size = values.shape
    repeated = np.zeros((subjects, size, size))
    for s in range(subjects):
        for i in range(size):
            for j in range(size):
                repeated[s, i, j] = precision[i, j]
    return _draw_coefficients(layout, repeated, _pulls(values, precision), rng)


@compiled()
def precision_given(
    layout: Layout, values: Floats, coefficients: Floats, precision: Floats, rng: Generator
) -> Floats:
    """Draws the prior's mixing variables given the old precision, and then a Wishart matrix."""
    subjects, size = values.shape
    scatter = _squares(values - _means(layout.design, coefficients))
    for j in range(size):
        rate = DEGREES * precision[j, j] + layout.spread_scales[j] ** -2.0
        scatter[j, j] += 2 * DEGREES * rng.standard_gamma((DEGREES + size) / 2) / rate
    lower, bartlett = _cholesky(scatter), np.zeros((size, size))
    for j in range(size):
        bartlett[j, j] = math.sqrt(2 * rng.standard_gamma((DEGREES + size - 1 + subjects - j) / 2))
        for k in range(j + 1, size):
            bartlett[j, k] = rng.standard_normal()
        _backward(lower, bartlett[j])
    return _squares(bartlett)


@compiled()
def _draw_values(sites: Sites, means: Floats, precision: Floats, rng: Generator) -> Floats:
    values = _pulls(means, precision) + sites.slopes
    for s in range(len(values)):
        _to_normal(precision + sites.curvatures[s], values[s], rng)
    return values


@compiled(fastmath=True)
def _slope(curvature: Floats, slope: Floats, values: Floats, j: int) -> float:
    """Of one site, along component j."""
    total = slope[j]
    for k in range(len(values)):
        total -= curvature[j, k] * values[k]
    return total


@compiled()
def _pick_site(sites: Sites, s: int, values: Floats, rng: Generator) -> int:
    """One of subject s's, in proportion to its height at these values."""
    best, pick = -math.inf, 0
    for k in range(np.isfinite(sites.offsets[s]).sum()):
        curvature, slope = sites.curvatures[s, k], sites.slopes[s, k]
        height = sites.offsets[s, k] - math.log(rng.standard_exponential())
        for j in range(len(values)):
            height += values[j] * (slope[j] + _slope(curvature, slope, values, j)) / 2
        if height > best:
            best, pick = height, k
    return pick


@compiled()
def _rescale(
    layout: Layout,
    sites: Sites,
    means: Floats,
    values: Floats,
    precision: Floats,
    j: int,
    rng: Generator,
) -> None:
    """Metropolis steps that stretch component j's spread and all deviations in it together."""
    subjects, size = values.shape
    slope, curvature = 0.0, 0.0
    for s in range(subjects):
        deviation = values[s, j] - means[s, j]
        slope += deviation * _slope(sites.curvatures[s], sites.slopes[s], values[s], j)
        curvature += deviation**2 * sites.curvatures[s, j, j]

    factor, height = 1.0, -math.inf
    for width in (0.0, 1.0, 0.3, 0.1, 0.3, 1.0):
        other = factor * math.exp(width * rng.standard_normal())
        mixing = DEGREES * precision[j, j] + (other / layout.spread_scales[j]) ** 2
        prior = math.log(other) - (DEGREES + size) / 2 * math.log(mixing)
        proposed = prior + slope * (other - 1) - curvature * (other - 1) ** 2 / 2
        if proposed - height > -rng.standard_exponential():
            factor, height = other, proposed
    for s in range(subjects):
        values[s, j] += (factor - 1) * (values[s, j] - means[s, j])
    for k in range(size):
        precision[j, k] /= factor
        precision[k, j] /= factor


@compiled()
def _shifted(layout: Layout, sites: Sites, deviations: Floats, rng: Generator) -> Floats:
    """New coefficients, which subjects follow with their deviations unchanged."""
    slopes = np.zeros(deviations.shape)
    for s in range(len(slopes)):
        for j in range(slopes.shape[1]):
            slopes[s, j] = _slope(sites.curvatures[s], sites.slopes[s], deviations[s], j)
    return _draw_coefficients(layout, sites.curvatures, slopes, rng)


@compiled()
def wander(
    layout: Layout,
    every: Sites,
    picks: Integers,
    loose: Integers,
    coefficients: Floats,
    precision: Floats,
    orders: Integers,
    rng: Generator,
) -> tuple[Integers, Floats, Floats]:
    """New picks of sites and a new population, as a sampler would find them if sites were exact.

    Only the `loose` subjects change their sites. Each step is reversible, and so is the whole if
    each row of `orders` is a random order of the `OTHER_STEPS` and one for each component.
    """
    sites = Sites(every.curvatures[:, 0].copy(), every.slopes[:, 0].copy(), every.offsets[:, 0])
    for s, k in enumerate(picks):
        sites.curvatures[s], sites.slopes[s] = every.curvatures[s, k], every.slopes[s, k]
    picks, precision, means = picks.copy(), precision.copy(), _means(layout.design, coefficients)
    values = _draw_values(sites, means, precision, rng)
    for step in orders.ravel():
        if step == 0:
            values = _draw_values(sites, means, precision, rng)
        elif step == 1:
            precision = precision_given(layout, values, coefficients, precision, rng)
        elif step == 2:
            coefficients = coefficients_given(layout, values, precision, rng)
            means = _means(layout.design, coefficients)
        elif step == 3:
            values -= means
            coefficients = _shifted(layout, sites, values, rng)
            means = _means(layout.design, coefficients)
            values += means
        elif step == 4:
            for s in loose:
                k = picks[s] = _pick_site(every, s, values[s], rng)
                sites.curvatures[s], sites.slopes[s] = every.curvatures[s, k], every.slopes[s, k]
        else:
            _rescale(layout, sites, means, values, precision, step - OTHER_STEPS, rng)
    return picks, coefficients, precision
