"""That chains sample the right distribution, and the same draws however they are run."""

import numpy as np
import pytest
from scipy import stats

import searchfit as sf
from searchfit.posterior.chains import run_chain
from searchfit.posterior.diagnostics import arviz
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.sampling import gather

PEAKS = np.array([[1.5, 1.0], [2.5, 1.2], [1.0, 1.5]])


def rough_terms(offsets):
    """Heavy tails, a bend, a step and a far second peak: nothing like one of the sites."""
    first, second = offsets[..., 0], offsets[..., 1]
    peaks = np.logaddexp(-2 * np.log1p(first**2), -8 * (first + 2.8) ** 2)
    return np.stack([peaks, -((second - first**2 / 8) ** 2), first > 0.3], -1)


class Rough(Hierarchy):
    def trial_terms(self, subject, values):
        return rough_terms(values - PEAKS[subject])

    def log_likelihoods(self, subjects, values):
        totals = self.trial_terms(list(subjects), values).sum(axis=-1)
        return np.where(self.links.allows(values), totals, -np.inf)


def quantities(coefficients, covariances, values):
    spreads = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    correlations = covariances[:, 0, 1] / spreads.prod(axis=1)
    plain = np.column_stack([coefficients, spreads, correlations, values[:, 0]])
    return np.hstack([plain, plain**2])


def test_a_chain_agrees_with_importance_sampling_from_the_prior(shown):
    hierarchy = Rough(
        shown.query("subject in ['1', '2', '3']"),
        "optimal",
        formulas="J ~ age",
        fixed={"tau": 5},
        bounds={"J2": (0.1, 15)},
        priors={"J": (1, 20), "sd(J)": 2},
    )
    priors, rng, count = hierarchy.priors, np.random.default_rng(0), 200_000
    coefficients = rng.normal(priors.centres, priors.deviations, (count, 3))
    mixing = stats.invgamma.rvs(
        0.5, scale=priors.spread_scales**-2, size=(count, 2), random_state=1
    )
    unscaled = np.linalg.cholesky(stats.invwishart.rvs(3, np.eye(2), count, random_state=2))
    roots = priors.basis @ (np.sqrt(4 / mixing)[..., None] * unscaled)
    values = np.einsum("sij,nj->nsi", hierarchy.design, coefficients)
    values += np.einsum("nij,nsj->nsi", roots, rng.standard_normal((count, 3, 2)))
    weights = np.exp(rough_terms(values - PEAKS).sum(axis=(1, 2)))
    weights *= ((np.log(0.1) < values[..., 0]) & (values[..., 0] < np.log(15))).all(axis=1)
    weights /= weights.sum()
    exact = quantities(coefficients, roots @ roots.mT, values)
    expected = weights @ exact
    error = np.sqrt(weights**2 @ (exact - expected) ** 2)

    draws = run_chain(hierarchy, seed=0, number=0, draws=4000).draws
    covariances = priors.basis @ np.linalg.inv(draws["precision"]) @ priors.basis.T
    drawn = quantities(draws["coefficients"], covariances, draws["values"] @ priors.basis.T)
    error = np.hypot(error, [np.squeeze(arviz.mcse(each)) for each in drawn.T])
    assert (error < 0.07 * drawn.std(axis=0)).all()
    assert (np.abs(drawn.mean(axis=0) - expected) < 3.5 * error).all()


def test_draws_depend_on_the_seed_and_not_on_cores_files_or_row_order(cued, tmp_path):
    trials, fixed = cued.query("subject in ['1', '2']"), {"tau": 5}
    together = sf.sample(trials, "optimal", fixed=fixed, seed=3, chains=2, max_draws=130, cores=2)

    hierarchy = Hierarchy(trials.sample(frac=1, random_state=0), "optimal", fixed=fixed)
    files = [tmp_path / "1.npz", tmp_path / "0.npz"]
    for file in files:
        run_chain(hierarchy, seed=3, number=int(file.stem), draws=20).save(file)
    np.testing.assert_array_equal(
        gather(hierarchy, files, max_draws=130).draws["J4"], together.draws["J4"]
    )
    other = run_chain(hierarchy, seed=4, number=0, draws=20).draws["values"]
    assert not np.isin(other, together.chains[0].draws["values"]).any()

    with pytest.raises(sf.InputError, match="other trials or settings"):
        gather(Hierarchy(trials, "optimal", fixed={"tau": 6}), files)
    with pytest.raises(sf.InputError, match="different numbers"):
        gather(hierarchy, [files[0], files[0]])
    files[0].write_bytes(files[0].read_bytes()[:500])
    with pytest.raises(sf.InputError, match="cannot be read as a chain"):
        gather(hierarchy, files)
