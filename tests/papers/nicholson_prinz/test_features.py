import pytest

torch = pytest.importorskip("torch")

from searchfit.errors import InputError
from searchfit.papers.nicholson_prinz import counting
from searchfit.papers.nicholson_prinz.architectures import Network, build, normalised_view
from searchfit.papers.nicholson_prinz.features import (
    extract,
    load_features,
    save_features,
    stored_precision,
)
from searchfit.papers.nicholson_prinz.hardware import Hardware, choose_hardware
from searchfit.papers.nicholson_prinz.patches import display_view
from searchfit.papers.nicholson_prinz.set_size.experiment import display_features, images
from searchfit.papers.nicholson_prinz.set_size.layouts import draw_layouts
from searchfit.pipeline.console import _last_count
from searchfit.pipeline.jobs import logged

nn = torch.nn


def small_trunk():
    """VGG16's kinds of layer."""
    torch.manual_seed(0)
    return nn.Sequential(
        *(nn.Conv2d(3, 4, 3, 1, 1), nn.ReLU(), nn.Conv2d(4, 4, 3, 1, 1), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.Conv2d(4, 6, 3, 1, 1), nn.ReLU(), nn.MaxPool2d(2)),
    )


def displays(background="black"):
    return images(
        "alexnet", draw_layouts(["YT_v_BTYL"], {"test": 1}, 0)[1::3], background, Hardware()
    )


def noise():
    return torch.randint(256, (2, 67, 67, 3), generator=torch.manual_seed(0)).byte()


@pytest.mark.parametrize("name", ["small", "alexnet", "cornet_z"])
@pytest.mark.parametrize("pixels", [displays, lambda: displays("white")[:1], noise])
def test_shared_patches_give_the_plain_trunks_maps_and_gradients(name, pixels):
    torch.manual_seed(0)
    with torch.device("meta"):
        trunk = small_trunk() if name == "small" else build(name, 2).trunk
    for parameter in trunk.to_empty(device="cpu").parameters():
        nn.init.normal_(parameter, std=parameter[0].numel() ** -0.5 if parameter.ndim > 1 else 0.1)
    results = []
    for view in (normalised_view, display_view):
        maps = view(trunk, pixels())
        weights = torch.rand(maps.shape, generator=torch.manual_seed(1))
        results.append([maps, *torch.autograd.grad((maps * weights).sum(), trunk.parameters())])
    with torch.no_grad():
        torch.testing.assert_close(display_view(trunk, pixels()), results[0][0], atol=1e-4, rtol=0)
    for plain, shared in zip(*results, strict=True):
        assert (plain - shared).norm() < 2e-3 * plain.norm()


@pytest.mark.parametrize(
    ("name", "bias"), [("resnet18", -0.5), ("resnet18", 1), ("cornet_s", -0.5)]
)
def test_shared_patches_pass_through_frozen_norms_and_shortcuts(name, bias):
    """A negative bias leaves most units silent, as training does, and those are skipped."""
    torch.manual_seed(0)
    with torch.device("meta"):
        trunk = build(name, 2).trunk[:-2]
    for layer in trunk.to_empty(device="cpu").eval().modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
        elif isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
            nn.init.normal_(layer.bias, bias, 0.5)
            nn.init.normal_(layer.running_mean, std=0.1)
            nn.init.uniform_(layer.running_var, 1, 3)
    pixels = displays()[1:, 30:95, 30:95]
    with torch.no_grad():
        plain, shared = (view(trunk, pixels) for view in (normalised_view, display_view))
    assert (plain - shared).norm() < 0.01 * (plain[0] - plain[-1]).norm()
    # Norms that learn need every place, and not only the distinct ones.
    assert display_view(trunk.train(), pixels).equal(normalised_view(trunk, pixels))


def test_a_long_job_counts_its_progress_in_the_form_that_the_terminal_shows(tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "_EVERY_S", 0)
    network, pixels = Network(small_trunk(), 2, nn.Sequential(), nn.Linear(24, 2)), displays()
    with logged(tmp_path / "job.log"):
        extract(network, lambda rows: pixels[rows], 3, Hardware(), batch_size=2)
    assert _last_count(tmp_path / "job.log").endswith("job: 2 of 3 images")


def test_bfloat16_is_not_chosen_where_pytorch_is_held_to_avx2(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    for allowed, precision in (("AVX512", "bfloat16"), ("AVX2", "float32")):
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", allowed.__str__)
        assert choose_hardware("cpu").precision == precision


def test_stored_features_are_what_the_layers_receive(tmp_path):
    hidden = nn.Sequential(nn.Linear(24, 5), nn.ReLU(), nn.Dropout())
    network, pixels = Network(small_trunk(), 2, hidden, nn.Linear(5, 2)), displays()
    features = extract(network, lambda rows: pixels[rows], 3, Hardware(), batch_size=2)
    save_features(features, Hardware(), tmp_path / "f")
    last, pooled = (
        load_features([tmp_path / "f"] * 2, layer).float() for layer in ("last", "pooled")
    )
    whole = network(pixels).repeat(2, 1)
    torch.testing.assert_close(network.output(last), whole, atol=1e-3, rtol=0)
    torch.testing.assert_close(network.output(hidden(pooled)), whole, atol=1e-3, rtol=0)


def test_features_come_in_the_order_of_the_displays():
    network = Network(small_trunk(), 2, nn.Sequential(), nn.Linear(24, 2))
    layouts = draw_layouts(["RVvGV"], {"test": 1}, 0)
    plain = extract(
        network, images("vgg16", layouts, "black", Hardware()).__getitem__, 8, Hardware()
    )
    torch.testing.assert_close(
        display_features("vgg16", network, layouts, "black", Hardware()), plain
    )


def test_features_of_two_precisions_are_not_mixed(tmp_path):
    for precision in ("float32", "bfloat16"):
        save_features({"last": torch.ones(1, 2)}, Hardware("cpu", precision), tmp_path / precision)
    assert stored_precision([tmp_path / "bfloat16"]) == "bfloat16"
    with pytest.raises(InputError, match="Set `precision`"):
        stored_precision([tmp_path / "float32", tmp_path / "bfloat16"])


def test_a_gpu_is_taken_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_hardware("auto", "float32") == ("cuda", "float32")
    assert choose_hardware("cpu", "bfloat16") == ("cpu", "bfloat16")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_hardware().device == "cpu"
    with pytest.raises(InputError, match="finds no GPU"):
        choose_hardware("cuda")
