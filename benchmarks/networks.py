"""CPU time of each kind of job in `./run networks`, on slices of its work, beside commit 7fb089a.

    python benchmarks/networks.py WEIGHTS --against PYTHON [--avx2] [--cache]

WEIGHTS is the folder that `./run networks` has filled, resources/networks/weights. PYTHON is that
of an environment with commit 7fb089a. `--avx2` holds both to a processor without AVX-512 or
bfloat16. `--cache` measures what storing the features saves, in this version alone.
"""

import argparse
import io
import os
import subprocess
import sys
import time
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch

AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
}
# Each slice's size, and that of the laptop preset. From scratch it stops after 450 to 750 steps.
SIZES = {
    "VGG16 on displays": (256, 10_400),
    "ResNet-18 on displays": (256, 10_400),
    "ResNet-18 on Gabors": (192, 16_800),
    "CORnet-Z, steps": (12, 600),
    "Read-outs, steps": (2_000, 160_000),
}
PACKAGE = "networks" if find_spec("searchfit.networks") else "papers.nicholson_prinz"
bridge, experiment, features, hardware, layouts, runs, stimuli, training, weights = (
    import_module(f"searchfit.{PACKAGE}.{name}")
    for name in (
        *("bridge.features", "set_size.experiment", "features", "hardware", "set_size.layouts"),
        *("runs", "set_size.stimuli", "training", "weights"),
    )
)


def timed(work, *arguments):
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        result = work(*arguments)
    return time.process_time() - start, result


def slices(folder, cpu, scratch):
    """The work of each kind of job, as a function that returns numbers to compare."""
    vgg16, resnet18 = (
        weights.pretrained(name, folder / f"{name}.safetensors") for name in ("vgg16", "resnet18")
    )
    shown = layouts.draw_layouts(["RVvRHGV"], {"test": 32}, 0)
    rng = np.random.default_rng(0)
    filled = rng.random((192, 6)).argsort() < rng.choice([2, 3, 4, 6], (192, 1))
    gabors = pd.DataFrame(np.where(filled, rng.uniform(-90, 90, filled.shape), np.nan))
    gabors.columns = [f"stim_{slot + 1}_deg" for slot in gabors]
    mixed = layouts.draw_layouts(stimuli.STIMULI, {"train": 10, "validation": 1, "test": 1}, 0)
    stored = torch.from_numpy(rng.random((len(mixed), 4096))).half()
    features.save_features({"last": stored}, cpu, scratch / "features")

    def seen(name, network):
        return experiment.display_features(name, network, shown, "black", cpu)["last"]

    def trained(name, regime, batch_size, steps, shown, files=()):
        epochs = steps / (sum(each.split == "train" for each in shown) // batch_size)
        schedule = training.Schedule("adam", 0.0005, True, batch_size, 200, 50, epochs)
        run = runs.Run(name, regime, 1, 0, schedule, cpu, files)
        history = experiment.train_on_displays(run, shown, "black", True)["history"]
        return torch.tensor([check["validation_loss"] for check in history])

    # A whole run tests one display for every four that it trains on.
    few = [each for at, each in enumerate(mixed) if each.split == "train" or at % 120 < 8]
    return [
        lambda: seen("vgg16", vgg16),
        lambda: seen("resnet18", resnet18),
        lambda: bridge.gabor_features(resnet18, gabors, cpu)["sampled"],
        lambda: trained("cornet_z", "scratch", 32, 12, few),
        lambda: trained("vgg16", "transfer", 64, 2_000, mixed, [scratch / "features"]),
    ]


def measure(folder, precision, record):
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # Its first use imports for a second.
    cpu = hardware.choose_hardware("cpu", precision)
    torch.save([timed(work) for work in slices(folder, cpu, record.parent)], record)


def compare(folder, other_python, avx2):
    # Commit 7fb089a asks the processor, and not PyTorch, whether there is bfloat16.
    precision = "float32" if avx2 else "auto"
    environment = os.environ | (AVX2 if avx2 else {})
    others = {name: value for name, value in environment.items() if name != "PYTHONPATH"}
    measured = []
    with TemporaryDirectory() as scratch:
        record = Path(scratch, "record")
        for python, own in ((other_python, others), (sys.executable, environment)):
            command = [python, "-P", __file__, folder, "--record", record, "--precision", precision]
            subprocess.run(command, env=own, check=True)
            measured.append(torch.load(record))
    rows = {}
    for (name, (part, whole)), (old_s, old), (new_s, new) in zip(
        SIZES.items(), *measured, strict=True
    ):
        gap = float((new.float() - old.float()).norm() / old.float().norm())
        rows[name] = {"7fb089a, s": old_s * whole / part, "now, s": new_s * whole / part}
        print(f"{name}: results differ by {gap:.1g} of their size")
    table = pd.DataFrame(rows).T
    table.loc["All"] = table.sum()
    print("\nScaled to a whole run, without the start of each job:")
    print(table.assign(gain=table["7fb089a, s"] / table["now, s"]).round(1))


def feature_cache(folder):
    """Eight replicates of four epochs, as the authors' were. The laptop preset's gain far more."""
    network = weights.pretrained("resnet18", folder / "resnet18.safetensors")
    shown = layouts.draw_layouts(["RVvGV"], {"train": 10, "validation": 1}, 0)
    schedule = training.Schedule("sgd", 0.001, False, 16, check_every=5, patience=20, max_epochs=4)
    cpu = hardware.choose_hardware("cpu")

    def seen(rows):
        own = [shown[row] for row in rows]
        return experiment.display_features("resnet18", network, own, "black", cpu)["last"].float()

    def replicates(cached):
        inputs = seen(range(len(shown))).__getitem__ if cached else seen
        data = [experiment.examples(shown, split, inputs) for split in ("train", "validation")]
        for seed in range(8):
            training.train(torch.nn.Linear(512, 2), *data, schedule, seed, hardware.Hardware())

    timed(replicates, True)  # PyTorch imports and compiles on first use.
    fast, slow = (timed(replicates, cached)[0] for cached in (True, False))
    print(f"Stored features {fast:.1f} s, the trunk at every step {slow:.1f} s: {slow / fast:.0f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--against")
    parser.add_argument("--avx2", action="store_true")
    parser.add_argument("--cache", action="store_true")
    parser.add_argument("--record", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--precision", help=argparse.SUPPRESS)
    given = parser.parse_args()
    torch.set_num_threads(1)
    if given.record:
        measure(given.weights, given.precision, given.record)
    if given.against:
        compare(given.weights, given.against, given.avx2)
    if given.cache:
        feature_cache(given.weights)
