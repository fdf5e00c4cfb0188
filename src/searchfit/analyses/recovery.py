"""How near the fits of simulated observers come to the parameters that they were given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis, Step
from searchfit.design import Design
from searchfit.documents.parts import Section, fixed, ref, tabulated
from searchfit.documents.prose import number, records
from searchfit.figures.kinds import parameters

if TYPE_CHECKING:
    from searchfit.analyses.results import Results


def _why_not(design: Design) -> str:
    if design.pooled:
        return "The simulated conditions have parameters of their own, which one fit shares."
    if design.has_true_parameters and design.models:
        return ""
    return "Only observers that were simulated for this study have known parameters."


ANALYSIS = Analysis(
    title="Parameter recovery",
    steps=(
        Step(
            name="recovery",
            compute="searchfit.stats.parameters:recovery",
            reads=("fits", "true_parameters"),
            writes=("recovery",),
            mem_mb=800,
            minutes=5,
        ),
    ),
    why_not=_why_not,
    expected=False,
    figures=parameters.recovery_figures,
    section=f"{__name__}:section",
)


def section(results: Results) -> Section:
    rows = results.table("recovery")
    titles = {"correlation": "Correlation", "bias": "Bias", "rmse": "RMS error"}
    scores = {title: fixed(name, 2) for name, title in titles.items()}
    table = tabulated(
        "recovery",
        "Parameter recovery",
        "All fits of the model that generated the responses, doubtful ones too. Bias and "
        "root-mean-square error are fitted minus true, on the scale named; log is the natural "
        "logarithm.",
        rows,
        stubs={"Parameter": lambda row: results.parameters[row["parameter"]].symbol},
        values={"Scale": "scale", "Fits": "n_fits", **scores, "On a bound": "n_at_bound"},
        heading=places.heading,
    )
    ranked = records(rows.dropna(subset="correlation").sort_values("correlation"))
    headline = text = ""
    if ranked:
        worst, best = (
            f"{number(row['correlation'], 2)} for {results.parameters[row['parameter']].symbol}"
            + (f" in {places.name({'task': row['task']})}" if rows["task"].nunique() > 1 else "")
            for row in (ranked[0], ranked[-1])
        )
        extent = f"was {best}" if len(ranked) == 1 else f"ranged from {worst} to {best}"
        headline = f"The correlation of fitted with true parameters {extent}."
        text = f"{headline} {ref(table)} also gives the bias and the size of the errors."
    return Section(
        "recovery",
        ANALYSIS.title,
        [text],
        headline=headline,
        figures=results.figures("recovery"),
        tables=[table],
        values=results.values("recovery", ["model", "task", "parameter"]),
    )
