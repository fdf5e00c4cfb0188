"""Subjects' properties, such as group and age, from a table with a row for each person."""

import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from searchfit.errors import InputError, unknown_name
from searchfit.files import PathLike
from searchfit.trials import cells
from searchfit.trials.columns import ColumnFinder, Layout, key
from searchfit.trials.formats import read_blocks
from searchfit.trials.mapping import TrialMapping
from searchfit.trials.names import KEPT
from searchfit.trials.problems import listed
from searchfit.trials.table import as_labels, check_trials
from searchfit.words import counted

MOST_BYTES = 50_000_000
_IDS = ("participantid", "subject", "subjectid", "participant", "subjectnr", "subj", "sub", "id")
# "None" can be a level, as of a medication.
_BLANKS = [text for text in cells.BLANKS if text.lower() != "none"] + ["#N/A"]


def with_participants(
    trials: pd.DataFrame,
    participants: PathLike | pd.DataFrame,
    columns: Collection[str] | None = None,
) -> pd.DataFrame:
    """Give every trial the properties of its subject, for formulas to name.

    Args:
        trials: A trial table.
        participants: A TSV, CSV or Excel file, or a DataFrame, with a row for each person and a
            column `participant_id` or `subject`. `sub-01`, `01` and `1` are one person, unless
            the table has several of them. If experiments share labels, add a column `experiment`.
        columns: The properties to add. By default, all.

    Returns:
        The checked trials, with those columns. People who have no trials are passed over.

    Raises:
        InputError: If a subject has no row or several, or the trials contradict the table.

    Examples:
        >>> import pandas as pd
        >>> import searchfit as sf
        >>> people = pd.DataFrame({"participant_id": ["sub-01", "sub-02", "sub-03"]})
        >>> trials = sf.with_participants(sf.example_trials(), people.assign(age=[23, 61, 40]))
        >>> trials.groupby("subject")["age"].first().to_dict()
        {'1': 23, '2': 61, '3': 40}
    """
    people = Participants(participants)
    for name in columns or ():
        if name not in people.properties:
            raise people.refusal(str(unknown_name("column", name, list(people.properties))))
    return people.joined(check_trials(trials), people.properties if columns is None else columns)


class Participants:
    def __init__(self, source: PathLike | pd.DataFrame) -> None:
        self._name = "The participants" if isinstance(source, pd.DataFrame) else str(source)
        try:
            text = _as_text(source) if isinstance(source, pd.DataFrame) else _read(Path(source))
        except InputError as error:
            raise self.refusal(str(error)) from None
        except OSError as error:
            raise self.refusal(f"it cannot be read ({error.strerror}). Check the path.") from None
        text = text.map(cells.label).replace(_BLANKS, "")
        text = text[(text != "").any(axis=1)]
        if (nameless := text["subject"] == "").any():
            held = listed([cell for cell in text[nameless].iloc[0] if cell])
            raise self.refusal(f"the row that holds {held} names no subject. Fill it in.")
        if text.empty:
            raise self.refusal("it lists nobody.")
        self._ids = text["subject"].tolist()
        self._experiments = text["experiment"].tolist() if "experiment" in text else None
        self._text = text.drop(columns=["subject", "experiment"], errors="ignore")
        self.properties = [name.removeprefix(KEPT) for name in self._text.columns]

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self._name}: {cause}")

    def joined(self, trials: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
        """Checked trials with those of these columns that the table has."""
        rows = self._rows_of(trials)
        subjects = pd.MultiIndex.from_frame(trials[["experiment", "subject"]])
        position = pd.MultiIndex.from_tuples(list(rows)).get_indexer(subjects)
        added = {}
        for name in (name for name in self.properties if name in columns):
            # Only the people who have trials decide whether a column holds numbers.
            own = self._text[KEPT + name].iloc[list(rows.values())]
            if name != "condition":
                own = cells.typed(pa.array(own, pa.string()))
            added[name] = own.iloc[position].array
            if name in trials:
                self._check_agreement(trials, name, pd.Series(added[name]))
        return trials.assign(**added)

    def notes(self, trials: pd.DataFrame) -> tuple[str, ...]:
        idle = len(self._ids) - len(self._rows_of(trials))
        return (f"{self._name} lists {counted(idle, 'subject')} without trials.",) if idle else ()

    def _check_agreement(self, trials: pd.DataFrame, name: str, ours: pd.Series) -> None:
        theirs, given = as_labels(trials[name]), as_labels(ours)
        if (differ := pd.Series((theirs != given) & (theirs != ""))).any():
            row = int(differ.argmax())
            raise self.refusal(
                f"subject {trials['subject'].iloc[row]!r} has the {name} {given[row]!r}, but "
                f"{theirs[row]!r} in the trials. Correct one, or rename the table's column."
            )

    def _rows_of(self, trials: pd.DataFrame) -> dict[tuple[str, str], int]:
        """The position in the table of each experiment's subjects."""
        subjects = trials[["experiment", "subject"]].drop_duplicates().to_numpy()
        by_experiment = self._experiments is not None and trials["experiment"].nunique() > 1
        index: dict[tuple, list[int]] = {}
        for row, label in enumerate(self._ids):
            place = self._experiments[row] if self._experiments and by_experiment else ""
            for spelling in enumerate(_spellings(label)):
                index.setdefault((place, *spelling), []).append(row)
        owners: dict[int, tuple[str, str]] = {}
        rows, missing = {}, []
        for experiment, subject in subjects:
            place = experiment if by_experiment else ""
            spellings = [(place, *spelling) for spelling in enumerate(_spellings(subject))]
            found = next((index[each] for each in spellings if each in index), [])
            if not found:
                missing.append(subject)
            elif len(found) > 1:
                names = listed([repr(self._ids[row]) for row in found])
                raise self.refusal(
                    f"subject {subject!r} has {len(found)} rows ({names}). Keep one for each "
                    "person; what differs between sessions belongs in the trial files."
                )
            elif found[0] in owners:
                raise self._shared_row(found[0], owners[found[0]], (experiment, subject))
            else:
                rows[experiment, subject], owners[found[0]] = found[0], (experiment, subject)
        if missing:
            spare = [repr(label) for row, label in enumerate(self._ids) if row not in owners]
            hint = f" It lists {listed(spare)}, who have no trials." if spare else ""
            raise self.refusal(
                f"there is no row for {counted(len(missing), 'subject')} of the trials: "
                f"{listed([repr(label) for label in missing])}.{hint} Add the rows, or spell the "
                "labels alike."
            )
        return rows

    def _shared_row(self, row: int, first: tuple[str, str], second: tuple[str, str]) -> InputError:
        if first[0] != second[0]:
            return self.refusal(
                f"{self._ids[row]!r} could be the subject of experiment {first[0]!r} or of "
                f"{second[0]!r}. Add a column `experiment`, and a row for each."
            )
        return self.refusal(
            f"{self._ids[row]!r} could be the subject {first[1]!r} or {second[1]!r}. Give each a "
            "row, spelt as in the trials."
        )


def _spellings(label: str) -> tuple[str, str, str]:
    """From the strictest: as it is, without BIDS's prefix, and without case or leading zeros."""
    bare = re.sub(r"(?i)^sub-", "", label)
    return label, bare, re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"\.0+$", "", bare.casefold()))


