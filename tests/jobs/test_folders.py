"""Planning, skipping and cleaning up in large folders."""

import errno
import io
import os
import random
import sys
from pathlib import Path

import pytest
from pictures import gray, photo, save
from PIL import Image

from retint.batch import ledger, stills
from retint.batch.plan import folded, plan
from retint.cli.console import say
from retint.media.files import atomic, partial_path


@pytest.mark.parametrize("command", ["colorize", "flat"])
def test_a_last_slash_means_a_folder(archive, retint_command, command):
    assert retint_command(command, "in/0.png", "-o", "scans.v2/").status == 0
    assert [name[0] for name in os.listdir("scans.v2")] == ["0"]


def test_a_picture_is_the_same_alone_and_in_a_folder(archive, retint_command):
    retint_command("colorize", "in", "-o", "out")
    retint_command("colorize", "in/0.png", "-o", "alone.png")
    assert Path("alone.png").read_bytes() == Path("out/0.png").read_bytes()


@pytest.mark.parametrize("output", [None, "out"])
def test_no_two_jobs_share_a_source_or_a_target(tmp_path, monkeypatch, output):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    stems = ["a", "A", "a-2", "a-3", "a.bmp", "é", "e\u0301"]
    suffixes = [".jpg", ".JPG", ".png", ".heic", ".bmp", ".avi", ".mkv"]
    for _ in range(200):
        parts = (["x", "y", "x/../x"], stems, suffixes)
        sources = [Path("{}/{}{}".format(*map(rng.choice, parts))) for _ in range(12)]
        jobs = list(plan(sources, output))
        assert len(jobs) == len({os.path.realpath(source) for source in sources})
        assert len({folded(os.path.realpath(job.target)) for job in jobs}) == len(jobs)


@pytest.mark.parametrize("output", [[], ["-o", "out"]])
def test_the_first_rerun_opens_no_file_and_says_the_same(
    archive, retint_command, monkeypatch, output
):
    monkeypatch.setattr(ledger, "SETTLED_SECONDS", -1)
    pages = [Image.fromarray(photo(side=64))]
    save(archive / "album" / "a.tif", gray(side=64), append_images=pages)
    save(archive / "album" / "b.png", gray(side=64))
    command = "colorize", "album", "--compare", *output
    skipped = retint_command(*command).out.splitlines()[1]
    with monkeypatch.context() as patch:
        patch.setattr(stills, "StillFile", None)
        line, summary = retint_command(*command).out.splitlines()
    assert (line, "page 2" in line) == (skipped, True)
    assert "0 colored, 2 up to date, 1 already in color" in summary
    next(archive.rglob("b*-compare.png")).unlink()
    assert "2 colored, 1 up to date" in retint_command(*command, "--recolor").out
    assert "--force" in retint_command(*command, "--saturation", 2).err


def test_another_runs_unfinished_file_is_left_alone(archive, retint_command):
    ours, theirs = (partial_path(archive / "in" / f"{n}-color.png") for n in (0, 2))
    for path in (ours, partial_path(ours), theirs):
        path.touch()
    retint_command("colorize", "in/0.png")
    assert list((archive / "in").glob(".*")) == [theirs]


def test_a_name_that_the_log_cannot_hold_is_escaped(monkeypatch):
    monkeypatch.setattr(sys, "stdout", log := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    say("é Δ")
    assert log.buffer.getvalue().rstrip() == b"\xe9 \\u0394"


def test_an_unreadable_folder_fails_alone(archive, retint_command, monkeypatch):
    os.mkdir("in/lost+found")
    scandir = os.scandir

    def guarded(path):  # Permissions would not stop root.
        if str(path).endswith("lost+found"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    ran = retint_command("colorize", "in", "-o", "out")
    assert (ran.status, "6 colored, 1 failed" in ran.out) == (1, True)
    assert "lost+found: permission denied" in ran.err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_scan_takes_links_to_files_and_no_pipes_or_loops(archive):
    os.mkdir("odd")
    os.mkfifo("odd/pipe.jpg")
    links = {"good.png": "../in/0.png", "broken.png": "gone", "up": "..", "piped.jpg": "pipe.jpg"}
    for name, target in links.items():
        os.symlink(target, f"odd/{name}")
    assert [job.source.name for job in plan([Path("odd")], "out")] == ["broken.png", "good.png"]


def test_a_refused_write_names_the_output(tmp_path):
    with pytest.raises(PermissionError) as refused, atomic(tmp_path / "a.png") as partial:
        raise PermissionError(errno.EACCES, "Permission denied", str(partial))
    assert refused.value.filename == str(tmp_path / "a.png")
