"""How many trials and subjects a study needs to find an effect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError
from searchfit.fitting.exact import refit
from searchfit.fitting.gate import passed
from searchfit.fitting.result import Fit, fits_table
from searchfit.geometry import Floats, correct_responses
from searchfit.inference.checks import check_count, generator
from searchfit.inference.effects import regressors, tested_effects
from searchfit.inference.family import options_by_model, task_of
from searchfit.inference.pilot import (
    MOST_SUBJECTS,
    DisplayPool,
    Population,
    checked_counts,
    linear_errors,
)
from searchfit.inference.recovery import MOST_SIMULATIONS, in_turn
from searchfit.observer.displays import Integers
from searchfit.observer.effects import (
    Effect,
    Effects,
    code_effects,
    named_columns,
    parsed,
    with_named_columns,
)
from searchfit.observer.generative import simulate
from searchfit.observer.model import Model
from searchfit.observer.parameters import Parameter, Params
from searchfit.observer.within import over_subjects, own_options, properties_of
from searchfit.stats.linear import is_estimable, t_tests
from searchfit.trials.table import check_trials

SUBJECTS = (4, 6, 8, 12, 16, 20, 24, 32, 40, 48, 64, 96)

_STUDIES, _POPULATIONS = 2000, 400
# With so many simulated subjects of each kind, each kind keeps errors of its own.
_ENOUGH_OF_A_KIND = 10
# The regression of estimates on the design and the controls needs so many subjects to spare.
_SPARE = 5
_CODED_TRIALS = 10_000


def plan_effect(
    displays: pd.DataFrame,
    model: str | Model,
    params: Params,
    *,
    formulas: str | Sequence[str],
    spread: Mapping[str, float],
    participants: pd.DataFrame | Mapping[str, Sequence[Any]] | None = None,
    n_trials: int | Sequence[int] = (200, 400, 800),
    n_subjects: int | Sequence[int] = SUBJECTS,
    simulations: int = 40,
    significance: float = 0.05,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """The chance that a study of each size finds each effect, by the test of its tables.

    For each number of trials, simulated subjects answer trials drawn from `displays` and are
    fitted. Studies are then drawn from their estimates.

    Args:
        displays: A trial table with the columns that vary within subjects. It needs no responses.
        model: The model's name, such as `optimal`.
        params: The median subject's parameters, and the size of each effect, such as `J:cue`.
        formulas: Such as `["J ~ cue * group"]`.
        spread: Standard deviations over subjects, on the scale on which effects add: 0.5 for `J`
            is a factor of 1.65 at all set sizes at once. It must name whatever is tested: each
            effect within subjects, and each parameter that differs between them.
        participants: The columns that differ between subjects, such as
            `{"group": ["control", "patient"]}`. Each row makes up an equal share of a study. By
            default they are those of the subjects in `displays`.
        n_trials: The numbers of trials per subject to try.
        n_subjects: The numbers of subjects to try, in all groups together.
        simulations: The subjects to simulate for each number of trials.
        significance: The level of the two-sided test.
        seed: Fixes the simulations.
        **options: Those of `fit`.

    Returns:
        A row per effect and size, for `subjects_needed`. `power` is the share of studies in which
        the effect is significant. `power_low` and `power_high` give a 95% interval for the doubt
        that so few simulated subjects leave. `estimate` is what a study finds on average, and
        `se` how far studies scatter round it.

    Examples:
        >>> import searchfit as sf
        >>> displays = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> plan = sf.plan_effect(
        ...     displays.assign(cue=displays.index % 2),
        ...     "optimal+equal",
        ...     {"J4": 5, "J:cue": 0.3},
        ...     formulas=["J ~ cue"],
        ...     spread={"J": 0.5, "J:cue": 0.2},
        ...     n_trials=400,
        ...     n_subjects=[4, 24],
        ...     simulations=10,
        ... )
        >>> (plan["power"] > 0.8).tolist()
        [False, True]
    """
    study = _Study.of(displays, Model.parse(model), params, formulas, spread, participants, options)
    n_trials = study.pool.checked(n_trials)
    n_subjects = checked_counts("n_subjects", n_subjects, 2, MOST_SUBJECTS)
    widest = max(study.design(each)[0].shape[1] for each in study.tested)
    check_count("simulations", simulations, 2 * widest + _SPARE, MOST_SIMULATIONS)
    if not (isinstance(significance, Real) and 0 < significance < 1):
        raise InputError(f"significance is {significance!r}; it must lie between 0 and 1.")
    rows = []
    for count in n_trials:
        rng = generator(seed, count)
        for name, pilot in study.pilots(count, simulations, rng).items():
            case = {"task": task_of(study.trials), "effect": name, "n_trials": count}
            rows += [case | each for each in _powers(pilot, n_subjects, significance, rng)]
    return pd.DataFrame(rows).sort_values("effect", kind="stable", ignore_index=True)


class _Pilot(NamedTuple):
    """What the simulated subjects show of one effect."""

    design: Floats
    """Kinds of subject × the columns of the regression over subjects."""
    column: int
    """The one that is tested."""
    kinds: Integers
    values: Floats
    """Each subject's estimate."""
    controls: Floats
    """Subjects × 2: how far the true value lies off the median, and the error's linear part."""
    variances: Floats
    """Those that the controls are known to have. Their means are 0."""


