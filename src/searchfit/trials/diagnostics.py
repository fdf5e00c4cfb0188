"""What is possible in a trial table, but more likely a mistake or a misfit with the models."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from searchfit.geometry import Floats, correct_responses, slot_columns
from searchfit.trials.distractors import TRIALS_TESTED, distractor_faults, is_distractor
from searchfit.trials.names import LABELS
from searchfit.trials.problems import Mask, counted, listed, named_groups
from searchfit.trials.table import option_columns

THIN_CELL = 20


def diagnose(trials: pd.DataFrame) -> list[str]:
    """A sentence or two on each thing that looks wrong in a checked trial table."""
    items = trials[slot_columns(trials)].to_numpy()
    distractors = is_distractor(trials, items)
    return [
        *_angle_range(trials, items),
        *_times(trials),
        *_padding(trials, items, distractors),
        *_repeats(trials, distractors),
        *_cells(trials),
        *_performance(trials),
        *distractor_faults(trials).values(),
    ]


def _angle_range(trials: pd.DataFrame, items: Floats) -> Iterator[str]:
    sample = slice(None, None, 1 + len(trials) // TRIALS_TESTED)
    angles = items[sample]
    # Items stored as target plus offset range widely too, but their offsets do not.
    relative = angles - trials[["target_deg"]].to_numpy()[sample]
    (low, high), (least, most) = (np.nanquantile(x, [0.02, 0.98]) for x in (angles, relative))
    if min(high - low, most - least) > 200:
        yield (
            f"The items range from {np.nanmin(items):.0f}° to {np.nanmax(items):.0f}°, and are "
            "read as orientations, which repeat every 180°. For colours, directions or doubled "
            "angles set `angle_period: 360`."
        )


def _times(trials: pd.DataFrame) -> Iterator[str]:
    if "rt_s" not in trials:
        return
    times = trials.dropna(subset="rt_s")
    medians = times.groupby(["experiment", "subject"], sort=False)["rt_s"].median()
    if len(odd := medians[(medians < 0.02) | (medians > 20)]):
        median, where = odd.iloc[0], named_groups(odd.index)
        yield f"The median response time is {median:.3g} s ({where}). Check `rt_unit`."
    elif (longest := times["rt_s"].max()) >= 999:
        yield f"A response time is {longest:g} s. If that means no value, list it under `missing`."


def _padding(trials: pd.DataFrame, items: Floats, distractors: Mask) -> Iterator[str]:
    counts = pd.Series(items[distractors][:1_000_000]).value_counts()
    if len(counts) < 2:
        return
    value, (most, next_most) = counts.index[0], counts.iloc[:2]
    if most >= max(10, 0.01 * counts.sum(), 5 * next_most):
        yield (
            f"{most / counts.sum():.0%} of the distractors are exactly {value:g}°. If that value "
            "marks an empty slot, list it under `padding`."
        )
    absent = (trials["target_present"] == 0).to_numpy()
    gaps = np.abs(items[absent] - trials[["target_deg"]].to_numpy()[absent])
    with_target = int((gaps == 0).any(axis=1).sum())
    # Angles are rounded, so some distractors equal the target by chance.
    by_chance = distractors[absent].sum() / len(counts)
    if with_target > 3 * by_chance + 5:
        yield (
            f"{with_target:,} of the {absent.sum():,} target-absent displays hold the target. "
            "Check the coding of target_present, and `padding`."
        )


def _repeats(trials: pd.DataFrame, distractors: Mask) -> Iterator[str]:
    names = [
        "target_deg",
        *slot_columns(trials),
        "response",
        *trials.columns.intersection(["rt_s"]),
    ]
    rows = pd.util.hash_pandas_object(trials[names], index=False)[distractors.sum(axis=1) >= 2]
    if len(rows) < 10:
        return
    # One trial can recur by chance where angles are coarse, but five in a row cannot.
    runs = pd.DataFrame(sliding_window_view(rows.to_numpy(), 5))
    if len(copies := np.flatnonzero(runs.duplicated())):
        subjects = trials.loc[rows.index[copies], "subject"].unique().tolist()
        yield (
            f"Runs of trials occur twice, with the same displays and responses (subject "
            f"{listed(subjects)}). Check that no file is a copy of another."
        )


def _cells(trials: pd.DataFrame) -> Iterator[str]:
    sizes = trials.groupby([*LABELS, "task", "set_size"], sort=False).size()
    if len(thin := sizes[sizes < THIN_CELL].sort_values(kind="stable")):
        yield (
            f"Fewer than {THIN_CELL} trials, down to {thin.iloc[0]}, in {len(thin):,} of "
            f"{counted(len(sizes), 'cell')} ({named_groups(thin.index)}). Precision there will be "
            "poorly estimated."
        )
    detection = trials[trials["task"] == "detection"].groupby(list(LABELS), sort=False)
    present = detection["target_present"].agg(["nunique", "size"])
    if len(same := present.query("nunique == 1 and size >= @THIN_CELL")):
        yield (
            "The target is always present or always absent in detection "
            f"({named_groups(same.index)}). Check target_present, and the rules for selecting rows."
        )


def _performance(trials: pd.DataFrame) -> Iterator[str]:
    keys = [trials[name] for name in (*LABELS, "task")]
    says, is_there = (
        trials[name].groupby(keys).transform("mean") for name in ("response", "target_present")
    )
    offered = trials[option_columns(trials.columns)].notna().sum(axis=1)
    choices = offered.where(offered > 0, trials["set_size"])
    # What a subject would score who ignored the display, and said "present" as often.
    chance = (says * is_there + (1 - says) * (1 - is_there)).where(
        trials["task"] == "detection", 1 / choices
    )
    correct = trials["response"] == correct_responses(trials)
    scores = pd.DataFrame({"excess": correct - chance, "variance": chance * (1 - chance), "n": 1})
    totals = scores.groupby(keys, sort=False).sum()
    totals["answers"] = trials["response"].groupby(keys).nunique()
    totals = totals[(totals["n"] >= THIN_CELL) & (totals["variance"] > 0)]
    excess, error = totals["excess"] / totals["n"], totals["variance"] ** 0.5 / totals["n"]

    constant = totals["answers"] == 1
    below = ~constant & (excess < -3 * error)
    # At chance: not clearly above it, and clearly less than 15 percentage points above it.
    level = ~constant & ~below & (excess < 2.33 * error) & (excess + 1.64 * error < 0.15)
    for found, finding in (
        (constant, "The response never changes ({}). Check its column and its codes."),
        (below, "Accuracy is below chance ({}). The response codes may be reversed or shifted."),
        (level, "Accuracy is at chance ({}). Check the response codes, or leave the subject out."),
    ):
        if found.any():
            yield finding.format(named_groups(totals.index[found]))
