"""Panels of binned curves. Each returns the values that it plotted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from searchfit.figures import names
from searchfit.figures.axes import (
    include,
    rank_axis,
    round_ticks,
    set_size_axis,
    statistic_axis,
    value_axis,
)
from searchfit.figures.page import select, with_plain_text
from searchfit.figures.style import BAND_ALPHA, GREY, MARKER_PT, Look, Looks
from searchfit.geometry import Floats
from searchfit.stats.keys import CASE

Points = pd.DataFrame | Mapping[str, Floats]
"""With `x`, `mean` and `sem`."""

DATA = Look("Data")
DATA_AND_MODEL = [DATA, Look("Model", key="band")]
CHANCE = Look("Chance", GREY, dashed=True, key="line")
MEASURE_LOOKS = {
    "hit_rate": Look("Hits", marker="^"),
    "false_alarm_rate": Look("False alarms", "#d55e00", marker="v"),
}
_ALWAYS_SHOWN = {"accuracy": (0.5, 1), "proportion_of_trials": (0,), "median_rt": ()}


def group_means(curves: pd.DataFrame) -> pd.DataFrame:
    """Each point's mean over subjects and its sample SEM, at the mean centre of its bin."""
    fit = [name for name in ("model", "fit_task") if name in curves]
    keys = [*CASE, *fit, "binned_by", "measure", "set_size", "bin"]
    centres = ((curves["bin_low"] + curves["bin_high"]) / 2).astype(float)
    if "bin_mean" in curves:
        centres = curves["bin_mean"].astype(float).fillna(centres)
    x = centres.fillna(curves["bin"].astype(float)).fillna(curves["set_size"])
    grouped = curves.assign(x=x).groupby(keys, dropna=False)
    means = grouped[["x", *curves.columns.intersection(["chance", "period_deg"])]].mean()
    if "feature_scale" in curves:
        means["feature_scale"] = grouped["feature_scale"].first()
    values = grouped["value"]
    means = means.assign(mean=values.mean(), sem=values.sem(), n_subjects=values.count())
    return with_plain_text(means.reset_index().assign(source="model" if fit else "data"))


def _series(means: pd.DataFrame, *keys: str) -> Iterator[tuple[tuple, dict[str, Floats]]]:
    """The points of each line, as arrays: a table for each would take longer than drawing it."""
    rows: dict[tuple, list[int]] = {}
    for row, labels in enumerate(zip(*(means[key].tolist() for key in keys), strict=True)):
        rows.setdefault(labels, []).append(row)
    columns = {n: means[n].to_numpy(float) for n in ("x", "mean", "sem", "chance") if n in means}
    for labels, own in rows.items():
        yield labels, {name: column[own] for name, column in columns.items()}


def draw_points(ax: Axes, means: Points, look: Look, joined: bool = False) -> None:
    x, y, sem = (np.asarray(means[name], dtype=float) for name in ("x", "mean", "sem"))
    draw_intervals(ax, x, y - sem, y + sem, look.color)
    size = MARKER_PT * (0.85 if look.marker in "sD" else 1)
    style: dict[str, Any] = {"color": look.color, "marker": look.marker, "ms": size, "mew": 0.3}
    ax.plot(x, y, linestyle="-" if joined else "", linewidth=0.8, zorder=3, **style)


def draw_prediction(ax: Axes, means: Points, look: Look, band: bool = True) -> None:
    x, y, sem = (np.asarray(means[name], dtype=float) for name in ("x", "mean", "sem"))
    if len(x) == 1:
        # A line through one point would be invisible.
        x, y, sem = x + np.array([-0.12, 0.12]), y.repeat(2), sem.repeat(2)
    if band and np.isfinite(sem).any():
        sem = np.nan_to_num(sem)
        outline = np.column_stack([np.r_[x, x[::-1]], np.r_[y - sem, (y + sem)[::-1]]])
        outline = outline[np.isfinite(outline).all(axis=1)]
        ax.add_artist(Polygon(outline, color=look.color, alpha=BAND_ALPHA, linewidth=0))
        ax.update_datalim(outline)
    ax.plot(x, y, color=look.color, linewidth=0.6 if band else 0.9, linestyle=look.linestyle)


def draw_intervals(ax: Axes, x: Any, low: Any, high: Any, color: str, zorder: float = 2.5) -> None:
    """Vertical lines, wherever there is an interval: one subject gives none."""
    x, low, high = (np.asarray(each, dtype=float) for each in (x, low, high))
    if (known := np.isfinite(low) & np.isfinite(high)).any():
        # One line with gaps is several times quicker than `vlines`.
        y = np.column_stack([low, high, np.full(len(x), np.nan)])[known].ravel()
        ax.plot(x[known].repeat(3), y, color=color, lw=0.7, solid_capstyle="butt", zorder=zorder)


