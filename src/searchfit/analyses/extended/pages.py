"""The pages of the wider comparison's figures: by model, by curve and by parameter."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, NullLocator

from searchfit.analyses.extended.results import CRITERIA, family
from searchfit.documents.prose import SIGNIFICANCE
from searchfit.figures import names
from searchfit.figures.axes import include, log_ticks, round_ticks, set_size_axis
from searchfit.figures.page import Block, Page, Tables, facets, in_rows, panel_block, select
from searchfit.figures.panels import (
    DATA,
    DATA_AND_MODEL,
    beside,
    curve_panel,
    draw_intervals,
    draw_points,
    draw_prediction,
    side_by_side,
)
from searchfit.figures.statistical import (
    TASK_LOOKS,
    draw_estimates,
    estimates,
    mark_keys,
    recovery_page,
    task_keys,
)
from searchfit.figures.style import GREY, INK, Look, Looks, ordered_looks
from searchfit.stats.estimated import declared_parameters
from searchfit.stats.keys import FIT
from searchfit.stats.limits import BLIND, POWER, SWAPPING

_LINE_MM = 3.0
_BLUE, _ORANGE, _GUIDE = "#0072b2", "#d55e00", "#e6e6e6"
_FREQUENCY = Look("Expected frequency", "#8fc1e3", key="fill")
_EXCEEDANCE = Look("Protected exceedance probability", marker="D")
_REJECTED = Look(f"Rejected at {SIGNIFICANCE}", _ORANGE, marker="^")
_KEPT = Look("Not rejected", _BLUE)

_Panel = Callable[[Axes, pd.DataFrame, Sequence[str]], pd.DataFrame]
_SOURCES = {
    BLIND: Look("Without swaps", "#0072b2", "s", dashed=True, key="line"),
    SWAPPING: Look("With swaps", "#e69f00", "^", key="line"),
}
_TREND = Look("Smaller set sizes and their trend", GREY, "D")
_SHIFTS = (1, 0.98, 1.02)


def comparison(tables: Tables) -> Page:
    return _by_task(tables, "model_comparison_pooled", _differences)


def selection(tables: Tables) -> Page:
    return _by_task(tables, "model_selection_pooled", _frequencies, [_FREQUENCY, _EXCEEDANCE])


def goodness(tables: Tables) -> Page:
    return _by_task(tables, "goodness_of_fit", _misfits, [_KEPT, _REJECTED])


def confusion(tables: Tables) -> Page:
    return _by_task(tables, "confusion", _choices, numbered=True)


def _by_task(
    tables: Tables, name: str, panel: _Panel, keys: Sequence[Look] = (), numbered: bool = False
) -> Page:
    """A row per task, with a panel for each criterion that the table has."""

    def draw(ax: Axes, rows: pd.DataFrame, models: list[str]) -> pd.DataFrame:
        labels = [f"{model} ({n})" if numbered else model for n, model in enumerate(models, 1)]
        ax.set_yticks(-np.arange(len(models)), labels)
        ax.tick_params(axis="y", length=0)
        values = panel(ax, rows, models)
        ax.set_ylim(0.5 - len(models), 0.5)
        return values

    blocks, families = [], family(tables)
    for task, models in families.items():
        own = select(tables[name], task=task)
        parts = own.groupby("criterion", sort=False) if "criterion" in own else [("", own)]
        facets = [
            (CRITERIA.get(str(key), ""), partial(draw, rows=rows, models=models))
            for key, rows in parts
        ]
        blocks.append([Block(names.TASKS[task], facets)])
    return Page(blocks, keys, _LINE_MM * max(6, *map(len, families.values())))


def _heights(column: pd.Series, models: Sequence[str]) -> np.ndarray:
    return -pd.Index(models).get_indexer(pd.Index(column)).astype(float)


def _differences(ax: Axes, sums: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    y = _heights(sums["model"], models)
    ax.axvline(0, color=INK, linewidth=0.6)
    ax.grid(axis="y", color=_GUIDE, linewidth=0.4)
    ax.hlines(y, sums["low"].fillna(sums["sum"]), sums["high"].fillna(sums["sum"]), _BLUE, lw=1)
    ax.plot(sums["sum"], y, "o", color=_BLUE, markersize=3)
    ax.plot(0, 0, "o", color=INK, markersize=3)
    round_ticks(ax.xaxis, 3)
    # Without a tick beyond zero, the gains would have no scale.
    ticks = ax.xaxis.get_major_locator().tick_values(*ax.dataLim.intervalx)
    ax.update_datalim([(ticks[-1], 0)])
    ax.autoscale_view()
    ax.set_xlabel(f"Summed difference from {models[0]} (positive is better)")
    return sums.drop(columns=["experiment", "condition"])


def _frequencies(ax: Axes, rows: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    y = _heights(rows["model"], models)
    ax.barh(y, rows["frequency"], 0.7, color=_FREQUENCY.color, linewidth=0)
    ax.plot(rows["protected_exceedance"], y, "D", color=INK, markersize=2.4, clip_on=False)
    ax.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    ax.set(xlim=(-0.04, 1.04), xlabel="Frequency or probability")
    return rows.drop(columns=["experiment", "condition"])


def _misfits(ax: Axes, tests: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    tests = tests.assign(ratio=tests["statistic"] / tests["expected"])
    ax.set_xscale("log")
    log_ticks(ax.xaxis)
    ax.axvline(1, color=GREY, linewidth=0.6)
    ax.grid(axis="y", color=_GUIDE, linewidth=0.4)
    labels = []
    for place, model in enumerate(models):
        own = select(tests, model=model)
        y, rejected = side_by_side(len(own), 0.5) - place, (own["p"] <= SIGNIFICANCE).to_numpy()
        for look, chosen in [(_KEPT, ~rejected), (_REJECTED, rejected)]:
            x = own["ratio"][chosen]
            ax.plot(x, y[chosen], look.marker, color=look.color, ms=2.6, mew=0, alpha=0.8)
        labels.append(f"{model} ({rejected.sum()}/{len(own)})")
    ax.set_yticks(ax.get_yticks(), labels)
    ax.update_datalim([(0.5, 0), (2, 0)])
    ax.autoscale_view()
    ax.set_xlabel("Observed statistic over its mean in the simulations")
    return tests


def _choices(ax: Axes, counts: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    x, y = 1 - _heights(counts["chosen_model"], models), _heights(counts["true_model"], models)
    shares = counts.pivot(index="true_model", columns="chosen_model", values="share")
    edges = np.arange(len(models) + 1)
    grid = shares.loc[list(models), list(models)]
    ax.pcolormesh(edges + 0.5, 0.5 - edges, grid, cmap="Blues", vmin=0, vmax=1, ec="w", lw=0.3)
    for place in edges[:-1]:
        corner = place + 0.5, -place - 0.5
        ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=INK, linewidth=0.5))
    for across, down, count, share in zip(x, y, counts["count"], counts["share"], strict=True):
        if count:
            color = "white" if share > 0.55 else INK
            ax.text(across, down - 0.05, str(count), ha="center", va="center", color=color)
    ax.set_xticks(edges[1:])
    ax.tick_params(length=0)
    ax.set_xlabel("Chosen model, by its number")
    return counts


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
