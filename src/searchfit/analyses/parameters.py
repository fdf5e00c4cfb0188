"""The fitted parameters: what condition and set size do to them, and which deserve caution."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis
from searchfit.analyses.models import needs_models
from searchfit.analyses.trends import ALL, Measure
from searchfit.documents import prose
from searchfit.documents.parts import Line, Section, Table, fixed, ref, tabulated
from searchfit.documents.prose import NO_BREAK, SIGNIFICANCE, Row, number, records
from searchfit.figures.kinds import parameters
from searchfit.figures.names import TASKS
from searchfit.observer.parameters import Parameter
from searchfit.trials.findings import MARKS

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results

ANALYSIS = Analysis(
    title="The parameters",
    why_not=needs_models,
    figures=parameters.figures,
    section=f"{__name__}:section",
    reads=("fits", "means", "anovas", "t_tests"),
)

_ON_BOUND, _UNDETERMINED, _REMARK = "*", "†", "‡"
_MEANINGS = {
    _ON_BOUND: "lies on a bound",
    _UNDETERMINED: "the trials do not determine",
    _REMARK: "comes from trials on which the text remarks",
}
_MOST_SUBJECTS_NAMED = 6


def section(results: Results) -> Section:
    parts = [_precision(results), _tau(results), cautions(results)]
    return Section("parameters", ANALYSIS.title, subsections=parts)


def marks_of(fits: Iterable[Row], name: str) -> str:
    """The signs that any of these fits gives to its estimate of a parameter."""
    signs = set()
    for fit in fits:
        if math.isnan(fit.get(name, math.nan)):
            continue
        holds = (
            *(f" {name} " in f" {fit[key]} " for key in ("at_bound", "undetermined")),
            fit["facts"],
        )
        signs |= {sign for sign, held in zip(_MEANINGS, holds, strict=True) if held}
    return "".join(sign for sign in _MEANINGS if sign in signs)


def legend(lines: list[Line], opening: str) -> str:
    cells = "".join(cell[-len(_MEANINGS) :] for line in lines for cell in line[1:])
    used = [f"{words} ({sign})" for sign, words in _MEANINGS.items() if sign in cells]
    return f"{opening} that {prose.alternatives(used)}." if used else ""


def _doubtful(results: Results, names: Iterable[str]) -> bool:
    """Whether a mean or a test of these parameters rests on values that are no sound estimates."""
    fits = records(results.estimates(model=results.baseline))
    return any(marks_of(fits, name).strip(_ON_BOUND) for name in names)


def _precision(results: Results) -> Section:
    measure = _precision_of(results.baseline)
    names = [name for name, each in results.parameters.items() if _is_by_set_size(each)]
    by_set_size, others = _by_set_size(results), _estimates(results)
    caution = f"This includes estimates that {ref(by_set_size)} marks as doubtful."
    paragraphs: list[str | tuple[str, str]] = [
        (heading, prose.sentences(text, caution if _doubtful(part, names) else ""))
        for heading, part in results.passages("fits")
        if (text := measure.paragraph(part))
    ]
    means = f"These are geometric means for {results.model(results.baseline)} ({ref(by_set_size)})."
    rest = f"{ref(others)} gives the parameters that hold for all set sizes."
    if results.design.formulas:
        means += f" {parameters.AT_REFERENCE}"
    paragraphs.append(prose.sentences(means if paragraphs else "", rest if others.lines else ""))
    headline = measure.headline(results)
    if headline and len(results.design.models) > 1:
        headline = f"Under {results.model(results.baseline)}, {headline[0].lower()}{headline[1:]}"
    if headline and _doubtful(results, names):
        headline += " Some of these estimates are doubtful."
    return Section(
        "precision",
        "Precision",
        paragraphs,
        headline=headline,
        figures=results.figures("parameters", "other_parameters", "decision_noise"),
        tables=[by_set_size, others],
    )


def _precision_of(model: str) -> Measure:
    return Measure("log_J", "mean precision", model=model)


def _is_by_set_size(parameter: Parameter) -> bool:
    return parameter.family == "J" and parameter.set_size is not None


def _by_set_size(results: Results) -> Table:
    sizes = results.design.set_sizes()
    lines: list[Line] = []
    for model, (_, part) in product(results.design.models, results.passages("fits")):
        fits, own = records(part.estimates(model=model)), []
        for label, cells in _precision_of(model).cells(part, sizes).items():
            chosen = [fit for fit in fits if label in (None, fit["condition"])]
            marks = [marks_of(chosen, f"J{size}") for size in sizes]
            marks.append("".join(sign for sign in _MEANINGS if sign in "".join(marks)))
            marked = (cell and cell + signs for cell, signs in zip(cells, marks, strict=True))
            own.append([ALL if label is None else label, *marked])
        if own:
            lines += [[places.heading(part.scope, results.model(model))], *own]
    return Table(
        "precision",
        "Mean precision by set size",
        prose.sentences(
            "Geometric means over the subjects who have an estimate at every level compared, with "
            "the standard error of the natural logarithm in parentheses.",
            legend(lines, "A marked mean includes a value"),
        ),
        ["Condition", *(prose.equals("𝑁", size) for size in sizes), "Overall"],
        lines,
        stubs=1,
    )


def _estimated(results: Results, fits: pd.DataFrame, effects: bool = False) -> list[Parameter]:
    """The parameters that have a value in some of these fits, and if wanted their effects."""
    known, low, high = list(results.parameters.values()), -math.inf, math.inf
    for name in fits.filter(like=":").columns if effects else ():
        known.append(Parameter(name, low, high, (low, high), (), scale="linear", symbol=name))
    return [each for each in known if each.name in fits and fits[each.name].notna().any()]


def _estimates(results: Results) -> Table:
    fits = results.estimates()
    columns = [each for each in _estimated(results, fits) if not _is_by_set_size(each)]
    lines: list[Line] = []
    for model in results.design.models if columns else ():
        for _, part in fits[fits["model"] == model].groupby(["experiment", "task"], sort=False):
            lines.append([places.heading(records(part[:1])[0], results.model(model))])
            for condition, own in part.groupby("condition", sort=False):
                rows = records(own)
                means = (
                    _mean(each, own[each.name]) + marks_of(rows, each.name) for each in columns
                )
                lines.append([str(condition), *means])
    return Table(
        "estimates",
        "Estimates of the parameters that hold for all set sizes",
        prose.sentences(
            "Geometric means over subjects, with the standard error of the natural logarithm in "
            "parentheses; for a probability or a parameter that can be zero, the plain mean and "
            "its standard error.",
            legend(lines, "A marked mean includes a value"),
        ),
        ["Condition", *(each.symbol for each in columns)],
        lines,
        stubs=1,
    )


def _mean(parameter: Parameter, values: pd.Series) -> str:
    values = values.dropna()
    if values.empty:
        return prose.NO_VALUE
    mean = number(values.mean(), 2)
    if parameter.scale == "log":
        values = values.map(math.log)
        mean = prose.rounded(math.exp(values.mean()))
    return f"{mean}{NO_BREAK}({number(prose.sem(values), 2)})" if len(values) > 1 else mean


def _tau(results: Results) -> Section:
    tests = results.table("t_tests", model=results.baseline)
    if tests.empty:
        return Section("tau", "")
    table = tabulated(
        "t-tests",
        "The scale of precision between conditions",
        f"The 𝑡-tests of log τ in {results.model(results.baseline)}, first minus second. They are "
        "paired, unless no subject took part in both conditions.",
        tests.assign(fit=tests["task"].map(TASKS), p=tests["p"].map(prose.probability)),
        stubs={"Experiment": "experiment", "Fit": "fit", "First": "first", "Second": "second"},
        values={
            "Difference": fixed("mean_difference", 2),
            "𝑡": fixed("t", 2),
            "df": "df",
            "𝑝": "p",
        },
    )
    larger: dict[str, list[Row]] = {}
    for test in records(tests[tests["p"] < SIGNIFICANCE]):
        pair = [places.condition(test[key]) for key in ("first", "second")]
        higher, lower = pair if test["mean_difference"] > 0 else reversed(pair)
        larger.setdefault(f"larger in {higher} than in {lower}", []).append(test)
    where = results.places(["experiment", "task"], "fits").where
    finding = "did not differ significantly between the conditions"
    if larger:
        finding = "was " + prose.series(words + where(rows) for words, rows in larger.items())
    others = 0 < sum(map(len, larger.values())) < len(tests)
    text = prose.sentences(
        f"The scale τ, which sets how much precision varies, {finding} ({ref(table)}).",
        "No other difference was significant." if others else "",
        f"This includes estimates that {ref('table/estimates')} marks as doubtful."
        if _doubtful(results, ["tau"])
        else "",
    )
    values = results.values("t_tests", ["experiment", "task", "model", "first", "second"])
    return Section("tau", "Variability of precision", [text], tables=[table], values=values)


def _whose(results: Results, fits: pd.DataFrame) -> str:
    subjects = fits[["experiment", "subject"]].drop_duplicates()
    if len(subjects) > _MOST_SUBJECTS_NAMED:
        return prose.counted(len(subjects), "subject")
    names = []
    for experiment, own in subjects.groupby("experiment", sort=False):
        words = f"subject{'s' if len(own) > 1 else ''} {prose.listed(own['subject'])}"
        if len(results.design.levels("experiment")) > 1:
            words += f" of {places.name({'experiment': experiment})}"
        names.append(words)
    return prose.listed(names)


def cautions(results: Results, summaries: str = "means") -> Section:
    fits = results.estimates()
    estimated, text = _estimated(results, results.table("fits"), effects=True), []
    for column, claim in [
        ("undetermined", "In some fits of {whose}, the trials did not determine {names}."),
        ("at_bound", "An estimate of {names} lay on a bound for {whose}."),
    ]:
        marked = f" {' '.join(fits[column])} "
        symbols = [each.symbol for each in estimated if f" {each.name} " in marked]
        if symbols:
            whose = _whose(results, fits[fits[column] != ""])
            text.append(claim.format(names=prose.alternatives(symbols), whose=whose))
    codes = fits["facts"].str.split()
    for code in codes.explode().dropna().unique():
        whose = _whose(results, fits[codes.map(lambda own, code=code: code in own)])
        text.append(f"The remark “{MARKS[code]}” applies to trials of {whose}.")
    if text:
        uses = f"the {summaries}, tests and comparisons"
        text.append(f"These fits enter {uses}; the tables mark the {summaries}.")
    return Section("marks", "Estimates to read with caution", [prose.sentences(*text)])


def subject_fits(results: Results, model: str, name: str) -> Table:
    """The fits of one model to the one subject in the scope."""
    fits = results.estimates(model=model)
    columns = _estimated(results, fits, effects=True)

    def line(fit: Row) -> Line:
        # The remarks have a column of their own.
        unremarked = [{**fit, "facts": ""}]
        values = [
            prose.rounded(round(fit[e.name], 5)) + marks_of(unremarked, e.name) for e in columns
        ]
        scores = [number(fit[score], 1) for score in ("log_likelihood", "aic", "bic")]
        remarks = ", ".join(MARKS[code] for code in fit["facts"].split())
        stubs = [TASKS[fit["task"]], fit["condition"]]
        return [*stubs, number(fit["n_trials"]), *values, *scores, remarks]

    lines, symbols = [line(fit) for fit in records(fits)], [each.symbol for each in columns]
    header = ["Fit", "Condition", "Trials", *symbols, "Log-lik.", "AIC", "BIC", "Remarks"]
    title, caption = f"Fits of {results.model(model)}", legend(lines, "A sign marks a value")
    return Table(f"{name}/{model}", title, caption, header, lines, stubs=2, notes=1)
