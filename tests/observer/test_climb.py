"""The pieces of the local search and of the kernels, against SciPy and NumPy."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

import searchfit as sf
from searchfit.engines.tabulated import lanes
from searchfit.engines.tabulated.vector_math import exp
from searchfit.fitting.climb import best_step
from searchfit.fitting.surface import Surface, coordinates, point_at


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 9), st.integers(0, 10**6))
def test_the_best_step_in_a_box_is_that_of_bounded_least_squares(size, seed):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(size + 2, size)) * rng.lognormal(0, 2, size)
    target = 5 * rng.normal(size=size + 2)
    # Some coordinates start on a bound.
    room = -rng.random(size) * (rng.random(size) < 0.7), rng.random(size)
    step = best_step(root.T @ target, root.T @ root, room)
    assert step == pytest.approx(lsq_linear(root, target, room, "bvls", tol=1e-14).x, abs=1e-6)


def test_the_slopes_are_those_of_wide_central_differences():
    trials = sf.example_trials().query("subject == '1'")
    surface = Surface.of(sf.Likelihood(trials, "optimal+lapse"))
    params = {"J2": 9, "J4": 4, "J6": 5, "tau": 3, "p_present": 0.45, "lapse": 0.1}
    point = surface.point_of(params)
    axes, steps = surface.axes_around(point), np.full(len(point), 2e-3)
    x = coordinates(axes, point)
    gradient, _ = surface.slopes(point, point_at(axes, x + steps), steps)
    central = [
        (surface(point_at(axes, x + step)) - surface(point_at(axes, x - step))) / 0.04
        for step in 0.02 * np.eye(len(x))
    ]
    assert np.abs(central).min() > 0.5
    assert gradient == pytest.approx(central, abs=0.1)


def test_lanes_compute_what_numpy_does():
    @numba.njit
    def run(values, out):
        for at in range(0, len(values), lanes.LANES):
            x = lanes.load(values, at)
            lanes.store(out, at, exp(min(max(x, -70), 3)) / (2 - x * x / 1e4))
        return lanes.total(lanes.load(out, len(out) - lanes.LANES) + lanes.filled(1))

    values, out = np.linspace(-80, 5, 160, dtype=np.float32), np.empty(160, np.float32)
    total, expected = run(values, out), np.exp(values.clip(-70, 3)) / (2 - values**2 / 1e4)
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    assert total == pytest.approx(expected[-16:].sum() + 16, rel=1e-5)
