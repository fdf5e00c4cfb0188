"""What the figures of the network observers share."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures.axes import plain_number
from searchfit.figures.panels import draw_points
from searchfit.figures.style import GREY, Look, category_looks
from searchfit.papers.nicholson_prinz.results import TRAINING_TITLES
from searchfit.words import capitalised

TRAINING_LOOKS = category_looks({key: capitalised(text) for key, text in TRAINING_TITLES.items()})


def looks_in(table: pd.DataFrame) -> list[Look]:
    return [look for key, look in TRAINING_LOOKS.items() if key in set(table["training"])]


def draw_replicates(ax: Axes, accuracies: pd.DataFrame, x: str) -> pd.DataFrame:
    """A thin line for each replicate, and markers at the mean of each way of training."""
    for training, own in accuracies.groupby("training", sort=False):
        look = TRAINING_LOOKS[training]
        lines = own.pivot(index=x, columns="replicate", values="accuracy")
        ax.plot(lines.index, lines.to_numpy(), color=look.color, linewidth=0.4, alpha=0.5)
        draw_mean(ax, lines.mean(axis="columns"), look)
    return accuracies


def draw_mean(ax: Axes, means: pd.Series, look: Look) -> None:
    points = pd.DataFrame({"x": means.index, "mean": means.to_numpy(), "sem": float("nan")})
    draw_points(ax, points, look, joined=True)


def accuracy_axis(ax: Axes, lowest: float) -> None:
    """From chance or below it, up to 1."""
    ax.axhline(0.5, color=GREY, linewidth=0.5, linestyle=":", zorder=0)
    bottom = min(lowest, 0.5) - 0.04
    ticks = [tick for tick in (0, 0.25, 0.5, 0.75, 1) if tick >= bottom]
    ax.set_yticks(ticks, map(plain_number, ticks))
    ax.set(ylim=(bottom, 1.04), ylabel="Proportion correct")


def show(ax: Axes, pixels: Any) -> None:
    """An image at its own resolution, in a thin frame."""
    ax.imshow(pixels, interpolation="none")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=GREY, linewidth=0.4)


def inset(page: Axes, left: float, top: float, width: float, height: float) -> Axes:
    """Axes on a diagram, in its millimetres."""
    across, down = page.get_xlim()[1], page.get_ylim()[0]
    box = left / across, 1 - (top + height) / down, width / across, height / down
    return page.inset_axes(box)
