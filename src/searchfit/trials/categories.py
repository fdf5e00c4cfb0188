"""Categorization: is the target above or below a reference?"""

import numpy as np
import scipy

from searchfit.geometry import RADIANS_PER_DEGREE, Floats
from searchfit.trials.items import check_concentration, has_values
from searchfit.trials.sheet import Piece, Sheet

_MOST_KAPPA = 1e5


def estimated_kappa(tilts: Floats, *, linear: bool) -> float:
    """The most likely concentration of values round 0, given in doubled radians."""
    if linear:
        return 1 / max(float(np.mean(tilts**2)), 1 / _MOST_KAPPA)
    length = min(
        float(np.cos(tilts).mean()), scipy.special.i1e(_MOST_KAPPA) / scipy.special.i0e(_MOST_KAPPA)
    )
    if length <= 0:
        return 0.0
    return float(
        scipy.optimize.brentq(
            lambda kappa: scipy.special.i1e(kappa) / scipy.special.i0e(kappa) - length,
            0,
            2 * _MOST_KAPPA,
        )
    )


def _check_categories(sheet: Sheet) -> None:
    categorizing = sheet.of_task("categorization")
    if "reference_deg" in sheet.given:
        sheet.checked["reference_deg"] = sheet.numbers("reference_deg")
        remedy = "is no reference. Give the boundary between the categories on every such trial."
        blank = np.isnan(sheet.numbers("reference_deg"))
        sheet.problems.flag(categorizing & blank, "reference_deg", remedy)
    elif categorizing.any():
        sheet.problems.add(
            "There is no column reference_deg, the boundary between the categories. Add it, or "
            "give `constants: {reference_deg: 0}`."
        )
    if categorizing.any() or "target_kappa" in sheet.given:
        check_concentration(sheet, "target_kappa")
        _estimate_target_kappa(sheet, categorizing & np.isnan(sheet.numbers("target_kappa")))


def _estimate_target_kappa(sheet: Sheet, unknown: np.ndarray) -> None:
    """For each experiment and condition: all its subjects have seen one distribution."""
    tilts = (sheet.degrees("target_deg") - sheet.degrees("reference_deg")) * RADIANS_PER_DEGREE
    unknown = unknown & ~np.isnan(tilts)
    if not unknown.any():
        return
    groups, factor = sheet.groups("experiment", "condition"), sheet.kappa_factor
    for group in np.unique(groups[unknown]):
        own = unknown & (groups == group)
        kappa = estimated_kappa(tilts[own], linear=sheet.line is not None) / factor
        # Rounded, so that it does not depend on the order of the rows.
        sheet.checked["target_kappa"][own] = float(f"{kappa:.3g}")
    sheet.mark_told("target_kappa", unknown)


CATEGORIES = Piece(applies=has_values, check=_check_categories, tasks=("categorization",))
