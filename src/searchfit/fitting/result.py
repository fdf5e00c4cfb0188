"""A finished fit, its file format, and the table of many."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypedDict

import pandas as pd

from searchfit.errors import InputError
from searchfit.files import PathLike, write_text
from searchfit.observer.formulas import Coding, joined
from searchfit.observer.model import has_times
from searchfit.observer.parameters import Parameter
from searchfit.trials.findings import MARKS

FORMAT_VERSION = 2
"""A fit without formulas is still written in format 1, which earlier versions read."""

_LABELS = ("experiment", "subject", "condition", "task", "model")
_SCORES = ("n_trials", "n_params", "log_likelihood", "aic", "bic")
# Files written before these fields existed lack them.
_OF_FORMULAS = ("formulas", "levels", "centred")
_OPTIONAL = ("undetermined", "no_effect", "facts", "simulated", "error", *_OF_FORMULAS)
_CONVENTION = (
    "Precision J is κ I1(κ)/I0(κ) with one period as 2π; on a line, κ with the range as π."
)
_OF_TIMES = "The likelihood is a density of answers and times in seconds, not of answers alone."


_version = cache(version)


def _versions() -> dict[str, str]:
    return {name: _version(name) for name in ("searchfit", "numpy", "scipy", "numba", "pybads")}


@dataclass(frozen=True)
class Start:
    """One local search: where it began and what it reached."""

    initial: dict[str, float]
    params: dict[str, float]
    log_likelihood: float
    evaluations: int


@dataclass(frozen=True, repr=False)
class Fit:
    """Maximum-likelihood estimates, in natural units, with all that is needed to repeat them.

    Examples:
        >>> import searchfit as sf
        >>> mine = sf.example_trials().query("subject == '1' and task == 'localization'")
        >>> fit = sf.fit(mine, "optimal", fixed={"tau": 10})
        >>> fit.task, fit.n_params, fit.fixed, fit.simulated
        ('localization', 3, ('tau',), True)
        >>> fit.log_likelihood == sf.Likelihood(mine, fit.model)(fit.params)
        True
    """

    experiment: str
    subject: str
    condition: str
    task: str
    """`detection`, `localization` or `joint`."""
    model: str
    n_trials: int
    log_likelihood: float
    params: dict[str, float]
    """A value for every parameter of the model, fitted or not."""
    bounds: dict[str, tuple[float, float]]
    """Of the free parameters only."""
    probability_floor: float
    seed: int
    starts: tuple[Start, ...]
    draws: int | None = None
    """Simulated responses per trial if the likelihood was sampled; None if it was exact."""
    versions: dict[str, str] = field(default_factory=_versions)
    undetermined: tuple[str, ...] = ()
    """Free parameters whose estimates mean little, because the trials hardly bear on them."""
    no_effect: tuple[str, ...] = ()
    """Parameters that leave the likelihood as it is. Their values in `params` are no estimates."""
    facts: tuple[str, ...] = ()
    """What was found in the trials, such as `at_chance`."""
    simulated: bool = False
    """Whether the trials were simulated."""
    formulas: tuple[str, ...] = ()
    """Those whose effects are in `params`."""
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Of each category in the formulas. The first is the reference."""
    centred: dict[str, float] = field(default_factory=dict)
    """Where a formula's number is never 0: values at its mean. `bounds` apply to these."""
    error: dict[str, float] = field(default_factory=dict)
    """Where the likelihood is estimated from fixed draws: what `Likelihood.error` gives here."""

    @property
    def coding(self) -> Coding:
        """The formulas with their levels. Given as `formulas`, it suits any part of the trials."""
        return Coding(self.formulas, self.levels)

    @property
    def n_params(self) -> int:
        """The parameters that count towards AIC and BIC: those neither fixed nor idle."""
        return len(self.bounds)

    @property
    def fixed(self) -> tuple[str, ...]:
        """The parameters that were given, not fitted."""
        return tuple(name for name in self.params if name not in (*self.bounds, *self.no_effect))

    @property
    def aic(self) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * self.n_params - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. Lower is better."""
        return self.n_params * math.log(self.n_trials) - 2 * self.log_likelihood

    @property
    def at_bound(self) -> tuple[str, ...]:
        """The parameters that lie within 1% of a bound: the data do not pin them down."""
        values = self.params | self.centred
        return tuple(
            name
            for name, ends in self.bounds.items()
            if name not in self.no_effect and any(is_near(values[name], end) for end in ends)
        )

    def _heading(self) -> list[str]:
        who = [f"{name} {getattr(self, name)}" for name in _LABELS[:3] if getattr(self, name)]
        who.append(f"{self.n_trials} {'simulated trials' if self.simulated else 'trials'}")
        lines = [
            f"{self.model}, {self.task}: {', '.join(who)}",
            f"log-likelihood {self.log_likelihood:.2f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}",
        ]
        if self.error:
            lines.append(
                f"Estimated from fixed draws, with standard errors of "
                f"{self.error['log_likelihood']:.2g} in the log-likelihood and at most "
                f"{self.error['probability']:.2g} in a probability."
            )
        if self.formulas:
            references = [f"{name} = {levels[0]}" for name, levels in self.levels.items()]
            baseline = f" (reference: {', '.join(references)})" if references else ""
            lines.append(f"{joined(self.formulas)}{baseline}")
            lines.append("Effects add to the logarithm of a parameter, or to the logit of a rate.")
        if self.facts:
            lines.append(f"Note: {in_words(self.facts)}.")
        return lines

    def _convention(self) -> str:
        return _OF_TIMES if has_times(self.model) else _CONVENTION

    def _estimates(self) -> list[tuple[str, str, str]]:
        """Each parameter's name, value and note."""
        notes = dict.fromkeys(self.fixed, "fixed") | dict.fromkeys(self.at_bound, "on a bound")
        for name in self.undetermined:
            notes[name] = "on a bound, undetermined" if name in notes else "undetermined"
        notes |= dict.fromkeys(self.no_effect, "no effect")
        return [
            (name, "-" if name in self.no_effect else f"{value:.4g}", notes.get(name, ""))
            for name, value in self.params.items()
        ]

    def __repr__(self) -> str:
        width = max(map(len, self.params), default=0)
        rows = [
            f"  {name:<{width}}  {value}" + (f"  ({note})" if note else "")
            for name, value, note in self._estimates()
        ]
        return "\n".join([*self._heading(), *rows, self._convention()])

    def _repr_html_(self) -> str:
        title, *lines = map(escape, self._heading())
        table = pd.DataFrame(self._estimates(), columns=["parameter", "value", "note"])
        return (
            f"<p><strong>{title}</strong><br>{'<br>'.join(lines)}</p>"
            f"{table.to_html(index=False, border=0)}<p><small>{self._convention()}</small></p>"
        )

    def to_json(self) -> str:
        """The text that `save` writes.

        Returns:
            JSON that holds every field, and the scores for readers without searchfit.
        """
        return json.dumps(self.to_record(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def to_record(self) -> dict[str, Any]:
        """The content of `to_json`, as plain values."""
        summary = {name: getattr(self, name) for name in (*_LABELS, *_SCORES, "at_bound", "fixed")}
        record = {"format_version": FORMAT_VERSION, **summary}
        record |= {each.name: getattr(self, each.name) for each in fields(self)}
        record["starts"] = list(map(vars, self.starts))
        if not self.error:
            del record["error"]
        if not self.formulas:
            record = {name: value for name, value in record.items() if name not in _OF_FORMULAS}
            record["format_version"] = 1
        return record

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "This text") -> "Fit":
        """The fit that `to_json` described.

        Args:
            text: JSON from this version or an earlier one.
            source: What an error calls the text.

        Returns:
            The fit.

        Examples:
            >>> import searchfit as sf
            >>> fit = sf.fit(sf.example_trials().head(100), "optimal")
            >>> sf.Fit.from_json(fit.to_json()) == fit
            True
        """
        try:
            record = json.loads(text)
            found = record["format_version"]
            if found in (1, FORMAT_VERSION):
                names = [e.name for e in fields(cls) if e.name in record or e.name not in _OPTIONAL]
                values = {name: record[name] for name in names}
                values |= {name: tuple(v) for name, v in values.items() if isinstance(v, list)}
                values["bounds"] = {name: tuple(pair) for name, pair in record["bounds"].items()}
                values["levels"] = {k: tuple(v) for k, v in record.get("levels", {}).items()}
                values["starts"] = tuple(Start(**start) for start in record["starts"])
                return cls(**values)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{source} is not a whole searchfit fit ({type(error).__name__}: {error}). "
                "Delete it and fit again."
            ) from None
        raise InputError(
            f"{source} has fit format {found}, and this searchfit reads format {FORMAT_VERSION}. "
            "Upgrade searchfit."
        )

    def save(self, path: PathLike) -> None:
        """Write the fit as JSON.

        Args:
            path: The file, which is replaced only once the new one is complete.
        """
        write_text(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> "Fit":
        """Read a fit from `save` or from the workflow.

        Args:
            path: The JSON file.

        Returns:
            The fit.

        Examples:
            >>> import searchfit as sf
            >>> import tempfile
            >>> fit = sf.fit(sf.example_trials().head(100), "optimal")
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     fit.save(f"{folder}/fit.json")
            ...     sf.Fit.load(f"{folder}/fit.json") == fit
            True
        """
        return cls.from_json(Path(path).read_bytes(), str(path))


def is_near(value: float, bound: float) -> bool:
    return math.isclose(value, bound, rel_tol=0.01, abs_tol=1e-6)


class Labels(TypedDict):
    experiment: str
    subject: str
    condition: str
    task: str


def labels_of(trials: pd.DataFrame) -> Labels:
    """What a fit of these trials is of. Pooled subjects or conditions are listed together."""
    experiment, subject, condition = (
        ", ".join(sorted(trials[name].unique(), key=lambda label: (len(label), label)))
        for name in _LABELS[:3]
    )
    task = "joint" if trials["task"].nunique() > 1 else trials["task"].iloc[0]
    return Labels(experiment=experiment, subject=subject, condition=condition, task=task)


def fits_table(fits: Iterable[Fit]) -> pd.DataFrame:
    """Gather fits in a table, as in `tables/fits.csv`.

    Args:
        fits: Fits of any subjects and models.

    Returns:
        One row per fit: its labels, scores and `at_bound`; a column per parameter, blank where the
        fit lacks it or it has no effect; the names of those `undetermined`; the `facts` found in
        the trials; and, if any fit has them, `formulas`, `log_likelihood_error` and `simulated`.
        Effects are parameters.

    Examples:
        >>> import searchfit as sf
        >>> trials = sf.example_trials().query("task == 'localization'")
        >>> fits = [sf.fit(own, "optimal") for _, own in trials.groupby("subject")]
        >>> sf.fits_table(fits)[["subject", "model", "n_trials", "simulated"]]
          subject    model  n_trials  simulated
        0       1  optimal       300          1
        1       2  optimal       300          1
        2       3  optimal       300          1
    """
    fits = list(fits)
    summary = pd.DataFrame(
        [{name: getattr(fit, name) for name in (*_LABELS, *_SCORES)} for fit in fits],
        columns=[*_LABELS, *_SCORES],
    )
    summary["at_bound"] = [" ".join(fit.at_bound) for fit in fits]
    # The fullest fit sets the order of the columns; mean precisions lead, by set size.
    names = dict.fromkeys(n for fit in sorted(fits, key=lambda f: -f.n_params) for n in fit.params)
    order = sorted(names, key=lambda name: int(name[1:]) if name[1:].isdigit() else math.inf)
    values = [{n: v for n, v in fit.params.items() if n not in fit.no_effect} for fit in fits]
    table = summary.join(pd.DataFrame(values, columns=order, dtype=float))
    table["undetermined"] = [" ".join(fit.undetermined) for fit in fits]
    table["facts"] = [" ".join(fit.facts) for fit in fits]
    if any(fit.formulas for fit in fits):
        table["formulas"] = [joined(fit.formulas) for fit in fits]
    if any(fit.error for fit in fits):
        table["log_likelihood_error"] = [fit.error.get("log_likelihood", 0.0) for fit in fits]
    if any(fit.simulated for fit in fits):
        table["simulated"] = [int(fit.simulated) for fit in fits]
    return table


def params_in(row: Mapping[str, Any], parameters: Iterable[Parameter]) -> dict[str, float]:
    """The values in a row of `fits_table`. A blank has no effect, so any value will do for it."""
    return {e.name: max(e.low, 0) if pd.isna(row[e.name]) else row[e.name] for e in parameters}


def formulas_in(row: Mapping[str, Any]) -> str:
    """Those of a row of `fits_table`."""
    return row["formulas"] if isinstance(row.get("formulas"), str) else ""


def in_words(facts: Iterable[str]) -> str:
    return ", ".join(MARKS.get(name, name) for name in facts)


def is_among(name: str, marked: str) -> bool:
    """Whether a cell such as `at_bound` names a parameter. An effect's name may hold spaces."""
    return f" {name} " in f" {marked} "
