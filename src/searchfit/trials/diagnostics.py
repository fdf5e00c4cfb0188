"""What is possible in a trial table, but a likely mistake, a misfit, or worth knowing.

Each test looks at every subject's trials alone and, where that adds power, at them pooled. So a
study that passes has no subject whose own fit is stopped. Sentences are written with `{}` for the
groups of trials that they are about.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from searchfit.geometry import line_of
from searchfit.trials.chance import FEW_TRIALS, miscoded_keys, performance
from searchfit.trials.copies import doubled, identifiable, rerun
from searchfit.trials.deadlines import undeclared_deadline
from searchfit.trials.distractors import display_faults, wrong_period
from searchfit.trials.findings import Finding
from searchfit.trials.itemless import is_found_only, is_itemless, unread_presence
from searchfit.trials.names import LABELS, TOLD
from searchfit.trials.problems import listed, named_groups
from searchfit.trials.rows import Integers, Rows
from searchfit.trials.sheet import as_labels
from searchfit.words import counted

TRIALS_TESTED = 20_000
"""Of a larger group, a sample of this size is tested, except for copies."""
DESIGNS_IN_WORDS = {
    "independent": "each is drawn apart",
    "known": "all have one value, which subjects know in advance",
    "shared": "those of a display have one value, drawn anew on each trial",
}

_CELL = ("experiment", "subject", "condition", "task")
_POOLED = ("experiment", "condition", "task")
_PERSON = ("experiment", "subject", "task")
# Targets may be rare or common, but not absent or present this many times without exception.
_MOST_IN_A_ROW = {False: 1000, True: 200}
_WORDS_FOR_PRESENCE = {
    False: {"absent", "target absent", "target_absent", "no target", "ta", "no", "false"},
    True: {"present", "target present", "target_present", "target", "tp", "yes", "true"},
}
_NO_COPIES = "Check that no file is a copy of another, and that no trial is logged twice."
_ONE_CLASS = Finding(
    "one_class",
    "The target is always present or always absent in detection ({}).",
    "Check target_present, and the rules for selecting rows.",
)
_CONDITION_IS_PRESENCE = Finding(
    "presence",
    "The column `condition` only says whether the target is present ({}).",
    "A fit needs both kinds of trial: ignore the column with `columns: {condition: null}`.",
)

Labels = tuple[Any, ...]


def diagnose(trials: pd.DataFrame) -> list[Finding]:
    """Everything found in a checked trial table, which need not have responses."""
    study = _Study(trials)
    findings = [] if is_itemless(trials.columns) else _of_items(study)
    if "response" not in trials:
        return findings
    sittings = [(*_PERSON, name) for name in ("session", "block") if name in trials]
    miscoded = study.search(miscoded_keys, _CELL, _PERSON, _POOLED, *sittings)
    return [
        *findings,
        *_copies(study),
        *miscoded,
        *_presence(study),
        *study.search(_one_side, _CELL),
        *study.search(_times, _CELL),
        *_deadlines(study),
        *_thin_cells(study),
        # Where there is always a target to find, chance is unknown and one answer is no fault.
        *([] if is_found_only(trials) else study.search(performance, _CELL)),
    ]


def between_datasets(trials: pd.DataFrame) -> list[Finding]:
    """The miscodings that the fit of one subject in one condition may not see."""
    study = _Study(trials)
    if len(study.groups(LABELS)) < 2:
        return []
    presence = [each for each in _presence(study) if each.name == "presence"]
    return [*_copies(study), *presence]


class _Study:
    def __init__(self, trials: pd.DataFrame) -> None:
        self.trials = trials
        self.rows = Rows.of(trials)
        self._order = np.argsort(self.rows.trial, kind="stable")
        self._codes: dict[str, tuple[Integers, list[Any]]] = {}
        self.cells = self.groups(_CELL)

    def groups(self, keys: tuple[str, ...]) -> dict[Labels, Integers]:
        """Each group's positions, in an order that does not depend on that of the rows."""
        for key in set(keys) - set(self._codes):
            values: Any = self.trials[key].values
            codes, labels = pd.factorize(values, sort=True, use_na_sentinel=False)
            self._codes[key] = codes, labels.tolist()
        columns, parts = [self._codes[key] for key in keys], [self._order]
        if varied := [codes for codes, labels in columns if len(labels) > 1]:
            table = np.array(varied)
            order = self._order[np.lexsort(table[::-1, self._order])]
            parts = np.split(order, np.flatnonzero(np.diff(table[:, order]).any(axis=0)) + 1)
        return {tuple(labels[codes[own[0]]] for codes, labels in columns): own for own in parts}

    def search(
        self, test: Callable[[Rows], Iterable[Finding]], *groupings: tuple[str, ...]
    ) -> list[Finding]:
        """What a test finds, each finding placed in the first grouping that shows it."""
        findings: dict[str, Finding] = {}
        tested = set()
        for keys in groupings:
            found: dict[str, dict[Labels, Finding]] = {}
            for labels, own in (self.cells if keys == _CELL else self.groups(keys)).items():
                if (members := own.tobytes()) not in tested:
                    tested.add(members)
                    for finding in test(self.rows[own[:: 1 + len(own) // TRIALS_TESTED]]):
                        found.setdefault(finding.name, {})[labels] = finding
            for name, places in found.items():
                findings.setdefault(name, _placed(next(iter(places.values())), keys, places))
        return list(findings.values())


def _placed(finding: Finding, keys: tuple[str, ...], places: Iterable[Labels]) -> Finding:
    return replace(finding, sentence=finding.sentence.format(named_groups(keys, list(places))))


def _of_items(study: _Study) -> list[Finding]:
    trials, line = study.trials, line_of(study.trials)
    period_deg = float(trials["period_deg"].max()) if "period_deg" in trials else 180.0
    return [
        *(_told(trials) if TOLD in trials else []),
        *study.search(lambda rows: [] if line else wrong_period(rows, period_deg), _CELL),
        *study.search(lambda rows: display_faults(rows, line), _CELL, _POOLED),
    ]


def _told(trials: pd.DataFrame) -> Iterator[Finding]:
    """What no column or setting gave, and was therefore told from the trials."""
    told = pd.Series(as_labels(trials[TOLD]), trials.index).str
    if "distractors" in trials:
        for kind, own in trials[told.contains("distractors")].groupby("distractors"):
            places = named_groups(_POOLED, [labels for labels, _ in own.groupby([*_POOLED])])
            sentence = f"The trials show that distractors are {kind} ({places}): "
            sentence += f"{DESIGNS_IN_WORDS[str(kind)]}."
            yield Finding(TOLD, sentence, "A column `distractors` can say otherwise.")
    if "target_kappa" in trials and (estimated := told.contains("target_kappa")).any():
        values = listed([f"{kappa:g}" for kappa in np.unique(trials["target_kappa"][estimated])])
        sentence = "The targets' concentration, target_kappa, was estimated from the trials"
        yield Finding(TOLD, f"{sentence} as {values}.")
    if told.contains("feature_range").any() and (line := line_of(trials)):
        sentence = f"The feature's range, {line.low:g} to {line.high:g}, is that of the trials."
        yield Finding(TOLD, f"{sentence} It sets the unit of precision.")


def _deadlines(study: _Study) -> list[Finding]:
    trials = study.trials
    if "deadline_s" in trials:
        undeclared = trials[trials["deadline_s"].isna()].drop(columns="deadline_s")
        return _deadlines(_Study(undeclared)) if len(undeclared) else []
    return study.search(undeclared_deadline, _POOLED, _CELL) if "rt_s" in trials else []


def _copies(study: _Study) -> Iterator[Finding]:
    if pd.Index(study.rows.trial).is_unique:
        return
    spare = {labels: doubled(study.rows[own]) for labels, own in study.cells.items()}
    if count := sum(spare.values()):
        sentence = f"{counted(count, 'row')} are exact copies of other trials ({{}})."
        yield _placed(Finding("copies", sentence, _NO_COPIES), _CELL, filter(spare.get, spare))
        return
    in_run = np.zeros(len(study.rows), bool)
    in_run[rerun(study.rows)] = True
    contents: dict[bytes, list[Labels]] = {}
    for labels, own in study.cells.items():
        contents.setdefault(study.rows.trial[own].tobytes(), []).append(labels)
    copied = [
        labels
        for alike in contents.values()
        for labels in alike
        if in_run[study.cells[labels]].any()
        or (len(alike) > 1 and identifiable(study.rows[study.cells[labels]]))
    ]
    if copied:
        sentence = "Trials occur twice, with the same displays, responses and any times ({})."
        yield _placed(Finding("copies", sentence, _NO_COPIES), _CELL, copied)


def _presence(study: _Study) -> Iterator[Finding]:
    """Detection in which the target is always there or never."""
    if is_found_only(study.trials):
        yield from unread_presence(study.trials)
        return
    people: dict[Labels, dict[Labels, np.ndarray]] = {}
    for labels, own in study.cells.items():
        if labels[-1] == "detection":
            people.setdefault(labels[:2], {})[labels] = study.rows.location[own] > 0
    found: dict[Finding, list[Labels]] = {}
    for cells in people.values():
        fixed = {labels: bool(own[0]) for labels, own in cells.items() if own.all() == own.any()}
        rarer = min(np.bincount(np.concatenate(list(cells.values())), minlength=2))
        decided = len(fixed) == len(cells) and rarer >= FEW_TRIALS / 2
        for labels, present in fixed.items():
            count, named = len(cells[labels]), labels[2].lower() in _WORDS_FOR_PRESENCE[present]
            if decided or (named and count >= FEW_TRIALS):
                found.setdefault(_CONDITION_IS_PRESENCE, []).append(labels)
            elif count >= FEW_TRIALS:
                name = "presence" if count >= _MOST_IN_A_ROW[present] else "one_class"
                found.setdefault(replace(_ONE_CLASS, name=name), []).append(labels)
    for finding, places in found.items():
        yield _placed(finding, _CELL, places)


def _one_side(rows: Rows) -> Iterator[Finding]:
    has_both = (rows.answer == 0).any() and (rows.answer == 1).any()
    if rows.categorizing[0] and not has_both and len(rows) >= FEW_TRIALS:
        name = "presence" if len(rows) >= _MOST_IN_A_ROW[True] else "one_class"
        sentence = "The targets do not lie on both sides of the reference ({})."
        yield Finding(name, sentence, "Check reference_deg, and the rules for selecting rows.")


def _times(rows: Rows) -> Iterator[Finding]:
    seconds = rows.seconds[rows.seconds > 0]
    if not len(seconds):
        return
    median = np.median(seconds)
    if median < 0.02 or median > 20:
        name = "time_unit" if median < 0.02 and len(seconds) >= FEW_TRIALS else "odd_times"
        sentence = f"The median response time is {median:.3g} s ({{}})."
        yield Finding(name, sentence, "Check `rt_unit`.")
    elif seconds.max() >= 999:
        remedy = "If that means no value, list it under `missing`."
        yield Finding("odd_times", f"A response time is {seconds.max():g} s ({{}}).", remedy)


def _thin_cells(study: _Study) -> Iterator[Finding]:
    keys = (*_CELL, "set_size")
    sizes = {labels: len(own) for labels, own in study.groups(keys).items()}
    thin = sorted((labels for labels in sizes if sizes[labels] < FEW_TRIALS), key=sizes.__getitem__)
    if thin:
        what = "the mean time" if is_itemless(study.trials.columns) else "precision"
        sentence = (
            f"Fewer than {FEW_TRIALS} trials, down to {sizes[thin[0]]}, lie in {len(thin):,} of "
            f"{counted(len(sizes), 'cell')} ({{}}), so {what} there is poorly estimated."
        )
        yield _placed(Finding("few_trials", sentence), keys, thin)
