"""How the answer in categorization follows the target, and how far the distractors pull it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from searchfit.analyses import places
from searchfit.analyses.analysis import Analysis
from searchfit.design import Design
from searchfit.documents import prose
from searchfit.documents.parts import Section, Table, ref, sectioned
from searchfit.documents.prose import capitalised, mean_and_sem, number, rounded
from searchfit.stats.keys import CASE

if TYPE_CHECKING:
    import pandas as pd

    from searchfit.analyses.results import Results

_SUBJECTS = {"target_value": "the target", "distractor_value": "the distractors’ mean"}


def _why_not(design: Design) -> str:
    return "" if design.select(task="categorization") else "No trial is one of categorization."


ANALYSIS = Analysis(
    title="Categorization",
    why_not=_why_not,
    expected=False,
    section=f"{__name__}:section",
    reads=("curves",),
)


def by_side(results: Results) -> pd.DataFrame:
    """Each subject's share of "above" in the bins below the reference, and in those above it."""
    points = results.table("curves", measure="above_rate")
    # The two middle bins, or a level at the reference itself, may hold trials of either side.
    points = points[points["bin_low"] * points["bin_high"] > 0]
    points = points.assign(
        side=points["bin_low"].gt(0).map({False: "below", True: "above"}),
        answers=points["value"] * points["n_trials"],
    )
    keys = [*CASE, "binned_by", "set_size", "subject", "side"]
    sums = points.groupby(keys)[["answers", "n_trials"]].sum()
    shares = (sums["answers"] / sums["n_trials"]).unstack("side")
    shares = shares.reindex(columns=["below", "above"]).dropna()
    return shares.assign(change=shares["above"] - shares["below"]).reset_index()


def section(results: Results) -> Section:
    results = results.about(task="categorization")
    shares = by_side(results)
    if shares.empty:
        return Section("categorization", "")
    keys = [*CASE, "binned_by", "set_size"]
    cells = shares.groupby(keys)[["below", "above", "change"]].agg(mean_and_sem).reset_index()
    table = Table(
        "sides",
        "The proportion of the answer “above”",
        "Where the item named lay below the reference, and where it lay above. Means over "
        "subjects, with their standard errors where there are several. A bin that spans the "
        "reference is left out.",
        ["Condition", "By the side of", "𝑁", "Below", "Above", "Difference"],
        sectioned(
            cells.sort_values(keys, ascending=[key != "binned_by" for key in keys]),
            lambda row: places.heading({"experiment": row["experiment"]}),
            lambda row: [
                row["condition"],
                capitalised(_SUBJECTS[row["binned_by"]]),
                str(row["set_size"]),
                *(row[name] for name in ("below", "above", "change")),
            ],
        ),
        stubs=3,
    )
    passages = [
        (heading, prose.sentences(_range(part), _pull(by_side(part))))
        for heading, part in results.passages()
    ]
    return Section(
        "categorization",
        ANALYSIS.title,
        [*passages, f"{ref(table)} gives these proportions."],
        headline=_range(results) if len(passages) == 1 else "",
        tables=[table],
    )


def _range(results: Results) -> str:
    points = results.table("curves", measure="above_rate", binned_by="target_value")
    if points.empty:
        return ""
    subjects = points.groupby(["bin", "subject"])[["bin_mean", "value"]].mean()
    ends = prose.records(subjects.groupby("bin").mean().iloc[[0, -1]])
    line = results.design.line
    unit = "°" if not line else " in natural logarithms" if line[2] else ""
    shares = [number(end["value"], 2) for end in ends]
    values = [rounded(end["bin_mean"], 2) + unit for end in ends]
    return (
        f"The proportion of the answer “above” went from {shares[0]} for the lowest targets, which "
        f"differed from the reference by {values[0]} on average, to {shares[1]} for the highest, "
        f"at {values[1]}."
    )


def _pull(shares: pd.DataFrame) -> str:
    changes = shares.groupby(["binned_by", "subject"])["change"].mean()
    clauses = [
        f"by {mean_and_sem(changes.loc[name])} when {words} did"
        for name, words in _SUBJECTS.items()
        if name in changes.index
    ]
    if not clauses:
        return ""
    clauses[0] = clauses[0].removesuffix("did") + "lay above the reference rather than below"
    opening = "Averaged over set sizes, it" if shares["set_size"].nunique() > 1 else "It"
    return f"{opening} changed {prose.series(clauses)}."
