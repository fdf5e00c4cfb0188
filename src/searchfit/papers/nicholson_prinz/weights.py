"""Loading pretrained weights. Only tensors are read, so a file cannot run code."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from searchfit.errors import InputError
from searchfit.papers.nicholson_prinz.architectures import Network, build
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS

IMAGENET_CLASSES = 1000

# The publishers' prefixes and ours. The first that matches applies.
_CORNET = {"decoder.linear.": "output.", "": "trunk."}
_TORCHVISION = {"features.": "trunk.", "classifier.6.": "output.", "classifier.": "hidden."}
_TIMM_VGG = {"pre_logits.fc1.": "hidden.0.", "pre_logits.fc2.": "hidden.3.", "head.fc.": "output."}
_PREFIXES = {
    "alexnet": _TORCHVISION,
    "vgg16": _TORCHVISION | _TIMM_VGG,
    "cornet_z": _CORNET,
    "cornet_s": _CORNET,
    "resnet18": {"fc.": "output.", "": "trunk."},
}


def pretrained(name: str, path: Path) -> Network:
    """The ImageNet classifier in `path`. Every one of its tensors must be there."""
    remedy = f"Replace it with a fresh copy of {NETWORKS[name].address}"
    tensors, prefixes = {}, _PREFIXES[name]
    for key, tensor in _read(path, remedy).items():
        key = key.removeprefix("module.")
        prefix = next(filter(key.startswith, prefixes), "")
        ours = prefixes.get(prefix, "") + key.removeprefix(prefix)
        # timm keeps dense layers as convolutions.
        dense = ours.startswith("hidden.") and tensor.ndim == 4
        tensors[ours] = tensor.flatten(1) if dense else tensor
    with torch.device("meta"):
        network = build(name, IMAGENET_CLASSES)
    try:
        network.load_state_dict(tensors, assign=True)
    except RuntimeError as error:
        first = str(error).splitlines()[1].strip()[:160]
        raise InputError(
            f"{path} does not hold the weights of {NETWORKS[name].title} ({first}). {remedy}"
        ) from error
    return network.float().eval()


def _read(path: Path, remedy: str) -> dict[str, Tensor]:
    if not path.is_file():
        raise InputError(f"{path} does not exist. {remedy}")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        content = torch.load(path, map_location="cpu", weights_only=True)
        return {key: value.detach() for key, value in content.get("state_dict", content).items()}
    except Exception as error:  # Damage surfaces as errors of many unrelated types.
        raise InputError(
            f"{path} is damaged, or holds more than plain weights and so is not safe to load "
            f"({type(error).__name__}). {remedy}"
        ) from error
