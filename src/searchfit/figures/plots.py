"""One panel at a time, on the caller's axes and in the caller's fonts."""

from collections.abc import Collection, Iterable

import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes

from searchfit.errors import InputError, unknown_name
from searchfit.figures import names, panels, statistical, time_panels
from searchfit.figures.kinds.importance import DESIGNS, DIFFERENCES
from searchfit.figures.layout import add_legend
from searchfit.figures.page import select
from searchfit.figures.statistical import CRITERIA
from searchfit.figures.style import SIMULATED, Look, Looks, category_looks, ordered_looks
from searchfit.figures.text import fitted, set_fonts
from searchfit.stats.estimated import declared_parameters
from searchfit.stats.keys import CASE

_CURVE_COLUMNS = ["set_size", "binned_by", "bin", "bin_low", "bin_high", "measure", "value"]
_SUM_COLUMNS = ["criterion", "sum", "low", "high"]
_TICK_MM = 24


def plot_curves(
    curves: pd.DataFrame,
    model_curves: pd.DataFrame | None = None,
    *,
    by: str = "min_td",
    measure: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the means ± SEM over subjects as points, and a model's as bands.

    Args:
        curves: Rows of `searchfit.curves` for one experiment, task and condition.
        model_curves: Rows of `searchfit.model_curves` for the same trials and one model.
        by: `min_td`, `set_size`, `td_mean`, `distractor_variance` or `response_rank`.
        measure: `accuracy` (the default), `hit_rate`, `false_alarm_rate` or `median_rt`, which
            pools correct and wrong responses. Ranks have only `proportion_of_trials`.
        ax: Where to draw. Without it, on a new figure.

    Returns:
        The axes, with a curve for each of up to six set sizes.

    Examples:
        >>> import searchfit as sf
        >>> curves = sf.curves(sf.example_trials().query("task == 'detection'"))
        >>> sf.plot_curves(curves, measure="hit_rate").get_xlabel()
        'Min T–D difference (°)'
    """
    curves = _checked(curves, "searchfit.curves", _CURVE_COLUMNS, single=CASE)
    _choose("binning", by, curves["binned_by"].unique())
    measure = measure or ("proportion_of_trials" if by == "response_rank" else "accuracy")
    _choose(f"measure by {by}", measure, select(curves, binned_by=by)["measure"].unique())
    if model_curves is not None:
        single = [*CASE, "model", "fit_task"]
        model_curves = _checked(model_curves, "searchfit.model_curves", _CURVE_COLUMNS, single)
        _checked(pd.concat([curves, model_curves]), "searchfit.curves", [], single=CASE)
        _choose("predicted measure", measure, model_curves["measure"].unique())

    sizes = sorted(select(curves, binned_by=by, measure=measure)["set_size"].unique())
    # A set size keeps its colour whichever statistic is drawn.
    every_look = ordered_looks(names.spread(sorted(curves["set_size"].unique())))
    looks = {size: look for size, look in every_look.items() if size in sizes and by != "set_size"}
    ax = _axes(ax)
    panels.curve_panel(ax, panels.beside(curves, model_curves), by, (measure,), looks, sizes)
    chance = (by, measure) == ("set_size", "accuracy") and "chance" in curves
    return _finished(ax, curves, [panels.CHANCE] if chance else looks.values())


def plot_factor_importance(
    importance: pd.DataFrame,
    *,
    difference: str = "knock_in",
    criterion: str = "aic",
    design: str = "interactions",
    ax: Axes | None = None,
) -> Axes:
    """Plot what each statistic adds to a regression, summed over subjects, with 95% intervals.

    Args:
        importance: Rows of `searchfit.factor_importance` for one experiment.
        difference: `knock_in` or `knock_out`.
        criterion: `aic` or `bic`.
        design: `interactions` or `main_effects`.
        ax: Where to draw. Without it, on a new figure.

    Returns:
        The axes. A dagger marks a sum with a regression that separated or did not converge.

    Examples:
        >>> import searchfit as sf
        >>> importance = sf.factor_importance(sf.example_trials())
        >>> sf.plot_factor_importance(importance, criterion="bic").get_ylabel()
        'Knock-in difference in BIC, summed'
    """
    needed = [*_SUM_COLUMNS, "design", "difference", "factor"]
    importance = _checked(importance, "searchfit.factor_importance", needed, ["experiment"])
    _choose("difference", difference, DIFFERENCES)
    _choose("criterion", criterion, CRITERIA)
    _choose("design", design, DESIGNS)
    sums = select(importance, design=design, difference=difference, criterion=criterion)
    label = f"{DIFFERENCES[difference]} difference in {CRITERIA[criterion]}, summed"
    return _bars(ax, sums, "factor", statistical.factor_looks(sums), label)


def plot_model_comparison(
    comparison: pd.DataFrame, *, criterion: str = "aic", ax: Axes | None = None
) -> Axes:
    """Plot each model's gain over the baseline, summed over subjects, with 95% intervals.

    Args:
        comparison: Rows of `searchfit.compare_models` for one experiment.
        criterion: `aic` or `bic`.
        ax: Where to draw. Without it, on a new figure.

    Returns:
        The axes. A bar above zero favours its model.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> fits = sf.fits_table([sf.fit(trials, name) for name in ("optimal", "optimal+noise")])
        >>> sf.plot_model_comparison(sf.compare_models(fits)).get_ylabel()
        'Summed gain in AIC over optimal'
    """
    needed, single = [*_SUM_COLUMNS, "model", "baseline"], ["experiment", "baseline"]
    comparison = _checked(comparison, "searchfit.compare_models", needed, single)
    _choose("criterion", criterion, CRITERIA)
    sums = select(comparison, criterion=criterion)
    looks = category_looks({model: model for model in sums["model"].unique()}, "fill")
    label = f"Summed gain in {CRITERIA[criterion]} over {comparison['baseline'].iloc[0]}"
    return _bars(ax, sums, "model", looks, label)


def plot_parameters(fits: pd.DataFrame, parameter: str = "J", *, ax: Axes | None = None) -> Axes:
    """Plot each subject's estimate, and the mean ± SEM on the scale of the axis, by condition.

    Args:
        fits: Rows of `searchfit.fits_table` for one experiment, task and model.
        parameter: Its name. `J` stands for mean precision at every set size.
        ax: Where to draw. Without it, on a new figure.

    Returns:
        The axes. An estimate on a bound is a cross, and one that is undetermined or from flagged
        trials is hollow.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization'")
        >>> fits = [sf.fit(own, "optimal") for _, own in trials.groupby("subject")]
        >>> sf.plot_parameters(sf.fits_table(fits)).get_ylabel()
        'Mean precision'
    """
    needed = ["subject", "model", "at_bound"]
    fits = _checked(fits, "searchfit.fits_table", needed, ["experiment", "task", "model"])
    declared = declared_parameters(fits["model"].iloc[0])
    declared = tuple(each for each in declared if each.name in fits.dropna(axis=1, how="all"))
    labels = {names.shown_as(each): each.label for each in declared}
    labels |= {each.name: each.label for each in declared if each.name == parameter}
    _choose("fitted parameter", parameter, labels)
    values = statistical.estimates(fits, parameter)
    if values.duplicated(["subject", "condition", "set_size"]).any():
        raise InputError("A subject has two fits in one condition. Keep one of them.")
    looks = category_looks(names.conditions(list(fits["condition"].unique())))
    ax = _axes(ax)
    statistical.estimate_panel(ax, values, labels[parameter], looks)
    return _finished(ax, fits, [*looks.values(), *statistical.mark_keys(values)])


def plot_time_quantiles(
    table: pd.DataFrame, *, target_present: int = 1, ax: Axes | None = None
) -> Axes:
    """Plot the quantiles of correct times by set size: the data as points, each model as lines.

    Args:
        table: Rows of `searchfit.time_fits` for one experiment, task and condition.
        target_present: 1 for the trials with a target, and 0 for those without.
        ax: Where to draw. Without it, on a new figure.

    Returns:
        The axes, with the 10, 30, 50, 70 and 90% quantiles as means ± SEM over subjects.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> table = sf.time_fits(mine, sf.fit(mine, "guided"))
        >>> sf.plot_time_quantiles(table, target_present=0).get_xlabel()
        'Set size'
    """
    means = _time_means(table, "quantile", "target_present", target_present)
    ax, looks = _axes(ax), time_panels.model_looks(table["model"].unique().tolist())
    time_panels.by_set_size(ax, means, looks)
    return _finished(ax, table, [panels.DATA, *looks.values()])


def plot_time_distributions(
    table: pd.DataFrame, *, set_size: int | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the distributions of correct times: upward with a target, and downward without.

    Args:
        table: Rows of `searchfit.time_fits` for one experiment, task and condition.
        set_size: Whose trials to show. By default, the largest.
        ax: Where to draw. Without it, on a new figure.

    Returns:
        The axes, with the data as histograms and each model as lines, averaged over subjects.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> table = sf.time_fits(mine, sf.fit(mine, "guided"))
        >>> sf.plot_time_distributions(table, set_size=4).get_title()
        'N = 4'
    """
    means = _time_means(table, "density", "set_size", set_size)
    ax, looks = _axes(ax), time_panels.model_looks(table["model"].unique().tolist())
    time_panels.distributions(ax, means, looks)
    ax.set_title(f"N = {means['set_size'].iloc[0]}")
    return _finished(ax, table, [time_panels.HISTOGRAM, *looks.values()])


def _time_means(table: pd.DataFrame, measure: str, column: str, value: int | None) -> pd.DataFrame:
    table = _checked(table, "searchfit.time_fits", ["at", "observed", "predicted"], single=CASE)
    value = table[column].max() if value is None else value
    means = time_panels.subject_means(select(table, measure=measure, **{column: value}))
    if means.empty:
        raise InputError(
            f"Too few correct answers have a {column} of {value!r}. The table has "
            f"{', '.join(map(str, sorted(table[column].unique())))}."
        )
    return means


def _checked(
    table: pd.DataFrame, source: str, needed: list[str], single: list[str]
) -> pd.DataFrame:
    """The table with its labels as text. Columns in `single` may hold only one value."""
    columns = table.columns if isinstance(table, pd.DataFrame) else ()
    if missing := [name for name in [*CASE, *needed] if name not in columns]:
        raise InputError(f"Give a table from {source}: this one lacks {', '.join(missing)}.")
    if table.empty:
        raise InputError("The table has no rows. Check the selection; labels such as '1' are text.")
    # pandas reads the empty labels of a study without experiments or conditions as NaN.
    table = table.assign(**{key: table[key].astype(object).fillna("").map(str) for key in CASE})
    for name in single:
        if name in table and len(values := table[name].unique()) > 1:
            raise InputError(
                f"The rows are of more than one {name} ({', '.join(map(repr, values[:6]))}). "
                f"Select one, as in table[table[{name!r}] == {values[0]!r}]."
            )
    return table.reset_index(drop=True)


def _choose(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise unknown_name(kind, str(name), list(known))


def _bars(ax: Axes | None, sums: pd.DataFrame, series: str, looks: Looks, label: str) -> Axes:
    """A group of bars for each task and condition."""
    groups = sums.groupby(["task", "condition"], sort=False)
    ticks = ["\n".join(fitted(str(word), _TICK_MM) for word in key if word) for key, _ in groups]
    ax, numbered = _axes(ax), sums.assign(group=groups.ngroup())
    statistical.sum_panel(ax, numbered, series, looks, "group", dict(enumerate(ticks)))
    ax.set_ylabel(label, parse_math=False)
    return _finished(ax, sums, looks.values())


def _axes(ax: Axes | None) -> Axes:
    return pyplot.subplots(layout="constrained")[1] if ax is None else ax


def _finished(ax: Axes, table: pd.DataFrame, keys: Iterable[Look]) -> Axes:
    if named := [look for look in keys if look.label]:
        add_legend(ax, named, frameon=False)
    if "simulated" in table and table["simulated"].eq(1).any():
        ax.set_title(SIMULATED["s"], loc="right", color=SIMULATED["color"], size="medium")
    set_fonts(ax)
    return ax
