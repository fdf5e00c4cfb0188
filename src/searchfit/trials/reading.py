"""From a lab's files to a checked trial table."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from searchfit.errors import InputError
from searchfit.geometry import slot_columns
from searchfit.trials.cells import among, as_mask, as_text, blank, typed
from searchfit.trials.columns import Block, ColumnFinder, NoTrialsError, key
from searchfit.trials.conversion import Converter, Rows, select_rows
from searchfit.trials.diagnostics import between_datasets
from searchfit.trials.formats import count_rows, read_blocks
from searchfit.trials.identity import Source, name_subjects, separate_bids_tasks
from searchfit.trials.labels import unite_labels
from searchfit.trials.limits import MAX_BYTES, MAX_CELL_BYTES, MAX_ROWS
from searchfit.trials.mapping import TrialMapping, as_mapping
from searchfit.trials.names import KEPT, LABELS, TWIN
from searchfit.trials.paths import Files, bids_values, find_files, values_in_path
from searchfit.trials.problems import Problems, listed, refuse
from searchfit.trials.table import check_trials, examine
from searchfit.words import counted

_Result = TypeVar("_Result")

# With a row per item, half of the rows repeat an answer even at set size 2.
_ITEM_ROWS_SHARE = 0.4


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


def read_trials(files: Files, mapping: TrialMapping | dict | None = None) -> pd.DataFrame:
    """Read a lab's files into one checked trial table.

    Trials without a response are left out, with a warning. Another warning names miscodings
    that the fit of one subject cannot see, such as copies. Unknown columns are kept.

    Args:
        files: A file, a folder, a pattern such as `data/*.csv`, or a list of these.
        mapping: How the files differ from the trial table, with the keys of `TrialMapping`.

    Returns:
        One row per trial, in the order of the files.

    Raises:
        InputError: Lists all that is wrong, with the places and the remedies.

    Examples:
        >>> import searchfit as sf
        >>> from tempfile import TemporaryDirectory
        >>> theirs = sf.example_trials().rename(columns={"subject": "participant"})
        >>> with TemporaryDirectory() as folder:
        ...     theirs.to_csv(f"{folder}/search.csv", index=False)
        ...     trials = sf.read_trials(folder, {"columns": {"subject": "participant"}})
        >>> trials["subject"].unique().tolist()
        ['1', '2', '3']
    """
    reading = load_trials(files, mapping)
    for warning in (*reading.warnings, *map(str, between_datasets(reading.trials))):
        warnings.warn(warning, stacklevel=2)
    return reading.trials


def load_trials(files: Files, mapping: TrialMapping | dict | None = None) -> Reading:
    """As `read_trials`, but return what there is to report in place of warning of it."""
    if isinstance(files, pd.DataFrame):
        raise InputError("This reads files. Check a DataFrame with searchfit.check_trials.")
    mapping, paths = as_mapping(mapping), find_files(files)
    _check_size(sum(path.stat().st_size for path in paths), MAX_BYTES, "bytes")
    if mapping.per_file:
        return _load_by_pattern(paths, mapping)
    _check_size(sum(_each_file(paths, count_rows)[0]), MAX_ROWS, "rows")
    sources, abandoned = _read_files(paths, ColumnFinder(mapping))

    lengths = [sum(len(block.cells) for block in source.blocks) for source in sources]
    _check_size(sum(lengths), MAX_ROWS, "rows")
    origin = np.repeat(np.arange(len(sources)), lengths)
    blocks = [block for source in sources for block in source.blocks]
    rows = select_rows(_joined(blocks), origin, mapping)
    name_subjects(sources, rows, mapping.exact_labels)
    origin = origin[rows.trials]
    text = rows.text if rows.trials.all() else rows.text.filter(rows.trials)
    text = _with_given(text, sources, origin)
    if not len(text):
        reason = " that `keep_rows` and `skip_rows` let through" if rows.deselected.any() else ""
        raise InputError(f"{listed([str(path) for path in paths])}: there is no trial{reason}.")

    numbers = np.concatenate([source.row_numbers for source in sources])
    names = {ours: name for block in blocks[::-1] for ours, name in block.layout.names.items()}
    problems = Problems(
        pd.Index(numbers[rows.trials]),
        [source.name for source in sources],
        np.searchsorted(origin, np.arange(len(sources))).tolist(),
        {
            ours: pd.Series(pd.arrays.ArrowExtensionArray(text[ours]), name=names.get(ours, ours))
            for ours in text.column_names
            if not ours.startswith(KEPT)
        },
    )
    table = Converter(text, mapping, problems).table()
    separated = separate_bids_tasks(table, sources, origin, mapping)
    respelt = [] if mapping.exact_labels else unite_labels(table, problems)
    problems.excused = unanswered = table["response"].isna().to_numpy() & problems.clean("response")
    table = examine(table, problems)
    if unanswered.all():
        problems.add("no trial has a response. Check the column of responses, and `answer_rows`.")
    _check_row_per_trial(table, problems)
    refuse(problems.messages)

    trials = table[~unanswered].reset_index(drop=True) if unanswered.any() else table
    extras = _extras(text.filter(~unanswered) if unanswered.any() else text, mapping.markers)
    trials = pd.concat([trials, pd.DataFrame(extras, index=trials.index, copy=False)], axis=1)
    counts_missed = table[unanswered].groupby([*LABELS, "task"], sort=False).size()
    missed = counts_missed.rename("n_trials").reset_index()
    held = np.bincount(origin, minlength=len(sources))
    empty = [source.name for source, n in zip(sources, held, strict=True) if not n] + abandoned
    cautions = (*_losses(missed, len(table), sources, empty), *respelt)
    remarks = (*_remarks(rows, sources, extras), *separated)
    return Reading(trials, tuple(paths), missed, cautions, remarks)


def _load_by_pattern(paths: list[Path], mapping: TrialMapping) -> Reading:
    """Files that share a pattern of `per_file` are read together, in the order of their first."""
    groups = defaultdict(list)
    for path in paths:
        whole = path.absolute()
        groups[next(filter(whole.match, mapping.per_file), "")].append(path)
    parts = [load_trials(own, mapping.for_files(pattern)) for pattern, own in groups.items()]
    _check_size(sum(len(part.trials) for part in parts), MAX_ROWS, "rows")
    unused = [pattern for pattern in mapping.per_file if pattern not in groups]
    remarks = [remark for part in parts for remark in part.remarks]
    remarks += [f"No file matches {pattern!r} of `per_file`." for pattern in unused]
    return Reading(
        trials=check_trials(pd.concat([part.trials for part in parts], ignore_index=True)),
        files=tuple(paths),
        unanswered=pd.concat([part.unanswered for part in parts], ignore_index=True),
        warnings=tuple(each for part in parts for each in part.warnings),
        remarks=tuple(dict.fromkeys(remarks)),
    )


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"The files hold {size:,} {unit}, and the limit is {limit:,}. Split the study."
        )


def _each_file(
    paths: list[Path], read: Callable[[Path], _Result]
) -> tuple[list[_Result], dict[Path, InputError]]:
    results, failures = [], {}
    for path in paths:
        try:
            results.append(read(path))
        except InputError as error:
            failures[path] = error
        except OSError as error:
            failures[path] = InputError(f"it cannot be read ({error.strerror or error}).")
    return results, failures


def _read_files(paths: list[Path], finder: ColumnFinder) -> tuple[list[Source], list[str]]:
    """The sources, and the files of runs that ended before any answer."""
    found, failures = _each_file(paths, lambda path: _sources(path, finder))
    sources = [source for each in found for source in each]
    # A file with a column that no other has may hold trials under other names.
    usual = {"", *(key(name) for source in sources for name in source.blocks[0].layout.header)}
    abandoned = [
        path
        for path, error in failures.items()
        if sources and isinstance(error, NoTrialsError) and usual.issuperset(map(key, error.header))
    ]
    by_cause = defaultdict(list)
    for path in (path for path in failures if path not in abandoned):
        by_cause[str(failures[path])].append(str(path))
    refuse([f"{listed(names)}: {cause}" for cause, names in by_cause.items()])
    return sources, list(map(str, abandoned))


def _sources(path: Path, finder: ColumnFinder) -> list[Source]:
    mapping = finder.mapping
    stated = {name: as_text(value) for name, value in mapping.constants.items()}
    stated |= values_in_path(path, mapping.from_path) if mapping.from_path else {}
    sources = []
    for part, group in groupby(read_blocks(path, finder), key=lambda block: block.part):
        blocks = [_without_twins(block) for block in group]
        for block in blocks:
            layout = block.layout
            no_answer = [None, 0] if layout.answer == "correct" else [None]
            answers = block.cells[layout.answer]
            if "rt_s" not in layout.positions and not among(answers, no_answer).all():
                finder.check(layout.positions, layout.header)
        own = {*blocks[0].layout.positions, *mapping.columns}
        given = {name: v for name, v in bids_values(path).items() if name not in own} | stated
        sources.append(Source(path, part, blocks, given))
    return sources


def _without_twins(block: Block) -> Block:
    """Columns that pass for the same one become one, if they agree wherever both are filled."""
    cells, layout = block.cells, block.layout
    for twin in [name for name in cells.column_names if name.startswith(TWIN)]:
        ours = twin.split(" ", 2)[2]
        merged = pc.if_else(blank(cells[ours]), cells[twin], cells[ours])
        differ = as_mask(pc.not_equal(merged, cells[twin])) & ~blank(cells[twin])
        if differ.any():
            positions = (layout.positions[ours], layout.positions[twin])
            first, second = (f"{at + 1} ({layout.header[at]!r})" for at in positions)
            raise InputError(
                f"columns {first} and {second} both pass for {ours}, and differ in row "
                f"{block.first_row + differ.argmax()}. Rename or delete the wrong one."
            )
        cells = cells.drop_columns([ours, twin]).append_column(ours, merged)
    return replace(block, cells=cells)


def _check_row_per_trial(table: pd.DataFrame, problems: Problems) -> None:
    """A table with a row per item passes for displays of one item that repeat their answer."""
    if len(slot_columns(table)) == 1 and (problems.messages or "rt_s" in table):
        answers = table.filter(["target_deg", "response", "rt_s"])
        repeats = (answers == answers.shift()).all(axis=1) & (table["stim_1_deg"].diff() != 0)
        if repeats.mean() >= _ITEM_ROWS_SHARE:
            problems.messages.insert(
                0,
                f"{problems.sources[0]}: each row has one item, and neighbours share their answer. "
                "If there is a row per item, reshape the table to a row per trial.",
            )


def _joined(blocks: list[Block]) -> pa.Table:
    """The cells by column name, with blanks where a block lacks a column."""
    joined = pa.concat_tables([block.cells for block in blocks], promote_options="default")
    return pa.table([column.fill_null("") for column in joined.columns], joined.column_names)


def _with_given(text: pa.Table, sources: list[Source], origin: np.ndarray) -> pa.Table:
    columns = dict(zip(text.column_names, text.columns, strict=True))
    for name in {name for source in sources for name in source.given}:
        given = pa.array([source.given.get(name) for source in sources], pa.string()).take(origin)
        columns[name] = pc.coalesce(given, columns.get(name, ""))
    return pa.table(columns)


def _extras(text: pa.Table, markers: Collection[str]) -> dict[str, pd.Series]:
    """The unknown columns, without those that are empty or hold whole pages or recordings."""
    own = [name for name in text.column_names if name.endswith("_deg") or name == "rt_s"]
    points = any(pc.any(pc.match_substring(text[name], ".")).as_py() for name in own)
    columns = {}
    for name in text.column_names:
        if name.startswith(KEPT):
            column = pc.utf8_trim_whitespace(text[name])
            if 0 < pc.max(pc.binary_length(column)).as_py() <= MAX_CELL_BYTES:
                columns[name.removeprefix(KEPT)] = typed(column, markers, points)
    return columns


def _losses(
    unanswered: pd.DataFrame, total: int, sources: list[Source], empty: list[str]
) -> Iterator[str]:
    if count := int(unanswered["n_trials"].sum()):
        by_subject = unanswered.groupby("subject", sort=False)["n_trials"].sum().nlargest(4)
        subjects = listed([f"{n:,} of subject {subject}" for subject, n in by_subject.items()])
        yield f"Left out {counted(count, 'trial')} without a response, of {total:,}: {subjects}."
    if cut := [source.name for source in sources if source.blocks[-1].cut_short]:
        yield f"Left out the incomplete last row of {counted(len(cut), 'file')}: {listed(cut)}."
    if empty:
        yield f"Found no trial in {counted(len(empty), 'file')}: {listed(empty)}."


def _remarks(rows: Rows, sources: list[Source], kept: Collection[str]) -> Iterator[str]:
    if deselected := int(rows.deselected.sum()):
        yield f"Left out {counted(deselected, 'trial')} by the rules for selecting rows."
    if rows.without_display:
        yield f"Passed over {counted(rows.without_display, 'row')} without a display."
    if any(source.named_after_file for source in sources):
        yield "The trials name no subject, so subjects are named after their files or sheets."
    if kept:
        yield f"Other columns, kept as they are: {listed(list(kept), 20)}."
    others = [name.removeprefix(KEPT) for name in rows.text.column_names if name.startswith(KEPT)]
    if dropped := [name for name in others if name not in kept]:
        yield f"Left out columns that are empty, binary or very long: {listed(dropped, 20)}."
