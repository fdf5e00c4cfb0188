"""What a frozen network makes of Gabor displays, as a whole and at each slot."""

import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import grid_sample

from searchfit.geometry import slot_columns
from searchfit.papers.nicholson_prinz.architectures import Network
from searchfit.papers.nicholson_prinz.bridge.drawing import WINDOW, draw_gabors, slot_centres
from searchfit.papers.nicholson_prinz.features import extract
from searchfit.papers.nicholson_prinz.hardware import Hardware
from searchfit.papers.nicholson_prinz.patches import display_view


def gabor_features(
    network: Network, displays: pd.DataFrame, hardware: Hardware
) -> dict[str, Tensor]:
    """`last`, as for any image, and `sampled`: the last convolutional map at each slot."""
    orientations = displays[slot_columns(displays)].to_numpy(dtype=float)
    centres = torch.from_numpy(slot_centres(orientations.shape[1]))
    grid = (2 * centres / WINDOW - 1).to(hardware.device)

    def at_slots(maps: Tensor) -> Tensor:
        places = grid.expand(len(maps), 1, -1, -1)
        return grid_sample(maps, places, padding_mode="border", align_corners=False)[:, :, 0].mT

    network.view = display_view
    features = extract(
        network,
        lambda rows: torch.from_numpy(draw_gabors(orientations[rows])),
        len(displays),
        hardware,
        sample=at_slots,
    )
    return {layer: features[layer] for layer in ("last", "sampled")}
