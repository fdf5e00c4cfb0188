"""Deadlines that cut off slow answers: one that a table declares, and one that its times show."""

from collections.abc import Iterator

import numpy as np
import scipy

from searchfit.geometry import Floats
from searchfit.trials.findings import Finding
from searchfit.trials.rows import Rows
from searchfit.trials.sheet import Piece, Sheet

_LONGEST_DEADLINE_S = 200
_FEWEST_TIMES = 100
# A tail that should go on for so many more trials did not end by chance.
_FEWEST_LOST = 15
# Against a deadline, the slowest 8 span a fifth of what the next 40 do. In a tail, they span more.
_WIDEST_EDGE = 0.6
# So many of the very longest time are timeouts that were scored as answers.
_FEWEST_AT_LIMIT = 5


def apparent_deadline(seconds: Floats, set_size: np.ndarray, present: np.ndarray) -> float:
    """The time at which these times end abruptly, or NaN if they tail off as times do.

    Kinds of display whose answers are all much faster are not looked at: a mixture has steps.
    """
    timed = seconds > 0
    if timed.sum() < _FEWEST_TIMES:
        return np.nan
    seconds, kinds = seconds[timed], (2 * set_size + (present > 0))[timed]
    slowest = np.bincount(kinds[seconds >= np.quantile(seconds, 0.98)]).argmax()
    reaching = np.unique(kinds[seconds >= np.quantile(seconds[kinds == slowest], 0.9)])
    together, longest = seconds[np.isin(kinds, reaching)], seconds.max()
    apart = sum(_lost_beyond(seconds[kinds == kind], longest) for kind in reaching)
    lost = max(apart, _lost_beyond(together, longest))
    ends = _is_piled_up(together) or (lost >= _FEWEST_LOST and _has_an_edge(together))
    return float(longest) if ends else np.nan


def _has_an_edge(seconds: Floats) -> bool:
    """Whether the last few times lie close. A serial search ends steeply too, but with a fringe."""
    longest, ninth, further = np.sort(seconds)[[-1, -9, -49]]
    return bool(longest - ninth < _WIDEST_EDGE * (ninth - further))


def _is_piled_up(seconds: Floats) -> bool:
    counts = np.unique(seconds, return_counts=True)[1]
    return len(counts) > 10 and counts[-1] >= max(_FEWEST_AT_LIMIT, 2 * counts[-4:-1].max())


def _lost_beyond(seconds: Floats, limit: float) -> float:
    """How many times would lie past the limit if their roots were normal. Real tails are longer."""
    count, ordered = len(seconds), np.sqrt(np.sort(seconds)[::-1])
    near = min(count // 5, max(50, count // 100))
    far = min(5 * near, 3 * count // 5)
    if count < _FEWEST_TIMES or len(np.unique(ordered[:far])) <= 10:
        return 0.0
    z_near, z_far = -scipy.special.ndtri(near / count), -scipy.special.ndtri(far / count)
    spread = (ordered[near] - ordered[far]) / (z_near - z_far)
    return float(
        count * scipy.special.ndtr(-z_near - (np.sqrt(limit) - ordered[near]) / max(spread, 1e-9))
    )


def undeclared_deadline(rows: Rows) -> Iterator[Finding]:
    if rows.items.size:
        # One slow trial that a bootstrap drew several times is no pile of timeouts.
        rows = rows.distinct()
    if (limit := apparent_deadline(rows.seconds, rows.choices, rows.location)) > 0:
        yield Finding(
            "deadline",
            f"The response times end abruptly at {limit:.3g} s, as at a deadline ({{}}).",
            "Give it as a column `deadline_s`, or as `constants: {deadline_s: ...}`.",
        )


def _check_deadline(sheet: Sheet) -> None:
    deadline = sheet.numbers("deadline_s")
    sheet.problems.flag(
        (deadline <= 0) | (deadline > _LONGEST_DEADLINE_S),
        "deadline_s",
        "is no deadline. Give it in seconds, or leave the cell blank if there was none.",
    )
    sheet.problems.flag(
        (sheet.numbers("rt_s") >= deadline) & sheet.problems.clean("deadline_s"),
        "rt_s",
        "is not before deadline_s. Leave such trials out: they were not answered in time.",
    )
    sheet.checked["deadline_s"] = deadline


DEADLINE = Piece(applies=lambda names: "deadline_s" in names, check=_check_deadline)
