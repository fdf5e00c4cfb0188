"""The parts of an observer. Each declares its parameters and says what they do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

from searchfit.observer.evidence import EvidenceFunction, evidence
from searchfit.observer.parameters import Parameter, Params, subscript
from searchfit.observer.scenes import Scene, Variable
from searchfit.trials.names import TASKS

Pooling = Literal["sum", "max"]

PRECISION_LIMITS = (1e-6, 5000.0)


@dataclass
class Observer:
    """The numbers that govern the trials of one task and set size."""

    task: str
    set_size: int
    mean_precision: float = math.nan
    precision_scale: float = 0.0
    """The scale of the gamma distribution of precision; 0 when every item has the mean."""
    criterion: float = math.nan
    """The answer is "present", or "above", when the decision variable exceeds this."""
    alpha: float = math.inf
    """The inverse scale of decision noise."""
    evidence: EvidenceFunction = evidence
    pooling: Pooling = "sum"
    """Detection: log Σ exp of the items' evidence, or the largest."""
    beta: float = 0.0
    lapse: float = 0.0
    swap_rates: tuple[float, float] = (0.0, 0.0)
    swap_growth: float = 0.0
    swap_reach: float = 0.0
    variable: Variable | None = None
    """A decision variable that takes the place of pooled evidence."""

    @property
    def sums_evidence(self) -> bool:
        """The sum over one item is that item's evidence, as is the largest."""
        return self.pooling == "sum" and self.set_size > 1


class Part(ABC):
    name: str
    replaces: str | None = None
    """The default part whose place this one takes. Without one, it is an addition."""
    contains: str | None = None
    """Another part that is a special case of this one."""
    tasks: tuple[str, ...] = TASKS
    fewest_set_sizes = 1
    smooths_steps = False

    @abstractmethod
    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        """The free parameters that trials of these set sizes and tasks need."""

    @abstractmethod
    def apply(self, observer: Observer, params: Params) -> None:
        """Set this part's fields of the observer."""

    def imitate(self, observers: Collection[Observer]) -> dict[str, float]:
        """Values with which this part acts like the one that it stands in for in `observers`."""
        return {}

    def refusal(self, scene: Scene) -> str:
        """Why it makes no sense for displays of this kind, or "" if it does."""
        return ""


_MEAN_PRECISION = Parameter(
    "J",
    low=0.01,
    high=1000,
    limits=PRECISION_LIMITS,
    guesses=(0.03, 0.3, 1.2, 3.5, 9.0, 25.0, 80.0, 300.0),
    family="J",
    label="Mean precision",
    symbol="𝐽̄",
)


def _mean_precision_at(set_size: int) -> Parameter:
    symbol = _MEAN_PRECISION.symbol + subscript(set_size)
    return replace(_MEAN_PRECISION, name=f"J{set_size}", set_size=set_size, symbol=symbol)


class PrecisionBySetSize(Part):
    """A free mean precision at each set size. A lone item is localized whatever it is."""

    name = "precision"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        only_localizes = set(tasks) <= {"localization"}
        telling = [size for size in sorted(set_sizes) if size > 1 or not only_localizes]
        return [_mean_precision_at(size) for size in telling]

    def apply(self, observer: Observer, params: Params) -> None:
        lone = observer.set_size == 1 and observer.task == "localization"
        observer.mean_precision = 1.0 if lone else params[f"J{observer.set_size}"]

    def imitate(self, observers: Collection[Observer]) -> dict[str, float]:
        return {f"J{each.set_size}": each.mean_precision for each in observers}


class PowerLawPrecision(Part):
    """Mean precision is J1 · N^exponent."""

    name = "power"
    replaces = "precision"
    contains = "constant"
    fewest_set_sizes = 2

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        at_one = replace(_mean_precision_at(1), set_size=None, label="Mean precision at N = 1")
        exponent = Parameter(
            "exponent",
            low=-4,
            high=2,
            limits=(-10, 10),
            guesses=(-1.0,),
            scale="linear",
            neutral=0,
            label="Exponent of set size",
        )
        return [at_one, exponent]

    def apply(self, observer: Observer, params: Params) -> None:
        precision: Any = params["J1"] * observer.set_size ** params["exponent"]
        low, high = PRECISION_LIMITS
        if isinstance(precision, (float, int)):
            observer.mean_precision = min(max(precision, low), high)
        else:  # One for each trial.
            observer.mean_precision = precision.clip(low, high)

    def imitate(self, observers: Collection[Observer]) -> dict[str, float]:
        return {"J1": next(iter(observers)).mean_precision}


