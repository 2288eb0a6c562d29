from functools import partial

import pictures
import pytest
import torch

from retint.methods.published.networks.zhang import Zhang2016


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _own_cache(cache, monkeypatch):
    monkeypatch.setenv("RETINT_CACHE", str(cache))


@pytest.fixture
def empty_cache(_own_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("RETINT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """A checkpoint of Zhang 2016 whose colors vary with the picture."""
    torch.manual_seed(0)
    state = Zhang2016().state_dict()
    for tensor in state.values():
        if tensor.ndim == 4:
            torch.nn.init.kaiming_normal_(tensor)
    state["model8.6.weight"] *= 20
    state["model_out.weight"] *= 4
    path = tmp_path_factory.mktemp("weights") / "untrained.pth"
    torch.save(state, path)
    return path


@pytest.fixture
def photo(tmp_path):
    return pictures.save(tmp_path / "photo.png", pictures.gray())


@pytest.fixture
def plain_command(command_without):
    return partial(command_without, ["torch", "onnx", "transformers", "requests"])
