"""Clearing up after a killed run or a damaged disk, so that a plain rerun is enough."""

import fcntl
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from searchfit.design import Design
from searchfit.pipeline.seals import is_intact

_STATE = Path(".snakemake")
_WRITTEN = (Path("results"), Path("resources/networks"))
_SET_ASIDE = Path("resources/damaged")


def repair(studies: Iterable[str]) -> list[str]:
    """Repair the project in this folder unless a run is at work on it. Return what to tell."""
    try:
        _STATE.mkdir(exist_ok=True)
        # Never closed: the system releases it when this process ends, however that comes about.
        running = os.open(_STATE / "running", os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fcntl.flock(running, fcntl.LOCK_SH)
            return []
        shutil.rmtree(_STATE / "locks", ignore_errors=True)
    except OSError:
        # Some shared file systems have no such locks. Snakemake then asks for `--unlock`.
        return _set_damaged_aside(studies)
    for draft in [path for folder in _WRITTEN for path in folder.rglob(".draft-*")]:
        shutil.rmtree(draft, ignore_errors=True)
    notices = _set_damaged_aside(studies)
    fcntl.flock(running, fcntl.LOCK_SH)
    return notices


def _is_design(path: Path) -> bool:
    try:
        Design.load(path)
    except (ValueError, KeyError, TypeError):
        return False
    return True


_CHECKS = {
    "design.json": _is_design,
    "fits/experiment-*/*/*/task-*.json": is_intact,
    "starts/experiment-*/*/*/task-*/start-*.json": is_intact,
    "extended/fits/experiment-*/*/*/task-*.json": is_intact,
    "extended/pieces/experiment-*/*/*/task-*/*.json": is_intact,
    "extended/pieces/task-*/**/*.json": is_intact,
}


def _set_damaged_aside(studies: Iterable[str]) -> list[str]:
    damaged = [
        path
        for study in studies
        for pattern, is_whole in _CHECKS.items()
        for path in Path("results", study).glob(pattern)
        if not is_whole(path)
    ]
    for path in damaged:
        (_SET_ASIDE / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, _SET_ASIDE / path)
    if not damaged:
        return []
    others = f" and {len(damaged) - 1} more" * (len(damaged) > 1)
    return [f"Damaged or edited, and moved to {_SET_ASIDE}/: {damaged[0]}{others}."]
