"""What a frozen network makes of images: computed once, stored, and shared by all replicates."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from searchfit.errors import InputError
from searchfit.files import replacing
from searchfit.papers.nicholson_prinz.architectures import Network
from searchfit.papers.nicholson_prinz.counting import counting
from searchfit.papers.nicholson_prinz.hardware import Hardware

_ROWS_AT_ONCE = 512


@torch.no_grad()
def extract(
    network: Network,
    images: Callable[[slice], Tensor],
    count: int,
    hardware: Hardware,
    batch_size: int = 64,
    sample: Callable[[Tensor], Tensor] | None = None,
) -> dict[str, Tensor]:
    """The features of `count` images, in 16 bits.

    `last` is the input of the output layer. Where hidden dense layers come before that, `pooled`
    is their input. `sampled` is what `sample` takes from the last convolutional map.
    """
    network = hardware.place(network).eval()
    pooled, sampled = [], []
    with hardware.autocast():
        for start in counting(range(0, count, batch_size), "images"):
            pixels = hardware.send(images(slice(start, start + batch_size)))
            maps = network.view(network.trunk, pixels).float()
            pooled.append(network.pool(maps).half().cpu())
            if sample:
                sampled.append(sample(maps).half().cpu())
    features = {"last": torch.cat(pooled)}
    if len(network.hidden):
        parts = features["last"].split(_ROWS_AT_ONCE)
        last = [network.hidden(part.to(hardware.device).float()).half().cpu() for part in parts]
        features = {"pooled": features["last"], "last": torch.cat(last)}
    return features | ({"sampled": torch.cat(sampled)} if sample else {})


def save_features(features: dict[str, Tensor], hardware: Hardware, path: Path) -> None:
    with replacing(path) as draft:
        tensors = {name: tensor.contiguous() for name, tensor in features.items()}
        save_file(tensors, draft, {"precision": hardware.precision})


def load_features(paths: Iterable[Path], layer: str) -> Tensor:
    """One layer's rows from several files, in their order."""
    return torch.cat([safe_open(path, "pt").get_tensor(layer) for path in paths])


def stored_precision(paths: Sequence[Path]) -> str:
    """The precision that made these features. A read-out would learn a difference between them."""
    precisions = {safe_open(path, "pt").metadata()["precision"] for path in paths}
    if len(precisions) > 1:
        raise InputError(
            f"The features in {paths[0].parent} were computed on different machines, some in "
            "bfloat16 and some in float32. Set `precision` to one of the two."
        )
    return precisions.pop()
