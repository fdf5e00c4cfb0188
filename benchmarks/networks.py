"""What the feature cache and the shared patches save, as ratios of CPU time in one run.

    python benchmarks/networks.py resources/networks/weights

The folder holds the weights that `./run networks` has downloaded.
"""

import io
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from searchfit.papers.nicholson_prinz.architectures import build, normalised_view
from searchfit.papers.nicholson_prinz.catalogue import find_weights
from searchfit.papers.nicholson_prinz.features import extract, load_features, save_features
from searchfit.papers.nicholson_prinz.hardware import Hardware, choose_hardware
from searchfit.papers.nicholson_prinz.set_size.experiment import display_features, examples, images
from searchfit.papers.nicholson_prinz.set_size.layouts import draw_layouts
from searchfit.papers.nicholson_prinz.patches import display_view
from searchfit.papers.nicholson_prinz.set_size.stimuli import STIMULI
from searchfit.papers.nicholson_prinz.training import Schedule, predict, train
from searchfit.papers.nicholson_prinz.weights import pretrained

REPLICATES = 8
# The authors' runs took 2 to 5 epochs. The laptop preset's take far more, and so gain more.
SCHEDULE = Schedule("sgd", 0.001, False, batch_size=16, check_every=5, patience=20, max_epochs=4)


def timed(work, *arguments):
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        result = work(*arguments)
    return time.process_time() - start, result


def replicates(layouts, inputs):
    """The test outputs of eight read-outs, which get their features from `inputs`."""
    training, validation, test = (
        examples(layouts, split, inputs) for split in ("train", "validation", "test")
    )
    outputs = []
    for replicate in range(REPLICATES):
        torch.manual_seed(replicate)
        readout = torch.nn.Linear(512, 2)
        train(readout, training, validation, SCHEDULE, replicate, Hardware())
        outputs.append(predict(readout, test, Hardware(), SCHEDULE.batch_size)[0])
    return torch.stack(outputs)


def feature_cache(network, hardware):
    layouts = draw_layouts(["RVvGV"], {"train": 10, "validation": 1, "test": 1}, seed=0)

    def features(shown):
        return display_features("resnet18", network, shown, "black", hardware)

    def cached():
        with TemporaryDirectory() as folder:
            save_features(features(layouts), hardware, Path(folder, "features"))
            stored = load_features([Path(folder, "features")], "last")
        return replicates(layouts, lambda rows: stored[rows].float())

    def every_step():
        return replicates(
            layouts, lambda rows: features([layouts[i] for i in rows])["last"].float()
        )

    timed(cached)  # PyTorch imports and compiles on first use.
    (fast, ours), (slow, theirs) = timed(cached), timed(every_step)
    print(
        f"{REPLICATES} replicates, ResNet-18, {len(layouts)} displays, {SCHEDULE.max_epochs} "
        f"epochs: cached {fast:.1f} s, trunk at every step {slow:.1f} s, {slow / fast:.0f}x. "
        f"Outputs differ by {(ours - theirs).abs().max():.1g}."
    )


def shared_patches(vgg16, hardware):
    shown = images("vgg16", draw_layouts(["RVvRHGV"], {"test": 16}, seed=0), "black", hardware)
    mixed = images("cornet_z", draw_layouts(STIMULI, {"test": 1}, seed=0), "black", hardware)
    mixed = mixed[torch.randperm(len(mixed), generator=torch.manual_seed(0))[:32]]
    cornet = hardware.place(build("cornet_z", 2))

    def features(view):
        vgg16.view, at_once = view, 64 if view is display_view else 4
        extract(vgg16, shown.__getitem__, len(shown), hardware, at_once)

    def steps(view):
        cornet.view = view
        for _ in range(4):
            with hardware.autocast():
                cornet(mixed).float().sum().backward()

    for name, work in {"VGG16 features": features, "CORnet-Z training": steps}.items():
        plain, shared = (timed(work, view)[0] for view in (normalised_view, display_view))
        print(f"{name}: shared patches {shared:.1f} s, plain {plain:.1f} s, {plain / shared:.1f}x.")


if __name__ == "__main__":
    torch.set_num_threads(1)
    folder, cpu = Path(sys.argv[1]), choose_hardware("cpu")
    print(f"One thread, {cpu.precision}")
    feature_cache(pretrained("resnet18", find_weights("resnet18", folder)), cpu)
    shared_patches(pretrained("vgg16", find_weights("vgg16", folder)), cpu)
