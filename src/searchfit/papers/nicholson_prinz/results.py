"""The finished tables of a run, as figures and documents read them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from searchfit.design import Design
from searchfit.papers.nicholson_prinz import published
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS
from searchfit.papers.nicholson_prinz.project import SUBJECTS
from searchfit.papers.nicholson_prinz.settings import NetworkSettings, SeriesSettings
from searchfit.tables import read_table
from searchfit.words import counted

TRAINING_TITLES = {
    "transfer": "transfer (output layer)",
    "transfer_dense": "transfer (dense layers)",
    "scratch": "from scratch",
}
_TEXT = ["series", "image", "stimulus", "factor"]


@dataclass(frozen=True)
class Results:
    settings: NetworkSettings
    folder: Path
    tables: dict[str, pd.DataFrame]
    simulated: bool = False
    """Whether the bridge sets networks beside simulated observers, and not beside people."""

    @classmethod
    def load(cls, settings: NetworkSettings, folder: Path) -> Self:
        tables = {path.stem: read_table(path, _TEXT) for path in folder.glob("tables/*.csv")}
        if not settings.bridge.networks:
            return cls(settings, folder, tables)
        study = folder / "bridge" / SUBJECTS
        tables["trials"] = read_table(study / "trials.csv")
        return cls(settings, folder, tables, Design.load(study / "design.json").simulated)

    def observer(self, name: str) -> str:
        if name != SUBJECTS:
            return NETWORKS[name].title
        return "simulated subjects" if self.simulated else "people"


def run_title(net: str, training: str) -> str:
    return f"{NETWORKS[net].title}, {TRAINING_TITLES[training]}"


def display_scale(series: SeriesSettings) -> str:
    """How large a run is, in the words that every output carries."""
    return (
        f"{series.n_displays('train'):,} training and {series.n_displays('test'):,} test "
        f"displays of {counted(len(series.stimuli), 'type')} (published, for ten: "
        f"{published.TRAINING_DISPLAYS:,} and {published.TEST_DISPLAYS:,})"
    )
