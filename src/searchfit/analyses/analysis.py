"""What an analysis declares: its tables, the studies that it suits, its figures and its section.

Planning a build imports every analysis, so one that needs NumPy or pandas names the function that
does, as `"module:function"`, and imports neither at the top of its own module.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from searchfit.design import Design
from searchfit.figures.plan import Planned

if TYPE_CHECKING:
    from searchfit.settings import StudySettings


@dataclass(frozen=True, kw_only=True)
class Step:
    """One job of the workflow, which computes tables from tables."""

    name: str
    """Also that of its rule and its log."""
    compute: str
    """A `"module:function"` that takes `reads`, `options` and `files` as keywords.

    It returns its one table, or several by name. The job reruns when that module is edited, or
    any that it imports.
    """
    reads: tuple[str, ...] = ()
    """`trials`, `fits`, or the tables of other steps."""
    writes: tuple[str, ...]
    options: Callable[["StudySettings"], Mapping[str, Any]] = lambda settings: {}
    """The settings that it uses. The job reruns when one changes."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The paths of inputs that are no tables."""
    mem_mb: int = 1200
    minutes: int = 15

    @property
    def module(self) -> str:
        return self.compute.partition(":")[0]


def needs_items(design: Design) -> str:
    return "" if design.has_items else "The trials have no record of the items."


@dataclass(frozen=True, kw_only=True)
class Analysis:
    title: str
    steps: tuple[Step, ...] = ()
    why_not: Callable[[Design], str] = lambda design: ""
    """The reason why it does not apply to a study, or "" if it does."""
    expected: bool = True
    """Whether a reader would miss it, so that the documents give that reason."""
    replaces: tuple[str, ...] = ()
    """The titles of the analyses whose place it takes where it applies."""
    figures: Callable[[Design], Iterable[Planned]] = lambda design: ()
    section: str = ""
    """A `"module:function"` that takes the study's `Results` and returns a `Section`."""
    methods: str = ""
    """The same, for a section that ends the methods."""
    reads: tuple[str, ...] = ()
    """The tables that its section needs beside those of its steps."""

    @property
    def tables(self) -> list[str]:
        return [*self.reads, *(name for step in self.steps for name in step.writes)]