class ConstantPrecision(Part):
    """One mean precision for all set sizes."""

    name = "constant"
    replaces = "precision"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        return [_MEAN_PRECISION]

    def apply(self, observer: Observer, params: Params) -> None:
        observer.mean_precision = params["J"]


class VariablePrecision(Part):
    """Each item's precision is drawn from a gamma distribution with scale `tau`."""

    name = "variable"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        tau = Parameter(
            "tau",
            low=0.01,
            high=1000,
            limits=PRECISION_LIMITS,
            guesses=(0.3, 4.0, 25.0, 600.0),
            raises_steps=True,
            neutral=0,
            label="Precision scale τ",
            symbol="τ",
        )
        return [tau]

    def apply(self, observer: Observer, params: Params) -> None:
        observer.precision_scale = params["tau"]


class EqualPrecision(Part):
    """Every item has exactly the mean precision."""

    name = "equal"
    replaces = "variable"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        return []

    def apply(self, observer: Observer, params: Params) -> None:
        observer.precision_scale = 0.0


class ObliqueEffect(Part):
    """An item at the physical angle s has its mean precision divided by (1 + β |sin 2s|)²."""

    name = "oblique"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        beta = Parameter(
            "beta",
            low=0,
            high=4,
            limits=(0, 10),
            guesses=(0.5,),
            scale="linear",
            neutral=0,
            label="Oblique effect β",
            symbol="β",
        )
        return [beta]

    def apply(self, observer: Observer, params: Params) -> None:
        observer.beta = params["beta"]

    def refusal(self, scene: Scene) -> str:
        return (
            "A linear feature has no oblique effect. Leave `+oblique` out." if scene.linear else ""
        )


class DecisionNoise(Part):
    """Choose by a softmax of the decision variable, with one inverse temperature per task."""

    name = "noise"
    smooths_steps = True

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        return [
            Parameter(
                f"alpha_{task}",
                low=0.001,
                high=1000,
                limits=(1e-6, math.inf),
                guesses=(0.02, 0.2, 1.0, 4.0, 20.0),
                family="alpha",
                task=task,
                neutral=math.inf,
                label=f"α in {task}",
                symbol=f"α({task[:3]}.)",
            )
            for task in sorted(tasks)
        ]

    def apply(self, observer: Observer, params: Params) -> None:
        observer.alpha = params[f"alpha_{observer.task}"]


class Lapse(Part):
    """On some trials, guess evenly among the possible responses."""

    name = "lapse"

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        lapse = Parameter(
            "lapse",
            low=0,
            high=0.9,
            limits=(0, 1),
            guesses=(0.03, 0.25),
            scale="linear",
            neutral=0,
            unit=0.1,
            is_rate=True,
            label="Lapse rate",
        )
        return [lapse]

    def apply(self, observer: Observer, params: Params) -> None:
        observer.lapse = params["lapse"]


def _swap_parameter(
    name: str, label: str, *, high: float, guesses: tuple[float, ...], neutral: float | None = None
) -> Parameter:
    return Parameter(
        name,
        low=0,
        high=high,
        limits=(0, high),
        guesses=guesses,
        scale="linear",
        task="localization",
        neutral=neutral,
        unit=high / 4,
        is_rate=high <= 1,
        label=label,
    )


class Swap(Part):
    """Localization: the response may land on a slot near the chosen one, round the ring."""

    name = "swap"
    tasks = ("localization",)

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        return [
            _swap_parameter("swap_up", "Swap rate, upward", high=0.5, guesses=(0.05,), neutral=0),
            _swap_parameter(
                "swap_down", "Swap rate, downward", high=0.5, guesses=(0.05,), neutral=0
            ),
            _swap_parameter("swap_reach", "Swap reach", high=1, guesses=(0.3,)),
            _swap_parameter("swap_growth", "Swap growth", high=12, guesses=(1.0, 10.0)),
        ]

    def apply(self, observer: Observer, params: Params) -> None:
        if observer.task == "localization":
            observer.swap_rates = (params["swap_up"], params["swap_down"])
            observer.swap_reach, observer.swap_growth = params["swap_reach"], params["swap_growth"]


DEFAULT_PARTS: tuple[Part, ...] = (PrecisionBySetSize(), VariablePrecision())
OPTIONAL_PARTS: dict[str, Part] = {
    part.name: part
    for part in (
        DecisionNoise(),
        Lapse(),
        EqualPrecision(),
        PowerLawPrecision(),
        ConstantPrecision(),
        ObliqueEffect(),
        Swap(),
    )
}
