"""Tests in a linear model that has one row for each subject."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import helmert
from scipy.special import fdtrc, stdtr, stdtrit

from searchfit.geometry import Floats

_NO_ERROR = 1e-18


def is_estimable(design: Floats) -> bool:
    """Whether the columns can be told apart, and leave an error term."""
    scaled = design / np.maximum(np.linalg.norm(design, axis=0), np.finfo(float).tiny)
    return len(design) > design.shape[1] == np.linalg.matrix_rank(scaled, tol=1e-8)


def contrasts(levels: Sequence[int], contrasted: Sequence[bool]) -> Floats:
    """Orthonormal rows over the cells of crossed factors, of which the last changes fastest.

    They contrast the levels of some factors, and average over those of the others.
    """
    rows: Floats = np.eye(1)
    for count, is_contrasted in zip(levels, contrasted, strict=True):
        rows = np.kron(rows, helmert(count) if is_contrasted else helmert(count, full=True)[:1])
    return rows


def f_test(values: Floats, design: Floats, columns: Sequence[int]) -> dict[str, float] | None:
    """Whether some columns of the design explain orthonormal contrasts, given all the others.

    `values` is subjects × contrasts. The result is None if there is no error to judge by.
    """
    inverse = np.linalg.pinv(design)
    weights = inverse @ values
    residuals = values - design @ weights
    scatter = residuals.T @ residuals
    error, count = np.trace(scatter), len(scatter)
    if error < _NO_ERROR:
        return None
    tested, own = weights[list(columns)], inverse[list(columns)]
    effect = np.sum(tested * np.linalg.solve(own @ own.T, tested))
    df1, df2 = count * len(columns), count * (len(design) - design.shape[1])
    ratio = (effect / df1) / (error / df2)
    epsilon = error**2 / (count * np.sum(scatter**2))
    return {
        "n_subjects": len(design),
        "F": ratio,
        "df1": df1,
        "df2": df2,
        "epsilon": epsilon,
        "p": fdtrc(epsilon * df1, epsilon * df2, ratio),
        "p_uncorrected": fdtrc(df1, df2, ratio),
        "partial_eta_squared": effect / (effect + error),
    }


def t_tests(values: Floats, design: Floats) -> list[dict[str, float]]:
    """The weight of each column, with its 95% interval where the subjects give one.

    Groups of unequal size often differ in variance too, so the errors are HC2 and the degrees of
    freedom those of Bell & McCaffrey (2002). For a mean alone, that is Student's test.
    """
    inverse = np.linalg.pinv(design)
    remainder = np.eye(len(design)) - design @ inverse
    residuals, room = remainder @ values, np.diag(remainder)
    tests = []
    for row in inverse:
        estimate = float(row @ values)
        # A subject who is a group of their own leaves no error by which to judge that group.
        alone = (room < 1e-9) & (np.abs(row) > 1e-9 * np.abs(row).max())
        shares = row**2 / np.maximum(room, 1e-9)
        variance = shares @ residuals**2
        if alone.any() or variance < _NO_ERROR:
            tests.append({"estimate": estimate})
            continue
        df = (shares @ room) ** 2 / (shares @ remainder**2 @ shares)
        se = np.sqrt(variance)
        reach, t = stdtrit(df, 0.975) * se, estimate / se
        interval = {"low": estimate - reach, "high": estimate + reach}
        test = {"se": se, "t": t, "df": df, "p": 2 * stdtr(df, -abs(t))}
        tests.append({"estimate": estimate, **interval, **test})
    return tests
