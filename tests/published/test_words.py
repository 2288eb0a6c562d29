"""Prompts with real detectors, which come from the Hugging Face hub on first use."""

import os

import numpy as np
import pictures
import pytest
import torch
from skimage import data
from transformers import DetrImageProcessorPil

import retint
from retint.errors import InputError, UsageError
from retint.methods.words.detectors import DEFAULT_DETECTOR, OPEN_DETECTOR, Detector, open_detector
from retint.methods.words.hub import WEIGHTS, model_file
from retint.methods.words.loading import load_detr

# In scikit-image's coffee, 600 × 400.
CUP, SPOON, TABLE = np.s_[180:215, 240:320], np.s_[260:300, 335:365], np.s_[:, 500:]


def fetched(name):
    try:
        model_file(name, WEIGHTS)
    except UsageError as error:
        pytest.skip(str(error))
    return name


@pytest.fixture(scope="module")
def coffee():
    fetched(DEFAULT_DETECTOR)
    return retint.Session(pictures.gray("coffee", 600))


def assert_hue(result, where, color):
    seen = complex(*pictures.lab(result)[where].mean(axis=(0, 1))[1:])
    asked = complex(*pictures.lab(np.array([[color]], np.uint8))[0, 0, 1:])
    assert abs(seen) > 12
    assert abs(np.angle(seen / asked, deg=True)) < 30


def change(first, second, where):
    return np.linalg.norm((pictures.lab(first) - pictures.lab(second))[where], axis=-1).mean()


def test_each_thing_takes_its_color_and_the_rest_stays(coffee):
    result = coffee.colorize(prompt="a blue cup, green spoon")
    assert_hue(result, CUP, (0, 0, 255))
    assert_hue(result, SPOON, (0, 128, 0))
    assert change(result, coffee.colorize(), TABLE) < 2


@pytest.mark.usefixtures("coffee")
def test_a_person_s_color_is_the_clothes():
    session = retint.Session(pictures.gray(side=512))
    result = session.colorize(prompt="a woman in blue")
    assert_hue(result, np.s_[280:330, 40:110], (0, 0, 255))
    assert change(result, session.colorize(), np.s_[105:150, 200:250]) < 4


def test_errors_say_what_can_be_named(coffee):
    with pytest.raises(InputError, match=r"no 'giraffe'; it found: .*cup.*spoon"):
        coffee.colorize(prompt="a pink giraffe")
    # The model's list has a hat, but it was never shown one.
    with pytest.raises(UsageError, match=r"not know 'hat'.*handbag, horse"):
        coffee.colorize(prompt="a pink hat")


def test_later_prompts_need_neither_pytorch_nor_the_hub(coffee, tmp_path, plain_command):
    expected = coffee.colorize(prompt="a blue cup")
    photo = pictures.save(tmp_path / "cup.png", pictures.gray("coffee", 600))
    ran = plain_command("colorize", photo, "--prompt", "a blue cup", HF_HUB_OFFLINE="1")
    assert (ran.returncode, ran.stderr) == (0, "")
    np.testing.assert_array_equal(pictures.Image.open(tmp_path / "cup-color.png"), expected)


def test_the_converted_detr_finds_what_a_transformers_pipeline_does(coffee, tmp_path):
    with torch.no_grad():
        load_detr(DEFAULT_DETECTOR).save_pretrained(tmp_path, save_original_format=False)
    DetrImageProcessorPil(size={"shortest_edge": 516, "longest_edge": 775}).save_pretrained(
        tmp_path
    )
    config = {"model_type": "detr", "id2label": {}}
    ours, theirs = (
        {
            each.label: each.box
            for each in finder.detect(coffee.canvas.lightness, "")
            if each.score > 0.9
        }
        for finder in (open_detector(None), Detector(str(tmp_path), config))
    )
    assert ours["spoon"] == pytest.approx(theirs["spoon"], abs=0.01)


@pytest.mark.skipif(not os.environ.get("RETINT_SLOW_TESTS"), reason="set RETINT_SLOW_TESTS=1")
def test_an_open_vocabulary_detector():
    session = retint.Session(pictures.gray_of(data.astronaut()))
    result = session.colorize(prompt="a green spacesuit", detector=fetched(OPEN_DETECTOR))
    assert_hue(result, np.s_[280:330, 40:110], (0, 128, 0))
    assert change(result, session.colorize(), np.s_[:200]) < 2
