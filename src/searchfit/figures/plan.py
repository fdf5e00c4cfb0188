"""What a figure is before it is drawn. Planning a build imports this, so it imports little."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from math import ceil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from searchfit.figures.page import Diagram, Page, Tables

_BATCH_SIZE = 50
_MOST_BATCHES = 16


@dataclass(frozen=True)
class Entry:
    name: str
    """The files are figures/<name>.pdf, .png and .csv."""
    title: str
    caption: str
    """The sentences that follow the title, in plain text. They say what is drawn, not its moral."""
    tables: tuple[str, ...]
    page: "Callable[[Tables], Page | Diagram]" = field(compare=False, repr=False)
    """Makes the page from those tables. It imports Matplotlib only when it is called."""
    kind: str = ""
    """With the fields below, it lets a text find the figure that it speaks of."""
    experiment: str = ""
    task: str = ""
    model: str = ""
    subject: str | None = None
    for_print: bool = True
    """If not, it has no PDF, and its PNG is only as fine as a screen."""


@dataclass(frozen=True)
class LeftOut:
    """A figure or panel that the design does not allow."""

    title: str
    reason: str


Planned = Entry | LeftOut


def drawn(planned: Iterable[Planned]) -> list[Entry]:
    return [each for each in planned if isinstance(each, Entry)]


def left_out(planned: Iterable[Planned]) -> list[LeftOut]:
    return list(dict.fromkeys(each for each in planned if isinstance(each, LeftOut)))


def batches(entries: Iterable[Entry], slow: Set[str]) -> dict[str, tuple[Entry, ...]]:
    """Figures that one job draws, to share its start-up. Few wait for the `slow` tables."""
    groups: dict[str, list[Entry]] = {"summaries": [], "predictions": [], "subjects": []}
    for entry in entries:
        group = "summaries" if slow.isdisjoint(entry.tables) else "predictions"
        groups[group if entry.subject is None else "subjects"].append(entry)
    return {
        f"{group}-{number}": part
        for group, own in groups.items()
        for number, part in parts(own, max(_BATCH_SIZE, ceil(len(own) / _MOST_BATCHES)))
    }


def parts(items: Sequence, most: int) -> Iterator[tuple[int, tuple]]:
    """Numbered runs of nearly equal length."""
    n_parts = ceil(len(items) / most)
    for part in range(n_parts):
        start, stop = (ceil(step * len(items) / n_parts) for step in (part, part + 1))
        yield part + 1, tuple(items[start:stop])
