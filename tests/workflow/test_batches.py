"""The runner of a batch, with steps that cost nothing."""

import json
import logging
from pathlib import Path

import pytest

from searchfit import InputError
from searchfit.pipeline import records
from searchfit.pipeline.batches import Step, files_made, run_batch
from searchfit.pipeline.console import Progress
from searchfit.pipeline.jobs import logged

STEP = """
import os
from searchfit.errors import InputError

def step(trials, fits, name, act=""):
    with open("calls", "a") as calls:
        print(name, file=calls)
    if act == "refuse":
        raise InputError(f"{name} is refused.")
    if act == "crash":
        os._exit(9)
    return {"fit": {"process": os.getpid(), "threads": os.environ["OPENBLAS_NUM_THREADS"]}}
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM"):
        monkeypatch.setenv(f"{library}_THREADS", "32")
    Path("toy.py").write_text(STEP)
    Path("trials.csv").write_text("first")


def path(name):
    return f"results/s/{name}.json"


def step(name, *needs, **options):
    return Step(
        function="toy:step",
        trials="trials.csv",
        fits=[path(each) for each in needs],
        options={"name": name, **options},
        outputs={"fit": path(name)},
    )


def calls():
    """The steps that were computed since the last look."""
    names = Path("calls").read_text().split()
    Path("calls").write_text("")
    return names


def test_steps_run_after_those_they_read_in_one_process_on_one_thread():
    run_batch([[step("outer", "inner"), step("inner")], [step("other")]], "toy.py", processes=1)
    assert calls() == ["inner", "outer", "other"]
    made = [json.loads(Path(path(name)).read_bytes()) for name in ("inner", "outer", "other")]
    assert len({each["process"] for each in made}) == 1
    assert {each["threads"] for each in made} == {"1"}


def test_the_terminal_counts_the_steps_of_a_batch():
    log, progress = Path("batch-1.log"), Progress()
    with logged(log):
        run_batch([[step("outer", "inner"), step("inner")], [step("other")]], "toy.py", processes=2)
    progress.filter(logging.makeLogRecord({"event": "job_info", "jobid": 1, "log": [log]}))
    assert progress.counts().endswith("batch-1: 3 of 3 steps begun")


def test_the_bar_has_no_total_until_a_checkpoints_jobs_are_counted():
    progress, totals = Progress(), []
    progress.start()
    for job, total in [(1, 3), (2, 3), (3, 19)]:
        for fields in [
            {"event": "job_info", "jobid": job, "log": [], "is_checkpoint": job == 2},
            {"event": "job_finished", "job_id": job},
            {"event": "progress", "done": job, "total": total},
        ]:
            progress.filter(logging.makeLogRecord({**fields, "levelno": logging.INFO}))
        totals.append(progress.bar.total)
    progress.stop()
    assert totals == [3, None, 19]


def test_only_steps_whose_file_no_longer_holds_run_again():
    chains = [[step("inner"), step("outer", "inner")], [step("other")]]
    run_batch(chains, "toy.py", processes=2)
    calls()
    run_batch(chains, "toy.py", processes=2)
    assert calls() == []

    chains[0][0] = step("inner", act="another setting")
    run_batch(chains, "toy.py", processes=1)
    assert calls() == ["inner", "outer"]
    Path(path("other")).write_text(Path(path("other")).read_text().replace('"1"', '"2"'))
    run_batch(chains, "toy.py", processes=1)
    assert calls() == ["other"]
    Path("trials.csv").write_text("second")
    run_batch(chains, "toy.py", processes=1)
    assert calls() == ["inner", "outer", "other"]


def test_a_refusal_removes_the_earlier_files_and_stops_whatever_needs_all():
    run_batch([[step("inner"), step("outer", "inner"), step("other")]], "toy.py", processes=1)
    chains = [[step("inner", act="refuse"), step("outer", "inner"), step("other")]]
    refusals = run_batch(chains, "toy.py", processes=1)
    assert files_made(chains) == [path("other")]
    records.write_receipt("results/s/.batches/1.json", files_made(chains), refusals)
    with pytest.raises(InputError, match=r"^inner is refused\.$"):
        records.listed(["results/s/.batches/1.json"])


def test_a_process_that_dies_costs_no_other_chain():
    chains = [[step("before")], [step("fatal", act="crash")], [step("after")]]
    with pytest.raises(RuntimeError, match=r"fatal\.json was killed"):
        run_batch(chains, "toy.py", processes=1)
    assert files_made(chains) == [path("before"), path("after")]
