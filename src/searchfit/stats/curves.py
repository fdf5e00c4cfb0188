"""Binned psychometric curves, of the responses given or of a model's predictions."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from searchfit.errors import InputError
from searchfit.geometry import (
    Floats,
    correct_responses,
    has_right_answer,
    line_of,
    numbers,
    target_slots,
)
from searchfit.observer.displays import Integers, scenes
from searchfit.stats.bins import BINS, empirical_edges, locate, min_td_edges
from searchfit.stats.error_ranks import error_rank_tests
from searchfit.stats.keys import labelled_like
from searchfit.stats.limits import SMALLEST_VARIED_SET
from searchfit.stats.psychometric import (
    SIGNED,
    Bins,
    has_varied_distractors,
    own_variables,
    value_bins,
)
from searchfit.stats.summaries import (
    DISTANCES,
    TABLE_PERIOD_DEG,
    are_uneven,
    candidate_counts,
    distractor_offsets,
    own_degrees,
    slots_by_rank,
    summarise_distractors,
)
from searchfit.trials.items import option_columns
from searchfit.trials.table import check_trials

CELL = ["experiment", "subject", "task", "condition", "set_size"]
COLUMNS = [*CELL, "binned_by", "bin", "bin_low", "bin_high", "measure", "n_trials", "value"]
MOST_BINS = 100
_MEASURES = ["accuracy", "median_rt", "hit_rate", "false_alarm_rate", "above_rate"]
_POINT = [*COLUMNS, "bin_mean", "chance", "period_deg"]

Locate = Callable[[Floats, Floats], Integers]


Binning = tuple[str, list[str], Bins]
"""What the trials are binned by, the measures, and the bins."""


class _OtherDesign(NamedTuple):
    """One subject's trials of a task and condition. All their set sizes share the bins."""

    rows: Integers
    bins: dict[str, Bins]
    has_ranks: bool


def curves(trials: pd.DataFrame, bins: int = BINS) -> pd.DataFrame:
    """Bin each subject's performance by set size, by three statistics and by response rank.

    The statistics are those of `trial_statistics`. `min_td` has analytic quantile bins, and the
    other two have empirical ones. Median response times pool right and wrong answers.

    Other designs have bins of their own. Where the distractors are alike, only `min_td` is left.
    Categorization has `above_rate`, the share of the answer "above", by `target_value` and
    `distractor_value`: differences from the reference, with twice as many bins. A variable that
    takes few values has a bin for each.

    Args:
        trials: A trial table with responses.
        bins: The number of bins for each statistic, from 1 to 100.

    Returns:
        A row per experiment, subject, task, condition, set size, `binned_by`, `bin` and `measure`,
        with `bin_low`, `bin_high`, `n_trials` and `value`. An empty bin has no row. Trials with
        options add the column `chance`, and other designs or clustered distractors `bin_mean`.
        `period_deg`, `feature_scale` and `simulated` are carried over.

    Examples:
        >>> import searchfit as sf
        >>> table = sf.curves(sf.example_trials())
        >>> rows = table.query("binned_by == 'set_size' and measure == 'accuracy'")
        >>> rows.groupby("set_size")["value"].mean().is_monotonic_decreasing
        True
    """
    return binned_curves(check_trials(trials), bins=bins)


