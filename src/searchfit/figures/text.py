"""Users' labels as text that Matplotlib draws literally, in any script, and that fits its space."""

import atexit
import shutil
import string
import tempfile
import textwrap
from functools import cache
from pathlib import Path
from unicodedata import category

from fontTools import subset
from matplotlib.artist import Artist
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from searchfit.figures.style import FONT, TEXT_PT
from searchfit.fonts import fonts_for

MM_PER_INCH = 25.4
_MOST_LINES = 3
_MOST_CHARACTERS = 240
_COMMON = string.printable + "°±·×–−‘’“”†…′Δαβκρτ₁₂"


@cache
def small_font() -> str:
    """The family of a copy of our font with only the common letters.

    A PDF embeds the letters that it uses, and cutting them out of the whole font each time would
    take a third as long as drawing the figure.
    """
    options = subset.Options(hinting=False, layout_features=["kern"])
    options.drop_tables += ["FFTM", "GDEF", "GSUB", "MATH"]
    cutter = subset.Subsetter(options)
    cutter.populate(text=_COMMON)
    file = Path(tempfile.mkdtemp(), "small.ttf")
    atexit.register(shutil.rmtree, file.parent, ignore_errors=True)
    with subset.load_font(findfont(FontProperties(family=[FONT])), options) as font:
        cutter.subset(font)
        subset.save_font(font, file, options)
    family = f"{FONT} (common letters)"
    fontManager.ttflist.append(FontEntry(str(file), name=family, size="scalable"))
    return family


@cache
def _family(file: Path) -> str:
    fontManager.addfont(file)
    return get_font(file).family_name


@cache
def _families(text: str) -> list[str]:
    """Those that between them have the letters of the text, our own first."""
    files = () if text.isascii() else fonts_for(text.replace("\n", "")).values()
    return list(dict.fromkeys([FONT, *(_family(file) for file in files if file)]))


def set_fonts(artist: Artist) -> None:
    """Let each text fall back on fonts that have the letters which its own lacks."""
    for text in artist.findobj(Text):
        if len(families := _families(text.get_text())) > 1:
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))


@cache
def width_mm(line: str, points: float = TEXT_PT) -> float:
    font = FontProperties(family=_families(line), size=points)
    width, _, _ = text_to_path.get_text_width_height_descent(line, font, ismath=False)
    return width / 72 * MM_PER_INCH


@cache
def fitted(label: str, room_mm: float, points: float = TEXT_PT) -> str:
    """The label on up to three lines. A longer one loses its middle, as labels differ at the ends.

    A character that no font has is written as its code point, not as an anonymous box.
    """
    label = " ".join(label.split())
    known = {each for each, font in fonts_for(label).items() if font and category(each) != "Cc"}
    text = "".join(letter if letter in known else f"[U+{ord(letter):04X}]" for letter in label)
    for columns in range(min(len(text), _MOST_CHARACTERS, int(2 * room_mm)), 0, -1):
        lines = textwrap.wrap(text, columns)
        if len(lines) > _MOST_LINES:
            lines = [*lines[: _MOST_LINES - 1], f"…{text[-max(columns - 1, 1) :]}"]
        if all(width_mm(line, points) <= room_mm for line in lines):
            # An unescaped pair of dollar signs would start a formula.
            return "\n".join(lines).replace("$", r"\$")
    return ""
