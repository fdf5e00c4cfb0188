"""The device and the precision that a job computes with."""

from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from searchfit.errors import InputError

Module = TypeVar("Module", bound=nn.Module)


class Hardware(NamedTuple):
    device: str = "cpu"
    precision: str = "float32"

    def place(self, module: Module) -> Module:
        # Convolutions run about twice as fast with the channels last in memory.
        return module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def send(self, tensor: Tensor) -> Tensor:
        """Copy to the device. From pinned memory that does not wait for the GPU's earlier work."""
        if tensor.device.type == self.device:
            return tensor
        return tensor.pin_memory().to(self.device, non_blocking=True)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.precision == "bfloat16")


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    """`auto` takes a GPU if there is one, and bfloat16 only where it is not emulated.

    On a GPU that has TF32, PyTorch uses it for `float32` convolutions. That is left as it is: it
    moves features by 0.3%, and training is two to five times as fast.
    """
    has_gpu = torch.cuda.is_available()
    if device == "cuda" and not has_gpu:
        raise InputError(
            f"`device` is cuda, but PyTorch {torch.__version__} finds no GPU. Set `device: auto`, "
            "or install the CUDA build with `SEARCHFIT_TORCH=cuda ./run networks`."
        )
    if device == "auto":
        device = "cuda" if has_gpu else "cpu"
    if device == "cuda":
        # Some of cuDNN's kernels add in an order that changes from run to run.
        torch.backends.cudnn.deterministic = True
    if precision == "auto":
        if device == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            # PyTorch can be told to use less than the processor has.
            allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"
            native = allowed and torch.cpu.get_capabilities().get("avx512_bf16", False)
        precision = "bfloat16" if native else "float32"
    return Hardware(device, precision)
