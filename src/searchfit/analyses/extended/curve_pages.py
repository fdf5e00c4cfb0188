"""Figures of curves: accuracy under the best model, errors of position, and power."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from searchfit.analyses.extended.results import CRITERIA, family
from searchfit.figures import names
from searchfit.figures.axes import include, log_ticks, round_ticks, set_size_axis
from searchfit.figures.page import Block, Page, Tables, facets, in_rows, select
from searchfit.figures.panels import (
    DATA,
    DATA_AND_MODEL,
    beside,
    curve_panel,
    draw_intervals,
    draw_points,
    draw_prediction,
)
from searchfit.figures.style import GREY, Look, Looks, ordered_looks
from searchfit.stats.limits import BLIND, POWER, SWAPPING

_SOURCES = {
    BLIND: Look("Without swaps", "#0072b2", "s", dashed=True, key="line"),
    SWAPPING: Look("With swaps", "#e69f00", "^", key="line"),
}
_TREND = Look("Smaller set sizes and their trend", GREY, "D")
_SHIFTS = (1, 0.98, 1.02)


def curves(tables: Tables) -> Page:
    """The baseline beside the best model, with all subjects and conditions together."""
    data, predicted = (_per_subject(tables[name]) for name in ("curves", "model_curves"))
    sizes = sorted(data["set_size"].unique())
    looks = ordered_looks(names.drawn_set_sizes(sizes))
    draw = partial(curve_panel, by="min_td", measures=("accuracy",), looks=looks, set_sizes=sizes)
    rows = []
    for task in [task for task in family(tables) if task != "joint"]:
        panels = [
            (str(model), partial(draw, means=beside(select(data, task=task), fitted)))
            for model, fitted in select(predicted, fit_task=task).groupby("model", sort=False)
        ]
        rows.append([Block(names.TASKS[task], panels)])
    return Page(rows, [*DATA_AND_MODEL, *looks.values()], panel_height=40)


def _per_subject(curves: pd.DataFrame) -> pd.DataFrame:
    """A subject's conditions are not independent, so they count once towards a SEM."""
    values = list(curves.columns.intersection(["bin_low", "bin_high", "value", "chance"]))
    curves = select(curves, measure="accuracy").drop(columns=["condition", "n_trials"])
    keys = [name for name in curves if name not in values]
    means = curves.groupby(keys, sort=False, dropna=False, as_index=False)[values].mean()
    return means.assign(experiment="", condition="")


def positions(tables: Tables) -> Page:
    errors, precisions = tables["position_errors"], tables["position_precisions"]
    titles = names.experiments(list(errors["experiment"].unique())[: names.MOST_COLUMNS])
    blocks = [
        Block("Errors at the largest set size", facets(_errors, errors, "experiment", titles)),
        Block("Precision", facets(_precisions, precisions, "experiment", titles)),
    ]
    return Page(in_rows(blocks, 1), [DATA, *_SOURCES.values(), _TREND], panel_height=34)


def _means(rows: pd.DataFrame, x: str, values: pd.Series) -> pd.DataFrame:
    keys = [rows["experiment"], rows["source"], rows[x].rename("x"), rows["subject"]]
    grouped = values.groupby(keys).mean().groupby(["experiment", "source", "x"])
    return grouped.agg(["mean", "sem"]).reset_index()


def _errors(ax: Axes, rows: pd.DataFrame) -> pd.DataFrame:
    means = _means(rows, "items_past", rows["count"])
    for source, look in _SOURCES.items():
        for _, side in select(means, source=source).groupby(means["x"] > 0):
            draw_prediction(ax, side, look, band=False)
    draw_points(ax, select(means, source="data"), DATA)
    include(ax, 0)
    round_ticks(ax.yaxis)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    ax.set(xlabel="Items from the target to the response, round the ring", ylabel="Errors")
    return means


def _precisions(ax: Axes, rows: pd.DataFrame) -> pd.DataFrame:
    logs = _means(rows, "set_size", rows["J"].apply(np.log))
    means = logs[["experiment", "source", "x"]].assign(
        J=np.exp(logs["mean"]),
        low=np.exp(logs["mean"] - logs["sem"]),
        high=np.exp(logs["mean"] + logs["sem"]),
    )
    ax.set_yscale("log")
    log_ticks(ax.yaxis)
    set_size_axis(ax, [int(size) for size in means["x"].unique()])
    for (source, look), shift in zip({"trend": _TREND, **_SOURCES}.items(), _SHIFTS, strict=True):
        own = select(means, source=source)
        draw_intervals(ax, own["x"] * shift, own["low"], own["high"], look.color)
        ax.plot(own["x"] * shift, own["J"], marker=look.marker, color=look.color, ms=3.5, lw=0.8)
    ax.set_ylabel("Mean precision")
    return means


def power(tables: Tables) -> Page:
    table = tables["power"]
    looks = ordered_looks(list(table["n_trials"].unique()), "{} trials per subject")
    rows = []
    for task in family(tables):
        cases = select(table, task=task).groupby(["criterion", "true_model"], sort=False)
        panels = [
            (f"{CRITERIA[str(criterion)]}, if {model}", partial(_power, rows=own, looks=looks))
            for (criterion, model), own in cases
        ]
        rows.append([Block(names.TASKS[task], panels)])
    return Page(rows, list(looks.values()), panel_height=28)


def _power(ax: Axes, rows: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    ax.axhline(POWER, color=GREY, linewidth=0.6)
    for count, look in looks.items():
        own = select(rows, n_trials=count)
        ax.plot(own["n_subjects"], own["power"], marker=look.marker, color=look.color, ms=2, lw=0.8)
        x, low, high = own["n_subjects"], own["power_low"], own["power_high"]
        ax.fill_between(x, low, high, color=look.color, alpha=0.12, linewidth=0)
    ax.set_xscale("log")
    ax.set_xticks([1, 4, 16, 64], ["1", "4", "16", "64"])
    ax.xaxis.set_minor_locator(NullLocator())
    include(ax, 0, 1)
    ax.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
    ax.set(xlabel="Subjects", ylabel="Power")
    return rows