class _Finder(ColumnFinder):
    """Looks for the column of people, where the reader would look for those of trials."""

    def wants(self, name: str) -> bool:
        return key(name) in _IDS

    def likeness(self, line: str) -> int:
        names = [key(name) for name in re.split(r"[\t;|,]", line[:100_000])]
        if not set(names) & set(_IDS):
            return 0
        return 1 if "response" in names else 2

    def layout(self, header: Sequence[str]) -> Layout:
        names = tuple(name.strip(" \t\ufeff") for name in header)
        keys = [key(name) for name in names]
        found = [keys.index(each) for each in _IDS if each in keys]
        if not found:
            raise InputError(
                f"no column names the people. Call it participant_id or subject. There are "
                f"{listed([name for name in names if name], 10)}."
            )
        positions = {"subject": found[0]}
        for position, name in enumerate(names):
            ours = "experiment" if keys[position] == "experiment" else KEPT + name
            if ours in positions:
                raise InputError(f"two columns are named {name}. Rename or remove one.")
            if name and position != found[0] and name != "subject":
                positions[ours] = position
        return Layout(names, positions, answer="subject")


def _read(path: Path) -> pd.DataFrame:
    path = path.expanduser()
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"it has over {MOST_BYTES:,} bytes, the limit. Give a row per person.")
    if path.suffix.lower() == ".mat":
        raise InputError("save it as TSV, CSV or Excel.")
    mapping = TrialMapping(sheets=["*"], encoding=_encoding(path.read_bytes()))
    blocks = list(read_blocks(path, _Finder(mapping)))
    if len(sheets := list(dict.fromkeys(block.part for block in blocks))) > 1:
        raise InputError(f"the sheets {listed(sheets)} could all list the people. Keep one.")
    return pd.concat([block.cells.to_pandas() for block in blocks]).fillna("")


def _encoding(content: bytes) -> str:
    """Excel's plain CSV is not UTF-8, and tables of people hold names with accents."""
    encoding = json.detect_encoding(content)
    try:
        content.decode(encoding)
    except UnicodeError:
        return "windows-1252"
    return encoding


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    if table.index.name:
        table = table.reset_index()
    positions = _Finder(TrialMapping()).layout(list(map(str, table.columns))).positions
    return pd.DataFrame({name: as_labels(table.iloc[:, at]) for name, at in positions.items()})
