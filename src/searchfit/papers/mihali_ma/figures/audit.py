"""The figure that sets our fits beside the published ones."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, NullLocator

from searchfit.figures import names
from searchfit.figures.axes import include, plain_number
from searchfit.figures.page import Block, Page, Tables, facets, select
from searchfit.figures.statistical import draw_estimates, estimates, identity_axes, mark_keys
from searchfit.figures.style import GREY, Looks, category_looks
from searchfit.papers.mihali_ma.printed import LOWER_BOUND
from searchfit.stats.keys import FIT


def fit_audit(tables: Tables) -> Page:
    audit = tables["fit_audit"].merge(estimates(tables["fits"], "J6")[[*FIT, "mark"]], on=FIT)
    looks = category_looks({model: model for model in audit["model"].unique()})
    tasks = {task: title for task, title in names.TASKS.items() if task in set(audit["task"])}
    by_task = partial(facets, table=audit, column="task", titles=tasks, looks=looks)
    gains = by_task(_differences, name="gain", label="LL, ours − published")
    flattery = by_task(_differences, name="flattery", label="LL, stored − rescored")
    precision = by_task(_precision, everyone=pd.concat([audit["published_J6"], audit["our_J6"]]))
    first = Block("Our estimates against the published ones", gains)
    second = Block("Stored scores against ours", flattery)
    rows = [[first, second], [Block("Mean precision at set size 6", precision, width=2)]]
    return Page(rows, [*looks.values(), *mark_keys(audit)], panel_height=48)


def _differences(ax: Axes, fits: pd.DataFrame, name: str, label: str, looks: Looks) -> pd.DataFrame:
    ax.set_yscale("symlog", linthresh=1, linscale=0.6)
    for number, (model, look) in enumerate(looks.items()):
        own = select(fits, model=model)
        x = number + np.linspace(-0.35, 0.35, len(own))
        draw_estimates(ax, x, own.assign(value=own[name], mark=""), look)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    include(ax, -1, 1)
    ticks = [0, *(sign * size for size in (1, 3, 10, 30, 100, 300) for sign in (-1, 1))]
    ax.yaxis.set(major_locator=FixedLocator(sorted(ticks)), minor_locator=NullLocator())
    ax.yaxis.set_major_formatter(plain_number)
    ax.set(xticks=[], xlim=(-0.6, len(looks) - 0.4), ylabel=label)
    return fits[[*FIT, name]]


def _precision(ax: Axes, fits: pd.DataFrame, everyone: pd.Series, looks: Looks) -> pd.DataFrame:
    identity_axes(ax, everyone, logarithmic=True)
    for line in (ax.axvline, ax.axhline):
        line(float(LOWER_BOUND), color=GREY, linewidth=0.6, linestyle=(0, (3, 2)), zorder=0)
    for model, own in fits.groupby("model"):
        draw_estimates(ax, own["published_J6"], own.assign(value=own["our_J6"]), looks[model])
    ax.set(xlabel="Published estimate", ylabel="Our estimate")
    return fits[[*FIT, "published_J6", "our_J6", "mark"]]
