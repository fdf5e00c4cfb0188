"""The cost of hierarchical fits, in CPU seconds on one core.

    python benchmarks/sampling.py study results/mihali-ma-2020/trials.csv [--seeds 0 1]
    python benchmarks/sampling.py scaling

study: Experiment 1 with `J ~ condition`, until it has converged.
scaling: the warm-up and 200 draws of one chain for subjects of 400 detection trials.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import psutil
from calibration import study

import searchfit as sf
from searchfit.posterior.chains import run_chain
from searchfit.posterior.diagnostics import diagnose
from searchfit.posterior.hierarchy import Hierarchy


def measured(subjects: int) -> dict[str, float]:
    trials, _ = study(subjects, "detection", [2, 3, 4, 6], 100)
    # Imports, compiled code and the likelihood's tables cost the same whatever the study.
    run_chain(Hierarchy(trials.head(800), "optimal"), seed=0, number=0, draws=20)
    memory, began = psutil.Process().memory_info().rss, time.process_time()
    hierarchy = Hierarchy(trials, "optimal")
    chain = run_chain(hierarchy, seed=0, number=0, draws=200)
    seconds = time.process_time() - began
    megabytes = (psutil.Process().memory_info().rss - memory) / 1e6
    covariances = np.linalg.inv(chain.draws["precision"])
    draws = np.hstack([chain.draws["coefficients"], np.diagonal(covariances, axis1=1, axis2=2)])
    halves = draws.reshape(2, -1, draws.shape[1])
    return {
        "subjects": subjects,
        "seconds": seconds,
        "seconds each": seconds / subjects,
        "MB": megabytes,
        "MB each": megabytes / subjects,
        "median ESS": diagnose(halves)["ess_bulk"].median(),
        "least ESS": diagnose(halves)["ess_bulk"].min(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["study", "scaling"])
    parser.add_argument("trials", nargs="?")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()
    if arguments.what == "study":
        trials = sf.read_trials(arguments.trials).query("experiment == '1'")
        for seed in arguments.seeds:
            began = time.process_time()
            posterior = sf.sample(trials, "optimal", formulas="J ~ condition", seed=seed, cores=1)
            print(f"{posterior.verdict} {time.process_time() - began:.0f} CPU seconds.", flush=True)
        print(posterior)
    else:
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
            rows = list(pool.map(measured, [17, 170]))
        print(pd.DataFrame(rows).round(2).to_string(index=False))
