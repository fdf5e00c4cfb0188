"""Times from the items: what `race` predicts for each display, and whether the items help it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis, Step
from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.parts import Line, Section, Table, ref
from searchfit.documents.prose import Row, number, records
from searchfit.figures.kinds import curves
from searchfit.figures.names import TASKS
from searchfit.figures.plan import Planned
from searchfit.figures.selection import each_task
from searchfit.stats.keys import CASE

if TYPE_CHECKING:
    from searchfit.analyses.results import Results

_MODEL = "race"


def _why_not(design: Design) -> str:
    if design.has_items and _MODEL in design.models:
        return ""
    return "It needs the values of the items, and fits of the race model."


def _figures(design: Design) -> Iterator[Planned]:
    return (curves.median_times(shown, _MODEL) for shown in each_task(design))


ANALYSIS = Analysis(
    title="Times from the items",
    steps=(
        Step(
            name="item_gains",
            compute="searchfit.inference.item_times:study_gains",
            reads=("trials", "fits"),
            writes=("item_gains", "item_gain_sums"),
            options=lambda study: {
                "folds": study.extended.folds,
                "seed": study.extended.seed,
                "fitting": study.fitting.options() | {"thorough": study.extended.thorough},
            },
            minutes=120,
        ),
    ),
    why_not=_why_not,
    expected=False,
    figures=_figures,
    section=f"{__name__}:section",
)


def _outcome(row: Row) -> str:
    """One subject gives no interval, and then the sign decides."""
    low, high = (row["sum"] if row["n_subjects"] == 1 else row[end] for end in ("low", "high"))
    return "better" if low > 0 else "worse" if high < 0 else "not clearly better"


def section(results: Results) -> Section:
    sums = results.table("item_gain_sums")
    cases = sums[sums["scope"] == "condition"]
    lines: list[Line] = []
    for _, own in [*cases.groupby(CASE, sort=False), ("", sums[sums["scope"] == "study"])]:
        row, *_ = rows = records(own)
        stubs = [row["experiment"], TASKS.get(row["task"], "All"), row["condition"]]
        lines.append([*stubs, *map(prose.interval, rows)])
    folds = results.design.settings["extended"]["folds"]
    table = Table(
        "item-gains",
        "What the items add to predictions of held-out trials",
        f"The log-likelihood of {results.model(_MODEL)} minus that of the same race with all "
        f"distractors alike, in {folds}-fold cross-validation, summed over subjects with a 95% "
        "bootstrap interval. Positive values favour the items.",
        ["Experiment", "Task", "Condition", "Answers", "Times, given the answer", "Both"],
        lines,
        stubs=3,
    )
    whole = {row["part"]: row for row in records(sums[sums["scope"] == "study"])}
    times, answers = whole["times"], whole["answers"]
    headline = (
        f"In cross-validation, the items predicted the times {_outcome(times)} than set size alone."
    )
    outcomes: dict[str, list[Row]] = {}
    for row in records(cases[cases["part"] == "times"]):
        outcomes.setdefault(_outcome(row), []).append(row)
    where = places.Places(cases[CASE])
    text = prose.sentences(
        "We refitted the race with and without the values of the items, and scored both on trials "
        f"that the fits had not seen ({ref(table)}). Since the items tell much about the answer, "
        "we scored each time given its answer.",
        headline,
        f"The gain in log-likelihood was {prose.interval(times)}, or "
        f"{number(times['sum'] / times['n_trials'], 4)} per trial, and it was positive for "
        f"{prose.share(times['n_better'], times['n_subjects'])} "
        f"{'subjects' if times['n_subjects'] > 1 else 'subject'}.",
        f"Taken apart, their predictions were {where.findings(outcomes)}."
        if len(lines) > 2
        else "",
        f"For the answers themselves, the gain was {prose.interval(answers)}.",
    )
    return Section(
        "item-times",
        ANALYSIS.title,
        [text],
        headline=headline,
        figures=results.figures("item_times"),
        tables=[table],
        values=results.values("item_gain_sums", ["scope", *CASE, "part"]),
    )
