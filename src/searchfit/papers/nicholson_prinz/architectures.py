"""The five networks, with their publishers' layer names and initialisation."""

from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, relu

Colour = tuple[float, ...]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_SD = (0.229, 0.224, 0.225)

View = Callable[[nn.Module, Tensor], Tensor]
"""Shows a trunk images × rows × columns × RGB bytes, and returns its last map."""


def normalise(pixels: Tensor, zero: Colour) -> Tensor:
    mean, sd = _mean_and_sd(zero, pixels.device)
    return (pixels / 255 - mean) / sd


@cache  # Making a tensor on a GPU waits for all the work that is queued there.
def _mean_and_sd(zero: Colour, device: torch.device) -> Tensor:
    return torch.tensor([zero, _IMAGENET_SD], device=device)


def normalised_view(trunk: nn.Module, pixels: Tensor, zero: Colour = IMAGENET_MEAN) -> Tensor:
    return trunk(normalise(pixels, zero).movedim(-1, 1))


class Network(nn.Module):
    """Convolutions, average pooling to `side` × `side`, any hidden dense layers, and an output."""

    def __init__(self, trunk: nn.Module, side: int, hidden: nn.Sequential, output: nn.Linear):
        super().__init__()
        self.trunk = trunk
        self.pool = nn.Sequential(nn.AdaptiveAvgPool2d(side), nn.Flatten())
        self.hidden = hidden
        self.output = output
        self.view: View = normalised_view

    def forward(self, pixels: Tensor) -> Tensor:
        return self.output(self.hidden(self.pool(self.view(self.trunk, pixels))))


def build(name: str, n_outputs: int) -> Network:
    """The network with random weights."""
    return _BUILDERS[name](n_outputs)


def _alexnet(n_outputs: int) -> Network:
    trunk = nn.Sequential()
    trunk.extend([nn.Conv2d(3, 64, 11, 4, 2), _relu(), nn.MaxPool2d(3, 2)])
    trunk.extend([nn.Conv2d(64, 192, 5, 1, 2), _relu(), nn.MaxPool2d(3, 2)])
    for inputs, width in pairwise((192, 384, 256, 256)):
        trunk.extend([nn.Conv2d(inputs, width, 3, 1, 1), _relu()])
    trunk.append(nn.MaxPool2d(3, 2))
    hidden = nn.Sequential()
    for inputs in (256 * 6 * 6, 4096):
        hidden.extend([nn.Dropout(), nn.Linear(inputs, 4096), _relu()])
    return Network(trunk, 6, hidden, nn.Linear(4096, n_outputs))


def _vgg16(n_outputs: int) -> Network:
    trunk, inputs = nn.Sequential(), 3
    for width, depth in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
        for _ in range(depth):
            trunk.extend([nn.Conv2d(inputs, width, 3, 1, 1), _relu()])
            inputs = width
        trunk.append(nn.MaxPool2d(2))
    hidden = nn.Sequential()
    for inputs in (512 * 7 * 7, 4096):
        hidden.extend([nn.Linear(inputs, 4096), _relu(), nn.Dropout()])
    network = Network(trunk, 7, hidden, nn.Linear(4096, n_outputs))
    _initialise(network, nn.Conv2d, _he_normal)
    _initialise(network, nn.Linear, lambda weight: nn.init.normal_(weight, std=0.01))
    return network


def _cornet_z(n_outputs: int) -> Network:
    def area(conv: nn.Conv2d) -> nn.Sequential:
        return _named(conv=conv, relu=_relu(), pool=nn.MaxPool2d(3, 2, 1))

    trunk = _named(
        V1=area(nn.Conv2d(3, 64, 7, 2, 3)),
        V2=area(nn.Conv2d(64, 128, 3, 1, 1)),
        V4=area(nn.Conv2d(128, 256, 3, 1, 1)),
        IT=area(nn.Conv2d(256, 512, 3, 1, 1)),
    )
    network = Network(trunk, 1, nn.Sequential(), nn.Linear(512, n_outputs))
    for kind in (nn.Conv2d, nn.Linear):
        _initialise(network, kind, nn.init.xavier_uniform_)
    return network


