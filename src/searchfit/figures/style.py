"""The house style. Series differ in lightness and marker, so none relies on hue alone."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import Normal

FONT = "DejaVu Sans"
"""It comes with matplotlib, so figures are the same on every machine."""
TEXT_PT = 7
TITLE_PT = 8
LETTER: dict[str, Any] = {"family": FONT, "size": 10, "weight": "bold", "path_effects": [Normal()]}
"""Drawn as outlines: embedding a bold font for a few letters takes as long as several panels."""
SIMULATED: dict[str, Any] = {"s": "simulated data", "color": "#b34700", "size": TITLE_PT}
INK = "#1a1a1a"
GREY = "#8c8c8c"
BAND_ALPHA = 0.25
MARKER_PT = 3.2

Key = Literal["marker", "hollow", "line", "band", "fill"]
"""What stands for a series in the legend."""

# From the palette of Okabe & Ito, ordered so that neighbours differ in lightness.
_CATEGORIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_MARKERS = "os^Dvp"

_TICKS = {"color": INK, "major.size": 2.5, "major.width": 0.6, "major.pad": 2}
_SETTINGS = {
    "font.family": FONT,
    "font.size": TEXT_PT,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "axes.titlesize": TEXT_PT,
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 9),
    "axes.xmargin": 0.06,
    "axes.ymargin": 0.04,
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.hashsalt": "searchfit",
}


def house_style() -> AbstractContextManager:
    """Our settings in place of the user's, until the block ends."""
    return matplotlib.style.context(["default", _SETTINGS])


@dataclass(frozen=True)
class Look:
    """How one series is drawn, and its entry in the legend."""

    label: str
    color: str = INK
    marker: str = "o"
    dashed: bool = False
    key: Key = "marker"

    @property
    def linestyle(self) -> Any:
        return (0, (3, 1.5)) if self.dashed else "-"

    def handle(self) -> Any:
        line = Line2D([], [], color=self.color, linewidth=1, linestyle=self.linestyle)
        point: dict[str, Any] = {"color": self.color, "marker": self.marker, "ms": 4, "ls": ""}
        return {
            "marker": Line2D([], [], **point),
            "hollow": Line2D([], [], markerfacecolor="none", markeredgewidth=0.6, **point),
            "line": line,
            "band": (Patch(color=self.color, alpha=BAND_ALPHA, linewidth=0), line),
            "fill": Patch(facecolor=self.color, linewidth=0),
        }[self.key]


Looks = Mapping[Any, Look]


def ordered_looks(values: Sequence[int], label: str = "N = {}", key: Key = "marker") -> dict:
    """From dark to light as the value grows."""
    colors = colormaps["viridis"](np.linspace(0.02, 0.78, len(values)))
    return {
        value: Look(label.format(value), to_hex(color), marker, key=key)
        for value, color, marker in zip(sorted(values), colors, cycle(_MARKERS))
    }


def category_looks(labels: Mapping[Any, str], key: Key = "marker") -> dict[Any, Look]:
    return {
        value: Look(labels[value], color, marker, key=key)
        for value, color, marker in zip(labels, cycle(_CATEGORIES), cycle(_MARKERS))
    }
