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

OTHER_STEPS = 4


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


@compiled(fastmath=True)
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
def _to_normal(lower: Floats, x: Floats, rng: Generator) -> Floats:
    """Replaces x with a draw of y from the density exp(x @ y − y @ lower @ lower.T @ y / 2)."""
    _forward(lower, x)
    for at in range(len(x)):
        x[at] += rng.standard_normal()
    _backward(lower, x)
    return x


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


@compiled(fastmath=True)
def _add_product(total: Floats, sign: float, matrix: Floats, vector: Floats) -> Floats:
    """Adds `sign * matrix @ vector` in place."""
    for i in range(len(total)):
        for j in range(len(vector)):
            total[i] += sign * matrix[i, j] * vector[j]
    return total


@compiled()
def _moved(layout: Layout, values: Floats, sign: float, coefficients: Floats) -> Floats:
    """Values with the subjects' means added, or taken away."""
    moved = values.copy()
    for s in range(len(moved)):
        _add_product(moved[s], sign, layout.design[s], coefficients)
    return moved


@compiled()
def _slope(sites: Sites, s: int, k: int, values: Floats) -> Floats:
    """Of subject s's site k, at these values."""
    return _add_product(sites.slopes[s, k].copy(), -1.0, sites.curvatures[s, k], values)


@compiled()
def _prior_of_coefficients(layout: Layout) -> tuple[Floats, Floats]:
    """Its curvature, and its slope at 0."""
    count = len(layout.centres)
    curvature, slope = np.zeros((count, count)), np.zeros(count)
    for p in range(count):
        curvature[p, p] = layout.deviations[p] ** -2.0
        slope[p] = layout.centres[p] * curvature[p, p]
    return curvature, slope


@compiled(fastmath=True)
def _add_subject(
    total: tuple[Floats, Floats], design: Floats, curvature: Floats, slope: Floats
) -> None:
    """Adds to the coefficients' log density that of one subject's mean."""
    size, count = design.shape
    for i in range(size):
        for p in range(count):
            if design[i, p] != 0:
                total[1][p] += design[i, p] * slope[i]
                for j in range(size):
                    weight = design[i, p] * curvature[i, j]
                    for q in range(count):
                        total[0][p, q] += weight * design[j, q]


@compiled()
def coefficients_given(layout: Layout, values: Floats, precision: Floats, rng: Generator) -> Floats:
    total = _prior_of_coefficients(layout)
    for s in range(len(values)):
        pull = _add_product(np.zeros(len(precision)), 1.0, precision, values[s])
        _add_subject(total, layout.design[s], precision, pull)
    return _to_normal(_cholesky(total[0]), total[1], rng)


@compiled()
def _shifted(
    layout: Layout, sites: Sites, picks: Integers, deviations: Floats, rng: Generator
) -> Floats:
    """New coefficients, which subjects follow with their deviations unchanged."""
    total = _prior_of_coefficients(layout)
    for s, k in enumerate(picks):
        slope = _slope(sites, s, k, deviations[s])
        _add_subject(total, layout.design[s], sites.curvatures[s, k], slope)
    return _to_normal(_cholesky(total[0]), total[1], rng)


@compiled()
def precision_given(
    layout: Layout, deviations: Floats, precision: Floats, rng: Generator
) -> Floats:
    """Draws the prior's mixing variables given the old precision, and then a Wishart matrix."""
    subjects, size = deviations.shape
    scatter = _squares(deviations)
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
def _root(sites: Sites, s: int, k: int, precision: Floats) -> Floats:
    """The Cholesky factor of the precision of subject s's values, if site k were exact."""
    total = precision.copy()
    for i in range(len(total)):
        for j in range(i + 1):
            total[i, j] += sites.curvatures[s, k, i, j]
    return _cholesky(total)


@compiled()
def _draw_deviations(
    sites: Sites, picks: Integers, means: Floats, precision: Floats, rng: Generator
) -> Floats:
    deviations = np.zeros(means.shape)
    for s, k in enumerate(picks):
        own = _to_normal(_root(sites, s, k, precision), _slope(sites, s, k, means[s]), rng)
        for j in range(len(own)):
            deviations[s, j] = own[j]
    return deviations


@compiled()
def _pick_site(sites: Sites, s: int, mean: Floats, precision: Floats, rng: Generator) -> int:
    """One of subject s's, in proportion to its mass in this population.

    The subject's values play no part, so a subject can leave a peak that the population has
    followed them to.
    """
    best, pick = -math.inf, 0
    for k, offset in enumerate(sites.offsets[s]):
        if offset == -math.inf:
            break
        slope, lower = _slope(sites, s, k, mean), _root(sites, s, k, precision)
        mass, scale = offset, rng.standard_exponential()
        for j in range(len(mean)):
            mass += mean[j] * (sites.slopes[s, k, j] + slope[j]) / 2
        _forward(lower, slope)
        for j in range(len(mean)):
            mass += slope[j] ** 2 / 2
            scale *= lower[j, j]
        if (mass := mass - math.log(scale)) > best:
            best, pick = mass, k
    return pick


@compiled()
def _rescale(
    layout: Layout,
    sites: Sites,
    picks: Integers,
    means: Floats,
    deviations: Floats,
    precision: Floats,
    j: int,
    rng: Generator,
) -> None:
    """Metropolis steps that stretch component j's spread and all deviations in it together."""
    size, slope, curvature = len(precision), 0.0, 0.0
    for s, k in enumerate(picks):
        row, own = sites.curvatures[s, k, j], sites.slopes[s, k, j]
        for i in range(size):
            own -= row[i] * (means[s, i] + deviations[s, i])
        slope += deviations[s, j] * own
        curvature += deviations[s, j] ** 2 * row[j]

    factor, height = 1.0, -math.inf
    for width in (0.0, 1.0, 0.3, 0.1, 0.3, 1.0):
        other = factor * math.exp(width * rng.standard_normal())
        mixing = DEGREES * precision[j, j] + (other / layout.spread_scales[j]) ** 2
        prior = math.log(other) - (DEGREES + size) / 2 * math.log(mixing)
        proposed = prior + slope * (other - 1) - curvature * (other - 1) ** 2 / 2
        if proposed - height > -rng.standard_exponential():
            factor, height = other, proposed
    for s in range(len(picks)):
        deviations[s, j] *= factor
    for i in range(size):
        precision[j, i] /= factor
        precision[i, j] /= factor


@compiled()
def wander(
    layout: Layout,
    sites: Sites,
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
    picks, precision = picks.copy(), precision.copy()
    zeros = np.zeros((len(picks), len(precision)))
    means = _moved(layout, zeros, 1.0, coefficients)
    deviations = _draw_deviations(sites, picks, means, precision, rng)
    for step in orders.ravel():
        if step == 0:
            for s in loose:
                picks[s] = _pick_site(sites, s, means[s], precision, rng)
            deviations = _draw_deviations(sites, picks, means, precision, rng)
        elif step == 1:
            precision = precision_given(layout, deviations, precision, rng)
        elif step == 2:
            values = _moved(layout, deviations, 1.0, coefficients)
            coefficients = coefficients_given(layout, values, precision, rng)
            deviations = _moved(layout, values, -1.0, coefficients)
            means = _moved(layout, zeros, 1.0, coefficients)
        elif step == 3:
            coefficients = _shifted(layout, sites, picks, deviations, rng)
            means = _moved(layout, zeros, 1.0, coefficients)
        else:
            _rescale(layout, sites, picks, means, deviations, precision, step - OTHER_STEPS, rng)
    return picks, coefficients, precision
