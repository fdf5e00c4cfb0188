"""Scales and ticks that stay legible in a small panel."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from searchfit.figures import names

_MARGIN = 1.05


class _LogTicks(LogLocator):
    """A handful of round numbers, whether the range is a fraction of a decade or several."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        decades = math.log10(vmax / vmin)
        if decades < 0.8:
            return MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(vmin, vmax)
        steps = (1, 2, 5) if decades < 1.5 else (1, 3) if decades < 3 else (1,)
        return LogLocator(subs=steps, numticks=8).tick_values(vmin, vmax)


def plain_number(value: float, _: object = None) -> str:
    return f"{value:g}".replace("-", "−")


def log_ticks(axis: Axis) -> None:
    """Plain numbers, since the exponent of a power of ten would be too small to print."""
    axis.set_major_locator(_LogTicks())
    axis.set_major_formatter(plain_number)
    axis.set_minor_locator(NullLocator())


def round_ticks(axis: Axis, most: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))


def include(ax: Axes, *heights: float) -> None:
    """Make the y axis reach these values."""
    ax.update_datalim([(1, height) for height in heights], updatex=False)
    ax.autoscale_view(scalex=False)


def least_range(values: Any, logarithmic: bool) -> tuple[float, float]:
    """What an axis should at least span, so that equal values do not collapse it."""
    middle = float(values.median())
    if logarithmic:
        return middle / 1.5, middle * 1.5
    return middle - 0.05 * abs(middle), middle + max(0.05 * abs(middle), 0.01)


def set_size_axis(ax: Axes, set_sizes: Sequence[int]) -> None:
    """Logarithmic if the set sizes span a factor of eight, with ticks at those that have room."""
    sizes = sorted(set_sizes)
    logarithmic = sizes[-1] >= 8 * sizes[0]
    places = [math.log2(size) if logarithmic else size for size in sizes]
    span = places[-1] - places[0] or 4
    # The width of a digit, first in points and then along the axis.
    digit = 0.7 * FontProperties(size=rcParams["xtick.labelsize"]).get_size_in_points()
    digit *= 1.24 * span / (ax.bbox.width * 72 / ax.figure.dpi)
    ticks, taken = [], -math.inf
    for size, place in zip(sizes, places, strict=True):
        half = digit * (len(str(size)) + 0.6) / 2
        if place - half >= taken:
            ticks.append(size)
            taken = place + half
    limits = places[0] - 0.12 * span, places[-1] + 0.12 * span
    if logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
        limits = 2 ** limits[0], 2 ** limits[1]
    ax.set_xticks(ticks, map(str, ticks))
    ax.set(xlim=limits, xlabel=names.VARIABLES["set_size"])


def rank_axis(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 5, 10], integer=True, min_n_ticks=1))
    last = round(max(ax.dataLim.x1, 1))
    ax.set(xlim=(0.5, 1.02 * last + 0.45), xlabel=names.VARIABLES["response_rank"])


def value_axis(ax: Axes, name: str, scale: str) -> None:
    """Of a variable without a fixed range. `scale` is `circular`, `linear` or `log`."""
    unit = {"circular": " (°)", "linear": "", "log": " (log)"}[scale]
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 3, 5, 10]))
    ax.xaxis.set_major_formatter(plain_number)
    ax.set_xlabel(names.VARIABLES[name] + unit)


def statistic_axis(ax: Axes, name: str, period_deg: float = 180, reach: float = math.inf) -> None:
    """The whole range of a display's statistic, or a round part with room up to `reach`."""
    if name == "distractor_variance":
        top = next((end for end in (0.1, 0.5) if _MARGIN * reach < end), 1)
        ticks, label = [0, top / 2, top], names.VARIABLES[name]
    else:
        ends = (period_deg / 12, period_deg / 4)
        top = next((end for end in ends if _MARGIN * reach < end), period_deg / 2)
        ticks, label = [step * top / 3 for step in range(4)], f"{names.VARIABLES[name]} (°)"
    if len(plain_number(ticks[-1])) > 2:
        ticks = [0, ticks[-1] / 2, ticks[-1]]
    ax.set_xticks(ticks, map(plain_number, ticks))
    ax.set(xlim=(-0.04 * ticks[-1], ticks[-1]), xlabel=label)
