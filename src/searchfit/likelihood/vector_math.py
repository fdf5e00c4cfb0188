"""Elementary functions in arithmetic that compiles to vector instructions."""

import numpy as np

from searchfit.likelihood.compiled import compiled


@compiled(fastmath=True)
def exp(z: np.float32) -> np.float32:
    """To 2e-6, for z from −20 to 0."""
    one, x = np.float32(1), z * np.float32(1 / 16)
    series = one + x * np.float32(1 / 4) * (one + x * np.float32(1 / 5))
    small = x * (one + x * np.float32(1 / 2) * (one + x * np.float32(1 / 3) * series))
    for _ in range(4):
        small *= small + np.float32(2)
    return one + small


@compiled(fastmath=True)
def squared_sine(angle: np.float32) -> np.float32:
    """To 1e-5 of its value, for angles from −π to π."""
    x = min(abs(angle), np.float32(np.pi) - abs(angle))
    series = np.float32(1)
    for factor in (1 / 72, 1 / 42, 1 / 20, 1 / 6):
        series = np.float32(1) - x * x * np.float32(factor) * series
    return x * series * x * series
