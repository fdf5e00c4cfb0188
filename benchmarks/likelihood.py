"""One evaluation, and one whole fit, against the paper's 1,200-draw simulation in the same run.

    python benchmarks/likelihood.py [--trials 800] [--distractor-kappa 0] [--family | MODEL ...]
                                    [--formula [FORMULA ...]] [--human TRIALS.csv [--every 6]]

One thread, CPU time, simulated trials, and new parameters at every call. Tables are built by a
first pass over other parameters; `tables_s` is what that pass took beyond its evaluations.
`--human` takes every so many data sets of a trial table instead, at parameters scattered round each
one's fit. For AVX2 alone, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma.
`--family` times fewer evaluations, and no fits, of every rule with and without each costly part.
`--formula` times those formulas together or, without any, one on each parameter in turn. They can
name the numbers `x` and `y`, which are uniform from −1 to 1, and the categories `c2`, `c8` and
`c24`, of so many levels. Effects are up to 1 either way. The baseline has no formula.
"""

import argparse
import time
from collections.abc import Callable
from itertools import compress, product

import numpy as np
import pandas as pd
from clustering import clustered
from threadpoolctl import threadpool_limits

import searchfit as sf
from searchfit.engines.sampled import SampledLikelihood
from searchfit.observer.model import TASKS, Model
from searchfit.simulated import SimulationSettings, simulate_study

# About the range of the human fits.
RANGES = {
    "J": (1, 25),
    "tau": (2, 60),
    "p_present": (0.48, 0.65),
    "alpha": (0.7, 8),
    "criterion": (1.05, 3),
    "rho": (0.3, 1.2),
    "beta": (0.1, 1),
    "exponent": (-1.5, -0.5),
}
ROUNDS = 4
RULES = ("optimal", "max_d", "min_distance")
PARTS = ("noise", "equal", "oblique", "swap")
FAMILY = [
    "+".join([rule, *compress(PARTS, used)])
    for rule, *used in product(RULES, *[(0, 1)] * len(PARTS))
]


def cpu_seconds(call: Callable, *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def with_covariates(trials: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    numbers = {name: rng.uniform(-1, 1, len(trials)) for name in "xy"}
    categories = {
        f"c{n}": [f"level {i}" for i in rng.integers(n, size=len(trials))] for n in (2, 8, 24)
    }
    return trials.assign(**numbers, **categories)


def targets(model: Model, task: str) -> list[str]:
    """What a formula can move."""
    return list(dict.fromkeys(each.family or each.name for each in model.parameters([2], [task])))


def timed(
    exact: sf.Likelihood, baseline: sf.Likelihood, draw: Callable[[], dict], calls: int
) -> tuple[float, float, float]:
    """The seconds of one evaluation, of one of the baseline's, and of building the tables."""
    first_pass = cpu_seconds(list, map(exact, [draw() for _ in range(ROUNDS * calls)]))
    ours = theirs = 0.0
    # Alternating, so that a change in the machine's load meets both.
    for _ in range(ROUNDS):
        points = [draw() for _ in range(calls)]
        ours += cpu_seconds(list, map(exact, points)) / calls / ROUNDS
        plain = {each.name: points[0][each.name] for each in baseline.parameters}
        theirs += cpu_seconds(baseline, plain) / ROUNDS
    return ours, theirs, first_pass - ROUNDS * calls * ours


def measure_human(trials: pd.DataFrame, model: str) -> tuple[float, float]:
    exact, fit, rng = sf.Likelihood(trials, model), sf.fit(trials, model), np.random.default_rng(0)

    def draw() -> dict[str, float]:
        spreads = {name: 0.02 if name == "p_present" else 0.2 for name in fit.params}
        return {
            name: float(np.clip(value * rng.lognormal(0, spreads[name]), *fit.bounds[name]))
            for name, value in fit.params.items()
        }

    return timed(exact, SampledLikelihood(trials, model), draw, calls=100)[:2]


def human(models: list[str], file: str, every: int) -> pd.DataFrame:
    datasets = list(sf.read_trials(file).groupby(["experiment", "subject", "condition"]))[::every]
    rows = []
    for model, task in product(models, TASKS):
        with threadpool_limits(1):
            times = [measure_human(own[own["task"] == task], model) for _, own in datasets]
        ours, theirs = np.transpose(times)
        rows.append(
            {
                "task": task,
                "model": model,
                "evaluation_ms": round(1e3 * ours.mean(), 3),
                "times_faster": round(theirs.mean() / ours.mean()),
                "slowest_data_set": round(theirs.mean() / ours.max()),
            }
        )
    return pd.DataFrame(rows)


def measure(
    task: str, model: str, count: int, kappa: float, brief: bool, formulas: list[str]
) -> dict:
    calls = 50 if brief else 250
    rng = np.random.default_rng(0)
    design = SimulationSettings(
        experiments={"1": {"subjects": 1, "slots": 6}},
        conditions=[""],
        tasks=[task],
        trials_per_set_size=count // 4,
    )
    trials = simulate_study(design)[0]
    if kappa:
        trials = clustered(trials, kappa, rng).assign(distractor_kappa=kappa)
    if formulas:
        trials = with_covariates(trials, rng)
    exact = sf.Likelihood(trials, model, formulas=formulas)
    baseline = SampledLikelihood(trials, model)

    def draw() -> dict[str, float]:
        values = {
            each.name: float(
                np.geomspace(*RANGES.get(each.family or each.name, (0.01, 0.2)), 999)[
                    rng.integers(999)
                ]
            )
            for each in baseline.parameters
        }
        return values | {each.name: rng.uniform(-1, 1) for each in exact.effects.parameters}

    ours, theirs, tables = timed(exact, baseline, draw, calls)
    row = {
        "task": task,
        "model": model,
        **({"formulas": "; ".join(formulas)} if formulas else {}),
        "baseline_s": round(theirs, 2),
        "evaluation_ms": round(1e3 * ours, 3),
        "times_faster": round(theirs / ours),
        "tables_s": round(tables, 2),
    }
    if brief:
        return row
    fits = [
        cpu_seconds(sf.fit, sf.simulate(trials, model, draw(), seed), model) for seed in range(4)
    ]
    return row | {"fit_in_baseline_evaluations": round(np.mean(fits) / theirs, 2)}


def main(
    models: list[str], count: int, kappa: float, brief: bool, formulas: list[str] | None
) -> pd.DataFrame:
    rows = []
    for name, task in product(models, TASKS):
        model = Model.parse(name)
        if model.for_task(task) == model:
            cases = [[f"{each} ~ x"] for each in targets(model, task)]
            for own in cases if formulas == [] else [formulas or []]:
                with threadpool_limits(1):
                    rows.append(measure(task, name, count, kappa, brief, own))
    return pd.DataFrame(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["optimal", "optimal+noise"])
    parser.add_argument("--trials", type=int, default=800)
    parser.add_argument("--distractor-kappa", type=float, default=0.0)
    parser.add_argument("--family", action="store_true")
    parser.add_argument("--formula", nargs="*")
    parser.add_argument("--human")
    parser.add_argument("--every", type=int, default=6)
    arguments = parser.parse_args()
    models = FAMILY if arguments.family else arguments.models
    brief = arguments.family or arguments.formula is not None
    if arguments.human:
        table = human(models, arguments.human, arguments.every)
    else:
        table = main(models, arguments.trials, arguments.distractor_kappa, brief, arguments.formula)
    print(table.to_string(index=False))
