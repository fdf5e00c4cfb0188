"""The diagrams of the tasks and of the generative model. Coordinates are millimetres."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyBboxPatch, Rectangle

from searchfit.figures.gabor import PATCH_DVA, RING_DVA, gabor
from searchfit.figures.page import Diagram
from searchfit.figures.style import GREY, INK, LETTER, TITLE_PT

Point = tuple[float, float]

_SCREEN_DVA = 14
_SCREEN_MM = 21
_ENLARGED = 2.4
_MID_GREY = "#808080"
_ORIENTATIONS = (-60.0, 35.0, 80.0, -15.0, 55.0, -85.0)
_TARGET = _ORIENTATIONS[1]
_DURATIONS_MS = (500, 100, 1000, 100)
_SEQUENCES = {
    "Perception": ("Fixation", "Target", "Delay", "Search array", "Response"),
    "Memory": ("Fixation", "Search array", "Delay", "Target", "Response"),
}


def _task(ax: Axes) -> pd.DataFrame:
    shown = []
    for letter, name, top in (("A", "Localization", 0), ("B", "Detection", 64)):
        _heading(ax, letter, name, 1, top)
        for row, (condition, screens) in enumerate(_SEQUENCES.items()):
            y = top + 20 + row * 27.5
            ax.text(3, y, condition, rotation=90, ha="center", va="center")
            for column, screen in enumerate(screens):
                x = 16.5 + column * 25
                labels = {"panel": letter, "condition": condition, "screen": screen}
                items = _trial_screen(ax, (x, y), screen, name)
                timing = dict(enumerate(_DURATIONS_MS)).get(column)
                shown += [{**labels, "duration_ms": timing, **item} for item in items or [{}]]
                ax.text(x, y - _SCREEN_MM / 2 - 0.8, screen, ha="center", va="bottom")
                if column:
                    _arrow(ax, (x - 14.2, y), (x - 10.8, y))
                if row:
                    duration = f"{timing} ms" if timing else "Until response"
                    ax.text(x, y + _SCREEN_MM / 2 + 1, duration, ha="center", va="top")

    _heading(ax, "C", "Spacing", 131, 0)
    side = 37
    for number, spacing in ((1, 60), (2, 30)):
        x, y = 150.5, 28 + (number - 1) * 46
        title = f"Experiment {number}: {spacing}° apart"
        ax.text(x, y - side / 2 - 0.8, title, ha="center", va="bottom")
        _screen(ax, (x, y), side)
        _cross(ax, (x, y))
        items = _array(ax, (x, y), side, _ORIENTATIONS, spacing, 1)
        shown += [{"panel": "C", "screen": title, **item} for item in items]
    half = side * RING_DVA / _SCREEN_DVA / 2
    ax.plot([x - half, x + half], [y + side / 2 + 3] * 2, color=INK, solid_capstyle="butt")
    ax.text(x, y + side / 2 + 4.2, f"{RING_DVA} dva", ha="center", va="top")
    return pd.DataFrame(shown)


def _trial_screen(ax: Axes, centre: Point, screen: str, task: str) -> list[dict[str, float]]:
    _screen(ax, centre, _SCREEN_MM)
    if screen == "Target":
        _patch(ax, centre, _TARGET, _ENLARGED * _SCREEN_MM / _SCREEN_DVA)
        return [{"orientation_deg": _TARGET}]
    if screen == "Search array":
        return _array(ax, centre, _SCREEN_MM, _ORIENTATIONS[:4], 60, _ENLARGED)
    if screen == "Fixation":
        _cross(ax, centre)
    elif screen == "Response" and task == "Detection":
        ax.text(*centre, "Present or\nabsent?", color="white", ha="center", va="center")
    elif screen == "Response":
        for slot in range(4):
            place = _on_ring(centre, _SCREEN_MM, 60 * slot)
            ax.add_artist(Circle(place, 1.7, fill=False, edgecolor="white", linewidth=0.8))
    return []


def _array(
    ax: Axes, centre: Point, side: float, orientations: Sequence[float], spacing: float, zoom: float
) -> list[dict[str, float]]:
    items = []
    for slot, orientation in enumerate(orientations):
        _patch(ax, _on_ring(centre, side, slot * spacing), orientation, zoom * side / _SCREEN_DVA)
        items.append({"position_deg": slot * spacing, "orientation_deg": orientation})
    return items


def _on_ring(centre: Point, side: float, degrees: float) -> Point:
    radius, angle = side * RING_DVA / _SCREEN_DVA, np.radians(degrees)
    return centre[0] + radius * np.sin(angle), centre[1] - radius * np.cos(angle)


def _screen(ax: Axes, centre: Point, side: float) -> None:
    corner = centre[0] - side / 2, centre[1] - side / 2
    ax.add_artist(Rectangle(corner, side, side, facecolor=_MID_GREY, linewidth=0, zorder=0))


def _cross(ax: Axes, centre: Point) -> None:
    ax.plot(*centre, "+", color="white", markersize=4, markeredgewidth=0.7)


def _patch(ax: Axes, centre: Point, orientation_deg: float, mm_per_dva: float) -> None:
    (x, y), half = centre, PATCH_DVA * mm_per_dva / 2
    grey = np.round(128 + 127 * gabor(orientation_deg)).astype(np.uint8)
    extent = (x - half, x + half, y + half, y - half)
    ax.imshow(np.dstack([grey] * 3), extent=extent, interpolation="none", aspect="auto", zorder=1)


_RADIUS = 4.2
_HIDDEN = {"facecolor": "white", "edgecolor": INK}
_KNOWN = {"facecolor": "#d0d0d0", "edgecolor": INK}
_PARAMETER = {"facecolor": "none", "edgecolor": "none"}
# Each node's symbol, place, role and description.
_NODES: dict[str, tuple[str, Point, dict[str, Any], str]] = {
    "T": ("$T_i$", (46, 35), _HIDDEN, "Is item i\nthe target?"),
    "s": ("$s_i$", (46, 54), _HIDDEN, "Orientation"),
    "x": ("$x_i$", (46, 73), _KNOWN, "Measurement"),
    "target": (r"$s_\mathrm{T}$", (10, 54), _KNOWN, "Target\norientation"),
    "J": ("$J_i$", (29, 73), _KNOWN, "Precision"),
    "gamma": (r"$\bar{J}, \tau$", (10, 73), _PARAMETER, "Mean and\nscale"),
}
_EDGES = [("top", "T"), ("T", "s"), ("target", "s"), ("s", "x"), ("gamma", "J"), ("J", "x")]
_QUESTIONS = [
    ("A", 0, "Localization", "$L$", "Target’s location:\n1, …, N"),
    ("B", 87, "Detection", "$C$", "Target’s presence:\n0 or 1"),
]


def _generative_model(ax: Axes) -> pd.DataFrame:
    edges = []
    for letter, left, name, symbol, question in _QUESTIONS:
        _heading(ax, letter, name, left + 1, 0)
        nodes = {"top": (symbol, (46, 14), _HIDDEN, question), **_NODES}
        places = {key: np.add(node[1], (left, 0)) for key, node in nodes.items()}
        frame = FancyBboxPatch((left + 22, 28), 49, 56, "round,pad=2", fc="none", ec=GREY, lw=0.6)
        ax.add_artist(frame)
        ax.text(left + 22, 28, "i = 1, …, N", va="top")
        for key, (label, _, role, description) in nodes.items():
            x, y = places[key]
            ax.add_artist(Circle((x, y), _RADIUS, linewidth=0.7, **role))
            # At 10 pt a subscript is still 7 pt.
            ax.text(x, y, label, size=10, ha="center", va="center")
            if x - left < nodes["top"][1][0]:
                ax.text(x, y + _RADIUS + 1, description, ha="center", va="top")
            else:
                ax.text(x + _RADIUS + 1.5, y, description, va="center")
        for start, end in _EDGES:
            step = places[end] - places[start]
            step = step * _RADIUS / np.hypot(*step)
            _arrow(ax, places[start] + step, places[end] - step)
            cause, effect = (nodes[key][3].replace("\n", " ") for key in (start, end))
            edges.append({"panel": letter, "from": cause, "to": effect})
    return pd.DataFrame(edges)


def _heading(ax: Axes, letter: str, title: str, x: float, y: float) -> None:
    ax.text(x, y + 3, letter, **LETTER)
    ax.text(x + 5, y + 3, title, size=TITLE_PT)


def _arrow(ax: Axes, start: Any, end: Any) -> None:
    head = {"arrowstyle": "-|>", "mutation_scale": 7, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", end, start, arrowprops={"color": INK, "linewidth": 0.7, **head})


PAGES = {
    "task": lambda tables: Diagram(_task, height=127),
    "generative_model": lambda tables: Diagram(_generative_model, height=88),
}
