"""Teaching a network to say whether a search display holds a target."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from searchfit.papers.nicholson_prinz.architectures import IMAGENET_MEAN, Network
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS
from searchfit.papers.nicholson_prinz.features import extract, load_features
from searchfit.papers.nicholson_prinz.hardware import Hardware
from searchfit.papers.nicholson_prinz.patches import display_view
from searchfit.papers.nicholson_prinz.runs import Run
from searchfit.papers.nicholson_prinz.set_size.drawing import draw
from searchfit.papers.nicholson_prinz.set_size.gpu_drawing import draw_on
from searchfit.papers.nicholson_prinz.set_size.layouts import SPLITS, Layout
from searchfit.papers.nicholson_prinz.set_size.stimuli import COLOURS
from searchfit.papers.nicholson_prinz.training import Examples, Rows


def display_features(
    name: str, network: Network, layouts: Sequence[Layout], background: str, hardware: Hardware
) -> dict[str, Tensor]:
    network.view = display_view
    # Displays of one jitter have most patches in common, so they go in one batch.
    order = np.lexsort(np.transpose([(layout.dy, layout.dx) for layout in layouts]))
    ordered = [layouts[row] for row in order.tolist()]
    features = extract(
        network,
        lambda rows: images(name, ordered[rows], background, hardware),
        len(order),
        hardware,
    )
    return {layer: rows[order.argsort()] for layer, rows in features.items()}


def train_on_displays(
    run: Run, layouts: Sequence[Layout], background: str, centred: bool = False
) -> dict[str, Any]:
    """The run's record, with its answer to each test display. Features have a row per layout."""
    stored = load_features(run.features, run.layer) if run.features else None

    def inputs(rows: Rows) -> Tensor:
        if stored is None:
            return images(run.network, [layouts[row] for row in rows], background, run.hardware)
        return stored.index_select(0, torch.from_numpy(rows)).float()

    train, validation, test = (examples(layouts, split, inputs) for split in reversed(SPLITS))
    zero = tuple(value / 255 for value in COLOURS[background]) if centred else IMAGENET_MEAN
    outputs, record = run.fit(train, validation, test, 2, partial(display_view, zero=zero))
    return {**record, "answers": outputs.argmax(1).tolist()}


def images(network: str, layouts: Sequence[Layout], background: str, hardware: Hardware) -> Tensor:
    window = NETWORKS[network].window
    if hardware.device == "cuda":
        return draw_on(hardware, layouts, window, background)
    return torch.from_numpy(draw(layouts, window, background))


def examples(layouts: Sequence[Layout], split: str, inputs: Callable[[Rows], Tensor]) -> Examples:
    own = np.flatnonzero([layout.split == split for layout in layouts])
    labels = torch.tensor([layouts[row].target_present for row in own.tolist()])
    return Examples(len(own), lambda rows, _: ((inputs(own[rows]),), labels[rows]))
