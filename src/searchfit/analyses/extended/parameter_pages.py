"""Figures of the parameters: their intervals, and their recovery."""

import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures import names
from searchfit.figures.axes import log_ticks, round_ticks
from searchfit.figures.page import Page, Tables, in_rows, panel_block, select
from searchfit.figures.panels import draw_intervals
from searchfit.figures.statistical import (
    TASK_LOOKS,
    draw_estimates,
    estimates,
    mark_keys,
    recovery_page,
    task_keys,
)
from searchfit.stats.estimated import declared_parameters
from searchfit.stats.keys import FIT


def intervals(tables: Tables) -> Page:
    """The first model that has intervals in each task."""
    table = tables["intervals"]
    table = table[table["model"] == table.groupby("task")["model"].transform("first")]
    declared = {p.name: p for model in table["model"].unique() for p in declared_parameters(model)}
    fitted = [each for each in declared.values() if each.name in set(table["parameter"])]
    sizes = names.spread(sorted({each.set_size for each in fitted if each.set_size}))
    blocks, drawn = [], []
    for each in fitted:
        if each.set_size in (None, *sizes):
            marks = estimates(tables["fits"], each.name)[[*FIT, "parameter", "mark"]]
            drawn.append(rows := table.merge(marks))
            title = f"{each.label}, N = {each.set_size}" if each.set_size else each.label
            blocks.append(panel_block(title, _ranked, rows=rows, logarithmic=each.scale == "log"))
    return Page(in_rows(blocks, 3), task_keys(table) + mark_keys(*drawn), panel_height=32)


def _ranked(ax: Axes, rows: pd.DataFrame, logarithmic: bool) -> pd.DataFrame:
    if logarithmic:
        ax.set_yscale("log")
    (log_ticks if logarithmic else round_ticks)(ax.yaxis)
    rows = pd.concat(select(rows, task=task).sort_values("estimate") for task in TASK_LOOKS)
    rows = rows.assign(place=range(len(rows)))
    for task, own in rows.groupby("task"):
        look = TASK_LOOKS[task]
        draw_intervals(ax, own["place"], own["low"], own["high"], look.color)
        draw_estimates(ax, own["place"], own.assign(value=own["estimate"]), look)
    ax.set(xticks=[], xlim=(-1, len(rows)), xlabel="Fits, ordered by estimate", ylabel="Estimate")
    return rows


def recovery(tables: Tables) -> Page:
    fits = tables["recovery_fits"]
    true = fits.filter(regex="^true_").rename(columns=lambda name: name.removeprefix("true_"))
    truths = fits.assign(**true)

    def paired(name: str) -> pd.DataFrame:
        pairs = estimates(fits, name).assign(true=estimates(truths, name)["value"])
        # That table leaves out what was fixed.
        return pairs.merge(tables["recovery"][["model", "task", "parameter"]])

    return recovery_page(fits, paired, height=36)
