"""Figures and tables as LaTeX."""

from dataclasses import replace

from searchfit.figures.entry import Entry
from searchfit.manuscript.contents import Numbered
from searchfit.manuscript.latex import escape
from searchfit.manuscript.tables import Line, Table

# Widths in millimetres. A character's is an average, at the size of a table's text.
_PAGE, _CHARACTER, _GAP = 170.0, 1.42, 2.8
_NARROWEST = 20.0


def figure(numbered: Numbered[Entry]) -> str:
    name, number, entry = numbered
    return (
        f"\\resultfigure{{{name}}}{{{number}}}{{{escape(entry.title)}}}{{{escape(entry.caption)}}}"
    )


def table(numbered: Numbered[Table], floating: bool) -> str:
    """A floating table stays in one piece; any other runs over pages as it needs."""
    name, number, whole = numbered
    caption = f"\\titled{{{escape(whole.title)}}}{{{escape(whole.caption)}}}"
    command = "\\floatingtable" if floating else "\\runningtable"
    blocks = []
    for place, block in enumerate(_blocks(whole)):
        top = (f"{name}-{place}", number, "Further columns.") if place else (name, number, caption)
        parts = *top, _columns(block), _line(block.header), _body(block)
        blocks.append(command + "".join(f"{{{part}}}" for part in parts))
    return "\n".join(blocks)


def _widths(table: Table) -> list[float]:
    full = [table.header, *(line for line in table.lines if len(line) > 1)]
    return [_CHARACTER * max(map(len, column)) + _GAP for column in zip(*full, strict=True)]


def _blocks(table: Table) -> list[Table]:
    """The table cut into runs of columns that fit the page, each with the stubs."""
    widths = _widths(table)
    room = _PAGE - sum(min(width, _NARROWEST) for width in widths[: table.stubs])
    runs: list[list[int]] = [[]]
    for column in range(table.stubs, len(widths)):
        if runs[-1] and sum(widths[i] for i in [*runs[-1], column]) > room:
            runs.append([])
        runs[-1].append(column)
    if not table.stubs and len(runs) > 1 and len(runs[-1]) == 1:
        # Lines of one cell would become headings.
        runs[-1].insert(0, runs[-2].pop())

    def cut(line: Line, run: list[int]) -> Line:
        return [line[i] for i in [*range(table.stubs), *run]] if len(line) > 1 else line

    return [
        replace(
            table, header=cut(table.header, run), lines=[cut(line, run) for line in table.lines]
        )
        for run in runs
    ]


def _columns(table: Table) -> str:
    """Where the table is too wide, the widest stubs wrap."""
    widths = _widths(table)
    stubs, room = widths[: table.stubs], _PAGE - sum(widths[table.stubs :])
    limit = _PAGE
    while sum(min(width, limit) for width in stubs) > room and limit > _NARROWEST:
        limit -= 1
    left = "".join("l" if width <= limit else f"L{{{limit - _GAP:.0f}mm}}" for width in stubs)
    return left + "r" * (len(widths) - table.stubs - table.notes) + "l" * table.notes


def _body(table: Table) -> str:
    lines = (
        _line(line)
        if len(line) > 1
        else f"\\tableheading{{{len(table.header)}}}{{{escape(line[0])}}}"
        for line in table.lines
    )
    return "\n" + "\n".join(lines)


def _line(cells: Line) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
