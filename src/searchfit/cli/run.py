"""`searchfit run`: Snakemake, on the workflow that comes with the package."""

import os
import re
import sys
from pathlib import Path

from searchfit.files import ROOT


def run(arguments: list[str]) -> None:
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(ROOT / "workflow/fallback")])
    # Under `python -m`, a user's own statistics.py or random.py would be imported.
    sys.path = [folder for folder in sys.path if folder != str(Path.cwd())]
    from snakemake.cli import main

    sys.argv = ["snakemake", *snakemake_arguments(arguments)]
    main()


def snakemake_arguments(arguments: list[str]) -> list[str]:
    given: list[str] = []
    for each in arguments:
        given += each.split("=", 1) if each.startswith("--profile=") else [each]
    # `--profile slurm` and `--profile generic` mean ours, unless the project has such a folder.
    for index, name in enumerate(given[1:], 1):
        is_ours = given[index - 1] == "--profile" and name in ("slurm", "generic")
        if is_ours and not Path(name).exists():
            given[index] = str(ROOT / "workflow/profiles" / name)
    if not any(re.match(r"-[a-z]*[cj]|--(cores|jobs|profile)(=|$)", each) for each in given):
        given = ["--cores=all", *given]
    return [
        f"--snakefile={ROOT / 'Snakefile'}",
        f"--workflow-profile={ROOT / 'profiles/default'}",
        *given,
    ]
