"""What the first `searchfit fit` after installing spends on compiling, in CPU seconds.

    python benchmarks/compiling.py [--baseline CHECKOUT]

It fits the default models to one simulated subject on one core, with an empty cache and then again.
`--baseline` names another checkout with its `.venv`, such as one of commit 7fb089a.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import searchfit as sf


def compiling_seconds(python: str) -> float:
    with TemporaryDirectory() as folder:
        sf.example_trials().query("subject == '1'").to_csv(Path(folder, "trials.csv"), index=False)
        command = [python, "-m", "searchfit", "fit", "trials.csv", "--cores", "1"]
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        if python != sys.executable:
            environment.pop("PYTHONPATH", None)
        seconds = []
        for _ in range(2):
            before = sum(os.times()[2:4])
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            seconds.append(sum(os.times()[2:4]) - before)
    print(f"{python}: {seconds[0]:.1f} s at first, then {seconds[1]:.1f} s")
    return seconds[0] - seconds[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path)
    baseline = parser.parse_args().baseline
    ours = compiling_seconds(sys.executable)
    if baseline:
        theirs = compiling_seconds(str(baseline.absolute() / ".venv/bin/python"))
        print(f"Compiling takes {ours / theirs:.2f} of the baseline's time.")
