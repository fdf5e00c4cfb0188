"""What a document is made of. All text is plain Unicode, which each writer escapes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from searchfit.documents import prose

if TYPE_CHECKING:
    import pandas as pd

Line = Sequence[str]
Cell = Callable[[prose.Row], str]
Columns = Mapping[str, str | Cell]
"""By their heads: the name of what is shown as it is, or what makes a cell of a row."""

# Unicode keeps these two characters for a program's own use, so they occur in no label.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
REFERENCE = re.compile(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}")
_MOST_LINES_IN_THE_TEXT = 30


class Value(NamedTuple):
    """A number or a phrase that a manuscript can cite by its key."""

    text: str
    meaning: str = ""


class Paragraph(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    file: Path
    """Without a suffix: LaTeX takes the .pdf, and HTML the .png."""
    number: str = ""
    """Only to keep the number that a paper gave it. Otherwise the writers count."""

    @property
    def key(self) -> str:
        return f"figure/{self.name}"


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    header: Line
    lines: Sequence[Line]
    """A line of one cell is a heading for the lines below it. Without lines, it is left out."""
    stubs: int
    """How many columns at the left say what a line is about. The others hold values."""
    notes: int = 0
    """How many columns at the right hold words."""
    number: str = ""
    """Only to keep the number that a paper gave it. Otherwise the writers count."""

    @property
    def key(self) -> str:
        return f"table/{self.name}"

    @property
    def is_long(self) -> bool:
        """A long table may run over pages, and comes after the text."""
        return len(self.lines) > _MOST_LINES_IN_THE_TEXT

    def without_blank_columns(self) -> Table:
        """Such as the condition of a study that has none."""
        full = [line for line in self.lines if len(line) > 1]
        kept = [i for i in range(len(self.header)) if any(line[i] for line in full)]
        if len(kept) == 1:
            # Lines of one cell would become headings.
            header = [text if i in kept else "" for i, text in enumerate(self.header)]
            return replace(self, header=header)
        return replace(
            self,
            header=[self.header[i] for i in kept],
            lines=[[line[i] for i in kept] if len(line) > 1 else line for line in self.lines],
            stubs=sum(i < self.stubs for i in kept),
            notes=sum(i >= len(self.header) - self.notes for i in kept),
        )


def sectioned(rows: pd.DataFrame, heading: Cell, line: Callable[[prose.Row], Line]) -> list[Line]:
    """The lines of a table: one per row, under a heading wherever that changes."""
    lines: list[Line] = []
    current = ""
    for row in prose.records(rows):
        if (title := heading(row)) != current:
            lines.append([current := title])
        lines.append(line(row))
    return lines


def tabulated(
    name: str,
    title: str,
    caption: str,
    rows: pd.DataFrame,
    *,
    stubs: Columns,
    values: Columns,
    heading: Cell = lambda row: "",
) -> Table:
    """A table with a line for each row."""

    def line(row: prose.Row) -> Line:
        cells = [*stubs.values(), *values.values()]
        return [cell(row) if callable(cell) else str(row[cell]) for cell in cells]

    lines = sectioned(rows, heading, line)
    return Table(name, title, caption, [*stubs, *values], lines, stubs=len(stubs))


def fixed(column: object, decimals: int = 0, times: float = 1) -> Cell:
    return lambda row: prose.number(times * row[column], decimals)


def ref(item: Figure | Table | str) -> str:
    """Stands for "Figure 3" in a paragraph or caption. Also takes a key, as "table/anovas"."""
    return f"{_OPEN}{item if isinstance(item, str) else item.key}{_CLOSE}"


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    paragraphs: Sequence[str | tuple[str, str]] = ()
    """Each is a text, or a heading and a text. Those without text drop out."""
    headline: str = ""
    """The finding in a sentence or two, for the summary."""
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    """Several sections may list one figure or table. The first shows it; the others refer to it."""
    subsections: Sequence[Section] = ()
    values: Mapping[str, Value] = field(default_factory=dict)
    """By their whole key. The cells of `tables` get keys without being listed here."""
    flags: Mapping[str, bool] = field(default_factory=dict)
    """What written LaTeX can branch on."""
    written: Path | None = None
    """A file of LaTeX, without a heading, that follows the paragraphs. Only the PDF has it."""

    @property
    def passages(self) -> list[Paragraph]:
        pairs = (("", each) if isinstance(each, str) else each for each in self.paragraphs)
        return [Paragraph(heading, text) for heading, text in pairs if text]

    @property
    def floats(self) -> list[Figure | Table]:
        tables = [table.without_blank_columns() for table in self.tables if table.lines]
        return [*self.figures, *tables]

    @property
    def unmentioned(self) -> set[str]:
        """The keys of its figures and tables to which no paragraph refers."""
        text = " ".join(passage.text for passage in self.passages)
        return {item.key for item in self.floats if ref(item) not in text}

    @property
    def is_empty(self) -> bool:
        return not self.is_in_report and not any(each.written for each in walk([self]))

    @property
    def is_in_report(self) -> bool:
        return any(each.passages or each.floats for each in walk([self]))


def walk(sections: Iterable[Section]) -> Iterator[Section]:
    """Each section, followed by all those within it."""
    for section in sections:
        yield section
        yield from walk(section.subsections)


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    subtitle: str = ""
    simulated: bool = False
    """Marks every page as showing simulated data."""
    lead: str = ""
    """The start of the summary, which goes on with the sections' headlines."""
    terms: str = ""
    """The end of the summary: what its terms mean."""
    appendix: Sequence[Section] = ()
    pages: Sequence[Section] = ()
    """One for each subject. Only the report has them."""
    records: Mapping[str, str] = field(default_factory=dict)
    """Texts that the report shows as they are, such as the settings, by title."""
    values: Mapping[str, Value] = field(default_factory=dict)
    flags: Mapping[str, bool] = field(default_factory=dict)
    manuscript: Path | None = None
    """The main LaTeX file of a written paper. Without one, the author gets a starter."""

    def __post_init__(self) -> None:
        names = [section.name for section in self.every_section]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"Two sections would share one file: {', '.join(sorted(twice))}.")

    @property
    def every_section(self) -> list[Section]:
        return list(walk([*self.sections, *self.appendix]))

    @property
    def headlines(self) -> list[str]:
        return [section.headline for section in self.every_section if section.headline]

    @cached_property
    def printed_last(self) -> set[str]:
        """The keys of the long tables, which follow the appendix and are numbered last."""
        shown = [item for section in self.every_section for item in section.floats]
        return {item.key for item in shown if isinstance(item, Table) and item.is_long}

    @cached_property
    def floats(self) -> dict[str, Figure | Table]:
        """Every figure and table, by key, in the order of their numbers."""
        found: dict[str, Figure | Table] = {}
        for section in self.every_section:
            for item in section.floats:
                found.setdefault(item.key, item)
        return {key: found[key] for key in sorted(found, key=self.printed_last.__contains__)}
