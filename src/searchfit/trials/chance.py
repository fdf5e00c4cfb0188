"""Whether responses follow the target, ignore it, or follow it under the wrong codes."""

import math
from collections.abc import Iterator

import numpy as np
import scipy

from searchfit.trials.findings import Finding
from searchfit.trials.rows import Integers, Rows

FEW_TRIALS = 20
SIGNIFICANCE = 5e-5
"""How often a subject who guesses may be taken for one whose keys are miscoded."""

# At chance is not above it by z, and below this lead by z. The lead in detection is half of
# hits minus false alarms, which is the lead in accuracy where half the displays have a target.
_ABOVE_Z, _BELOW_Z, _CLEAR_LEAD = 2.33, 1.64, 0.15


def miscoded_keys(rows: Rows) -> Iterator[Finding]:
    """For trials of one task."""
    if not len(rows := rows[rows.answer >= 0]):
        return
    for finding in _miscoded_keys(rows):
        # A bootstrap repeats a guesser's bad luck, so the distinct trials must show it too.
        distinct = rows.distinct()
        if len(distinct) < len(rows) / 2 or any(_miscoded_keys(distinct)):
            yield finding


def _miscoded_keys(rows: Rows) -> Iterator[Finding]:
    lead, error = _lead_over_chance(rows)
    if rows.localizing[0] and (swaps := _better_keys(rows)):
        yield Finding(
            "shifted_keys",
            f"Responses name another slot more often than the target's: {swaps} ({{}}).",
            "Translate the codes under `values`, or check `first_slot` and the order of the items.",
        )
    elif lead < -3 * error and _chance_of_so_few(rows) < SIGNIFICANCE:
        yield Finding(
            "reversed_keys",
            f"Accuracy is far below chance, at {rows.correct.mean():.0%} ({{}}).",
            "The response keys are probably reversed: translate the codes under `values`.",
        )


def performance(rows: Rows) -> Iterator[Finding]:
    """For one subject's trials of one task."""
    rows = rows[rows.answer >= 0]
    telling = rows[~rows.localizing | (rows.choices > 1)]
    if len(telling) < FEW_TRIALS:
        return
    lead, error = _lead_over_chance(rows)
    if np.ptp(telling.response) == 0:
        remedy = "Check its column and its codes, or leave the subject out."
        yield Finding("one_answer", "The response never changes ({}).", remedy)
    elif lead < -_ABOVE_Z * error:
        remedy = "The response keys may be reversed."
        yield Finding("below_chance", "Accuracy is below chance ({}).", remedy)
    elif lead < _ABOVE_Z * error and lead + _BELOW_Z * error < _CLEAR_LEAD:
        remedy = "Check the response codes, or leave the subject out."
        yield Finding("at_chance", "Accuracy is at chance ({}).", remedy)


def _lead_over_chance(rows: Rows) -> tuple[float, float]:
    """The lead, and its standard error for one who guesses. Both are NaN where there is none."""
    if rows.localizing[0]:
        chance, count = 1 / rows.choices, (rows.choices > 1).sum()
        if not count:
            return math.nan, math.nan
        error = math.sqrt((chance * (1 - chance)).sum())
        return (rows.correct - chance).sum() / count, error / count
    present, says = rows.answer > 0, rows.response.mean()
    if present.all() or not present.any():
        return math.nan, math.nan
    lead = rows.response[present].mean() - rows.response[~present].mean()
    return lead / 2, math.sqrt(says * (1 - says) * (1 / present.sum() + 1 / (~present).sum())) / 2


def _chance_of_so_few(rows: Rows) -> float:
    """The exact chance that guesses, with the same bias in detection, are right this seldom."""
    if not rows.localizing[0]:
        present = rows.answer > 0
        hits = rows.response[present].sum()
        return float(scipy.stats.hypergeom.cdf(hits, len(rows), present.sum(), rows.response.sum()))
    law = np.ones(1)
    for choices, count in zip(*np.unique(rows.choices, return_counts=True), strict=True):
        right = scipy.stats.binom.pmf(np.arange(count + 1), count, 1 / choices)
        law = scipy.signal.convolve(law, right)
    return float(law[: rows.correct.sum() + 1].sum())


def _better_keys(rows: Rows) -> str:
    """Another assignment of responses to slots that is surely right more often, in words."""
    ring = int(np.flatnonzero(~np.isnan(rows.items).all(axis=0)).max()) + 1
    if ring < 3:
        return ""
    cells = (rows.location - 1) * ring + rows.response - 1
    counts = np.bincount(cells, minlength=ring**2).reshape(ring, ring)
    # Other keys must gain so many more trials than they lose to be sure, even if they lose none.
    if (counts.max(axis=1) - counts.diagonal()).sum() < -math.log2(SIGNIFICANCE):
        return ""
    slots = np.arange(ring)
    # Each assignment comes with the number of those like it, any of which might have won by luck.
    assignments: list[tuple[Integers, int]] = [
        ((shift + direction * slots) % ring, 2 * ring) for shift in slots for direction in (1, -1)
    ]
    assignments.append(
        (scipy.optimize.linear_sum_assignment(counts, maximize=True)[1], math.factorial(ring))
    )
    for keys, rivals in sorted(assignments, key=lambda pair: -counts[slots, pair[0]].sum()):
        moved = slots[keys != slots]
        gained, lost = counts[moved, keys[moved]].sum(), counts[moved, moved].sum()
        # One who guesses and favours some slots is not helped by other keys in most of the rest.
        helped = (counts[moved, keys[moved]] > counts[moved, moved]).sum() > len(moved) / 2
        if (
            helped
            and gained > lost
            and scipy.special.bdtr(lost, gained + lost, 0.5) * rivals < SIGNIFICANCE
        ):
            return ", ".join(f"{keys[slot] + 1} for {slot + 1}" for slot in moved[:4])
    return ""
