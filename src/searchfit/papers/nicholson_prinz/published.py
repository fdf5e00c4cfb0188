"""Results of Nicholson & Prinz (2020), to set ours beside.

The paper shows them only as figures. These are means over its eight replicates, taken from the
authors' results at github.com/NickleDave/untangling-visual-search (commit 35892e8).
"""

import math

from searchfit.papers.nicholson_prinz.set_size.stimuli import SET_SIZES, STIMULI

TRAINING_DISPLAYS = 128_000
TEST_DISPLAYS = 6_400
TRAINING_PHOTOGRAPHS = 5_770
TEST_PHOTOGRAPHS = 2_884

# Over all ten types, at each set size.
_ACCURACY = {
    ("black", "alexnet", "transfer"): (0.960, 0.921, 0.854, 0.777),
    ("black", "vgg16", "transfer"): (0.995, 0.971, 0.898, 0.793),
    ("black", "cornet_z", "transfer"): (0.963, 0.934, 0.854, 0.746),
    ("black", "cornet_s", "transfer"): (0.896, 0.826, 0.745, 0.675),
    ("white", "alexnet", "transfer"): (0.965, 0.939, 0.910, 0.838),
    ("black", "alexnet", "scratch"): (0.942, 0.938, 0.939, 0.938),
    ("black", "vgg16", "scratch"): (0.966, 0.956, 0.950, 0.950),
    ("black", "cornet_z", "scratch"): (1.000, 1.000, 1.000, 0.999),
    ("black", "cornet_s", "scratch"): (1.000, 1.000, 1.000, 0.999),
    ("white", "alexnet", "scratch"): (0.858, 0.826, 0.807, 0.801),
}
# After transfer on black, for each type in the order of STIMULI.
_EFFECTS = {
    "alexnet": (0.015, 0.033, 0.083, 0.064, 0.229, 0.359, 0.341, 0.360, 0.245, 0.109),
    "vgg16": (0.094, 0.069, 0.063, 0.223, 0.265, 0.340, 0.344, 0.241, 0.136, 0.245),
    "cornet_z": (0.141, 0.158, 0.187, 0.184, 0.255, 0.302, 0.362, 0.252, 0.226, 0.105),
    "cornet_s": (0.259, 0.173, 0.316, 0.208, 0.265, 0.248, 0.322, 0.189, 0.216, 0.012),
}
# After transfer, with eight quantile bins.
_CORRELATIONS = {
    "alexnet": {"largest": -0.95, "random": -0.96, "multi": -0.94},
    "vgg16": {"largest": -0.94, "random": -0.97, "multi": -0.98},
    "cornet_z": {"largest": -0.93, "random": -0.95, "multi": -0.36},
    "cornet_s": {"largest": -0.94, "random": -0.97, "multi": -0.92},
}


def set_size_results(
    n_types: int, background: str, net: str, training: str, stimulus: str
) -> dict[str, float]:
    """NaN where nothing was published. Both our kinds of transfer get the paper's one."""
    case = background, net, training.removesuffix("_dense")
    accuracy, effect = (math.nan,) * len(SET_SIZES), math.nan
    if n_types == len(STIMULI) and case in _ACCURACY:
        if stimulus not in STIMULI:
            accuracy = _ACCURACY[case]
            effect = round(accuracy[0] - accuracy[-1], 3)
        elif background == "black" and training != "scratch":
            effect = _EFFECTS[net][list(STIMULI).index(stimulus)]
    names = [f"published_accuracy_{size}" for size in SET_SIZES]
    return dict(zip(names, accuracy, strict=True), published_effect=effect)


def correlation(binning: str, net: str, training: str, labels: str) -> float:
    if binning != "quantile8" or training == "scratch" or net not in _CORRELATIONS:
        return math.nan
    return _CORRELATIONS[net][labels]
