"""One row of the reproduction table, and the rules behind its verdict."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from decimal import Decimal
from math import nan

import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Row:
    id: str
    kind: str
    section: str
    experiment: str = ""
    task: str = ""
    condition: str = ""
    measure: str
    statistic: str
    printed: str = ""
    as_published: float = nan
    """By the authors' recipe, and from their fits where they used fits."""
    corrected: float = nan
    """By our method, and from our fits."""
    printed_p: str = ""
    as_published_p: float = nan
    corrected_p: float = nan
    printed_df: str = ""
    as_published_df: str = ""
    corrected_df: str = ""
    method_only: float = nan
    """By our method, from their fits: this tells a change of test from a change of fits."""
    method_only_p: float = nan
    as_published_low: float = nan
    as_published_high: float = nan
    corrected_low: float = nan
    corrected_high: float = nan
    match: bool | None = None
    """Whether `as_published` is what the paper prints; None if it prints nothing to compare."""
    by_fault: bool = False
    """Whether it matches only because the recipe departs from the paper's own definitions."""
    conclusion: bool | None = None
    """Whether the paper's conclusion stands; None if none rests on this row."""
    note: str = ""


def agrees(printed: str, value: float) -> bool:
    """Within one unit of the last printed digit, because the paper often truncates."""
    exponent = int(Decimal(printed).as_tuple().exponent)
    return bool(abs(value - float(printed)) < 10.0**exponent)


def sentences(*parts: tuple[object, str]) -> str:
    """Join the sentences whose condition holds."""
    return " ".join(text for condition, text in parts if condition)


def reproduction_table(rows: Iterable[Row]) -> pd.DataFrame:
    records = []
    for row in rows:
        match = {True: "reproduced", False: "not reproduced", None: "not printed"}[row.match]
        conclusion = {True: "stands", False: "changes", None: ""}[row.conclusion]
        verdict = f"{match} only by a faulty recipe" if row.by_fault else match
        verdict += f"; conclusion {conclusion}" if conclusion else ""
        records.append(asdict(row) | {"match": match, "conclusion": conclusion, "verdict": verdict})
    *columns, note = (field.name for field in fields(Row) if field.name != "by_fault")
    return pd.DataFrame(records, columns=[*columns, "verdict", note])
