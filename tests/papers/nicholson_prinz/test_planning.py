"""What Snakemake asks of a machine before any job runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from searchfit.papers.nicholson_prinz import gpu_memory

ROOT = Path(__file__).parents[3]


def snakemake(folder, *arguments, settings=""):
    """Run it in a Python that has no PyTorch."""
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config/study.yaml").write_text("simulation: {}")
    if settings is not None:
        (folder / "config/networks.yaml").write_text(settings)
    script = "import sys; sys.modules['torch'] = None; from snakemake.cli import main; main()"
    command = [sys.executable, "-c", script, "-s", ROOT / "Snakefile", "-c1", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Puts a stand-in on PATH that runs the given shell command, and notes that it was called."""

    def install(command):
        program = tmp_path / "nvidia-smi"
        program.write_text(f'#!/bin/sh\ntouch "$0.called"\n{command}\n')
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        gpu_memory._free_mb.cache_clear()

    yield install
    gpu_memory._free_mb.cache_clear()


def test_other_targets_need_no_pytorch_and_ask_for_no_gpu(tmp_path, nvidia_smi):
    nvidia_smi("echo 0, 16000")
    status, output = snakemake(tmp_path, "-n", "study")
    assert status == 0, output
    assert not (tmp_path / "nvidia-smi.called").exists()


def test_the_target_needs_no_file_and_says_how_to_get_pytorch(tmp_path):
    status, output = snakemake(tmp_path, "-n", "networks", settings=None)
    assert status == 1
    assert "need torch" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("command", "visible", "at_once"),
    [
        ("echo 0, 81000", None, 5),
        ("echo 0, 8000", None, 1),
        ("echo '0, [N/A]'", None, 1),
        ("echo 0, 81000; echo 1, 30000", None, 2),
        ("echo 0, 30000; echo 1, 81000", "1", 5),
        ("echo 0, 81000", "", None),
        ("echo No devices were found; exit 6", None, None),
    ],
)
def test_as_many_jobs_share_a_gpu_as_fit(nvidia_smi, monkeypatch, command, visible, at_once):
    nvidia_smi(command)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    share = gpu_memory.share("vgg16", "scratch")
    assert (gpu_memory.WHOLE_GPU // share if share else None) == at_once


def test_a_local_run_plans_with_each_jobs_share_of_the_gpu(tmp_path, nvidia_smi):
    nvidia_smi("echo 0, 16000")
    runs = [
        f"results/networks/displays/ten-types/{run}/replicate-1.json"
        for run in ("resnet18_transfer", "resnet18_scratch")
    ]
    settings = "training: {scratch: {batch_size: 128}}"
    _, plan = snakemake(tmp_path, "-n", *runs, "--quiet", "host", settings=settings)
    # The read-out, the features, and twice the measured batch from scratch.
    assert set(re.findall(r"gpu_percent=(\d+)", plan)) == {"0", "12", "44"}
    _, output = snakemake(tmp_path, "--touch", runs[1], "--quiet", "host")
    assert re.search(r"Provided resources: .*gpu_percent\D+100", output)
    _, plan = snakemake(tmp_path, "-n", *runs, "--quiet", "host", "--resources", "gpu_percent=1")
    assert set(re.findall(r"gpu_percent=(\d+)", plan)) == {"0", "1"}


@pytest.mark.parametrize(("device", "within_a_day"), [("cuda", True), ("cpu", False)])
def test_training_on_a_gpu_asks_for_less_than_a_day(tmp_path, device, within_a_day):
    run = "results/networks/displays/ten-types/cornet_z_scratch/replicate-1.json"
    _, plan = snakemake(tmp_path, "-n", run, "--quiet", "host", settings=f"device: {device}")
    (minutes,) = re.findall(r"runtime=(\d+)", plan)
    assert (int(minutes) < 24 * 60) == within_a_day


def test_a_project_pays_for_the_networks_only_if_it_has_their_file_or_names_them(tmp_path):
    status, output = snakemake(tmp_path, "--list-rules", settings=None)
    assert status == 0, output
    assert "fits_table" in output
    assert "display_run" not in output
    assert not list(tmp_path.rglob("*nicholson*"))
