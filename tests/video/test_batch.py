"""Films in the command and in folders, and folders of pictures on several threads."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pictures import gray, photo, save
from video.films import grays, pan, read, sound, write

from retint.batch import ledger, stills
from retint.batch.room import Room
from retint.cli import batch
from retint.jobs.runner import Runner
from retint.parallel import ahead

FRAMES = grays(pan(3))


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RETINT_CACHE", str(folder))
    monkeypatch.setattr(ledger, "SETTLED_SECONDS", -1)
    return folder


def test_a_folder_of_films_and_pictures_and_its_rerun(tmp_path, retint_command):
    save(tmp_path / "a.png", gray(side=64))
    write(tmp_path / "b.avi", FRAMES, setup=sound("pcm_s16le", 0.1))
    write(tmp_path / "b.mkv", FRAMES)
    write(tmp_path / "reel" / "color.mp4", pan(3))
    (tmp_path / "reel" / "broken.mov").write_text("no film")
    first = retint_command("colorize", tmp_path)
    assert (first.status, first.err.count("\n")) == (1, 1)
    assert "3 colored, 1 already in color, 1 failed" in first.out
    made = {path.name for path in tmp_path.rglob("*-color*")}
    assert made == {"a-color.png", "b-color.mkv", "b-color-2.mkv"}
    assert "0 colored, 3 up to date, 1 already in color" in retint_command("colorize", tmp_path).out
    changed = retint_command("colorize", tmp_path / "b.mkv", "--codec", "ffv1")
    assert (changed.status, "--force" in changed.err) == (1, True)


def test_the_film_options_reach_the_result(tmp_path, retint_command):
    source, target = write(tmp_path / "a.mp4", grays(pan(8))), tmp_path / "trial.mkv"
    options = "--start", "0.08", "--end", "0.2", "--codec", "FFV1", "--compare"
    ran = retint_command("colorize", source, "-o", target, *options, "--hint", "20,60,green@0.1")
    assert (ran.status, ran.err) == (0, "")
    result, both = read(target), read(tmp_path / "trial-compare.mkv")
    assert (result.codec, len(result.frames), both.frames[0].width) == ("ffv1", 3, 192)
    assert result.tint[:, 30, 10, 1].max() < -5


@pytest.mark.parametrize(
    ("name", "options", "status", "message"),
    [
        ("a.png", ["--start", "1"], 2, "--start is for film"),
        ("a.png", ["--hint", "1,1,red@2"], 2, "is for film"),
        ("a.png", ["-o", "b.mkv"], 2, "cannot write b.mkv"),
        ("a.mkv", ["-o", "b.avi"], 2, "cannot write b.avi"),
        ("a.mkv", ["-o", "a.mkv", "--force"], 1, "is an input"),
        ("a.mkv", ["-o", "a.png/b.mkv"], 1, "cannot write"),
        ("a.mkv", ["--uncertainty", "u.png"], 2, "a picture"),
        ("a.mkv", ["--variants", "2"], 1, "variants are for pictures"),
    ],
)
def test_wrong_requests(tmp_path, monkeypatch, retint_command, name, options, status, message):
    monkeypatch.chdir(tmp_path)
    inputs = {save(tmp_path / "a.png", gray(side=64)), write(tmp_path / "a.mkv", FRAMES)}
    ran = retint_command("colorize", name, *options)
    assert (ran.status, message in ran.err) == (status, True)
    assert set(tmp_path.iterdir()) == inputs


@pytest.fixture
def archive(tmp_path):
    for number in range(4):
        save(tmp_path / "in" / f"{number}.png", gray(side=160 - 32 * number))
    save(tmp_path / "in" / "color.png", photo(side=64))
    return "colorize", tmp_path / "in", "-o", tmp_path / "out"


def test_a_rerun_opens_only_what_changed(tmp_path, monkeypatch, retint_command, archive, cache):
    lines = retint_command(*archive).out.splitlines()
    assert [line.split(" -> ")[0][-5:] for line in lines[:4]] == [f"{n}.png" for n in range(4)]
    opened, real = [], stills.StillFile
    monkeypatch.setattr(stills, "StillFile", lambda path: opened.append(path.name) or real(path))
    changed, dates = tmp_path / "in" / "1.png", (tmp_path / "in" / "1.png").stat()
    os.utime(save(changed, gray("coffee", 64)), ns=(dates.st_atime_ns, dates.st_mtime_ns))
    (tmp_path / "out" / "2.png").unlink()
    assert "1 colored, 2 up to date, 1 already in color, 1 failed" in retint_command(*archive).out
    assert sorted(opened) == ["1.png", "2.png"]
    ledger.ledger_path().write_text("no database")
    assert "0 colored, 3 up to date, 1 already in color, 1 failed" in retint_command(*archive).out


def test_an_interrupt_leaves_only_whole_files(tmp_path, monkeypatch, retint_command, archive):
    def interrupt(_):
        raise KeyboardInterrupt

    threads = threading.active_count()
    with monkeypatch.context() as patch:
        patch.setattr(batch, "say", interrupt)
        ran = retint_command(*archive)
    assert (ran.status, "the same command goes on" in ran.err) == (130, True)
    assert threading.active_count() <= threads
    assert not list((tmp_path / "out").glob(".*"))
    assert retint_command(*archive).status == 0


def test_the_room_is_shared_but_never_overfilled():
    room, inside, loads, pair = Room(10), [], [], threading.Barrier(2, timeout=30)

    def work(pixels):
        inside.append(pixels)
        loads.append(list(inside))
        if pixels == 5:
            pair.wait()
        inside.remove(pixels)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: room.run(lambda: work(n), n), [5, 5, 7, 99, 7, 3]))
    assert [5, 5] in loads
    assert all(sum(load) <= 10 or load == [99] for load in loads)


def test_threads_keep_order_and_draw_only_a_little_ahead():
    source = iter(range(100))
    runner = Runner()
    runner.jobs_ahead = 5
    squares = runner.map(lambda n: n * n, source, known=lambda n: -1 if n == 1 else None)
    assert [next(squares) for _ in range(3)] == [0, -1, 4]
    squares.close()
    assert next(source) <= 8
    source = iter(range(8, 100))
    drawn = ahead(source, 2)
    assert next(drawn) == 8
    drawn.close()
    assert next(source) <= 11
