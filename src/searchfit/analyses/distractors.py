"""Which statistics of the distractors predict accuracy, and which distractors attract errors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis, Step, needs_items
from searchfit.documents import prose
from searchfit.documents.parts import Section, Table, fixed, ref, tabulated
from searchfit.documents.prose import SIGNIFICANCE, Row, capitalised, records
from searchfit.figures.kinds import importance
from searchfit.figures.names import VARIABLES
from searchfit.stats.keys import CASE

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results

ANALYSIS = Analysis(
    title="The distractors",
    steps=(
        Step(
            name="factor_regressions",
            compute="searchfit.stats.factors:factor_tables",
            reads=("trials",),
            writes=("regressions", "factor_importance", "regression_models"),
        ),
    ),
    why_not=needs_items,
    figures=importance.figures,
    section=f"{__name__}:section",
    reads=("curves", "error_ranks"),
)

STATISTICS = {
    "min_td": "the distance to the nearest distractor",
    "td_mean": "the distance to the distractors’ mean",
    "distractor_variance": "the distractors’ variance",
}
# Below this expected count, the chi-square distribution is a rough guide only.
_FEW_EXPECTED = 5


def section(results: Results) -> Section:
    parts = [_nearest(results), _importance(results), _ranks(results)]
    return Section("distractors", ANALYSIS.title, subsections=parts)


def _has_one_foil(results: Results) -> bool:
    return all(cell.n_options == 2 for cell in results.design.cells)


def _words(results: Results, statistic: str) -> str:
    return "the distance to the foil" if _has_one_foil(results) else STATISTICS[statistic]


def _nearest(results: Results) -> Section:
    design = results.design
    points = results.table("curves", measure="accuracy")
    points = points[points["binned_by"].isin(STATISTICS)]
    if points.empty:
        return Section("nearest", "")
    keys = [*CASE, "binned_by"]
    subjects = points.groupby([*keys, "bin", "subject"], sort=False)["value"].mean()
    means = subjects.groupby([*keys, "bin"], sort=False).mean().unstack("bin", sort=False)
    bins = sorted(means.columns)
    rows = means.reset_index()
    table = tabulated(
        "bins",
        "Accuracy by the statistics of the distractors",
        "The first bin has the smallest values. Means over set sizes, and then over subjects.",
        rows,
        stubs={"Condition": "condition", "Statistic": lambda row: VARIABLES[row["binned_by"]]},
        values={f"Bin {int(each)}": fixed(each, 2) for each in bins},
        heading=places.heading,
    )
    rival = "the distractor most like it"
    if design.has_options:
        rival = "the foil" if _has_one_foil(results) else "the nearest distractor on offer"
    reach = "" if design.line else f", which can reach {prose.setting(design.period_deg / 2)}°"
    text = [
        f"We binned the trials by the distance in {design.feature} between the target and {rival}"
        f"{reach} ({ref(table)})."
    ]
    nearest = rows[rows["binned_by"] == "min_td"].dropna(subset=[bins[0], bins[-1]])
    for task, own in nearest.groupby("task", sort=False):
        opening = f"in {task}, " if len(design.levels("task")) > 1 else ""
        scenes = [scene for cell in design.select(task=str(task)) for scene in cell.scenes]
        if task == "detection" and not all(scene.knows_target for scene in scenes):
            opening += "on the trials that had an odd one out, "
        closest, farthest = (prose.span(own[each], 2) for each in (bins[0], bins[-1]))
        words = f"accuracy was {closest} in the closest bin and {farthest} in the farthest."
        text.append(capitalised(opening + words))
    return Section("nearest", "Likeness to the target", [prose.sentences(*text)], tables=[table])


def _clear(results: Results, difference: str, design: str) -> dict[str, list[Row]]:
    """For each statistic, the rows in which it lowers AIC: by its interval, if it has one."""
    sums = results.table("factor_importance", difference=difference, design=design, criterion="aic")
    clear = sums[sums["low"].fillna(sums["sum"]) > 0]
    found: dict[str, list[Row]] = {
        name: [*records(clear[clear["factor"] == name])] for name in sums["factor"].unique()
    }
    ranked = sorted(found, key=lambda name: sum(row["sum"] for row in found[name]))
    return {name: found[name] for name in reversed(ranked)}


def _importance(results: Results) -> Section:
    sums = results.table("factor_importance")
    if sums.empty:
        return Section("importance", "")
    tables = [_sums(results, "interactions"), _sums(results, "main_effects")]
    useful = {
        name: rows for name, rows in _clear(results, "knock_in", "interactions").items() if rows
    }
    where = results.places().where
    tested = [_words(results, name) for name in sums["factor"].unique()]
    useless = [words for words in tested if words not in {_words(results, n) for n in useful}]
    text: list[tuple[str, str]] = []
    for name, rows in useful.items():
        gain = prose.interval(rows[0]) if len(rows) == 1 else prose.span(r["sum"] for r in rows)
        claim = "predicted accuracy better than set size alone" if not text else "helped too"
        if not text and len(results.design.set_sizes()) == 1:
            claim = "predicted accuracy"
        words = f"{capitalised(_words(results, name))} {claim}{where(rows)}"
        text.append((f"{words}.", f"{words} ({prose.equals('ΔAIC', gain)})."))
    if useless:
        words = (
            f"There was no clear gain in predicting accuracy from {prose.alternatives(useless)}."
        )
        text.append((words, words))
    flagged = records(sums[sums["n_flagged"] > 0])
    return Section(
        "importance",
        "Which statistics predict accuracy",
        [
            prose.sentences(*(long for _, long in text), _leader(results, useful)),
            prose.sentences(
                _necessary(results) if len(tested) > 1 else "",
                f"{ref(tables[0])} and {ref(tables[1])} give every difference, also in BIC.",
                "A single subject gives no interval, so there the sign alone decides."
                if sums["low"].isna().any()
                else "",
                f"The sums need caution{where(flagged)}, because some regressions did not converge "
                "or separated right from wrong answers perfectly."
                if flagged
                else "",
            ),
        ],
        headline=text[0][0],
        figures=results.figures("factor_importance"),
        tables=tables,
        values=results.values(
            "factor_importance", [*CASE, "design", "difference", "criterion", "factor"]
        ),
    )


def _leader(results: Results, useful: dict[str, list[Row]]) -> str:
    """Among the statistics that clearly help, since a larger sum may rest on one subject."""
    if len(useful) < 2:
        return ""
    rows = sorted((row for own in useful.values() for row in own), key=lambda row: row["sum"])
    best = {tuple(row[key] for key in CASE): row for row in rows}.values()
    found = {
        f"from {_words(results, name)}": [row for row in best if row["factor"] == name]
        for name in useful
    }
    return f"The largest clear gain came {results.places().findings(found)}."


def _necessary(results: Results) -> str:
    where = results.places().where
    needed = []
    for design in ("main_effects", "interactions"):
        found = _clear(results, "knock_out", design).items()
        clauses = [f"of {_words(results, name)}{where(rows)}" for name, rows in found if rows]
        needed.append(prose.series(clauses or ["of none of them"]))
    return (
        "A statistic is needed if the regression on all three is clearly worse without it. With "
        f"main effects only, that was true {needed[0]}. With all interactions, which cost more "
        f"coefficients, it was true {needed[1]}."
    )


def _sums(results: Results, design: str) -> Table:
    sums = results.table("factor_importance", design=design)
    cells = sums.assign(
        text=[prose.interval(row) for row in records(sums)],
        column=sums["difference"].map(importance.DIFFERENCES)
        + ", "
        + sums["criterion"].str.upper(),
    )
    rows = cells.pivot_table("text", [*CASE, "factor"], "column", "first", sort=False)
    terms = "all interactions" if design == "interactions" else "main effects only"
    return tabulated(
        design.replace("_", "-"),
        f"Factor importance with {terms}",
        f"Sums over subjects, with 95% bootstrap intervals{results.where_several}. "
        "Positive values favour the statistic.",
        rows.reset_index(),
        stubs={"Statistic": lambda row: VARIABLES[row["factor"]]},
        values={column: column for column in rows.columns},
        heading=lambda row: places.heading(row, row["condition"]),
    )


def _error_shares(results: Results) -> pd.DataFrame:
    """For each set size that was tested, the shares of all errors at the first and last rank."""
    keys = ["experiment", "condition", "set_size"]
    ranks = results.table("curves", binned_by="response_rank")
    errors = (ranks["value"] * ranks["n_trials"]).groupby([ranks[k] for k in [*keys, "bin"]]).sum()
    shares = (errors / errors.groupby(keys).transform("sum")).groupby(keys)
    tests = results.table("error_ranks").groupby(keys, sort=False)["p"]
    counts = tests.agg(tested="size", significant=lambda p: (p < SIGNIFICANCE).sum())
    return counts.assign(
        first=shares.first(), last=shares.last(), even=1 / shares.size()
    ).reset_index()


def _ranks(results: Results) -> Section:
    tests = results.table("error_ranks")
    if tests.empty:
        return Section("ranks", "")
    shares = _error_shares(results)
    # Set sizes come in the order in which the trials had them.
    shares["part"] = shares.groupby(["experiment", "condition"], sort=False).ngroup()
    shares = shares.sort_values(["part", "set_size"])
    ends = {"first": "Most like", "last": "Least like", "even": "Guessing"}
    percentages = {title: fixed(end, times=100) for end, title in ends.items()}
    table = tabulated(
        "ranks",
        "Which distractors drew the errors",
        "Percentages of all localization errors that went to the distractor most and least like "
        "the target, and what guessing would give each. The last column counts the subjects whose "
        "errors were significantly uneven over ranks, by a chi-square test.",
        shares,
        stubs={"Condition": "condition", "𝑁": "set_size"},
        values={**percentages, "Subjects": "tested", "Uneven": "significant"},
        heading=places.heading,
    )
    size = shares["set_size"].max()
    first, last, even = (prose.span(100 * shares.loc[shares["set_size"] == size, e]) for e in ends)
    text = prose.sentences(
        f"At {prose.equals('𝑁', size)}, the distractor most like the target drew {first}% of the "
        f"localization errors and the one least like it {last}%, where guessing would give each "
        f"{even}% ({ref(table)}).",
        "Only the distractors on offer are ranked." if results.design.has_options else "",
        f"Tests are approximate where a rank expects fewer than {_FEW_EXPECTED} errors."
        if (tests["smallest_expected"] < _FEW_EXPECTED).any()
        else "",
    )
    return Section("ranks", "Localization errors", [text], tables=[table])
