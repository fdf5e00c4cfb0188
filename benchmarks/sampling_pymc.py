"""searchfit's sampler beside PyMC's, on the same likelihood and priors and on simulated trials.

    uv run --with pymc python benchmarks/sampling_pymc.py agreement|speed [--seconds 60]

agreement: both posteriors of a case that PyMC can finish.
speed: the least bulk ESS of the population's means and spreads, per CPU second after warm-up.
The likelihood has no gradient, so NUTS gets finite differences, one subject at a time.
"""

import argparse
import logging
import sys
import time

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from calibration import study
from pytensor.graph import Op

from searchfit.posterior.chains import continued, run_chain
from searchfit.posterior.diagnostics import arviz
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.priors import DEGREES

DIFFERENCE = 2e-3
# Without this limit of 127 steps a draw, the steps in the likelihood keep NUTS tuning too long.
SHALLOW = {"max_treedepth": 7, "early_max_treedepth": 6}


class LogLikelihood(Op):
    """Remembers recent values, so that a step in one subject costs one evaluation."""

    itypes, otypes = [pt.dmatrix], [pt.dscalar]

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy, self.known = hierarchy, {}

    def of(self, subject: int, values: np.ndarray) -> float:
        if (key := (subject, values.tobytes())) not in self.known:
            if len(self.known) > 10_000:
                self.known.clear()
            self.known[key] = self.hierarchy.log_likelihood(subject, values)
        return self.known[key]

    def perform(self, node, inputs, outputs):
        outputs[0][0] = np.array(sum(self.of(*each) for each in enumerate(inputs[0])))

    def grad(self, inputs, gradients):
        return [gradients[0] * Slopes(self)(inputs[0])]


class Slopes(Op):
    itypes, otypes = [pt.dmatrix], [pt.dmatrix]

    def __init__(self, likelihood: LogLikelihood) -> None:
        self.of = likelihood.of

    def perform(self, node, inputs, outputs):
        steps = DIFFERENCE * np.eye(inputs[0].shape[1])
        rises = [
            [self.of(s, x + h) - self.of(s, x) for h in steps] for s, x in enumerate(inputs[0])
        ]
        outputs[0][0] = np.nan_to_num(rises, posinf=0, neginf=0) / DIFFERENCE


