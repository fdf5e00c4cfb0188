"""What a figure holds: rows of titled blocks of panels. `layout` puts them on paper."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from searchfit.figures.style import Look

WIDTH_MM = 170

Tables = Mapping[str, "pd.DataFrame"]
Draw = Callable[["Axes"], "pd.DataFrame"]
"""Draws one panel and returns the values that it plotted."""


@dataclass(frozen=True)
class Block:
    """Titled panels side by side that share their axes' ranges and labels."""

    title: str
    facets: Sequence[tuple[str, Draw]]
    width: float = 1
    """Relative to the other blocks of its row."""
    lettered: bool = True
    """If not, it continues the block before it."""
    axes: Callable[["Axes"], None] | None = None
    """Sets each panel's limits, ticks and labels whatever is drawn in it, so that the next page can
    keep these axes if it has the same setter. Otherwise the facets do that."""


@dataclass(frozen=True)
class Page:
    rows: Sequence[Sequence[Block]]
    keys: Sequence["Look"] = ()
    panel_height: float = 40
    """In millimetres; less if the page would otherwise be too tall."""
    same_y: bool = False
    """Whether all panels with the same label on the y axis have the same range."""
    least_span: float = 0
    """The width of the page in the blocks' units, at least. Narrower content is centred."""
    note: str = ""
    """One line above the figure and in its CSV, such as the scale at which a study was run."""


@dataclass(frozen=True)
class Diagram:
    """One drawing over the whole page, in millimetres from its top left corner."""

    draw: Draw
    height: float
    note: str = ""


def differ_only_in_marks(page: Page, other: object) -> bool:
    def outline(whole: Page) -> list[object]:
        parts: list[object] = [replace(whole, rows=[]), *map(len, whole.rows)]
        for block in chain(*whole.rows):
            parts += [replace(block, facets=[]), [title for title, _ in block.facets]]
        return parts

    has_axes = all(block.axes for block in chain(*page.rows))
    return has_axes and isinstance(other, Page) and outline(page) == outline(other)


def in_rows(blocks: Sequence[Block], per_row: int) -> list[Sequence[Block]]:
    return [blocks[start : start + per_row] for start in range(0, len(blocks), per_row)]


def with_plain_text(table: "pd.DataFrame") -> "pd.DataFrame":
    """Small selections are far quicker from Python's strings than from Arrow's."""
    text = {str(name): table[name].astype(object) for name in table if table[name].dtype == "str"}
    return table.assign(**text).copy() if text else table


def select(table: "pd.DataFrame", **wanted: Any) -> "pd.DataFrame":
    """The rows with these values; a tuple allows any of its values."""
    kept: Any = True
    for column, value in wanted.items():
        cells = table[column]
        kept &= (cells.isin(value) if isinstance(value, tuple) else cells == value).to_numpy(
            bool, na_value=False
        )
    return table[kept] if wanted else table


def panel_block(title: str, panel: Callable, **options: Any) -> Block:
    """A block of the one panel `panel(ax, **options)`."""
    return Block(title, [("", partial(panel, **options))])


def facets(
    panel: Callable, table: "pd.DataFrame", column: str, titles: Mapping[Any, str], **options: Any
) -> list[tuple[str, Draw]]:
    """For each value in `titles`, `panel(ax, rows, **options)` on the rows that have it."""

    def draw(value: Any, ax: "Axes") -> "pd.DataFrame":
        return panel(ax, select(table, **{column: value}), **options)

    return [(title, partial(draw, value)) for value, title in titles.items()]
