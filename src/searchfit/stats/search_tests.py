"""Tests over subjects of search slopes, and analyses of variance of times and errors."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from searchfit.stats.anova import COLUMNS, anovas
from searchfit.stats.keys import CASE
from searchfit.stats.limits import BY_PRESENCE, ONE_WAY, PRESENCE

MOST_COMPARED = 6
"""With more conditions than this, their slopes are not compared pair by pair."""

_AVERAGED = ["slope_ms", "intercept_ms", "log_slope_ms", "error_slope", "efficiency_slope_ms"]
_TEST_COLUMNS = [*CASE, "target", "test", "second", "n_subjects", "estimate", "low", "high"]
_TEST_COLUMNS += ["t", "df", "p"]
_NO_SPREAD = 1e-9

Test = dict[str, Any]


def slope_tests(slopes: pd.DataFrame) -> pd.DataFrame:
    """A row for each test, with its estimate and 95% interval. One subject gives an estimate."""
    slopes = slopes.assign(target=slopes["target_present"].map(PRESENCE))
    rows = []
    for case, own in slopes.groupby(CASE, sort=False):
        labels = dict(zip(CASE, case, strict=True))
        for target, lines in own.groupby("target"):
            rows += [{**labels, "target": target, **test} for test in _of_lines(lines)]
        rows += [{**labels, **test} for test in _of_both(own)]
    keys = ["experiment", "task", "target"]
    for place, own in slopes.groupby(keys, sort=False):
        rows += [dict(zip(keys, place, strict=True)) | test for test in _between(own)]
    table = pd.DataFrame(
        [{"target": "", "second": ""} | row for row in rows], columns=_TEST_COLUMNS
    )
    return table[table["n_subjects"] > 0].reset_index(drop=True)


def _of_lines(lines: pd.DataFrame) -> Iterator[Test]:
    for name in _AVERAGED:
        yield {"test": name, **_mean(lines[name])}
    linear = lines.loc[lines["better"] != "", "better"] == "linear"
    if len(linear):
        sign_test = stats.binomtest(int(linear.sum()), len(linear))
        counts = {"n_subjects": len(linear), "estimate": linear.sum()}
        yield {"test": "n_linear", **counts, "p": sign_test.pvalue}


def _of_both(own: pd.DataFrame) -> Iterator[Test]:
    both = own.pivot(index="subject", columns="target", values="slope_ms")
    both = both.reindex(columns=list(PRESENCE.values())).dropna()
    if len(both):
        yield {"test": "absent_minus_present", **_mean(both["absent"] - both["present"])}
        yield {"test": "ratio", **_ratio(both["absent"], both["present"])}
    means = own.groupby("subject")[["mean_rt_ms", "error_rate"]].mean().dropna()
    if len(means) > 3 and (means.std() > _NO_SPREAD).all():
        found = stats.pearsonr(means["mean_rt_ms"], means["error_rate"])
        low, high = found.confidence_interval()
        test = {"estimate": found.statistic, "low": low, "high": high, "p": found.pvalue}
        yield {"test": "time_error_correlation", "n_subjects": len(means), **test}


def _mean(values: pd.Series) -> Test:
    values = values.dropna()
    found = {"n_subjects": len(values), "estimate": values.mean()}
    return found | _t(stats.ttest_1samp(values, 0)) if values.std() > _NO_SPREAD else found


def _t(result: Any) -> Test:
    low, high = result.confidence_interval()
    return {"low": low, "high": high, "t": result.statistic, "df": result.df, "p": result.pvalue}


def _ratio(absent: pd.Series, present: pd.Series) -> Test:
    """Of the mean slopes, with Fieller's interval, and the test that it is 2.

    It has no value unless both slopes are surely positive.
    """
    found: Test = {"n_subjects": len(absent)}
    if any(
        not test["low" if "low" in test else "estimate"] > 0
        for test in map(_mean, (absent, present))
    ):
        return found
    a, p, count = absent.mean(), present.mean(), len(absent)
    found |= _mean(absent - 2 * present) | {"estimate": a / p}
    if "t" in found:
        (aa, ap), (_, pp) = np.cov(absent, present) * stats.t.ppf(0.975, count - 1) ** 2 / count
        found["low"], found["high"] = sorted(np.roots([p**2 - pp, 2 * (ap - a * p), a**2 - aa]))
    return found


def _between(own: pd.DataFrame) -> list[Test]:
    """Each pair of conditions: paired where subjects did both, else Welch's. p is Holm's."""
    table = own.pivot(index="subject", columns="condition", values="slope_ms")
    tests = []
    for first, second in combinations(table, 2) if table.shape[1] <= MOST_COMPARED else ():
        paired = (table[first] - table[second]).dropna()
        one, other = table[first].dropna(), table[second].dropna()
        test = _mean(paired)
        if len(paired) < 2:
            one, other = one.drop(paired.index), other.drop(paired.index)
            if min(len(one), len(other)) > 1 and one.std() + other.std() > _NO_SPREAD:
                test = {"n_subjects": len(one) + len(other), "estimate": one.mean() - other.mean()}
                test |= _t(stats.ttest_ind(one, other, equal_var=False))
        tests.append({"condition": first, "second": second, "test": "difference", **test})
    tested, highest = sorted((each for each in tests if "p" in each), key=lambda e: e["p"]), 0.0
    for rank, test in enumerate(tested):
        test["p"] = highest = max(highest, min(1.0, (len(tested) - rank) * test["p"]))
    return tests


def search_anovas(cells: pd.DataFrame, sensitivity: pd.DataFrame) -> pd.DataFrame:
    """Times by set size and presence in each condition, and each measure by size and condition."""
    times = cells[cells["cut_off"] == 0].dropna(subset="mean_rt_ms")
    times = times.assign(value=times["mean_rt_ms"], target=times["target_present"].map(PRESENCE))
    keys = [*CASE, "subject", "set_size"]
    rates = sensitivity.melt(keys, sensitivity.columns.drop(keys).tolist(), var_name="measure")
    # Where there is always a target, there are errors but no misses.
    found = cells[cells.groupby(CASE)["target_present"].transform("min") == 1]
    measures = [
        times.assign(measure=times["target"] + "_rt"),
        rates,
        found.assign(measure="error_rate", value=found["error_rate"]).dropna(subset="value"),
    ]
    values = pd.concat(
        [each[[*keys, "measure", "value"]] for each in measures if len(each)] or [rates]
    )
    tables = [_by_presence(times), anovas(values.assign(model=""))[0]]
    table = pd.concat([each for each in tables if len(each)] or [pd.DataFrame(columns=COLUMNS)])
    return table.drop(columns="model").reset_index(drop=True)


def _by_presence(times: pd.DataFrame) -> pd.DataFrame:
    """Presence takes the place of the second factor, and the condition that of the model."""
    swapped = times.assign(model=times["condition"], condition=times["target"], measure="rt")
    table = anovas(swapped)[0]
    table = table[table["factors"] != ONE_WAY]
    effect = table["effect"].replace("condition", "presence")
    return table.assign(condition=table["model"], factors=BY_PRESENCE, effect=effect)
