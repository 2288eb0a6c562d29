"""Interruptions, damage and files in the way."""

import os
import signal
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from video.films import Plain, grays, packets, pan, read, sound, write

from retint.errors import InputError
from retint.media.video_time import Clock, parse_time
from retint.video import plan
from retint.video.api import At, CancelledError, colorize_video, read_frame

FRAMES = grays([*pan(20), *pan(10, "coffee")])


@pytest.fixture
def short_parts(monkeypatch):
    monkeypatch.setattr(plan, "LONGEST_STRETCH", 10)
    monkeypatch.setattr(plan, "SHORTEST_PART", 10)


def stop_at(frame, source, target, **options):
    seen = []
    with pytest.raises(CancelledError):
        colorize_video(
            source,
            target,
            progress=lambda stage, done, _: seen.append((stage, done)),
            cancel=lambda: ("Coloring", frame) in seen,
            **options,
        )
    assert not target.exists()


@pytest.mark.usefixtures("short_parts")
@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", None, {"hints": [At(0.1, (30, 60, "green"))], "compare": True}),
        ("a.mpg", "mpeg2video", {"method": Plain(unsteady=4), "start": 0.1}),
    ],
)
def test_a_stopped_run_resumes_to_the_same_result(tmp_path, name, codec, options):
    source = write(tmp_path / name, FRAMES, codec=codec, setup=sound("mp2", 1.2), gop_size=6)
    whole = colorize_video(source, tmp_path / "whole.mp4", **options)
    stop_at(23, source, tmp_path / "resumed.mp4", **options)
    resumed = colorize_video(source, tmp_path / "resumed.mp4", **options)
    assert 18 <= resumed.resumed <= 20
    for first, second in zip(whole.written, resumed.written, strict=True):
        assert packets(first, "video") == packets(second, "video")
        assert read(second).times == pytest.approx(0.04 * np.arange(whole.frames))
    assert not list(tmp_path.glob(".*"))


@pytest.mark.usefixtures("short_parts")
@pytest.mark.parametrize("change", ["options", "input"])
def test_stale_work_is_never_used(tmp_path, change):
    source, target = write(tmp_path / "a.mkv", FRAMES[:20]), tmp_path / "b.mkv"
    stop_at(13, source, target, method=Plain())
    dates = source.stat()
    if change == "input":
        os.utime(write(source, FRAMES[19::-1]), ns=(dates.st_atime_ns, dates.st_mtime_ns))
    saturation = 0 if change == "options" else 1
    assert colorize_video(source, target, method=Plain(), saturation=saturation).resumed == 0
    assert not list(tmp_path.glob(".*"))


KILLED = """
import os, signal, sys
from retint.video import api, plan
plan.LONGEST_STRETCH = plan.SHORTEST_PART = 10
die = lambda *at: at[:2] == ("Writing", 12) and os.kill(os.getpid(), signal.SIGKILL)
api.colorize_video(sys.argv[1], progress=die)
"""


@pytest.mark.usefixtures("short_parts")
def test_a_kill_while_writing_leaves_no_result_and_loses_no_work(tmp_path):
    source = write(tmp_path / "a.mkv", FRAMES[:20])
    assert subprocess.run([sys.executable, "-c", KILLED, source]).returncode == -signal.SIGKILL
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["a.mkv"]
    report = colorize_video(source)
    assert (report.resumed, len(read(report.written[0]).frames)) == (20, 20)
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("name", "harm"), [("a.mp4", "noise"), ("a.mp4", "cut"), ("a.mkv", "noise"), ("a.mkv", "cut")]
)
def test_damage_is_reported_with_its_time_before_any_coloring(tmp_path, name, harm):
    frames = np.random.default_rng(0).integers(100, 140, (50, 72, 96), np.uint8)
    start = {"movflags": "faststart"} if name == "a.mp4" else {}
    source = write(tmp_path / name, frames, codec="libx264", container=start, gop_size=1)
    data, method = source.read_bytes(), Plain()
    half, noise = len(data) // 2, np.random.default_rng(1).bytes(9000)
    source.write_bytes(data[:half] + (noise + data[half + 9000 :] if harm == "noise" else b""))
    with pytest.raises(InputError, match=r"damaged.* at 0:0") as raised:
        colorize_video(source, method=method)
    advised = str(raised.value).split("--end ")[1].split()[0]
    assert parse_time(advised) == pytest.approx(1, abs=0.25)
    assert (method.calls, list(tmp_path.iterdir())) == (0, [source])
    assert len(read_frame(source, parse_time(advised) - 0.04)) == 72


def test_the_part_before_damage_can_be_colored(tmp_path):
    source = write(tmp_path / "a.mkv", FRAMES, setup=sound("flac", 1.2))
    source.write_bytes(source.read_bytes()[: source.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short") as raised:
        colorize_video(source, method=Plain())
    end = str(raised.value).split("--end ")[1].split()[0]
    assert colorize_video(source, method=Plain(), end=end).frames == round(25 * parse_time(end))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"words" * 99, "not a video"),
        (b"ffconcat version 1.0\nfile b.mkv\n", "not a video"),
    ],
)
def test_other_files_and_playlists_are_not_videos(tmp_path, content, message):
    write(tmp_path / "b.mkv", FRAMES[:2])
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=f"a.mp4: .*{message}"):
        colorize_video(tmp_path / "a.mp4")


def test_any_name_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = write(tmp_path / "concat:é 100%d [1].mp4", FRAMES[:2])
    [result] = colorize_video(source.name, method=Plain()).written
    assert len(read(result).frames) == 2


def test_no_file_is_replaced_unasked_and_the_input_never(tmp_path):
    source, method = write(tmp_path / "a.mkv", FRAMES[:2]), Plain()
    [result] = colorize_video(source, method=method).written
    before, calls = (source.read_bytes(), result.read_bytes()), method.calls
    assert colorize_video(source, method=method).written == (result,)
    with pytest.raises(InputError, match="exists"):
        colorize_video(source, method=method, saturation=2)
    (tmp_path / "link.mkv").symlink_to(source)
    with pytest.raises(InputError, match="is the input"):
        colorize_video(source, tmp_path / "link.mkv", force=True)
    assert ((source.read_bytes(), result.read_bytes()), method.calls) == (before, calls)


@pytest.mark.usefixtures("short_parts")
def test_joined_recordings_keep_every_frame_and_resume(tmp_path):
    tapes = [
        write(tmp_path / "tape.ts", frames, setup=sound("mp2", 0.8)).read_bytes()
        for frames in (FRAMES[:20], FRAMES[10:])
    ]
    source, target = tmp_path / "both.ts", tmp_path / "b.mkv"
    source.write_bytes(b"".join(tapes))
    stop_at(33, source, target, method=Plain(), codec="ffv1")
    colorize_video(source, target, method=Plain(), codec="ffv1")
    assert np.array_equal(read(target).plane(0), read(source).plane(0))
    assert np.diff(read(target).times) == pytest.approx(0.04)


def test_a_clock_mends_only_what_is_wrong():
    clock = Clock(Fraction(1, 1000))
    stamps = [None, 40, 40, 120, 2000, 0, 40]
    assert [clock.mend(stamp, 40) for stamp in stamps] == [0, 40, 60, 120, 2000, 2040, 2080]
