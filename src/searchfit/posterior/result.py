"""The result of a hierarchical fit."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from html import escape
from importlib.metadata import version
from itertools import combinations, product

import numpy as np
import pandas as pd

from searchfit.files import PathLike, replacing
from searchfit.geometry import Floats
from searchfit.posterior.chains import Chain
from searchfit.posterior.checks import left_out, predicted_accuracy
from searchfit.posterior.diagnostics import (
    LEAST_ESS,
    MOST_R_HAT,
    arviz,
    diagnose,
    least_ess,
    shortfall,
)
from searchfit.posterior.hierarchy import Hierarchy
from searchfit.posterior.priors import spread_name

_ENDS = (0.025, 0.975)
_LOO_DRAWS = 1000
_TRACE_DRAWS = 1000
_PREDICTIVE_DRAWS = 200
_SCALES = (
    "Parameters are the median subject's, in natural units. Effects and spreads (sd) are on the "
    "scale of the logarithm, or of the logit for a rate. Intervals hold 95%."
)


class Posterior:
    """The draws of `sample`, and tables of them. Each table has a column `converged`.

    Attributes:
        summary: A row for each parameter's median subject, each effect and each spread over
            subjects: `name`, `mean`, `lower`, `upper` (95%), `r_hat`, and `ess` (the lesser of
            bulk and tail).
        subjects: `experiment`, `subject`, `name`, `median`, `lower` and `upper`. A subject's
            values include the effects of their properties.
        correlations: As `summary`, for each two parameters over subjects.
        diagnostics: `r_hat`, `ess_bulk` and `ess_tail` for every row of those three.
        converged: Whether all R-hats are under 1.01, and all effective sample sizes over 400.
        draws: For each name in `summary`, an array of chains × draws.
        priors: The range that holds 95% of each prior.
        notes: What a reader must know, such as what was centred or shared.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization' and set_size == 4")
        >>> short = sf.sample(trials, "optimal", chains=2, max_draws=50, cores=1)
        >>> short.converged, short.draws["tau"].shape, len(short.subjects)
        (False, (2, 50), 6)
        >>> short.to_arviz().posterior["subjects"].dims
        ('chain', 'draw', 'subject', 'name')
        >>> short.loo()["pareto_k"].size, short.predictive()["set_size"].tolist()
        (300, [4])
    """

    def __init__(self, hierarchy: Hierarchy, chains: Sequence[Chain]) -> None:
        self.hierarchy, self.chains = hierarchy, tuple(chains)
        self.model, self.formulas = hierarchy.model.name, hierarchy.effects.texts
        self.seed, self.simulated = chains[0].seed, hierarchy.simulated
        self.priors, self.notes = hierarchy.priors.table, hierarchy.notes

        names = hierarchy.names
        basis = hierarchy.priors.basis
        named = hierarchy.at_zero(basis.T)
        covariance = named.T @ np.linalg.inv(self._drawn("precision")) @ named
        spreads = np.sqrt(np.diagonal(covariance, axis1=2, axis2=3))
        own, between = np.split(self._drawn("coefficients"), [len(names)], axis=2)
        medians = hierarchy.links.natural(hierarchy.at_zero(own))
        columns = np.concatenate([medians, between, spreads], axis=2)
        rows = [*(each.name for each in hierarchy.coefficients), *map(spread_name, names)]
        self.draws = dict(zip(rows, np.moveaxis(columns, 2, 0), strict=True))

        first, second = np.triu_indices(len(names), 1)
        products = spreads[..., first] * spreads[..., second]
        self._correlations = covariance[..., first, second] / products
        self._pairs = [f"cor({a}, {b})" for a, b in combinations(names, 2)]
        self._values = self._drawn("values") @ basis.T
        self._subjects = hierarchy.links.natural(hierarchy.at_zero(self._values))

        flat = self._subjects.reshape(*columns.shape[:2], -1)
        whose = [f"{name} of subject {label}" for label, name in product(hierarchy.labels, names)]
        self.diagnostics = diagnose(np.concatenate([columns, self._correlations, flat], axis=2))
        self.diagnostics.insert(0, "name", [*rows, *self._pairs, *whose])
        self.r_hat = float(self.diagnostics["r_hat"].max(skipna=False))
        self.ess = float(least_ess(self.diagnostics).min(skipna=False))
        self.converged = self.r_hat < MOST_R_HAT and self.ess > LEAST_ESS

        self.summary = self._summarised(rows, columns)
        self.correlations = self._summarised(self._pairs, self._correlations)
        lower, median, upper = np.quantile(flat, (_ENDS[0], 0.5, _ENDS[1]), axis=(0, 1))
        labelled = hierarchy.subjects.merge(pd.DataFrame({"name": names}), how="cross")
        self.subjects = self._marked(labelled.assign(median=median, lower=lower, upper=upper))

    def _drawn(self, name: str) -> Floats:
        return np.stack([chain.draws[name] for chain in self.chains if chain.draws])

    def _summarised(self, names: list[str], draws: Floats) -> pd.DataFrame:
        diagnostics = self.diagnostics.set_index("name").loc[names]
        pooled = draws.reshape(self.n_draws * len(self.chains), len(names))
        lower, upper = np.quantile(pooled, _ENDS, axis=0)
        table = {"name": names, "mean": pooled.mean(axis=0), "lower": lower, "upper": upper}
        checks = {"r_hat": diagnostics["r_hat"].array, "ess": least_ess(diagnostics).array}
        return self._marked(pd.DataFrame(table | checks))

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(converged=self.converged)
        return table.assign(simulated=1) if self.simulated else table

    @property
    def n_draws(self) -> int:
        """Per chain."""
        return self.chains[0].n_draws

    @property
    def verdict(self) -> str:
        """A sentence or two on convergence."""
        figures = (
            f"with {len(self.chains)} chains of {self.n_draws:,} draws, the largest R-hat is "
            f"{self.r_hat:.4f} and the least effective sample size {self.ess:,.0f}"
        )
        if self.converged:
            return f"Converged: {figures}."
        worst = self.diagnostics["name"].iloc[int(shortfall(self.diagnostics).argmax())]
        return (
            f"NOT CONVERGED: {figures} (needed: under {MOST_R_HAT} and over {LEAST_ESS}; worst: "
            f"{worst}). Do not report these estimates. Raise max_draws, or simplify the model."
        )

    def _heading(self) -> Iterator[str]:
        trials = "simulated trials" if self.simulated else "trials"
        yield (
            f"Posterior of {'; '.join([self.model, *self.formulas])}, for "
            f"{len(self.hierarchy.rows)} subjects and {len(self.hierarchy.trials):,} {trials}"
        )
        yield self.verdict
        if fixed := self.hierarchy.fixed:
            yield f"Fixed: {', '.join(f'{name} = {value:g}' for name, value in fixed.items())}."

    def _printed(self) -> pd.DataFrame:
        formats = dict.fromkeys(("mean", "lower", "upper"), "{:.4g}")
        formats |= {"r_hat": "{:.3f}", "ess": "{:.0f}"}
        table = self.summary.set_index("name").rename_axis(None)
        return pd.DataFrame({name: table[name].map(form.format) for name, form in formats.items()})

    def __repr__(self) -> str:
        return "\n".join([*self._heading(), self._printed().to_string(), _SCALES, *self.notes])

    def _repr_html_(self) -> str:
        title, *lines = map(escape, self._heading())
        notes = "<br>".join(map(escape, (_SCALES, *self.notes)))
        return (
            f"<p><strong>{title}</strong><br>{'<br>'.join(lines)}</p>"
            f"{self._printed().to_html(border=0)}<p><small>{notes}</small></p>"
        )

    def to_arviz(self) -> "arviz.InferenceData":
        """The draws, for ArviZ.

        Returns:
            A variable for each row of `summary`, and the arrays `subjects` and `correlations`.
        """
        # A slash in a level's name would start a group in the stored file.
        variables = {name.replace("/", "∕"): draws for name, draws in self.draws.items()}
        variables["subjects"] = self._subjects
        if self._pairs:
            variables["correlations"] = self._correlations
        record = {
            "inference_library": "searchfit",
            "inference_library_version": version("searchfit"),
            "model": self.model,
            "formulas": "; ".join(self.formulas),
            "seed": str(self.seed),
            "converged": int(self.converged),
            "simulated": int(self.simulated),
            "notes": " ".join([self.verdict, *self.notes]),
        }
        hierarchy = self.hierarchy
        coords = {"subject": hierarchy.labels, "name": hierarchy.names, "pair": self._pairs}
        dims = {"subjects": ["subject", "name"], "correlations": ["pair"]}
        data = arviz.dict_to_dataset(variables, attrs=record, coords=coords, dims=dims)
        del data.attrs["created_at"]  # The same draws should make the same file.
        return arviz.InferenceData(posterior=data)

    def save(self, path: PathLike) -> None:
        """Write the draws as NetCDF, which `arviz.from_netcdf` opens.

        Args:
            path: The file, usually ending in `.nc`.
        """
        with replacing(path) as draft:
            self.to_arviz().to_netcdf(str(draft))

    def traces(self) -> pd.DataFrame:
        """The draws of the rows of `summary`, as a table.

        Returns:
            A row per `name`, `chain` and `draw`, with its `value`. Long chains are thinned to at
            most 1,000 draws.
        """
        kept = np.arange(0, self.n_draws, math.ceil(self.n_draws / _TRACE_DRAWS))
        levels = {"name": list(self.draws), "chain": range(len(self.chains)), "draw": kept}
        table = pd.DataFrame(product(*levels.values()), columns=list(levels))
        values = np.stack([draws[:, kept] for draws in self.draws.values()])
        return self._marked(table.assign(value=values.ravel()))

    def loo(self) -> pd.DataFrame:
        """Predict each trial from all others, by Pareto-smoothed importance sampling.

        Returns:
            A row per trial, in order: `experiment`, `subject`, `elpd_loo` (the log probability of
            its response), `p_loo` (its share of the effective parameters) and `pareto_k`,
            which is blank where the weights are nearly equal.
        """
        return self._marked(self._left_out)

    @cached_property
    def _left_out(self) -> pd.DataFrame:
        return left_out(self.hierarchy, self._thinned(_LOO_DRAWS))

    def predictive(self) -> pd.DataFrame:
        """Compare accuracy with that of new answers by the same subjects to the same displays.

        Returns:
            A row per task, set size, presence, condition and level of the formulas' categories:
            the `observed` mean over subjects, and the `mean`, `lower` and `upper` (95%) predicted.
        """
        rng, draws = np.random.default_rng(self.seed), self._thinned(_PREDICTIVE_DRAWS)
        return self._marked(predicted_accuracy(self.hierarchy, draws, rng))

    def _thinned(self, count: int) -> Floats:
        """Evenly spaced draws of the subjects' values: draws × subjects × parameters."""
        pooled = np.concatenate(self._values)
        return pooled[np.linspace(0, len(pooled) - 1, min(count, len(pooled))).astype(int)]