def pymc_model(hierarchy: Hierarchy, centred: bool, start: np.ndarray) -> pm.Model:
    """The prior as Huang & Wand define it, with Bartlett's factors for the Wishart matrix."""
    priors, (subjects, size) = hierarchy.priors, start.shape
    start = np.linalg.solve(priors.basis, start.T).T
    with pm.Model() as model:
        first = priors.basis @ start.mean(axis=0)
        means = pm.Normal("means", priors.centres, priors.deviations, initval=first)
        mixing = pm.InverseGamma("mixing", 0.5, priors.spread_scales**-2, initval=np.ones(size))
        diagonal = pm.ChiSquared("diagonal", DEGREES + size - 1 - np.arange(size))
        below = pm.Normal("below", shape=size * (size - 1) // 2)
        factor = pt.set_subtensor(pt.diag(pt.sqrt(diagonal))[np.tril_indices(size, -1)], below)
        factor = factor * pt.sqrt(mixing / (2 * DEGREES))[:, None]
        root = pt.dot(priors.basis, pt.linalg.inv(factor).T)
        if centred:
            values = pm.Flat("values", shape=start.shape, initval=start @ priors.basis.T)
            scores = pt.dot(pt.dot(values - means, np.linalg.inv(priors.basis).T), factor)
            pm.Potential("normal", subjects * pt.log(pt.diag(factor)).sum() - (scores**2).sum() / 2)
        else:
            values = means + pt.dot(pm.Normal("scores", shape=start.shape), root.T)
        pm.Potential("trials", LogLikelihood(hierarchy)(values))
        spreads = pt.sqrt((root**2).sum(axis=1))
        pm.Deterministic("shown", pt.concatenate([means, pt.log(spreads), values[0]]))
    return model


def by_pymc(model: pm.Model, step: str, tune: int, seconds: float) -> tuple[np.ndarray, float]:
    """One chain's draws within this many CPU seconds after tuning, and the seconds taken."""
    clock = []

    def stop_in_time(trace, draw):
        if not draw.tuning:
            clock.append(time.process_time())
            if clock[-1] > clock[0] + seconds:
                raise KeyboardInterrupt

    with model:
        result = pm.sample(
            draws=200_000,
            tune=tune,
            step=pm.NUTS(**SHALLOW) if step == "NUTS" else getattr(pm, step)(),
            chains=1,
            cores=1,
            random_seed=1,
            callback=stop_in_time,
            progressbar=False,
            compute_convergence_checks=False,
            var_names=["shown"],
        )
    return result.posterior["shown"].to_numpy()[0], clock[-1] - clock[0]


def by_searchfit(hierarchy: Hierarchy, draws: int) -> tuple[np.ndarray, float, np.ndarray]:
    """As `by_pymc`, and the subjects' mean values, from which PyMC may start."""
    warm = run_chain(hierarchy, seed=1, number=0, draws=20)
    began = time.process_time()
    drawn = continued(hierarchy, [warm], draws)[0].draws
    seconds, basis = time.process_time() - began, hierarchy.priors.basis
    variances = np.diagonal(basis @ np.linalg.inv(drawn["precision"]) @ basis.T, axis1=1, axis2=2)
    values = drawn["values"] @ basis.T
    shown = np.hstack([drawn["coefficients"], np.log(variances) / 2, values[:, 0]])
    return shown, seconds, values.mean(axis=0)


def monte_carlo_error(draws: np.ndarray, measure: str) -> float:
    if measure == "sd":
        return monte_carlo_error((draws - draws.mean()) ** 2, "mean") / (2 * draws.std())
    return draws.std() / np.sqrt(arviz.ess(draws, method="mean"))


def agreement(seconds: float) -> bool:
    hierarchy = Hierarchy(study(5, "localization", [2, 4], 80)[0], "optimal", fixed={"tau": 12})
    ours, _, start = by_searchfit(hierarchy, 5000)
    theirs, _ = by_pymc(pymc_model(hierarchy, False, start), "NUTS", 300, seconds)
    names = [f"{kind} {n}" for kind in ("mean", "log sd", "first subject") for n in hierarchy.names]
    rows = []
    for name, *both in zip(names, ours.T, theirs.T, strict=True):
        row = {"name": name, "PyMC's ESS": arviz.ess(both[1])}
        for measure, of in (("mean", np.mean), ("sd", np.std)):
            error = np.hypot(*(monte_carlo_error(each, measure) for each in both))
            row |= {measure: of(both[0]), f"PyMC's {measure}": of(both[1])}
            row[f"z of {measure}"] = (of(both[0]) - of(both[1])) / error
        rows.append(row)
    table = pd.DataFrame(rows)
    print(table.round(2).to_string(index=False))
    return table.filter(like="z of").abs().to_numpy().max() < 3.5


def speed(seconds: float) -> bool:
    hierarchy = Hierarchy(study(8, "detection", [2, 4], 200)[0], "optimal")
    rates = {}

    def report(name: str, draws: np.ndarray, taken: float) -> None:
        ess = min(arviz.ess(each) for each in draws.T[: 2 * len(hierarchy.names)])
        rates[name] = ess / taken
        print(f"{name}: ESS {ess:.0f} in {len(draws)} draws and {taken:.1f} s", flush=True)

    ours, taken, start = by_searchfit(hierarchy, 2000)
    report("searchfit", ours, taken)
    for step, tune in (
        ("DEMetropolisZ", 10_000),
        ("Metropolis", 600),
        ("Slice", 60),
        ("NUTS", 200),
    ):
        for centred in (True, False):
            name = f"{step}, {'centred' if centred else 'non-centred'}"
            report(name, *by_pymc(pymc_model(hierarchy, centred, start), step, tune, seconds))
    ratio = rates.pop("searchfit") / max(rates.values())
    print(f"{ratio:.0f} times the ESS per second of PyMC's best, {max(rates, key=rates.get)}.")
    return ratio >= 20


if __name__ == "__main__":
    checks = {"agreement": agreement, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--seconds", type=float, default=60, help="for each of PyMC's samplers")
    arguments = parser.parse_args()
    logging.getLogger("pymc").setLevel(logging.ERROR)
    passed = checks[arguments.check](arguments.seconds)
    print(f"{'Passed' if passed else 'FAILED'}, with PyMC {pm.__version__}.")
    sys.exit(not passed)
