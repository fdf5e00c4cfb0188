"""From a lab's files to a checked trial table."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from searchfit.errors import InputError
from searchfit.trials.cells import as_text
from searchfit.trials.columns import Block, ColumnFinder
from searchfit.trials.conversion import Converter, Rows, select_rows
from searchfit.trials.formats import count_rows, read_blocks
from searchfit.trials.labels import plain, unite_labels
from searchfit.trials.limits import MAX_BYTES, MAX_ROWS
from searchfit.trials.mapping import TrialMapping, as_mapping
from searchfit.trials.names import LABELS
from searchfit.trials.paths import EXCEL_SUFFIXES, Files, bids_values, find_files, values_in_path
from searchfit.trials.problems import Problems, counted, listed, refuse
from searchfit.trials.table import examine

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Reading:
    """The trials, and an account of all in the files that is not among them."""

    trials: pd.DataFrame
    files: tuple[Path, ...]
    unanswered: pd.DataFrame
    """`n_trials` without a response, by subject, experiment, condition and task."""
    warnings: tuple[str, ...]
    """Trials that were left out, and labels whose spelling was changed."""
    remarks: tuple[str, ...]
    """Rows and columns that were passed over as a matter of course."""

    @property
    def n_unanswered(self) -> int:
        return int(self.unanswered["n_trials"].sum())

    @property
    def notes(self) -> tuple[str, ...]:
        return self.warnings + self.remarks


@dataclass(frozen=True)
class _Source:
    """A file, sheet or MATLAB element."""

    path: Path
    part: str
    blocks: list[Block]
    given: dict[str, str]
    """What its path or the mapping says of all its trials."""
    named_after_file: bool

    @property
    def name(self) -> str:
        return f"{self.path} [{self.part}]" if self.part else str(self.path)


def read_trials(files: Files, mapping: TrialMapping | dict | None = None) -> pd.DataFrame:
    """Read and check trials from a file, a folder, a pattern such as `data/*.csv`, or a list.

    `mapping` says how the files differ from the trial table. Anything wrong raises one
    `InputError` that lists the problems. Trials without a response are left out with a warning.
    """
    reading = load_trials(files, mapping)
    for warning in reading.warnings:
        warnings.warn(warning, stacklevel=2)
    return reading.trials


def load_trials(files: Files, mapping: TrialMapping | dict | None = None) -> Reading:
    """As `read_trials`, but return what there is to report in place of warning of it."""
    if isinstance(files, pd.DataFrame):
        raise InputError("This reads files. Check a DataFrame with searchfit.check_trials.")
    mapping, paths = as_mapping(mapping), find_files(files)
    _check_size(sum(path.stat().st_size for path in paths), MAX_BYTES, "bytes")
    _check_size(sum(_each_file(paths, count_rows)), MAX_ROWS, "rows")
    finder = ColumnFinder(mapping)
    sources = [each for found in _each_file(paths, lambda p: _sources(p, finder)) for each in found]
    _check_subjects_differ(sources, mapping.exact_labels)

    lengths = [sum(len(block.cells) for block in source.blocks) for source in sources]
    _check_size(sum(lengths), MAX_ROWS, "rows")
    origin = np.repeat(np.arange(len(sources)), lengths)
    blocks = [block for source in sources for block in source.blocks]
    rows = select_rows(_joined([block.cells for block in blocks]), origin, mapping)
    origin = origin[rows.trials]
    text = rows.text if rows.trials.all() else rows.text.filter(rows.trials)
    text = _with_given(text, sources, origin)
    if not len(text):
        reason = " that `keep_rows` and `skip_rows` let through" if rows.deselected else ""
        raise InputError(f"{listed([str(path) for path in paths])}: there is no trial{reason}.")

    numbers = np.concatenate([block.first_row + np.arange(len(block.cells)) for block in blocks])
    names = {ours: name for block in blocks[::-1] for ours, name in block.layout.names.items()}
    problems = Problems(
        pd.Index(numbers[rows.trials]),
        [source.name for source in sources],
        np.searchsorted(origin, np.arange(len(sources))).tolist(),
        {
            ours: pd.Series(pd.arrays.ArrowExtensionArray(text[ours]), name=names.get(ours, ours))
            for ours in text.column_names
        },
    )
    table = Converter(text, mapping, problems).table()
    respelt = [] if mapping.exact_labels else unite_labels(table, problems)
    problems.excused = unanswered = table["response"].isna().to_numpy() & problems.clean("response")
    table = examine(table, problems)
    if unanswered.all():
        problems.add("no trial has a response. Check the column of responses, and `answer_rows`.")
    refuse(problems.messages)

    trials = table[~unanswered].reset_index(drop=True) if unanswered.any() else table
    counts = table[unanswered].groupby([*LABELS, "task"], sort=False).size()
    missed = counts.rename("n_trials").reset_index()
    held = np.bincount(origin, minlength=len(sources))
    cautions = (*_losses(missed, len(table), sources, held), *respelt)
    return Reading(trials, tuple(paths), missed, cautions, tuple(_remarks(rows, sources)))


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"The files hold {size:,} {unit}, and the limit is {limit:,}. Split the study."
        )


def _each_file(paths: list[Path], read: Callable[[Path], _Result]) -> list[_Result]:
    """The result for every file, or one error for all that fail, with each cause told once."""
    results, failures = [], defaultdict(list)
    for path in paths:
        try:
            results.append(read(path))
        except InputError as error:
            failures[str(error)].append(str(path))
        except OSError as error:
            failures[f"it cannot be read ({error.strerror or error})."].append(str(path))
    refuse([f"{listed(names)}: {cause}" for cause, names in failures.items()])
    return results


def _sources(path: Path, finder: ColumnFinder) -> list[_Source]:
    mapping = finder.mapping
    stated = {name: as_text(value) for name, value in mapping.constants.items()}
    stated |= values_in_path(path, mapping.from_path) if mapping.from_path else {}
    sources = []
    for part, group in groupby(read_blocks(path, finder), key=lambda block: block.part):
        blocks = list(group)
        own = {*blocks[0].layout.positions, *mapping.columns}
        given = {name: v for name, v in bids_values(path).items() if name not in own} | stated
        if unnamed := "subject" not in {*given, *blocks[0].layout.positions}:
            given["subject"] = part if part and path.suffix.lower() in EXCEL_SUFFIXES else path.stem
        sources.append(_Source(path, part, blocks, given, unnamed))
    return sources


def _check_subjects_differ(sources: list[_Source], exact: bool) -> None:
    """Names that only stand in for a subject must not make two people one."""
    owners: dict[str, Path] = {}
    for source in sources:
        if source.named_after_file:
            name = source.given["subject"]
            owner = owners.setdefault(name if exact else plain(name), source.path)
            if owner != source.path:
                raise InputError(
                    f"{owner} and {source.path} have no subject column, and the same name. Say "
                    "where the subject is, as in `from_path: '{subject}/*.csv'`."
                )


def _joined(tables: list[pa.Table]) -> pa.Table:
    """The tables by column name, with blanks where one lacks a column."""
    joined = pa.concat_tables(tables, promote_options="default")
    return pa.table(
        [column.fill_null("") if column.null_count else column for column in joined.columns],
        joined.column_names,
    )


def _with_given(text: pa.Table, sources: list[_Source], origin: np.ndarray) -> pa.Table:
    columns = dict(zip(text.column_names, text.columns, strict=True))
    for name in {name for source in sources for name in source.given}:
        given = pa.array([source.given.get(name) for source in sources], pa.string()).take(origin)
        columns[name] = pc.coalesce(given, columns.get(name, ""))
    return pa.table(columns)


def _losses(
    unanswered: pd.DataFrame, total: int, sources: list[_Source], held: np.ndarray
) -> Iterator[str]:
    if count := int(unanswered["n_trials"].sum()):
        by_subject = unanswered.groupby("subject", sort=False)["n_trials"].sum().nlargest(4)
        subjects = listed([f"{n:,} of subject {subject}" for subject, n in by_subject.items()])
        yield f"Left out {counted(count, 'trial')} without a response, of {total:,}: {subjects}."
    if cut := [source.name for source in sources if source.blocks[-1].cut_short]:
        yield f"Left out the incomplete last row of {counted(len(cut), 'file')}: {listed(cut)}."
    if empty := [source.name for source, n in zip(sources, held, strict=True) if not n]:
        yield f"Found no trial in {counted(len(empty), 'file')}: {listed(empty)}."


def _remarks(rows: Rows, sources: list[_Source]) -> Iterator[str]:
    if rows.deselected:
        yield f"Left out {counted(rows.deselected, 'trial')} by the rules for selecting rows."
    if rows.without_display:
        yield f"Passed over {counted(rows.without_display, 'row')} without a display."
    if any(source.named_after_file for source in sources):
        yield "There is no subject column, so subjects are named after their files or sheets."
    unused = {name: None for source in sources for name in source.blocks[0].layout.unused}
    if unused:
        yield f"Columns not used: {listed(list(unused), 20)}."
