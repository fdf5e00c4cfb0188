"""What was read and what looks wrong, as `searchfit check` prints it."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from searchfit.geometry import (
    correct_responses,
    has_right_answer,
    is_categorization,
    line_of,
    numbers,
    slot_columns,
)
from searchfit.trials.diagnostics import DESIGNS_IN_WORDS, diagnose
from searchfit.trials.findings import MISCODINGS, MISFITS, AsMeant, Finding, as_meant_names
from searchfit.trials.itemless import is_found_only, is_itemless
from searchfit.trials.names import TOLD
from searchfit.trials.reading import Reading
from searchfit.trials.table import is_simulated
from searchfit.words import counted

_MOST_ROWS = 60
_BULLET = textwrap.TextWrapper(
    100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
)


@dataclass(frozen=True, repr=False)
class Summary:
    overview: str
    cells: pd.DataFrame
    """Subjects, trials and accuracy by experiment, condition, task and set size."""
    subjects: pd.DataFrame
    """Each subject's trials, trials without a response, accuracy by task and median time."""
    remarks: tuple[str, ...]
    warnings: tuple[str, ...]
    stops: list[Finding]
    """The miscodings that were not declared to be as meant."""

    def __repr__(self) -> str:
        parts = [
            textwrap.fill(self.overview, 100),
            _printed(self.cells),
            _printed(self.subjects),
            _bullets(self.remarks),
        ]
        if self.warnings:
            parts.append(f"{counted(len(self.warnings), 'warning')}:\n{_bullets(self.warnings)}")
        elif not self.stops:
            parts.append("Nothing looks wrong.")
        return "\n\n".join(filter(None, parts))


def summarize(reading: Reading, as_meant: AsMeant = ()) -> Summary:
    trials = reading.trials
    scored = trials.filter(["experiment", "subject", "condition", "task", "set_size", "rt_s"])
    correct = (trials["response"] == correct_responses(trials)).astype(float)
    scored = scored.assign(correct=correct.where(has_right_answer(trials)))
    subjects = _subjects(scored, reading.unanswered)
    kind = "simulated trial" if is_simulated(trials) else "trial"
    sizes = ", ".join(map(str, sorted(trials["set_size"].unique())))
    displays = ", with no record of the items"
    if not is_itemless(trials.columns):
        displays = f" in {counted(len(slot_columns(trials)), 'slot')}; {_target(trials)}"
    elif is_found_only(trials):
        displays += "; every display has a target"
    overview = (
        f"Read {counted(len(trials), kind)} of {counted(len(subjects), 'subject')} from "
        f"{counted(len(reading.files), 'file')}. Set sizes {sizes}{displays}."
    )
    overview = " ".join([overview, *_design(trials)])
    meant = as_meant_names(as_meant)
    remarks, warnings, stops = list(reading.remarks), list(reading.warnings), []
    for finding in diagnose(trials):
        if finding.name == TOLD:
            remarks.append(str(finding))
        elif finding.name in meant:
            remarks.append(finding.statement)
        elif finding.name in MISCODINGS:
            stops.append(finding)
        elif finding.name in MISFITS:
            warnings.append(f"{finding} This stops the fit of a model that assumes otherwise.")
        else:
            warnings.append(str(finding))
    return Summary(overview, _cells(scored), subjects, tuple(remarks), tuple(warnings), stops)


def _target(trials: pd.DataFrame) -> str:
    targets = numbers(trials, "target_deg")
    if np.isnan(targets).all():
        return "the target is the odd one out"
    if np.isnan(targets).any():
        return "the target is given, or is the odd one out"
    if np.ptp(targets) > 0:
        return "the target varies"
    return f"the target is always {_value(trials, targets[0])}"


def _design(trials: pd.DataFrame) -> Iterator[str]:
    """Whatever differs from a search among independent distractors on a circle."""
    if line := line_of(trials):
        scale = "on a log scale" if line.is_log else "linear"
        yield f"The feature is {scale}, from {line.low:g} to {line.high:g}."
    for kind, meaning in DESIGNS_IN_WORDS.items():
        if count := "distractors" in trials and (trials["distractors"] == kind).sum():
            where = "" if count == len(trials) else f" on {counted(count, 'trial')}"
            yield f"Distractors are {kind}{where}: {meaning}."
    if (categorizing := is_categorization(trials)).any():
        references = np.unique(numbers(trials, "reference_deg")[categorizing])
        reference = _value(trials, references[0]) if len(references) == 1 else "a varying reference"
        yield f"Categorization asks whether the target lies above {reference}."
        if on_boundary := int((~has_right_answer(trials)).sum()):
            yield f"Accuracy leaves out {counted(on_boundary, 'target')} on the boundary."


def _value(trials: pd.DataFrame, value: float) -> str:
    return f"{value:g}" if line_of(trials) else f"{value:g}°"


def _cells(scored: pd.DataFrame) -> pd.DataFrame:
    keys = ["experiment", "condition", "task", "set_size"]
    each = scored.groupby([*keys, "subject"])["correct"].agg(["size", "mean"])
    cells = each.groupby(keys).agg(
        subjects=("size", "size"),
        trials=("size", "sum"),
        fewest_per_subject=("size", "min"),
        accuracy=("mean", "mean"),
    )
    return cells.reset_index()


def _subjects(scored: pd.DataFrame, unanswered: pd.DataFrame) -> pd.DataFrame:
    keys = ["experiment", "subject"]
    groups = scored.groupby(keys, sort=False)
    subjects = groups.size().to_frame("trials")
    if len(unanswered):
        missed = unanswered.groupby(keys)["n_trials"].sum()
        subjects["no_response"] = missed.reindex(subjects.index, fill_value=0)
    accuracy = scored.groupby([*keys, "task"])["correct"].mean().unstack()
    subjects = subjects.join(accuracy.add_suffix("_accuracy"))
    if "rt_s" in scored:
        subjects["median_rt_s"] = groups["rt_s"].median()
    return subjects.reset_index()


def _printed(table: pd.DataFrame) -> str:
    shown = table.loc[:, (table != "").any()].head(_MOST_ROWS)
    shown = shown.rename(columns=lambda name: name.replace("_", " "))
    widths = [len(name) + 1 for name in shown.columns]
    text = shown.to_string(index=False, float_format="{:.2f}".format, na_rep="-", col_space=widths)
    hidden = len(table) - len(shown)
    return f"{text}\n and {counted(hidden, 'more row')}" if hidden else text


def _bullets(sentences: Sequence[str]) -> str:
    return "\n".join(_BULLET.fill(f"- {sentence}") for sentence in sentences)
