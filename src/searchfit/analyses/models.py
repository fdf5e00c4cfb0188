"""How well the observers fit, and which of them is better."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis, Step, needs_items
from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.parts import Line, Section, Table, ref
from searchfit.documents.prose import Row, capitalised, number, records
from searchfit.figures.kinds import comparison, curves
from searchfit.figures.names import TASKS
from searchfit.figures.plan import Planned
from searchfit.stats.keys import CASE

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results

_POINT = [*CASE, "set_size", "binned_by", "bin"]
_SUMMED = "summed over subjects, with a 95% bootstrap interval"


def needs_models(design: Design) -> str:
    return needs_items(design) or ("" if design.models else "No model was fitted.")


def _figures(design: Design) -> Iterator[Planned]:
    yield from curves.figures(design)
    yield from comparison.figures(design)


ANALYSIS = Analysis(
    title="The observer models",
    steps=(
        Step(
            name="model_curves",
            compute="searchfit.stats.predictions:fitted_curves",
            reads=("trials", "fits"),
            writes=("model_curves",),
        ),
    ),
    why_not=needs_models,
    figures=_figures,
    section=f"{__name__}:section",
    reads=("fits", "curves", "model_comparison", "joint_comparison"),
)


def section(results: Results) -> Section:
    parts = [_fit(results), comparison_section(results), _sharing(results)]
    return Section("models", ANALYSIS.title, subsections=parts)


def misfit(results: Results) -> pd.DataFrame:
    """How far each fit lies from the group's accuracy, on average over the points of all curves."""
    observed = results.table("curves", measure="accuracy")[[*_POINT, "subject", "value"]]
    predicted = results.table("model_curves", measure="accuracy")
    both = predicted.merge(observed, on=[*_POINT, "subject"], suffixes=("_model", ""))
    points = both.groupby(["fit_task", "model", *_POINT], dropna=False, sort=False).agg(
        observed=("value", "mean"), sem=("value", "sem"), predicted=("value_model", "mean")
    )
    points["gap"] = (points["predicted"] - points["observed"]).abs()
    keys = ["experiment", "fit_task", "condition", "model"]
    means = points.groupby(keys, sort=False)[["gap", "sem"]].mean().reset_index()
    fitted = results.table("fits")[[*CASE, "model"]].drop_duplicates()
    if results.design.pooled:
        fitted = fitted.drop(columns="condition")
    return fitted.merge(means.rename(columns={"fit_task": "task"}))


def _stubs(row: Row) -> Line:
    return row["experiment"], TASKS.get(row.get("task", ""), ""), row["condition"]


def _misfit_table(gaps: pd.DataFrame, models: Sequence[str]) -> Table:
    """Two models stand side by side. The names of more would not fit, so each gets a line."""
    side_by_side, lines = len(models) <= 2, []
    for _, own in gaps.groupby(CASE, sort=False):
        gap, row = dict(zip(own["model"], own["gap"], strict=True)), records(own)[0]
        cells = {model: number(gap.get(model, math.nan), 3) for model in models}
        error = number(row["sem"], 3) if own["sem"].notna().any() else ""
        if side_by_side:
            lines.append([*_stubs(row), *cells.values(), error])
        else:
            lines += [
                [*_stubs(row), model, cells[model], error] for model in models if model in gap
            ]
    heads = models if side_by_side else ["Model", "Difference"]
    return Table(
        "misfit",
        "How far the models lie from the data",
        "The absolute difference between the predicted and the observed proportion correct, "
        "averaged over the points of the group’s curves.",
        ["Experiment", "Fit", "Condition", *heads, "Standard error of the data"],
        lines,
        stubs=3 if side_by_side else 4,
    )


def _fit(results: Results) -> Section:
    gaps, models = misfit(results), results.design.models
    table = _misfit_table(gaps, models)
    model = next(name for name in models if name in set(gaps["model"]))
    own = gaps[gaps["model"] == model]
    fitted = places.Places(gaps[CASE])
    miss = (
        f"{capitalised(results.model(model))} missed the observed accuracy by "
        f"{prose.span(own['gap'], 3)} on average"
    )
    verdicts = {
        "below the data’s standard error": records(own[own["gap"] < own["sem"]]),
        "above the data’s standard error": records(own[own["gap"] >= own["sem"]]),
    }
    verdict = f"That is {fitted.findings(verdicts)}." if any(verdicts.values()) else ""
    return Section(
        "fit",
        "Fit to the data",
        [prose.sentences(f"{miss} ({ref(table)}).", verdict)],
        headline=f"{miss}.",
        figures=results.figures("curves", "nearest_distractor"),
        tables=[table],
    )


