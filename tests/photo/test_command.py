import subprocess
import sys

import numpy as np
import pictures
import pytest
from PIL import Image

GRAY = pictures.gray(side=64)


def names(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


@pytest.fixture
def old(tmp_path):
    return pictures.save(tmp_path / "old.png", GRAY)


def test_a_folder_is_mirrored_without_hidden_files_or_other_types(retint_command, tmp_path):
    for name in ("a.jpg", "1920/b.png", ".hidden/c.png", "._a.jpg"):
        pictures.save(tmp_path / "in" / name, GRAY)
    (tmp_path / "in" / "notes.txt").write_text("box 12")
    ran = retint_command("colorize", tmp_path / "in", "-o", tmp_path / "out")
    assert (ran.status, names(tmp_path / "out")) == (0, ["1920/b.png", "a.jpg"])
    assert "2 colored" in ran.out
    assert "left out 1 file of other types: .txt" in ran.out


def test_a_folder_with_only_other_types_names_them(retint_command, tmp_path):
    for name in ("a.bmp", "b.BMP", "c.jp2"):
        (tmp_path / name).touch()
    ran = retint_command("colorize", tmp_path)
    assert (ran.status, "left out 3 files of other types: .bmp, .jp2" in ran.out) == (1, True)


def test_color_pictures_are_skipped_and_sepia_ones_colored(retint_command, tmp_path):
    pictures.save(tmp_path / "new.png", pictures.photo())
    pictures.save(tmp_path / "sepia.png", pictures.sepia(GRAY))
    ran = retint_command("colorize", tmp_path)
    assert (ran.status, names(tmp_path)) == (0, ["new.png", "sepia-color.png", "sepia.png"])
    assert "new.png: already in color; use --recolor" in ran.out
    retint_command("colorize", tmp_path / "new.png", "--recolor")
    assert "new-color.png" in names(tmp_path)


def test_a_rerun_skips_what_matches_and_ignores_its_own_outputs(retint_command, old):
    retint_command("colorize", old.parent, "--compare")
    written = old.with_stem("old-color").stat().st_mtime_ns
    ran = retint_command("colorize", old.parent, "--compare", "--recolor")
    assert (ran.status, old.with_stem("old-color").stat().st_mtime_ns) == (0, written)
    assert "1 up to date" in ran.out
    assert names(old.parent) == ["old-color-compare.png", "old-color.png", "old.png"]


@pytest.mark.parametrize("change", ["input", "settings", "stranger"])
def test_any_other_existing_output_is_a_failure_that_names_force(retint_command, old, change):
    retint_command("colorize", old)
    result = old.with_stem("old-color")
    if change != "settings":
        pictures.save(old if change == "input" else result, 255 - GRAY)
    options = ["--saturation", "1.5"] if change == "settings" else []
    before = result.read_bytes()
    ran = retint_command("colorize", old, *options)
    assert (ran.status, result.read_bytes()) == (1, before)
    assert "--force" in ran.err
    assert retint_command("colorize", old, *options, "--force").status == 0
    assert result.read_bytes() != before


def test_an_input_is_never_overwritten(retint_command, old):
    namesake = pictures.save(old.with_stem("old-color"), 255 - GRAY)
    strokes = pictures.save(old.parent / "layers" / "s.png", np.dstack([GRAY] * 4))
    (old.parent / "layers" / "link.png").symlink_to(old)
    before = [path.read_bytes() for path in (old, namesake, strokes)]
    for arguments in (
        [old, "-o", old],
        [old, "-o", old.parent / "layers" / "link.png"],
        [old, "--strokes", strokes, "-o", strokes],
        [old, "-o", old.with_stem("new"), "--uncertainty", old],
        [old, namesake],
        [old.parent],
    ):
        ran = retint_command("colorize", *arguments, "--force")
        assert (ran.status, "is an input" in ran.err) == (1, True), arguments
    assert [path.read_bytes() for path in (old, namesake, strokes)] == before


def test_two_inputs_never_share_an_output(retint_command, tmp_path):
    sources = [
        pictures.save(tmp_path / folder / "a.png", GRAY[: 40 + n]) for n, folder in enumerate("xy")
    ]
    assert retint_command("colorize", *sources, *sources, "-o", tmp_path / "out").status == 0
    assert [Image.open(path).height for path in sorted((tmp_path / "out").iterdir())] == [41, 40]


def test_bad_files_each_get_a_line_while_the_rest_finish(retint_command, old):
    (old.parent / "empty.jpg").touch()
    (old.parent / "letter.png").write_text("Dear Ann,\n" * 20)
    ran = retint_command("colorize", old.parent, old.parent / "missing.jpg")
    causes = [line.partition(f"{old.parent}/")[2] for line in ran.err.splitlines()]
    assert causes == [
        "empty.jpg: the file is empty",
        "letter.png: not a JPEG, PNG, TIFF, WebP, AVIF or HEIC picture",
        "missing.jpg: no such file or directory",
    ]
    assert (ran.status, names(old.parent)) == (
        1,
        ["empty.jpg", "letter.png", "old-color.png", "old.png"],
    )


def test_every_page_is_colored(retint_command, tmp_path):
    pictures.save(tmp_path / "album.tif", GRAY, append_images=[Image.fromarray(GRAY[:30])])
    assert "page 2" in retint_command("colorize", tmp_path / "album.tif").out
    sizes = [Image.open(tmp_path / f"album-color{end}.tif").size for end in ("", "-page2")]
    assert sizes == [(64, 64), (64, 30)]


def test_compare_puts_the_source_beside_the_result(retint_command, old):
    retint_command("colorize", old, "--compare")
    left, right = np.hsplit(np.asarray(Image.open(old.with_stem("old-color-compare"))), 2)
    assert (left == GRAY[..., None]).all()
    assert (right == Image.open(old.with_stem("old-color"))).all()


def test_variants_and_uncertainty_get_files_of_their_own(retint_command, old):
    retint_command("colorize", old, "--variants", 3, "--uncertainty", old.with_stem("doubt"))
    expected = ["doubt", "old-color-variant2", "old-color-variant3", "old-color", "old"]
    assert names(old.parent) == [f"{name}.png" for name in expected]
    assert len({path.read_bytes() for path in old.parent.iterdir()}) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "nope"], "retint methods"),
        (["--hint", "10,10"], "X,Y,COLOR"),
        (["--hint", "10,10,blurple"], "blurple"),
        (["--saturation", "nan"], "saturation"),
        (["--variants", "0"], "variants"),
        (["-o", "out.gif"], ".png"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(retint_command, old, arguments, cause):
    ran = retint_command("colorize", old, *arguments)
    [line] = ran.err.splitlines()
    assert (ran.status, cause in line, names(old.parent)) == (2, True, ["old.png"])


def test_methods_lists_the_built_in_model_first(retint_command):
    assert retint_command("methods").out.startswith("builtin")


def loaded_modules(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "retint", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_the_command_imports_only_what_it_needs(old):
    assert "numpy" not in loaded_modules("--help")
    modules = loaded_modules("colorize", old)
    assert "onnxruntime" in modules
    assert not {"torch", "scipy", "numba", "av"} & modules


def test_a_full_disk_leaves_nothing_behind(old):
    resource = pytest.importorskip("resource")
    ran = subprocess.run(
        [sys.executable, "-B", "-m", "retint", "colorize", old],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, names(old.parent)) == (1, ["old.png"])
    assert len(ran.stderr.splitlines()) == 1
