"""Whether hierarchical posteriors mean what they say, on simulated studies.

    python benchmarks/calibration.py ranks|null|shrinkage [--studies N] [--seed 0]

ranks: simulation-based calibration (Talts et al., 2018). Populations are drawn from the prior, so
the rank of each true value among the posterior's draws must be uniform.
null: how often the 95% interval covers a mean effect of 0 that varies over subjects.
shrinkage: how far subjects' log parameters are from the truth, beside separate fits.
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from scipy import stats

import searchfit as sf
from searchfit.posterior.chains import run_chain
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.priors import DEGREES
from searchfit.simulated import SimulationSettings, simulate_study

RANKED_DRAWS, THINNING = 19, 10
LEVEL = 0.01


def study(subjects: int, task: str, set_sizes: list[int], trials: int, seed: int = 0):
    settings = SimulationSettings(
        seed=seed,
        experiments={"": {"subjects": subjects, "slots": max(set_sizes)}},
        conditions=[""],
        tasks=[task],
        set_sizes=set_sizes,
        trials_per_set_size=trials,
        response_times=False,
    )
    return simulate_study(settings)


def answered(hierarchy: Hierarchy, params: list[dict], rng: np.random.Generator) -> pd.DataFrame:
    return pd.concat(
        sf.simulate(
            hierarchy.trials.iloc[rows],
            hierarchy.model,
            own,
            seed=int(rng.integers(2**32)),
            formulas=hierarchy.effects,
        )
        for rows, own in zip(hierarchy.rows, params, strict=True)
    )


def from_prior(hierarchy: Hierarchy, rng: np.random.Generator):
    """Coefficients, covariance and subjects' values, by SciPy's distributions."""
    priors, size = hierarchy.priors, len(hierarchy.names)
    while True:
        coefficients = rng.normal(priors.centres, priors.deviations)
        mixing = stats.invgamma.rvs(0.5, scale=priors.spread_scales**-2, random_state=rng)
        scale = np.diag(2 * DEGREES / mixing)
        inner = stats.invwishart.rvs(DEGREES + size - 1, scale, random_state=rng)
        covariance = priors.basis @ inner @ priors.basis.T
        deviations = rng.multivariate_normal(np.zeros(size), covariance, len(hierarchy.rows))
        values = hierarchy.design @ coefficients + deviations
        if hierarchy.links.allows(values).all():
            return coefficients, covariance, values


def quantities(hierarchy: Hierarchy, coefficients, covariance, values) -> dict[str, float]:
    names, spreads = hierarchy.names, np.sqrt(np.diag(covariance))
    return {
        **{p.name: value for p, value in zip(hierarchy.coefficients, coefficients, strict=True)},
        **{f"sd({name})": value for name, value in zip(names, spreads, strict=True)},
        f"cor({names[0]}, {names[1]})": covariance[0, 1] / spreads[0] / spreads[1],
        **{f"first subject's {name}": value for name, value in zip(names, values[0], strict=True)},
        # This one would expose a sampler that ignored the trials (Modrák et al., 2023).
        "log-likelihood": hierarchy.log_likelihoods(range(len(values)), values).sum(),
    }


def ranks(studies: int, rng: np.random.Generator) -> bool:
    """Detection without noise, which has steps, with effects within and between subjects."""
    shown, _ = study(4, "detection", [2, 4], 60)
    shown = shown.assign(cue=shown["trial"] % 2, group=shown["subject"].astype(int) % 2)
    options = {
        "formulas": ["J ~ cue * group"],
        "probability_floor": 1e-6,
        "priors": {"J": (2, 40), "tau": (2, 40), "p_present": (0.4, 0.65)}
        | dict.fromkeys(["J:cue", "J:group", "J:cue:group"], (-1, 1))
        | {"sd(J)": 1.5, "sd(tau)": 1.5, "sd(p_present)": 0.5, "sd(J:cue)": 1},
        # Subjects drawn from the prior may answer in ways that look like miscoding.
        "as_meant": "reversed_keys",
    }
    template, rows = Hierarchy(shown, "optimal", **options), []
    basis = template.priors.basis
    for number in range(studies):
        truth = from_prior(template, rng)
        trials = answered(template, template.params_of_each(truth[2]), rng)
        hierarchy = Hierarchy(trials, "optimal", **options)
        seed = int(rng.integers(2**32))
        chain = run_chain(hierarchy, seed=seed, number=number, draws=RANKED_DRAWS * THINNING)
        kept = [chain.draws[name][::THINNING] for name in ("coefficients", "precision", "values")]
        drawn = pd.DataFrame(
            quantities(hierarchy, coefficients, basis @ np.linalg.inv(inner) @ basis.T, x @ basis.T)
            for coefficients, inner, x in zip(*kept, strict=True)
        )
        rows.append((drawn < pd.Series(quantities(hierarchy, *truth))).sum())

    table = pd.DataFrame(rows)
    fifths = table.apply(lambda own: np.bincount(own * 5 // (RANKED_DRAWS + 1), minlength=5))
    result = fifths.T.assign(
        p=stats.chisquare(fifths).pvalue.round(3),
        inside_90=table.isin(range(1, RANKED_DRAWS)).mean().round(3),
    )
    print(f"Ranks of the truth in {studies} studies, by fifths:\n{result}")
    print(f"90% intervals cover {result['inside_90'].mean():.1%} of all true values.")
    return result["p"].min() > LEVEL / len(result)


def null(studies: int, rng: np.random.Generator) -> bool:
    subjects, spread = 12, 0.5
    shown, _ = study(subjects, "localization", [4], 400)
    options = {"formulas": ["J ~ cue"], "fixed": {"tau": 10}}
    template = Hierarchy(shown.assign(cue=shown["trial"] % 2), "optimal", **options)
    covered = 0
    for number in range(studies):
        values = rng.normal([np.log(8), 0], [0.5, spread], (subjects, 2))
        trials = answered(template, template.params_of_each(values), rng)
        seed = int(rng.integers(2**32))
        hierarchy = Hierarchy(trials, "optimal", **options)
        chain = run_chain(hierarchy, seed=seed, number=number, draws=400)
        lower, upper = np.quantile(chain.draws["coefficients"][:, 1], [0.025, 0.975])
        covered += int(lower < 0 < upper)
    test = stats.binomtest(covered, studies, 0.95)
    low, high = test.proportion_ci()
    print(f"The interval covers 0 in {covered} of {studies} studies ({low:.1%} to {high:.1%}).")
    return test.pvalue > LEVEL


def shrinkage(studies: int, rng: np.random.Generator) -> bool:
    names, squares, converged = ["J2", "J3", "J4", "J6", "tau"], [], []
    for _ in range(studies):
        trials, truth = study(16, "detection", [2, 3, 4, 6], 100, seed=int(rng.integers(2**32)))
        began = time.process_time()
        posterior = sf.sample(trials, "optimal", cores=1)
        print(f"{posterior.verdict} {time.process_time() - began:.0f} CPU seconds.")
        together = posterior.subjects.pivot(index="subject", columns="name", values="median")
        apart = {name: sf.fit(own, "optimal").params for name, own in trials.groupby("subject")}
        estimates = {"separate": pd.DataFrame(apart).T, "hierarchical": together}
        true = truth.set_index("subject")[names]
        errors = {name: (np.log(own[names] / true) ** 2).mean() for name, own in estimates.items()}
        squares.append(pd.DataFrame(errors))
        converged.append(posterior.converged)
        print(f"  Closer by {np.sqrt(errors['separate'].sum() / errors['hierarchical'].sum()):.2f}")
    mean = sum(squares) / studies
    mean.loc["all"] = mean.mean()
    table = np.sqrt(mean).eval("ratio = separate / hierarchical")
    print(f"Root mean squared error of subjects' logarithms:\n{table.round(2)}")
    totals = np.array([each.mean() for each in squares])
    resampled = totals[rng.integers(studies, size=(10_000, studies))].sum(axis=1)
    low, high = np.quantile(np.sqrt(resampled[:, 0] / resampled[:, 1]), [0.025, 0.975])
    print(f"A bootstrap over studies puts the last ratio between {low:.2f} and {high:.2f}.")
    return all(converged) and table.loc["all", "ratio"] >= 2


if __name__ == "__main__":
    checks = {"ranks": (ranks, 200), "null": (null, 200), "shrinkage": (shrinkage, 8)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--studies", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    check, usual = checks[arguments.check]
    passed = check(arguments.studies or usual, np.random.default_rng(arguments.seed))
    print(f"{'Passed' if passed else 'FAILED'}, in {time.process_time():.0f} CPU seconds.")
    sys.exit(not passed)
