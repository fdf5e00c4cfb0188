"""The Gabor patches of an orientation search. Lengths are in degrees of visual angle."""

import numpy as np
from numpy.typing import NDArray

CYCLES_PER_DVA = 2.85
ENVELOPE_SD_DVA = 0.26
PATCH_DVA = 1.3
RING_DVA = 5


def gabor(orientation_deg: float, pixels: int = 65) -> NDArray[np.float64]:
    """Contrast from −1 to 1, top row first. The stripes lean clockwise from the vertical."""
    x = np.linspace(-PATCH_DVA / 2, PATCH_DVA / 2, pixels)
    down = x[:, None]
    angle = np.radians(orientation_deg)
    across = x * np.cos(angle) + down * np.sin(angle)
    envelope = np.exp(-(x**2 + down**2) / (2 * ENVELOPE_SD_DVA**2))
    return envelope * np.cos(2 * np.pi * CYCLES_PER_DVA * across)
