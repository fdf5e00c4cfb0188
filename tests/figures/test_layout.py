"""What a journal asks of a figure, measured on what matplotlib really draws."""

from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from pypdf import PdfReader

from searchfit.figures import render
from searchfit.figures.page import Block, Page
from searchfit.figures.plan import Entry
from searchfit.figures.statistical import identity_axes
from searchfit.figures.style import Look
from searchfit.figures.text import fitted, width_mm
from searchfit.fonts import fonts_for
from tests.figures.support import MM_PER_INCH, faults, print_faults

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.mark.parametrize("name", ["awkward", "bare", "rivals", "colour"])
def test_figures_are_fit_to_print(studies, name):
    study = studies(name)
    shapes = {(e.kind, e.task, e.caption.count("("), "part" in e.name): e for e in study.entries()}
    assert print_faults(study, shapes.values()) == {}


def test_a_panel_may_leave_its_ticks_to_matplotlib():
    def panel(ax):
        ax.plot([-1000, -999.8])
        ax.set_ylabel("Score")
        return pd.DataFrame({"y": [0, 1]})

    assert list(faults(render.draw(Page([[Block("", [("", panel)])]]), False)[0])) == []


def test_the_check_sees_faults():
    figure = Figure()
    figure.add_subplot().plot([0, 1], [0, np.nan])
    for x, size in ((0.5, 9), (0.5, 5), (0.99, 9)):
        figure.text(x, 0.5, "word", size=size)
    found = " ".join(faults(figure))
    for fault in ("too small", "cut off", "over a panel", "overlaps", "not finite"):
        assert fault in found


def test_files_are_reproducible_with_embedded_outline_fonts(studies, tmp_path, monkeypatch):
    study = studies("typical")
    entries = [replace(study.entry("parameters__experiment-1__optimal"), name="fig")]
    render.write_figures(entries, study.tables, tmp_path / "first", simulated=False)
    np.random.seed(1)  # noqa: NPY002
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 20, "savefig.bbox": "tight", "pdf.fonttype": 3}):
        render.write_figures(entries, study.tables, tmp_path / "second", simulated=False)
    for suffix in ("pdf", "png", "csv"):
        first, second = (tmp_path / run / f"fig.{suffix}" for run in ("first", "second"))
        assert first.read_bytes() == second.read_bytes()

    (page,) = PdfReader(tmp_path / "first/fig.pdf").pages
    assert page.mediabox.width / 72 * MM_PER_INCH == pytest.approx(170)
    assert "Localization" in page.extract_text()
    assert "simulated" not in page.extract_text()
    assert not page.images
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]


@given(st.text(max_size=300), st.sampled_from([15.0, 33.0, 80.0]))
def test_any_label_fits_its_room_as_plain_text(label, room):
    text = fitted(label, room)
    assert not is_math_text(text)
    assert text.count("\n") < 3
    assert all(width_mm(line) <= room for line in text.replace("\\$", "$").splitlines())


def test_long_labels_keep_the_ends_that_tell_them_apart():
    text = fitted("before " + "and so on " * 40 + "after", 30)
    assert text.startswith("before") and text.endswith("after")


def test_a_character_that_no_font_has_is_named():
    assert fitted("\U0010fffd é", 30) == "[U+10FFFD] é"


@pytest.mark.parametrize("label", ["память", "זיכרון", "記憶", "기억", "स्मृति", "ความจำ"])
def test_labels_in_any_script_print_as_letters(label, tmp_path):
    if not all(fonts_for(label).values()):
        pytest.skip("No installed font has these letters.")

    def panel(ax):
        ax.plot([0, 1])
        return pd.DataFrame({"y": [0, 1]})

    # Matplotlib warns of each letter that it has no glyph for, which fails the test.
    page = Page([[Block(label, [(label, panel)])]], [Look(label)])
    figure, _ = render.draw(page, False)
    assert figure.axes[0].get_title() == label
    assert list(faults(figure)) == []
    pdf, _, _ = render.write_figures([Entry("figure", "", "", (), lambda _: page)], {}, tmp_path)
    assert b"LastResort" not in pdf.read_bytes()


def test_a_figure_for_the_screen_is_a_light_picture_and_its_values(studies, tmp_path):
    study = studies("bare")
    entry = study.entry("subjects/subject-1")
    fine = render.write_figures([entry], study.tables, tmp_path)[1].stat().st_size
    png, csv = render.write_figures([replace(entry, for_print=False)], study.tables, tmp_path)
    assert set(png.parent.iterdir()) == {png, csv}
    assert png.stat().st_size < 0.6 * fine


def test_a_subjects_files_do_not_depend_on_whose_axes_they_inherit(studies, tmp_path, monkeypatch):
    study, composed = studies("typical"), []
    entries = [study.entry(f"subjects/experiment-1__subject-{name}") for name in "12"]
    alone = render.write_figures(entries[1:], study.tables, tmp_path / "alone")
    compose = render.compose
    monkeypatch.setattr(render, "compose", lambda *page: composed.append(1) or compose(*page))
    both = render.write_figures(entries, study.tables, tmp_path / "both")
    assert len(composed) == 1
    assert [file.read_bytes() for file in both[3:]] == [file.read_bytes() for file in alone]
    assert both[1].read_bytes() != alone[1].read_bytes()


def test_values_that_are_zero_but_for_rounding_get_an_ordinary_axis():
    ax = Figure().add_subplot()
    identity_axes(ax, pd.Series([0, 1e-16, 2e-16]), logarithmic=False)
    assert np.ptp(ax.get_xlim()) > 0.005
