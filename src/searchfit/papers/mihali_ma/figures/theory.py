"""Figures that follow from the design and the observer alone, apart from any responses."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures import names
from searchfit.figures.axes import include, round_ticks, statistic_axis
from searchfit.figures.page import Block, Page, Tables, panel_block, select
from searchfit.figures.style import INK, MARKER_PT, Look, Looks, ordered_looks
from searchfit.stats.limits import STATISTICS

_POSITIVE = Look("Item 1 (A), “present” (B)", "#f3d58c", key="fill")
_NEGATIVE = Look("Item 2 (A), “absent” (B)", "#2f6690", key="fill")
_DISTRIBUTIONS = {"uniform": "Uniform orientations", "von_mises": "Von Mises orientations"}


def decision_regions(tables: Tables) -> Page:
    rows = []
    for task in ("localization", "detection"):
        own = select(tables["decision_regions"], task=task)
        facets = [
            (f"log J₁ = {first}, log J₂ = {second}", partial(_regions, grid=grid))
            for (first, second), grid in own.groupby(["log_J1", "log_J2"], sort=False)
        ]
        rows.append([Block(names.TASKS[task], facets)])
    return Page(rows, [_POSITIVE, _NEGATIVE], panel_height=48.5)


def _regions(ax: Axes, grid: pd.DataFrame) -> pd.DataFrame:
    surface = grid.pivot(index="x2_deg", columns="x1_deg", values="decision_variable")
    ax.set_facecolor(_NEGATIVE.color)
    levels = [0, surface.max(axis=None)]
    x, y = surface.columns, surface.index
    ax.contourf(x, y, surface, levels, colors=_POSITIVE.color, antialiased=True)
    ax.set(xticks=range(-60, 61, 30), xlabel="Measurement of item 1 − target (°)")
    ax.set(yticks=range(-90, 91, 30), ylabel="Measurement of item 2 − target (°)")
    return grid


def distributions(tables: Tables) -> Page:
    table = tables["statistic_distributions"]
    looks = ordered_looks(list(table["set_size"].unique()), key="line")
    rows = []
    for distribution, title in _DISTRIBUTIONS.items():
        row: list[Block] = []
        for name in STATISTICS:
            own = select(table, distribution=distribution, statistic=name)
            draw = partial(_densities, table=own, name=name, looks=looks)
            row.append(Block("" if row else title, [("", draw)], lettered=not row))
        rows.append(row)
    return Page(rows, [*looks.values()], panel_height=36)


def _densities(ax: Axes, table: pd.DataFrame, name: str, looks: Looks) -> pd.DataFrame:
    for size, own in table.groupby("set_size"):
        centres = (own["bin_low"] + own["bin_high"]) / 2
        ax.plot(centres, own["density"], color=looks[size].color, linewidth=1)
    statistic_axis(ax, name)
    include(ax, 0)
    round_ticks(ax.yaxis, 5)
    ax.set_ylabel("Density" if name == "distractor_variance" else "Density (per °)")
    return table


def quantiles(tables: Tables) -> Page:
    table = tables["min_td_distribution"]
    looks = ordered_looks(list(table["n_distractors"].unique()), "{} distractors")
    looks[1] = Look("1 distractor", looks[1].color)
    return Page(
        [[panel_block("", _cumulative, table=table, looks=looks)]],
        [*looks.values()],
        panel_height=44,
    )


def _cumulative(ax: Axes, table: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    for count, own in table.groupby("n_distractors"):
        look, edges = looks[count], own["is_edge"].astype(bool).tolist()
        style: dict = {"color": look.color, "marker": look.marker, "markevery": edges}
        ax.plot(own["min_td_deg"], own["cumulative"], linewidth=1, markersize=MARKER_PT, **style)
    levels = np.unique(select(table, is_edge=1)["cumulative"].round(6))
    bins = len(levels) - 1
    ax.set_yticks(levels, ["0", *(f"{step}/{bins}" for step in range(1, bins)), "1"])
    ax.grid(axis="y", color="#dddddd", linewidth=0.5)
    statistic_axis(ax, "min_td")
    ax.set_xticks(range(0, 91, 15), map(str, range(0, 91, 15)))
    ax.set(xlim=(-1, 91), ylabel="Cumulative probability", axisbelow=True)
    return table


def search_surface(tables: Tables) -> Page:
    blocks = []
    for measure in ("error_rate", "hit_rate", "false_alarm_rate"):
        cells = select(tables["search_surface"], measure=measure)
        blocks.append(panel_block(f"{names.MEASURES[measure]} (%)", _surface, cells=cells))
    return Page([blocks], panel_height=41)


def _surface(ax: Axes, cells: pd.DataFrame) -> pd.DataFrame:
    rates = cells.pivot(index="variance_low", columns="td_mean_low", values="value")
    x = [*rates.columns, cells["td_mean_high"].max()]
    y = [*rates.index, cells["variance_high"].max()]
    ax.pcolormesh(x, y, rates, cmap="Blues", vmin=0, vmax=1, edgecolors="face", linewidth=0.1)
    for cell in cells.to_dict("records"):
        across, up = ((cell[f"{n}_low"] + cell[f"{n}_high"]) / 2 for n in ("td_mean", "variance"))
        label, color = f"{100 * cell['value']:.0f}", "white" if cell["value"] > 0.62 else INK
        ax.text(across, up, label, color=color, ha="center", va="center_baseline")
    statistic_axis(ax, "td_mean")
    ax.set(xlim=(x[0], x[-1]), yticks=[0, 0.5, 1], ylabel=names.VARIABLES["distractor_variance"])
    return cells


PAGES = {
    page.__name__: page for page in (decision_regions, distributions, quantiles, search_surface)
}
