"""The settings of config/networks.yaml, which docs/networks.md explains.

The defaults here are those of the paper's authors.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from searchfit.errors import unknown_name
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS
from searchfit.papers.nicholson_prinz.set_size.stimuli import MAX_LAYOUTS, SET_SIZES, STIMULI
from searchfit.settings import Settings, StudySettings

TRAININGS = ("transfer", "transfer_dense", "scratch")
LABELS = ("largest", "random", "multi")


def _known(kind: str, names: list[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise unknown_name(kind, name, names)
        return name

    return AfterValidator(check)


_ONCE_EACH = AfterValidator(lambda names: list(dict.fromkeys(names)))
NetworkName = Annotated[str, _known("network", list(NETWORKS))]
Networks = Annotated[list[NetworkName], _ONCE_EACH]
Stimuli = Annotated[list[Annotated[str, _known("stimulus", list(STIMULI))]], _ONCE_EACH]
Labels = Annotated[list[Annotated[str, _known("labelling", list(LABELS))]], _ONCE_EACH]
FolderName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]


class TrainingSettings(Settings):
    replicates: int = Field(default=8, ge=1, le=100)
    optimizer: Literal["sgd", "adam"] = "sgd"
    learning_rate: float = Field(default=0.001, gt=0, le=10)
    decay: bool = False
    batch_size: int = Field(default=64, ge=2, le=4096)
    check_every: int = Field(default=50, ge=1)
    patience: int = Field(default=20, ge=0)
    patience_of: dict[NetworkName, Annotated[int, Field(ge=0)]] = {}
    max_epochs: float = Field(default=200, gt=0, le=10_000)

    def schedule(self, network: str) -> dict[str, Any]:
        shared = self.model_dump(exclude={"replicates", "patience_of"})
        return {**shared, "patience": self.patience_of.get(network, self.patience)}


class RegimeSettings(Settings):
    transfer: TrainingSettings = TrainingSettings()
    transfer_dense: TrainingSettings = TrainingSettings()
    scratch: TrainingSettings = TrainingSettings()


class RunSettings(Settings):
    transfer: Networks = []
    transfer_dense: Networks = []
    scratch: Networks = []

    @field_validator("transfer_dense")
    @classmethod
    def _have_hidden_layers(cls, names: list[str]) -> list[str]:
        for name in names:
            if not NETWORKS[name].has_hidden_layers:
                raise ValueError(f"{name} has only one dense layer. List it under `transfer`.")
        return names

    def runs(self, regimes: RegimeSettings) -> Iterator[tuple[str, str, int]]:
        """Each network, training and replicate."""
        for training in TRAININGS:
            for network in getattr(self, training):
                for replicate in range(getattr(regimes, training).replicates):
                    yield network, training, replicate + 1


class DisplaySettings(Settings):
    train: int = Field(default=1600, ge=1)
    validation: int = Field(default=20, ge=1)
    test: int = Field(default=80, ge=1)

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        if (total := self.train + self.validation + self.test) > MAX_LAYOUTS:
            raise ValueError(
                f"these add up to {total}, but one item has only {MAX_LAYOUTS} layouts, so test "
                "displays would repeat training displays. Ask for fewer."
            )
        return self


class SeriesSettings(Settings):
    stimuli: Stimuli = Field(default=list(STIMULI), min_length=1)
    background: Literal["black", "white"] = "black"
    centred: bool = False
    displays: DisplaySettings = DisplaySettings()
    networks: RunSettings = RunSettings()

    def n_displays(self, split: str) -> int:
        return getattr(self.displays, split) * len(self.stimuli) * len(SET_SIZES) * 2


class PhotographSettings(Settings):
    images: str = ""
    scores: str = ""
    labels: Labels = Field(default=list(LABELS), min_length=1)
    bins: int = Field(default=8, ge=3, le=100)
    placements: int = Field(default=1, ge=1, le=100)
    networks: RunSettings = RunSettings()
    training: RegimeSettings = RegimeSettings()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.images) != bool(self.scores):
            raise ValueError("give both `images` and `scores`, or neither.")
        if self.images and not any(self.networks.runs(self.training)):
            raise ValueError("`networks` lists no network. Add one.")
        return self


class BridgeSettings(Settings):
    networks: Networks = []
    study: str = ""
    subjects: int | None = Field(default=None, ge=1)
    practice: int = Field(default=10_000, ge=20, le=200_000)
    harmonics: int = Field(default=16, ge=1, le=90)
    models: list[str] = Field(default=["optimal"], min_length=1)
    training: TrainingSettings = TrainingSettings()

    @field_validator("models")
    @classmethod
    def _canonical(cls, names: list[str]) -> list[str]:
        return StudySettings.canonical(names)


class NetworkSettings(Settings):
    """What `./run networks` trains. Whatever is not set comes from the preset."""

    preset: Literal["laptop", "paper"] = "laptop"
    seed: int = Field(default=0, ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    weights: str = ""
    series: dict[FolderName, SeriesSettings] = Field(min_length=1)
    training: RegimeSettings = RegimeSettings()
    photographs: PhotographSettings = PhotographSettings()
    bridge: BridgeSettings = BridgeSettings()

    @model_validator(mode="after")
    def _comparable_series(self) -> Self:
        seen: dict[tuple[int, str], str] = {}
        for name, series in self.series.items():
            if not any(series.networks.runs(self.training)):
                raise ValueError(f"series.{name} lists no network. Add one, or set it to null.")
            other = seen.setdefault((len(series.stimuli), series.background), name)
            if other != name:
                raise ValueError(
                    f"series {other} and {name} have as many types and the same background, so "
                    "the tables could not tell them apart. Keep one."
                )
        return self