@dataclass(frozen=True)
class _Study:
    model: Model
    effects: Effects
    population: Population
    kinds: pd.DataFrame
    """A row for each kind of subject."""
    pool: DisplayPool
    trials: pd.DataFrame
    """Some displays, with every kind of subject."""
    options: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        displays: pd.DataFrame,
        model: Model,
        params: Params,
        formulas: str | Sequence[str],
        spread: Mapping[str, float],
        participants: Any,
        options: dict[str, Any],
    ) -> "_Study":
        displays = check_trials(displays, responses=False)
        named, task = named_columns(formulas), task_of(displays)
        kinds = _kinds(displays, participants, named)
        passed(displays, [model], options.get("as_meant"))
        shared = options_by_model(model.name, task, options | {"formulas": formulas})
        model = model.for_task(task)
        labels = dict.fromkeys({"experiment", "condition"} - named, "")
        displays = displays.drop(columns=kinds.columns, errors="ignore").assign(**labels)
        pool = DisplayPool(displays, named - set(kinds.columns))
        trials = with_named_columns(_seen_by_all(pool, kinds), formulas)
        effects = code_effects([each.text for each in parsed(formulas)], trials, model)
        population = Population.of(params, spread, model, effects, trials, kinds.columns)
        study = cls(model, effects, population, kinds, pool, trials, shared[model.name])
        study._check_spread()
        return study

    @property
    def tested(self) -> list[Effect]:
        fixed = self.options["fixed"]
        return [each for each in self.effects.effects if each.parameter.name not in fixed]

    def _check_spread(self) -> None:
        """Subjects who are all alike would promise far too much."""
        if not self.tested:
            raise InputError("These formulas leave no effect to plan for. Try `J ~ cue`.")
        for effect in self.tested:
            own = [each for each, weight in self._weights(effect).items() if weight]
            names = [n for each in own for n in (each.family, each.name) if n]
            if names and not set(names) & set(self.population.spread):
                raise InputError(
                    f"The power for {effect.parameter.name} depends on how much {names[0]} varies "
                    f"over subjects. Add its standard deviation to spread, or 0 if it does not."
                )

    def _weights(self, effect: Effect) -> dict[Parameter, float]:
        """Of each parameter, in the value of a subject's that this effect is tested on."""
        within = {part for part in effect.parts if part[0].column not in self.kinds}
        if within:
            alike = (e for e in self.effects.effects if e.target == effect.target)
            own = {each.parameter.name for each in alike if set(each.parts) == within}
        else:
            own = {each.name for each in self.effects.targets[effect.target]}
        return {each: (each.name in own) / max(len(own), 1) for each in self.population.parameters}

    def design(self, effect: Effect) -> tuple[Floats, int]:
        """Of the regression over subjects in which an effect is tested, and its column there."""
        (formula,) = (each for each in self.effects.formulas if each.target == effect.target)
        properties = set(self.kinds.columns)
        within = set(effect.columns) - properties
        second = regressors(over_subjects(formula, within, properties), self.kinds, self.effects)
        between = {part for part in effect.parts if part[0].column in properties}
        columns = list(map(set, second.parts))
        if between not in columns:
            raise InputError(f"To plan for {effect.parameter.name}, join its columns with *.")
        return second.design, columns.index(between)

    def pilots(self, count: int, simulations: int, rng: np.random.Generator) -> dict[str, _Pilot]:
        kinds, loadings = np.array(in_turn(len(self.kinds), simulations)), self.population.loadings
        deviations = rng.standard_normal((simulations, loadings.shape[1])) @ loadings.T
        subjects = [
            self._subject(str(number), kind, own, count, rng)
            for number, (kind, own) in enumerate(zip(kinds, deviations, strict=True))
        ]
        trials, fits, errors, covariances = zip(*subjects, strict=True)
        tables = tested_effects(
            pd.concat(trials, ignore_index=True), fits_table(fits), self.effects.texts, self.options
        )
        pilots = {}
        for effect in self.tested:
            name, points = effect.parameter.name, tables["subject_effects"]
            points = points[points["effect"] == name]
            own, (design, column) = points["subject"].to_numpy(dtype=int), self.design(effect)
            if len(own) < design.shape[1] + _SPARE:
                raise InputError(
                    f"Only {len(own)} of {simulations} simulated subjects of {count} trials give "
                    f"an estimate for {name}. Try more trials, or more simulations."
                )
            weights = np.array(list(self._weights(effect).values()))
            controls = np.column_stack([deviations @ weights, np.array(errors) @ weights])
            of_errors = weights @ np.mean(covariances, axis=0) @ weights
            variances = np.array([np.sum((weights @ loadings) ** 2), of_errors])
            values = points["value"].to_numpy(dtype=float)
            pilots[name] = _Pilot(design, column, kinds[own], values, controls[own], variances)
        return pilots

    def _subject(
        self, name: str, kind: int, deviations: Floats, count: int, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, Fit, Floats, Floats]:
        """Their trials, their fit, and `linear_errors`."""
        own = {str(column): values.iloc[kind] for column, values in self.kinds.items()}
        shown = self.pool.drawn(count, rng).assign(subject=name, **own)
        truth, seed = self.population.subject(deviations), int(rng.integers(2**63))
        answered = simulate(shown, self.model, truth, seed, formulas=self.effects)
        likelihood = Likelihood(answered, self.model, formulas=self.effects)
        trials, model = likelihood.trials, self.model.name
        (fit,) = refit(trials, {model: own_options(trials, model, self.options)})
        parameters, fixed = self.population.parameters, self.options["fixed"]
        return trials, fit, *linear_errors(likelihood, truth, parameters, fixed)


