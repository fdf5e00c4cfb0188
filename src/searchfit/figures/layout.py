"""Putting a page on paper at print size, in millimetres from its top left corner.

Matplotlib's constrained layout measures every label twice more, which slows drawing, and it does
not keep panels in line across rows that are divided differently.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from math import ceil
from string import ascii_uppercase
from typing import Any, cast

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import Affine2D, Affine2DBase, Bbox, ScaledTranslation, Transform

from searchfit.figures.page import WIDTH_MM, Block, Diagram, Page
from searchfit.figures.style import GREY, LETTER, SIMULATED, TITLE_PT, Look
from searchfit.figures.text import MM_PER_INCH, fitted, set_fonts, width_mm

_TALLEST = 205  # Leaves room for a caption on an A4 page.
_LINE = 3.1
_EDGE = 1.0
_Y_AXIS = 12.5
_X_AXIS = 10.5
_RIGHT = 3.0
_FACET_GAP = 4.0
_LETTER = 5.0
_FLATTEST = 22.0
_LONGEST_KEY = 65.0
_LEGEND = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.4, "borderpad": 0}


def compose(figure: Figure, page: Page | Diagram, simulated: bool = False) -> pd.DataFrame:
    """Draw the page on an empty figure, and return the values plotted in each lettered panel."""
    _resize(figure, _TALLEST)
    sheet, top = _sheet(figure), _EDGE
    if simulated:
        figure.text(WIDTH_MM - _EDGE, top, ha="right", va="top", transform=sheet, **SIMULATED)
    if page.note:
        note = fitted(page.note, WIDTH_MM)
        figure.text(_EDGE, top, note, color="#595959", va="top", transform=sheet)
    if simulated or page.note:
        top += _LINE + _EDGE
    if isinstance(page, Diagram):
        _resize(figure, top + page.height)
        ax = figure.add_axes(_box(figure, 0, top, WIDTH_MM, page.height).bounds)
        ax.set(xlim=(0, WIDTH_MM), ylim=(page.height, 0), autoscale_on=False)
        ax.set_axis_off()
        values = page.draw(ax)
    else:
        values = _draw_rows(figure, page, top + _legend_height(figure, page.keys, top))
    set_fonts(figure)
    return _remarked(values, page, simulated)


def recompose(figure: Figure, page: Page, simulated: bool) -> pd.DataFrame:
    """The same on a figure whose page differs only in its marks. Making axes takes the longest."""
    blocks, axes = list(chain(*_across(page))), iter(figure.axes)
    for placed in blocks:
        placed.axes = list(islice(axes, len(placed.block.facets)))
        for ax in placed.axes:
            for mark in [*ax.lines, *ax.patches, *ax.collections, *ax.texts]:
                mark.remove()
    return _remarked(_draw_marks(blocks), page, simulated)


def _remarked(values: pd.DataFrame, page: Page | Diagram, simulated: bool) -> pd.DataFrame:
    remarks = {"data": SIMULATED["s"] if simulated else "", "note": page.note}
    return values.assign(**{column: text for column, text in remarks.items() if text})


def add_legend(owner: Axes | Figure, keys: Iterable[Look], **options: Any) -> Legend:
    keys = list(keys)
    labels = [fitted(look.label, _LONGEST_KEY) for look in keys]
    return owner.legend([look.handle() for look in keys], labels, **options)


def _sheet(figure: Figure) -> Transform:
    inches = Affine2D().scale(1 / MM_PER_INCH, -1 / MM_PER_INCH)
    corner = ScaledTranslation(0, 1, cast(Affine2DBase, figure.transFigure))
    return inches + figure.dpi_scale_trans + corner


def _resize(figure: Figure, height: float) -> None:
    figure.set_size_inches(WIDTH_MM / MM_PER_INCH, height / MM_PER_INCH)


def _box(figure: Figure, left: float, top: float, width: float, height: float) -> Bbox:
    box = Bbox.from_bounds(left, top + height, width, -height)
    return box.transformed(_sheet(figure) + figure.transFigure.inverted())


def _legend_height(figure: Figure, keys: Sequence[Look], top: float) -> float:
    """Add a legend of as few rows as fit the page's width."""
    keys = [look for look in keys if look.label]
    place = {"bbox_to_anchor": (WIDTH_MM / 2, top), "bbox_transform": _sheet(figure)}
    for n_rows in range(1, len(keys) + 1):
        options = {"ncols": ceil(len(keys) / n_rows), "borderaxespad": 0, **place, **_LEGEND}
        legend = add_legend(figure, keys, loc="upper center", **options)
        set_fonts(legend)
        box = legend.get_window_extent().transformed(_sheet(figure).inverted())
        if box.width <= WIDTH_MM - 2 * _EDGE:
            return abs(box.height) + _LINE
        legend.remove()
    return 0


@dataclass
class _Placed:
    """A block, with its stretch of the page's width."""

    block: Block
    letter: str
    left: float
    right: float
    axes: list[Axes] = field(default_factory=list)

    def facet_width(self, y_axis: float = _Y_AXIS) -> float:
        room = self.right - self.left - y_axis - _RIGHT + _FACET_GAP
        return room / len(self.block.facets) - _FACET_GAP

    @property
    def title(self) -> str:
        return fitted(self.block.title, self.right - self.left - _LETTER - _EDGE, TITLE_PT)

    @property
    def facet_titles(self) -> list[str]:
        return [fitted(title, self.facet_width() + 1) for title, _ in self.block.facets]


