"""A finished fit, its file format, and the table of many."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

import pandas as pd

from searchfit.errors import InputError
from searchfit.files import PathLike, write_text

FORMAT_VERSION = 1

_LABELS = ("experiment", "subject", "condition", "task", "model")
_SCORES = ("n_trials", "n_params", "log_likelihood", "aic", "bic")


def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("searchfit", "numpy", "scipy", "numba", "pybads")}


@dataclass(frozen=True)
class Start:
    """One local search: where it began and what it reached."""

    initial: dict[str, float]
    params: dict[str, float]
    log_likelihood: float
    evaluations: int


@dataclass(frozen=True, repr=False)
class Fit:
    """Maximum-likelihood estimates, in natural units, with all that is needed to repeat them."""

    experiment: str
    subject: str
    condition: str
    task: str
    """`detection`, `localization` or `joint`."""
    model: str
    n_trials: int
    log_likelihood: float
    params: dict[str, float]
    bounds: dict[str, tuple[float, float]]
    """Of the free parameters only."""
    probability_floor: float
    seed: int
    starts: tuple[Start, ...]
    draws: int | None = None
    """Simulated responses per trial if the likelihood was sampled; None if it was exact."""
    versions: dict[str, str] = field(default_factory=_versions)

    @property
    def n_params(self) -> int:
        return len(self.bounds)

    @property
    def fixed(self) -> tuple[str, ...]:
        """The parameters that were given, not fitted."""
        return tuple(name for name in self.params if name not in self.bounds)

    @property
    def aic(self) -> float:
        return 2 * self.n_params - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return self.n_params * math.log(self.n_trials) - 2 * self.log_likelihood

    @property
    def at_bound(self) -> tuple[str, ...]:
        """The parameters that lie within 1% of a bound: the data do not pin them down."""
        return tuple(
            name
            for name, ends in self.bounds.items()
            if any(math.isclose(self.params[name], end, rel_tol=0.01, abs_tol=1e-6) for end in ends)
        )

    def __repr__(self) -> str:
        who = [f"{name} {getattr(self, name)}" for name in _LABELS[:3] if getattr(self, name)]
        notes = dict.fromkeys(self.fixed, "  (fixed)") | dict.fromkeys(
            self.at_bound, "  (on a bound)"
        )
        width = max(map(len, self.params), default=0)
        return "\n".join(
            [
                f"{self.model}, {self.task}: {', '.join([*who, f'{self.n_trials} trials'])}",
                f"log-likelihood {self.log_likelihood:.2f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}",
                *(
                    f"  {name:<{width}}  {value:.4g}{notes.get(name, '')}"
                    for name, value in self.params.items()
                ),
                "Precision is J = κ I1(κ)/I0(κ), with orientations doubled onto the full circle.",
            ]
        )

    def to_json(self) -> str:
        summary = {name: getattr(self, name) for name in (*_LABELS, *_SCORES, "at_bound", "fixed")}
        record = {"format_version": FORMAT_VERSION, **summary, **asdict(self)}
        return json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "This text") -> "Fit":
        try:
            record = json.loads(text)
            found = record["format_version"]
            if found == FORMAT_VERSION:
                values = {each.name: record[each.name] for each in fields(cls)}
                values["bounds"] = {name: tuple(pair) for name, pair in record["bounds"].items()}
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
        write_text(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> "Fit":
        return cls.from_json(Path(path).read_bytes(), str(path))


class Labels(TypedDict):
    experiment: str
    subject: str
    condition: str
    task: str


def labels_of(trials: pd.DataFrame) -> Labels:
    """What a fit of these trials is of. Pooled subjects or conditions are listed together."""
    experiment, subject, condition = (", ".join(trials[name].unique()) for name in _LABELS[:3])
    task = "joint" if trials["task"].nunique() > 1 else trials["task"].iloc[0]
    return Labels(experiment=experiment, subject=subject, condition=condition, task=task)


def fits_table(fits: Iterable[Fit]) -> pd.DataFrame:
    """One row per fit and a column per parameter, blank where the fit has no such parameter."""
    fits = list(fits)
    summary = pd.DataFrame(
        [{name: getattr(fit, name) for name in (*_LABELS, *_SCORES)} for fit in fits],
        columns=[*_LABELS, *_SCORES],
    )
    summary["at_bound"] = [" ".join(fit.at_bound) for fit in fits]
    # The fullest fit sets the order of the columns; mean precisions lead, by set size.
    names = dict.fromkeys(n for fit in sorted(fits, key=lambda f: -f.n_params) for n in fit.params)
    order = sorted(names, key=lambda name: int(name[1:]) if name[1:].isdigit() else math.inf)
    return summary.join(pd.DataFrame([fit.params for fit in fits], columns=order))
