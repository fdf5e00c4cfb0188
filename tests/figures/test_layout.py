"""What a journal asks of a figure, measured on what matplotlib really draws."""

from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.text import Text
from pypdf import PdfReader

from searchfit.figures import render
from searchfit.figures.panels import identity_axes
from searchfit.figures.style import house_style
from searchfit.figures.text import fitted, width_mm
from searchfit.tables import write_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

MM_PER_INCH = 25.4


def drawn_texts(figure):
    """Only those that reach the page: axes also hold ticks that lie outside their range."""
    texts, original = {}, Text.draw

    def record(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            texts[text] = text.get_window_extent(renderer).padded(-0.5)

    with pytest.MonkeyPatch.context() as patch, house_style():
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return texts


def faults(figure):
    texts = drawn_texts(figure)
    for text, box in texts.items():
        if text.get_fontsize() < 7:
            yield f"{text} is too small"
        if not (figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1)):
            yield f"{text} is cut off"
        if text.axes is None and any(ax.axison and box.overlaps(ax.bbox) for ax in figure.axes):
            yield f"{text} lies over a panel"
    for (one, first), (other, second) in combinations(texts.items(), 2):
        if first.overlaps(second):
            yield f"{one} overlaps {other}"
    for ax in figure.axes:
        for line in ax.lines:
            points = line.get_transform().transform(line.get_xydata())
            if not all(ax.bbox.padded(0.5).contains(*point) for point in points):
                yield f"{line} leaves its panel or is not finite"


def one_of_each_shape(entries):
    return {
        (e.kind, e.tasks, len(e.joint), len(e.conditions), e.variables): e for e in entries
    }.values()


@pytest.mark.parametrize("name", ["paper", "awkward", "bare", "rivals"])
def test_figures_are_fit_to_print(studies, name):
    study = studies(name)
    found = {}
    for entry in one_of_each_shape(study.entries()):
        figure, values = study.draw(entry.name)
        width, height = figure.get_size_inches() * MM_PER_INCH
        assert width == pytest.approx(170)
        assert height <= 205 or entry.kind == "subject", entry.name
        assert "simulated data" in [text.get_text() for text in figure.texts]
        assert len(values) and set(values["data"]) == {"simulated data"}, entry.name
        letters = {text.get_text() for text in figure.texts if text.get_weight() == "bold"}
        if "(A)" in entry.caption and entry.kind not in ("task", "generative_model"):
            lettered = {letter for letter in "ABCDE" if f"({letter}" in entry.caption}
            assert lettered <= letters <= lettered | {"D"}, entry.name
        found[entry.name] = list(faults(figure))
    assert {name: listed for name, listed in found.items() if listed} == {}


def test_the_check_sees_faults():
    figure = Figure()
    figure.add_subplot().plot([0, 1], [0, np.nan])
    for x, size in ((0.5, 9), (0.5, 5), (0.99, 9)):
        figure.text(x, 0.5, "word", size=size)
    found = " ".join(faults(figure))
    for fault in ("too small", "cut off", "over a panel", "overlaps", "not finite"):
        assert fault in found


def test_files_are_reproducible_with_embedded_outline_fonts(studies, tmp_path, monkeypatch):
    study = studies("paper")
    write_table(study.tables["fits"], tmp_path / "fits.csv")
    entries = [study.entry("fig_A12")]
    render.write_figures(entries, tmp_path, tmp_path / "first", simulated=False)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 20, "savefig.bbox": "tight", "pdf.fonttype": 3}):
        render.write_figures(entries, tmp_path, tmp_path / "second", simulated=False)
    for suffix in ("pdf", "png", "csv"):
        first, second = (tmp_path / run / f"fig_A12.{suffix}" for run in ("first", "second"))
        assert first.read_bytes() == second.read_bytes()

    (page,) = PdfReader(tmp_path / "first/fig_A12.pdf").pages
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
    assert width_mm(text.replace("\\$", "$")) <= room


def test_long_labels_keep_the_ends_that_tell_them_apart():
    text = fitted("before " + "and so on " * 40 + "after", 30)
    assert text.startswith("before") and text.endswith("after")
    assert fitted("記 é", 30) == "[U+8A18] é"


def test_values_that_are_zero_but_for_rounding_get_an_ordinary_axis():
    ax = Figure().add_subplot()
    identity_axes(ax, pd.Series([0, 1e-16, 2e-16]), logarithmic=False)
    assert np.ptp(ax.get_xlim()) > 0.005
