"""Reading config/networks.yaml over its preset, and the studies that the bridge adds."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from searchfit.clients import papers
from searchfit.errors import InputError, unknown_name
from searchfit.papers.nicholson_prinz.catalogue import NETWORKS
from searchfit.papers.nicholson_prinz.client import PAPER
from searchfit.papers.nicholson_prinz.settings import NetworkSettings
from searchfit.pipeline.project import Project, checked, read_yaml, study_name
from searchfit.settings import FittingSettings, StudySettings
from searchfit.trials.findings import MISCODINGS

PRESETS = Path(__file__).with_name("presets")
SUBJECTS = "subjects"
"""Among the bridge's observers, those who did the trials first."""
NO_PHOTOGRAPHS = (
    "Figures 5 and 6 are left out, because they need photographs and scores that searchfit may not "
    "distribute. Get VOCtrainval_11-May-2012.tar from the Pascal VOC 2012 website, and "
    "VSD_dataset.csv from the Visual Search Difficulty data set of Ionescu et al. (2016). Then "
    "name them under photographs.images and photographs.scores in config/networks.yaml."
)


def load_networks(folder: Path) -> NetworkSettings:
    path = folder / PAPER.settings_file
    given = read_yaml(path) if path.exists() else {}
    preset = "paper" if given.get("preset") == "paper" else "laptop"
    merged = _merged(read_yaml(PRESETS / f"{preset}.yaml"), given)
    if isinstance(given.get("series"), dict):
        dropped = {name for name, series in given["series"].items() if series is None}
        merged["series"] = {k: v for k, v in merged["series"].items() if k not in dropped}
    return checked(NetworkSettings, merged, str(path))


def check_installed() -> None:
    if missing := [
        name for name in ("torch", "safetensors", "huggingface_hub") if not find_spec(name)
    ]:
        raise InputError(
            f"The network observers need {', '.join(missing)}. In a checkout, `./run networks` "
            "installs what they need. Otherwise install searchfit with its extra `networks`."
        )


def bridged_study(given: str, project: Project) -> str:
    """The study that the setting `bridge.study` names, by its file or by its target."""
    targets = {paper.target: paper.name for paper in papers().values()}
    name = targets.get(given) or study_name(given)
    if name not in project.studies:
        cause = unknown_name("study", given, list(project.studies))
        raise InputError(f"config/networks.yaml: bridge.study: {cause}")
    return name


def bridge_studies(settings: NetworkSettings, project: Project) -> dict[str, StudySettings]:
    """Each network's answers are a study, and so are the subjects' answers to the same trials."""
    titles = {name: f"Answers of {NETWORKS[name].title}" for name in settings.bridge.networks}
    if titles:
        titles = {SUBJECTS: "The trials that the networks also answered", **titles}
    # The trials have passed the checks in their own study, and a network presses no wrong key.
    declared = [name for study in project.studies.values() for name in study.fitting.as_meant]
    return {
        f"networks/bridge/{observer}": StudySettings(
            title=title,
            files=[f"resources/networks/bridge/answers/{observer}.csv"],
            models=settings.bridge.models,
            joint=False,
            fitting=FittingSettings(as_meant=[*MISCODINGS, *declared]),
        )
        for observer, title in titles.items()
    }


def _merged(preset: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Groups of settings merge key by key. Any other value replaces the preset's."""
    merged = dict(preset)
    for key, value in given.items():
        if isinstance(preset.get(key), dict) and isinstance(value, dict | None):
            merged[key] = _merged(preset[key], value or {})
        else:
            merged[key] = value
    return merged
