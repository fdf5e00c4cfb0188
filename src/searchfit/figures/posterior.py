"""Forest, trace and predictive plots of a hierarchical fit, made from its tables alone."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from searchfit.errors import InputError, unknown_name
from searchfit.figures import names as words
from searchfit.figures.axes import include, log_ticks, round_ticks, set_size_axis
from searchfit.figures.layout import compose
from searchfit.figures.page import Block, Page, in_rows, panel_block, select
from searchfit.figures.panels import side_by_side
from searchfit.figures.style import (
    BAND_ALPHA,
    GREY,
    INK,
    MARKER_PT,
    Look,
    Looks,
    category_looks,
    house_style,
)
from searchfit.figures.text import fitted

if TYPE_CHECKING:
    from searchfit.posterior.result import Posterior

UNCONVERGED = "NOT CONVERGED: these estimates must not be reported."
MOST_PANELS = 80

_POPULATION = Look("Population (95%)", "#0072b2", marker="D")
_SUBJECT = Look("Subjects (95%)")
_MOST_NAMED_SUBJECTS = 18
# Positive values that span more than this factor get a logarithmic axis.
_WIDE = 4
_ACCURACY = ["n_trials", "observed", "mean", "lower", "upper", "converged", "simulated"]


def plot_forest(posterior: "Posterior", names: Iterable[str] | None = None) -> Figure:
    """Plot the population's and each subject's 95% interval, in a panel per parameter or effect.

    Args:
        posterior: A result of `searchfit.sample`.
        names: Some names in its `summary`. By default, all but the spreads.

    Returns:
        The figure.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> posterior = sf.sample(trials, "optimal", chains=2, max_draws=20, cores=1)
        >>> len(sf.plot_forest(posterior).axes)
        2
    """
    summary = _checked(posterior).summary
    if names is None:
        names = [name for name in summary["name"] if not name.startswith("sd(")]
    return _figure(forest_page(_named(summary, names), posterior.subjects), posterior)


def plot_trace(posterior: "Posterior", names: Iterable[str] | None = None) -> Figure:
    """Plot each chain's draws in order. Chains that have converged overlap, and do not drift.

    Args:
        posterior: A result of `searchfit.sample`.
        names: Some names in its `summary`. By default, all.

    Returns:
        The figure.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> posterior = sf.sample(trials, "optimal", chains=2, max_draws=20, cores=1)
        >>> len(sf.plot_trace(posterior, ["sd(tau)"]).axes[0].lines)
        2
    """
    traces = _checked(posterior).traces()
    return _figure(trace_page(traces if names is None else _named(traces, names)), posterior)


def plot_predictive(posterior: "Posterior") -> Figure:
    """Plot mean accuracy by set size, against the 95% range of what the posterior predicts.

    Args:
        posterior: A result of `searchfit.sample`.

    Returns:
        The figure, with a panel for each condition and level of the formulas' categories.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> posterior = sf.sample(trials, "optimal", chains=2, max_draws=20, cores=1)
        >>> sf.plot_predictive(posterior).axes[0].get_ylabel()
        'Proportion correct'
    """
    return _figure(predictive_page(_checked(posterior).predictive()), posterior)


def forest_page(summary: pd.DataFrame, subjects: pd.DataFrame) -> Page:
    """From `Posterior.summary` and `Posterior.subjects`."""
    blocks = [
        panel_block(name, _forest_panel, rows=select(summary, name=name), subjects=subjects)
        for name in summary["name"]
    ]
    return _page(blocks, summary, [_POPULATION, _SUBJECT], per_row=3, height=54)


def trace_page(traces: pd.DataFrame) -> Page:
    """From `Posterior.traces()`."""
    looks = category_looks({at: f"Chain {at + 1}" for at in traces["chain"].unique()}, "line")
    by_name = traces.groupby("name", sort=False)
    blocks = [panel_block(str(name), _trace_panel, draws=own, looks=looks) for name, own in by_name]
    return _page(blocks, traces, list(looks.values()), per_row=3, height=24)


def predictive_page(predictive: pd.DataFrame) -> Page:
    """From `Posterior.predictive()`."""
    presence = predictive["target_present"].map({0: ", target absent", 1: ", target present"})
    presence = presence.where(predictive["task"] == "detection", "")
    table = predictive.assign(series=predictive["task"].str.capitalize() + presence)
    looks = category_looks({name: name for name in table["series"].unique()})
    apart = predictive.columns.drop(["task", "set_size", "target_present"]).difference(_ACCURACY)
    titles = [
        ", ".join(_level(name, value) for name, value in row.items() if value != "")
        for row in table[apart].to_dict("records")
    ]
    sizes = sorted(table["set_size"].unique())
    blocks = [
        panel_block(str(title), _predictive_panel, cells=own, looks=looks, sizes=sizes)
        for title, own in table.groupby(np.array(titles), sort=False)
    ]
    keys = [*looks.values(), Look("Predicted (95%)", GREY, key="band")]
    return _page(blocks, predictive, keys, per_row=2 if len(blocks) in (1, 2, 4) else 3, height=48)


def _level(column: object, value: object) -> str:
    return str(value) if column == "condition" else f"{column} = {value}"


def _page(
    blocks: list[Block], table: pd.DataFrame, keys: list[Look], per_row: int, height: float
) -> Page:
    if len(blocks) > MOST_PANELS:
        raise InputError(f"The plot would have {len(blocks)} panels; the limit is {MOST_PANELS}.")
    note = "" if table["converged"].all() else UNCONVERGED
    return Page(in_rows(blocks, per_row), keys, panel_height=height, least_span=per_row, note=note)


def _forest_panel(ax: Axes, rows: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    name, mean, lower, upper = rows[["name", "mean", "lower", "upper"]].iloc[0]
    subjects = select(subjects, name=name)
    count = len(subjects)
    places, top = np.arange(count) + 1.0, -max(0.5, count / 16)
    if count:
        ax.axvspan(lower, upper, color=_POPULATION.color, alpha=BAND_ALPHA / 2, linewidth=0)
    ax.hlines(top, lower, upper, color=_POPULATION.color, linewidth=1.4)
    ax.plot(mean, top, _POPULATION.marker, color=_POPULATION.color, ms=MARKER_PT)
    shrink = min(1.0, 24 / max(count, 1))
    ax.hlines(places, subjects["lower"], subjects["upper"], color=INK, linewidth=0.7 * shrink)
    ax.plot(subjects["median"], places, "o", color=INK, ms=MARKER_PT * 0.7 * shrink, mew=0)

    labels = subjects["subject"]
    if subjects["experiment"].nunique() > 1:
        labels = subjects["experiment"] + "/" + labels
    ticks = {top: "All"}
    if count <= _MOST_NAMED_SUBJECTS:
        ticks |= {at: _short(label) for at, label in zip(places, labels, strict=True)}
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set_ylim(count - top if count else top + 1, 2 * top - 0.5)

    values = pd.concat([rows, subjects], ignore_index=True)
    if ":" in name and not name.startswith("sd("):
        ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    _scale(ax, "x", name, values[["lower", "upper"]].to_numpy())
    return values


def _short(label: str) -> str:
    """Its end, where subjects' names differ."""
    return fitted(label if len(label) <= 8 else f"…{label[-7:]}", room_mm=30)


