"""What the columns in a study's formulas do to the parameters, and to accuracy and time."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis, Step
from searchfit.analyses.effects import ACCURACY, FALSE_ALARMS, HITS, LABELS, TIME
from searchfit.analyses.trends import Measure, anova_table, f_test, t_test
from searchfit.analyses.wording import beyond_family, finding, quantity, size, term
from searchfit.documents import prose
from searchfit.documents.parts import Columns, Line, Section, Table, ref, sectioned
from searchfit.documents.prose import NO_BREAK, SIGNIFICANCE, Row, capitalised, number, records
from searchfit.figures.kinds import effects
from searchfit.stats.keys import CASE

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results

ANALYSIS = Analysis(
    title="Effects",
    steps=(
        Step(
            name="effects",
            compute="searchfit.inference.effects:study_effects",
            reads=("trials", "fits"),
            writes=("effects", "omnibus_tests", "subject_effects", "effect_anovas", "effect_means"),
            options=lambda study: {"formulas": study.formulas, "fitting": study.fitting.options()},
        ),
    ),
    why_not=lambda design: "" if design.formulas else "The study has no formulas.",
    expected=False,
    figures=effects.figures,
    section=f"{__name__}:section",
)

_ORDER = {"within": 0, "between": 1, "interaction": 2}
_DOUBTFUL = "†"
_MOST_IN_THE_HEADLINE = 4
_FITS_OF_A_TEST = [*CASE, "model", "parameter"]


def section(results: Results) -> Section:
    parts = [_on_parameters(results), _on_behaviour(results)]
    return Section("effects", ANALYSIS.title, subsections=parts)


def methods(results: Results) -> Section:
    """What the methods say of the formulas and their tests."""
    design = results.design
    if not design.formulas:
        return Section("formulas", "")
    tests, anovas = results.table("effects"), results.table("effect_anovas")
    references = dict.fromkeys(
        f"“{row[f'{side}_reference']}” for {row[side]}"
        for row in records(tests)
        for side in ("within", "between")
        if row[f"{side}_reference"]
    )
    model = prose.sentences(
        f"The parameters followed the formula{'s' if len(design.formulas) > 1 else ''} "
        f"{prose.listed(f'“{text}”' for text in design.formulas)}, in each model that has the "
        "parameter. Each term adds an effect to the natural logarithm of a positive parameter, or "
        "to the logit of a probability; a colon marks an interaction, and a star the main effects "
        "with their interactions. All other parameters were shared.",
        f"Categories were compared with a reference: {prose.listed(references)}."
        if references
        else "",
        "A subject’s conditions were fitted together." if design.pooled else "",
    )
    two_stages = (
        "Each subject’s fit held the terms that vary within that subject. We then regressed the "
        "estimates on the terms that differ between subjects, centred on their means, so that "
        "every effect could vary over subjects. A parameter with a value for each set size entered "
        "as the mean of these. Brackets give 95% intervals. Their standard errors (HC2) and "
        "degrees of freedom (Bell–McCaffrey) allow the subjects’ variances to differ."
    )
    alone = (
        "For a single subject, brackets give the 95% profile-likelihood interval and 𝑝 is that of "
        "a likelihood-ratio test; both speak of that person only."
    )
    anova = (
        "Accuracy and, where there are any, rates and median times were analysed by the same "
        "categories in mixed analyses of variance with Type III sums of squares. Numbers that "
        "differ between subjects were centred covariates; those that differ between trials were "
        "averaged over."
    )
    omnibus = (
        "A term with more than two levels was also tested as a whole, by the approximate Hotelling "
        "test that extends these errors and degrees of freedom to several contrasts."
    )
    how = prose.sentences(
        two_stages if (tests["n_subjects"] != 1).any() else "",
        omnibus if results.table("omnibus_tests")["F"].notna().any() else "",
        alone if (tests["n_subjects"] == 1).any() else "",
        anova if anovas["F"].notna().any() else "",
    )
    return Section("formulas", "Effects and their tests", [model, how])


def _reported(results: Results) -> pd.DataFrame:
    """The tests that the text speaks of: for each parameter, those of its first model."""
    design, tests = results.design, results.table("effects")
    wanted = [
        row["model"] == effects.reported_model(design, row["parameter"])
        and row["task"] in effects.reported_fits(design, row["experiment"])
        for row in records(tests)
    ]
    return tests[wanted] if any(wanted) else tests


def _by_kind(tests: pd.DataFrame) -> list[Row]:
    return sorted(records(tests), key=lambda row: _ORDER.get(row["kind"], len(_ORDER)))


def _heading(table: pd.DataFrame, own: pd.DataFrame) -> str:
    row = {key: own[key].iloc[0] for key in CASE if table[key].nunique() > 1}
    return places.heading(row, row.get("condition", ""))


def _statistics(test: Row) -> str:
    return f"{size(test)}; {prose.p_equals(test['p']) if math.isnan(test['t']) else t_test(test)}"


def _df(degrees: float) -> str:
    return number(degrees, 1).removesuffix(".0")


def _as_a_whole(test: Row, results: Results) -> str:
    words = " × ".join(filter(None, [test["within"], test["between"]]))
    words = f"the interaction {words}" if " × " in words else words
    did = "depended" if test["p"] < SIGNIFICANCE else "did not depend significantly"
    is_alone = math.isnan(test["F"])
    statistics = (
        prose.p_equals(test["p"]) if is_alone else f_test({**test, "df2": _df(test["df2"])})
    )
    what, where = quantity(test["parameter"], results.design), test["at"] and f" at {test['at']}"
    return f"Over all levels, {what} {did} on {words}{where} ({statistics})."


def _clause(test: Row, results: Results) -> str:
    what = quantity(test["parameter"], results.design)
    clause = finding(test, what, is_clear=test["p"] < SIGNIFICANCE, hedge="significantly")
    others = results.rows("effects", **{key: test[key] for key in (*CASE, "model")})
    return clause + beyond_family(test, others, results.design)


def _on_parameters(results: Results) -> Section:
    reported, table = _reported(results), _tests_table(results)
    paragraphs: list[str | tuple[str, str]] = []
    headline = ""
    for _, own in reported.groupby(CASE, sort=False):
        tested = _by_kind(own.dropna(subset="p"))
        wholes = results.table("omnibus_tests").merge(own[_FITS_OF_A_TEST].drop_duplicates())
        text = [_as_a_whole(test, results) for test in _by_kind(wholes.dropna(subset="p"))]
        text += [f"{capitalised(_clause(test, results))} ({_statistics(test)})." for test in tested]
        for problem, rows in own[own["p"].isna()].groupby("problem", sort=False):
            text.append(f"We could not test {prose.listed(rows['effect'])}. {problem}")
        if doubtful := max((test["n_doubtful"] for test in tested), default=0):
            text.append(
                f"Estimates were doubtful in up to {prose.counted(int(doubtful), 'subject')}."
            )
        paragraphs.append((_heading(reported, own), prose.sentences(*text)))
        if tested and not headline:
            headline = _headline(tested, _heading(reported, own), results)
    models = results.models(reported["model"].unique())
    fits = "the joint fits" if set(reported["task"]) == {"joint"} else "the fits"
    paragraphs.append(
        f"These tests rest on {fits} of {models}. {ref(table)} gives those of all fits."
    )
    return Section(
        "effects-on-parameters",
        "Effects on the parameters",
        paragraphs if len(reported) else [],
        headline=headline,
        figures=results.figures("effects"),
        tables=[table],
        values=results.values("effects", [*CASE, "model", "effect"])
        | results.values("omnibus_tests", [*CASE, "model", "effect"]),
    )


def _headline(tests: list[Row], where: str, results: Results) -> str:
    """Every main effect, clear or not, and the interactions that were significant."""
    told = [test for test in tests if test["kind"] != "interaction" or test["p"] < SIGNIFICANCE]
    told = (told or tests)[:_MOST_IN_THE_HEADLINE]
    text = prose.sentences(*(f"{capitalised(_clause(e, results))} ({size(e)})." for e in told))
    caution = "Some of the estimates are doubtful." if any(e["n_doubtful"] for e in told) else ""
    return prose.sentences(f"{where}: {text[0].lower()}{text[1:]}" if where else text, caution)


def _tests_table(results: Results) -> Table:
    tests = results.table("effects")

    def line(row: Row) -> Line:
        digits = 2 if math.isnan(row["se"]) else max(2, 1 - math.floor(math.log10(row["se"])))
        return [
            row["parameter"],
            term(row) + (_DOUBTFUL if row["n_doubtful"] > 0 else ""),
            number(row["n_subjects"]),
            prose.bracketed(*(number(row[name], digits) for name in ("estimate", "low", "high"))),
            number(row["t"], 2),
            _df(row["df"]),
            prose.NO_VALUE if math.isnan(row["p"]) else prose.probability(row["p"]),
        ]

    def heading(row: Row) -> str:
        return places.heading(row, row["condition"], results.model(row["model"]))

    return Table(
        "effects",
        "Effects on the parameters",
        prose.sentences(
            "Estimates with 95% intervals, in natural logarithms of a positive parameter or in "
            "logits of a probability. The effect of a number is that of one unit.",
            f"A marked test ({_DOUBTFUL}) includes an estimate that lies on a bound, is not "
            "determined, or comes from trials on which the text remarks."
            if (tests["n_doubtful"] > 0).any()
            else "",
        ),
        ["Parameter", "Term", "Subjects", "Estimate", "𝑡", "df", "𝑝"],
        sectioned(tests, heading, line),
        stubs=2,
    )


def _on_behaviour(results: Results) -> Section:
    anovas, tables = results.table("effect_anovas"), [_means_table(results), _anova_table(results)]
    paragraphs: list[str | tuple[str, str]] = []
    for _, own in anovas.groupby(CASE, sort=False):
        text = [_measure(each, own[own["measure"] == each.name]) for each in (ACCURACY, TIME)]
        if left_out := int(own["n_left_out"].max()):
            whom = prose.counted(left_out, "subject")
            text.append(f"We left out up to {whom} who lacked trials in some cell.")
        paragraphs.append((_heading(anovas, own), prose.sentences(*dict.fromkeys(text))))
    if tables[1].lines:
        paragraphs.append(f"{ref(tables[0])} gives the means and {ref(tables[1])} all tests.")
    return Section(
        "effects-on-performance",
        "Effects on performance",
        paragraphs,
        figures=results.figures("effect_means"),
        tables=tables,
        values=results.values("effect_anovas", [*CASE, "measure", "effect"])
        | results.values("effect_means", [*CASE, "measure", "cell", "between_group"]),
    )


def _measure(measure: Measure, anovas: pd.DataFrame) -> str:
    tests = _by_kind(anovas.dropna(subset="F").astype({"df1": int, "df2": int}))
    if not tests:
        return prose.sentences(*(f"No test was possible. {each}" for each in anovas["problem"][:1]))
    clear = [test for test in tests if test["p"] < SIGNIFICANCE]
    if not clear:
        return f"No term had a significant effect on {measure.words}."
    causes = [
        f"{'the interaction ' if ' × ' in test['effect'] else ''}{test['effect']} ({f_test(test)})"
        for test in clear
    ]
    rest = " No other term was significant." if len(clear) < len(tests) else ""
    return f"{capitalised(measure.words)} depended on {prose.listed(causes)}.{rest}"


def _case(row: Row) -> str:
    return places.heading(row, row["condition"])


def _means_table(results: Results) -> Table:
    means = results.table("effect_means")
    measures = [e.name for e in (ACCURACY, HITS, FALSE_ALARMS, TIME)]
    place = [*CASE, "cell", "between_group"]

    def line(row: Row) -> Line:
        cells = dict.fromkeys(measures, "")
        for own in results.rows("effect_means", **{key: row[key] for key in place}):
            error = f"{NO_BREAK}±{NO_BREAK}{number(own['sem'], 2)}" if own["sem"] >= 0 else ""
            cells[own["measure"]] = number(own["mean"], 2) + error
        return [row["between_group"], row["cell"], str(row["n_subjects"]), *cells.values()]

    factors = [
        capitalised(" or ".join(filter(None, means[n].unique()))) for n in ("between", "within")
    ]
    return Table(
        "effect-means",
        "Performance in each cell",
        "Means over subjects, with standard errors. Median times pool right and wrong answers.",
        [*factors, "Subjects", *(LABELS[name] for name in measures)],
        sectioned(means.drop_duplicates(place), _case, line),
        stubs=2,
    )


def _anova_table(results: Results) -> Table:
    tests = results.table("effect_anovas").dropna(subset="F")
    stubs: Columns = {"Measure": lambda row: LABELS[row["measure"]], "Effect": "effect"}
    return anova_table("effect-anovas", "Mixed analyses of variance", tests, stubs, _case)
