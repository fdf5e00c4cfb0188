"""One training loop for every experiment, with early stopping and exact resumption."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from searchfit.errors import InputError
from searchfit.files import replacing
from searchfit.papers.nicholson_prinz.counting import counting
from searchfit.papers.nicholson_prinz.hardware import Hardware

Rows = NDArray[np.intp]
Batch = tuple[tuple[Tensor, ...], Tensor]
"""A model's arguments, and the labels: a class for each row, or a row of 0s and 1s."""

MOMENTUM = 0.9
_WARM_UP_SHARE = 0.05


class Examples(NamedTuple):
    size: int
    batch: Callable[[Rows, np.random.Generator], Batch]


class Schedule(NamedTuple):
    """The training settings of docs/networks.md, for one network."""

    optimizer: str
    learning_rate: float
    decay: bool
    batch_size: int
    check_every: int
    patience: int
    max_epochs: float


class Checkpoint(NamedTuple):
    path: Path
    key: str
    """Names all that the run depends on. A file with another key is not resumed."""
    every_s: float = 120


@dataclass
class Progress:
    step: int = 0
    best_step: int = 0
    best_score: float = -math.inf
    converged: bool = False
    """Whether patience ran out, or the score became perfect, before the epochs did."""
    history: list[dict[str, float]] = field(default_factory=list)


def train(
    model: nn.Module,
    training: Examples,
    validation: Examples,
    schedule: Schedule,
    seed: int,
    hardware: Hardware,
    checkpoint: Checkpoint | None = None,
) -> Progress:
    """Train `model`, and leave it with the weights that did best on `validation`.

    Every random number follows from the seed and the step, so a resumed run ends as an unbroken
    one does.
    """
    optimizer = _optimizer(hardware.place(model), schedule)
    progress, best = Progress(), _copy(model.state_dict())
    if checkpoint and (saved := _resumable(checkpoint)):
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        progress, best = Progress(**saved["progress"]), saved["best"]
        print(f"Resuming after step {progress.step}")
        del saved

    size = min(schedule.batch_size, training.size)
    steps_per_epoch = training.size // size
    last_step = math.ceil(schedule.max_epochs * steps_per_epoch)
    saved_at, order = time.monotonic(), None
    losses: list[Tensor] = []
    for step in counting(range(progress.step, last_step), "steps at most"):
        if progress.converged:
            break
        epoch, place = divmod(step, steps_per_epoch)
        if order is None or place == 0:
            order = np.random.default_rng([seed, 0, epoch]).permutation(training.size)
        rng = np.random.default_rng([seed, 1, step])
        _seed_dropout(int(rng.integers(2**63)), hardware)
        optimizer.param_groups[0]["lr"] = _rate(schedule, step, last_step)
        inputs, labels = training.batch(order[place * size : (place + 1) * size], rng)
        if not losses:
            model.train()
        loss = _loss(_outputs(model, inputs, hardware), hardware.send(labels))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        # Reading the loss here would leave a GPU idle while the next batch is made.
        losses.append(loss.detach())
        progress.step += 1
        if progress.step % schedule.check_every and progress.step < last_step:
            continue

        outputs, labels = predict(model, validation, hardware, size)
        if _check(progress, float(np.mean(torch.stack(losses).tolist())), outputs, labels):
            best = _copy(model.state_dict())
        waited = (progress.step - progress.best_step) // schedule.check_every
        # Nothing can beat a perfect score, so going on would return the same weights.
        progress.converged = waited > schedule.patience or progress.best_score == 1
        losses = []
        if checkpoint and time.monotonic() - saved_at >= checkpoint.every_s:
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "best": best}
            with replacing(checkpoint.path) as draft:
                torch.save({**state, "key": checkpoint.key, "progress": vars(progress)}, draft)
            saved_at = time.monotonic()
    model.load_state_dict(best)
    return progress


@torch.no_grad()
def predict(
    model: nn.Module, examples: Examples, hardware: Hardware, batch_size: int
) -> tuple[Tensor, Tensor]:
    """The outputs and the labels of all examples. What is random in them is the same each time."""
    model.eval()
    rng = np.random.default_rng(0)
    outputs, labels = [], []
    for start in counting(range(0, examples.size, batch_size), "answers"):
        inputs, label = examples.batch(
            np.arange(start, min(start + batch_size, examples.size)), rng
        )
        outputs.append(_outputs(model, inputs, hardware))
        labels.append(label)
    return torch.cat(outputs).cpu(), torch.cat(labels)


def score(outputs: Tensor, labels: Tensor) -> float:
    """Accuracy for single labels, and macro F1 at a probability of 0.5 for multiple ones."""
    if labels.ndim == 1:
        return (outputs.argmax(1) == labels).double().mean().item()
    reported = (outputs > 0).double()
    either = (reported + labels).sum(0)
    return (2 * (reported * labels).sum(0) / either.clamp(min=1)).mean().item()


def _resumable(checkpoint: Checkpoint) -> dict[str, Any] | None:
    """What the checkpoint holds, if it is whole and belongs to this run."""
    if not checkpoint.path.exists():
        return None
    try:
        saved = torch.load(checkpoint.path, map_location="cpu", weights_only=True)
    except Exception as error:  # Damage surfaces as errors of many unrelated types.
        print(f"Starting again, because {checkpoint.path} is damaged ({type(error).__name__})")
        return None
    if saved["key"] != checkpoint.key:
        print("Starting again, because the settings, code, inputs or hardware have changed")
        return None
    return saved


def _check(progress: Progress, train_loss: float, outputs: Tensor, labels: Tensor) -> bool:
    """Add a validation to the history, and say whether it is the best so far."""
    if not math.isfinite(train_loss):
        raise InputError(
            f"Training diverged by step {progress.step}. Lower the setting `learning_rate`."
        )
    now = score(outputs, labels)
    progress.history.append(
        {
            "step": progress.step,
            "train_loss": train_loss,
            "validation_loss": _loss(outputs, labels).item(),
            "validation_score": now,
        }
    )
    print(*(f"{name} {value:.6g}" for name, value in progress.history[-1].items()), sep=", ")
    if now > progress.best_score:
        progress.best_score, progress.best_step = now, progress.step
    return progress.best_step == progress.step


def _outputs(model: nn.Module, inputs: tuple[Tensor, ...], hardware: Hardware) -> Tensor:
    with hardware.autocast():
        return model(*map(hardware.send, inputs)).float()


def _loss(outputs: Tensor, labels: Tensor) -> Tensor:
    if labels.ndim == 1:
        return cross_entropy(outputs, labels)
    return binary_cross_entropy_with_logits(outputs, labels)


def _optimizer(model: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if schedule.optimizer == "adam":
        return torch.optim.Adam(learned, schedule.learning_rate, fused=True)
    return torch.optim.SGD(learned, schedule.learning_rate, MOMENTUM, fused=True)


def _rate(schedule: Schedule, step: int, last_step: int) -> float:
    if not schedule.decay:
        return schedule.learning_rate
    warm_up = (step + 1) / (_WARM_UP_SHARE * last_step)
    return schedule.learning_rate * min(warm_up, 1 - step / last_step)


def _seed_dropout(seed: int, hardware: Hardware) -> None:
    # torch.manual_seed would take longer than a step of a linear read-out.
    if hardware.device == "cuda":
        torch.cuda.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)


def _copy(state: Mapping[str, Tensor]) -> dict[str, Any]:
    return {name: tensor.clone() for name, tensor in state.items()}
