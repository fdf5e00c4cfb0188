"""The audit in the report and the article: its tables, the numbers cited, and a summary."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from searchfit.analyses.results import Results
from searchfit.documents import prose
from searchfit.documents.parts import Line, Section, Table, Value, fixed, ref, sectioned, tabulated
from searchfit.documents.prose import Row, as_typed, capitalised, number, probability, records
from searchfit.papers.mihali_ma import measures, printed
from searchfit.papers.mihali_ma.measures import importance, shown
from searchfit.papers.mihali_ma.printed import MODELS
from searchfit.stats.keys import CASE

WORDS = {
    "log_J": "precision",
    "log_tau": "𝑝 of log τ",
    "hit_rate": "hits",
    "false_alarm_rate": "false alarms",
    "set_size": "set size",
    "min_td": "min T–D difference",
    "td_mean": "T–D mean",
    "distractor_variance": "variance",
    "von_mises": "von Mises",
    "J4": "𝐽̄₄",
    "J6": "𝐽̄₆",
    "experiment ": "Experiment ",
    "Binomial p": "Binomial 𝑝",
    "'": "’",
    " vs ": " and ",
    "tau": "τ",
    "N = ": prose.equals("𝑁", ""),
}
HEADINGS = {
    "t_test": "Paired tests",
    "correlation": "Correlations of the original Table A1",
    "error_ranks": "Error ranks",
    "design": "Design and analyses",
    "fitting": "Fitting",
}


def section(results: Results) -> Section:
    """Its paragraphs only count and measure, so they are true under any settings."""
    cited = _cited(results)
    summary = (
        "The authors’ recipes return {reproduced} printed values and statements that can be "
        "checked. Their {tests} analyses of variance treat the same subjects as independent "
        "groups. As repeated measures, on the authors’ estimates, {tests/gained} effects gain "
        "significance and {tests/lost} lose it."
    ).format_map(cited)
    fits = (
        "Over {n_fits} fits, our log-likelihood minus that of the published parameters runs from "
        "{gain_smallest} to {gain_largest}, with a median of {gain_median}. In "
        "{n_j6_on_bound_published} of the {n_j6_fits} published localization fits of model 1, mean "
        "precision at set size 6 sits on its bound of {bound}. The authors’ code gives ties to the "
        "first item, and their stored log-likelihoods exceed the exact ones by up to {ties/bonus}."
    ).format_map(cited)
    return Section(
        "audit",
        "Comparison with the published results",
        paragraphs=[f"{summary} {ref('table/claims')} goes through the paper’s conclusions.", fits],
        headline=summary,
        figures=results.figures("fit_audit"),
        tables=[_claims(results), *_printed(results), *_fits(results)],
        values={f"audit/{name.replace('_', '-')}": Value(text) for name, text in cited.items()},
    )


def _cited(results: Results) -> dict[str, str]:
    rows = results.table("reproduction").set_index("id")
    found = results.table("audit_findings").set_index("name")["value"]
    checked = rows.loc[rows["match"] != "not printed", "match"]
    gained, lost = measures.changed_anovas(results)
    one_noise = rows.loc["shared_alpha", ["corrected", "corrected_low", "corrected_high"]]
    return {
        **{str(name): _plain(value, digits=2) for name, value in found.items()},
        "reproduced": prose.share((checked == "reproduced").sum(), len(checked)),
        "tests": number((rows["kind"] == "anova").sum()),
        "tests/gained": number(len(gained)),
        "tests/lost": number(len(lost)),
        "ties/bonus": number(results.table("fit_audit")["flattery"].max()),
        "bound": printed.LOWER_BOUND,
        "one-noise": prose.interval(dict(zip(["sum", "low", "high"], one_noise, strict=True))),
    }


def _conclusions(results: Results) -> Iterator[tuple[str, pd.Series]]:
    """Each conclusion of the paper, and whether it holds in each test that bears on it."""
    yield "Accuracy falls with set size", shown(results, "accuracy", "set_size", "falls")
    yield "Reaction time rises with set size", shown(results, "median_rt", "set_size", "rises")
    yield (
        "Every subject’s errors depend on rank (Experiment 1)",
        (results.table("error_ranks", experiment="1")["p"] < prose.SIGNIFICANCE),
    )
    gains = importance(results, "knock_in", "aic", "interactions")
    yield "The nearest distractor is the most useful (AIC)", gains.sums.idxmax(axis=1) == "min_td"
    yield "Distractor variance is not useful (AIC)", gains.low["distractor_variance"] <= 0
    for design, words in [("interactions", "all interactions"), ("main_effects", "main effects")]:
        limits = importance(results, "knock_out", "bic", design).low
        yield f"No statistic is necessary (BIC, {words})", limits.max(axis=1) <= 0
    yield "Precision falls with set size", shown(results, "log_J", "set_size", "falls")
    yield "Precision is higher in perception", shown(results, "log_J", "condition", "perception")
    yield "Set size and condition do not interact", ~shown(results, "log_J", "interaction")
    for criterion in ("aic", "bic"):
        helps = measures.favoured(results, criterion) == MODELS[1]
        claimed = helps.index.isin(printed.NOISE_IS_NEEDED)
        yield f"Decision noise helps where the paper says ({criterion.upper()})", helps[claimed]
        yield f"Decision noise does not help elsewhere ({criterion.upper()})", ~helps[~claimed]


def _claims(results: Results) -> Table:
    return Table(
        "claims",
        "The conclusions of Mihali and Ma (2020) under our analysis",
        "Each is tested in every experiment, task and condition that it covers, and that on errors "
        "also in every subject and set size. An effect counts if it is significant, and a "
        "difference in AIC or BIC if its bootstrap interval excludes zero.",
        ["Conclusion", "Tests", "In agreement"],
        [(claim, str(len(holds)), str(holds.sum())) for claim, holds in _conclusions(results)],
        stubs=1,
    )


def _printed(results: Results) -> Iterator[Table]:
    rows = results.table("reproduction").sort_index()
    yield tabulated(
        "printed-anovas",
        "The printed analyses of variance",
        "“Recipe” treats subjects as independent groups, as the printed values do. “Repeated” is "
        "the repeated-measures test on the authors’ estimates, and “Our” the same test on ours.",
        results.table("reproduction", kind="anova"),
        stubs={"Effect": _effect, "Condition": "condition"},
        values={
            "Printed 𝐹": "printed",
            "Printed 𝑝": lambda row: as_typed(row["printed_p"]),
            "Recipe 𝐹": fixed("as_published", 2),
            "Repeated 𝑝": lambda row: probability(row["method_only_p"]),
            "Our 𝐹": fixed("corrected", 2),
            "Our 𝑝": lambda row: probability(row["corrected_p"]),
        },
        heading=_place,
    )
    yield Table(
        "printed-statements",
        "Other printed values",
        "“Recipe” is what the authors’ data and fits give, by the computation that we inferred "
        "where they published none. “Ours” is what our analysis gives.",
        ["Quantity", "Printed", "Recipe", "Ours"],
        sectioned(
            rows[rows["kind"].isin(HEADINGS) & (rows["match"] != "not printed")],
            heading=lambda row: HEADINGS[row["kind"]],
            line=_statement,
        ),
        stubs=1,
    )


def _effect(row: Row) -> str:
    return in_words(row["measure"].replace(":", " by")).replace("by interaction", "interaction")


def _statement(row: Row) -> Line:
    suffix = ""
    write: Callable[[float], str] = _plain
    where = ", ".join(filter(None, [_place({**row, "task": ""}), row["condition"]]))
    if row["kind"] == "t_test":
        suffix, write, where = "_p", probability, _place(row)
    if row["kind"] == "correlation":
        write = partial(number, decimals=3)
    return (
        in_words(f"{row['measure']} ({where})" if where else row["measure"]),
        row[f"printed{suffix}"].replace("-", "−"),
        write(row[f"as_published{suffix}"]),
        write(row[f"corrected{suffix}"]),
    )


def _fits(results: Results) -> Iterator[Table]:
    sums = results.table("model_comparison_audit").sort_values("criterion", kind="stable")
    sums = sums.assign(text=[prose.interval(row) for row in records(sums)])
    wide = sums.pivot_table("text", ["criterion", *CASE], "source", aggfunc="first", sort=False)
    yield tabulated(
        "printed-comparisons",
        "Model comparison from the published fits and from ours",
        "Model 1 minus model 2, summed over subjects, with 95% bootstrap intervals. “Stored” uses "
        "the log-likelihoods that the authors saved, and “Rescored” their parameters with our "
        "likelihood.",
        wide.reset_index(),
        stubs={"Fit": _place, "Condition": "condition"},
        values={"Stored": "stored", "Rescored": "rescored", "Our fits": "ours"},
        heading=lambda row: f"Δ{row['criterion'].upper()}",
    )
    scores = {
        "Stored": "stored",
        "Ties to first": "first_slot",
        "Exact": "rescored",
        "Ties split": "shared",
    }
    yield tabulated(
        "ties",
        "Published fits whose stored log-likelihood is too high",
        "At the published parameters of model 1: the stored value, a simulation that gives ties to "
        "the first item, the exact value, and the same simulation with ties split evenly.",
        results.table("tie_breaking"),
        stubs={"Fit": _place, "Subject": "subject", "Condition": "condition"},
        values={title: fixed(name, 1) for title, name in scores.items()},
    )
    yield tabulated(
        "audit-findings",
        "Further measurements of the published fits and figures",
        "𝐽̄₆ is mean precision at set size 6, and 𝐽̄₄ that at set size 4.",
        results.table("audit_findings"),
        stubs={"Quantity": lambda row: in_words(row["description"])},
        values={"Value": lambda row: _plain(row["value"])},
    )


def _place(row: Row) -> str:
    experiment = f"Experiment {row['experiment']}" if row["experiment"] else ""
    return ", ".join(filter(None, [experiment, row["task"]]))


def in_words(text: str) -> str:
    for name, words in WORDS.items():
        text = text.replace(name, words)
    return capitalised(text)


def _plain(value: float, digits: int = 3) -> str:
    if 0 < abs(value) < 0.001:
        return as_typed(f"{value:.0e}")
    return number(value) if value % 1 == 0 else prose.rounded(value, digits)
