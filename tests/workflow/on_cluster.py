"""A study sent through each cluster profile. `.ci/cluster` runs this beside a real Slurm."""

import os
import re
import subprocess

import pytest

from searchfit.tables import write_table

TABLES = [f"results/s/tables/{name}.csv" for name in ("fits", "curves")]
SLURM = ["--profile", "slurm", "--profile", "site.yaml"]


@pytest.fixture(scope="module")
def make_study(make_project, make_trials):
    def make():
        project = make_project()
        write_table(make_trials(tasks=["detection"]), project / "trials.csv")
        project.study("s", files="trials.csv")
        project.write(
            "site.yaml",
            "slurm-status-command: squeue\nslurm-no-account: true\n"
            "slurm-init-seconds-before-status-checks: 2\nseconds-between-status-checks: 2\n",
        )
        return project

    return make


@pytest.fixture(scope="module")
def local(make_study):
    project = make_study()
    project.searchfit("run", *TABLES)
    return project


def test_slurm_gives_the_tables_of_a_local_run(make_study, local):
    project = make_study()
    project.searchfit("run", *TABLES, *SLURM)
    assert project.contents("results/**/*") == local.contents("results/**/*")
    assert all((project / table).exists() for table in TABLES)

    query = ["squeue", "--noheader", "--states", "all", "--format", "%T %k"]
    jobs = subprocess.check_output(query, text=True).splitlines()
    # The trials, all four fits together, and each table.
    assert [job.split()[0] for job in jobs] == ["COMPLETED"] * 4, jobs


def test_a_refused_subject_costs_no_other_fit(make_study, make_trials, with_odd_subject, local):
    project = make_study()
    write_table(with_odd_subject(make_trials(tasks=["detection"])), project / "trials.csv")
    output = project.searchfit("run", TABLES[0], *SLURM, "--retries", "0", status=1)
    assert "detection fit of subject 'odd one'" in output
    fits = "results/s/fits/**/*"
    assert project.contents(fits) == local.contents(fits) != {}


def test_another_scheduler_is_asked_for_twice_the_memory_after_a_failure(make_study, local):
    project = make_study()
    # Stands in for PBS. It refuses the first job, and runs the others at once.
    project.write(
        "bin/qsub",
        '#!/bin/sh\necho "$@" >>requests\n[ "$(wc -l <requests)" -gt 1 ] || exit 1\n'
        'for script; do :; done\nsh "$script" >&2\necho 1\n',
    )
    (project / "bin/qsub").chmod(0o755)
    project.environment["PATH"] += f"{os.pathsep}{project / 'bin'}"
    project.searchfit("run", TABLES[0], "--profile", "generic", "--seconds-between-status-checks=1")
    assert (project / TABLES[0]).read_bytes() == (local / TABLES[0]).read_bytes()
    first, second, *_ = map(int, re.findall(r"mem=(\d+)mb", (project / "requests").read_text()))
    assert second == 2 * first
