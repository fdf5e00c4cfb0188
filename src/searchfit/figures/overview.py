"""Data against fits in one figure, straight from trials and without the workflow."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure

from searchfit.errors import InputError
from searchfit.figures.formats import check_plot_path
from searchfit.figures.kinds.subjects import against_fits
from searchfit.figures.layout import compose
from searchfit.figures.render import save
from searchfit.figures.style import house_style
from searchfit.figures.time_panels import quantile_rows
from searchfit.files import PathLike
from searchfit.fitting.result import Fit, fits_table
from searchfit.observer.model import has_times
from searchfit.stats.curves import binned_curves
from searchfit.stats.predictions import fitted_curves, fitted_trials
from searchfit.stats.time_fits import time_fits
from searchfit.trials.table import check_trials, is_simulated

MOST_ROWS = 60


def plot_fits(
    trials: pd.DataFrame, fits: Fit | Iterable[Fit], *, figure: Figure | None = None
) -> Figure:
    """Plot accuracy against each fit's predictions, in a row per experiment, task and condition.

    Fits of the models of times show the quantiles of the times, and the errors.

    Args:
        trials: The trial table. Only trials that were fitted are shown.
        fits: One or more results of `searchfit.fit`, which may fill up to 60 rows.
        figure: An empty figure to draw on. Without it, on a new one.

    Returns:
        The figure. Points are means ± SEM over subjects or, for one subject, over trials.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> figure = sf.plot_fits(trials, sf.fit(trials, "optimal"))
        >>> [ax.get_title() for ax in figure.axes]
        ['All trials', 'N = 2', 'N = 4', 'N = 6']
    """
    fits = [fits] if isinstance(fits, Fit) else list(fits)
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        raise InputError("Give one or more results of searchfit.fit, as in [sf.fit(trials, ...)].")
    trials, table = check_trials(trials).reset_index(drop=True), fits_table(fits)
    fitted = {row for _, own in fitted_trials(trials, table) for row in own.index}
    trials = trials.loc[sorted(fitted)]
    n_rows = len(trials[["experiment", "task", "condition"]].drop_duplicates())
    if n_rows > MOST_ROWS:
        raise InputError(
            f"The plot would have {n_rows} rows, one per experiment, task and condition, and the "
            f"limit is {MOST_ROWS}. Plot some of the fits at a time."
        )
    if all(has_times(fit.model) for fit in fits):
        page = quantile_rows(time_fits(trials, fits))
    else:
        page = against_fits(binned_curves(trials), fitted_curves(trials, table))
    with house_style():
        if figure is None:
            from matplotlib import pyplot  # It looks for a display, which saving does not need.

            figure = pyplot.figure()
        compose(figure, page, is_simulated(trials))
    return figure


def save_fits_plot(trials: pd.DataFrame, fits: Iterable[Fit], path: PathLike) -> None:
    check_plot_path(path)
    with house_style():
        figure = Figure()
    save(plot_fits(trials, fits, figure=figure), path)
