import json
import zipfile

import numpy as np
import pytest

from retint.errors import InputError
from retint.media.files import file_digest
from retint.photo.settings import Settings
from retint.project.archive import read_project, unpack, write_project
from retint.project.layer import draw_layer
from retint.project.model import Edit, Item, Point, Stroke, from_json, read_item, to_json
from retint.project.names import result_names
from retint.project.steering import photo_settings

DIGEST = "ab" * 32
RED = (255, 0, 0)


def handmade(path, picture, version=1, encoding="utf-8", **fields):
    """A project as version 1 defines it, which every later release must open."""
    item = {"name": picture.name, "file": file_digest(picture), **fields}
    document = {"format": "retint-project", "version": version, "items": [item]}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(document).encode(encoding))
        archive.write(picture, f"files/{item['file']}")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens(tmp_path, portrait, encoding):
    edit = {
        "method": "builtin",
        "hints": [{"x": 10, "y": 20, "color": "#ff0000"}],
        "strokes": [
            {"path": [1, 2, 3, 4], "width": 5, "color": "navy"},
            {"path": [1, 2], "width": 9},
        ],
        "references": [],
        "overall": False,
        "palette": ["#010203"],
        "prompt": "",
        "variant": 2,
        "seed": 7,
        "saturation": 1.5,
        "recolor": True,
        "samples": [{"x": 1, "y": 1}],
        "flat": {"method": "manga", "hard": True, "fill": "shading", "gap": 4},
    }
    path = handmade(tmp_path / "a.retint", portrait, 1, encoding, mode="photo", page=0, edit=edit)
    [item] = read_project(path)
    assert item.edit.hints == (Point(10, 20, RED),)
    assert item.edit.strokes == (Stroke((1, 2, 3, 4), 5, (0, 0, 128)), Stroke((1, 2), 9))
    assert (item.edit.palette, item.edit.flat.gap, item.edit.seed) == (((1, 2, 3),), 4, 7)
    assert from_json(json.loads(json.dumps(to_json([item])))) == (item,)


def test_a_later_version_is_refused_by_name(tmp_path, portrait):
    with pytest.raises(InputError, match="later Retint"):
        read_project(handmade(tmp_path / "a.retint", portrait, version=2, new="field"))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"file": "../secret"}, "file must be a SHA-256"),
        ({"mode": "clip", "edit": {"hints": [{"x": 1, "y": 1, "color": "red"}]}}, "have a time"),
        ({"edit": {"hints": [{"x": 1, "y": 1}]}}, r"hints\[0\] lacks 'color'"),
        ({"edit": {"hints": [{"x": float("nan"), "y": 1, "color": "red"}]}}, "x must be a number"),
        ({"edit": {"strokes": [{"path": [1], "width": 1}]}}, "pairs of x and y"),
        ({"edit": {"palette": ["blurple"]}}, "unknown color"),
        ({"edit": {"saturation": "1,5"}}, "saturation must be a number from 0 to 4"),
        ({"edit": {"hint": []}}, "unknown field, 'hint'"),
    ],
)
def test_a_wrong_field_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        read_item({"name": "a.png", "file": DIGEST, **fields}, "item")


def test_damage_is_found(tmp_path, portrait):
    whole = handmade(tmp_path / "a.retint", portrait).read_bytes()
    (tmp_path / "cut.retint").write_bytes(whole[:-200])
    with pytest.raises(InputError, match="damaged"):
        read_project(tmp_path / "cut.retint")

    swapped = handmade(tmp_path / "b.retint", portrait, file=DIGEST)
    with pytest.raises(InputError, match=r"copy of portrait\.png is damaged"):
        unpack(swapped, read_project(swapped), tmp_path / "files")
    assert not list((tmp_path / "files").iterdir())


def test_a_picture_is_stored_once(tmp_path, portrait):
    digest = file_digest(portrait)
    portrait.rename(tmp_path / digest)
    items = (Item("a.png", digest), Item("b.png", digest, edit=Edit(seed=3)))
    write_project(tmp_path / "a.retint", items, tmp_path)
    assert zipfile.ZipFile(tmp_path / "a.retint").namelist() == ["project.json", f"files/{digest}"]
    assert read_project(tmp_path / "a.retint") == items


def test_strokes_land_where_they_were_drawn():
    line, rubbed = Stroke((20, 100, 380, 100), 20, RED), Stroke((200, 100), 60)
    layer = draw_layer([line, rubbed], (200, 400), (100, 200))
    rows = np.flatnonzero(layer[:, 30, 3])
    assert (rows.mean(), len(rows)) == pytest.approx((49.5, 10), abs=1)
    assert not layer[:, 90:110].any()
    assert {*map(tuple, layer.reshape(-1, 4))} == {(0, 0, 0, 0), (*RED, 255)}
    assert draw_layer([line, Stroke(line.path, 30)], (200, 400), (100, 200)) is None


def test_result_names_are_distinct_and_stay_in_their_folder():
    names = ["a.jpg", "A.png", "../../b.jpg", "..\\c:d.jpg", "..", "é" * 300 + ".jpg"]
    results = result_names([Item(name, DIGEST) for name in names], [".jpg"] * 6)
    assert results[:5] == [
        "a-color.jpg",
        "A-color-2.jpg",
        "_.._b-color.jpg",
        "_c_d-color.jpg",
        "picture-color.jpg",
    ]
    assert len(results[5].encode()) < 255


@pytest.mark.usefixtures("detector_of_vehicles")
def test_words_make_the_settings_that_the_command_makes(tmp_path):
    ours = photo_settings(Edit(prompt=" a red car ", seed=4, overall=True), (9, 9), tmp_path)
    assert ours.digest == Settings.parse("builtin", prompt="a red car", seed=4).digest
