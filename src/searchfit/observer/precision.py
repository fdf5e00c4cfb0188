"""Measurement noise. Precision is Fisher information: J = κ I1(κ)/I0(κ), or κ on a line."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import i0e, i1e

from searchfit.observer.scenes import Scene

# Smaller precisions are raised to this one. Their evidence is then still distinct in
# floating point, so that no tie has to be broken.
LEAST_LOG_KAPPA = -22

_LOG_KAPPA = np.linspace(LEAST_LOG_KAPPA, 18, 4001)
_LOG_PRECISION = _LOG_KAPPA + np.log(i1e(np.exp(_LOG_KAPPA)) / i0e(np.exp(_LOG_KAPPA)))


def concentration(precision: ArrayLike) -> NDArray[np.float64]:
    """The concentration κ, on the doubled circle, of a measurement with this precision."""
    log_precision = np.log(np.maximum(precision, np.finfo(float).tiny))
    return np.exp(np.interp(log_precision, _LOG_PRECISION, _LOG_KAPPA))


def measurement_kappa(precision: ArrayLike, scene: Scene) -> NDArray[np.float64]:
    """The von Mises concentration or, for a linear feature, one over the normal variance."""
    if scene.linear:
        return np.maximum(precision, np.exp(LEAST_LOG_KAPPA))
    return concentration(precision)


def log_i0(kappa: ArrayLike) -> NDArray[np.float64]:
    return np.log(i0e(kappa)) + kappa
