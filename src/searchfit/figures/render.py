"""From pages to files."""

import io
import time
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pypdfium2
from matplotlib import rc_context
from matplotlib.figure import Figure

from searchfit.figures.formats import METADATA
from searchfit.figures.layout import compose, recompose
from searchfit.figures.page import Diagram, Page, Tables, differ_only_in_marks, with_plain_text
from searchfit.figures.plan import Entry
from searchfit.figures.style import FONT, house_style
from searchfit.figures.text import small_font
from searchfit.files import PathLike, replacing
from searchfit.tables import write_table

_PRINT_DPI, _SCREEN_DPI, _POINTS_PER_INCH = 200, 110, 72


def draw(page: Page | Diagram, simulated: bool) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the values plotted in it."""
    with house_style():
        figure = Figure()
        return figure, compose(figure, page, simulated)


def save(figure: Figure, path: PathLike) -> None:
    with house_style(), replacing(path) as draft:
        figure.savefig(draft, metadata=METADATA[draft.suffix.lower()])


def write_figures(
    entries: Iterable[Entry], tables: Tables, folder: PathLike, simulated: bool = False
) -> list[Path]:
    """Write each figure as PDF and PNG, and its plotted values as CSV. Returns the files."""
    files: list[Path] = []
    earlier: Page | Diagram | None = None
    figure, tables = Figure(), {name: with_plain_text(table) for name, table in tables.items()}
    with house_style(), rc_context({"font.family": [small_font(), FONT]}):
        for entry in entries:
            started, page = time.process_time(), entry.page(tables)
            if isinstance(page, Page) and differ_only_in_marks(page, earlier):
                values = recompose(figure, page, simulated)
            else:
                figure = Figure()
                values = compose(figure, page, simulated)
            files += _write(entry, figure, values, folder)
            earlier = page
            print(f"Made {entry.name} in {time.process_time() - started:.2f} s")
    return files


def _write(entry: Entry, figure: Figure, values: pd.DataFrame, folder: PathLike) -> list[Path]:
    pdf, png, csv = (Path(folder, f"{entry.name}.{end}") for end in ("pdf", "png", "csv"))
    write_table(values, csv)
    drawing = io.BytesIO()
    figure.savefig(drawing, format="pdf", metadata=METADATA[".pdf"])
    # PDFium takes a tenth of the time that Matplotlib would to draw the figure again.
    dpi = _PRINT_DPI if entry.for_print else _SCREEN_DPI
    with pypdfium2.PdfDocument(drawing.getvalue()) as document, replacing(png) as draft:
        picture = document[0].render(dpi / _POINTS_PER_INCH, rev_byteorder=True).to_pil()
        picture.save(draft, dpi=(dpi, dpi), compress_level=2)
    if not entry.for_print:
        pdf.unlink(missing_ok=True)  # One that was asked for by name would now be stale.
        return [png, csv]
    with replacing(pdf) as draft:
        draft.write_bytes(drawing.getvalue())
    return [pdf, png, csv]
