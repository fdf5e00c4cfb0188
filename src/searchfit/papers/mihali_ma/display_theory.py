"""How the three statistics are distributed over random displays, and how they covary."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import qmc, vonmises

from searchfit.geometry import RADIANS_PER_DEGREE, Floats, wrap
from searchfit.papers.mihali_ma.printed import CORRELATED_SET_SIZES
from searchfit.stats.bins import min_td_edges
from searchfit.stats.summaries import summarise_distractors

CONCENTRATIONS = {"uniform": 0.0, "von_mises": 1.5}
N_DISPLAYS = 2**17
_HISTOGRAM_BINS = 45

Statistics = dict[str, Floats]
Sample = tuple[str, int, Statistics]
"""A distribution's name, a set size and the statistics of its displays."""


def display_tables() -> dict[str, pd.DataFrame]:
    samples, by_recipe = list(sample_statistics()), list(sample_statistics(linear_statistics))
    return {
        "statistic_distributions": statistic_distributions(samples),
        "statistic_correlations": statistic_correlations(samples),
        "correlations_as_published": statistic_correlations(by_recipe),
        "min_td_distribution": min_td_distribution(),
    }


def display_statistics(items: Floats, distribution: str) -> Statistics:
    """The statistics of target-present displays whose first item is the target."""
    return summarise_distractors(wrap(items[:, 1:] - items[:, :1]))


def sample_statistics(
    summarise: Callable[[Floats, str], Statistics] = display_statistics, seed: int = 0
) -> Iterator[Sample]:
    """Draw all items of a display independently, in doubled radians, from each distribution.

    A scrambled Sobol sequence covers the displays more evenly than random draws do.
    """
    for distribution, items in _displays(seed).items():
        for set_size in CORRELATED_SET_SIZES:
            yield distribution, set_size, summarise(items[:, :set_size], distribution)


@cache
def _displays(seed: int) -> dict[str, Floats]:
    quantiles = qmc.Sobol(max(CORRELATED_SET_SIZES), rng=seed).random(N_DISPLAYS)
    angles = np.linspace(-np.pi, np.pi, 1025)
    return {
        name: np.interp(quantiles.T, vonmises.cdf(angles, kappa), angles).T
        for name, kappa in CONCENTRATIONS.items()
    }


def statistic_correlations(samples: list[Sample]) -> pd.DataFrame:
    """Spearman's correlation between each two statistics."""
    rows = []
    for distribution, set_size, statistics in samples:
        # No two displays tie, so the ranks need no averaging, which would take most of the time.
        ranks = [values.argsort().argsort() for values in statistics.values()]
        rho = np.asarray(np.corrcoef(ranks))
        for (i, first), (j, second) in combinations(enumerate(statistics), 2):
            rows.append((distribution, set_size, first, second, N_DISPLAYS, rho[i, j]))
    columns = ["distribution", "set_size", "first", "second", "n_displays", "rho"]
    return pd.DataFrame(rows, columns=columns)


def statistic_distributions(samples: list[Sample]) -> pd.DataFrame:
    """Each statistic's probability density, per degree or per unit of variance."""
    tables = []
    for distribution, set_size, statistics in samples:
        for name, values in statistics.items():
            span = (0, 1 if name == "distractor_variance" else 90)
            density, edges = np.histogram(values, _HISTOGRAM_BINS, span, density=True)
            labels = {"distribution": distribution, "set_size": set_size, "statistic": name}
            bins = {"bin_low": edges[:-1], "bin_high": edges[1:], "density": density}
            tables.append(pd.DataFrame(labels | bins))
    return pd.concat(tables, ignore_index=True)


def min_td_distribution(most_distractors: int = 6) -> pd.DataFrame:
    """The cumulative distribution of `min_td` among uniform distractors, and its bins' edges."""
    rows = []
    for count in range(1, most_distractors + 1):
        edges = min_td_edges(count).round(10)
        rows += [
            (count, degrees, 1 - (1 - degrees / 90) ** count, int(degrees in edges))
            for degrees in np.union1d(np.arange(91), edges)
        ]
    return pd.DataFrame(rows, columns=["n_distractors", "min_td_deg", "cumulative", "is_edge"])


def linear_statistics(items: Floats, distribution: str) -> Statistics:
    """The recipe behind Table A1, inferred from its numbers: the authors' script does not give it.

    It averages angles as plain numbers, and reflects those above π before taking the variance.
    """
    if distribution == "uniform":
        items = items + np.pi
    target, distractors = items[:, :1], items[:, 1:]
    reflected = np.where(distractors > np.pi, 2 * np.pi - distractors, distractors)
    return {
        "min_td": np.abs(wrap(distractors - target)).min(axis=1) / RADIANS_PER_DEGREE,
        "td_mean": np.abs(wrap(distractors.mean(axis=1) - target[:, 0])) / RADIANS_PER_DEGREE,
        "distractor_variance": summarise_distractors(reflected)["distractor_variance"],
    }
