"""Panels of sums and of estimates. Each returns the values that it plotted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import Transform

from searchfit.figures import names
from searchfit.figures.axes import include, least_range, log_ticks, round_ticks, set_size_axis
from searchfit.figures.page import select, with_plain_text
from searchfit.figures.panels import draw_intervals, side_by_side
from searchfit.figures.style import GREY, INK, Look, Looks, category_looks
from searchfit.geometry import Floats
from searchfit.stats.estimated import declared_parameters
from searchfit.stats.keys import CASE, FIT
from searchfit.stats.limits import STATISTICS

CRITERIA = {"aic": "AIC", "bic": "BIC"}
TASK_LOOKS = category_looks(names.TASKS)
MARKS = {
    "bound": Look("Estimate on a bound", marker="x"),
    "doubtful": Look("Undetermined, or from flagged trials", key="hollow"),
}
_DODGE = 0.8  # The share of a category's width over which its series are spread.
_MEANS = {"linewidth": 1, "markersize": 4, "mec": INK, "mew": 0.5, "zorder": 5}


def sum_panel(
    ax: Axes, sums: pd.DataFrame, series: str, looks: Looks, x: str, ticks: Mapping[Any, str]
) -> pd.DataFrame:
    """Sums over subjects as bars with their intervals, grouped by the values of the column `x`."""
    sums = select(sums, **{series: tuple(looks), x: tuple(ticks)}).dropna(subset="sum")
    width = min(_DODGE / max(len(looks), 1), 0.5)
    shifts = side_by_side(len(looks), width * (len(looks) - 1))
    for shift, (key, look) in zip(shifts, looks.items(), strict=True):
        bars = select(sums, **{series: key})
        places = shift + np.array([list(ticks).index(group) for group in bars[x]])
        ax.bar(places, bars["sum"].to_numpy(), 0.9 * width, color=look.color, linewidth=0)
        draw_intervals(ax, places, bars["low"], bars["high"], INK)
        tops = np.fmax(bars["sum"].to_numpy(), bars["high"].to_numpy(float)).clip(0)
        for place, top, flagged in zip(places, tops, bars.get("n_flagged", ()), strict=False):
            if flagged:
                ax.annotate("†", (place, top), (0, 2), textcoords="offset points", ha="center")
    if not sums.empty:
        ax.axhline(0, color=INK, linewidth=0.6)
    ax.use_sticky_edges = False
    ax.margins(y=0.14 if np.any(sums.get("n_flagged", 0)) else 0.04)
    ax.set_xticks(range(len(ticks)), ticks.values())
    ax.set(xlim=(-0.55, len(ticks) - 0.45), xlabel="")
    round_ticks(ax.yaxis, 8)
    return sums


def factor_looks(sums: pd.DataFrame) -> Looks:
    """Those of the statistics in the table. A choice of two has only the first."""
    looks = category_looks({name: names.VARIABLES[name] for name in STATISTICS}, "fill")
    return {name: look for name, look in looks.items() if name in set(sums["factor"])}


def criteria_panel(ax: Axes, sums: pd.DataFrame, series: str, looks: Looks) -> pd.DataFrame:
    """A group of bars for AIC and one for BIC."""
    sums = sum_panel(ax, sums, series, looks, "criterion", CRITERIA)
    ax.set_ylabel("Summed ΔAIC or ΔBIC")
    return sums


def estimates(fits: pd.DataFrame, name: str) -> pd.DataFrame:
    """A row per estimate of one parameter, or of every member of a family such as `J`.

    `mark` is one of `MARKS`, or "" for an ordinary estimate.
    """
    tables = [
        own[FIT].assign(
            parameter=parameter.name,
            set_size=parameter.set_size or np.nan,
            scale="log" if parameter.scale == "log" else "linear",
            value=own[parameter.name].astype(float),
            mark=_marks(own, parameter.name),
        )
        for model, own in fits.groupby("model", sort=False)
        for parameter in declared_parameters(str(model))
        if name in (parameter.name, parameter.family) and parameter.name in own
    ]
    if not tables:
        return pd.DataFrame(columns=[*FIT, "parameter", "set_size", "scale", "value", "mark"])
    return with_plain_text(pd.concat(tables, ignore_index=True).dropna(subset="value"))


def _marks(fits: pd.DataFrame, name: str) -> list[str]:
    notes = fits.reindex(columns=["at_bound", "undetermined", "facts"]).astype(object).fillna("")
    marks = []
    for at_bound, undetermined, facts in notes.to_numpy():
        doubtful = "doubtful" if facts or name in undetermined.split() else ""
        marks.append("bound" if name in at_bound.split() else doubtful)
    return marks


def mark_keys(*tables: pd.DataFrame) -> list[Look]:
    """The legend's keys for the marks that these `estimates` have."""
    return [look for mark, look in MARKS.items() if any(mark in set(t["mark"]) for t in tables)]


