"""Features that do not wrap round, such as size, contrast and speed."""

import numpy as np
import pandas as pd

from searchfit.geometry import LINE_DEG, MATCH_DEG, Line, slot_columns
from searchfit.trials.items import has_values
from searchfit.trials.names import SCALES, VALUES
from searchfit.trials.sheet import Piece, Sheet, as_labels

_ONE_FEATURE = "differs from the other trials'. Give each feature its own study."


def _check_scale(sheet: Sheet) -> None:
    scales, problems = pd.Series(as_labels(sheet.given["feature_scale"])), sheet.problems
    scales = scales.str.strip().str.casefold().replace("", "circular")
    remedy = f"is no scale. Write {' or '.join(SCALES)}."
    problems.flag(~scales.isin(SCALES).to_numpy(), "feature_scale", remedy)
    problems.flag((scales != scales[0]).to_numpy(), "feature_scale", _ONE_FEATURE)
    sheet.checked["feature_scale"] = scales.array
    if scales[0] not in ("linear", "log"):
        return
    remedy = "is a period, which a linear feature does not have. Leave it out."
    problems.flag(np.abs(sheet.numbers("period_deg") - 180) > 0, "period_deg", remedy)
    names = [name for name in (*VALUES, *slot_columns(sheet.given)) if name in sheet.given]
    if scales[0] == "log":
        for name in (*names, "feature_min", "feature_max"):
            remedy = "has no logarithm. If it stands for no value, leave the cell blank."
            problems.flag(sheet.numbers(name) <= 0, name, remedy)
    line = _range(sheet, names, is_log=scales[0] == "log")
    if not line.low < line.high:
        problems.add(
            f"The feature's range runs from {line.low:g} to {line.high:g}. Give a lower and a "
            "higher end, as feature_min and feature_max or under `feature_range`."
        )
        return
    sheet.line = line
    sheet.checked |= {"feature_min": line.low, "feature_max": line.high}
    for name in names:
        problems.flag(
            np.abs(sheet.degrees(name)) > LINE_DEG / 2 + MATCH_DEG,
            name,
            f"lies outside the feature's range, {line.low:g} to {line.high:g}. Widen that, or "
            "leave the cell blank if it stands for no value.",
        )


def _range(sheet: Sheet, names: list[str], *, is_log: bool) -> Line:
    """As given, or else that of the trials."""
    values = np.concatenate([sheet.numbers(name) for name in names])
    values = values[values > 0] if is_log else values[~np.isnan(values)]
    ends = {"feature_min": values.min(initial=np.inf), "feature_max": values.max(initial=-np.inf)}
    for name in ends:
        column = sheet.numbers(name)
        given = column[column > 0] if is_log else column[~np.isnan(column)]
        if len(given):
            ends[name] = given[0]
            sheet.problems.flag(np.abs(column - given[0]) > 0, name, _ONE_FEATURE)
        else:
            sheet.mark_told("feature_range", np.ones(len(column), bool))
    return Line(float(ends["feature_min"]), float(ends["feature_max"]), is_log)


LINEAR = Piece(
    applies=lambda names: "feature_scale" in names and has_values(names), check=_check_scale
)