def _draw_rows(figure: Figure, page: Page, top: float) -> pd.DataFrame:
    rows = _across(page)
    blocks = [placed for row in rows for placed in row]
    headers = [_header_height(row) for row in rows]
    spare = _TALLEST - top - sum(headers) - _X_AXIS * len(rows)
    height = max(min(page.panel_height, spare / len(rows)), _FLATTEST)
    for placed in blocks:
        box = _box(figure, 0, 0, placed.facet_width(), height).bounds
        placed.axes = [figure.add_axes(box) for _ in placed.block.facets]
    values = _draw_marks(blocks)
    for placed in blocks:
        if placed.block.axes:
            for ax in placed.axes:
                placed.block.axes(ax)
        else:
            _share(placed.axes, "x")
            _share(placed.axes, "y")
    if page.same_y:
        for label in {ax.get_ylabel() for ax in figure.axes}:
            _share([ax for ax in figure.axes if ax.get_ylabel() == label], "y")

    # One margin for all blocks keeps the panels of different rows in line.
    ticks = [(placed.left, _tick_width(placed.axes[0])) for placed in blocks]
    y_axis = max(_Y_AXIS, max(width for _, width in ticks) + 6.5)
    feet = [_X_AXIS - (0 if any(p.axes[0].get_xlabel() for p in row) else _LINE) for row in rows]
    _resize(figure, top + sum(headers) + height * len(rows) + sum(feet) - 2 * _EDGE)
    for row, header, foot in zip(rows, headers, feet, strict=True):
        for placed in row:
            widest = max(width for left, width in ticks if left == placed.left)
            _heading(figure, placed, top)
            _place(figure, placed, top + header, height, y_axis, widest)
        top += header + height + foot
    return values


def _across(page: Page) -> list[list[_Placed]]:
    lettered = sum(block.lettered for row in page.rows for block in row)
    letters = iter(ascii_uppercase if 1 < lettered <= len(ascii_uppercase) else "")
    rows, letter = [], ""
    widest = max((sum(block.width for block in row) for row in page.rows), default=1)
    unit = (WIDTH_MM - _EDGE) / max(widest, page.least_span)
    for row in page.rows:
        placed, left = [], (WIDTH_MM + _EDGE - unit * widest) / 2
        for block in row:
            letter = next(letters, "") if block.lettered else letter
            placed.append(_Placed(block, letter, left, left + unit * block.width))
            left = placed[-1].right
        rows.append(placed)
    return rows


def _header_height(row: Sequence[_Placed]) -> float:
    titles = max(len(p.title.splitlines()) or bool(p.letter and p.block.lettered) for p in row)
    facets = max(len(title.splitlines()) for placed in row for title in placed.facet_titles)
    return titles * (_LINE + 0.4) + facets * _LINE + 2 * _EDGE


def _draw_marks(blocks: Sequence[_Placed]) -> pd.DataFrame:
    tables, letters = [], []
    for placed in blocks:
        for ax, (_, draw) in zip(placed.axes, placed.block.facets, strict=True):
            values = draw(ax)
            if values.empty:
                ax.text(0.5, 0.5, "No data", transform=ax.transAxes, ha="center", color=GREY)
            else:
                tables.append(values)
                letters += [placed.letter] * len(values)
    values = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    values.insert(0, "panel", letters)
    return values


def _share(axes: Sequence[Axes], name: str) -> None:
    limits = [getattr(ax, f"get_{name}lim")() for ax in axes if ax.has_data()]
    for ax in axes:
        if limits:
            lows, highs = zip(*limits, strict=True)
            getattr(ax, f"set_{name}lim")(min(lows), max(highs))
        else:
            getattr(ax, f"set_{name}ticks")([])


def _tick_width(ax: Axes) -> float:
    low, high = ax.get_ylim()
    ticks = [tick for tick in ax.yaxis.get_majorticklocs() if low <= tick <= high]
    return max(map(width_mm, ax.yaxis.get_major_formatter().format_ticks(ticks)), default=0)


def _heading(figure: Figure, placed: _Placed, top: float) -> None:
    sheet = _sheet(figure)
    if placed.block.lettered:
        figure.text(placed.left, top - 0.5, placed.letter, va="top", transform=sheet, **LETTER)
    figure.text(placed.left + _LETTER, top, placed.title, size=TITLE_PT, va="top", transform=sheet)


def _place(
    figure: Figure, placed: _Placed, top: float, height: float, y_axis: float, ticks: float
) -> None:
    """Put a block's panels side by side. Only the first keeps the labels of its axes."""
    left, width, sheet = placed.left + y_axis, placed.facet_width(y_axis), _sheet(figure)
    for number, (ax, title) in enumerate(zip(placed.axes, placed.facet_titles, strict=True)):
        ax.set_position(_box(figure, left + number * (width + _FACET_GAP), top, width, height))
        # With fixed positions, Matplotlib need not measure every tick label to place these.
        ax.set_title(title, y=1, pad=4)
        ax.xaxis.set_label_coords((left + placed.right - _RIGHT) / 2, top + height + 5, sheet)
        ax.yaxis.set_label_coords(left - ticks - 2.4, top + height / 2, sheet)
        if number:
            ax.set(xlabel="", ylabel="")
            ax.tick_params(labelleft=False)
