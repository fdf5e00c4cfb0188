"""The CSV files of results: labels stay text, floats keep every bit, and no cell is a formula."""

import csv
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_float_dtype, is_numeric_dtype
from pyarrow import csv as arrow_csv

from searchfit.files import PathLike, replacing

TEXT_COLUMNS = (
    "subject",
    "experiment",
    "condition",
    "task",
    "model",
    "at_bound",
    "undetermined",
    "facts",
)

# Spreadsheets evaluate a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?![+-]\d*\.?\d+\Z)[=+\-@\t\r]")


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table without its index, replacing `path` only once the file is complete."""
    safe = table.assign(**{name: _for_writing(table[name]) for name in table.columns})
    # With CRLF a carriage return inside a label is quoted too.
    with replacing(path) as draft:
        safe.to_csv(draft, index=False, lineterminator="\r\n")


def read_table(path: PathLike, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_table` wrote. A blank is "" in a column of text, and otherwise NaN.

    `text` names further columns that are text even when they are empty or look like numbers.
    """
    with Path(path).open(encoding="utf-8", newline="") as file:
        names = next(csv.reader(file))
    cells = arrow_csv.read_csv(
        path,
        arrow_csv.ReadOptions(use_threads=False),
        arrow_csv.ParseOptions(newlines_in_values=True),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    labels = {*TEXT_COLUMNS, *text}
    return pd.DataFrame(
        {name: (_as_text if name in labels else _as_typed)(cells[name]) for name in names}
    )


def unescaped(label: str) -> str:
    """The label without the apostrophe that kept a spreadsheet from evaluating it."""
    return label[1:] if label.startswith("'") and _FORMULA.match(label) else label


def _for_writing(column: pd.Series) -> pd.Series:
    if is_float_dtype(column):
        given = column.dropna()
        # Whole numbers with blanks among them, such as slots, are written without ".0".
        whole = len(given) < len(column) and ((given % 1 == 0) & (given.abs() < 2**53)).all()
        if whole:
            return column.astype("Int64")
        # The same digits as pandas would write, in a third of its time.
        digits = ["" if math.isnan(each) else repr(each) for each in column.astype(float).tolist()]
        return pd.Series(digits, column.index, dtype=object)
    if is_numeric_dtype(column):
        return column
    formulae = [cell for cell in column.unique() if isinstance(cell, str) and _FORMULA.match(cell)]
    return column.astype(object).replace({cell: f"'{cell}" for cell in formulae})


def _as_text(cells: pa.ChunkedArray) -> ExtensionArray:
    escaped = {
        cell: unescaped(cell) for cell in cells.unique().to_pylist() if cell and cell[0] == "'"
    }
    labels = pd.array(cells.fill_null("") if cells.null_count else cells, dtype="str")
    return pd.Series(labels).replace(escaped).array if escaped else labels


def _as_typed(cells: pa.ChunkedArray) -> np.ndarray | ExtensionArray:
    # Codes such as 007 would lose their zeros as numbers, and long ones their last digits.
    digits = cells.filter(pc.ascii_is_decimal(cells)).unique().to_pylist()
    if any(len(cell) > 18 or (len(cell) > 1 and cell[0] == "0") for cell in digits):
        return _as_text(cells)
    for kind in (pa.int64(), pa.float64(), pa.bool_()):
        with suppress(pa.ArrowInvalid):
            # A failing cast is slow, so the first cells try each type before all do.
            cells.drop_null()[:10].cast(kind)
            return cells.cast(kind).to_numpy()
    return _as_text(cells)
