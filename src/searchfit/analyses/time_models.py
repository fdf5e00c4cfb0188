"""The models of answers and times: how they fit, which is better, and their parameters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from searchfit.analyses import models, parameters, places
from searchfit.analyses.analysis import Analysis, Step
from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.parts import Line, Section, Table, fixed, ref, tabulated
from searchfit.documents.prose import NO_BREAK, records, rounded
from searchfit.figures.kinds import comparison, time_fits
from searchfit.figures.plan import Planned
from searchfit.observer.model import Model
from searchfit.stats.keys import CASE

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results


def needs_time_models(design: Design) -> str:
    return "" if design.fits_times else "No model of times was fitted."


def _figures(design: Design) -> Iterator[Planned]:
    yield from time_fits.figures(design)
    if not design.has_items:
        yield from comparison.figures(design, "time_comparison")


ANALYSIS = Analysis(
    title="The models of answers and times",
    steps=(
        Step(
            name="time_fits",
            compute="searchfit.stats.time_fits:study_time_fits",
            reads=("trials", "fits"),
            writes=("time_fits", "time_curves", "time_comparison"),
            options=lambda study: {"baseline": study.models[0] if study.models else ""},
            minutes=30,
        ),
    ),
    why_not=needs_time_models,
    expected=False,
    replaces=(parameters.ANALYSIS.title,),
    figures=_figures,
    section=f"{__name__}:section",
    methods="searchfit.analyses.time_methods:methods",
    reads=("fits",),
)


def section(results: Results) -> Section:
    parts = [
        _fit(results),
        _comparison(results),
        _estimates(results),
        parameters.cautions(results, "medians"),
    ]
    return Section("time-models", ANALYSIS.title, subsections=parts)


def _misfit(results: Results) -> pd.DataFrame:
    """The mean absolute gap between each fit and its subject's data, by measure."""
    points = results.table("time_fits")
    gaps = points.assign(gap=(points["predicted"] - points["observed"]).abs())
    means = gaps.pivot_table("gap", [*CASE, "model"], "measure", sort=False)
    return means.reindex(columns=["quantile", "error_rate"]).reset_index()


def _fit(results: Results) -> Section:
    gaps = _misfit(results)
    several = gaps[["experiment", "task"]].nunique().max() > 1
    table = tabulated(
        "time-misfit",
        "How far the fits lie from the data",
        "The absolute difference between a subject’s data and their fit, averaged over subjects, "
        "set sizes and the target’s presence. It includes the sampling error of the data.",
        gaps,
        stubs={"Condition": "condition", "Model": "model"},
        values={
            "Quantiles (ms)": fixed("quantile", times=1000),
            "Error rate (points)": fixed("error_rate", 1, times=100),
        },
        heading=lambda row: places.heading(row) if several else "",
    )
    misses = [
        f"{prose.span(1000 * own['quantile'])}{NO_BREAK}ms for {results.model(str(model))}"
        for model, own in gaps.dropna().groupby("model", sort=False)
    ]
    opening = "On average, the fits missed the quantiles of correct times by"
    return Section(
        "time-fit",
        "Fit to the times",
        [f"{opening} {prose.listed(misses)} ({ref(table)})."] if misses else [],
        figures=results.figures("time_quantiles", "time_distributions"),
        tables=[table],
    )


def _comparison(results: Results) -> Section:
    """As for any models, and with the number of subjects whom each describes best."""
    if results.design.has_items or len(results.design.models) < 2:
        # With items, the analysis of the models' answers has compared them.
        return Section("time-comparison", "")
    whole = models.comparison_section(results, "time_comparison")
    sums = results.table("fits").pivot_table("aic", ["experiment", "subject"], "model", "sum")
    best = sums.idxmin(axis=1).value_counts()
    if len(sums) == 1:
        return whole
    most = (
        f"{results.model(str(best.index[0]))} for {prose.share(best.iloc[0], len(sums))} subjects"
    )
    text = f"The lowest AIC was that of {most}."
    return replace(whole, paragraphs=[f"{whole.passages[0].text} {text}"])


def _estimates(results: Results) -> Section:
    tables = [_estimates_of(results, model) for model in results.design.models]
    text = (
        f"The estimates are summarised in {prose.listed(map(ref, tables))}. Several parameters "
        "trade off against each other, so compare them between conditions with care."
    )
    return Section("time-parameters", "Parameters", [text], tables=tables)


def _estimates_of(results: Results, model: str) -> Table:
    fits, conditions = results.estimates(model=model), results.design.levels("condition")
    sizes, tasks = results.design.set_sizes(), results.design.levels("task")
    lines: list[Line] = []
    for _, part in fits.groupby(["experiment", "task"], sort=False):
        if fits[["experiment", "task"]].nunique().max() > 1:
            lines.append([places.heading(records(part[:1])[0])])
        for each in Model.parse(model).parameters(sizes, tasks):
            if each.name in part and part[each.name].notna().any():
                cells = (_quartiles(part[part["condition"] == c], each.name) for c in conditions)
                lines.append([each.label, *cells])
    return Table(
        f"estimates-{model.replace('_', '-')}",
        f"Estimates of {results.model(model)}",
        prose.sentences(
            f"Medians over subjects, with the quartiles in brackets{results.where_several}.",
            parameters.legend(lines, "A marked median includes a value"),
        ),
        ["Parameter", *(name or "Estimate" for name in conditions)],
        lines,
        stubs=1,
    )


def _quartiles(fits: pd.DataFrame, name: str) -> str:
    low, median, high = (rounded(e, 2) for e in fits[name].quantile([0.25, 0.5, 0.75]).round(4))
    spread = f" [{low},{NO_BREAK}{high}]" if fits[name].count() > 1 else ""
    return median + spread + parameters.marks_of(records(fits), name)