def behaviour_tables(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A study's curves, and the test on them that need not wait for the fits."""
    table = curves(trials)
    return {"curves": table, "error_ranks": error_rank_tests(table)[0]}


def binned_curves(
    trials: pd.DataFrame,
    probabilities: Floats | None = None,
    *,
    bins: int = BINS,
    locate: Locate = locate,
) -> pd.DataFrame:
    """The curves of checked trials or, given each response's probability, the predicted ones."""
    binned = BinnedTrials(trials, bins, locate)
    return binned.table(binned.points(np.arange(len(trials)), probabilities))


class BinnedTrials:
    """Checked trials, sorted into their bins once for any number of predictions."""

    def __init__(self, trials: pd.DataFrame, bins: int = BINS, locate: Locate = locate) -> None:
        if not (isinstance(bins, int | np.integer) and 1 <= bins <= MOST_BINS):
            raise InputError(f"bins is {bins!r}; give a whole number from 1 to {MOST_BINS}.")
        self._trials, self._designs = trials, _other_designs(trials, bins)
        self._present = target_slots(trials) > 0
        self._correct, self._scored = correct_responses(trials), has_right_answer(trials)
        self._response, self._times = trials["response"].to_numpy(int), numbers(trials, "rt_s")
        self._distractors, self._candidates = distractor_offsets(trials), candidate_counts(trials)
        self._scales = own_degrees(trials)
        statistics = summarise_distractors(self._distractors)
        kappas = numbers(trials, "distractor_kappa", 0.0)
        self._is_uneven = are_uneven(trials)
        self._cells: list[tuple[tuple, Integers, list[Binning]]] = []
        self._cell_numbers = np.empty(len(trials), int)
        cells: dict[Any, Any] = trials.groupby(CELL, sort=False).indices
        for cell, rows in cells.items():
            binnings: list[Binning] = [("set_size", _MEASURES[:-1], Bins(np.ones(len(rows), int)))]
            if design := self._designs.get(cell[:-1]):
                here = np.searchsorted(design.rows, rows)
                for by, shared in design.bins.items():
                    binnings.append((by, _MEASURES, shared._replace(number=shared.number[here])))
            else:
                shown = {name: values[rows] for name, values in statistics.items()}
                present, candidates = self._present[rows], self._candidates[rows]
                own = _nearest_binnings(
                    shown["min_td"], present, kappas[rows], candidates, bins, locate
                )
                own += _varied_binnings(shown, candidates, bins, locate)
                if self._is_uneven:
                    own = [(by, names, each.with_means(shown[by])) for by, names, each in own]
                binnings += own
            self._cell_numbers[rows] = len(self._cells)
            self._cells.append((cell, np.asarray(rows), binnings))

    def points(self, positions: Integers, probabilities: Floats | None) -> Iterator[tuple]:
        """Of the whole cells at these rising positions: of their responses, or of predictions."""
        for number in np.unique(self._cell_numbers[positions]):
            cell, rows, binnings = self._cells[number]
            task, design = cell[CELL.index("task")], self._designs.get(cell[:-1])
            if probabilities is None:
                chosen = np.eye(self._distractors.shape[1] + 1)[self._response[rows]]
                outcomes = self._outcomes(task, rows, chosen) | {"median_rt": self._times[rows]}
            else:
                chosen = probabilities[np.searchsorted(positions, rows)]
                outcomes = self._outcomes(task, rows, chosen)
            own: list[tuple] = []
            scale, chance = self._scales[rows[0]], 0.5
            for by, measures, bins in binnings:
                unit = scale if by in DISTANCES and not design else 1
                for measure in filter(outcomes.__contains__, measures):
                    own += _points(by, measure, bins, outcomes[measure], unit)
            if task == "localization":
                if not design or design.has_ranks:
                    own += _rank_points(self._distractors[rows], chosen, self._candidates[rows])
                chance = float(np.mean(1 / self._candidates[rows]))
            yield from ((*cell, *point, chance, scale * TABLE_PERIOD_DEG) for point in own)

    def _outcomes(self, task: str, rows: Integers, chosen: Floats) -> dict[str, Floats]:
        right = chosen[np.arange(len(rows)), self._correct[rows]]
        outcomes = {"accuracy": np.where(self._scored[rows], right, np.nan)}
        if task == "detection":
            outcomes["hit_rate"] = np.where(self._present[rows], chosen[:, 1], np.nan)
            outcomes["false_alarm_rate"] = np.where(self._present[rows], np.nan, chosen[:, 1])
        if task == "categorization":
            outcomes["above_rate"] = chosen[:, 1]
        return outcomes

    def table(self, points: Iterable[tuple]) -> pd.DataFrame:
        edges = dict.fromkeys(["bin_low", "bin_high", "bin_mean"], float)
        table = pd.DataFrame(points, columns=_POINT).astype({"bin": "Int64", **edges})
        if not (self._designs or self._is_uneven):
            del table["bin_mean"]
        if not option_columns(self._trials.columns):
            del table["chance"]
        if line := line_of(self._trials):
            table["feature_scale"] = "log" if line.is_log else "linear"
        if line or (self._scales == 1).all():
            del table["period_deg"]
        return labelled_like(table, self._trials)


def _other_designs(trials: pd.DataFrame, bins: int) -> dict[Any, _OtherDesign]:
    """By experiment, subject, task and condition, where that is not classic search."""
    designs: dict[Any, _OtherDesign] = {}
    if all(scene.is_classic for scene in scenes(trials)):
        return designs
    for cell, rows in trials.groupby(CELL[:-1], sort=False).indices.items():
        own = trials.iloc[np.asarray(rows)]
        if not all(scene.is_classic for scene in scenes(own)):
            binned = {
                name: value_bins(values, 2 * bins if name in SIGNED else bins)
                for name, values in own_variables(own, scenes(own)).items()
            }
            has_ranks = has_varied_distractors(scenes(own))
            designs[cell] = _OtherDesign(np.asarray(rows), binned, has_ranks)
    return designs


def _varied_binnings(
    statistics: dict[str, Floats], candidates: Integers, bins: int, locate: Locate
) -> Iterator[Binning]:
    for name in ("td_mean", "distractor_variance"):
        values = np.where(candidates >= SMALLEST_VARIED_SET, statistics[name], np.nan)
        if np.isfinite(values).any():
            edges = empirical_edges(values[np.isfinite(values)], bins)
            yield name, _MEASURES, Bins(locate(values, edges), edges[:-1], edges[1:])


def _nearest_binnings(
    min_td: Floats,
    present: NDArray[np.bool_],
    kappas: Floats,
    candidates: Integers,
    bins: int,
    locate: Locate,
) -> list[Binning]:
    """Absent trials have one more distractor than present ones, and so their own edges."""
    absent_edges = min_td_edges(candidates, bins, kappas)
    if_absent = locate(min_td, absent_edges)
    absent = Bins(if_absent, absent_edges[:-1], absent_edges[1:])
    false_alarms = "min_td", ["false_alarm_rate"], absent
    has_foil = candidates > 1
    if not has_foil.any():
        return [false_alarms]
    edges = min_td_edges(candidates[has_foil] - 1, bins, kappas[has_foil])
    if_present = Bins(locate(min_td, edges), edges[:-1], edges[1:])
    pooled = if_present._replace(number=np.where(present, if_present.number, if_absent))
    hits = "min_td", ["median_rt", "hit_rate"], if_present
    return [("min_td", ["accuracy"], pooled), hits, false_alarms]


def _rank_points(distractors: Floats, chosen: Floats, candidates: Integers) -> Iterator[tuple]:
    """Ranks compare only among trials with equally many options, so the commonest number counts."""
    usual = np.bincount(candidates).argmax()
    alike = candidates == usual
    ranked = slots_by_rank(distractors[alike])[:, : usual - 1]
    shares = np.take_along_axis(chosen[alike], ranked, axis=1).mean(axis=0)
    for rank, share in enumerate(shares, start=1):
        yield "response_rank", rank, None, None, "proportion_of_trials", alike.sum(), share, None


def _points(by: str, measure: str, bins: Bins, outcome: Floats, scale: float) -> Iterator[tuple]:
    """One point per bin that holds a trial with this outcome. `scale` gives the feature's unit."""
    index = np.where(np.isnan(outcome), 0, bins.number)
    counts, sums = np.bincount(index), np.bincount(index, outcome)
    for number in np.flatnonzero(counts[1:]) + 1:
        if measure == "median_rt":
            value = np.median(outcome[index == number])
        else:
            value = sums[number] / counts[number]
        low, high, mean = (None if each is None else scale * each[number - 1] for each in bins[1:])
        yield by, None if low is None else number, low, high, measure, counts[number], value, mean
