"""From a finished fit back to the surface whose peak it is."""

from collections.abc import Iterable, Iterator

import pandas as pd

from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError
from searchfit.fitting.result import Fit
from searchfit.fitting.surface import Point, Surface
from searchfit.observer.effects import Formulas, named_columns, with_named_columns
from searchfit.stats.keys import FIT
from searchfit.trials.rows import in_own_order
from searchfit.trials.table import check_trials

# Rounding differs between processors by far less than this, in log-likelihood units.
_SAME = 0.05


def listed_fits(fits: Fit | Iterable[Fit]) -> list[Fit]:
    listed = list(fits) if isinstance(fits, Iterable) else [fits]
    if not listed or not all(isinstance(each, Fit) for each in listed):
        raise InputError("Give a fit or a list of fits, from searchfit.fit or fit_models.")
    return listed


def surface_of(trials: pd.DataFrame, fit: Fit) -> tuple[Likelihood, Surface, Point]:
    """The likelihood of the trials that were fitted, its surface, and the estimates on it."""
    if not isinstance(fit, Fit):
        raise InputError(f"Give a fit from searchfit.fit, not a {type(fit).__name__}.")
    return next(surfaces_of(trials, [fit]))


def surfaces_of(
    trials: pd.DataFrame, fits: Iterable[Fit]
) -> Iterator[tuple[Likelihood, Surface, Point]]:
    """As `surface_of` for several fits of the same trials, which then share their preparation."""
    trials = check_trials(trials)
    ordered: dict[tuple[str, ...], pd.DataFrame] = {}
    for fit in fits:
        if fit.formulas not in ordered:
            ordered[fit.formulas] = in_order(trials, fit.coding)
        yield _surface_of_ordered(ordered[fit.formulas], fit)


def _surface_of_ordered(trials: pd.DataFrame, fit: Fit) -> tuple[Likelihood, Surface, Point]:
    if fit.draws is not None:
        raise InputError("This fit used the sampled likelihood. Fit again with searchfit.fit.")
    likelihood = Likelihood.of_checked(trials, fit.model, fit.probability_floor, fit.coding)
    same_parameters = {each.name for each in likelihood.parameters} <= set(fit.params)
    if not (same_parameters and abs(likelihood(fit.params) - fit.log_likelihood) < _SAME):
        message = (
            f"These {len(likelihood.trials):,} trials are not the {fit.n_trials:,} {fit.task} "
            f"trials to which {fit.model} was fitted. Give the same selection as to searchfit.fit."
        )
        if same_parameters and len(trials) == fit.n_trials:
            message += (
                " If they are, an earlier version of the likelihood made this fit: fit again."
            )
        raise InputError(message)
    held = {name: value for name, value in fit.params.items() if name not in fit.bounds}
    surface = Surface.of(likelihood, fit.bounds, held)
    return likelihood, surface, surface.point_of(fit.params)


def in_order(trials: pd.DataFrame, formulas: Formulas) -> pd.DataFrame:
    """Checked trials in an order of their own, each knowing its previous one if formulas ask."""
    trials = with_named_columns(trials, formulas)
    if columns := sorted(named_columns(formulas) & set(trials.columns)):
        trials = trials.sort_values(columns)
    return trials.iloc[in_own_order(trials)]


def labels(fit: Fit) -> dict[str, str]:
    return {name: getattr(fit, name) for name in FIT}
