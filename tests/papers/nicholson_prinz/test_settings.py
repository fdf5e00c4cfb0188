import re
from pathlib import Path

import pytest

from searchfit.errors import InputError
from searchfit.papers.nicholson_prinz.project import load_networks
from searchfit.papers.nicholson_prinz.settings import NetworkSettings
from searchfit.pipeline.project import section_type

ROOT = Path(__file__).parents[3]


def load(folder, text):
    (folder / "networks.yaml").write_text(text)
    return load_networks(folder)


def test_the_paper_preset_has_the_published_size(tmp_path):
    settings = load(tmp_path, "preset: paper")
    sizes = {
        name: [series.n_displays(split) for split in ("train", "validation", "test")]
        for name, series in settings.series.items()
    }
    assert sizes["ten-types"] == sizes["white"] == [128_000, 1_600, 6_400]
    assert sizes["three-types"] == [38_400, 1_584, 6_384]
    assert settings.training.scratch.schedule("alexnet")["patience"] == 50
    assert settings.training.scratch.schedule("vgg16")["patience"] == 20


def test_a_file_changes_only_what_it_names(tmp_path):
    preset = load_networks(tmp_path).series["ten-types"]
    text = "series:\n  ten-types:\n    displays: {test: 7}\n    networks: {transfer: [alexnet]}"
    series = load(tmp_path, text + "\nbridge:").series["ten-types"]
    assert (series.displays.test, series.displays.train) == (7, preset.displays.train)
    assert (series.networks.transfer, series.networks.scratch) == (["alexnet"], ["cornet_z"])
    text = "series:\n  ten-types: null\n  mine: {stimuli: [TvT], networks: {scratch: [cornet_s]}}"
    assert list(load(tmp_path, text).series) == ["mine"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("preset: full", "preset: .*'laptop' or 'paper'"),
        ("bridge: {network: [vgg16]}", "Did you mean 'networks'"),
        ("bridge: {networks: [vgg19]}", "Did you mean 'vgg16'"),
        ("bridge: {models: [optimum]}", "optimal"),
        ("series: {ten-types: {stimuli: [TvsT]}}", "Did you mean 'TvT'"),
        ("series: {ten-types: {displays: {train: 3600}}}", "only 3600 layouts"),
        ("series: {ten-types: {networks: {transfer_dense: [resnet18]}}}", "only one dense layer"),
        ("series: {more: {networks: {scratch: [alexnet]}}}", "could not tell them apart"),
        ("series: {white: {background: white}}", "series.white lists no network"),
        ("series: {../up: {}}", "should match pattern"),
        ("photographs: {images: voc.tar}", "both `images` and `scores`"),
        ("photographs: {images: a, scores: b, networks: {transfer: []}}", "lists no network"),
    ],
)
def test_bad_settings_are_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"networks\.yaml: .*{message}"):
        load(tmp_path, text)


def test_every_setting_is_documented_and_the_examples_load(tmp_path):
    page = (ROOT / "docs/networks.md").read_text("utf-8")

    def names(kind):
        for name, field in kind.model_fields.items():
            yield name
            if inner := section_type(field.annotation):
                yield from names(inner)

    assert not {name for name in names(NetworkSettings) if not re.search(rf"[`.]{name}[`.]", page)}
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert examples
    assert all(load(tmp_path, example) != load(tmp_path, "") for example in examples)