def _seen_by_all(pool: DisplayPool, kinds: pd.DataFrame) -> pd.DataFrame:
    """Trials for coding the formulas. Guesses stand in for the answers."""
    shown = pool.drawn(max(pool.fewest, _CODED_TRIALS // len(kinds)), generator(0))
    people = kinds.assign(subject=kinds.index.astype(str))
    trials = people.merge(shown.drop(columns="subject"), how="cross")
    return trials.assign(response=np.arange(len(trials)) % 2 * correct_responses(trials))


def _kinds(displays: pd.DataFrame, participants: Any, named: set[str]) -> pd.DataFrame:
    """Sorted, so that any number of subjects taken evenly from them is balanced."""
    if participants is None:
        people = displays.drop_duplicates(["experiment", "subject"])
        columns = properties_of(displays, named & set(displays.columns))
        table = people[sorted(name for name in columns if people[name].nunique() > 1)]
    else:
        try:
            table = pd.DataFrame(participants)
        except ValueError as cause:
            raise InputError(
                "participants must be a table, or lists of one length, such as "
                "{'group': ['control', 'patient']}."
            ) from cause
        table = table[[name for name in table if name in named]]
    if table.empty:
        return pd.DataFrame(index=range(1))
    fewest_first = list(table.nunique().sort_values(kind="stable").index)
    return table.sort_values(fewest_first, ignore_index=True)


def _moments(pilot: _Pilot, shares: Floats) -> tuple[float, float]:
    """The effect that estimates show on average, and their spread, with subjects weighted so.

    What the controls explain counts with their known moments, not those of these few subjects.
    """
    columns, roots = np.hstack([pilot.design[pilot.kinds], pilot.controls]), np.sqrt(shares)
    weights, _, rank, _ = np.linalg.lstsq(columns * roots[:, None], pilot.values * roots)
    unexplained = shares @ (pilot.values - columns @ weights) ** 2 / (1 - rank / len(shares))
    return weights[pilot.column], np.sqrt(weights[-2:] ** 2 @ pilot.variances + unexplained)


def _errors_by_kind(pilot: _Pilot) -> list[Floats]:
    """How the estimates scatter round the regression, scaled to a variance of 1 over all."""
    design, kinds = pilot.design[pilot.kinds], range(len(pilot.design))
    errors = pilot.values - design @ np.linalg.lstsq(design, pilot.values)[0]
    pools = [errors[pilot.kinds == kind] for kind in kinds]
    if min(map(len, pools)) < _ENOUGH_OF_A_KIND:
        pools = [errors for _ in kinds]
    scale = np.sqrt(np.mean([each.var() for each in pools])) or 1.0
    return [(each - each.mean()) / scale for each in pools]


def _powers(
    pilot: _Pilot, n_subjects: list[int], significance: float, rng: np.random.Generator
) -> list[dict[str, Any]]:
    count, pools = len(pilot.values), _errors_by_kind(pilot)
    # First the subjects as they are, and then a Bayesian bootstrap of them.
    shares = np.vstack([np.full(count, 1 / count), rng.dirichlet(np.ones(count), _POPULATIONS)])
    effects, spreads = np.transpose([_moments(pilot, each) for each in shares])
    sizes = effects / np.maximum(spreads, np.finfo(float).tiny)
    rows = []
    for subjects in n_subjects:
        kinds = in_turn(len(pools), subjects)
        design, powers, scatter = pilot.design[kinds], np.zeros(len(sizes)), np.nan
        design[:, 1:] -= design[:, 1:].mean(axis=0)
        if is_estimable(design):
            # An effect only shifts a study's estimate, so one set of studies serves every size.
            studies = np.column_stack([rng.choice(pools[kind], _STUDIES) for kind in kinds])
            tests = pd.DataFrame([t_tests(each, design)[pilot.column] for each in studies])
            tests = tests.reindex(columns=["estimate", "se", "df"])
            reach = (tests["se"] * stdtrit(tests["df"], 1 - significance / 2)).to_numpy()
            noise = tests["estimate"].to_numpy()
            powers = (np.abs(sizes[:, None] + noise) > reach).mean(axis=1)
            scatter = noise.std() * spreads[0]
        low, high = np.quantile(powers[1:], [0.025, 0.975])
        # The studies that were drawn are only so many, too.
        chance = 2 * np.sqrt(max(powers[0] * (1 - powers[0]), 0.01) / _STUDIES)
        rows.append(
            {
                "n_subjects": subjects,
                "power": round(min(powers[0], 0.99), 2),
                "power_low": round(max(powers[0] - np.hypot(powers[0] - low, chance), 0), 2),
                "power_high": round(min(powers[0] + np.hypot(high - powers[0], chance), 1), 2),
                "estimate": effects[0],
                "se": scatter,
                "simulations": count,
            }
        )
    return rows
