"""The printed tables of the classic study, and the words for its tests."""

import math
from collections.abc import Callable

import pandas as pd

from searchfit.analyses import places
from searchfit.analyses.results import Results
from searchfit.analyses.trends import ALL
from searchfit.documents import prose
from searchfit.documents.parts import Line, Table, sectioned
from searchfit.documents.prose import NO_BREAK, NO_VALUE, Row, mean_and_sem, number
from searchfit.figures.names import spread
from searchfit.stats.keys import CASE
from searchfit.stats.limits import BY_PRESENCE, ONE_WAY, PRESENCE, QUANTILES

_MEASURES = {
    "rt": "Time",
    "present_rt": "Time, present",
    "absent_rt": "Time, absent",
    "miss_rate": "Misses",
    "false_alarm_rate": "False alarms",
    "error_rate": "Errors",
    "d_prime": "𝑑′",
    "criterion": "Criterion",
}
_EFFECTS = {"set_size": "Set size", "condition": "Condition", "presence": "Presence"}
_MOST_SET_SIZES = 6
_MEANS = "Means over subjects, with their standard errors where there are several."


def with_interval(test: Row, decimals: int = 1) -> str:
    estimate, low, high = (number(test[name], decimals) for name in ("estimate", "low", "high"))
    return estimate if low == NO_VALUE else f"{estimate}{NO_BREAK}[{low},{NO_BREAK}{high}]"


def t_test(test: Row) -> str:
    df = number(test["df"], int(test["df"] % 1 > 0))
    return f"{prose.equals(f'𝑡({df})', number(test['t'], 2))}, {prose.p_equals(test['p'])}"


def _lines(results: Results, rows: pd.DataFrame, line: Callable[[Row], Line]) -> list[Line]:
    """Under a heading for each experiment and task, if there are several."""
    varying = [key for key in ("experiment", "task") if len(results.design.levels(key)) > 1]
    return sectioned(rows, lambda row: places.heading({key: row[key] for key in varying}), line)


def _kinds(results: Results) -> pd.DataFrame:
    """Each condition's displays with a target, and then those without."""
    kinds = results.table("slopes")[[*CASE, "target_present"]].drop_duplicates()
    kinds = kinds.assign(case=kinds.groupby(CASE, sort=False).ngroup())
    return kinds.sort_values(["case", "target_present"], ascending=[True, False]).drop(
        columns="case"
    )


def _stubs(results: Results, row: Row) -> list[str]:
    has_absent = not results.table("slopes", target_present=0).empty
    return [row["condition"], PRESENCE[row["target_present"]].capitalize() if has_absent else ""]


def _tests(results: Results, row: Row) -> dict[str, Row]:
    labels = {key: row[key] for key in CASE}
    found = results.rows("slope_tests", **labels, target=PRESENCE[row["target_present"]])
    return {test["test"]: test for test in found}


def exclusions(results: Results) -> Table:
    counts = results.table("exclusions")
    shown = {"n_trials": "Trials", "n_fast": "Too fast", "n_slow": "Too slow"}
    for name, title in {"n_late": "At the deadline", "n_untimed": "No time"}.items():
        if counts[name].any():
            shown[name] = title
    shown["n_kept"] = "Kept"
    sums = counts.groupby(CASE, sort=False).agg(
        {**dict.fromkeys(shown, "sum"), "fastest_s": "min", "slowest_s": "max"}
    )

    def line(row: Row) -> Line:
        times = prose.span([row["fastest_s"], row["slowest_s"]], 2)
        return [row["condition"], *(number(row[name]) for name in shown), times]

    return Table(
        "exclusions",
        "Trials excluded for their times",
        "The range is that of all times, before any was excluded.",
        ["Condition", *shown.values(), "Range (s)"],
        _lines(results, sums.reset_index(), line),
        stubs=1,
    )


def slopes(results: Results) -> Table:
    def line(row: Row) -> Line:
        tests, own = _tests(results, row), results.table("slopes", **row)
        if "slope_ms" not in tests:
            return [*_stubs(results, row), *[NO_VALUE] * 3, "", "", ""]
        shape = ["", "", ""]
        if count := tests.get("n_linear"):
            fits = [number(own[name].median(), 2) for name in ("r_squared", "log_r_squared")]
            shape = [*fits, f"{number(count['estimate'])} of {count['n_subjects']}"]
        return [
            *_stubs(results, row),
            with_interval(tests["slope_ms"]),
            mean_and_sem(own["intercept_ms"].dropna(), 0),
            mean_and_sem(own["log_slope_ms"].dropna(), 0),
            *shape,
        ]

    header = ["Slope", "Intercept", "Log slope", "𝑅², linear", "𝑅², log", "Linear better"]
    return Table(
        "slopes",
        "Search slopes",
        "Means over subjects, with a 95% interval or ± SEM where there are several. The slope is "
        "in ms per item, its intercept in ms, and the log slope in ms per doubling of set size. "
        "Any 𝑅² is the median over subjects, beside the count of those whom a line in set size "
        "fits better.",
        ["Condition", "Target", *header],
        _lines(results, _kinds(results), line),
        stubs=2,
    )


