"""How times were trimmed, described and tested."""

from collections.abc import Iterator
from pathlib import Path

from searchfit.analyses import places
from searchfit.analyses.classic import tables
from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Section, Value, ref
from searchfit.documents.prose import NO_BREAK, counted, listed, number, setting
from searchfit.stats.limits import (
    LONGEST_IN_MEDIANS,
    MIXED,
    NEAR_DEADLINE,
    PRESSED_SHARE,
    QUANTILES,
    SHORTEST_S,
)

_MEDIAN = "the subject’s median for that kind of display"
_DEFAULTS = {
    "shortest_s": f"{SHORTEST_S}{NO_BREAK}s (or half {_MEDIAN}, if that was less)",
    "longest_s": f"{LONGEST_IN_MEDIANS} times {_MEDIAN}",
}


def section(results: Results) -> Section:
    table, tests = tables.exclusions(results), results.table("slope_tests")
    anovas = results.table("time_anovas")
    is_whole = not results.design.has_items
    excluded = int(results.table("exclusions")["n_excluded"].sum())
    return Section(
        "slope-methods",
        "Analysis of response times",
        paragraphs=[
            ("Exclusions", prose.sentences(*_exclusions(results, ref(table)))),
            ("The deadline", _deadline(results)),
        ],
        tables=[table],
        written=Path(__file__).parents[1] / "latex" / "search_times.tex",
        values={
            "n-excluded": Value(number(excluded), "Trials left out for their times"),
            "time-quantiles": Value(listed(QUANTILES), "The quantiles of times, in percent"),
        },
        flags={
            "slopes/whole": is_whole,
            "slopes/any": "slope_ms" in set(tests["test"]),
            "slopes/group": bool(tests["t"].count()),
            "slopes/shape": "n_linear" in set(tests["test"]),
            "slopes/ratio": "ratio" in set(tests["test"]),
            "slopes/compared": "difference" in set(tests["test"]),
            "slopes/sensitivity": is_whole and not results.table("sensitivity").empty,
            "slopes/anovas": is_whole and not anovas.empty,
            "slopes/between": MIXED in set(anovas["factors"]),
        },
    )


def _limit(results: Results, name: str) -> str:
    given = results.design.settings["trim"][name]

    def words(limit: float | None) -> str:
        return _DEFAULTS[name] if limit is None else f"{setting(limit)}{NO_BREAK}s"

    if not isinstance(given, dict):
        return words(given)
    by_limit: dict[str, list[str]] = {}
    for label in results.design.levels("condition"):
        by_limit.setdefault(words(given.get(label)), []).append(places.condition(label))
    return listed(f"{limit} in {listed(labels)}" for limit, labels in by_limit.items())


def _exclusions(results: Results, table: str) -> Iterator[str]:
    counts = results.table("exclusions")
    total, fast, slow, untimed = (
        int(counts[f"n_{name}"].sum()) for name in ("trials", "fast", "slow", "untimed")
    )
    yield (
        f"We excluded answers that were faster than {_limit(results, 'shortest_s')}, and those "
        f"that were slower than {_limit(results, 'longest_s')}."
    )
    if fast + slow:
        worst = ((counts["n_fast"] + counts["n_slow"]) / counts["n_trials"]).max()
        yield (
            f"That removed {number(fast + slow)} of the {counted(total, 'trial')} "
            f"({prose.rounded(100 * (fast + slow) / total, 2)}%), {number(fast)} as too fast and "
            f"{number(slow)} as too slow ({table})."
        )
        if len(counts) > 1:
            yield f"No subject lost more than {prose.rounded(100 * worst, 2)}% in any condition."
    else:
        yield f"That removed no trial ({table})."
    if untimed:
        yield f"Answers without a time ({number(untimed)}) counted toward the error rates alone."
    if results.design.models or results.design.has_items:
        yield "These exclusions apply only to the slopes and the descriptions that go with them."


def _deadline(results: Results) -> str:
    counts, cut = results.table("exclusions"), results.table("time_cells", cut_off=1)
    limits = counts["deadline_s"].dropna()
    if limits.empty:
        return ""
    late = int(counts["n_late"].sum())
    rule = (
        f"{prose.percent(PRESSED_SHARE)} or more of the times lay in the last "
        f"{prose.percent(1 - NEAR_DEADLINE)} before it"
    )
    keys = [key for key in ("experiment", "task", "condition") if counts[key].nunique() > 1]
    displays = []
    for _, own in cut.groupby([*keys, "target_present"], sort=False):
        row = prose.records(own)[0]
        place = places.name({key: row[key] for key in keys})
        kind = "with a target" if row["target_present"] else "without a target"
        sizes = f"{listed(sorted(set(own['set_size'])))} items {kind}"
        displays.append(f"{sizes} in {place}" if place else sizes)
    return prose.sentences(
        f"The times end at a deadline of {prose.span(limits, 2)}{NO_BREAK}s.",
        f"We excluded {counted(late, 'answer')} logged at it." if late else "",
        "Losing slow answers shortens a mean and flattens a slope, so slopes and tests of time "
        f"omit any kind of display in which {rule}.",
        f"Those were displays of {'; '.join(displays)}." if displays else "There was none.",
    )
