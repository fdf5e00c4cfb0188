"""The search displays of Mihali & Ma (2020) as pixels: Gabor patches on a ring, on mid grey."""

import numpy as np
from numpy.typing import NDArray

from searchfit.figures.gabor import PATCH_DVA, RING_DVA, gabor
from searchfit.geometry import Floats

WINDOW = 224
PATCH_PIXELS = 25
PIXELS_PER_DVA = (PATCH_PIXELS - 1) / PATCH_DVA


def slot_centres(n_slots: int) -> NDArray[np.intp]:
    """The column and row of each slot, clockwise from the top."""
    angles = 2 * np.pi * np.arange(n_slots) / n_slots
    around = np.stack([np.sin(angles), -np.cos(angles)], axis=1)
    return np.rint(WINDOW / 2 + RING_DVA * PIXELS_PER_DVA * around).astype(np.intp)


def draw_gabors(orientations_deg: Floats) -> NDArray[np.uint8]:
    """Displays × slots of orientations, NaN where empty, as displays × rows × columns × RGB."""
    contrast = np.zeros((len(orientations_deg), WINDOW, WINDOW), np.float32)
    corners = slot_centres(orientations_deg.shape[1]) - PATCH_PIXELS // 2
    for display, slot in np.argwhere(np.isfinite(orientations_deg)):
        left, top = corners[slot]
        patch = gabor(orientations_deg[display, slot], PATCH_PIXELS)
        contrast[display, top : top + PATCH_PIXELS, left : left + PATCH_PIXELS] += patch
    grey = np.rint(128 + 127 * contrast.clip(-1, 1)).astype(np.uint8)
    return np.stack([grey] * 3, axis=-1)