def trade(results: Results) -> Table:
    measures = {"slope_ms": 1, "error_slope": 2, "efficiency_slope_ms": 1}

    def line(row: Row) -> Line:
        tests = _tests(results, row)
        cells = (
            with_interval(tests[n], d) if n in tests else NO_VALUE for n, d in measures.items()
        )
        return [*_stubs(results, row), *cells]

    return Table(
        "trade",
        "Slopes of time, of errors and of both together",
        "Per item: means over subjects, with 95% intervals where there are several. Inverse "
        "efficiency is mean correct time divided by the proportion correct.",
        [
            "Condition",
            "Target",
            "Time (ms)",
            "Errors (percentage points)",
            "Inverse efficiency (ms)",
        ],
        _lines(results, _kinds(results), line),
        stubs=2,
    )


def by_set_size(results: Results) -> Table:
    sizes = spread(results.design.set_sizes(), _MOST_SET_SIZES)
    lines: list[Line] = []

    def add(title: str, rows: pd.DataFrame, values: pd.Series, decimals: int) -> None:
        cells = [values[rows["set_size"] == size].dropna() for size in sizes]
        if any(map(len, cells)):
            lines.append([title, *(mean_and_sem(c, decimals) if len(c) else "" for c in cells)])

    for case in prose.records(results.table("time_cells")[CASE].drop_duplicates()):
        if title := places.heading({"experiment": case["experiment"]}, case["condition"]):
            lines.append([title])
        present, absent = (results.table("time_cells", **case, target_present=n) for n in (1, 0))
        rates, both = results.table("sensitivity", **case), len(absent) > 0
        add("Time, present (ms)" if both else "Time (ms)", present, present["mean_rt_ms"], 0)
        add("Time, absent (ms)", absent, absent["mean_rt_ms"], 0)
        add("Misses (%)" if both else "Errors (%)", present, 100 * present["error_rate"], 1)
        add("False alarms (%)", absent, 100 * absent["error_rate"], 1)
        add("𝑑′", rates, rates["d_prime"], 2)
        add("Criterion", rates, rates["criterion"], 2)
    header = ["Measure", *(prose.equals("𝑁", size) for size in sizes)]
    caption = f"{_MEANS} Times are those of correct answers. {_some_sizes(results)}".strip()
    return Table("search-means", "Times and errors by set size", caption, header, lines, stubs=1)


def _some_sizes(results: Results) -> str:
    count = len(results.design.set_sizes())
    return f"tables/time_cells.csv has all {count} set sizes." if count > _MOST_SET_SIZES else ""


def quantiles(results: Results) -> Table:
    columns, rows = [f"q{each}_ms" for each in QUANTILES], []
    for kind in prose.records(_kinds(results)):
        means = results.table("time_cells", **kind).groupby("set_size")[columns].mean().dropna()
        rows += [{**kind, "size": n, **means.loc[n]} for n in spread(list(means.index), 2)]

    def line(row: Row) -> Line:
        return [*_stubs(results, row), str(row["size"]), *(number(row[name]) for name in columns)]

    return Table(
        "quantiles",
        "Quantiles of correct times",
        "In ms, averaged over subjects, at the smallest and the largest set size.",
        ["Condition", "Target", "𝑁", *(f"{each}%" for each in QUANTILES)],
        _lines(results, pd.DataFrame(rows), line),
        stubs=3,
    )


def anovas(results: Results) -> Table:
    table = results.table("time_anovas")
    # The analysis by presence says what those of each kind of trial alone would.
    crossed = table.loc[table["factors"] == BY_PRESENCE, CASE].assign(crossed=True)
    table = table.merge(crossed.drop_duplicates(), how="left")
    repeats = table["crossed"].notna() & table["measure"].isin(["present_rt", "absent_rt"])
    table = table[~(repeats & (table["factors"] == ONE_WAY))]
    place = table.groupby(["experiment", "task"], sort=False).ngroup()
    table = table.assign(place=place, rank=table["measure"].map(list(_MEASURES).index))
    measures = _MEASURES | ({"present_rt": "Time"} if results.design.found_only else {})

    def line(row: Row) -> Line:
        second = "presence" if row["factors"] == BY_PRESENCE else "condition"
        return [
            measures[row["measure"]],
            row["condition"] if row["factors"] in (ONE_WAY, BY_PRESENCE) else ALL,
            _EFFECTS.get(row["effect"], f"Set size × {second}"),
            f"{row['df1']},{NO_BREAK}{row['df2']}",
            number(row["F"], 2),
            number(row["epsilon"], 2),
            NO_VALUE if math.isnan(row["p"]) else prose.probability(row["p"]),
            number(row["partial_eta_squared"], 2),
        ]

    return Table(
        "time-anovas",
        "Analyses of variance of times and errors",
        "The degrees of freedom are uncorrected; 𝑝 is corrected by the Greenhouse–Geisser ε.",
        ["Measure", "Condition", "Effect", "df", "𝐹", "ε", "𝑝", "Partial η²"],
        _lines(results, table.sort_values(["place", "rank"], kind="stable"), line),
        stubs=3,
    )


def subject_slopes(results: Results, name: str) -> Table:
    columns = {"slope_ms": 1, "intercept_ms": 0, "log_slope_ms": 0, "mean_rt_ms": 0}
    lines = [
        [
            *_stubs(results, row),
            *(number(row[column], decimals) for column, decimals in columns.items()),
            number(100 * row["error_rate"], 1),
        ]
        for row in results.rows("slopes")
    ]
    header = ["Slope (ms per item)", "Intercept (ms)", "Log slope", "Mean time (ms)", "Errors (%)"]
    caption = "The log slope is in ms per doubling of set size."
    return Table(f"{name}/slopes", "Slopes", caption, ["Condition", "Target", *header], lines, 2)
