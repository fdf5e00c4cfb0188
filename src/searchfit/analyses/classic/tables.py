"""The printed tables of the classic study."""

import pandas as pd

from searchfit.analyses import places
from searchfit.analyses.results import Results
from searchfit.analyses.trends import ALL, anova_table
from searchfit.documents import prose
from searchfit.documents.parts import Cell, Columns, Line, Table, fixed, tabulated
from searchfit.documents.prose import NO_VALUE, Row, mean_and_sem, number
from searchfit.figures.names import spread
from searchfit.stats.keys import CASE
from searchfit.stats.limits import BY_PRESENCE, MIXED, ONE_WAY, PRESENCE, QUANTILES, TWO_WAY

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
_LINES = {"Intercept": "intercept_ms", "Log slope": "log_slope_ms"}


def with_interval(test: Row, decimals: int = 1) -> str:
    return prose.bracketed(*(number(test[name], decimals) for name in ("estimate", "low", "high")))


def _heading(results: Results) -> Cell:
    """Each experiment and task, if there are several."""
    varying = [key for key in ("experiment", "task") if len(results.design.levels(key)) > 1]
    return lambda row: places.heading({key: row[key] for key in varying})


def _kinds(results: Results) -> pd.DataFrame:
    """Each condition's displays with a target, and then those without."""
    kinds = results.table("slopes")[[*CASE, "target_present"]].drop_duplicates()
    kinds = kinds.assign(case=kinds.groupby(CASE, sort=False).ngroup())
    return kinds.sort_values(["case", "target_present"], ascending=[True, False]).drop(
        columns="case"
    )


def _stubs(results: Results) -> Columns:
    has_absent = not results.table("slopes", target_present=0).empty
    target = {value: word.capitalize() if has_absent else "" for value, word in PRESENCE.items()}
    return {"Condition": "condition", "Target": lambda row: target[row["target_present"]]}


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
    values = {title: fixed(name) for name, title in shown.items()}
    values["Range (s)"] = lambda row: prose.span([row["fastest_s"], row["slowest_s"]], 2)
    return tabulated(
        "exclusions",
        "Trials excluded for their times",
        "The range is that of all times, before any was excluded.",
        sums.reset_index(),
        stubs={"Condition": "condition"},
        values=values,
        heading=_heading(results),
    )


def _tested(results: Results, name: str, decimals: int = 1) -> Cell:
    return lambda row: (
        with_interval(test, decimals) if (test := _tests(results, row).get(name)) else NO_VALUE
    )


def slopes(results: Results) -> Table:
    rows, shape = [], ["𝑅², linear", "𝑅², log", "Linear better"]
    for kind in prose.records(_kinds(results)):
        own, cells = results.table("slopes", **kind), ["", "", ""]
        if count := _tests(results, kind).get("n_linear"):
            cells = [number(own[name].median(), 2) for name in ("r_squared", "log_r_squared")]
            cells.append(f"{number(count['estimate'])} of {count['n_subjects']}")
        means = {title: mean_and_sem(own[name].dropna(), 0) for title, name in _LINES.items()}
        rows.append(kind | means | dict(zip(shape, cells, strict=True)))
    return tabulated(
        "slopes",
        "Search slopes",
        f"Means over subjects, with a 95% interval or ± SEM{results.where_several}. The slope is "
        "in ms per item, its intercept in ms, and the log slope in ms per doubling of set size. "
        "Any 𝑅² is the median over subjects, beside the count of those whom a line in set size "
        "fits better.",
        pd.DataFrame(rows),
        stubs=_stubs(results),
        values={"Slope": _tested(results, "slope_ms"), **{n: n for n in [*_LINES, *shape]}},
        heading=_heading(results),
    )


def trade(results: Results) -> Table:
    return tabulated(
        "trade",
        "Slopes of time, of errors and of both together",
        f"Per item: means over subjects, with 95% intervals{results.where_several}. Inverse "
        "efficiency is mean correct time divided by the proportion correct.",
        _kinds(results),
        stubs=_stubs(results),
        values={
            "Time (ms)": _tested(results, "slope_ms"),
            "Errors (percentage points)": _tested(results, "error_slope", 2),
            "Inverse efficiency (ms)": _tested(results, "efficiency_slope_ms"),
        },
        heading=_heading(results),
    )


def by_set_size(results: Results) -> Table:
    sizes = spread(results.design.set_sizes())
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
    count = len(results.design.set_sizes())
    caption = prose.sentences(
        f"Means over subjects, with their standard errors{results.where_several}.",
        "Times are those of correct answers.",
        f"tables/time_cells.csv has all {count} set sizes." if count > len(sizes) else "",
    )
    return Table("search-means", "Times and errors by set size", caption, header, lines, stubs=1)


def quantiles(results: Results) -> Table:
    columns, rows = [f"q{each}_ms" for each in QUANTILES], []
    for kind in prose.records(_kinds(results)):
        means = results.table("time_cells", **kind).groupby("set_size")[columns].mean().dropna()
        rows += [{**kind, "size": n, **means.loc[n]} for n in spread(list(means.index), 2)]
    return tabulated(
        "quantiles",
        "Quantiles of correct times",
        "In ms, averaged over subjects, at the smallest and the largest set size.",
        pd.DataFrame(rows),
        stubs={**_stubs(results), "𝑁": "size"},
        values={f"{each}%": fixed(f"q{each}_ms") for each in QUANTILES},
        heading=_heading(results),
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

    def effect(row: Row) -> str:
        second = "presence" if row["factors"] == BY_PRESENCE else "condition"
        return _EFFECTS.get(row["effect"], f"Set size × {second}")

    stubs: Columns = {
        "Measure": lambda row: measures[row["measure"]],
        "Condition": lambda row: ALL if row["factors"] in (TWO_WAY, MIXED) else row["condition"],
        "Effect": effect,
    }
    table, title = (
        table.sort_values(["place", "rank"], kind="stable"),
        "Analyses of variance of times and errors",
    )
    return anova_table("time-anovas", title, table, stubs, _heading(results))


def subject_slopes(results: Results, name: str) -> Table:
    values = {
        "Slope (ms per item)": fixed("slope_ms", 1),
        "Intercept (ms)": fixed("intercept_ms"),
        "Log slope": fixed("log_slope_ms"),
        "Mean time (ms)": fixed("mean_rt_ms"),
        "Errors (%)": fixed("error_rate", 1, times=100),
    }
    caption, rows = "The log slope is in ms per doubling of set size.", results.table("slopes")
    return tabulated(
        f"{name}/slopes", "Slopes", caption, rows, stubs=_stubs(results), values=values
    )
