"""The likelihood of a model, given trials, by the first engine that can score it."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from searchfit.engines.floor import PROBABILITY_FLOOR, checked_floor, floored
from searchfit.engines.general.engine import General
from searchfit.engines.protocol import Engine, EngineMaker, Prepared
from searchfit.engines.tabulated.engine import Tabulated
from searchfit.engines.timed.engines import timed_engines
from searchfit.engines.with_effects import WithEffects
from searchfit.errors import InputError
from searchfit.geometry import Floats, slot_columns
from searchfit.observer.displays import Integers, checked_params, refusal_of
from searchfit.observer.effects import Formulas, code_effects, with_named_columns
from searchfit.observer.model import Model
from searchfit.observer.parameters import Params
from searchfit.trials.table import check_trials

ENGINES: list[type[Engine]] = [Tabulated, General]
"""In order of preference. Each gives the same value whenever it is asked."""


def engine_for(trials: pd.DataFrame, model: Model, cells: Integers | int) -> Engine:
    if refusal := refusal_of(model, trials):
        raise InputError(refusal)
    for engine in timed_engines(model) or ENGINES:
        if not (refusal := engine.refusal(trials, model)):
            return engine(trials, model, cells)
    raise InputError(f"{model.name} cannot be scored. {refusal}")


class StandardErrors(NamedTuple):
    """How far a likelihood that is estimated from draws may lie from the true one."""

    log_likelihood: float
    probability: float
    """The largest among the trials."""


class Likelihood:
    """Prepared once for some trials, then called with parameters for the log-likelihood.

    Precision is J = κ I1(κ)/I0(κ), with orientations doubled onto the full circle.
    For `guided` and `race` it is a log density of answers and times in seconds, with no floor.

    Args:
        trials: A trial table. Trials of both tasks make a joint model.
        model: The model's name, such as `optimal+noise`.
        probability_floor: The probability of each response that was given is kept this far from 0
            and from 1.
        formulas: Such as `["J ~ cue"]`. Each adds effects, such as `J:cue`, to the parameters.
        engine: What computes the probabilities. By default, the first engine that can.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> likelihood = sf.Likelihood(trials, "optimal+constant")
        >>> likelihood
        <Likelihood of optimal+constant for 300 trials, with the parameters J, tau>
        >>> likelihood({"J": 8, "tau": 10}) > likelihood({"J": 800, "tau": 10})
        True
    """

    def __init__(
        self,
        trials: pd.DataFrame,
        model: str | Model,
        probability_floor: float = PROBABILITY_FLOOR,
        *,
        formulas: Formulas = (),
        engine: EngineMaker = engine_for,
    ) -> None:
        self._set_up(check_trials(trials), model, probability_floor, formulas, engine)

    @classmethod
    def of_checked(
        cls,
        trials: pd.DataFrame,
        model: str | Model,
        probability_floor: float = PROBABILITY_FLOOR,
        formulas: Formulas = (),
    ) -> "Likelihood":
        """For a checked table that nothing will change. Models of the same one share much work."""
        likelihood = cls.__new__(cls)
        likelihood._set_up(trials, model, probability_floor, formulas, engine_for)
        return likelihood

    def _set_up(
        self,
        trials: pd.DataFrame,
        model: str | Model,
        floor: float,
        formulas: Formulas,
        engine: EngineMaker,
    ) -> None:
        self.trials = with_named_columns(trials, formulas)
        self.model = Model.parse(model)
        self.probability_floor = checked_floor(floor)
        self.effects = code_effects(formulas, self.trials, self.model)
        self._engine = self._prepared(engine)
        self.groups = self._engine.groups
        self.parameters = self.effects.beside(self.model.parameters_of(self.trials))

    def _prepared(self, maker: EngineMaker) -> Prepared:
        def engine(trials: pd.DataFrame, model: Model, cells: Integers | int) -> Engine:
            made = maker(trials, model, cells)
            self._general = made if isinstance(made, General) else None
            return made

        if self.effects.parameters:
            return WithEffects(self.trials, self.model, self.effects, engine)
        return engine(self.trials, self.model, 0)

    @property
    def is_estimated(self) -> bool:
        """Whether it is estimated from fixed draws, because no exact engine covers the model."""
        return self._general is not None

    def with_draws(self, draws: int) -> "Likelihood":
        """A quicker and rougher stand-in, for searches. An exact likelihood stands for itself."""
        if not self.is_estimated:
            return self
        other = copy(self)
        other._engine = other._prepared(partial(General, draws=draws))
        return other

    def error(self, params: Params) -> StandardErrors:
        """The standard errors that come from estimating the likelihood with draws.

        They are judged by how far separate blocks of the draws disagree, which errs on the high
        side. Both are 0 for an exact likelihood.

        Args:
            params: The value of each parameter, in natural units.

        Returns:
            That of the `log_likelihood`, and the largest of any trial's `probability`.

        Examples:
            >>> import searchfit as sf
            >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
            >>> sf.Likelihood(trials, "optimal").error({"J4": 8, "tau": 10})
            StandardErrors(log_likelihood=0.0, probability=0.0)
        """
        self(params)
        if self._general is None:
            return StandardErrors(log_likelihood=0.0, probability=0.0)
        blocks = np.hstack([self._general.latest_by_block(at) for at in range(len(self.groups))])
        left_out = (blocks.sum(axis=0) - blocks) / (len(blocks) - 1)
        terms = np.log(floored(left_out, self.probability_floor)).sum(axis=1)
        # The jackknife's factor.
        factor = np.sqrt(len(blocks) - 1)
        return StandardErrors(
            log_likelihood=float(factor * terms.std()),
            probability=float(factor * left_out.std(axis=0).max()),
        )

    def __repr__(self) -> str:
        names = ", ".join(parameter.name for parameter in self.parameters)
        return (
            f"<Likelihood of {self.model.name} for {len(self.trials):,} trials, "
            f"with the parameters {names}>"
        )

    def __call__(self, params: Params) -> float:
        """The log-likelihood. It does not depend on the order of the trials.

        Args:
            params: The value of each parameter, in natural units.

        Returns:
            The sum over trials of the natural logarithm of `probabilities`.
        """
        params = checked_params(self.model, self.parameters, params)
        given = [self._engine.given(index, params) for index in range(len(self.groups))]
        return self._log_sum(np.concatenate(given))

    def group_term(self, index: int, params: Params) -> float:
        """The log-likelihood of `groups[index]` alone, for searches. Nothing is checked."""
        return self._log_sum(self._engine.given(index, params))

    def group_chances(self, index: int, params: Params) -> Floats:
        """The probabilities whose logarithms `group_term` sums."""
        return self._floored(self._engine.given(index, params))

    def group_chances_at(self, index: int, several: Sequence[Params]) -> Floats:
        """A row of `group_chances` for each of several sets of parameters."""
        return self._floored(np.array([self._engine.given(index, each) for each in several]))

    def _log_sum(self, given: Floats) -> float:
        return float(np.log(self._floored(given)).sum())

    def _floored(self, given: Floats) -> Floats:
        """A density may exceed 1, and its share of guesses is its floor."""
        return given if self.model.has_times else floored(given, self.probability_floor)

    def probabilities(self, params: Params) -> Floats:
        """The probability of the response that was given, or its density in a model of times.

        Args:
            params: The value of each parameter, in natural units.

        Returns:
            One probability per trial, in row order.

        Examples:
            >>> import searchfit as sf
            >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
            >>> guessing = {"J4": 0.01, "tau": 1000}
            >>> sf.Likelihood(trials, "optimal").probabilities(guessing)[:3].round(2)
            array([0.25, 0.25, 0.25])
        """
        params = checked_params(self.model, self.parameters, params)
        given = np.empty(len(self.trials))
        for index, group in enumerate(self.groups):
            given[group.rows] = self._engine.given(index, params)
        return self._floored(given)

    def response_probabilities(self, params: Params) -> Floats:
        """The probability of every response, with no floor.

        Args:
            params: The value of each parameter, in natural units.

        Returns:
            A row per trial, and a column for each response from 0 to the last slot.

        Examples:
            >>> import searchfit as sf
            >>> trials = sf.example_trials().query("task == 'detection' and set_size == 2")
            >>> likelihood = sf.Likelihood(trials, "optimal")
            >>> likelihood.response_probabilities({"J2": 9, "tau": 5, "p_present": 0.5}).shape
            (300, 7)
        """
        params = checked_params(self.model, self.parameters, params)
        table = np.zeros((len(self.trials), max(len(slot_columns(self.trials)), 1) + 1))
        for index, group in enumerate(self.groups):
            responses, chances = self._engine.every(index, params)
            table[group.rows[:, None], responses] = np.clip(chances, 0, 1)
        return table
