"""Figures and tables as LaTeX."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from searchfit.documents.escaping import escape, width
from searchfit.documents.parts import Figure, Line, Table

# Widths in millimetres. A character's is an average, at the size of a table's text.
_PAGE, _CHARACTER, _GAP = 170.0, 1.42, 2.8
_NARROWEST, _TEXT, _WIDER = 20.0, 150.0, 2.0
_LONGEST_UNBROKEN = 16


def as_latex(item: Figure | Table, text: Callable[[str], str]) -> str:
    """`text` makes LaTeX of the caption, which may refer to other figures and tables."""
    caption = f"\\titled{{{escape(item.title)}}}{{{text(item.caption)}}}"
    if isinstance(item, Figure):
        return command("resultfigure", item.name, item.number, caption)
    blocks = []
    for place, block in enumerate(_blocks(item)):
        blocks.append(
            command(
                "runningtable" if item.is_long else "floatingtable",
                "\\sametable" if place else command("newtable", item.number),
                "\\caption[]{Further columns.}"
                if place
                else f"\\caption[]{{{caption}}}\\label{{tab:{item.name}}}",
                _columns(block),
                _line(block.header),
                _body(block),
            )
        )
    return "\n".join(blocks)


def command(name: str, *arguments: str) -> str:
    return f"\\{name}" + "".join(f"{{{argument}}}" for argument in arguments)


def _widths(table: Table) -> list[float]:
    full = [table.header, *(line for line in table.lines if len(line) > 1)]
    return [_CHARACTER * max(map(width, column)) + _GAP for column in zip(*full, strict=True)]


def _blocks(table: Table) -> list[Table]:
    """The table cut into runs of columns that fit the page, each with the stubs."""
    widths = _widths(table)
    room = _PAGE - sum(min(each, _NARROWEST) for each in widths[: table.stubs])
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
    """Where the table is too wide, the widest stubs wrap. A narrow one fills its headings."""
    widths = _widths(table)
    stubs, room = widths[: table.stubs], _PAGE - sum(widths[table.stubs :])
    limit = _PAGE
    while sum(min(each, limit) for each in stubs) > room and limit > _NARROWEST:
        limit -= 1
    left = "".join("l" if each <= limit else f"L{{{limit - _GAP:.0f}mm}}" for each in stubs)
    headings = [_CHARACTER * width(line[0]) for line in table.lines if len(line) == 1]
    wanted = max([sum(widths) + _WIDER * len(widths), *headings])
    if (spare := min(wanted, _TEXT) - sum(widths)) > 0:
        left = f"@{{\\extracolsep{{{spare / max(len(widths) - 1, 1):.1f}mm}}}}{left}"
    return left + "r" * (len(widths) - table.stubs - table.notes) + "l" * table.notes


def _body(table: Table) -> str:
    """A page breaks only between groups of lines, unless the group is a long one."""
    lines = []
    for is_heading, run in groupby(table.lines, lambda line: len(line) == 1):
        if is_heading:
            lines += [command("tableheading", str(len(table.header)), escape(e[0])) for e in run]
        else:
            *others, last = map(_line, run)
            glue = "*" if len(others) < _LONGEST_UNBROKEN else ""
            lines += [*(line + glue for line in others), last]
    return "\n" + "\n".join(lines)


def _line(cells: Line) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
