"""Running a trunk on search displays with each distinct patch computed once.

A display is mostly background, and its few shapes recur. Wherever two windows of a layer hold the
same input they give the same output, so a map is kept as a table of distinct vectors and an image
of row numbers. Outputs and gradients are those of the plain trunk, up to rounding.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import embedding_bag, linear, pad

from searchfit.papers.nicholson_prinz.architectures import (
    IMAGENET_MEAN,
    Colour,
    normalise,
    normalised_view,
)

Codes = NDArray[np.int64]

# Windows and output channels are taken in pieces that stay in the processor's cache.
_WINDOWS_AT_ONCE = 1024
_CHANNELS_AT_ONCE, _CHANNELS_IN_TRAINING = 16, 128
_ROUND_TO = 256
# Skipping zeros does about half as many multiplications a second as a plain product of matrices.
_MOST_FILLED = 0.6
# That is with the kernels that PyTorch has for x86. Elsewhere the plain product is the safer way.
_SKIPS_QUICKLY = torch.backends.cpu.get_cpu_capability().startswith("AVX")


def display_view(trunk: nn.Module, pixels: Tensor, zero: Colour = IMAGENET_MEAN) -> Tensor:
    """What `normalised_view` gives. A GPU takes the plain way, as do batch norms that learn."""
    learns_norms = trunk.training and any(isinstance(m, nn.BatchNorm2d) for m in trunk.modules())
    if learns_norms or pixels.device.type != "cpu":
        return normalised_view(trunk, pixels, zero)
    colours = pixels.numpy()
    codes, example = _distinct(np.moveaxis(colours, -1, 0), 256)
    maps = trunk(_Patches(codes, normalise(torch.from_numpy(colours[example]), zero)))
    return maps.rows(maps.codes).movedim(-1, 1)


@dataclass
class _Patches:
    """A batch of maps, which the networks' layers take in place of a tensor."""

    codes: Codes
    """Images × rows × columns of row numbers."""
    table: Tensor
    """Distinct vectors × channels."""

    @classmethod
    def __torch_function__(cls, function: Callable, _: Any, args: Any, kwargs: Any = None) -> Self:
        maps, *others = args
        if function in _ON_WINDOWS:
            return cls(*_ON_WINDOWS[function](maps, *others, **kwargs or {}))
        if function in _ON_VECTORS:
            return cls(maps.codes, function(maps.table, *others, **kwargs or {}))
        return NotImplemented

    def __add__(self, other: Self) -> Self:
        most = max(len(self.table), len(other.table))
        codes, example = _distinct([self.codes, other.codes], most)
        return type(self)(codes, self.rows(self.codes[example]) + other.rows(other.codes[example]))

    def dim(self) -> int:
        """Batch norms ask."""
        return self.codes.ndim + 1

    def rows(self, codes: Codes) -> Tensor:
        return functional.embedding(torch.from_numpy(codes), _summable(self.table))

    def windows(self, size: int, stride: int, margin: int) -> tuple[Codes, Tensor, Tensor]:
        """A code for each window, the codes within each such window, and their padded table."""
        blank = len(self.table)
        padded = np.pad(self.codes, ((0, 0), (margin,) * 2, (margin,) * 2), constant_values=blank)
        last = padded.shape[-1] - size + 1
        shifts = [slice(start, start + last, stride) for start in range(size)]
        strips, example = _distinct((padded[:, :, shift] for shift in shifts), blank + 1)
        codes, example = _distinct((strips[:, shift] for shift in shifts), len(example[0]))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (1, 2))
        members = torch.from_numpy(windows[:, ::stride, ::stride][example]).flatten(1)
        # PyTorch compiles and keeps a kernel for every shape that it meets, so they must be few.
        members = pad(members, (0, 0, 0, -len(members) % _ROUND_TO))
        # Padding is a row of zeros. That serves pooling too, which always follows a ReLU.
        table = pad(_summable(self.table), (0, 0, 0, _ROUND_TO - blank % _ROUND_TO))
        return codes, members, table


