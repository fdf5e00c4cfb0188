"""From cells of text, as other programs write them, to labels, numbers and lists of numbers."""

import re
import unicodedata
from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from searchfit.geometry import Floats
from searchfit.tables import unescaped
from searchfit.trials.problems import Mask

Text: TypeAlias = pa.Array | pa.ChunkedArray

BLANKS = ("", "None", "none", "null", "NULL", "NaN", "nan", "NA", "n/a", "N/A", "undefined", "[]")
NOBODY = frozenset(BLANKS) - {"NA"}

_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
# A leading zero or sixteen digits make a code, which a number would not give back.
_CODE = r"^(0[0-9]+|[0-9]{16,})$"
_TRUTH = dict.fromkeys(["true", "yes", "on", "present"], "1")
_TRUTH |= dict.fromkeys(["false", "no", "off", "absent"], "0")


def as_text(cell: object) -> str:
    """A typed cell as a text file would hold it, with every bit of a float."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return "" if cell is None else str(cell)


def column_as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        items = pc.cast(column, pa.list_(pa.string()))
        filled = pa.ListArray.from_arrays(items.offsets, items.values.fill_null("NaN"))
        return pc.binary_join_element_wise("[", pc.binary_join(filled, ", "), "]", "")
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return pc.cast(column, pa.string()).fill_null("")


def label(cell: str) -> str:
    return unescaped(unicodedata.normalize("NFC", cell).strip().strip("\0\ufeff\u200b"))


def code(cell: object) -> str:
    """One spelling for the ways of writing a code: F and ['f'], or 1, 1.0 and true.

    YAML reads an unquoted yes or off as a truth value, so those must match their text too.
    The space bar is a code of its own, and not a blank.
    """
    if isinstance(cell, str) and cell.isspace():
        return " "
    text = unicodedata.normalize("NFKC", label(as_text(cell))).casefold().replace("−", "-")
    if only := re.fullmatch(r"""\[\s*(?:u?'([^']*)'|"([^"]*)"|([^,'"\s]+))\s*\]""", text):
        text = only[only.lastindex or 0]
    if re.match(_NUMBER, number := re.sub(r"^np\.\w+\((.*)\)$", r"\1", text).replace(",", ".")):
        return as_text(float(number) + 0)
    return _TRUTH.get(text, text)


def translated(cells: Text, translate: Callable[[str], str]) -> pa.Array:
    """Apply a function to each distinct cell."""
    distinct = pc.unique(cells)
    results = pa.array([translate(cell) for cell in distinct.to_pylist()], pa.string())
    return results.take(pc.index_in(cells, distinct))


def among(cells: Text, codes: Collection[object]) -> Mask:
    """Which cells hold one of these codes, where None stands for every kind of blank."""
    wanted = set(map(code, [*codes, *BLANKS] if None in codes else codes))
    if "" in wanted:
        wanted.add(" ")
    distinct = [cell for cell in pc.unique(cells).to_pylist() if code(cell) in wanted]
    return as_mask(pc.is_in(cells, pa.array(distinct, pa.string())))


def blank(cells: Text, markers: Collection[str] = ()) -> Mask:
    return as_mask(pc.is_in(pc.utf8_trim_whitespace(cells), pa.array([*BLANKS, *markers])))


def numbers(cells: Text, markers: Collection[str] = ()) -> tuple[Floats, Mask]:
    """The numbers, with NaN for a blank or a marker, and which cells are neither."""
    cells = pc.utf8_trim_whitespace(cells)
    empty = pc.is_in(cells, pa.array([*BLANKS, *markers]))
    cells = pc.if_else(empty, None, cells)
    try:
        parsed = pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        cells = pc.replace_substring(cells, ",", ".")
        if not pc.all(pc.match_substring_regex(cells, _NUMBER)).as_py():
            cells = _unwrapped(pc.replace_substring(cells, "−", "-"))
            cells = pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None)
        parsed = pc.cast(cells, pa.float64())
    values = np.array(parsed.to_numpy(zero_copy_only=False))
    wrong = ~np.isfinite(values) & ~as_mask(empty)
    values[wrong] = np.nan
    for marker in markers:
        if re.match(_NUMBER, marker):
            values[values == float(marker)] = np.nan
    return values, wrong


def list_items(cells: Text) -> tuple[Text, NDArray[np.int64]]:
    """The items of all the lists, one after another, and how many each list has.

    Semicolons separate the items if there are any, else commas if there are any, else spaces.
    """
    # Only a tuple loses its parentheses: (15) may be a spreadsheet's −15.
    cells = pc.utf8_trim_whitespace(_unwrapped(cells))
    cells = pc.replace_substring_regex(cells, r"^\(([^()]*,[^()]*)\)$", r"\1")
    by_semicolons, by_commas = (pc.match_substring(cells, mark) for mark in ";,")
    spaced = pc.if_else(pc.or_(by_semicolons, by_commas), None, cells)
    cells = pc.coalesce(
        pc.replace_substring_regex(spaced, r"\s+", ";"),
        pc.if_else(by_semicolons, cells, pc.replace_substring(cells, ",", ";")),
    )
    lists = pc.split_pattern(cells, ";")
    return pc.list_flatten(lists), pc.list_value_length(lists).to_numpy().astype(np.int64)


def nested(cells: Text) -> Mask:
    """Which cells are tables, such as a list of pairs, and not just a row or a column."""
    several = pc.match_substring_regex(cells, r"(?s)\].*\[")
    wide = pc.match_substring_regex(cells, r"\[[^\[\]]*[^\[\]\s][,;\s]+[^\[\]\s][^\[\]]*\]")
    return as_mask(pc.and_(several, wide))


def _unwrapped(cells: Text) -> Text:
    """Without what Python, NumPy, JSON and MATLAB print round numbers."""
    cells = pc.replace_substring_regex(cells, r"(?:(?:np|numpy)\.\w+|array)\(([^()]*)\)", r"\1")
    return pc.replace_substring_regex(cells, r""",\s*dtype=\w+|[\[\]'"]""", "")


def as_mask(truths: Text) -> Mask:
    return truths.to_numpy(zero_copy_only=False)


def typed(cells: Text, markers: Collection[str] = (), decimal_points: bool = False) -> pd.Series:
    """An unknown column as truth values, numbers or text. Beside `decimal_points`, 1,2 is text."""
    distinct = pc.unique(cells)
    given = distinct.filter(~blank(distinct, markers))

    def matching(pattern: str) -> Mask:
        return as_mask(pc.match_substring_regex(given, pattern))

    if len(given) and matching("(?i)^(true|false)$").all():
        truths, blanks = pd.Series(among(cells, [True])), blank(cells, markers)
        return truths.astype(float).mask(blanks) if blanks.any() else truths
    commas, thousands = matching(","), matching("^-?[1-9][0-9]{0,2},[0-9]{3}$")
    # Beside 1.5, or beside 950, the comma of 1,200 may be no decimal one.
    grouped = (commas == thousands).all() and matching("^[0-9]{3}$").any()
    doubtful = commas.any() and (decimal_points or matching(r"\.").any() or grouped)
    if len(given) and not doubtful and (matching("^[-−+0-9.,eE]+$") & ~matching(_CODE)).all():
        values, wrong = numbers(cells, markers)
        if not wrong.any():
            whole = matching("^[-−+]?[0-9]+$").all() and not np.isnan(values).any()
            return pd.Series(values.astype(np.int64) if whole else values)
    if matching("^'").any():
        cells = translated(cells, unescaped)
    return cells.to_pandas().astype(str)