def side_by_side(count: int, span: float) -> np.ndarray:
    return np.linspace(-span / 2, span / 2, count) if count > 1 else np.zeros(1)


def curve_axes(
    ax: Axes,
    by: str,
    measures: Sequence[str],
    set_sizes: Sequence[int],
    period_deg: float = 180,
    scale: str = "circular",
    reach: float = np.inf,
) -> None:
    if by == "set_size":
        set_size_axis(ax, set_sizes)
    elif by == "response_rank":
        rank_axis(ax)
    elif _has_free_range(by, scale):
        value_axis(ax, by, scale)
    else:
        statistic_axis(ax, by, period_deg, reach)
    include(ax, *_ALWAYS_SHOWN.get(measures[0], (0, 1)))
    round_ticks(ax.yaxis, 7)
    ax.set_ylabel(names.MEASURES[measures[0]] if len(measures) == 1 else "Proportion “present”")


def curve_panel(
    ax: Axes,
    means: pd.DataFrame,
    by: str,
    measures: tuple[str, ...],
    looks: Looks,
    set_sizes: Sequence[int],
    reach: float = np.inf,
) -> pd.DataFrame:
    """`group_means` of data as points, and of a model as bands. A set size needs a look."""
    period_deg, scale = _period_deg(means), _scale(means)
    sizes = {} if by == "set_size" else {"set_size": tuple(looks)}
    means = select(means, binned_by=by, measure=measures, **sizes)
    joined = set(means["source"]) == {"data"}
    shifts = dict(zip(looks, side_by_side(len(looks), 0.3), strict=False))
    series = "measure" if by == "set_size" else "set_size"
    for (source, key), own in _series(means, "source", series):
        look = MEASURE_LOOKS.get(str(key), DATA) if by == "set_size" else looks[key]
        if by == "response_rank":
            own = own | {"x": own["x"] + shifts[key]}
        if source == "model":
            draw_prediction(ax, own, look)
            continue
        if key == "accuracy" and "chance" in own:
            draw_prediction(ax, own | {"mean": own["chance"]}, CHANCE, band=False)
        draw_points(ax, own, look, joined)
    curve_axes(ax, by, measures, set_sizes, period_deg, scale, reach)
    return means


def fits_panel(ax: Axes, means: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    """One measure as points, and each fit as a line. `looks` is by model and by being joint."""
    for (source, model, task), own in _series(means, "source", "model", "fit_task"):
        if source == "data":
            draw_points(ax, own, DATA)
        else:
            draw_prediction(ax, own, looks[model, task == "joint"], band=False)
    return means


def proportion_axes(means: pd.DataFrame, by: str) -> Callable[[Axes], None]:
    """What sets axes from 0 to 1 against one variable. Most subjects get the very same."""
    measure, scale = next(iter(means["measure"]), "accuracy"), _scale(means)
    is_free = by != "set_size" and _has_free_range(by, scale)
    span = (means["x"].min(), means["x"].max()) if is_free else ()
    sizes = tuple(sorted(set(means["set_size"])))
    return _setter(span, by, (measure,), sizes, _period_deg(means), scale)


@lru_cache
def _setter(span: tuple[float, ...], *arguments: Any) -> Callable[[Axes], None]:
    def set_axes(ax: Axes) -> None:
        curve_axes(ax, *arguments)
        ax.set(ylim=(-0.04, 1.04), yticks=(0, 0.5, 1))
        if span:
            margin = 0.06 * (span[1] - span[0] or 1)
            ax.set_xlim(span[0] - margin, span[1] + margin)

    return set_axes


def _has_free_range(by: str, scale: str) -> bool:
    return scale != "circular" or by in ("target_value", "distractor_value")


def beside(data: pd.DataFrame, model: pd.DataFrame | None) -> pd.DataFrame:
    """The group means of the data's curves, and of a model's if there is one, in one table."""
    means = [group_means(data)]
    if model is not None:
        means.append(group_means(model).assign(source="model"))
    return pd.concat(means, ignore_index=True)


def _scale(means: pd.DataFrame) -> str:
    return means["feature_scale"].iloc[0] if "feature_scale" in means and len(means) else "circular"


def _period_deg(means: pd.DataFrame) -> float:
    """Curves state the feature's period where it is not that of orientation."""
    return means["period_deg"].max() if "period_deg" in means and len(means) else 180
