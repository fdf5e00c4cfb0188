from collections import defaultdict
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import unquote

from searchfit.documents import pictures
from searchfit.documents.html import write_html
from searchfit.documents.parts import Section, Table


class Page(HTMLParser):
    """The text of a page, its tags, and the values of each attribute."""

    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), defaultdict(list)
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        for name, value in attrs:
            self.attributes[name].append(value)

    def handle_data(self, data):
        self.text += data


def test_the_report_numbers_as_the_pdf_does_and_has_no_dead_link(document, tmp_path):
    write_html(document, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    for words in ("It fell with load (Figure 1).", "Table 1. Gains.", "Table 2. Everyone."):
        assert words in page.text
    assert "Nothing" not in page.text
    assert "simulated data" not in page.text
    assert [source[:15] for source in page.attributes["src"]] == ["data:image/webp"]
    places = [f"#{each}" for each in page.attributes["id"]]
    assert len(places) == len(set(places))
    assert set(page.attributes["href"]) <= {*places, "data:,", "report/1.html"}


def test_a_subject_adds_only_a_link_to_the_report(document, tmp_path):
    write_html(replace(document, pages=document.pages * 200), tmp_path / "report.html")
    large = (tmp_path / "report.html").stat().st_size
    last = Page(tmp_path / "report/200.html")
    assert "171 [90, 250]" in last.text
    assert (tmp_path / "report" / unquote(last.attributes["src"][0])).is_file()

    write_html(document, tmp_path / "report.html")
    assert large - (tmp_path / "report.html").stat().st_size < 200 * 100
    assert not (tmp_path / "report/200.html").exists()


def test_pictures_past_the_limit_are_linked(document, figure, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_EMBEDDED_BYTES", 1)
    section = Section("all", "All", figures=[figure, replace(figure, name="again")])
    write_html(replace(document, sections=[section]), tmp_path / "report.html")
    embedded, linked = Page(tmp_path / "report.html").attributes["src"]
    assert embedded.startswith("data:")
    assert (tmp_path / unquote(linked)).is_file()


def test_labels_stay_text_and_simulated_data_say_so_on_every_page(document, tmp_path):
    label = '</title>"><script>alert(1)</script>'
    table = Table("t", label, label, [label, label], [[label], [label, label]], stubs=1)
    section = Section("s", label, [(label, label)], headline=label, tables=[table])
    awkward = replace(document, title=label, sections=[section], pages=[section], simulated=True)
    write_html(replace(awkward, records={label: label}), tmp_path / "report.html")
    for page in map(Page, [tmp_path / "report.html", tmp_path / "report/1.html"]):
        assert "script" not in page.tags
        assert label in page.text
        assert "These are simulated data" in page.text
