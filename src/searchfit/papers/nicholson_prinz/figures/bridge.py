"""People, the Bayesian observer and the networks on the same trials."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures import names
from searchfit.figures.axes import include, round_ticks
from searchfit.figures.page import Block, Draw, Page, Tables, select
from searchfit.figures.panels import curve_axes, draw_intervals, draw_points, draw_prediction
from searchfit.figures.style import GREY, INK, Look, Looks, category_looks, ordered_looks
from searchfit.papers.nicholson_prinz.bridge.drawing import draw_gabors
from searchfit.papers.nicholson_prinz.bridge.trials import ring_columns
from searchfit.papers.nicholson_prinz.figures.panels import show
from searchfit.papers.nicholson_prinz.project import SUBJECTS
from searchfit.words import capitalised

FACTORS = {"min_td": "Min T–D", "td_mean": "T–D mean", "distractor_variance": "Variance"}


def bridge(tables: Tables, observers: dict[str, str]) -> Page:
    curves, factors, summary = (tables[f"bridge_{n}"] for n in ("curves", "factors", "summary"))
    networks = [name for name in observers if name != SUBJECTS]
    titles = {name: capitalised(title) for name, title in observers.items()}
    looks = ordered_looks(names.drawn_set_sizes(curves["set_size"]))
    bars = {SUBJECTS: Look(titles[SUBJECTS], GREY, key="fill")}
    bars |= category_looks({name: titles[name] for name in networks}, "fill")
    tasks = [task for task in names.TASKS if summary["task"].eq(task).any()]

    def panel(task: str, observer: str, *sources: str) -> Draw:
        own = select(curves, task=task, observer=observer, source=sources, set_size=tuple(looks))
        return partial(_curve_panel, curves=own, looks=looks)

    rows = []
    for task in tasks:
        facets = [
            (titles[SUBJECTS], panel(task, SUBJECTS, "answers")),
            ("Bayesian observer", panel(task, SUBJECTS, "model")),
            *((titles[name], panel(task, name, "answers", "model")) for name in networks),
        ]
        rows.append([Block(names.TASKS[task], facets)])
    gains = [
        (names.TASKS[task], partial(_gain_panel, factors=select(factors, task=task), looks=bars))
        for task in tasks
    ]
    example = partial(_display_panel, trials=tables["trials"])
    display = Block("A display", [("", example)], width=0.31)
    rows.append([display, Block("What governs accuracy", gains, width=0.69)])
    keys = [*looks.values(), Look("Bayesian observer", key="band"), *bars.values()]
    return Page(rows, keys, panel_height=38, same_y=True, note=summary["scale"].iloc[0])


def _curve_panel(ax: Axes, curves: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    keys = ["observer", "task", "source", "set_size", "bin"]
    means = curves.groupby(keys, as_index=False).agg(
        x=("min_td_deg", "mean"), mean=("accuracy", "mean"), sem=("accuracy", "sem")
    )
    for (source, size), own in means.groupby(["source", "set_size"]):
        if source == "model":
            draw_prediction(ax, own, looks[size])
        else:
            draw_points(ax, own, looks[size], joined=means["source"].nunique() == 1)
    curve_axes(ax, "min_td", ["accuracy"], list(looks))
    return means


def _gain_panel(ax: Axes, factors: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    means = factors.groupby(["observer", "task", "factor"])["knock_in"].agg(["mean", "sem"])
    means, width = means.reset_index(), 0.8 / len(looks)
    for number, (observer, look) in enumerate(looks.items()):
        own = select(means, observer=observer)
        places = np.array([list(FACTORS).index(factor) for factor in own["factor"]], float)
        places += (number - (len(looks) - 1) / 2) * width
        ax.bar(places, own["mean"], 0.9 * width, color=look.color, linewidth=0)
        draw_intervals(ax, places, own["mean"] - own["sem"], own["mean"] + own["sem"], INK)
    ax.axhline(0, color=INK, linewidth=0.6)
    include(ax, 0, 1)
    round_ticks(ax.yaxis)
    ax.set_xticks(range(len(FACTORS)), FACTORS.values())
    ax.set(xlim=(-0.55, len(FACTORS) - 0.45), ylabel="Fall in AIC")
    return means


def _display_panel(ax: Axes, trials: pd.DataFrame) -> pd.DataFrame:
    trial = trials.nlargest(1, "set_size")
    ring = ring_columns(select(trials, experiment=tuple(trial["experiment"])))
    show(ax, draw_gabors(trial[ring].to_numpy(dtype=float))[0])
    return trial[ring]
