"""The figures of the set-size experiment."""

import math
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures.axes import include, round_ticks, set_size_axis
from searchfit.figures.layout import add_legend
from searchfit.figures.page import WIDTH_MM, Block, Diagram, Page, Tables, select
from searchfit.figures.panels import draw_intervals
from searchfit.figures.style import GREY, INK, TITLE_PT, Look, category_looks, ordered_looks
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS
from searchfit.papers.nicholson_prinz.figures.panels import (
    TRAINING_LOOKS,
    accuracy_axis,
    draw_mean,
    draw_replicates,
    inset,
    looks_in,
    show,
)
from searchfit.papers.nicholson_prinz.results import display_scale, run_title
from searchfit.papers.nicholson_prinz.set_size.drawing import draw
from searchfit.papers.nicholson_prinz.set_size.effects import ALL_TYPES, accuracies
from searchfit.papers.nicholson_prinz.set_size.layouts import draw_layouts
from searchfit.papers.nicholson_prinz.set_size.stimuli import SET_SIZES
from searchfit.papers.nicholson_prinz.settings import SeriesSettings

_CLASSIC_TYPES = {"RVvGV": "Feature", "RVvRHGV": "Conjunction", "2_v_5": "Spatial configuration"}
_HISTORIES = {
    "train_loss": "Training loss",
    "validation_loss": "Validation loss",
    "validation_score": "Validation accuracy",
}
_LEGEND_COLUMNS = 3
_PUBLISHED = Look("Published", GREY, dashed=True, key="line")
_PUBLISHED_BAR = Look("Published effect", "#cccccc", key="fill")


def examples(tables: Tables, series: SeriesSettings) -> Diagram:
    accuracy = _accuracies(tables, series)
    shown = [name for name in _CLASSIC_TYPES if name in series.stimuli] or series.stimuli[:3]
    runs = list(accuracy[["net", "training"]].drop_duplicates().itertuples(index=False))
    by_net = category_looks({net: "" for net, _ in runs})
    looks = {
        (net, training): Look(
            run_title(net, training), by_net[net].color, TRAINING_LOOKS[training].marker
        )
        for net, training in runs
    }

    def page(sheet: Axes) -> pd.DataFrame:
        own = select(accuracy, stimulus=tuple(shown))
        means = own.groupby(["stimulus", "net", "training", "set_size"])["accuracy"].mean()
        for column, stimulus in enumerate(shown):
            left = (WIDTH_MM + 17 - 52 * len(shown)) / 2 + 52 * column
            kind = _CLASSIC_TYPES.get(stimulus)
            title = f"{kind} ({stimulus})" if kind else stimulus
            sheet.text(left + 23, 1, title, ha="center", va="top", size=TITLE_PT)
            for present, label in enumerate(("Absent", "Present")):
                picture = _display(series, stimulus, 2 + 2 * present, present)
                show(inset(sheet, left + 24 * present, 9, 22, 22), picture)
                sheet.text(left + 11 + 24 * present, 8.2, label, ha="center", va="bottom")
            ax = inset(sheet, left, 36, 46, 34)
            for run, look in looks.items():
                draw_mean(ax, means.loc[stimulus, *run], look)
            set_size_axis(ax, SET_SIZES)
            accuracy_axis(ax, means.min())
            if column:
                ax.set(ylabel="", yticklabels=[])
        _legend(sheet, list(looks.values()), 80)
        return means.reset_index()

    height = 83 + 3.8 * math.ceil(len(looks) / _LEGEND_COLUMNS)
    return Diagram(page, height=height, note=display_scale(series))


def set_size(tables: Tables, series: SeriesSettings) -> Diagram:
    accuracy = select(_accuracies(tables, series), stimulus=tuple(series.stimuli))
    nets = list(accuracy["net"].unique())
    pitch = min(153 / len(series.stimuli), 30)
    side, row_pitch = pitch - 1.6, 26
    margin = (WIDTH_MM + 17 - pitch * len(series.stimuli)) / 2
    top = 18 + side

    def page(sheet: Axes) -> pd.DataFrame:
        _legend(sheet, looks_in(accuracy), 0)
        for column, stimulus in enumerate(series.stimuli):
            left = margin + column * pitch
            sheet.text(left + side / 2, 13, _on_two_lines(stimulus), ha="center", va="bottom")
            show(inset(sheet, left, 14, side, side), _display(series, stimulus, 8, 1))
            for row, net in enumerate(nets):
                ax = inset(sheet, left, top + row * row_pitch, side, row_pitch - 3)
                draw_replicates(ax, select(accuracy, net=net, stimulus=stimulus), "set_size")
                set_size_axis(ax, SET_SIZES)
                accuracy_axis(ax, accuracy["accuracy"].min())
                ax.set(xlabel="", ylabel="" if column else NETWORKS[net].title)
                ax.tick_params(labelleft=not column, labelbottom=net == nets[-1])
        bottom = top + len(nets) * row_pitch
        sheet.text((WIDTH_MM + 15) / 2, bottom + 2, "Set size", ha="center", va="top")
        middle = (top + bottom - 3) / 2
        sheet.text(
            margin - 14.5, middle, "Proportion correct", rotation=90, ha="center", va="center"
        )
        return accuracy

    return Diagram(page, height=top + len(nets) * row_pitch + 6, note=display_scale(series))


