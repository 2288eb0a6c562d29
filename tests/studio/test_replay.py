"""`retint colorize PROJECT`."""

import shutil

from pictures import gray, photo, save
from PIL import Image

from retint.media.files import file_digest
from retint.project.archive import write_project
from retint.project.model import Edit, Item, Point, read_item

RED = (255, 0, 0)


def saved(path, picture, **fields):
    shutil.copy(picture, path.with_name(digest := file_digest(picture)))
    item = read_item({"name": picture.name, "file": digest, **fields}, "item")
    write_project(path, [item], path.parent)
    return path


def test_replay_writes_beside_the_project_and_guards_what_is_there(
    tmp_path, portrait, retint_command
):
    edit = {"hints": [{"x": 90, "y": 170, "color": "green"}], "saturation": 1.2}
    project = saved(tmp_path / "a.retint", portrait, edit=edit)
    plain, replayed = tmp_path / "plain.png", tmp_path / "portrait-color.png"
    retint_command("colorize", portrait, "--hint", "90,170,green", "--saturation", 1.2, "-o", plain)
    assert retint_command("colorize", project).status == 0
    assert replayed.read_bytes() == plain.read_bytes()
    assert "1 up to date" in retint_command("colorize", project).out

    saved(project, portrait, edit={**edit, "variant": 1})
    assert "--force" in retint_command("colorize", project).err
    assert replayed.read_bytes() == plain.read_bytes()
    assert retint_command("colorize", project, "--force").status == 0
    assert replayed.read_bytes() != plain.read_bytes()


def test_a_color_picture_is_skipped_with_advice_that_a_project_can_take(tmp_path, retint_command):
    project = saved(tmp_path / "a.retint", save(tmp_path / "new.png", photo()))
    ran = retint_command("colorize", project)
    assert (ran.status, "in the studio" in ran.out, "--recolor" in ran.out) == (0, True, False)


def test_replay_ignores_no_option(tmp_path, portrait, retint_command):
    project = saved(tmp_path / "a.retint", portrait)
    for more in (["--hint", "1,1,red"], ["--saturation", "2"], ["--compare"], [portrait]):
        ran = retint_command("colorize", project, *more)
        assert (ran.status, "project" in ran.err) == (2, True)


def test_a_project_cannot_name_a_model_file(tmp_path, portrait, retint_command):
    project = saved(tmp_path / "a.retint", portrait, edit={"method": str(tmp_path)})
    ran = retint_command("colorize", project)
    assert (ran.status, "is not installed" in ran.err) == (1, True)


def test_replay_goes_on_past_a_picture_that_fails(tmp_path, portrait, retint_command):
    small = save(tmp_path / "small.png", gray(side=64))
    outside = Edit(hints=(Point(100, 100, RED),))
    items = [Item(path.name, file_digest(path), edit=outside) for path in (small, portrait)]
    for path, item in zip((small, portrait), items, strict=True):
        path.rename(tmp_path / item.file)
    write_project(tmp_path / "a.retint", items, tmp_path)
    ran = retint_command("colorize", tmp_path / "a.retint", "-o", tmp_path / "out")
    assert (ran.status, "small.png: the hint at 100,100 is outside" in ran.err) == (1, True)
    assert [Image.open(path).size for path in (tmp_path / "out").iterdir()] == [(256, 256)]


def test_a_saved_drawing_replays_as_it_exports(studio, tmp_path, drawing, retint_command):
    item = studio.add(drawing, mode="drawing", edit={"hints": [{"x": 85, "y": 99, "color": "red"}]})
    flat, project = (studio.export([item], tmp_path / "d", suffix=s) for s in (".png", ".retint"))
    retint_command("colorize", project, "-o", tmp_path / "replayed.png")
    assert (tmp_path / "replayed.png").read_bytes() == flat.read_bytes()


def test_a_clip_replays_with_the_recipe_of_the_same_command(tmp_path, clip, retint_command):
    hint = {"x": 30, "y": 40, "color": "red", "time": 1.5}
    project = saved(tmp_path / "a.retint", clip, mode="clip", edit={"hints": [hint]})
    assert "reel-color.mp4" in retint_command("colorize", project).out
    assert "1 up to date" in retint_command("colorize", clip, "--hint", "30,40,red@1.5").out
