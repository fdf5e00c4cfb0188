"""A further section of a study's documents, with figures and tables of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from searchfit.figures.entry import Entry
from searchfit.manuscript.contents import Numbered
from searchfit.manuscript.tables import Table


@dataclass(frozen=True)
class Passage:
    title: str
    paragraphs: Sequence[tuple[str, str]]
    """Each with a heading, which may be empty."""
    shown_in: Sequence[str]
    """The names of figures and tables."""


@dataclass(frozen=True)
class Supplement:
    passages: Sequence[Passage]
    figures: Sequence[Numbered[Entry]]
    tables: Sequence[Numbered[Table]]
    figure_folder: Path
    texts: Mapping[str, str]
    """Its `headlines`, its `key` and phrases for its methods, by name."""
