"""A document as the files of LaTeX that a manuscript draws on, with an index of their keys."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from searchfit.documents import floats, keys, prose
from searchfit.documents.escaping import escape
from searchfit.documents.floats import command
from searchfit.documents.parts import REFERENCE, Document, Figure, Section, Table, Value, ref
from searchfit.documents.writing import STARTER, TEMPLATES, merged_references
from searchfit.files import write_text
from searchfit.tables import write_table

_LEVELS = ("section", "subsection", "subsubsection")
_HEADER = "% Generated ({}). The next build moves an edited file to ../latex-edited/.\n"


def write_latex(document: Document, folder: Path) -> None:
    """Write `folder`/latex/, whose keys.csv lists all that a manuscript can cite or show."""
    values = _summary(document) | keys.index(document)
    files = {
        "preamble.tex": _source(TEMPLATES / "preamble.tex"),
        "manuscript.tex": _source(document.manuscript or STARTER),
        "references.bib": merged_references(_bibliographies(document)),
        "results.tex": "\n".join(_definitions(document, values)) + "\n",
        **dict(_sections(document, [*document.sections, *document.appendix])),
    }
    folder = folder / "latex"
    _replace_generated(folder, files)
    figures = {
        item.name: Path(os.path.relpath(item.file, folder)).as_posix() + ".pdf"
        for item in document.floats.values()
        if isinstance(item, Figure)
    }
    write_text(folder / "figures.json", json.dumps(figures, indent=2) + "\n")
    # With the checksum the index changes whenever any file does, and so can stand for them all.
    checksum = Value(_digest(json.dumps(files)), "Of the generated files")
    write_table(_index(document, values | {"checksum": checksum}), folder / "keys.csv")


def _summary(document: Document) -> dict[str, Value]:
    headlines = prose.sentences(*document.headlines)
    return {
        "title": Value(document.title, "The title"),
        "subtitle": Value(document.subtitle, "The subtitle"),
        "version": Value(version("searchfit"), "The version of searchfit"),
        "headlines": Value(headlines, "The main findings"),
        "summary": Value(prose.sentences(document.lead, headlines, document.terms), "The summary"),
    }


def _flags(document: Document) -> dict[str, bool]:
    flags = {"simulated": document.simulated, **document.flags}
    for section in document.every_section:
        flags |= section.flags
    return flags


def _index(document: Document, values: Mapping[str, Value]) -> pd.DataFrame:
    shown = {f"section/{each.name}": each.title for each in document.every_section}
    shown |= {key: item.title for key, item in document.floats.items()}
    rows = [(key, "", title, _shown(key)) for key, title in shown.items()]
    for name, holds in _flags(document).items():
        rows.append((name, str(bool(holds)).lower(), "A flag", command("when", name, "...")))
    for name, (text, meaning) in values.items():
        rows.append((name, REFERENCE.sub(r"[\1]", text), meaning, command("result", name)))
    return pd.DataFrame(rows, columns=["key", "value", "meaning", "latex"])


def _text(document: Document, text: str) -> str:
    """Escaped, with its references to figures and tables."""
    pieces = REFERENCE.split(text)
    latex = [escape(piece) for piece in pieces]
    for place in range(1, len(pieces), 2):
        if item := document.floats.get(pieces[place]):
            see = "seetable" if isinstance(item, Table) else "seefigure"
            latex[place] = command(see, item.name, escape(item.title))
    return "".join(latex)


def _pointer(document: Document, section: Section) -> str:
    """A sentence that leads to the figures and tables which no paragraph mentions."""
    wanted, phrases = section.unmentioned, []
    for kind, plural, prefix in ((Figure, "Figures", "fig"), (Table, "Tables", "tab")):
        items = [i for key, i in document.floats.items() if key in wanted and isinstance(i, kind)]
        if len(items) == 1:
            phrases.append(_text(document, ref(items[0])))
        elif items:
            numbers = [command("seenumber", f"{prefix}:{i.name}", escape(i.title)) for i in items]
            phrases.append(f"{plural}~{prose.listed(numbers)}")
    joint = ", and " if len(wanted) > 2 else " and "
    return f"See {joint.join(phrases)}." if phrases else ""


def _paragraphs(document: Document, section: Section) -> str:
    return "\n\n".join(
        (command("runin", escape(heading) + ".") if heading else "") + _text(document, text)
        for heading, text in section.passages
    )


def _definitions(document: Document, values: Mapping[str, Value]) -> Iterator[str]:
    for name, holds in _flags(document).items():
        yield command("newflag", name, str(bool(holds)).lower())
    for name, value in values.items():
        yield command("newresult", name, _text(document, value.text))
    for key, item in document.floats.items():
        yield command("newresult", key, floats.as_latex(item, lambda text: _text(document, text)))
    for section in document.every_section:
        source = "" if section.is_empty else command("input", f"latex/sections/{section.name}")
        yield command("newresult", f"section/{section.name}", source)
        yield command("newresult", f"text/{section.name}", _paragraphs(document, section))
    appendix = [
        command("showsection", each.name) for each in document.appendix if not each.is_empty
    ]
    yield command("newresult", "appendix", "".join(appendix))
    yield command("newresult", "rest", "\n".join(_shown(key) for key in document.floats))


def _shown(key: str) -> str:
    kind, _, name = key.partition("/")
    return command(f"show{kind}", name)


def _sections(
    document: Document, sections: Sequence[Section], depth: int = 0
) -> Iterator[tuple[str, str]]:
    for section in sections:
        if section.is_empty:
            continue
        lines = [
            command(_LEVELS[depth], escape(section.title))
            + command("label", f"sec:{section.name}"),
            _paragraphs(document, section),
            _source(section.written) if section.written else _pointer(document, section),
            "",
        ]
        for item in section.floats:
            waits = item.key in document.printed_last
            lines.append(command("showtablelast", item.name) if waits else _shown(item.key))
        lines += [_shown(f"section/{each.name}") for each in section.subsections]
        yield f"sections/{section.name}.tex", "\n".join(lines) + "\n"
        yield from _sections(document, section.subsections, depth + 1)


def _source(file: Path, root: Path | None = None) -> str:
    """Written LaTeX in one piece, with the files that it brings in."""
    root = root or file.parent
    return re.sub(
        r"^\\input\{(?!latex/)(.+)\}\n",
        lambda found: _source(root / f"{found[1]}.tex", root),
        file.read_text("utf-8"),
        flags=re.MULTILINE,
    )


def _bibliographies(document: Document) -> list[str]:
    """Those that lie beside the written sources."""
    sources = [document.manuscript, *(section.written for section in document.every_section)]
    files = dict.fromkeys(source.with_name("references.bib") for source in sources if source)
    return [file.read_text("utf-8") for file in files if file.exists()]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _replace_generated(folder: Path, files: Mapping[str, str]) -> None:
    """Each file starts with a checksum of itself, by which an edit is recognized and kept."""
    for old in [*folder.rglob("*.tex"), *folder.rglob("*.bib")]:
        text = old.read_text("utf-8", errors="replace")
        body = text.partition("\n")[2]
        if text == _HEADER.format(_digest(body)) + body:
            old.unlink()
            continue
        copy = folder.with_name("latex-edited") / old.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        old.replace(copy.with_stem(f"{old.stem}-{_digest(text)}"))
    for name, text in files.items():
        write_text(folder / name, _HEADER.format(_digest(text)) + text)
