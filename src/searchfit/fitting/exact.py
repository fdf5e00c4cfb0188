"""Maximum-likelihood fits with the deterministic likelihood."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any

import pandas as pd

from searchfit.engines.floor import PROBABILITY_FLOOR
from searchfit.engines.likelihood import Likelihood
from searchfit.engines.threads import one_thread
from searchfit.fitting.cells import searched
from searchfit.fitting.determined import settled, undetermined, without_idle
from searchfit.fitting.gate import passed
from searchfit.fitting.result import Fit, labels_of
from searchfit.fitting.rough import SEARCH_DRAWS, RoughSearch
from searchfit.fitting.surface import Point, Surface, whole_axis
from searchfit.observer.displays import check_effects_are_known
from searchfit.observer.effects import Formulas
from searchfit.observer.model import Model, check_names, contained
from searchfit.observer.parameters import Bounds, Params
from searchfit.trials.findings import AsMeant, marks
from searchfit.trials.table import is_simulated

Options = Mapping[str, Mapping[str, Any]]
"""For each model, keyword arguments of `fit`."""


def fit(
    trials: pd.DataFrame,
    model: str | Model,
    *,
    formulas: Formulas = (),
    bounds: Bounds | None = None,
    fixed: Params | None = None,
    probability_floor: float = PROBABILITY_FLOOR,
    seed: int = 0,
    nested: Iterable[Fit] = (),
    thorough: bool = True,
    as_meant: AsMeant = (),
) -> Fit:
    """Fit one observer to all of these trials, by maximum likelihood.

    The search also starts from the fits of this model without each of its additions, and without
    its formulas, so it ends no lower than they do. The order of the rows makes no difference.

    Args:
        trials: A trial table, usually of one subject. Trials of both tasks make a joint fit.
        model: The model's name, such as `optimal+noise`.
        formulas: Such as `["J ~ cue"]`. Each adds effects, such as `J:cue`, to the parameters.
        bounds: The lowest and highest value of some parameters. `J` and `rho` stand for every set
            size, and `alpha` for both tasks.
        fixed: Values that are not fitted and do not count towards AIC or BIC, named likewise.
        probability_floor: The least probability that any response is given.
        seed: Only recorded: the search draws no random numbers.
        nested: Finished fits of simpler models to the same trials, to save repeating them.
        thorough: False shortens the search for thousands of refits, at some risk of a lower peak.
        as_meant: The names of findings that would stop the fit, but are as meant.

    Returns:
        The estimates, with marks on those that the trials do not determine.

    Raises:
        InputError: If the trials are almost surely miscoded, or are not of a design that the model
            assumes. The message names the finding, its cause and the remedy.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> fit = sf.fit(mine, "optimal", fixed={"p_present": 0.5})
        >>> list(fit.params), fit.n_params
        (['J2', 'J4', 'J6', 'tau', 'p_present'], 4)
        >>> sf.fit(mine.assign(response=1 - mine["response"]), "optimal")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        searchfit.errors.InputError: These trials cannot be fitted as they are.
        - reversed_keys: Accuracy is far below chance...
    """
    likelihood = Likelihood(trials, model, probability_floor, formulas=formulas)
    facts = marks(passed(likelihood.trials, [likelihood.model], as_meant))
    return replace(_fit_checked(likelihood, nested, bounds, fixed, seed, thorough), facts=facts)


def fit_in_order(trials: pd.DataFrame, options: Options, nested: Iterable[Fit] = ()) -> list[Fit]:
    """As `fit` for checked trials and several models, each after those that it contains."""
    as_meant = next(iter(options.values())).get("as_meant")
    findings = passed(trials, options, as_meant)
    return [replace(each, facts=marks(findings)) for each in refit(trials, options, nested)]


def refit(
    trials: pd.DataFrame, options: Options, nested: Iterable[Fit] = (), marked: bool = True
) -> list[Fit]:
    """As `fit_in_order`, for parts and simulations of checked trials that have passed the gate.

    Fits that serve only for their scores need not be `marked` with what is undetermined.
    """
    done = {each.model: each for each in nested}
    for name in TopologicalSorter({n: contained(n, options) for n in options}).static_order():
        own = {key: value for key, value in options[name].items() if key != "as_meant"}
        floor = own.pop("probability_floor", PROBABILITY_FLOOR)
        likelihood = Likelihood.of_checked(trials, name, floor, own.pop("formulas", ()))
        done[name] = _fit_checked(likelihood, done.values(), marked=marked, **own)
    return [done[name] for name in options]


def check_options(likelihood: Likelihood, bounds: Bounds | None, fixed: Params | None) -> None:
    groups, model = likelihood.groups, likelihood.model
    check_names(bounds or {})
    check_names(fixed or {}, model)
    check_effects_are_known([*(bounds or {}), *(fixed or {})], likelihood.parameters)
    model.check_design({each.set_size for each in groups}, {each.task for each in groups})


def _fit_checked(
    likelihood: Likelihood,
    nested: Iterable[Fit],
    bounds: Bounds | None = None,
    fixed: Params | None = None,
    seed: int = 0,
    thorough: bool = True,
    marked: bool = True,
) -> Fit:
    check_options(likelihood, bounds, fixed)
    with one_thread():
        finished = {(each.model, each.formulas): each for each in nested}
        return _fit(likelihood, bounds, fixed, seed, finished, thorough, marked)


def _fit(
    likelihood: Likelihood,
    bounds: Bounds | None,
    fixed: Params | None,
    seed: int,
    finished: dict[tuple[str, tuple[str, ...]], Fit],
    thorough: bool,
    marked: bool,
) -> Fit:
    model, floor = likelihood.model, likelihood.probability_floor
    surface, idle = without_idle(likelihood.with_draws(SEARCH_DRAWS), bounds, fixed)
    effects = likelihood.effects
    simpler: dict[tuple[str, tuple[str, ...]], Formulas] = {
        (inner.name, effects.kept_for(inner).texts): effects for inner in model.nested()
    }
    if effects.formulas:
        simpler[model.name, ()] = ()

    def simpler_fits(is_needed: Callable[[Likelihood], bool]) -> list[Fit]:
        for key, formulas in simpler.items():
            if key not in finished:
                other = Likelihood.of_checked(likelihood.trials, key[0], floor, formulas)
                if is_needed(other):
                    finished[key] = _fit(
                        other, bounds, fixed, seed, finished, thorough, marked=False
                    )
        return [finished[key] for key in simpler if key in finished]

    # An estimated likelihood is costly, so there the simpler models are fitted last and at need.
    if not likelihood.is_estimated:
        simpler_fits(lambda _: True)
    # Special cases with other precision are not fitted unasked, but serve as starts if given.
    within = [
        inner
        for key, inner in sorted(finished.items())
        if (key in simpler and not likelihood.is_estimated)
        or (key not in simpler and _has_plainer_precision(Model.parse(inner.model), model))
    ]
    starts = [
        start for inner in within for start in starts_from(inner.model, inner.params, surface)
    ]
    search = (RoughSearch if likelihood.is_estimated else searched)(surface, starts, thorough)
    best, flat = settled(surface, search.best)
    if isinstance(search, RoughSearch) and (within := within + simpler_fits(search.may_lose_to)):
        best = _no_lower(likelihood, surface, best, max(within, key=lambda e: e.log_likelihood))
    params, centred = surface.named(best), surface.centred(best)
    surface.centring.check(centred)
    return Fit(
        **labels_of(likelihood.trials),
        model=model.name,
        n_trials=len(likelihood.trials),
        log_likelihood=likelihood(params),
        params={each.name: params[each.name] for each in likelihood.parameters},
        bounds={each.name: (each.low, each.high) for each in surface.parameters},
        probability_floor=floor,
        seed=seed,
        starts=tuple(search.starts),
        undetermined=undetermined(surface, best) if marked else (),
        no_effect=(*idle, *flat),
        simulated=is_simulated(likelihood.trials),
        formulas=effects.texts,
        levels=dict(effects.coding.levels),
        centred={name: centred[name] for name in surface.centring.names},
        error=likelihood.error(params)._asdict() if likelihood.is_estimated else {},
    )


def _no_lower(likelihood: Likelihood, surface: Surface, best: Point, inner: Fit) -> Point:
    """A search with fewer draws can end just below a contained model. Its optimum then stands."""
    if (height := likelihood(surface.named(best))) >= inner.log_likelihood:
        return best
    other = next(starts_from(inner.model, inner.params, surface))
    return other if likelihood(surface.named(other)) > height else best


def _has_plainer_precision(other: Model, model: Model) -> bool:
    return model.contains(other) and len(other.parts) == len(model.parts)


def starts_from(inner: str | Model, params: Params, surface: Surface) -> Iterator[Point]:
    """A contained model's optimum, with what it lacks doing nothing, and then doing a little."""
    model, groups = Model.parse(inner), surface.likelihood.groups
    observers = [model.observer(params, group.task, group.set_size) for group in groups]
    known = dict(params)
    for part in set(surface.likelihood.model.parts) - set(model.parts):
        known |= part.imitate(observers)
    for neutral in (True, False):
        point = {}
        for parameter in surface.parameters:
            axis, value = whole_axis(parameter), parameter.guesses[0]
            if parameter.neutral is not None:
                end = axis.nearest(parameter.neutral)
                value = end if neutral else min(parameter.guesses, key=lambda x: abs(x - end))
            point[parameter.name] = known.get(parameter.name, value)
        yield surface.point_of(point)