def estimate_panel(ax: Axes, values: pd.DataFrame, label: str, looks: Looks) -> pd.DataFrame:
    """Every subject's estimate and the mean ± SEM on the parameter's own scale, by condition."""
    if values.empty:
        ax.set(xticks=[], ylabel=label)
        return values
    logarithmic = values["scale"].iloc[0] == "log"
    if logarithmic:
        ax.set_yscale("log")
        log_ticks(ax.yaxis)
    else:
        round_ticks(ax.yaxis)
    include(ax, *least_range(values["value"], logarithmic))
    sizes = sorted(set(values["set_size"].dropna().astype(int)))
    if sizes:
        set_size_axis(ax, sizes)
    if len(sizes) < 2:
        middle = sizes[0] if sizes else 0
        ax.set(xticks=sizes, xlim=(middle - 0.55, middle + 0.55))
    ax.set_ylabel(label)
    # A mean of marked estimates alone would look like an ordinary one.
    groups = [values["condition"], values["set_size"].fillna(0)]
    means = _mean_estimates(values[values["mark"].eq("").groupby(groups).transform("any")])
    # Conditions stand side by side, in the room between the two closest set sizes.
    scale = ax.xaxis.get_transform()
    places = scale.transform(np.array(sizes, dtype=float))
    room = min(np.diff(places).min(), np.ptp(places) / 4) if len(sizes) > 1 else 1
    step = _DODGE * room / len(looks)
    for shift, (condition, look) in zip(
        side_by_side(len(looks), step * (len(looks) - 1)), looks.items(), strict=True
    ):
        own, mean = select(values, condition=condition), select(means, condition=condition)
        # Even steps spread the points without random numbers.
        jitter = 0.5 * step * (np.arange(len(own)) * 0.618 % 1 - 0.5)
        draw_estimates(ax, _shifted(scale, own, shift + jitter), own, look, faint=True)
        if len(mean):
            x = _shifted(scale, mean, shift)
            draw_intervals(ax, x, mean["low"], mean["high"], INK, zorder=4)
            ax.plot(x, mean["value"], color=look.color, marker=look.marker, **_MEANS)
    return pd.concat([means, values.assign(source="subject")])


def _shifted(scale: Transform, rows: pd.DataFrame, by: Any) -> Floats:
    """The rows' set sizes, moved along an axis that may be logarithmic."""
    places = scale.transform(rows["set_size"].fillna(0).to_numpy(float))
    return scale.inverted().transform(places + by)


def _mean_estimates(values: pd.DataFrame) -> pd.DataFrame:
    logarithmic = (values["scale"] == "log").any()
    there, back = (np.log, np.exp) if logarithmic else (np.positive, np.positive)
    keys = [*CASE, "model", "parameter", "set_size", "scale"]
    grouped = values.assign(value=there(values["value"])).groupby(keys, dropna=False)["value"]
    mean, sem = grouped.mean(), grouped.sem()
    columns = {"value": back(mean), "low": back(mean - sem), "high": back(mean + sem)}
    return pd.DataFrame({**columns, "n_subjects": grouped.count(), "source": "mean"}).reset_index()


def draw_estimates(ax: Axes, x: Any, values: pd.DataFrame, look: Look, faint: bool = False) -> None:
    """Markers for ordinary estimates, hollow if doubtful, and crosses for those on a bound."""
    size, alpha = (2.2, 0.5) if faint else (2.8, 0.75)
    styles: dict[str, dict[str, Any]] = {
        "": {"marker": look.marker, "ms": size, "mew": 0, "alpha": alpha},
        "doubtful": {"marker": look.marker, "ms": 3, "mew": 0.6, "mfc": "none"},
        "bound": {"marker": "x", "ms": 3.2, "mew": 0.7, "zorder": 6},
    }
    if faint:
        # Beside a mean of the same colour, a coloured cross could vanish.
        styles["bound"]["mec"] = INK
    x, y, marks = np.asarray(x), values["value"].to_numpy(), values["mark"].to_numpy()
    for mark, style in styles.items():
        if (own := marks == mark).any():
            ax.plot(x[own], y[own], color=look.color, linestyle="", **style)


def identity_axes(ax: Axes, values: pd.Series, logarithmic: bool) -> None:
    """The same range on both axes, and the diagonal on which the two quantities agree."""
    if logarithmic:
        ax.set(xscale="log", yscale="log")
    low, high = least_range(values, logarithmic)
    ends = [min(low, values.min()), max(high, values.max())]
    ax.plot(ends, ends, color=GREY, linewidth=0.6, zorder=0)
    ax.margins(0.05)
    for axis in (ax.xaxis, ax.yaxis):
        if logarithmic:
            log_ticks(axis)
        else:
            round_ticks(axis, 5)
    # A label in the margin would run into the next panel's, or off the page.
    ax.set_xticks([tick for tick in ax.get_xticks() if ends[0] <= tick <= ends[1]])


def recovery_panel(ax: Axes, pairs: pd.DataFrame) -> pd.DataFrame:
    """One parameter's `estimates` against a further column of `true` values, by task."""
    both = pd.concat([pairs["true"], pairs["value"]])
    identity_axes(ax, both, logarithmic=pairs["scale"].iloc[0] == "log")
    for task, own in pairs.groupby("task"):
        draw_estimates(ax, own["true"], own, TASK_LOOKS[task], faint=len(pairs) > 300)
    ax.set(xlabel="True value", ylabel="Estimate")
    return pairs