class _RecurrentArea(nn.Module):
    """An area of CORnet-S. Its passes share the convolutions, but not the batch norms."""

    def __init__(self, inputs: int, width: int, passes: int):
        super().__init__()
        self.passes = passes
        self.conv_input = _conv(inputs, width, 1)
        self.skip = _conv(width, width, 1, 2)
        self.norm_skip = nn.BatchNorm2d(width)
        self.conv1 = _conv(width, 4 * width, 1)
        self.conv2 = _conv(4 * width, 4 * width, 3)
        self.conv3 = _conv(4 * width, width, 1)
        for turn in range(passes):
            for layer, channels in enumerate((4 * width, 4 * width, width), start=1):
                self.add_module(f"norm{layer}_{turn}", nn.BatchNorm2d(channels))

    def forward(self, x: Tensor) -> Tensor:
        x = self.conv_input(x)
        for turn in range(self.passes):
            norm1, norm2, norm3 = (self.get_submodule(f"norm{n}_{turn}") for n in (1, 2, 3))
            shortcut = x if turn else self.norm_skip(self.skip(x))
            x = relu(norm1(self.conv1(x)))
            stride = (1, 1) if turn else (2, 2)
            x = relu(norm2(conv2d(x, self.conv2.weight, None, stride, self.conv2.padding)))
            x = relu(norm3(self.conv3(x)) + shortcut)
        return x


def _cornet_s(n_outputs: int) -> Network:
    trunk = _named(
        V1=_named(
            conv1=_conv(3, 64, 7, 2),
            norm1=nn.BatchNorm2d(64),
            relu1=_relu(),
            pool=nn.MaxPool2d(3, 2, 1),
            conv2=_conv(64, 64, 3),
            norm2=nn.BatchNorm2d(64),
            relu2=_relu(),
        ),
        V2=_RecurrentArea(64, 128, 2),
        V4=_RecurrentArea(128, 256, 4),
        IT=_RecurrentArea(256, 512, 2),
    )
    _initialise(trunk, nn.Conv2d, _he_normal)
    return Network(trunk, 1, nn.Sequential(), nn.Linear(512, n_outputs))


class _ResidualBlock(nn.Module):
    def __init__(self, inputs: int, width: int):
        super().__init__()
        stride = width // inputs
        self.conv1, self.bn1 = _conv(inputs, width, 3, stride), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = _conv(width, width, 3), nn.BatchNorm2d(width)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([_conv(inputs, width, 1, stride), nn.BatchNorm2d(width)])

    def forward(self, x: Tensor) -> Tensor:
        residual = self.bn2(self.conv2(relu(self.bn1(self.conv1(x)), inplace=True)))
        return relu(residual + self.downsample(x), inplace=True)


def _resnet18(n_outputs: int) -> Network:
    trunk = _named(
        conv1=_conv(3, 64, 7, 2), bn1=nn.BatchNorm2d(64), relu=_relu(), pool=nn.MaxPool2d(3, 2, 1)
    )
    for number, (inputs, width) in enumerate(((64, 64), (64, 128), (128, 256), (256, 512)), 1):
        blocks = nn.Sequential(_ResidualBlock(inputs, width), _ResidualBlock(width, width))
        trunk.add_module(f"layer{number}", blocks)
    _initialise(trunk, nn.Conv2d, _he_normal)
    return Network(trunk, 1, nn.Sequential(), nn.Linear(512, n_outputs))


def _named(**layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))


def _relu() -> nn.ReLU:
    return nn.ReLU(inplace=True)


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)


def _he_normal(weight: Tensor) -> Tensor:
    return nn.init.kaiming_normal_(weight, mode="fan_out", nonlinearity="relu")


def _initialise(
    module: nn.Module, kind: type[nn.Conv2d | nn.Linear], draw: Callable[[Tensor], Tensor]
) -> None:
    for layer in module.modules():
        # Drawing on the meta device, where weights are about to be loaded, costs a slow import.
        if isinstance(layer, kind) and not layer.weight.is_meta:
            draw(layer.weight)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


_BUILDERS = {
    "alexnet": _alexnet,
    "vgg16": _vgg16,
    "cornet_z": _cornet_z,
    "cornet_s": _cornet_s,
    "resnet18": _resnet18,
}
