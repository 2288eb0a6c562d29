"""Every network and its processing, against the makers' own code on stand-in weights."""

import os
import runpy
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from retint.methods.published import catalog
from retint.methods.published.convert import load_network

ONE_OF_EACH = {model.architecture: model for model in reversed(catalog.MODELS)}
LARGE = "deoldify-stable", "ddcolor-large"


@pytest.fixture(scope="module", params=sorted(ONE_OF_EACH))
def case(request, shared, tmp_path_factory):
    """A model with stand-in weights in its makers' container, and the outputs to expect."""
    name, folder = request.param, shared / "published"
    arrays = runpy.run_path(str(folder / "standin.py"))["weights"](name)
    state = {key: torch.from_numpy(array) for key, array in arrays.items()}
    if "deoldify" in name:
        state = {"model": state, "opt": {"lr": slice(1e-5, 1e-3)}}
    elif "ddcolor" in name:
        state = {"params": state | {"encoder.arch.head_cls.bias": torch.zeros(1000)}}
    path = tmp_path_factory.mktemp("weights") / "stand-in.pth"
    torch.save(state, path, _use_new_zipfile_serialization="ddcolor" in name)
    del arrays, state
    gray = np.asarray(Image.open(folder / "input.png"))
    yield replace(ONE_OF_EACH[name], weights=path), np.load(folder / f"{name}.npz"), gray
    path.unlink()


def assert_same_picture(result, expected):
    assert (result.shape, result.dtype) == (expected.shape, np.uint8)
    assert (np.abs(result.astype(int) - expected) > 2).mean() <= 0.01


def test_network(case):
    model, oracle, _ = case
    network = load_network(model.architecture, model.weights)
    picture = torch.from_numpy(oracle["input"])
    trials = {"output": ()}
    if model.takes_hints:
        hints = [torch.from_numpy(oracle[key]) for key in ("hint_ab", "hint_mask")]
        trials = {"output": [0 * each for each in hints], "output_hints": hints}
    for key, more in trials.items():
        error = np.abs(network(picture, *more).numpy() - oracle[key]).max()
        assert error < (0.0002 if "deoldify" in model.name else 0.005)


def test_converted_model_with_its_makers_processing(case):
    model, oracle, gray = case
    if model.architecture in LARGE and not os.environ.get("RETINT_SLOW_TESTS"):
        pytest.skip("set RETINT_SLOW_TESTS=1 to convert the large networks too")
    model = replace(model, way=replace(model.way, side=112 if "deoldify" in model.name else 256))
    assert_same_picture(model.as_published(gray), oracle["rgb"])
    if model.takes_hints:
        session = model.converted()._network
        hints = {"hints": oracle["hint_ab_256"], "hinted": oracle["hint_mask_256"]}

        def hinted(lightness):
            return session(lightness=lightness[None, None], **hints)[0][0].transpose(1, 2, 0)

        assert_same_picture(model.way(gray, hinted), oracle["rgb_hints"])
