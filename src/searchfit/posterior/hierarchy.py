"""A hierarchical model with the likelihoods of its subjects."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from searchfit.engines.floor import PROBABILITY_FLOOR
from searchfit.engines.general.engine import draws_for_sampling
from searchfit.engines.likelihood import Likelihood
from searchfit.errors import InputError
from searchfit.fitting.exact import check_options
from searchfit.fitting.gate import passed
from searchfit.geometry import Floats
from searchfit.observer.displays import Integers
from searchfit.observer.model import Model
from searchfit.posterior.structure import Structure
from searchfit.trials.findings import AsMeant
from searchfit.trials.table import check_trials, is_simulated


class Hierarchy(Structure):
    def __init__(
        self,
        trials: pd.DataFrame,
        model: str | Model,
        *,
        probability_floor: float = PROBABILITY_FLOOR,
        as_meant: AsMeant = (),
        **options: Any,
    ) -> None:
        super().__init__(check_trials(trials), model, **options)
        whole = Likelihood.of_checked(self.trials, model, probability_floor, self.effects)
        check_options(whole, options.get("bounds"), options.get("fixed"))
        self.probability_floor = probability_floor
        self.findings = passed(self.trials, [self.model], as_meant)
        self.simulated = is_simulated(self.trials)
        self.token = uuid.uuid4()
        """Tells a worker process whether it has already prepared this object's likelihoods."""

    @property
    def notes(self) -> tuple[str, ...]:
        return (*(finding.statement for finding in self.findings), *super().notes)

    @cached_property
    def likelihoods(self) -> list[Likelihood]:
        likelihoods = []
        for rows in self.rows:
            trials = self.trials.iloc[rows].reset_index(drop=True)
            own = Likelihood.of_checked(trials, self.model, self.probability_floor, self.effects)
            likelihoods.append(own.with_draws(draws_for_sampling(len(rows))))
        return likelihoods

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "likelihoods"}

    def log_likelihoods(self, subjects: Sequence[int] | Integers, values: Floats) -> Floats:
        """For a row of values each. Minus infinity wherever the model cannot be evaluated."""
        totals, allowed = np.full(len(values), -np.inf), self.links.allows(values)
        for at, params in enumerate(self.params_of_each(values)):
            likelihood = self.likelihoods[subjects[at]]
            if allowed[at]:
                with suppress(InputError):  # A lab's rule can leave the range of its engine.
                    groups = range(len(likelihood.groups))
                    totals[at] = sum(likelihood.group_term(group, params) for group in groups)
        return np.where(np.isfinite(totals), totals, -np.inf)

    def log_likelihood(self, subject: int, values: Floats) -> float:
        return float(self.log_likelihoods([subject], values[None])[0])

    def trial_terms(self, subject: int, values: Floats) -> Floats:
        """Rows of values × the log-likelihoods of a subject's trials, in the order of `rows`."""
        every = map(self.likelihoods[subject].probabilities, self.params_of_each(values))
        return np.log(list(every))

    @cached_property
    def fingerprint(self) -> str:
        """Differs if the model, its priors or the answers do, but not with the order of rows."""
        read = ["experiment", "subject", "task", "set_size", "response"]
        read += sorted(self.effects.columns.difference(read))
        rows = pd.util.hash_pandas_object(self.trials[read], index=False)
        settings = (
            self.model.name,
            self.effects.texts,
            sorted(self.fixed.items()),
            self.links.low.tolist(),
            self.links.high.tolist(),
            self.priors.table.to_numpy().tolist(),
            self.probability_floor,
        )
        return hashlib.sha256(np.sort(rows).tobytes() + repr(settings).encode()).hexdigest()
