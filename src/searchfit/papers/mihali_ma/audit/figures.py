"""Table A1, and the sums that Figures 5, A6 and A10 draw as bars."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from searchfit.papers.mihali_ma import printed
from searchfit.papers.mihali_ma.audit.rows import Row, sentences
from searchfit.stats.keys import CASE

# Three standard errors of a correlation over the paper's 100,000 random displays.
_CORRELATION_TOLERANCE = 0.01
_NEGLIGIBLE_CORRELATION = 0.05


def correlation_rows(by_recipe: pd.DataFrame, correlations: pd.DataFrame) -> Iterator[Row]:
    """The paper's conclusions rest on each correlation's sign, or on its being negligible."""
    keys = ["distribution", "first", "second", "set_size"]
    faulty, defined = (t.set_index(keys)["rho"] for t in (by_recipe, correlations))
    for (distribution, first, second), line in printed.CORRELATIONS.items():
        for set_size, text in zip(printed.CORRELATED_SET_SIZES, line.split(), strict=True):
            key, value = (distribution, first, second, set_size), float(text)
            match, by_definition, by_sign = (
                bool(abs(rho - value) <= _CORRELATION_TOLERANCE)
                for rho in (faulty[key], defined[key], -faulty[key])
            )
            negligible = max(abs(value), abs(defined[key])) < _NEGLIGIBLE_CORRELATION
            panel = "A" if distribution == "uniform" else "B"
            yield Row(
                id=f"tableA1{panel}_N{set_size}_{first}_vs_{second}",
                kind="correlation",
                section=f"Table A1{panel}",
                task="localization",
                condition=distribution,
                measure=f"{first} vs {second}, N = {set_size}",
                statistic="Spearman rho",
                printed=text,
                as_published=faulty[key],
                corrected=defined[key],
                match=match,
                by_fault=match and not by_definition,
                conclusion=bool(negligible or value * defined[key] > 0),
                note=sentences((not match and by_sign, "The sign looks misprinted.")),
            )


def factor_rows(importance: pd.DataFrame) -> Iterator[Row]:
    """Fitting every interaction is a choice and no error, so there is nothing to correct."""
    keys = ["experiment", "task", "condition", "difference", "criterion", "factor"]
    full, main = (importance[importance["design"] == d] for d in ("interactions", "main_effects"))
    for row in full.merge(main, on=keys, suffixes=("", "_main")).to_dict("records"):
        experiment, task, condition, difference, criterion, factor = (row[key] for key in keys)
        short = {"knock_in": "kid", "knock_out": "kod"}[difference]
        alone = _interval(row["sum_main"], row["low_main"], row["high_main"])
        yield Row(
            id=f"{short}_{criterion}_e{experiment}_{task}_{condition}_{factor}",
            kind="factor_importance",
            section="Figure 5" if experiment == "1" else "Figure A6",
            measure=factor,
            statistic=f"{short.upper()} {criterion.upper()}, sum over subjects",
            **_sums(row, ours=""),
            note=sentences(
                (True, f"With main effects only: {alone}."),
                (row["low"] <= 0 < row["low_main"], "Only that interval lies above zero."),
            ),
        )


def comparison_rows(comparison: pd.DataFrame) -> Iterator[Row]:
    """The conclusion is the text's: where model 2 is the better model, and where it is not."""
    keys = ["experiment", "task", "condition", "criterion"]
    stored, ours = (comparison[comparison["source"] == source] for source in ("stored", "ours"))
    for row in stored.merge(ours, on=keys, suffixes=("", "_ours")).to_dict("records"):
        experiment, task, condition, criterion = (row[key] for key in keys)
        claimed = (experiment, task, condition) in printed.NOISE_IS_NEEDED
        was, now = row["low"] > 0, row["low_ours"] > 0
        finding = "Model 2 is" if now else "Model 2 is not"
        yield Row(
            id=f"delta_{criterion}_e{experiment}_{task}_{condition}",
            kind="model_comparison",
            section="Figure A10",
            measure="model 1 minus model 2",
            statistic=f"delta {criterion.upper()}, sum over subjects",
            **_sums(row, ours="_ours"),
            conclusion=claimed == now,
            note=sentences(
                (claimed != now, f"{finding} clearly better, against the text."),
                (claimed != now and was == now, "The authors' likelihoods say the same."),
                (was and not now, "By the authors' likelihoods model 2 is clearly better."),
                (now and not was, "By the authors' likelihoods model 2 is not clearly better."),
            ),
        )


def _sums(row: dict, ours: str) -> dict[str, Any]:
    """The case and its two sums with their intervals. `ours` ends the names of our columns."""
    fields = {key: row[key] for key in CASE}
    for end, column in {"": "sum", "_low": "low", "_high": "high"}.items():
        fields |= {f"as_published{end}": row[column], f"corrected{end}": row[column + ours]}
    return fields


def _interval(value: float, low: float, high: float) -> str:
    return f"{value:.2f} [{round(low)}, {round(high)}]"
