"""The same results from any schedule and after any fault. One tiny build serves all tests."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

import searchfit
from searchfit.files import ROOT
from searchfit.tables import read_table, write_table

FITS = "results/s/tables/fits.csv"
TABLES = [FITS, "results/s/tables/model_curves.csv", "results/s/tables/anovas.csv"]
FIT = "results/s/fits/experiment-_/subject-{}/condition-_/task-detection_model-{}.json"


@pytest.fixture(scope="module")
def trials(make_trials):
    return make_trials(3, tasks=["detection"], response_times=False, trials_per_set_size=60)


@pytest.fixture(scope="module")
def base(make_project, trials):
    project = make_project()
    write_table(trials.query("subject != '1'"), project / "trials.csv")
    project.study("s", files="trials.csv", fitting={"seed": 7})
    project.write("config/config.yaml", "pdf: false")
    project.searchfit("run", "--cores", "32")
    return project


@pytest.fixture
def built(base, project):
    shutil.copytree(base.folder, project.folder, dirs_exist_ok=True)
    return project


@pytest.fixture
def unbuilt(base, project):
    shutil.copytree(base / "config", project / "config")
    shutil.copy(base / "trials.csv", project.folder)
    return project


def numbers(project):
    return project.contents("results/s/tables/*") | project.contents("results/s/fits/**/*")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_one_core_and_another_order_give_the_same_bytes(base, unbuilt):
    unbuilt.environment["PYTHONHASHSEED"] = "1"
    unbuilt.searchfit("run", FIT.format(3, "optimal+noise"), "--cores", "1")
    unbuilt.searchfit("run", *TABLES, "--cores", "1")
    assert numbers(unbuilt) == numbers(base)


def test_a_run_asks_for_no_more_than_the_machine_has(base):
    (log,) = base.folder.glob(".snakemake/log/*")
    cores, memory = re.search(r"cores: (\d+).*?mem_mb\D+(\d+)", log.read_text(), re.S).groups()
    assert int(cores) <= min(32, os.cpu_count())
    assert int(memory) * 10**6 <= psutil.virtual_memory().total


def test_a_run_that_is_killed_again_and_again_ends_in_the_same_results(base, unbuilt):
    command = [sys.executable, "-m", "searchfit", "run", *TABLES]
    for moment in ["logs/s/trials.log", "results/s/trials.csv", "results/s/fits/**/*.json", FITS]:
        run = subprocess.Popen(
            command, cwd=unbuilt.folder, env=unbuilt.environment, start_new_session=True
        )
        while not any(unbuilt.folder.glob(moment)):
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
        assert run.wait() == -signal.SIGKILL
    unbuilt.write("results/s/tables/.draft-of-a-killed-job/anovas.csv", "half")
    unbuilt.call(*command)
    assert numbers(unbuilt) == numbers(base)
    assert not list(unbuilt.folder.glob("results/**/.draft-*"))


def test_a_full_disk_leaves_no_half_written_result(base, built):
    resource = pytest.importorskip("resource")
    (built / FIT.format(2, "optimal+noise")).unlink()
    (built / FITS).unlink()
    room = (base / FIT.format(2, "optimal+noise")).stat().st_size - 100
    # Snakemake copies each file of rules before any job starts.
    assert max(path.stat().st_size for path in ROOT.glob("workflow/**/*.smk")) < room
    full = subprocess.run(
        [sys.executable, "-B", "-m", "searchfit", "run", FITS],
        cwd=built.folder,
        env={**built.environment, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert "Make room on the disk" in full.stderr
    assert numbers(built).items() < numbers(base).items()
    built.searchfit("run", FITS)
    assert numbers(built) == numbers(base)


def test_damaged_fits_and_fingerprints_are_made_again(base, built):
    cut, altered = built / FIT.format(2, "optimal"), built / FIT.format(3, "optimal+noise")
    cut.write_bytes(cut.read_bytes()[:200])
    # Still a fit to read, and as old as before.
    then = altered.stat().st_mtime_ns
    altered.write_text(altered.read_text().replace('"log_likelihood": -', '"log_likelihood": -1'))
    os.utime(altered, ns=(then, then))
    (built / "resources/code/fits_table.py.sha256").write_bytes(b"\xff\0")
    output = built.searchfit(
        "run", FITS, *(str(p.relative_to(built.folder)) for p in (cut, altered))
    )
    assert "Damaged or edited" in output
    assert numbers(built) == numbers(base)


def test_edited_tables_are_kept_aside_and_made_again_but_not_by_a_dry_run(base, built):
    own_trials = "results/s/trials/experiment-_/subject-2/condition-_.csv"
    edits = {}
    for name in [FITS, "results/s/trials.csv", own_trials, "results/s/tables/curves.csv"]:
        edits[name] = b"".join((built / name).read_bytes().splitlines(keepends=True)[:-1])
        (built / name).write_bytes(edits[name])
    before, fits = built.snapshot("re*/**/*"), built.snapshot("results/s/fits/**/*")
    assert FITS in built.searchfit("run", "--dry-run").partition("Damaged or edited")[2]
    assert built.snapshot("re*/**/*") == before

    notice = built.searchfit("run", *TABLES).partition("Damaged or edited")[2]
    (aside,) = built.folder.glob("resources/damaged/*")
    for name, edit in edits.items():
        assert name in notice
        assert (aside / name).read_bytes() == edit
        assert built.contents(name) == base.contents(name)
    assert numbers(built) == numbers(base)
    assert built.snapshot("results/s/fits/**/*") == fits


def test_a_fit_asked_for_alone_follows_the_settings_whatever_a_batch_wrote(base, built):
    fit = FIT.format(2, "optimal")
    (built / fit).unlink()
    built.searchfit("run", fit)
    built.study("s", files="trials.csv", fitting={"seed": 8})
    built.searchfit("run", FITS)
    assert json.loads((built / fit).read_bytes())["seed"] == 8
    built.study("s", files="trials.csv", fitting={"seed": 7})
    built.searchfit("run", fit)
    assert built.contents(fit) == base.contents(fit)


def test_a_damaged_design_is_made_again(base, built):
    design = "results/s/design.json"
    (built / design).write_bytes((base / design).read_bytes()[:100])
    built.searchfit("run")
    assert built.contents(design) == base.contents(design)
    assert numbers(built) == numbers(base)


def test_new_subjects_change_no_other_fit_and_one_who_cannot_be_fitted_is_named(
    built, trials, with_odd_subject
):
    fits, table = built.snapshot("results/s/fits/**/*"), built.snapshot(FITS)
    write_table(with_odd_subject(trials), built / "trials.csv")
    output = built.searchfit("run", FITS, status=1)
    assert re.search("detection fit of subject 'odd one': .* not uniform", output, re.S)
    assert "it is from an earlier run" in output
    assert built.snapshot(FITS) == table
    kept = built.snapshot("results/s/fits/**/*")
    assert fits.items() < kept.items()
    assert built / FIT.format(1, "optimal+noise") in kept

    write_table(trials, built / "trials.csv")
    built.searchfit("run", FITS)
    assert built.snapshot("results/s/fits/**/*") == kept
    assert set(read_table(built / FITS)["subject"]) == {"1", "2", "3"}


def test_an_edit_to_the_library_reruns_what_imports_it(built, tmp_path):
    library = tmp_path / "library"
    shutil.copytree(Path(searchfit.__file__).parent, library / "searchfit")
    built.environment["PYTHONPATH"] = str(library)
    command = [sys.executable, "-m", "snakemake", "-s", Path(__file__).parents[2] / "Snakefile"]
    # Not `input`: the report's templates have moved with the library.
    command += ["--dry-run", "--quiet", "host", "--rerun-triggers", "mtime", "params", "code"]

    def rules_to_run():
        plan = built.call(*command)
        return set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", plan, re.M))

    def after_editing(module):
        path = library / "searchfit" / module
        original = path.read_bytes()
        path.write_bytes(original + b"EDITED = True\n")
        rules = rules_to_run()
        path.write_bytes(original)
        return rules

    drawing = after_editing("figures/style.py")
    assert {"figure_batch", "documents"} < drawing
    assert not drawing & {"staged_trials", "fit_batch", "fits_table", "behaviour", "model_curves"}
    before = built.snapshot("re*/**/*")
    assert after_editing("pipeline/fit_job.py") >= drawing | {"fit_batch", "fits_table"}
    assert "staged_trials" in after_editing("trials/table.py")
    assert built.snapshot("re*/**/*") == before
    assert rules_to_run() == set()


def test_every_result_is_traced_to_inputs_settings_seed_and_versions(base):
    folder = base / "results/s"
    record = json.loads((folder / "provenance.json").read_text())
    listed = [f"results/s/{name}" for name in (folder / "files.txt").read_text().splitlines()]
    assert record["results"] == {name: sha256(base / name) for name in listed}
    assert {FITS, "results/s/design.json", "results/s/report.html"} < set(listed)
    assert record["code"]["matplotlib"] == version("matplotlib")
    style = Path(searchfit.__file__).parent / "figures/style.py"
    assert record["code"]["searchfit.figures.style"] == sha256(style)

    design = json.loads((folder / "design.json").read_text())
    assert design["sources"] == {"trials.csv": sha256(base / "trials.csv")}
    fit = json.loads((base / FIT.format(2, "optimal")).read_text())
    assert fit["seed"] == design["settings"]["fitting"]["seed"] == 7
    assert fit["versions"]["numba"] == version("numba")
    own = "results/s/trials/experiment-_/subject-2/condition-_.csv"
    assert fit["inputs"][own] == sha256(base / own)
