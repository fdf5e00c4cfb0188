import re
import unicodedata
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from searchfit.documents.escaping import escape
from searchfit.documents.latex import write_latex
from searchfit.documents.parts import Section, Table
from searchfit.documents.typeset import typeset
from searchfit.documents.writing import authors_files, start_manuscript
from searchfit.errors import InputError
from searchfit.fonts import fonts_for
from searchfit.tables import read_table


def text_of(folder):
    pages = PdfReader(folder / "manuscript.pdf").pages
    text = " ".join(page.extract_text() for page in pages).replace("-\n", "")
    return " ".join(unicodedata.normalize("NFKC", text).split())


@pytest.fixture
def study(document, tmp_path):
    """The folder of a study's results and that of its author, under an awkward name."""
    home = tmp_path / "Smith, 2026 {a}; b"
    write_latex(document, home / "results")
    start_manuscript(home / "writing")
    return home / "results", home / "writing"


def add(writing, latex):
    main = writing / "manuscript.tex"
    text = main.read_text("utf-8").replace(r"\begin{abstract}", latex + "\n\\begin{abstract}")
    main.write_text(text, "utf-8")


def test_the_starter_shows_everything_and_the_bytes_owe_nothing_to_the_folder(
    study, document, tmp_path, latex
):
    results, writing = study
    assert "Overfull" not in typeset(results, writing)
    text = text_of(results)
    for words in [
        "We asked. Load mattered.",
        "It fell with load (Figure 1). See Tables 1 and 2.",
        "They rose. See Figure 1.",
        "Its numbers are in Table 1.",
        "Continued",
    ]:
        assert words.replace(" ", "") in text.replace(" ", "")
    assert text.count("A curve") == 1
    for absent in ("Nothing", "Unused", "simulated"):
        assert absent not in text

    write_latex(document, tmp_path / "elsewhere")
    typeset(tmp_path / "elsewhere", tmp_path / "no author")
    for name in ("manuscript.pdf", "manuscript.zip"):
        assert (tmp_path / "elsewhere" / name).read_bytes() == (results / name).read_bytes()


def test_an_author_cites_numbers_leaves_sections_out_and_brings_files(study, document, latex):
    results, writing = study
    assert authors_files(writing) == []
    (writing / "My Library.bib").write_text(
        "@book{own, author={Émile Author}, title={Searching}, publisher={Press}, year={1999}}",
        "utf-8",
    )
    (writing / "intro.tex").write_text(
        r"It dropped by \result{load/drop} \citep{own}, says Иван.", "utf-8"
    )
    (writing / "manuscript.aux").write_text(r"\nowhere")
    add(writing, r"\input{intro}\leaveout{times}\leaveout{methods}")
    edited = (writing / "manuscript.tex").read_bytes()

    write_latex(replace(document, simulated=True), results)
    start_manuscript(writing)
    typeset(results, writing)

    assert (writing / "manuscript.tex").read_bytes() == edited
    text = text_of(results)
    assert "It dropped by 12% (Author, 1999), says Иван" in text
    assert "Author, É. (1999)" in text
    assert "They rose" not in text
    assert text.count("simulated data") == len(PdfReader(results / "manuscript.pdf").pages)
    with zipfile.ZipFile(results / "manuscript.zip") as archive:
        assert {"intro.tex", "latex/figures/curve.pdf"} < set(archive.namelist())


@pytest.mark.parametrize(
    ("hole", "message"),
    [
        (
            r"\result{load/dorp} \showtable{gain} \when{simulted}{x}",
            "(?s)'load/dorp'.*nearest is 'load/drop'.*'table/gains'.*'simulated'",
        ),
        (r"\ref{nowhere}", "nowhere"),
        (r"\nowhere", "nowhere"),
    ],
)
def test_anything_undefined_stops_the_build_and_is_named(study, hole, message, latex):
    add(study[1], hole)
    with pytest.raises(InputError, match=message):
        typeset(*study)
    assert not (study[0] / "manuscript.pdf").exists()


def test_the_index_lists_each_key_with_its_value_and_meaning(study):
    index = read_table(study[0] / "latex/keys.csv").set_index("key")
    assert list(index.loc["load/drop"]) == ["12%", "The drop in accuracy", r"\result{load/drop}"]
    assert index.loc["figure/curve", "latex"] == r"\showfigure{curve}"


def test_an_edit_to_a_generated_file_is_kept(study, document):
    results, _ = study
    (results / "manuscript").mkdir()
    (results / "manuscript/manuscript.tex").write_text("From an earlier version")
    with (results / "latex/sections/times.tex").open("a") as file:
        file.write("My own words.")
    for _ in range(2):
        write_latex(replace(document, sections=document.sections[:1]), results)
    (kept,) = (results / "latex-edited").rglob("*.tex")
    assert kept.read_text("utf-8").endswith("My own words.")
    assert not (results / "latex/sections/load.tex").exists()
    assert (results / "manuscript/manuscript.tex").read_text() == "From an earlier version"


def test_letters_of_any_script_are_printed_or_explained(document, tmp_path, latex):
    printed = ["Ελληνικά", "память", "Nguyễn", r"\input{x}", '"q"~^--[a]<<%$#&_']
    if all(fonts_for("记忆").values()):
        printed.append("记忆")
    in_no_font = "\U0010fff0"
    points = [*range(0x250), *range(0x370, 0x460, 5), *range(0x2000, 0x20B0), 0xFEFF, 0x1F600]
    everything = "".join(map(chr, [*points, *range(0x1D434, 0x1D468)]))
    labels = [*printed, "שלום עולם", "مرحبا", in_no_font]
    table = Table("t", "Names", "", ["Name", "Number"], [[each, "1"] for each in labels], stubs=1)
    section = Section("methods", "שלום עולם", [everything, " ".join(everything)], tables=[table])
    write_latex(replace(document, sections=[section, Section("results", "")]), tmp_path)
    typeset(tmp_path, tmp_path / "writing")

    text = text_of(tmp_path)
    assert [label for label in printed if label not in text] == []
    assert set("שלוםעمرحبا") <= set(text)
    assert "[U+10FFF0]" in text
    assert "No installed font has" in text


@given(st.text(st.characters(max_codepoint=0x17F) | st.sampled_from("\\{}$%&#_^~")))
def test_escaped_text_holds_no_command_of_its_own(text):
    latex = escape(text)
    ours = "[#$%&_{}]|text[a-z]+|ensuremath|allowbreak|kern0pt|pm|times"
    rest = re.sub(rf"\\(?:{ours})|\{{\}}\^", "", latex)
    assert not set(rest) & set("\\$%&#_^")
    assert rest.count("{") == rest.count("}")
    assert not any(unicodedata.category(letter) == "Cc" for letter in latex)
