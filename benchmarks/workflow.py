"""A whole target from an empty project: its time here, and what more cores would make of it.

    python benchmarks/workflow.py [paper | extended] [--cores 1 2] [--baseline CHECKOUT]

The first of `--cores` records when each job starts and ends, and what it reads and writes. A model
of the scheduler then replays those jobs on the other numbers of cores, where it is checked against
a run, and on 32. The scheduler's own time before, between and after the jobs stays serial. A job
that would be given several processes deals its steps out to them, and each pays for its own start.

`--baseline` names another checkout with its `.venv`, such as one of commit 7fb089a. It is run on
the last of `--cores`. Set SEARCHFIT_DATA to the human trials, and run each checkout once beforehand
so that neither compiles. The machine must be otherwise idle.
"""

import argparse
import heapq
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

ROOT = Path(__file__).parents[1]
MANY = 32
# Snakemake's own account of the jobs, in place of the progress bar.
PLAIN = ("--quiet", "reason")
ON_MANY_CORES = (
    f"import snakemake.utils; snakemake.utils.available_cpu_count = lambda: {MANY}; "
    "import searchfit.cli.main; searchfit.cli.main.main()"
)


@dataclass
class Job:
    rule: str
    start: float
    fields: dict[str, list[str]] = field(default_factory=dict)
    seconds: float = 0.0
    scheduling: float = 0.0
    """What the scheduler took after it, before it started another."""
    steps: list[float] = field(default_factory=list)
    """The times of the parts that processes can share, in the order in which they ran."""

    def seconds_with(self, processes: int) -> float:
        if processes == 1 or len(self.steps) < 2:
            return self.seconds
        # The first steps of a process also make its tables.
        warm = self.steps[len(self.steps) // 2 :]
        share = -(-len(self.steps) // processes)
        cold = max(sum(self.steps[:share]) - share * sum(warm) / len(warm), 0)
        ends = [0.0] * processes
        for step in self.steps:
            heapq.heapreplace(ends, ends[0] + min(step, max(warm)))
        return self.seconds - sum(self.steps) + max(cold + max(ends), *self.steps)


@dataclass
class Run:
    jobs: list[Job]
    wall: float
    cpu: float
    processes: dict[str, int] = field(default_factory=dict)
    """By a job's log, what it would be given on many cores."""


def followed(command: list[str], folder: Path) -> Run:
    start, cpu = time.perf_counter(), sum(os.times()[2:4])
    jobs: list[Job] = []
    lines = []
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        ended = None
        for line in child.stdout:
            now = time.perf_counter() - start
            lines.append(line)
            if found := re.match(r"(?:local)?(?:rule|checkpoint) (\S+):", line):
                jobs.append(Job(found[1], now))
                if ended:
                    ended.scheduling, ended = now - ended.start - ended.seconds, None
            elif (found := re.match(r"    (\w+): (.*)", line)) and jobs:
                jobs[-1].fields[found[1]] = found[2].split(", ")
            elif found := re.match(r"Finished jobid: (\d+)", line):
                ended = next(job for job in jobs[::-1] if job.fields["jobid"] == [found[1]])
                ended.seconds = now - ended.start
    if child.returncode:
        sys.exit("".join(lines[-30:]))
    return Run(jobs, time.perf_counter() - start, sum(os.times()[2:4]) - cpu)


def steps_in(log: Path) -> list[float]:
    """The fits of one data set and task follow one another, and so count as one step."""
    seconds: Counter[str] = Counter()
    for made, taken in re.findall(r"^Made (.*) in ([\d.]+) s$", log.read_text("utf-8"), re.M):
        seconds[made.partition("_model-")[0]] += float(taken)
    return list(seconds.values())


def built(checkout: Path, target: str, cores: int) -> Run:
    python = sys.executable if checkout == ROOT else str(checkout / ".venv/bin/python")
    arguments = ["run", target, *PLAIN]
    with TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(checkout / "config", folder / "config")
        run = followed([python, "-m", "searchfit", *arguments, f"--cores={cores}"], folder)
        for job in run.jobs:
            job.steps = [
                step for log in job.fields.get("log", []) for step in steps_in(folder / log)
            ]
        if shared := sorted({job.rule for job in run.jobs if job.steps}):
            dry = [
                "--dry-run",
                f"--cores={MANY}",
                "--resources=mem_mb=128000",
                "--forcerun",
                *shared,
            ]
            for job in followed([python, "-c", ON_MANY_CORES, *arguments, *dry], folder).jobs:
                if "threads" in job.fields:
                    run.processes[job.fields["log"][0]] = int(job.fields["threads"][0])
    return run


def replayed(run: Run, cores: int) -> tuple[float, list[str]]:
    """The time on so many cores, and the chain of jobs that sets it."""
    jobs = run.jobs
    makers = {path: at for at, job in enumerate(jobs) for path in job.fields.get("output", [])}
    # Nothing after the checkpoint can be planned before it ends.
    planned = next(at for at, job in enumerate(jobs) if job.rule == "design")
    waiting = {
        at: {makers[path] for path in job.fields.get("input", []) if path in makers}
        | ({planned} if at > planned else set())
        for at, job in enumerate(jobs)
    }
    now, free, running = jobs[0].start, cores, []
    chain: list[str] = []
    while waiting or running:
        for at in [at for at, needs in waiting.items() if not needs]:
            wanted = run.processes.get(jobs[at].fields.get("log", [""])[0], 1)
            processes = max(1, round(wanted * cores / MANY))
            if processes <= free:
                seconds = jobs[at].seconds_with(processes)
                own = [*chain, f"{jobs[at].rule} {seconds:.1f}"]
                heapq.heappush(running, (now + seconds, at, processes, own))
                free -= processes
                del waiting[at]
        end, at, processes, chain = heapq.heappop(running)
        now, free = max(now, end) + jobs[at].scheduling, free + processes
        for needs in waiting.values():
            needs.discard(at)
    return now + run.wall - max(job.start + job.seconds for job in jobs), chain


def rows_of(name: str, runs: dict[int, Run]) -> list[dict]:
    recorded = next(iter(runs.values()))
    by_rule = pd.Series([job.seconds for job in recorded.jobs], [job.rule for job in recorded.jobs])
    longest = by_rule.groupby(level=0).sum().nlargest(10).round(1)
    print(f"{name}, job seconds: {by_rule.sum():.0f}.", longest.to_dict())
    print(f"{name}, on {MANY} cores:", " → ".join(replayed(recorded, MANY)[1]))
    return [
        {"checkout": name, "cores": cores, "model_s": replayed(recorded, cores)[0]}
        | ({"wall_s": runs[cores].wall, "cpu_s": runs[cores].cpu} if cores in runs else {})
        for cores in (*runs, MANY)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="paper")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--baseline", type=Path)
    given = parser.parse_args()
    rows = rows_of("this", {cores: built(ROOT, given.target, cores) for cores in given.cores})
    if given.baseline:
        cores = given.cores[-1]
        rows += rows_of("baseline", {cores: built(given.baseline.resolve(), given.target, cores)})
    table = pd.DataFrame(rows).set_index(["checkout", "cores"])
    print(table.round(1).to_string(na_rep=""))
    if given.baseline:
        print("\nAs shares of the baseline:")
        print((table.loc["this"] / table.loc["baseline"]).dropna(how="all").round(2).to_string())
