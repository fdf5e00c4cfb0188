"""Panels of sums and of estimates. Seaborn takes a second to import, so only its users do."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from searchfit.figures import names
from searchfit.figures.axes import include, least_range, log_ticks, round_ticks, set_size_axis
from searchfit.figures.page import Page, in_rows, panel_block, select, with_plain_text
from searchfit.figures.panels import draw_intervals, side_by_side
from searchfit.figures.style import GREY, INK, Look, Looks, category_looks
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
_MOST_RECOVERED = 18
_MEANS = {"linewidth": 1, "markersize": 4, "mec": INK, "mew": 0.5, "zorder": 5}


def sum_panel(
    ax: Axes, sums: pd.DataFrame, series: str, looks: Looks, x: str, ticks: Mapping[Any, str]
) -> pd.DataFrame:
    """Sums over subjects as bars with their intervals, grouped by the values of the column `x`."""
    import seaborn as sns

    sums = select(sums, **{series: tuple(looks), x: tuple(ticks)}).dropna(subset="sum")
    if not sums.empty:
        style = {"width": min(_DODGE, 0.5 * len(looks)), "gap": 0.1, "saturation": 1, "dodge": True}
        hues = _hues(series, looks)
        sns.barplot(sums, x=x, y="sum", order=list(ticks), errorbar=None, ax=ax, **hues, **style)
        # Seaborn draws hue by hue. The intervals are the table's, so none is resampled here.
        bars = sums.iloc[np.lexsort([_ranks(sums[x], ticks), _ranks(sums[series], looks)])]
        places = [cast(Rectangle, bar).get_center()[0] for bar in ax.patches[-len(bars) :]]
        draw_intervals(ax, places, bars["low"], bars["high"], INK)
        tops = np.fmax(bars["sum"].to_numpy(), bars["high"].to_numpy(float)).clip(0)
        for place, top, flagged in zip(places, tops, bars.get("n_flagged", ()), strict=False):
            if flagged:
                ax.annotate("†", (place, top), (0, 2), textcoords="offset points", ha="center")
        ax.axhline(0, color=INK, linewidth=0.6)
    ax.use_sticky_edges = False
    ax.margins(y=0.14 if np.any(sums.get("n_flagged", 0)) else 0.04)
    ax.set_xticks(range(len(ticks)), ticks.values())
    ax.set(xlim=(-0.55, len(ticks) - 0.45), xlabel="")
    round_ticks(ax.yaxis, 8)
    return sums


def _ranks(labels: pd.Series, order: Mapping) -> list[int]:
    return [list(order).index(label) for label in labels]


def _hues(column: str, looks: Looks) -> dict[str, Any]:
    palette = {key: look.color for key, look in looks.items()}
    return {"hue": column, "hue_order": list(looks), "palette": palette, "legend": False}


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
    rows = []
    for model, own in fits.groupby("model", sort=False):
        wanted = [e for e in declared_parameters(str(model)) if name in (e.name, e.family)]
        wanted = [each for each in wanted if each.name in own]
        for each, fit in product(wanted, own.to_dict("records") if wanted else ()):
            scale = "log" if each.scale == "log" else "linear"
            value = each.set_size or np.nan, scale, float(fit[each.name]), _mark(fit, each.name)
            rows.append((*(fit[key] for key in FIT), each.name, *value))
    table = pd.DataFrame(rows, columns=[*FIT, "parameter", "set_size", "scale", "value", "mark"])
    return with_plain_text(table.dropna(subset="value"))


def _mark(fit: Mapping, name: str) -> str:
    # pandas reads an empty note as NaN, and tables of earlier versions lack the last two.
    notes = (fit.get(key) for key in ("at_bound", "undetermined", "facts"))
    at_bound, undetermined, facts = (e.split() if isinstance(e, str) else [] for e in notes)
    return "bound" if name in at_bound else "doubtful" if facts or name in undetermined else ""


def mark_keys(*tables: pd.DataFrame) -> list[Look]:
    """The legend's keys for the marks that these `estimates` have."""
    return [look for mark, look in MARKS.items() if any(mark in set(t["mark"]) for t in tables)]


def estimate_panel(ax: Axes, values: pd.DataFrame, label: str, looks: Looks) -> pd.DataFrame:
    """Every subject's estimate and the mean ± SEM on the parameter's own scale, by condition."""
    import seaborn as sns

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
    # Conditions stand side by side between the two closest set sizes, or in a quarter of the axis.
    scale, x = ax.xaxis.get_transform(), values["set_size"].fillna(0).astype(float)
    places = scale.transform(np.unique(x))
    gap = np.diff(places).min() if len(sizes) > 1 else 1
    step = _DODGE * min(gap, np.ptp(places) / 4 or 1) / len(looks)
    spread = step * (len(looks) - 1)
    for shift, condition in zip(side_by_side(len(looks), spread), looks, strict=True):
        own = (values["condition"] == condition).to_numpy()
        # Even steps spread the points without random numbers.
        jitter = 0.5 * step * (np.arange(own.sum()) * 0.618 % 1 - 0.5)
        moved = scale.inverted().transform(scale.transform(x.to_numpy()[own]) + shift + jitter)
        draw_estimates(ax, moved, values[own], looks[condition], faint=True)
    # A mean of marked estimates alone would look like an ordinary one.
    averaged = values["mark"].eq("").groupby([values["condition"], x]).transform("any")
    sns.pointplot(
        values.assign(x=x, value=values["value"].where(averaged)),
        x="x",
        y="value",
        errorbar="se",
        native_scale=True,
        dodge=spread / gap,
        markers=[look.marker for look in looks.values()],
        err_kws={"color": INK, "linewidth": 0.7, "zorder": 4},
        ax=ax,
        **_hues("condition", looks),
        **_MEANS,
    )
    if len(sizes) < 2:
        ax.set(xticks=sizes, xlim=(x.iloc[0] - 0.55, x.iloc[0] + 0.55))
    ax.set(xlabel=names.VARIABLES["set_size"] if sizes else "", ylabel=label)
    return pd.concat([_mean_estimates(values[averaged]), values.assign(source="subject")])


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


def recovery_page(fits: pd.DataFrame, paired: Callable[[str], pd.DataFrame], height: float) -> Page:
    """A panel for each parameter whose `paired` estimates, with a column `true`, have rows."""
    declared = [each for model in fits["model"].unique() for each in declared_parameters(model)]
    labels = {names.shown_as(each): each.label for each in declared}
    pairs = {name: own for name in labels if len(own := paired(name))}
    blocks = [panel_block(labels[name], _recovery, pairs=own) for name, own in pairs.items()]
    rows = in_rows(blocks[:_MOST_RECOVERED], 2 if len(blocks) == 4 else 3)
    return Page(rows, task_keys(fits) + mark_keys(*pairs.values()), height, least_span=3)


def task_keys(table: pd.DataFrame) -> list[Look]:
    return [look for task, look in TASK_LOOKS.items() if task in set(table["task"])]


def _recovery(ax: Axes, pairs: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([pairs["true"], pairs["value"]])
    identity_axes(ax, both, logarithmic=pairs["scale"].iloc[0] == "log")
    for task, own in pairs.groupby("task"):
        draw_estimates(ax, own["true"], own, TASK_LOOKS[task], faint=len(pairs) > 300)
    ax.set(xlabel="True value", ylabel="Estimate")
    return pairs
