"""Trials that stand in the table twice.

Sound trials recur too: displays are shown again or to others, angles are coarse, and a bootstrap
draws with replacement. Each test here asks for a pattern that none of those leaves.
"""

import math

import numpy as np
import pandas as pd
import scipy

from searchfit.trials.rows import Integers, Rows, digests

_BY_CHANCE = 1e-6
_FEWEST, _FEWEST_MISSES = 10, 4
# Times tell trials apart if two trials share theirs less often than this.
_COARSEST_TIMES = 0.2


def identifiable(rows: Rows) -> bool:
    """Whether no observer would give all these answers again to the same displays."""
    rows = rows.distinct()
    if len(rows) < _FEWEST:
        return False
    if _same_time(rows) < _COARSEST_TIMES:
        return True
    # Without times, only errors tell. A steady observer repeats false alarms, which the display
    # provokes, but cannot choose which targets to miss.
    present, wrong = rows.answer > 0, ~rows.correct & (rows.answer >= 0)
    misses, hits = (present & wrong).sum(), (present & ~wrong).sum()
    varied = len(rows) - np.bincount(rows.response).max() >= _FEWEST
    return bool(varied and wrong.sum() >= _FEWEST and min(misses, hits) >= _FEWEST_MISSES)


def doubled(rows: Rows) -> int:
    """How many trials of one cell are copies, whatever their order, or 0 if that is not sure."""
    _, which, counts = np.unique(rows.trial, return_inverse=True, return_counts=True)
    spare = len(rows) - len(counts)
    if not spare or not identifiable(rows[counts[which] > 1]):
        return 0
    if np.gcd.reduce(counts) > 1:
        return spare
    # Where displays were truly shown again, the answers or their times often differ.
    shown_again = len(rows) - len(np.unique(rows.display))
    if spare < shown_again * (0.5 if _same_time(rows) < _COARSEST_TIMES else 1):
        return 0
    # Drawn with replacement, counts are Poisson: many pairs then bring some triples.
    once, twice, more = (counts == 1).sum(), (counts == 2).sum(), (counts > 2).sum()
    triples = min(2 * twice / max(2 * twice + 3 * once, 1), 0.5)
    return spare if scipy.special.bdtr(more, twice + more, triples) < _BY_CHANCE else 0


def rerun(rows: Rows) -> Integers:
    """The positions at which a run of trials, with their times, recurs in the same order."""
    timed = np.flatnonzero(~np.isnan(rows.seconds))
    # A row that stands several times in succession makes no run.
    timed = timed[np.diff(rows.trial[timed], prepend=np.uint64(0)) != 0]
    if len(timed) < _FEWEST or (same_time := _same_time(rows[timed])) > _COARSEST_TIMES:
        return timed[:0]
    length = max(5, math.ceil(math.log(_BY_CHANCE / len(timed) ** 2) / math.log(same_time)))
    if length > len(timed):
        return timed[:0]
    windows = np.lib.stride_tricks.sliding_window_view(rows.trial[timed], length)
    return timed[np.flatnonzero(pd.Series(digests(list(windows.T))).duplicated(keep=False))]


def _same_time(rows: Rows) -> float:
    """The chance that two trials have the same time, or both none."""
    counts = np.unique(rows.seconds, return_counts=True)[1]
    return float(((counts / len(rows)) ** 2).sum())
