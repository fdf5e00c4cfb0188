"""`searchfit run`: Snakemake, on the workflow that comes with the package."""

import os
import re
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's Snakefile, workflow/ and manuscript/ in bundled/.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
# The Snakefile sets the same threshold, but only after Snakemake's own imports.
_SNAKEMAKE = (
    "import gc, sys; gc.set_threshold(100_000); sys.argv[0] = 'snakemake'; "
    "from snakemake.cli import main; main()"
)


def run(arguments: list[str]) -> None:
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(ROOT / "workflow/fallback")])
    os.execv(sys.executable, snakemake_command(arguments))


def snakemake_command(arguments: list[str]) -> list[str]:
    limited = any(re.match(r"-[a-z]*[cj]|--(cores|jobs|profile)(=|$)", each) for each in arguments)
    return [
        # -P keeps a user's own statistics.py or random.py from being imported.
        *(sys.executable, "-P", "-c", _SNAKEMAKE),
        *("--snakefile", str(ROOT / "Snakefile")),
        *("--workflow-profile", str(ROOT / "workflow/profiles/default")),
        *([] if limited else ["--cores", "all"]),
        *map(_with_profile_found, ["", *arguments], arguments),
    ]


def _with_profile_found(option: str, value: str) -> str:
    """`--profile slurm` and `--profile generic` mean ours, unless the project has such a folder."""
    if option == "--profile" and value in ("slurm", "generic") and not Path(value).exists():
        return str(ROOT / "workflow/profiles" / value)
    return value
