"""Whole fits of the same trials: ours, and single PyBADS runs on three likelihoods.

    python benchmarks/rivals.py results/mihali-ma-2020/trials.csv [METHOD ...] [--cell LABELS]...

All use the paper's stated bounds and one thread. Each result is scored by the exact likelihood, so
`below_best` compares optima and not noise. A run on the paper's simulation takes about 8 minutes.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from pyibs import IBS
from threadpoolctl import threadpool_limits

import searchfit as sf
from searchfit.fitting.sampled import STATED_BOUNDS, fit_by_sampling, noisy_search
from searchfit.observer.generative import draw_responses
from searchfit.observer.parameters import with_bounds

MODEL = "optimal"
KEYS = ("experiment", "subject", "condition", "task")
CELLS = [("1", "1", "memory", "detection"), ("1", "7", "memory", "localization")]


def inverse_binomial(likelihood: sf.Likelihood, rng: np.random.Generator):
    def simulate(params, rows):
        responses = np.empty(len(rows), dtype=int)
        for group in likelihood.groups:
            wanted = np.isin(rows, group.rows)
            own = np.searchsorted(group.rows, rows[wanted])
            shown = replace(
                group, slots=group.slots[own], offsets=group.offsets[own], obliqueness=0
            )
            observer = likelihood.model.observer(params[0], group.task, group.set_size)
            # In place of the floor on probabilities. IBS would wait for ever for a slip.
            choices = 2 if group.task == "detection" else group.set_size
            observer.lapse = choices * likelihood.probability_floor
            responses[wanted] = draw_responses(observer, shown, 1, rng)[0]
        return responses

    trials = likelihood.trials
    chance = np.log(np.where(trials["task"] == "detection", 2, trials["set_size"])).sum()
    # These subjects are near chance, so a threshold at chance itself would bias the optimum.
    estimator = IBS(
        *(simulate, trials["response"].to_numpy()),
        vectorized=True,
        neg_logl_threshold=1.2 * chance,
    )
    # 100 repeats leave a standard deviation near 2.
    return lambda params: estimator([params], num_reps=100, additional_output="std")


def searching(loss, **options):
    def method(likelihood, rng):
        parameters = with_bounds(likelihood.parameters, STATED_BOUNDS)
        return noisy_search(loss(likelihood, rng), parameters, rng, **options).params

    return method


METHODS = {
    "searchfit": lambda own, _: sf.fit(own.trials, MODEL, bounds=STATED_BOUNDS).params,
    "pybads-exact": searching(lambda likelihood, _: lambda params: -likelihood(params)),
    "pybads-pyibs": searching(inverse_binomial, specify_target_noise=True),
    "pybads-simulation": lambda own, _: (
        fit_by_sampling(own.trials, MODEL, bounds=STATED_BOUNDS).params
    ),
}


def compare(labels: tuple[str, ...], likelihood: sf.Likelihood, methods: list[str]) -> None:
    best = likelihood(METHODS["searchfit"](likelihood, None))
    for name in methods:
        start = time.process_time()
        params = METHODS[name](likelihood, np.random.default_rng(0))
        seconds, gap = time.process_time() - start, best - likelihood(params)
        print(*labels, name, f"cpu_s={seconds:.2f} below_best={gap:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials")
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    parser.add_argument("--cell", nargs=4, action="append", metavar=KEYS)
    arguments = parser.parse_args()
    cells = sf.read_trials(arguments.trials).groupby(list(KEYS))
    with threadpool_limits(1):
        for labels in map(tuple, arguments.cell or CELLS):
            compare(labels, sf.Likelihood(cells.get_group(labels), MODEL), arguments.methods)