def _convolve(
    maps: _Patches, weight: Tensor, bias: Tensor | None, stride: Any, padding: Any, *_: Any
) -> tuple[Codes, Tensor]:
    codes, members, table = maps.windows(weight.shape[-1], stride[0], padding[0])
    weight = weight.movedim(1, -1)
    if stride[0] > 1:
        pieces = _filled(table, members)
        return codes, torch.cat([linear(w.flatten(1), weight.flatten(1), bias) for w in pieces])
    # Here there are fewer vectors than windows. So each vector is multiplied by the weights of
    # every place in a window, and a window adds up the products that belong to it.
    places, times = members.shape[1], _multiplier(table)
    terms = members * places + torch.arange(places)
    sums = []
    for part in weight.split(_CHANNELS_IN_TRAINING if table.requires_grad else _CHANNELS_AT_ONCE):
        products = times(part.flatten(1, 2).transpose(0, 2).flatten(1))
        sums.append(embedding_bag(terms, _summable(products.view(-1, len(part))), mode="sum"))
    outputs = torch.cat(sums, 1)
    return codes, outputs if bias is None else outputs.add_(bias)


def _multiplier(table: Tensor) -> Callable[[Tensor], Tensor]:
    """Multiplies the table by a matrix. After a trained ReLU most of it is zeros, to be skipped."""
    if table.requires_grad or table.dtype != torch.float32 or not _SKIPS_QUICKLY:
        return table.matmul
    places = np.flatnonzero(table.numpy() != 0)
    if len(places) > _MOST_FILLED * table.numel():
        return table.matmul
    width, values = table.shape[1], table.flatten()[places]
    columns = torch.from_numpy(places % width).int()
    starts = torch.from_numpy(places.searchsorted(np.arange(len(table)) * width)).int()
    return lambda matrix: embedding_bag(
        columns, matrix.contiguous(), starts, mode="sum", per_sample_weights=values
    )


def _pool(maps: _Patches, size: int, stride: int, padding: int, **_: Any) -> tuple[Codes, Tensor]:
    codes, members, table = maps.windows(size, stride, padding)
    # Several times as fast as windows.max(1).
    largest = [
        torch.max_pool2d(windows.unsqueeze(1).movedim(-1, 1), (1, size**2)).flatten(1)
        for windows in _filled(table, members)
    ]
    return codes, torch.cat(largest)


def _filled(table: Tensor, members: Tensor) -> Iterator[Tensor]:
    """Windows × places × channels, in pieces. With gradients they must all be kept anyway."""
    for piece in members.split(len(members) if torch.is_grad_enabled() else _WINDOWS_AT_ONCE):
        yield table.index_select(0, piece.flatten()).view(*piece.shape, -1)


def _distinct(digits: Iterable[NDArray], base: int) -> tuple[Codes, tuple[NDArray[np.intp], ...]]:
    """Number the distinct combinations of the digit arrays, and find one place of each."""
    first, *others = digits
    number, limit = first.astype(np.int64), base
    for digit in others:
        if limit * base >= 2**63:
            codes, found = pd.factorize(number.ravel(), size_hint=1024)
            number, limit = codes.reshape(first.shape), len(found)
        number *= base
        number += digit
        limit *= base
    codes, found = pd.factorize(number.ravel(), size_hint=1024)
    place = np.empty(len(found), np.intp)
    place[codes] = np.arange(len(codes))
    return codes.reshape(first.shape), np.unravel_index(place, first.shape)


def _summable(table: Tensor) -> Tensor:
    """A row's gradient is a sum over thousands of windows, which bfloat16 cannot hold."""
    return table.float() if table.requires_grad else table


_ON_WINDOWS: dict[Callable, Callable] = {functional.conv2d: _convolve, functional.max_pool2d: _pool}
_ON_VECTORS = (functional.relu, functional.batch_norm)
