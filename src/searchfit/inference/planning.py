"""How many trials and subjects a study needs to tell two models apart."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from searchfit.errors import InputError
from searchfit.fitting.exact import refit
from searchfit.fitting.gate import passed
from searchfit.geometry import Floats
from searchfit.inference.checks import check_count, generator
from searchfit.inference.family import options_by_model, task_of
from searchfit.inference.pilot import MOST_SUBJECTS, DisplayPool, checked_counts
from searchfit.inference.recovery import CRITERIA, MOST_SIMULATIONS, in_turn
from searchfit.observer.effects import named_columns
from searchfit.observer.generative import simulate
from searchfit.observer.model import distinct_models
from searchfit.observer.parameters import Params
from searchfit.stats.limits import MARGIN, POWER
from searchfit.trials.table import check_trials

SUBJECTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)

_STUDIES = 4000
_POPULATIONS, _STUDIES_EACH = 200, 200
_PLAN = ["task", "criterion", "n_trials"]


def plan_study(
    displays: pd.DataFrame,
    observers: Mapping[str, Params | Sequence[Params]],
    *,
    n_trials: int | Sequence[int] = (100, 200, 400, 800),
    n_subjects: int | Sequence[int] = SUBJECTS,
    simulations: int = 50,
    margin: float = MARGIN,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """The chance that a study of each size identifies the true one of two models.

    For each number of trials, subjects of each model answer trials drawn from `displays`, and both
    models are fitted to them. Studies are then drawn from those subjects.

    Args:
        displays: A trial table, which needs no responses.
        observers: Each model's parameters: one set, or a list that stands for the population.
        n_trials: The numbers of trials per subject to try.
        n_subjects: The numbers of subjects to try.
        simulations: The subjects to simulate for each model and number of trials.
        margin: The lead in summed AIC or BIC that identifies a model.
        seed: Fixes the simulations.
        **options: Those of `fit`. A formula applies to the models that have its parameter, and
            their `observers` then need its effects.

    Returns:
        A row per size, criterion and true model. `power` is the share of studies that favour the
        true model by the margin, and `misled` the share that favour the other by as much. Both
        rest on the simulated subjects alone: `power_low` and `power_high` give a 95% interval, and
        `power` stays 1 / (simulations + 2) short of certainty.

    Examples:
        >>> import searchfit as sf
        >>> displays = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> observers = {"optimal": {"J4": 9, "tau": 9}, "optimal+equal": {"J4": 5}}
        >>> plan = sf.plan_study(displays, observers, n_trials=200, n_subjects=8, simulations=3)
        >>> len(plan), bool(plan["power"].between(0.2, 0.8).all())
        (4, True)
    """
    displays = check_trials(displays, responses=False)
    task = task_of(displays)
    models = distinct_models(observers, task)
    if len(observers) != 2 or len(models) != 2:
        raise InputError(
            f"Give two models that differ in {task} trials. These amount to: {', '.join(models)}."
        )
    check_count("simulations", simulations, 2, MOST_SIMULATIONS)
    pool = DisplayPool(displays, named_columns(options.get("formulas", ())))
    n_trials = pool.checked(n_trials)
    n_subjects = checked_counts("n_subjects", n_subjects, 1, MOST_SUBJECTS)
    if not margin >= 0:
        raise InputError(f"margin is {margin!r}; it must be 0 or more.")
    by_model = options_by_model(models, task, options)
    passed(displays, models, options.get("as_meant"))

    populations = [_population(name, given) for name, given in observers.items()]
    tables = []
    for count in n_trials:
        # A size has a stream of its own, so its rows do not depend on the others asked for.
        rng, leads = generator(seed, count, 0), {}
        for truth, name, population in zip(models, observers, populations, strict=True):
            (rival,), fitted = set(models) - {truth}, []
            for turn in in_turn(len(population), simulations):
                drawn, own_seed = pool.drawn(count, rng), int(rng.integers(2**63))
                formulas = by_model[truth]["formulas"]
                answered = simulate(drawn, name, population[turn], own_seed, formulas=formulas)
                fitted.append({e.model: e for e in refit(answered, by_model, marked=False)})
            for criterion in CRITERIA:
                leads[task, criterion, count, truth, rival] = [
                    getattr(fits[rival], criterion) - getattr(fits[truth], criterion)
                    for fits in fitted
                ]
        powers = _powers(np.array(list(leads.values())), n_subjects, margin, rng)
        for case, columns in zip(leads, powers, strict=True):
            named = dict(zip([*_PLAN, "true_model", "rival"], case, strict=True))
            tables.append(pd.DataFrame(named | columns))
    return pd.concat(tables, ignore_index=True)


def _population(name: str, given: Params | Sequence[Params]) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, Mapping)
    population: list[Any] = list(given) if several else [given]
    if not population or not all(isinstance(params, Mapping) for params in population):
        raise InputError(f"Give one or more sets of parameters for {name}, as in fit.params.")
    return population


def subjects_needed(plan: pd.DataFrame, power: float = POWER) -> pd.DataFrame:
    """For each number of trials, the fewest subjects that give this power.

    Args:
        plan: A table from `plan_effect`, or from `plan_study`. There the power must be reached
            whichever model is true.
        power: The power to reach.

    Returns:
        A row per criterion or effect, and number of trials. `n_subjects` is blank where none of
        the sizes in the plan is enough, or where its simulations are too few to show so high a
        power. `n_subjects_low` and `n_subjects_high` follow the power's interval.

    Examples:
        >>> import searchfit as sf
        >>> import pandas as pd
        >>> plan = pd.DataFrame({"n_subjects": [4, 8, 16], "power": [0.6, 0.85, 0.95]})
        >>> sf.subjects_needed(plan.assign(task="detection", criterion="aic", n_trials=400))
                task criterion  n_trials  n_subjects
        0  detection       aic       400         8.0
    """
    if not 0 < power <= 1:
        raise InputError(f"power is {power!r}; it must be above 0 and at most 1, such as 0.8.")
    keys, sources = _PLAN, {"n_subjects": "power"}
    if "effect" in plan:
        keys = ["task", "effect", "n_trials"]
    if "power_low" in plan:
        sources |= {"n_subjects_low": "power_high", "n_subjects_high": "power_low"}
    sizes = plan.groupby([*keys, "n_subjects"], sort=False, as_index=False)
    worst = sizes[list(sources.values())].min()
    enough = {name: worst["n_subjects"].where(worst[own] >= power) for name, own in sources.items()}
    return worst.assign(**enough).groupby(keys, sort=False, as_index=False)[list(sources)].min()


def _powers(
    leads: Floats, n_subjects: list[int], margin: float, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Each case's columns, from the true model's leads: cases × simulated subjects."""
    sizes, most, count = np.subtract(n_subjects, 1), max(n_subjects), leads.shape[1]
    # Laplace's rule of succession: so many subjects can vouch for no more than this.
    doubt = max(1 / (count + 2), 0.01)
    for lead, low, high in zip(leads, *_limits(leads, n_subjects, margin, rng), strict=True):
        sums = rng.choice(lead, (most, _STUDIES)).cumsum(axis=0)[sizes]
        power = (sums >= margin).mean(axis=1).clip(doubt, 1 - doubt).round(2)
        yield {
            "n_subjects": n_subjects,
            "power": power,
            "misled": (sums <= -margin).mean(axis=1).round(2),
            "power_low": np.minimum(low, power).round(2),
            "power_high": np.maximum(high, power).round(2),
            "simulations": count,
        }


def _limits(
    leads: Floats, n_subjects: list[int], margin: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A Bayesian bootstrap with one more subject, as extreme as any, on the side in question.

    Each limit is cases × sizes. For studies of one subject it is that of Clopper and Pearson.
    """
    extreme = np.maximum(np.abs(leads).max(axis=1, keepdims=True), margin)
    sides = np.array([np.hstack([leads, -extreme]), np.hstack([leads, extreme])]).T.copy()
    is_in = np.arange(max(n_subjects)) < np.array(n_subjects)[:, None]
    powers = []
    for shares in rng.dirichlet(np.ones(len(sides)), _POPULATIONS):
        drawn = sides[rng.choice(len(sides), (max(n_subjects), _STUDIES_EACH), p=shares)]
        powers.append((np.tensordot(is_in, drawn, axes=1) >= margin).mean(axis=1))
    low, high = np.transpose(powers)
    return np.quantile(low, 0.025, axis=-1), np.quantile(high, 0.975, axis=-1)
