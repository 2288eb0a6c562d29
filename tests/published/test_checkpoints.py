"""Loading is strict, and never runs what a file holds."""

import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from retint.errors import UsageError
from retint.methods.published.checkpoint import load_checkpoint


def layers():
    return nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.Conv2d(4, 2, 1)).eval()


def loaded(content, tmp_path, zipped=True):
    torch.save(content, tmp_path / "weights.pth", _use_new_zipfile_serialization=zipped)
    load_checkpoint(network := layers(), tmp_path / "weights.pth", "the test network")
    return network


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_normalized_layers_give_what_pytorch_gives(tmp_path):
    trained, picture = layers(), torch.randn(1, 2, 8, 8)
    nn.utils.spectral_norm(trained[0])
    nn.utils.weight_norm(trained[2]).weight_g.data *= 3
    trained.train()(picture)
    torch.testing.assert_close(
        loaded(trained.state_dict(), tmp_path)(picture), trained.eval()(picture)
    )


def test_half_precision_safetensors(tmp_path):
    state = layers().half().state_dict()
    save_file(state, tmp_path / "weights.safetensors")
    load_checkpoint(network := layers(), tmp_path / "weights.safetensors", "the test network")
    assert torch.equal(network[0].weight, state["0.weight"].float())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"2.bias": None}, "lacks 2.bias"),
        ({"3.bias": torch.zeros(1)}, "also holds 3.bias"),
        ({"2.bias": torch.zeros(3)}, r"2.bias is \(3,\), not \(2,\)"),
        ({"2.bias": torch.full([2], torch.nan)}, "2.bias is not finite"),
        ({"2.weight_orig": torch.zeros(2, 4, 1, 1)}, "incomplete"),
        ({"2.bias": "text"}, "does not hold"),
    ],
)
def test_other_weights_are_refused(change, cause, tmp_path):
    state = {k: v for k, v in (layers().state_dict() | change).items() if v is not None}
    with pytest.raises(UsageError, match=cause):
        loaded(state, tmp_path)


def test_the_format_before_pytorch_1_6_keeps_views_and_types(tmp_path):
    state, numbers = layers().state_dict(), torch.randn(20)
    state |= {
        "0.bias": numbers[3:11:2],
        "1.bias": nn.Parameter(numbers[10:14]),
        "0.weight": state["0.weight"].half().transpose(2, 3),
    }
    network = loaded({"model": state, "opt": {"lr": slice(1, 2)}}, tmp_path, zipped=False)
    assert all(torch.equal(value, state[key]) for key, value in network.state_dict().items())


@pytest.mark.parametrize("kept", [20, 400, -1])
def test_an_old_checkpoint_that_is_cut_short(kept, tmp_path):
    loaded(layers().state_dict(), tmp_path, zipped=False)
    path = tmp_path / "weights.pth"
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(UsageError, match="damaged"):
        load_checkpoint(layers(), path, "the test network")


@pytest.mark.parametrize("zipped", [True, False])
def test_pickled_code_is_not_run(zipped, tmp_path):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with pytest.raises(UsageError, match="never runs"):
        loaded({"model": layers().state_dict(), "opt": Toucher()}, tmp_path, zipped)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>", b"PK\x03\x04 cut off"])
def test_damaged_file(content, tmp_path):
    (tmp_path / "weights.pth").write_bytes(content)
    with pytest.raises(UsageError, match="damaged"):
        load_checkpoint(layers(), tmp_path / "weights.pth", "the test network")
