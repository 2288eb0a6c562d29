"""Reading prompts and choosing among boxes, which need no model."""

import json

import pytest

from retint.errors import InputError, UsageError
from retint.methods.words.detectors import Detection, Detector, open_detector
from retint.methods.words.finding import labeled, things_for
from retint.methods.words.marks import check_prompt
from retint.methods.words.prompt import Wish, parse_prompt

RED, BLUE = (255, 0, 0), (0, 0, 255)
LABELS = ["bus", "car", "person", "skis", "tie", "wine glass"]
DETECTOR = Detector("test", {"model_type": "detr", "id2label": dict(enumerate(LABELS))})


@pytest.mark.parametrize(
    "prompt",
    [
        "a red car, blue tie",
        "A Red Car and a blue tie.",
        "the car is red; his tie is blue,",
        "car: #f00\ntie: rgb(0, 0, 255)",
        "“red car, blue tie”",
        "make the car red with a 0000ff tie",
    ],
)
def test_ways_to_say_it(prompt):
    assert parse_prompt(prompt) == (Wish("car", RED), Wish("tie", BLUE))


@pytest.mark.parametrize(
    ("prompt", "wish"),
    [
        ("a sky-blue wine glass", Wish("wine glass", (135, 206, 235))),
        ("an orange orange", Wish("orange", (255, 165, 0))),
        ("the bed is red", Wish("bed", RED)),
        ("a pale red car", Wish("car", RED, strength=0.5)),
        ("a red traffic light", Wish("traffic light", RED)),
        ("the traffic light is blue", Wish("traffic light", BLUE)),
        ("every car red", Wish("car", RED, every=True)),
        ("a red car on the left", Wish("car", RED, side="left")),
        ("a man in blue", Wish("man", BLUE)),
    ],
)
def test_phrases(prompt, wish):
    assert parse_prompt(prompt) == (wish,)


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        (" , ", "names nothing"),
        ("a car", "no known color; use a CSS name"),
        ("a red car, blurple tie", "'blurple tie' names no known color"),
        ("a red and white bus", "'a red' names no thing"),
        ("dark red", "names no thing"),
        ("sky blue", "names no thing"),
    ],
)
def test_mistakes_show_before_the_detector_is_opened(prompt, cause, tmp_path):
    with pytest.raises(UsageError, match=cause):
        check_prompt(prompt, str(tmp_path))


@pytest.mark.parametrize(
    ("typed", "label", "every"),
    [
        ("bus", "bus", False),
        ("buses", "bus", True),
        ("ties", "tie", True),
        ("skis", "skis", False),
        ("wine glasses", "wine glass", True),
        ("women", "person", True),
        ("necktie", "tie", False),
    ],
)
def test_plurals_and_synonyms(typed, label, every):
    assert labeled(Wish(typed, RED), DETECTOR) == Wish(label, RED, every=every)


def test_an_unknown_thing_lists_the_known():
    with pytest.raises(UsageError, match=r"'hat'.*--detector.*bus, car, person"):
        labeled(Wish("hat", RED), DETECTOR)


def test_which_boxes_are_meant():
    left, large, right = (0, 0, 0.1, 0.1), (0.2, 0.2, 0.7, 0.7), (0.8, 0, 0.9, 0.1)
    found = [Detection("car", 0.99, left), Detection("car", 0.95, large)]
    found += [Detection("car", 0.9, right), Detection("car", 0.5, (0, 0, 1, 1))]

    def boxes(**wish):
        return {thing.box for thing in things_for(Wish("car", RED, **wish), found, DETECTOR)}

    assert boxes() == {large}
    assert boxes(every=True) == {left, large, right}
    assert boxes(side="right") == {right}
    assert boxes(side="left", every=True) == {left, large}
    with pytest.raises(InputError, match="no 'tie'; it found: car"):
        things_for(Wish("tie", RED), found, DETECTOR)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (None, "no config.json"),
        ("[1", "does not describe a detector"),
        (json.dumps({"architectures": ["BertModel"]}), "not an object detector"),
    ],
)
def test_a_folder_that_is_no_detector(config, cause, tmp_path):
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(UsageError, match=cause):
        open_detector(str(tmp_path))
