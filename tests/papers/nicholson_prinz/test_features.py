import pytest

torch = pytest.importorskip("torch")

from searchfit.errors import InputError
from searchfit.papers.nicholson_prinz.architectures import Network, build, normalised_view
from searchfit.papers.nicholson_prinz.features import (
    extract,
    load_features,
    save_features,
    stored_precision,
)
from searchfit.papers.nicholson_prinz.hardware import Hardware, choose_hardware
from searchfit.papers.nicholson_prinz.patches import display_view
from searchfit.papers.nicholson_prinz.set_size.experiment import images
from searchfit.papers.nicholson_prinz.set_size.layouts import draw_layouts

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
