"""Gathering a manuscript's files, running LaTeX on them, and refusing a PDF with holes in it."""

import json
import os
import re
import shutil
import subprocess
import unicodedata
import zipfile
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from searchfit.documents.floats import command
from searchfit.documents.writing import authors_files, merged_references
from searchfit.errors import InputError
from searchfit.files import replacing
from searchfit.tables import read_table

_LATEXMK = ["-xelatex", "-norc", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
# Our own text cites no page and numbers no reference, so two passes do the work of four. The first
# gets every reference, and pages that move after the second call for no third.
_EVERY_REFERENCE = "\\citation{*}\n\\bibstyle{apalike}\n\\bibdata{latex/references}\n"
_TWO_PASSES = (
    "system(q/bibtex/, q/manuscript/);"
    "$hash_calc_ignore_pattern{aux} = q/^.(newlabel|bibcite|.writefile)/"
)
_SETTINGS = {
    # The same sources then give the same bytes.
    "SOURCE_DATE_EPOCH": "0",
    "FORCE_SOURCE_DATE": "1",
    # TeX would wrap its messages, and with them the names that they hold.
    "max_print_line": "10000",
}
_PROBLEM = re.compile(
    r"^(?:(?:! |\S+\.tex:\d+: ).*(?:\nl\.\d+ .*)?|(?:Missing character:|Invalid UTF-8) .*"
    r"|.*Warning: (?:Reference|Citation|Label) .* (?:undefined|multiply).*)",
    re.MULTILINE,
)
_UNKNOWN_KEY = re.compile(r"^Unknown key `(.*)' on line (\d+)", re.MULTILINE)
_NAMES = re.compile(r"(?:author|editor)\s*=.*", re.IGNORECASE)
# The keys, which are never printed, and the letters that every font has.
_NEEDS_NO_FONT = re.compile(r"\\newresult\{[^}]*\}|[\0-~À-ÿ°–—‘’“”†‡…]")


def typeset(folder: Path, writing: Path) -> str:
    """Make manuscript.pdf and manuscript.zip in `folder`, and return LaTeX's log.

    They are made of `folder`/latex/ and of the author's files in `writing`. A failure leaves the
    earlier PDF as it was.
    """
    latexmk = shutil.which("latexmk")
    if latexmk is None:
        raise InputError("The PDF needs LaTeX, but latexmk was not found. Install TeX Live.")
    files, is_authors = _project(folder / "latex", writing), bool(authors_files(writing))
    # In a folder of its own LaTeX sees only relative paths, and no comma or brace in the study's.
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        for name, content in files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_bytes(content)
        options = [*_LATEXMK, "-file-line-error"]
        if not is_authors:
            (work / "manuscript.aux").write_text(_EVERY_REFERENCE, encoding="utf-8")
            options += ["-e", _TWO_PASSES]
        run = subprocess.run(
            [latexmk, *options, "manuscript.tex"],
            cwd=work,
            env=os.environ | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        log = _text(work / "manuscript.log")
        problems = _unknown_keys(log, folder / "latex/keys.csv") or _PROBLEM.findall(log)
        if problems or run.returncode:
            cause = "\n".join(dict.fromkeys(problems)) or _complaint(run, work)
            source = writing if is_authors else folder / "latex"
            raise InputError(f"LaTeX could not typeset {source / 'manuscript.tex'}:\n{cause}")
        with replacing(folder / "manuscript.pdf") as draft:
            shutil.copyfile(work / "manuscript.pdf", draft)
        # Some journals run no BibTeX.
        files["manuscript.bbl"] = _text(work / "manuscript.bbl").encode()
    with replacing(folder / "manuscript.zip") as draft, zipfile.ZipFile(draft, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return log


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.exists() else ""


def _complaint(run: subprocess.CompletedProcess[bytes], work: Path) -> str:
    """Why latexmk failed where LaTeX itself did not."""
    bibtex = re.findall(r"^.*---line \d+ of file .*", _text(work / "manuscript.blg"), re.MULTILINE)
    return "\n".join(bibtex) or run.stderr.decode(errors="replace")


def _unknown_keys(log: str, index: Path) -> list[str]:
    unknown = dict(_UNKNOWN_KEY.findall(log))
    known = list(read_table(index, text=["key"])["key"]) if unknown else []
    return [
        f"There is no key '{key}' (line {line}). The nearest is "
        f"'{get_close_matches(key, known, n=1, cutoff=0)[0]}'; {index} lists all."
        for key, line in unknown.items()
    ]


def _project(latex: Path, writing: Path) -> dict[str, bytes]:
    """Every file that the manuscript needs, by its place beside manuscript.tex."""
    files = {
        f"latex/{file.relative_to(latex).as_posix()}": file.read_bytes()
        for file in sorted(latex.rglob("*.tex"))
    }
    files["manuscript.tex"] = files.pop("latex/manuscript.tex")
    for name, figure in json.loads(_text(latex / "figures.json")).items():
        files[f"latex/figures/{name}.pdf"] = (latex / figure).read_bytes()
    own = authors_files(writing)
    files |= {file.relative_to(writing).as_posix(): file.read_bytes() for file in own}
    bibliographies = [file for file in [*own, latex / "references.bib"] if file.suffix == ".bib"]
    references = merged_references(map(_text, bibliographies))
    files["latex/references.bib"] = _NAMES.sub(_with_whole_initials, references).encode()
    sources = b"".join(text for name, text in files.items() if name.endswith((".tex", ".bib")))
    return files | _fonts(_NEEDS_NO_FONT.sub("", sources.decode(errors="replace")))


def _with_whole_initials(names: re.Match[str]) -> str:
    """BibTeX would shorten "Émile" to half of its first letter."""
    return re.sub(r"(?<=[\s{\"-])[^\0-\x7f]", r"{\\relax \g<0>}", names[0])


def _fonts(letters: str) -> dict[str, bytes]:
    """The fonts for letters that the text's own may lack, and fonts.tex, which assigns them."""
    if not letters:
        return {"latex/fonts.tex": b""}
    # Imported here because it loads Matplotlib, and few studies need it.
    from searchfit.fonts import fonts_for

    found = fonts_for(letters, first=["DejaVuSerif", "DejaVuSans"])
    names = {
        font: f"latex/fonts/{re.sub('[^A-Za-z0-9.]+', '-', font.name)}"
        for font in found.values()
        if font
    }
    lines = [command("sparefont", name) for name in names.values()]
    for letter, font in found.items():
        code = f"{ord(letter):04X}"
        if font:
            lines.append(command("spareletter", code, names[font]))
        else:
            lines.append(command("absentletter", code, unicodedata.name(letter, "no name").lower()))
    files = {name: font.read_bytes() for font, name in names.items()}
    return files | {"latex/fonts.tex": "\n".join(lines).encode()}
