"""Times each feature through the library, the command and the workflow, as a study grows.

    python benchmarks/features.py [--study paper] [--subjects 17] [--factor 10]
                                  [library] [command] [workflow]

The study is simulated, with 3,200 trials per subject. `paper` has that paper's design. `effects`
fits it with `J ~ condition`, and `posterior` takes 100 draws of that in two chains. `shared` is
detection among shared distractors, and `times` has set sizes and response times alone. It is timed
as it is, with `factor` times the trials, and with `factor` times the subjects.
Each measurement is a fresh process. `growth` is its CPU time over that at the first size, and
`peak_mb` is that of its largest process.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import general
import numpy as np
import pandas as pd
import times

import searchfit as sf
from searchfit.simulated import SimulationSettings, simulate_study

STUDY = "config/study.yaml"
READ = "import searchfit as sf; trials = sf.read_trials('trials.csv'); "
CELLS = "trials.groupby(['subject', 'condition', 'task'])"
SUBJECTS = "trials.groupby(['subject', 'task'])"
LIBRARY = {
    "paper": {
        "read": "",
        "simulate": "sf.simulate(trials, 'optimal+constant', dict(J=5, tau=5, p_present=0.5), 0)",
        "curves": "sf.curves(trials)",
        "factor importance": "sf.factor_importance(trials)",
        "fit": f"[sf.fit(own, 'optimal+noise') for _, own in {CELLS}]",
    },
    "effects": {
        "fit": f"[sf.fit(own, 'optimal', formulas=['J ~ condition']) for _, own in {SUBJECTS}]"
    },
    "posterior": {
        "sample": "sf.sample(trials, 'optimal', formulas=['J ~ condition'], chains=2, "
        "max_draws=100, cores=1)"
    },
    "shared": {"fit": f"[sf.fit(own, 'optimal') for _, own in {SUBJECTS}]"},
    "times": {
        "tables": "sf.search_times(trials)",
        "fit": f"[sf.fit(own, 'guided') for _, own in {SUBJECTS}]",
    },
}
EFFECTS = "models: [optimal]\njoint: false\nformulas: [J ~ condition]\n"
SETTINGS = {
    "paper": "",
    "effects": EFFECTS,
    "posterior": EFFECTS + "posterior: {chains: 2, max_draws: 100}\n",
    "shared": "models: [optimal]\n",
    "times": "models: [guided]\n",
}


def features(study: str) -> dict[str, dict[str, list[str]]]:
    command = ["-m", "searchfit"]
    run = [*command, "run", "posterior"] if study == "posterior" else [*command, "run"]
    return {
        "library": {name: ["-c", READ + code] for name, code in LIBRARY[study].items()},
        "command": {name: [*command, name, "--study", STUDY] for name in ("check", "fit")},
        "workflow": dict.fromkeys(["from nothing", "nothing to do"], run),
    }


def write_study(folder: Path, study: str, subjects: int, trials_per_set_size: int) -> None:
    if study == "times":
        shown = pd.concat([times.CELLS] * 2 * trials_per_set_size, ignore_index=True)
        trials = pd.concat(
            sf.simulate(shown.assign(subject=each), "guided", times.TRUTHS["guided"], seed=each)
            for each in range(subjects)
        )
    elif study == "shared":
        rng, count = np.random.default_rng(0), 4 * trials_per_set_size
        truth = {"J": 15, "tau": 10, "p_present": 0.5}
        shown = pd.concat(
            general.displays(rng, [2, 3, 4, 6], count, **general.DESIGNS[study]).assign(
                subject=each
            )
            for each in range(subjects)
        )
        trials = sf.simulate(shown.reset_index(drop=True), "optimal+constant", truth, seed=0)
    else:
        design = SimulationSettings(
            experiments={"1": {"subjects": subjects, "slots": 6}},
            trials_per_set_size=trials_per_set_size,
        )
        trials = simulate_study(design)[0]
    trials.assign(simulated=1).to_csv(folder / "trials.csv", index=False)
    (folder / "config").mkdir()
    (folder / STUDY).write_text(f"files: [trials.csv]\n{SETTINGS[study]}")


def measure(arguments: list[str], folder: Path) -> dict[str, float]:
    start = time.perf_counter()
    with (folder / "output.txt").open("w") as output:
        child = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit((folder / "output.txt").read_text())
    return {
        "wall_s": time.perf_counter() - start,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interfaces", nargs="*", default=["library", "command", "workflow"])
    parser.add_argument("--study", choices=LIBRARY, default="paper")
    parser.add_argument("--subjects", type=int, default=17)
    parser.add_argument("--factor", type=int, default=10)
    options = parser.parse_args()
    subjects, factor, rows = options.subjects, options.factor, []
    for size in ((subjects, 200), (subjects, 200 * factor), (subjects * factor, 200)):
        with TemporaryDirectory() as name:
            # A child's peak memory counts what this process held when it started the child.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_study, Path(name), options.study, *size).result()
            for interface in options.interfaces:
                for feature, arguments in features(options.study)[interface].items():
                    labels = {"interface": interface, "feature": feature, "subjects": size[0]}
                    rows.append(
                        labels | {"trials": 16 * size[0] * size[1]} | measure(arguments, Path(name))
                    )
                    print(*rows[-1].values(), file=sys.stderr)
    table = pd.DataFrame(rows).sort_values(["interface", "feature"], kind="stable")
    table["growth"] = table["cpu_s"] / table.groupby(["interface", "feature"])["cpu_s"].transform(
        "first"
    )
    print(table.round(1).to_string(index=False))
