from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from skimage import data

from retint.methods.builtin.encoder import WEIGHTS

PICTURES = [data.astronaut, data.chelsea]


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")
    return import_module


def test_a_step_always_has_the_same_crops_and_the_next_epoch_has_others(tool):
    crops = tool("fresh_crops").FreshCrops(PICTURES, batch_size=2, seed=0)
    assert np.array_equal(crops[1]["seen"], crops[1]["seen"])
    assert crops[1]["seen"].shape == crops[3]["seen"].shape
    assert not np.array_equal(crops[1]["seen"], crops[3]["seen"])


def test_tuning_moves_each_row_by_its_own_size_and_spares_the_untuned_encoder(tool, tmp_path):
    torch.manual_seed(0)
    start, name = tool("gray_dino").GrayDino().state_dict(), "blocks.11.mlp.fc2.weight"
    start[name][0] /= 1000
    save_file(start, tmp_path / "start.safetensors")
    tuner = tool("tune_encoder").Tuner(tmp_path / "start.safetensors", WEIGHTS, "cpu")
    tuner.step(tool("fresh_crops").batch_of(PICTURES, 112, 1, [0]), 1)

    moved = (tuner.encoder.state_dict()[name] - start[name]).norm(dim=1) / start[name].norm(dim=1)
    assert 0.5 < moved[0] / moved.median() < 2
    assert torch.equal(tuner.untuned.state_dict()[name], start[name])
    tuner.save(tmp_path / "tuned")
    assert load_file(tmp_path / "tuned" / "encoder.safetensors").keys() == start.keys()
