"""The hierarchical model of a study: what varies over subjects, and its priors.

Every run of a study checks its settings with this, so it must not import an engine.
"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from searchfit.errors import InputError
from searchfit.geometry import Floats
from searchfit.observer.displays import refusal_of
from searchfit.observer.effects import Formulas, code_effects, with_named_columns
from searchfit.observer.model import Model
from searchfit.observer.parameters import Bounds, Params, split_fixed, with_bounds
from searchfit.posterior.links import Links
from searchfit.posterior.priors import GivenPriors, priors_for
from searchfit.posterior.terms import Between, between_effects, to_zero, with_conditions

FEWEST_SUBJECTS = 2
MOST_VARYING = 30


class Structure:
    """Subject s has the values `design[s] @ coefficients` plus a normal deviation, on link scales.

    The coefficients are the population's mean of each of `varying`, and then the effects of
    subjects' properties. The arguments are those of `sample`, with checked trials.
    """

    def __init__(
        self,
        trials: pd.DataFrame,
        model: str | Model,
        *,
        formulas: Formulas = (),
        fixed: Params | None = None,
        bounds: Bounds | None = None,
        priors: GivenPriors | None = None,
        pool_conditions: bool = False,
    ) -> None:
        self.trials, self.model = with_named_columns(trials, formulas), Model.parse(model)
        if refusal := refusal_of(self.model, self.trials):
            raise InputError(refusal)
        self._find_subjects()

        own = self.model.parameters_of(self.trials)
        self.effects = asked = code_effects(formulas, self.trials, self.model)
        if self._has_conditions and not pool_conditions and "condition" not in asked.columns:
            free, _ = split_fixed(own, fixed or {})
            formulas = with_conditions(asked, self.trials, self.model, free)
            self.effects = code_effects(formulas, self.trials, self.model)
        self._conditions_added = self.effects.texts != asked.texts

        free, self.fixed = split_fixed(self.effects.beside(own), fixed or {})
        free = with_bounds(free, bounds or {})
        self.between = between_effects(self.effects, self.trials, self.rows, free)
        shared = tuple(each.parameter for each in self.between)
        self.varying = tuple(each for each in free if each not in shared)
        self.coefficients = (*self.varying, *shared)
        self.names = [each.name for each in self.varying]
        self._check_parameters(bounds)
        self.priors = priors_for(self.coefficients, self.varying, self.model, priors or {})
        self.links = Links(self.varying, {each.name: each.limits for each in own}, bounds or {})
        self._to_zero = to_zero(self.effects, self.trials, self.varying)
        self.design = self._design(self.between)
        # The population's effects are already in each subject's own values.
        self._constants = self.fixed | {each.name: 0.0 for each in shared}

    def _find_subjects(self) -> None:
        rows: dict[Any, Any] = self.trials.groupby(["experiment", "subject"]).indices
        keys = sorted(rows, key=lambda key: [(len(label), label) for label in key])
        if len(keys) < FEWEST_SUBJECTS:
            raise InputError(
                "These trials are of one subject, and a hierarchical fit needs several. For one, "
                "use searchfit.fit and searchfit.intervals."
            )
        self.subjects = pd.DataFrame(keys, columns=["experiment", "subject"])
        self.rows = [np.asarray(rows[key]) for key in keys]

    @property
    def _has_conditions(self) -> bool:
        return self.trials["condition"].nunique() > 1

    def _check_parameters(self, bounds: Bounds | None) -> None:
        for each in self.between:
            if (name := each.parameter.name) in (bounds or {}):
                raise InputError(
                    f"{name} is an effect between subjects, which has no bounds. Give it a prior."
                )
        if not self.varying:
            raise InputError("Every parameter is fixed, so there is nothing to sample.")
        if len(self.varying) > MOST_VARYING:
            raise InputError(
                f"{len(self.varying)} parameters and effects would vary over subjects, and the "
                f"limit is {MOST_VARYING}. Give formulas with fewer terms, or fix parameters."
            )

    def _design(self, between: list[Between]) -> Floats:
        """Subjects × varying parameters × coefficients. Properties are centred on their means."""
        size = len(self.varying)
        design = np.zeros((len(self.rows), size, len(self.coefficients)))
        for column, effect in enumerate(between, start=size):
            for name, weights in effect.weights.items():
                design[:, self.names.index(name), column] = weights - weights.mean()
        design = np.linalg.inv(self._to_zero) @ design
        design[:, :, :size] = np.eye(size)
        return design

    def at_zero(self, values: Floats) -> Floats:
        """Values as formulas name them, still on link scales. The last axis is `varying`."""
        return values @ self._to_zero.T

    def params_of_each(self, values: Floats) -> list[dict[str, float]]:
        """What a subject's likelihood takes, for each row of values on the link scales."""
        rows = self.links.natural(self.at_zero(values)).tolist()
        return [dict(zip(self.names, row, strict=True)) | self._constants for row in rows]

    @cached_property
    def labels(self) -> list[str]:
        """Each subject's name, after their experiment's if there are several."""
        if self.subjects["experiment"].nunique() == 1:
            return self.subjects["subject"].tolist()
        return (self.subjects["experiment"] + "/" + self.subjects["subject"]).tolist()

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know to read the estimates rightly."""
        notes = []
        if self._conditions_added:
            notes.append(
                "No formula named the conditions, so they were allowed to differ: "
                f"{'; '.join(self.effects.texts)}."
            )
        elif self._has_conditions:
            moved = {each.name for own in self.effects.targets.values() for each in own}
            if shared := [name for name in self.names if name not in moved and ":" not in name]:
                notes.append(f"The conditions share {', '.join(shared)}.")
        if self.subjects["experiment"].nunique() > 1 and "experiment" not in self.effects.columns:
            notes.append("The subjects of all experiments are taken as one population.")
        if self.between:
            names = ", ".join(each.parameter.name for each in self.between)
            notes.append(
                f"The terms between subjects ({names}) are centred: all other rows are for a "
                "subject with the sample's mean of each."
            )
        if far := [self.names[at] for at in np.flatnonzero((self._to_zero != 0).sum(axis=0) > 1)]:
            notes.append(
                f"The terms of {', '.join(far)} are never 0, so the values that they move are "
                "extrapolated. With center() in the formula, those are easier to read."
            )
        return tuple(notes)
