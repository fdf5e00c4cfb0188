"""Read-outs that are given the target, and their answers to a study's trials."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from searchfit.geometry import RADIANS_PER_DEGREE, Floats, slot_columns
from searchfit.papers.nicholson_prinz.bridge.trials import PRACTICE
from searchfit.papers.nicholson_prinz.features import load_features
from searchfit.papers.nicholson_prinz.hardware import Hardware
from searchfit.papers.nicholson_prinz.training import Batch, Examples, Rows, Schedule, train
from searchfit.tables import read_table
from searchfit.trials.items import option_columns

LAYERS = {"detection": "last", "localization": "sampled"}
_VALIDATION_SHARE = 0.1
_TARGETS_PER_VALIDATION_DISPLAY = 10


class Seen(NamedTuple):
    """Displays, and the file of a network's features for them."""

    displays: pd.DataFrame
    features: Path

    @property
    def orientations(self) -> Floats:
        return self.displays[slot_columns(self.displays)].to_numpy(dtype=float)


class TargetReadout(nn.Module):
    """A linear read-out whose weights are a Fourier series in the target's orientation.

    For detection it reads one vector per display, and nothing tells it to look at single items.
    For localization the same weights read the vector at each slot.
    """

    centre: Tensor
    scale: Tensor
    frequencies: Tensor

    def __init__(self, typical: Tensor, harmonics: int):
        super().__init__()
        self.register_buffer("centre", typical.mean(0))
        # A unit that practice hardly moved must not swamp the others when a trial does move it.
        self.register_buffer("scale", typical.std(0) + 0.1 * typical.std(0).mean())
        self.register_buffer("frequencies", torch.arange(1, harmonics + 1) * RADIANS_PER_DEGREE)
        self.terms = nn.Linear(typical.shape[-1], 2 * harmonics + 1)

    def forward(self, features: Tensor, target_deg: Tensor, choices: Tensor) -> Tensor:
        """Evidence for absent and present, or for each slot among `choices`."""
        phases = target_deg[:, None] * self.frequencies
        code = torch.cat([torch.ones_like(phases[:, :1]), phases.cos(), phases.sin()], 1)
        terms = self.terms((features.float() - self.centre) / self.scale)
        match = torch.einsum("b...t,bt->b...", terms, code)
        if features.ndim == 2:
            return torch.stack([torch.zeros_like(match), match], 1)
        return match.masked_fill(~choices, -torch.inf)


def answer_all(
    files: Mapping[Path, Path], harmonics: int, schedule: Schedule, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A trial table of a network's answers, and its training histories.

    `files` maps the tables of `write_displays` to the network's features for them.
    """
    seen = {table: Seen(read_table(table), features) for table, features in files.items()}
    answers, histories = [], []
    for table, trials in seen.items():
        if table.stem == PRACTICE:
            continue
        responses = pd.Series(0, index=trials.displays.index)
        for task, own in trials.displays.groupby("task"):
            labels = {**own.iloc[0][["experiment", "subject"]].to_dict(), "task": task}
            own_seed = zlib.crc32(f"{seed} {labels}".encode())
            practice = seen[table.with_stem(PRACTICE)]
            readout, history = practise(practice, str(task), harmonics, schedule, own_seed)
            responses[own.index] = answer(readout, trials, str(task))[own.index]
            histories += [{**labels, **check} for check in history]
        displays = trials.displays.drop(columns=["rt_s", "correct", "simulated"], errors="ignore")
        answers.append(displays.assign(response=responses))
    return pd.concat(answers, ignore_index=True), pd.DataFrame(histories)


def practise(
    practice: Seen, task: str, harmonics: int, schedule: Schedule, seed: int
) -> tuple[TargetReadout, list[dict[str, Any]]]:
    """Train a read-out. A display's features do not depend on the target, so each visit has its
    own: one of the items or, on half of the detection trials, a uniform orientation.
    """
    features = load_features([practice.features], LAYERS[task])
    orientations = practice.orientations
    filled = np.isfinite(orientations)

    def batch(rows: Rows, rng: np.random.Generator) -> Batch:
        label = (rng.random(filled[rows].shape) * filled[rows]).argmax(1)
        target = orientations[rows, label]
        if task == "detection":
            label = rng.integers(2, size=len(rows))
            target = np.where(label, target, rng.uniform(-90, 90, len(rows)))
        seen = features.index_select(0, torch.from_numpy(rows))
        return (seen, torch.tensor(target).float(), torch.tensor(filled[rows])), torch.tensor(label)

    held_out = round(_VALIDATION_SHARE * len(features))
    training = Examples(len(features) - held_out, lambda rows, rng: batch(rows + held_out, rng))
    validation = Examples(
        held_out * _TARGETS_PER_VALIDATION_DISPLAY, lambda rows, rng: batch(rows % held_out, rng)
    )
    torch.manual_seed(seed)
    typical = features if task == "detection" else features[torch.tensor(filled)]
    readout = TargetReadout(typical.float(), harmonics)
    return readout, train(readout, training, validation, schedule, seed, Hardware()).history


@torch.no_grad()
def answer(readout: TargetReadout, trials: Seen, task: str) -> Rows:
    """The response to every display: 0 or 1, or a slot that the subject could have chosen."""
    choices = np.isfinite(trials.orientations)
    options = trials.displays[option_columns(trials.displays.columns)].to_numpy(dtype=float)
    offered = (options[:, :, None] == np.arange(1, choices.shape[1] + 1)).any(1)
    choices = np.where(offered.any(1, keepdims=True), offered, choices)
    evidence = readout(
        load_features([trials.features], LAYERS[task]),
        torch.tensor(trials.displays["target_deg"].to_numpy(dtype=float) % 180).float(),
        torch.tensor(choices),
    )
    return evidence.argmax(1).numpy() + (task == "localization")
