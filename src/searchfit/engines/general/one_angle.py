"""Displays that one angle describes: how far their shared distractor value lies from the target.

A Bayesian observer's answers change quickly with that angle only where it is small. A grid that
is dense there thus stands in for any number of trials.
"""

from dataclasses import dataclass

import numpy as np

from searchfit.geometry import Floats, wrap
from searchfit.observer.displays import Displays, Integers

# Node k lies at _FINEST · sinh(k · _STEP), in doubled radians.
_FINEST, _STEP = 0.03, 0.125
_STENCIL = np.arange(-2, 4)
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Grid:
    nodes: Displays
    """The target, where there is one, is their first item."""
    neighbours: Integers
    """Trials × stencil: the nodes round each trial's angle."""
    weights: Floats
    trials: Displays

    def interpolated(self, chances: Floats) -> Floats:
        """From blocks × nodes × choices to blocks × trials × choices."""
        first = (chances[:, self.neighbours, 0] * self.weights).sum(axis=2, keepdims=True)
        first = first.clip(0, 1)
        if self.trials.task != "localization":
            return np.concatenate([first, 1 - first], axis=2)
        return np.where(self.trials.is_target, first, (1 - first) / (self.trials.set_size - 1))


def grid_for(group: Displays) -> Grid | None:
    """The nodes that these displays need, if one angle describes each."""
    if (angles := _angles(group)) is None:
        return None
    below, beyond = np.divmod(np.arcsinh(np.abs(angles) / _FINEST) / _STEP, 1)
    weights = np.vander(beyond, len(_STENCIL)) @ np.linalg.inv(np.vander(_STENCIL))
    # A mirror image gets the same answers.
    steps = np.abs(below[:, None] + _STENCIL)
    present = (group.target >= 0)[:, None]
    keys, neighbours = np.unique(2 * steps + present, return_inverse=True)
    offsets = np.tile(wrap(_FINEST * np.sinh(keys[:, None] // 2 * _STEP)), group.set_size)
    offsets[keys % 2 == 1, 0] = 0
    nodes = Displays(
        scene=group.scene,
        set_size=group.set_size,
        rows=np.arange(len(keys)),
        slots=np.tile(np.arange(1, group.set_size + 1), (len(keys), 1)),
        offsets=offsets,
        obliqueness=np.zeros_like(offsets),
    )
    return Grid(nodes, neighbours.reshape(steps.shape), weights, group)


def _angles(group: Displays) -> Floats | None:
    scene, offsets, target = group.scene, group.offsets, group.target
    if scene.distractors != "shared" or scene.linear or scene.task == "categorization":
        return None
    if offsets.shape[1] != group.set_size:
        return None
    if scene.task == "localization" and (group.set_size == 1 or (target < 0).any()):
        return None
    trials = np.arange(len(offsets))
    if scene.odd_one_out:
        if scene.distractor_kappa or scene.target_kappa:
            return None
        # No direction is then special, so the display can be turned.
        offsets = wrap(offsets - offsets[trials, target, None])
    angles = offsets[trials, (target + 1) % group.set_size]
    misses = wrap(offsets - np.where(group.is_target, 0, angles[:, None]))
    return angles if np.abs(misses).max() < _ROUNDING else None
