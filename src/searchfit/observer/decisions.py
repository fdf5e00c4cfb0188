"""Every built-in decision variable, once. The simulator and the general engine call these.

Each is a `Variable`: `x` holds measurements minus the origin, with items on the last axis.
"""

import numpy as np

from searchfit.geometry import Floats
from searchfit.observer.arithmetic import EXACT, Arithmetic
from searchfit.observer.evidence import evidence
from searchfit.observer.parts import Observer
from searchfit.observer.scenes import Cues, Scene
from searchfit.observer.spaces import Space, beside_items, of_others, space_of


def decision_variable(
    observer: Observer,
    x: Floats,
    kappa: Floats,
    scene: Scene,
    cues: Cues,
    arithmetic: Arithmetic = EXACT,
) -> Floats:
    """A score per item in localization. Otherwise the answer is 1 where it passes the criterion."""
    if observer.variable is not None:
        return observer.variable(x, kappa, scene, cues)
    pool = arithmetic.log_sum_exp if observer.pooling == "sum" else _largest
    if observer.evidence is not evidence or (scene.is_classic and arithmetic is EXACT):
        scores = observer.evidence(x, kappa, scene.distractor_kappa)
        return scores if scene.task == "localization" else pool(scores)

    # An item's evidence is the log-likelihood ratio of "it is the target" to "all are distractors".
    space = space_of(scene, cues, x, arithmetic)
    a, b = space.terms(x, kappa)
    distractor = _as_distractor(space, a, b, scene, cues)
    if scene.task == "categorization":
        above, below = space.by_side(a, b, scene.target_kappa)
        return pool(above - distractor) - pool(below - distractor)
    target = space.at_origin(a) if scene.knows_target else space.averaged(a, b, scene.target_kappa)
    return target - distractor if scene.task == "localization" else pool(target - distractor)


def _as_distractor(space: Space, a: Floats, b: Floats, scene: Scene, cues: Cues) -> Floats:
    """The log likelihood that an item is a distractor, given that all the others are."""
    if scene.distractors == "known":
        return space.at(a, b, beside_items(cues["distractor"], like=b))
    spread = scene.distractor_kappa
    if scene.distractors == "independent":
        return space.averaged(a, b, spread)
    every = space.averaged(a.sum(axis=-1, keepdims=True), b.sum(axis=-1, keepdims=True), spread)
    return every - space.averaged(of_others(a), of_others(b), spread)


def oddness(x: Floats, kappa: Floats, scene: Scene, cues: Cues) -> Floats:
    """How far a measurement lies from the known distractor, or else from the others' mean."""
    space = space_of(scene, cues, x)
    is_known = scene.distractors == "known"
    usual = beside_items(cues["distractor"], like=x) if is_known else space.mean_of_others(x)
    distance = space.distance(x, usual)
    return distance if scene.task == "localization" else _largest(distance)


def largest_tilt(x: Floats, kappa: Floats, scene: Scene, cues: Cues) -> Floats:
    """The measurement that lies farthest from the reference, with its sign."""
    highest, lowest = x.max(axis=-1), x.min(axis=-1)
    return np.copysign(np.maximum(highest, -lowest), highest + lowest)


def summed_tilt(x: Floats, kappa: Floats, scene: Scene, cues: Cues) -> Floats:
    return x.sum(axis=-1)


def _largest(scores: Floats) -> Floats:
    return scores.max(axis=-1)