def _trace_panel(ax: Axes, draws: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    for chain, own in draws.groupby("chain"):
        ax.plot(own["draw"], own["value"], color=looks[chain].color, linewidth=0.25, alpha=0.8)
    ax.set(xlabel="Draw", xlim=(0, draws["draw"].max() + 1))
    round_ticks(ax.xaxis, 4)
    _scale(ax, "y", draws["name"].iloc[0], draws["value"].to_numpy())
    return draws


def _scale(ax: Axes, axis: str, name: str, values: np.ndarray) -> None:
    is_natural = ":" not in name and not name.startswith("sd(")
    if is_natural and 0 < _WIDE * values.min() < values.max():
        ax.set(**{f"{axis}scale": "log"})
        log_ticks(getattr(ax, f"{axis}axis"))
    else:
        round_ticks(getattr(ax, f"{axis}axis"), 4)


def _predictive_panel(ax: Axes, cells: pd.DataFrame, looks: Looks, sizes: list) -> pd.DataFrame:
    shifts = dict(zip(looks, side_by_side(len(looks), 0.05), strict=True))
    for series, own in cells.groupby("series", sort=False):
        look, x = looks[series], own["set_size"] * (1 + shifts[series])
        ax.vlines(x, own["lower"], own["upper"], color=look.color, alpha=1.6 * BAND_ALPHA, lw=5)
        ax.plot(x, own["mean"], color=look.color, linewidth=0.6)
        ax.plot(x, own["observed"], look.marker, color=look.color, mec=INK, mew=0.4, ms=MARKER_PT)
    set_size_axis(ax, sizes)
    include(ax, 0.5, 1)
    ax.set_ylabel(words.MEASURES["accuracy"])
    return cells


def _checked(posterior: "Posterior") -> "Posterior":
    if not hasattr(posterior, "hierarchy"):
        raise InputError("Give a result of searchfit.sample.")
    return posterior


def _named(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    wanted, known = (names,) if isinstance(names, str) else tuple(names), table["name"].unique()
    for name in wanted or ("",):
        if name not in known:
            raise unknown_name("row of the summary named", str(name), list(known))
    return select(table, name=wanted)


def _figure(page: Page, posterior: "Posterior") -> Figure:
    from matplotlib import pyplot  # It looks for a display, which the workflow does not need.

    with house_style():
        figure = pyplot.figure()
        compose(figure, page, posterior.simulated)
    return figure
