"""A document as a report: a page that needs no network and runs no script."""

import os
import re
import shutil
import unicodedata
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from searchfit.documents.parts import REFERENCE, Document, Figure, Table
from searchfit.documents.pictures import with_pictures
from searchfit.documents.prose import ITALIC
from searchfit.documents.writing import TEMPLATES
from searchfit.files import write_text


def write_html(document: Document, path: Path) -> None:
    """Write the report. Its pages per subject go into a folder of the same name beside it."""
    write_text(path, with_pictures(linked_report(document, path), path.parent))


def linked_report(document: Document, path: Path) -> str:
    """Write those pages, and return the report with links to figures that need not exist yet."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    labels = _labels(document)
    folder = path.with_suffix("")
    environment.filters["text"] = lambda text: _marked_up(text, labels)
    environment.globals |= {"document": document, "labels": labels, "version": version("searchfit")}

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, page in enumerate(document.pages, start=1):
        pictures = {figure.key: _link(figure, folder) for figure in page.figures}
        text = environment.get_template("page.html.jinja").render(
            page=page, number=number, pictures=pictures, home=f"../{quote(path.name)}"
        )
        write_text(folder / f"{number}.html", text)

    figures = [item for item in document.floats.values() if isinstance(item, Figure)]
    pictures = {figure.key: _link(figure, path.parent) for figure in figures}
    template = environment.get_template("report.html.jinja")
    return template.render(pictures=pictures, pages=quote(folder.name))


def _labels(document: Document) -> dict[str, str]:
    """Such as "Table 2", by key."""
    counts: Counter[str] = Counter()
    labels = {}
    for key, item in document.floats.items():
        kind = "Table" if isinstance(item, Table) else "Figure"
        counts[kind] += 1
        labels[key] = f"{kind}\N{NO-BREAK SPACE}{item.number or counts[kind]}"
    return labels


def _marked_up(text: str, labels: dict[str, str]) -> Markup:
    """Escaped text. Few fonts have the mathematical italics, so they become ordinary ones."""

    def link(found: re.Match[str]) -> str:
        key = found[1]
        return f'<a href="#{key}">{labels[key]}</a>' if key in labels else key

    def symbol(found: re.Match[str]) -> str:
        return f"<var>{unicodedata.normalize('NFKC', found[0])}</var>"

    return Markup(REFERENCE.sub(link, re.sub(ITALIC, symbol, str(escape(text)))))


def _link(figure: Figure, folder: Path) -> str:
    return quote(Path(os.path.relpath(figure.file, folder)).as_posix()) + ".png"
