"""One test of several contrasts at once, with a row for each subject."""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from searchfit.geometry import Floats
from searchfit.stats.linear import is_estimable

_NO_ROOM = 1e-9


def joint_test(values: Floats, design: Floats, columns: Sequence[int]) -> dict[str, float] | None:
    """Whether some columns of the design explain any of subjects × measures, given the others.

    This is the approximate Hotelling test of Tipton & Pustejovsky (2015), with HC2 errors. It is
    the test of `t_tests` for one contrast, and Hotelling's own for the mean of several measures.
    The result is None if the subjects are too few or too alike.
    """
    if not is_estimable(design):
        return None
    inverse, measures = np.linalg.pinv(design), values.shape[1]
    remainder = np.eye(len(design)) - design @ inverse
    rows, room = np.linalg.qr(inverse[list(columns)].T).Q, np.diag(remainder)
    # A subject who is a group of their own leaves no error by which to judge that group.
    if rows[room < _NO_ROOM].round(6).any():
        return None
    scaled = rows / np.sqrt(np.maximum(room, _NO_ROOM))[:, None]
    errors = (scaled[:, :, None] * (remainder @ values)[:, None]).reshape(len(values), -1)
    count = errors.shape[1]
    scatter = ((scaled @ scaled.T * remainder) ** 2).sum() * measures * (measures + 1)
    degrees = count * (count + 1) / scatter
    if (df2 := degrees - count + 1) < 1 - _NO_ROOM or not is_estimable(errors):
        return None
    estimates = (rows.T @ values).ravel()
    ratio = estimates @ np.linalg.solve(errors.T @ errors, estimates) * df2 / (degrees * count)
    return {"F": ratio, "df1": count, "df2": df2, "p": fdtrc(count, df2, ratio)}
