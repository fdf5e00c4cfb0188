"""Figures of curves: accuracy under the best model, errors of position, and power."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from searchfit.figures import names
from searchfit.figures.axes import include, log_ticks, round_ticks, set_size_axis
from searchfit.figures.page import Block, Page, Tables
from searchfit.figures.panels import (
    DATA,
    DATA_AND_MODEL,
    curve_panel,
    draw_intervals,
    draw_points,
    draw_prediction,
    group_means,
    select,
)
from searchfit.figures.style import GREY, Look, Looks, ordered_looks
from searchfit.inference.planning import POWER
from searchfit.inference.positions import BLIND, SWAPPING
from searchfit.inference.writeup.words import CRITERIA, family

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
    rows = []
    for task in [task for task in family(tables) if task != "joint"]:
        means, own = group_means(select(data, task=task)), select(predicted, fit_task=task)
        draw = partial(
            curve_panel, data=means, measures=("accuracy",), looks=looks, set_sizes=sizes
        )
        facets = [
            (str(model), partial(draw, model=group_means(fitted), by="min_td"))
            for model, fitted in own.groupby("model", sort=False)
        ]
        rows.append([Block(names.TASKS[task], facets)])
    return Page(rows, [*DATA_AND_MODEL, *looks.values()], panel_height=40)


def _per_subject(curves: pd.DataFrame) -> pd.DataFrame:
    """A subject's conditions are not independent, so they count once towards a SEM."""
    values = ["bin_low", "bin_high", "value"]
    curves = select(curves, measure="accuracy").drop(columns=["condition", "n_trials"])
    keys = [name for name in curves if name not in values]
    means = curves.groupby(keys, sort=False, dropna=False, as_index=False)[values].mean()
    return means.assign(experiment="", condition="")


def positions(tables: Tables) -> Page:
    experiments = list(tables["position_errors"]["experiment"].unique())[: names.MOST_COLUMNS]

    def block(title: str, name: str, panel: partial) -> list[Block]:
        facets = [
            (label, partial(panel, rows=select(tables[name], experiment=experiment)))
            for experiment, label in names.experiments(experiments).items()
        ]
        return [Block(title, facets)]

    rows = [
        block("Errors at the largest set size", "position_errors", partial(_errors)),
        block("Precision with and without swaps", "position_precisions", partial(_precisions)),
    ]
    return Page(rows, [DATA, *_SOURCES.values(), _TREND], panel_height=34)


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
    ax.set_ylabel(names.parameter("J"))
    return means


def power(tables: Tables) -> Page:
    table = tables["power"]
    looks = ordered_looks(list(table["n_trials"].unique()), "{} trials per subject")
    rows = []
    for task in family(tables):
        own = select(table, task=task)
        facets = [
            (
                f"{CRITERIA[str(criterion)]}, if {model}",
                partial(_power, rows=rows, looks=looks),
            )
            for (criterion, model), rows in own.groupby(["criterion", "true_model"], sort=False)
        ]
        rows.append([Block(names.TASKS[task], facets)])
    return Page(rows, list(looks.values()), panel_height=28)


def _power(ax: Axes, rows: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    ax.axhline(POWER, color=GREY, linewidth=0.6)
    for count, look in looks.items():
        own = select(rows, n_trials=count)
        ax.plot(own["n_subjects"], own["power"], marker=look.marker, color=look.color, ms=2, lw=0.8)
    ax.set_xscale("log")
    ax.set_xticks([1, 4, 16, 64], ["1", "4", "16", "64"])
    ax.xaxis.set_minor_locator(NullLocator())
    include(ax, 0, 1)
    ax.set(xlabel="Subjects", ylabel="Power")
    return rows
