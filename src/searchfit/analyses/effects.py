"""What the study's conditions and set size do to accuracy and reaction time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis, Step, needs_items
from searchfit.analyses.trends import ALL, Measure, anova_table, trend
from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.parts import Columns, Line, Section, Table, ref
from searchfit.documents.prose import capitalised, number
from searchfit.figures.kinds import curves
from searchfit.figures.plan import Planned
from searchfit.figures.selection import each_task
from searchfit.stats.limits import MIXED, ONE_WAY

if TYPE_CHECKING:
    from searchfit.analyses.results import Results


def _figures(design: Design) -> Iterator[Planned]:
    if not design.models:
        yield from (curves.against_model(shown, model="") for shown in each_task(design))
    yield from curves.time_figures(design)


ANALYSIS = Analysis(
    title="Performance",
    steps=(
        Step(
            name="behaviour",
            compute="searchfit.stats.curves:behaviour_tables",
            reads=("trials",),
            writes=("curves", "error_ranks"),
        ),
        # One job for the tests of all general analyses, which are too quick to start a job each.
        Step(
            name="statistics",
            compute="searchfit.stats.statistics:study_statistics",
            reads=("curves", "regressions", "fits"),
            writes=(
                "anovas",
                "means",
                "t_tests",
                "model_comparison",
                "joint_comparison",
                "model_parameters",
                "left_out",
            ),
            options=lambda study: {
                "baseline": study.models[0] if study.models else "",
                "fixed": sorted(study.fitting.fixed),
            },
            mem_mb=800,
            minutes=5,
        ),
    ),
    why_not=needs_items,
    figures=_figures,
    section=f"{__name__}:section",
)

ACCURACY = Measure("accuracy", "accuracy")
HITS = Measure("hit_rate", "the hit rate")
FALSE_ALARMS = Measure("false_alarm_rate", "the false-alarm rate")
TIME = Measure("median_rt", "median reaction time", unit="s", more="longer")

LABELS = {
    "accuracy": "Accuracy",
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False-alarm rate",
    "median_rt": "Median time (s)",
    "log_J": "Log mean precision",
}
_EFFECTS = {"set_size": "Set size", "condition": "Condition", "interaction": "Interaction"}
_TESTED = ["experiment", "task", "condition", "model", "measure", "factors", "effect"]


def section(results: Results) -> Section:
    means, anovas = _means(results), _anovas(results)
    passages = list(results.passages())
    guide = f"{ref(means)} gives the means" + (
        f" and {ref(anovas)} the tests" if anovas.lines else ""
    )
    figures = results.figures("curves", model=results.baseline)
    accuracy = Section(
        "accuracy",
        "Accuracy",
        [
            *((heading, _accuracy(part)) for heading, part in passages),
            prose.sentences(f"{guide}.", _who(results)),
        ],
        headline=ACCURACY.headline(results),
        figures=figures,
        tables=[means, anovas],
        values=results.values("means", [*_TESTED, "level"]) | results.values("anovas", _TESTED),
    )
    timed = [(heading, text) for heading, part in passages if (text := TIME.paragraph(part))]
    pooling = f"Each subject’s median pools right and wrong answers ({ref(means)})."
    times = Section(
        "times",
        "Reaction times",
        [*timed, pooling] if timed else [],
        figures=results.figures("reaction_times"),
    )
    return Section("performance", ANALYSIS.title, subsections=[accuracy, times])


def _accuracy(results: Results) -> str:
    rates = [
        f"{measure.words} {trend(tests[0])}"
        for measure in (HITS, FALSE_ALARMS)
        if len(tests := measure.set_size_tests(results)) == 1
        and len(tests) == len(ACCURACY.set_size_tests(results))
    ]
    guessing = ""
    if chance := _chance(results):
        guessing = f"Guessing among the options would give {prose.span(chance.values(), 2)}."
    detail = f"{capitalised(prose.series(rates))}." if rates else ""
    return prose.sentences(ACCURACY.paragraph(results), guessing, detail)


def _chance(results: Results) -> dict[int, float]:
    """By set size, where localization offers only some of the items."""
    rows = results.table("curves", binned_by="set_size", measure="accuracy")
    if "chance" not in rows or results.scope["task"] != "localization":
        return {}
    means = rows.groupby("set_size")["chance"].mean()
    return dict(zip(means.index, means, strict=True))


def _who(results: Results) -> str:
    """Whom the means and tests include."""
    between = not results.table("anovas", factors=MIXED).empty
    dropped = results.table("left_out").query("subject != '' and analysis.str.startswith('ANOVA')")
    return prose.sentences(
        "Where each subject took part in one condition, the tests compare groups."
        if between
        else "",
        "Both omit a subject who lacks one of the levels compared." if len(dropped) else "",
        "No one was excluded for guessing or for few trials." if results.design.facts else "",
    )


def _means(results: Results) -> Table:
    sizes = results.design.set_sizes()
    lines: list[Line] = []
    for _, part in results.passages():
        lines.append([places.heading(part.scope)])
        for measure in (ACCURACY, HITS, FALSE_ALARMS, TIME):
            for label, cells in measure.cells(part, sizes).items():
                lines.append([LABELS[measure.name], ALL if label is None else label, *cells])
        if chance := _chance(part):
            levels = (number(chance[size], 2) if size in chance else "" for size in sizes)
            lines.append(["Chance", "", *levels, ""])
    return Table(
        "means",
        "Performance by set size",
        prose.sentences(
            f"Means over subjects, with their standard errors{results.where_several}.",
            "Median times pool right and wrong answers." if results.design.has_rt else "",
        ),
        ["Measure", "Condition", *(prose.equals("𝑁", size) for size in sizes), "Overall"],
        lines,
        stubs=2,
    )


def _anovas(results: Results) -> Table:
    table = results.table("anovas")
    table = table[table["model"].isin(["", *results.design.models[:1]])]
    groups = table.groupby(["experiment", "task", "measure"], sort=False).ngroup()
    table = table.loc[groups.sort_values(kind="stable").index]
    stubs: Columns = {
        "Measure": lambda row: LABELS[row["measure"]],
        "Condition": lambda row: row["condition"] if row["factors"] == ONE_WAY else ALL,
        "Effect": lambda row: _EFFECTS[row["effect"]],
    }
    has_precision = (table["measure"] == "log_J").any()
    remark = f"Precision is that of {results.model(results.baseline)}." if has_precision else ""
    return anova_table("anovas", "Analyses of variance", table, stubs, places.heading, remark)