def _verdict(sums: pd.DataFrame, where: places.Places, better: str) -> tuple[str, str]:
    """How a fit fared by AIC, as in "was worse", and the same with its size and with BIC."""
    found = {}
    for criterion, own in sums.groupby("criterion"):
        favours = own["favours"]
        outcomes = {
            "better": own[favours == better],
            "worse": own[~favours.isin([better, ""])],
            "not clearly different": own[favours == ""],
        }
        found[criterion] = where.findings({word: records(rows) for word, rows in outcomes.items()})
    aic = records(sums[sums["criterion"] == "aic"])
    size = prose.interval(aic[0]) if len(aic) == 1 else prose.span(row["sum"] for row in aic)
    bic = "BIC agreed." if found["bic"] == found["aic"] else f"By BIC it was {found['bic']}."
    by_aic = f"was {found['aic']}"
    return f"{by_aic}.", f"{by_aic} ({prose.equals('ΔAIC', size)}). {bic}"


def _sums(sums: pd.DataFrame, name: str, title: str, caption: str) -> Table:
    lines = []
    for _, own in sums.groupby([key for key in [*CASE, "model"] if key in sums], sort=False):
        aic, bic = (records(own[own["criterion"] == each])[0] for each in ("aic", "bic"))
        lines.append([*_stubs(aic), aic["model"], prose.interval(aic), prose.interval(bic)])
    header = ["Experiment", "Fit", "Condition", "Model", "ΔAIC", "ΔBIC"]
    return Table(name, title, caption, header, lines, stubs=4)


def comparison_section(results: Results, table_name: str = "model_comparison") -> Section:
    sums, baseline = results.table(table_name), results.model(results.baseline)
    table = _sums(
        sums,
        "comparisons",
        "Model comparison",
        f"The criterion of {baseline} minus that of the model named, {_SUMMED}"
        f"{results.where_several}. Positive values favour the model named.",
    )
    short: dict[float, str] = {}
    long: list[str] = []
    opening = f"Compared by AIC with {baseline}, "
    for model, own in sums.groupby("model", sort=False):
        where, name = results.places(table="fits"), str(model)
        brief, whole = _verdict(own, where, better=name)
        total = own.loc[own["criterion"] == "aic", "sum"].sum()
        among = ", the best of the others," if sums["model"].nunique() > 1 else ""
        short[total] = f"{opening}{results.model(name)}{among} {brief}"
        long.append(f"{'By AIC, ' if long else opening}{results.model(name)} {whole}")
    if sums["low"].isna().any():
        long.append("A single subject gives no interval, so there the sign alone decides.")
    return Section(
        "comparison",
        "Model comparison",
        [prose.sentences(*long)],
        headline=short[max(short)] if short else "",
        figures=results.figures("model_comparison"),
        tables=[table],
        values=results.values(table_name, [*CASE, "model", "criterion"]),
    )


def _sharing(results: Results) -> Section:
    sums = results.table("joint_comparison")
    table = _sums(
        sums,
        "sharing",
        "Joint against separate fits",
        f"The criterion of the two separate fits minus that of the joint fit, {_SUMMED}"
        f"{results.where_several}. Positive values favour the joint fit.",
    )
    where, text = results.places(["experiment", "condition"], "fits"), []
    for model, own in sums.groupby("model", sort=False):
        subject = f"the joint fit of {results.model(str(model))}"
        _, whole = _verdict(own, where, better="joint")
        text.append(f"Compared by AIC with separate fits, {subject} {whole}")
    question = f"We asked whether one set of parameters serves both tasks ({ref(table)})."
    return Section(
        "sharing",
        "One observer for both tasks",
        [prose.sentences(question, *text)] if text else [],
        tables=[table],
        values=results.values(
            "joint_comparison", ["experiment", "condition", "model", "criterion"]
        ),
    )