def histories(tables: Tables, series: str, shown: slice) -> Page:
    runs = select(tables["set_size_runs"], series=series)
    history = tables["set_size_histories"].merge(runs)
    looks = ordered_looks(history["replicate"].unique().tolist())

    def panel(ax: Axes, own: pd.DataFrame, measure: str) -> pd.DataFrame:
        for replicate, look in looks.items():
            line = select(own, replicate=replicate)
            color, best = look.color, line[line["step"] == line["best_step"]]
            ax.plot(line["step"], line[measure], color=color, linewidth=0.5)
            ax.plot(
                best["step"], best[measure], "o", color=color, ms=2.6, mew=0.3, mec=INK, zorder=3
            )
        chance, perfect = (0.5, 1) if measure == "validation_score" else (np.log(2), 0)
        include(ax, chance, perfect)
        ax.set(xlim=(0, 1.04 * own["step"].max()), xlabel="Step", ylabel=_HISTORIES[measure])
        round_ticks(ax.xaxis, 4)
        round_ticks(ax.yaxis, 5)
        values = own[["net", "training", "replicate", "step"]]
        return values.assign(measure=measure, value=own[measure])

    rows = [
        [
            Block(
                "" if place else run_title(str(net), str(training)),
                [("", partial(panel, own=own, measure=measure))],
                lettered=not place,
            )
            for place, measure in enumerate(_HISTORIES)
        ]
        for (net, training), own in history.groupby(["net", "training"], sort=False)
    ]
    return Page(rows[shown], panel_height=27, note=runs["scale"].iloc[0])


def beside_published(tables: Tables, series: str) -> Page:
    effects = select(tables["set_size_effects"], series=series)
    overall = select(effects, stimulus=ALL_TYPES)
    by_type = effects[effects["stimulus"].ne(ALL_TYPES) & effects["training"].ne("scratch")]
    lowest = overall.filter(like="accuracy_").min().min()
    curves = [
        (NETWORKS[str(net)].title, partial(_overall_panel, own=own, lowest=lowest))
        for net, own in overall.groupby("net", sort=False)
    ]
    known = by_type.groupby("net", sort=False).filter(
        lambda own: own["published_effect"].notna().any()
    )
    rows = [[Block("All types", curves)]] + [
        [Block(f"{NETWORKS[str(net)].title}, by type", [("", partial(_type_panel, own=own))])]
        for net, own in (by_type if known.empty else known).groupby("net", sort=False)
    ]
    keys = looks_in(effects)
    if overall["published_effect"].notna().any():
        keys.append(_PUBLISHED)
    if not known.empty:
        keys.append(_PUBLISHED_BAR)
    return Page(rows, keys, panel_height=40, same_y=True, note=effects["scale"].iloc[0])


def _overall_panel(ax: Axes, own: pd.DataFrame, lowest: float) -> pd.DataFrame:
    for _, row in own.iterrows():
        look = TRAINING_LOOKS[row["training"]]
        ours, theirs = (
            pd.Series({size: row[f"{prefix}accuracy_{size}"] for size in SET_SIZES})
            for prefix in ("", "published_")
        )
        color = look.color if row["training"] == "scratch" else GREY
        ax.plot(theirs.dropna(), color=color, linewidth=0.9, linestyle=_PUBLISHED.linestyle)
        draw_mean(ax, ours, look)
    set_size_axis(ax, SET_SIZES)
    accuracy_axis(ax, lowest)
    return own.drop(columns="scale")


def _type_panel(ax: Axes, own: pd.DataFrame) -> pd.DataFrame:
    types = own.drop_duplicates("stimulus")
    places = np.arange(len(types))
    ax.bar(
        places, types["published_effect"].fillna(0), 0.62, color=_PUBLISHED_BAR.color, linewidth=0
    )
    regimes = own.groupby("training", sort=False)
    for number, (training, rows) in enumerate(regimes):
        look, x = TRAINING_LOOKS[training], places + 0.24 * (number - (len(regimes) - 1) / 2)
        low, high = rows["effect"] - rows["effect_se"], rows["effect"] + rows["effect_se"]
        draw_intervals(ax, x, low, high, look.color)
        ax.plot(x, rows["effect"], look.marker, color=look.color, ms=3.6, mew=0)
    ax.axhline(0, color=INK, linewidth=0.6)
    ax.set_xticks(places, types["stimulus"])
    ax.set(xlim=(-0.6, len(types) - 0.4), ylabel="Set-size effect")
    round_ticks(ax.yaxis, 6)
    return own.drop(columns="scale")


def _accuracies(tables: Tables, series: SeriesSettings) -> pd.DataFrame:
    labels = {"n_types": len(series.stimuli), "background": series.background}
    return accuracies(select(tables["set_size_counts"], **labels))


def _display(series: SeriesSettings, stimulus: str, set_size: int, present: int) -> Any:
    layouts = draw_layouts([stimulus], {"test": 1}, seed=0)
    by_kind = {(each.set_size, each.target_present): each for each in layouts}
    return draw([by_kind[set_size, present]], 227, series.background)[0]


def _on_two_lines(stimulus: str) -> str:
    """The paper's name for a type: the target, then the distractors."""
    return re.sub("_?v_?", " v\n", stimulus, count=1)


def _legend(sheet: Axes, keys: list[Look], top: float) -> None:
    place = {"bbox_to_anchor": (WIDTH_MM / 2, top), "bbox_transform": sheet.transData}
    spacing = {"ncols": _LEGEND_COLUMNS, "borderaxespad": 0, "handletextpad": 0.2}
    add_legend(sheet, keys, loc="upper center", **spacing, **place)
