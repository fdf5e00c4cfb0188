"""One job for many steps, such as fits, each of which takes less time than importing its libraries.

A step's JSON files say what they were made from, so a batch passes over those that still hold. It
thus resumes where it was killed, and a change to one subject refits no other.
"""

import hashlib
import io
import json
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stderr, redirect_stdout
from graphlib import TopologicalSorter
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name
from queue import LifoQueue
from typing import Any, NotRequired, TypedDict

from searchfit.errors import InputError
from searchfit.files import write_text
from searchfit.observer.plugins import load_plugins
from searchfit.pipeline import records
from searchfit.pipeline.checksums import checksums
from searchfit.pipeline.jobs import spare_the_collector

_THREAD_LIMITS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")


class Step(TypedDict):
    """Plain data, so that Snakemake can tell when a rule's steps have changed."""

    function: str
    """As `module:name`. It takes `trials`, `fits` and the options, and returns JSON by output."""
    trials: str
    fits: list[str]
    options: dict[str, Any]
    outputs: dict[str, str]
    plugins: NotRequired[dict[str, str]]
    """The files of the rules that it needs, with their checksums."""


def run_batch(chains: list[list[Step]], code: str, processes: int) -> list[str]:
    """Bring the steps' files up to date, and return why any steps were refused.

    A step can read the fits of others in its chain. `code` is the file of the functions'
    fingerprint. Any failure but a refusal is raised, once all other chains have run.
    """
    os.environ.update({f"{library}_THREADS": "1" for library in _THREAD_LIMITS})
    # A pool of one for each process: in a shared pool, one that is killed would fail all steps.
    idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()
    for _ in range(processes):
        idle.put(_new_worker())

    total, begun = sum(map(len, chains)), count(1)

    def say_progress() -> None:
        # In one write, which other threads cannot split. The terminal shows the last such line.
        print(f"{next(begun):,} of {total:,} steps begun\n", end="")

    def run(chain: list[Step]) -> list[str] | Exception:
        worker = idle.get()
        try:
            return _run_chain(chain, code, worker, say_progress)
        except Exception as error:
            worker.shutdown()
            worker = _new_worker()
            return error
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(processes) as threads:
        outcomes = list(threads.map(run, chains))
    while not idle.empty():
        idle.get().shutdown()
    refusals = []
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
        refusals += outcome
    return refusals


def files_made(chains: list[list[Step]]) -> list[str]:
    paths = (path for chain in chains for step in chain for path in step["outputs"].values())
    return [path for path in paths if Path(path).exists()]


def save_json(content: dict, inputs: dict[str, str], path: str) -> None:
    """`inputs` are the checksums of what the content was made from."""
    write_text(path, json.dumps({**content, "inputs": inputs}, indent=2, ensure_ascii=False) + "\n")


def _new_worker() -> ProcessPoolExecutor:
    """Its process starts with its first step."""
    return ProcessPoolExecutor(1, get_context("spawn"), spare_the_collector)


def _run_chain(
    chain: list[Step], code: str, worker: ProcessPoolExecutor, starting: Callable[[], None]
) -> list[str]:
    makers = {path: index for index, step in enumerate(chain) for path in step["outputs"].values()}
    needs = {
        index: [makers[path] for path in step["fits"] if path in makers]
        for index, step in enumerate(chain)
    }
    refusals = []
    for index in TopologicalSorter(needs).static_order():
        step = chain[index]
        starting()
        try:
            # A fit that is absent was refused, which has been said.
            if all(Path(path).exists() for path in step["fits"]):
                _update(step, code, worker)
                continue
        except InputError as refusal:
            refusals.append(str(refusal))
        for path in step["outputs"].values():
            Path(path).unlink(missing_ok=True)
    return refusals


def _update(step: Step, code: str, worker: ProcessPoolExecutor) -> None:
    options = json.dumps(step["options"], sort_keys=True).encode()
    inputs = checksums([step["trials"], code, *step["fits"], *step.get("plugins", {})])
    inputs["options"] = hashlib.sha256(options).hexdigest()
    paths = step["outputs"].values()
    if all(_is_made_from(path, inputs) for path in paths):
        return
    try:
        results, report = worker.submit(_compute, step).result()
    except BrokenProcessPool:
        raise RuntimeError(
            f"The process for {', '.join(paths)} was killed, perhaps for lack of memory."
        ) from None
    for name, path in step["outputs"].items():
        records.forget(path)
        save_json(results[name], inputs, path)
        records.record(path)
    print(f"Made {', '.join(paths)} {report}", end="")


def _is_made_from(path: str, inputs: dict[str, str]) -> bool:
    if not records.is_as_made(path):
        return False
    return json.loads(Path(path).read_bytes()).get("inputs") == inputs


def _compute(step: Step) -> tuple[dict[str, dict], str]:
    started = time.process_time()
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        load_plugins(step.get("plugins", {}))
        results = resolve_name(step["function"])(step["trials"], step["fits"], **step["options"])
    return results, f"in {time.process_time() - started:.2f} s\n{printed.getvalue()}"
