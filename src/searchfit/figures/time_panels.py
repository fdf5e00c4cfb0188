"""Panels of response times, errors and slopes. Each returns the values that it plotted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures import names
from searchfit.figures.axes import include, log_ticks, plain_number, round_ticks, set_size_axis
from searchfit.figures.page import Block, Page, facets, select
from searchfit.figures.panels import (
    DATA,
    draw_intervals,
    draw_points,
    draw_prediction,
    side_by_side,
)
from searchfit.figures.style import GREY, INK, MARKER_PT, Look, Looks, category_looks
from searchfit.figures.text import fitted
from searchfit.stats.keys import CASE
from searchfit.stats.limits import QUANTILES
from searchfit.words import capitalised

HISTOGRAM = Look("Data", "#c8c8c8", key="fill")
_POINT = [*CASE, "model", "measure", "target_present", "set_size", "at"]
_LABELS = {"quantile": "Quantiles of correct times (s)", "error_rate": "Error rate"}
_PRESENCE = {1: Look("Target present"), 0: Look("Target absent", key="hollow", dashed=True)}
_CUT_OFF = Look("Cut off by the deadline, and not fitted", GREY, marker="x")
_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.5, "zorder": 1}
_MOST_TICKS = 6
_LEAST_PERCENT = 0.01


def model_looks(models: Sequence[str]) -> dict[str, Look]:
    looks = category_looks(dict(zip(models, models, strict=True)), "line")
    return {name: replace(looks[name], dashed=at % 2 == 1) for at, name in enumerate(models)}


def subject_means(table: pd.DataFrame) -> pd.DataFrame:
    """Of rows of `time_fits`. Data and predictions are averaged over the same subjects."""
    points = table.dropna(subset="predicted").groupby(_POINT, dropna=False)
    return points.agg(
        observed=("observed", "mean"),
        sem=("observed", "sem"),
        predicted=("predicted", "mean"),
        n_subjects=("observed", "count"),
    ).reset_index()


def by_set_size(ax: Axes, means: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    """Quantiles or error rates at one presence: the data as points, and each model as lines."""
    if means.empty:
        return means
    for (model, _), own in means.assign(x=means["set_size"]).groupby(["model", "at"], dropna=False):
        draw_prediction(ax, own.assign(mean=own["predicted"]), looks[model], band=False)
        if model == means["model"].iloc[0]:
            draw_points(ax, own.assign(mean=own["observed"]), DATA)
    measure = means["measure"].iloc[0]
    if measure == "error_rate":
        include(ax, 0)
    set_size_axis(ax, sorted(set(means["set_size"])))
    round_ticks(ax.yaxis, 7)
    ax.set_ylabel(_LABELS[measure])
    return means


def quantile_rows(table: pd.DataFrame) -> Page:
    """Quantiles and errors from `time_fits`, in a row per experiment, task and condition."""
    looks, rows = model_looks(table["model"].unique().tolist()), []
    titles = presence_titles(table)
    panels = partial(facets, by_set_size, column="target_present", titles=titles, looks=looks)
    cases = dict(list(subject_means(table).groupby(CASE)))
    for case in table[CASE].drop_duplicates().itertuples(index=False, name=None):
        title = capitalised(", ".join(filter(None, [names.experiment(case[0]), *case[1:]])))
        quantiles, errors = (panels(table=select(cases[case], measure=each)) for each in _LABELS)
        rows.append([Block(title, quantiles), Block("", errors, lettered=False)])
    return Page(rows, [DATA, *looks.values()], panel_height=44)


def distributions(ax: Axes, means: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    """Densities at one set size: upward with a target, and downward without."""
    for (model, present), own in means.groupby(["model", "target_present"]):
        sign = 1 if present else -1
        if model == means["model"].iloc[0]:
            heights = sign * own["observed"]
            ax.fill_between(own["at"], heights, step="mid", color=HISTOGRAM.color, linewidth=0)
        line = own.assign(x=own["at"], mean=sign * own["predicted"])
        draw_prediction(ax, line, looks[model], band=False)
    mirrored = means["target_present"].nunique() > 1
    if mirrored:
        ax.axhline(0, color="white", linewidth=0.6, zorder=1.5)
    round_ticks(ax.xaxis, 4)
    round_ticks(ax.yaxis)
    ax.xaxis.set_major_formatter(plain_number)
    ax.yaxis.set_major_formatter(lambda value, _: plain_number(abs(value)))
    label = "Density (1/s): absent | present" if mirrored else "Density (1/s)"
    ax.set(xlabel="Time of a correct answer (s)", ylabel=label)
    return means


def presence_keys(table: pd.DataFrame) -> list[Look]:
    keys = list(_PRESENCE.values()) if table["target_present"].nunique() > 1 else []
    return [*keys, _CUT_OFF] if table.filter(["cut_off"]).any(axis=None) else keys


def presence_titles(table: pd.DataFrame) -> dict[int, str]:
    return {1: "Present", 0: "Absent"} if table["target_present"].nunique() > 1 else {1: ""}


def _points(ax: Axes, x: Any, y: Any, look: Look, present: Any = 1, line: Any = "") -> None:
    fill = look.color if present else "white"
    size = MARKER_PT * (0.9 if look.marker in "sD" else 1.1)
    style: dict[str, Any] = {"color": look.color, "mfc": fill, "mew": 0.6, "ms": size, "lw": 0.8}
    ax.plot(x, y, marker=look.marker, linestyle=line, zorder=3, clip_on=False, **style)


def _over_subjects(table: pd.DataFrame, measure: str, *keys: str) -> pd.DataFrame:
    groups = table.dropna(subset=measure).groupby([*CASE, *keys, "set_size"])[measure]
    means = groups.agg(mean="mean", sem="sem", n_subjects="count")
    return means.reset_index().assign(measure=measure)


def _with_errors(ax: Axes, means: pd.DataFrame, look: Look, present: Any, line: Any) -> None:
    x, y, sem = (means[name].to_numpy(float) for name in ("set_size", "mean", "sem"))
    draw_intervals(ax, x, y - sem, y + sem, look.color)
    _points(ax, x, y, look, present, line)


def _set_size_axis(ax: Axes, sizes: pd.Series, room: float = 0.08) -> None:
    """Linear and from zero, so that a slope and an intercept can be read off."""
    ticks = sorted(sizes.unique())
    last = max(ticks, default=1)
    ax.set(xlim=(0, last * (1 + room)), xlabel=names.VARIABLES["set_size"])
    width_pt = ax.bbox.width * 72 / ax.figure.dpi
    gap_pt = np.diff(ticks).min(initial=last) / last / (1 + room) * width_pt
    if len(ticks) <= _MOST_TICKS and gap_pt > 9:
        ax.set_xticks(ticks)
    else:
        round_ticks(ax.xaxis, 4)


def _y_axis(ax: Axes, label: str, *heights: float) -> None:
    include(ax, *heights)
    round_ticks(ax.yaxis)
    ax.set_ylabel(label)


def times(ax: Axes, cells: pd.DataFrame, slopes: pd.DataFrame) -> pd.DataFrame:
    means = _over_subjects(cells, "mean_rt_ms", "target_present", "cut_off")
    lines = slopes.groupby([*CASE, "target_present"])[["slope_ms", "intercept_ms"]].mean()
    means = means.join(lines, on=[*CASE, "target_present"])
    ends = {}
    for (present, cut_off), own in means.groupby(["target_present", "cut_off"]):
        look = _CUT_OFF if cut_off else _PRESENCE[bool(present)]
        _with_errors(ax, own, look, present, line="")
        slope, intercept = own[["slope_ms", "intercept_ms"]].iloc[0]
        if not cut_off and np.isfinite(slope):
            x = own["set_size"].iloc[[0, -1]].to_numpy()
            ax.plot(x, intercept + slope * x, color=INK, linewidth=0.8, linestyle=look.linestyle)
            ends[intercept + slope * x[-1], present] = x[-1], slope
    # The numbers stand above and below the ends of their lines, which may coincide.
    for rank, ((height, _), (last, slope)) in enumerate(sorted(ends.items(), reverse=True)):
        text = f"{slope:z.{int(abs(slope) < 9.95)}f}".replace("-", "−")
        shift = (4, 0) if len(ends) == 1 else (4, -4 if rank else 4)
        ax.annotate(text, (last, height), shift, textcoords="offset points", va="center")
    _set_size_axis(ax, cells["set_size"], room=0.22)
    _y_axis(ax, "Mean correct time (ms)", 0)
    return means


def errors(ax: Axes, cells: pd.DataFrame) -> pd.DataFrame:
    percent = cells.assign(error_percent=100 * cells["error_rate"])
    means = _over_subjects(percent, "error_percent", "target_present")
    for present, own in means.groupby("target_present"):
        look = _PRESENCE[bool(present)]
        _with_errors(ax, own, look, present, look.linestyle)
    _set_size_axis(ax, cells["set_size"], room=0.22)
    _y_axis(ax, "Errors (%)", 0, 5)
    return means


def slope_strips(ax: Axes, slopes: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    kinds = sorted(slopes["target_present"].unique(), reverse=True)
    for place, (condition, look) in enumerate(looks.items()):
        for shift, present in zip(side_by_side(len(kinds), 0.44), kinds, strict=True):
            own = select(slopes, condition=condition, target_present=present)["slope_ms"]
            _points(ax, place + shift + side_by_side(len(own), 0.2), own, look, present)
            ax.hlines(own.mean(), place + shift - 0.18, place + shift + 0.18, INK, lw=1, zorder=4)
    ax.axhline(0, **_GUIDE)
    room_mm = ax.bbox.width * 25.4 / ax.figure.dpi / len(looks)
    labels = [fitted(look.label, room_mm) for look in looks.values()]
    # A word that would be cut is left to the legend, which has the same colours.
    whole = all(a.split() == b.label.split() for a, b in zip(labels, looks.values(), strict=True))
    ax.set_xticks(range(len(looks)), labels if whole else [""] * len(looks))
    ax.set(xlim=(-0.5, len(looks) - 0.5), xlabel="" if whole else "Condition")
    _y_axis(ax, "Slope (ms per item)", 0)
    return slopes[[*CASE, "subject", "target_present", "slope_ms"]]


def slope_pairs(ax: Axes, slopes: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    pairs = slopes.pivot(index=[*CASE, "subject"], columns="target_present", values="slope_ms")
    pairs = pairs.reindex(columns=[1, 0]).set_axis(["present_ms", "absent_ms"], axis=1)
    pairs = pairs.dropna().reset_index()
    for condition, own in pairs.groupby("condition"):
        _points(ax, own["present_ms"], own["absent_ms"], looks[condition])
    ax.update_datalim([(0, 0)])
    _y_axis(ax, "Absent slope (ms per item)")
    ax.autoscale_view()
    right, top = ax.get_xlim()[1], ax.get_ylim()[1]
    ax.set_autoscale_on(False)
    for ratio in (1, 2):
        end = min(right, top / ratio)
        ax.plot([0, end], [0, ratio * end], **_GUIDE)
        ax.text(end, 0.84 * ratio * end, f"{ratio}:1", color="#595959", ha="right", va="top")
    round_ticks(ax.xaxis, 5)
    ax.set_xlabel("Present slope (ms per item)")
    return pairs


def shapes(ax: Axes, slopes: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    """What each line leaves unexplained, on logarithmic axes, since R² crowds near 1."""
    fitted_both = slopes[slopes["n_set_sizes"] > 2].dropna(subset="r_squared")
    shown = fitted_both[[*CASE, "subject", "target_present"]].assign(
        linear_percent=(100 * (1 - fitted_both["r_squared"])).clip(_LEAST_PERCENT),
        log_percent=(100 * (1 - fitted_both["log_r_squared"])).clip(_LEAST_PERCENT),
    )
    for (condition, present), own in shown.groupby(["condition", "target_present"]):
        _points(ax, own["linear_percent"], own["log_percent"], looks[condition], present)
    low = shown[["linear_percent", "log_percent"]].to_numpy().min(initial=1)
    ax.plot([low, 100], [low, 100], **_GUIDE)
    ax.set(xscale="log", yscale="log")
    ax.set(xlabel="Unexplained, linear (%)", ylabel="Unexplained, logarithmic (%)")
    for axis in (ax.xaxis, ax.yaxis):
        log_ticks(axis)
    ax.set_xticks([tick for tick in (0.01, 0.1, 1, 10, 100) if tick >= low])
    return shown


def signal_detection(ax: Axes, rates: pd.DataFrame, measure: str, looks: Looks) -> pd.DataFrame:
    means = _over_subjects(rates, measure)
    for condition, own in means.groupby("condition"):
        _with_errors(ax, own, looks[condition], present=1, line="-")
    if measure == "criterion":
        ax.axhline(0, **_GUIDE)
    _set_size_axis(ax, rates["set_size"])
    _y_axis(ax, "d′" if measure == "d_prime" else "Criterion c", 0)
    return means


def trade(ax: Axes, slopes: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    means = slopes.groupby([*CASE, "subject"])[["mean_rt_ms", "error_rate"]].mean().reset_index()
    for condition, own in means.groupby("condition"):
        _points(ax, own["mean_rt_ms"], 100 * own["error_rate"], looks[condition])
    round_ticks(ax.xaxis, 4)
    ax.set_xlabel("Mean correct time (ms)")
    _y_axis(ax, "Errors (%)", 0)
    return means


def densities(ax: Axes, bins: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    bins = select(bins, set_size=tuple(looks))
    for size, own in bins.groupby("set_size"):
        seconds = (own["from_ms"] + own["to_ms"]) / 2000
        ax.plot(seconds, own["density_per_s"], color=looks[size].color, linewidth=0.9)
    round_ticks(ax.xaxis, 4)
    ax.xaxis.set_major_formatter(plain_number)
    ax.set_xlabel("Response time (s)")
    _y_axis(ax, "Density (1/s)", 0)
    ax.set(xlim=(0, None), ylim=(0, None))
    return bins


def quantiles(ax: Axes, cells: pd.DataFrame) -> pd.DataFrame:
    tables = []
    for each in QUANTILES:
        means = _over_subjects(cells, f"q{each}_ms", "target_present")
        width = 1.3 if each == 50 else 0.6
        ax.plot(means["set_size"], means["mean"] / 1000, ".-", color=INK, linewidth=width, ms=2.5)
        tables.append(means)
    _set_size_axis(ax, cells["set_size"])
    _y_axis(ax, "Response time (s)", 0)
    return pd.concat(tables)
