"""Numbers, lists and sentences as plain Unicode text, which LaTeX and HTML each escape.

Symbols are Unicode's mathematical italics, so that text needs no markup that a label could forge.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from searchfit.words import capitalised as capitalised
from searchfit.words import counted as counted
from searchfit.words import listed as listed
from searchfit.words import sentences as sentences

if TYPE_CHECKING:
    import pandas as pd

Row = Mapping[Any, Any]

SIGNIFICANCE = 0.05
NO_BREAK = "\N{NO-BREAK SPACE}"
ITALIC = "𝐽̄|[𝐴-𝑔𝑖-𝑧]"
"""A pattern for one symbol."""
NO_VALUE = "–"
SUPERSCRIPTS, SUBSCRIPTS, SCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "₀₁₂₃₄₅₆₇₈₉₋", "0123456789-"


def number(value: float, decimals: int = 0) -> str:
    return NO_VALUE if math.isnan(value) else f"{value:z,.{decimals}f}".replace("-", "−")


def rounded(value: float, digits: int = 3) -> str:
    """To so many significant digits, or to a whole number if it has more."""
    if value == 0 or math.isnan(value):
        return number(value)
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    return number(value, max(digits - 1 - exponent, 0))


def as_typed(text: str) -> str:
    """A number with the digits that it has, and a power of ten in place of an `e`."""
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.replace("-", "−")
    if not exponent:
        return mantissa
    raised = str(int(exponent)).translate(str.maketrans(SCRIPT_DIGITS, SUPERSCRIPTS))
    return f"{mantissa}×10{raised}"


def setting(value: float) -> str:
    return as_typed(f"{value:g}")


def probability(p: float) -> str:
    """Three decimals, or more where three would put it on the wrong side of the threshold."""
    if p < 0.001:
        return f"<{NO_BREAK}0.001"
    decimals = 3
    while p < SIGNIFICANCE <= round(p, decimals):
        decimals += 1
    return number(p, decimals)


def p_equals(p: float) -> str:
    return f"𝑝{NO_BREAK}{probability(p)}" if p < 0.001 else equals("𝑝", probability(p))


def equals(symbol: str, value: object) -> str:
    return f"{symbol}{NO_BREAK}={NO_BREAK}{value}"


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def interval(row: Row) -> str:
    """A sum over subjects, with its bootstrap interval if there is one."""
    if math.isnan(row["low"]):
        # Its sign alone then decides, so the sign must survive the rounding.
        return rounded(row["sum"], 1) if 0.005 <= abs(row["sum"]) <= 0.5 else number(row["sum"])
    return bracketed(*(number(row[name]) for name in ("sum", "low", "high")))


def bracketed(estimate: str, low: str, high: str) -> str:
    return estimate if low == NO_VALUE else f"{estimate}{NO_BREAK}[{low},{NO_BREAK}{high}]"


def sem(values: pd.Series) -> float:
    return values.std() / math.sqrt(len(values))


def mean_and_sem(values: pd.Series, decimals: int = 2) -> str:
    mean = number(values.mean(), decimals)
    if len(values) < 2:
        return mean
    return f"{mean}{NO_BREAK}±{NO_BREAK}{number(sem(values), decimals)}"


def span(values: Iterable[float], decimals: int = 0) -> str:
    values = list(values)
    low, high = number(min(values), decimals), number(max(values), decimals)
    return low if low == high else f"{low} to {high}"


def share(count: float, total: float) -> str:
    """Such as "7 of the 8", "all 8" or "none of the 8"."""
    if count == total:
        return {1: "the one", 2: "both"}.get(int(total), f"all {number(total)}")
    if total == 1:
        return "0 of 1"
    return f"{number(count) if count else 'none'} of the {number(total)}"


def series(clauses: Iterable[str]) -> str:
    """Clauses joined by commas and a last "and". Empty ones drop out."""
    *others, last = [clause for clause in clauses if clause]
    return f"{', '.join(others)}, and {last}" if others else last


def alternatives(words: Iterable[object]) -> str:
    return listed(words, conjunction="or")


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.to_dict("records")
