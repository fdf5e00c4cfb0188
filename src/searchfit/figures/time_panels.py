"""Panels of observed and predicted response times. Each returns the values that it plotted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from searchfit.figures import names
from searchfit.figures.axes import include, plain_number, round_ticks, set_size_axis
from searchfit.figures.page import Block, Page, facets, select
from searchfit.figures.panels import DATA, draw_points, draw_prediction
from searchfit.figures.search_panels import presence_titles
from searchfit.figures.style import Look, Looks, category_looks
from searchfit.stats.keys import CASE
from searchfit.words import capitalised

HISTOGRAM = Look("Data", "#c8c8c8", key="fill")
_POINT = [*CASE, "model", "measure", "target_present", "set_size", "at"]
_LABELS = {"quantile": "Quantiles of correct times (s)", "error_rate": "Error rate"}


def model_looks(models: Sequence[str]) -> dict[str, Look]:
    looks = category_looks(dict(zip(models, models, strict=True)), "line")
    return {name: replace(looks[name], dashed=at % 2 == 1) for at, name in enumerate(models)}


def subject_means(table: pd.DataFrame) -> pd.DataFrame:
    """Of rows of `time_fits`. Data and predictions are averaged over the same subjects."""
    points = table.dropna(subset="predicted").groupby(_POINT, dropna=False)
    return points.agg(
        observed=("observed", "mean"),
        sem=("observed", "sem"),
        predicted=("predicted", "mean"),
        n_subjects=("observed", "count"),
    ).reset_index()


def by_set_size(ax: Axes, means: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    """Quantiles or error rates at one presence: the data as points, and each model as lines."""
    if means.empty:
        return means
    for (model, _), own in means.assign(x=means["set_size"]).groupby(["model", "at"], dropna=False):
        draw_prediction(ax, own.assign(mean=own["predicted"]), looks[model], band=False)
        if model == means["model"].iloc[0]:
            draw_points(ax, own.assign(mean=own["observed"]), DATA)
    measure = means["measure"].iloc[0]
    if measure == "error_rate":
        include(ax, 0)
    set_size_axis(ax, sorted(set(means["set_size"])))
    round_ticks(ax.yaxis, 7)
    ax.set_ylabel(_LABELS[measure])
    return means


def quantile_rows(table: pd.DataFrame) -> Page:
    """Quantiles and errors from `time_fits`, in a row per experiment, task and condition."""
    looks, rows = model_looks(table["model"].unique().tolist()), []
    titles = presence_titles(table)
    panels = partial(facets, by_set_size, column="target_present", titles=titles, looks=looks)
    cases = dict(list(subject_means(table).groupby(CASE)))
    for case in table[CASE].drop_duplicates().itertuples(index=False, name=None):
        title = capitalised(", ".join(filter(None, [names.experiment(case[0]), *case[1:]])))
        quantiles, errors = (panels(table=select(cases[case], measure=each)) for each in _LABELS)
        rows.append([Block(title, quantiles), Block("", errors, lettered=False)])
    return Page(rows, [DATA, *looks.values()], panel_height=44)


def distributions(ax: Axes, means: pd.DataFrame, looks: Looks) -> pd.DataFrame:
    """Densities at one set size: upward with a target, and downward without."""
    for (model, present), own in means.groupby(["model", "target_present"]):
        sign = 1 if present else -1
        if model == means["model"].iloc[0]:
            heights = sign * own["observed"]
            ax.fill_between(own["at"], heights, step="mid", color=HISTOGRAM.color, linewidth=0)
        line = own.assign(x=own["at"], mean=sign * own["predicted"])
        draw_prediction(ax, line, looks[model], band=False)
    mirrored = means["target_present"].nunique() > 1
    if mirrored:
        ax.axhline(0, color="white", linewidth=0.6, zorder=1.5)
    round_ticks(ax.xaxis, 4)
    round_ticks(ax.yaxis)
    ax.xaxis.set_major_formatter(plain_number)
    ax.yaxis.set_major_formatter(lambda value, _: plain_number(abs(value)))
    label = "Density (1/s): absent | present" if mirrored else "Density (1/s)"
    ax.set(xlabel="Time of a correct answer (s)", ylabel=label)
    return means
