"""Studies sent through each cluster profile. `.ci/cluster` runs this beside a real Slurm."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from searchfit.tables import write_table

TABLE, FITS = "results/s/tables/fits.csv", "results/s/fits/**/*.json"
SLURM = ["--profile=slurm", "--profile", "site.yaml"]
SITE = """
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
"""
PLUGIN = """
import searchfit as sf

@sf.rule("localization")
def nearest(x, kappa):
    return -abs(x)
"""


@pytest.fixture(scope="module")
def trials(make_trials):
    """Enough subjects for three batches."""
    return make_trials(37, tasks=["localization"])


@pytest.fixture(scope="module")
def make_study(make_project):
    """A project whose design is built, as after a first run that ended early."""

    def make(trials):
        project = make_project()
        write_table(trials, project / "trials.csv")
        project.study("s", files="trials.csv", models="optimal")
        project.write("site.yaml", SITE)
        project.searchfit("run", "results/s/design.json")
        return project

    return make


@pytest.fixture(scope="module")
def local(make_study, trials):
    project = make_study(trials)
    project.searchfit("run", TABLE)
    return project


def add_program(project, name, script):
    project.write(f"bin/{name}", f"#!/bin/sh\n{script}\n")
    (project / "bin" / name).chmod(0o755)
    project.environment["PATH"] = f"{project / 'bin'}{os.pathsep}{project.environment['PATH']}"


def submitted(project, states="all"):
    """The comment, which names the rule and wildcards, of each of the project's jobs by its ID."""
    query = ["squeue", "--noheader", "--states", states, "--format", "%i|%k|%Z"]
    rows = (row.split("|") for row in subprocess.check_output(query, text=True).splitlines())
    return {job: comment for job, comment, folder in rows if Path(folder) == project.folder}


def test_a_resumed_run_submits_each_batch_once_and_refits_nothing(make_study, trials, local):
    project = make_study(trials)
    command = [sys.executable, "-m", "searchfit", "run", TABLE, *SLURM]
    with subprocess.Popen(command, cwd=project.folder, env=project.environment) as killed:
        while len(list(project.folder.glob("results/s/.checksums/fits/*/*/*/*.sha256"))) < 2:
            assert killed.poll() is None
            time.sleep(0.02)
        killed.kill()
    before = submitted(project)
    subprocess.run(["scancel", "--signal=KILL", "--full", *before], check=False)
    subprocess.run(["scancel", *before], check=False)
    while submitted(project, "PENDING,RUNNING,COMPLETING"):
        time.sleep(0.5)
    finished = {
        path: state
        for path, state in project.snapshot(FITS).items()
        if list(project.folder.glob(f"results/s/.checksums/fits/*/{path.parts[-3]}/*/*.sha256"))
    }
    assert 2 <= len(finished) < 37

    project.searchfit("run", TABLE, *SLURM)
    again = sorted(comment for job, comment in submitted(project).items() if job not in before)
    first, second, third = (f"rule_fit_batch_wildcards_s_{number}" for number in (1, 2, 3))
    table = "rule_fits_table_wildcards_s"
    # The third holds one subject, and may have ended before the kill.
    assert again in ([first, second, third, table], [first, second, table])
    assert finished.items() <= project.snapshot(FITS).items()
    assert project.contents("results/**/*") == local.contents("results/**/*")


def test_a_failed_fit_costs_no_other(make_study, trials, local):
    project = make_study(trials.query("subject in ('1', '2', '3')"))
    # A folder stands where the batch's first fit belongs.
    (first,) = local.folder.glob("results/s/fits/*/subject-1/*/*.json")
    project.write(f"{first.relative_to(local.folder)}/notes.txt", "")
    # Snakemake would not quote this path in the job's command.
    (project / "my env").symlink_to(sys.prefix)
    run = [project / "my env/bin/python", "-m", "searchfit", "run", TABLE, *SLURM, "--retries=0"]
    assert "subject-1" in project.call(*run, status=1).partition("searchfit: error:")[2]
    assert len(project.contents(FITS)) == 2
    assert project.contents(FITS).items() < local.contents(FITS).items()


@pytest.mark.parametrize(
    ("resource", "words"),
    [
        ("slurm_partition", "invalid partition specified: mistyped"),
        ("slurm_account", "account mistyped"),
    ],
)
def test_the_schedulers_refusal_reaches_the_user_and_the_log(local, resource, words):
    # This Slurm keeps no accounts, so a stand-in lists them.
    add_program(local, "sacctmgr", "echo my-lab")
    local.write("wrong.yaml", f"default-resources: {{{resource}: mistyped}}")
    run = ["run", TABLE, *SLURM, "--profile", "wrong.yaml", "--forcerun", "fit_batch"]
    assert words in local.searchfit(*run, status=1).partition("searchfit: error:")[2]
    assert words in max(local.folder.glob(".snakemake/log/*")).read_text()


def test_another_scheduler_takes_a_sites_defaults_and_a_retry_doubles_the_memory(
    make_study, trials, local
):
    project = make_study(trials.query("subject == '1'"))
    # Stands in for PBS. It refuses the first job, and runs the others at once.
    add_program(
        project,
        "qsub",
        'echo "$@" >>requests\n'
        '[ "$(wc -l <requests)" -gt 1 ] || { echo "qsub: over quota" >&2; exit 1; }\n'
        'for script; do :; done\nsh "$script" >&2\necho 1\n',
    )
    project.write(
        "site.yaml", "default-resources: {queue: short}\nseconds-between-status-checks: 1"
    )
    (fit,) = local.folder.glob("results/s/fits/*/subject-1/*/*.json")
    target = str(fit.relative_to(local.folder))
    output = project.searchfit("run", target, "--profile", "generic", "--profile", "site.yaml")
    assert "qsub: over quota" in output
    assert (project / target).read_bytes() == fit.read_bytes()
    first, second = map(int, re.findall(r"mem=(\d+)mb:ngpus=0", (project / "requests").read_text()))
    assert second == 2 * first


@pytest.mark.parametrize("profile", ["slurm", "generic"])
def test_a_plugin_reaches_the_jobs(make_project, make_trials, profile):
    here, there = make_project(), make_project()
    for project in (here, there):
        write_table(make_trials(1, tasks=["localization"], set_sizes=[2]), project / "trials.csv")
        project.write("config/models.py", PLUGIN)
        project.study("s", files="trials.csv", plugins="models.py", models="nearest+equal")
    there.write("site.yaml", SITE if profile == "slurm" else "seconds-between-status-checks: 1")
    # Like a real job, this one starts in another folder.
    add_program(there, "qsub", 'for script; do :; done\ncd /\nsh "$script" >&2\necho 1')
    here.searchfit("run", TABLE)
    there.searchfit("run", TABLE, "--profile", profile, "--profile", "site.yaml")
    assert there.contents(FITS) == here.contents(FITS) != {}
