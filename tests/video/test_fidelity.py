"""A result is its source in every way but color."""

from fractions import Fraction

import av
import numpy as np
import pytest
from pictures import lab
from video.films import MILLISECOND, Plain, grays, packets, pan, read, sound, write

from retint.color.difference import psnr
from retint.errors import UsageError
from retint.video.api import colorize_video, read_frame

FRAMES = grays(pan(5))
ARCHIVES = [("h264", ".mp4"), ("h264", ".mkv"), ("ffv1", ".mkv"), ("prores", ".mov")]


def color(source, suffix=".mkv", **options):
    options = {"method": Plain(), "force": True, **options}
    return colorize_video(source, source.with_name(f"out{suffix}"), **options).written[0]


@pytest.mark.parametrize(
    ("name", "form", "levels"),
    [
        ("a.mkv", "yuv420p", 1),
        ("a.mkv", "yuv422p10le", 1),
        ("a.mkv", "yuv444p12le", 2),
        ("a.mkv", "yuv411p", 1),
        ("a.mkv", "gray", 2),
        ("a.mkv", "gray", 1),
        ("a.mkv", "gray16le", 2),
        ("a.mp4", "yuvj420p", 2),
    ],
)
def test_luma_depth_and_range_are_unchanged(tmp_path, name, form, levels):
    source = write(tmp_path / name, FRAMES, form=form, color_range=levels)
    before, after = read(source), read(color(source, codec="ffv1"))
    assert np.array_equal(after.plane(0), before.plane(0))
    assert after.frames[0].color_range == levels
    assert np.median(lab(after.rgb[0])[..., 1:], axis=(0, 1)) == pytest.approx((20, 15), abs=3)


def test_rgb_film_keeps_every_level(tmp_path):
    source = write(tmp_path / "a.mkv", FRAMES, form="bgr0")
    assert np.array_equal(read(color(source, codec="ffv1")).plane(0), FRAMES)


@pytest.mark.parametrize(("form", "top"), [("yuv420p", 255), ("yuv420p10le", 1023)])
@pytest.mark.parametrize("grain", [2, 12])
def test_h264_keeps_42_decibels_of_grainy_luma(tmp_path, form, top, grain):
    noise = np.random.default_rng(0).normal(0, grain, np.shape(FRAMES))
    source = write(tmp_path / "a.mkv", (FRAMES + noise).clip(0, 255).astype("u1"), form=form)
    after = read(color(source, ".mp4"))
    assert (after.codec, after.frames[0].format.name) == ("h264", form)
    assert psnr(after.plane(0) * (255 / top), read(source).plane(0) * (255 / top)) >= 42


def test_film_deeper_than_h264_becomes_ffv1_or_says_so(tmp_path):
    source = write(tmp_path / "a.mkv", FRAMES, form="yuv420p12le")
    assert read(color(source)).codec == "ffv1"
    assert "10 of its 12 bits" in colorize_video(source, tmp_path / "b.mp4").notes[0]


@pytest.mark.parametrize("matrix", [1, 6])
@pytest.mark.parametrize("levels", [1, 2])
def test_the_matrix_and_range_are_honored_and_tagged(tmp_path, matrix, levels):
    gray = [np.full((48, 64), 119, np.uint8)] * 2
    source = write(tmp_path / "a.mkv", gray, colorspace=matrix, color_range=levels)
    [frame, _] = read(color(source, ".mp4", method=Plain((-30, 25)))).frames
    assert (frame.colorspace, frame.color_range) == (matrix, levels)
    rgb = frame.to_ndarray(format="rgb24", src_colorspace="ITU709" if matrix == 1 else "ITU601")
    assert lab(rgb)[24, 32, 1:] == pytest.approx((-30, 25), abs=2)


@pytest.mark.parametrize(("codec", "suffix"), ARCHIVES)
def test_odd_sizes_and_pixel_aspect_are_kept(tmp_path, codec, suffix):
    frames = grays(pan(3, shape=(51, 67)))
    aspect = Fraction(16, 11)
    source = write(tmp_path / "a.mp4", frames, form="yuv444p", sample_aspect_ratio=aspect)
    after = read(color(source, suffix, codec=codec))
    assert (after.rgb.shape, after.aspect) == ((3, 51, 67, 3), aspect)


@pytest.mark.parametrize("shape", [(51, 67), (51, 68), (2, 2), (20, 900)])
def test_any_size_of_subsampled_film_works(tmp_path, shape):
    frames = [np.resize(frame, shape) for frame in FRAMES[:3]]
    source = write(tmp_path / "a.mkv", frames)
    assert psnr(read(color(source, ".mp4")).plane(0), read(source).plane(0)) >= 42


@pytest.mark.parametrize(("codec", "suffix"), ARCHIVES)
@pytest.mark.parametrize(("fields", "order"), [("tff", 2), ("bff", 3)])
def test_field_order_is_kept(tmp_path, codec, suffix, fields, order):
    source = write(tmp_path / "a.mkv", FRAMES[:3], fields=fields, field_order=order)
    after = read(color(source, suffix, codec=codec))
    assert after.field_order in (order, order + 2)
    assert all(frame.interlaced_frame for frame in after.frames)


def test_field_order_is_found_where_only_the_frames_state_it(tmp_path):
    frames = [np.resize(frame, (480, 720)) for frame in FRAMES[:2]]
    options = {"codec": "dvvideo", "form": "yuv411p", "rate": Fraction(30000, 1001)}
    after = read(color(write(tmp_path / "a.dv", frames, fields="bff", **options)))
    assert after.field_order in (3, 5)


@pytest.mark.parametrize("turn", [(90,), (-90,), (180,), (0, True), (90, True)])
def test_a_turned_film_is_seen_upright_and_stays_turned(tmp_path, turn):
    source = write(tmp_path / "a.mp4", FRAMES[:2], turn=turn)
    upright = np.rot90(FRAMES[0], turn[0] // 90)[:, :: -1 if turn[1:] else 1]
    assert psnr(read_frame(source)[..., 0], upright) > 38
    matrices = [read(path).frames[0].side_data["DISPLAYMATRIX"] for path in (source, color(source))]
    assert bytes(matrices[0]) == bytes(matrices[1])


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
@pytest.mark.parametrize(
    "timing", [{"rate": Fraction(30000, 1001)}, {"stamps": [80, 113, 120, 500, 541, 1900]}]
)
def test_every_timestamp_and_all_sound_are_kept(tmp_path, suffix, timing):
    source = write(tmp_path / "a.mp4", grays(pan(6)), setup=sound("aac"), **timing)
    result = color(source, suffix)
    close = {"abs": 0.0006 if suffix == ".mkv" else 1e-9}
    assert read(result).times == pytest.approx(read(source).times, **close)
    before, after = (list(zip(*packets(path, "audio"), strict=True)) for path in (source, result))
    assert after[1] == before[1]
    assert after[0] == pytest.approx(before[0], **close)


@pytest.mark.parametrize(
    ("name", "codecs", "suffix", "new"),
    [
        ("a.mkv", ("ffv1", "tta"), ".mp4", "aac"),
        ("a.mkv", ("ffv1", "pcm_s16le"), ".mp4", "aac"),
        ("a.vob", ("mpeg2video", "pcm_dvd"), ".mkv", "flac"),
    ],
)
def test_sound_that_does_not_fit_is_encoded_again_and_said_so(tmp_path, name, codecs, suffix, new):
    source = write(tmp_path / name, FRAMES * 2, codec=codecs[0], setup=sound(codecs[1]))
    report = colorize_video(source, tmp_path / f"b{suffix}", method=Plain())
    assert any(f"encoded again as {new.upper()}" in note for note in report.notes)
    with av.open(report.written[0]) as container:
        assert container.streams.audio[0].codec_context.codec.name == new
        assert sum(f.samples for f in container.decode(audio=0)) == pytest.approx(19_200, abs=2100)


def catalogued(container, _):
    container.metadata.update(title="Año 1931", comment="Reel 4")
    chapters = [(1, 0, 200, "Arrival"), (2, 200, 400, "Départ")]
    container.set_chapters(
        [
            {"id": n, "start": a, "end": b, "time_base": MILLISECOND, "metadata": {"title": title}}
            for n, a, b, title in chapters
        ]
    )
    container.add_attachment("font.ttf", "font/ttf", b"glyphs")
    subtitles = container.add_mux_stream("subrip", time_base=MILLISECOND)
    subtitles.metadata["language"] = "deu"
    line = av.Packet("Grüß Gott".encode())
    line.stream, line.time_base = subtitles, MILLISECOND
    line.pts, line.dts, line.duration = 120, 120, 200
    return [line, *sound("flac")(container, _), *sound("ac3")(container, _)]


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_subtitles_chapters_and_tags_are_kept(tmp_path, suffix):
    result = color(write(tmp_path / "a.mkv", FRAMES * 2, setup=catalogued), suffix)
    with av.open(result) as container:
        assert [c["metadata"]["title"] for c in container.chapters()] == ["Arrival", "Départ"]
        assert [s.language for s in container.streams.audio] == ["fra", "fra"]
        assert container.streams.subtitles[0].language == "deu"
        assert len(container.streams.attachments) == (suffix == ".mkv")
    # And back, from the other container's own kind of subtitles.
    again = colorize_video(result, tmp_path / "again.mkv", method=Plain(), recolor=True).written[0]
    for path in (result, again):
        assert [t for t, text in packets(path, "subtitle") if "Grüß Gott".encode() in text] == [
            0.12
        ]
    tags = read(result).tags
    assert tags["title"] == "Año 1931"
    assert tags["comment"].startswith("Reel 4\nColorized.")


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_tags_in_an_old_code_page_keep_their_bytes(tmp_path, suffix):
    def titled(container, _):
        container.metadata.update(title="Caf#s", comment="Caf#s")

    source = write(tmp_path / "a.avi", FRAMES, setup=titled)
    source.write_bytes(source.read_bytes().replace(b"Caf#s", "Cafés".encode("cp1252")))
    assert color(source, suffix).read_bytes().count("Cafés".encode("cp1252")) == 2


def test_prores_keeps_heavy_grain(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (2, 288, 352), np.uint8)
    source = write(tmp_path / "a.mkv", noise)
    kept = read(color(source, ".mov", codec="prores")).plane(0) / 4
    assert psnr(kept, read(source).plane(0)) > 50


def test_an_excerpt_has_its_own_frames_sound_subtitles_and_chapters(tmp_path):
    source = write(tmp_path / "a.mkv", grays(pan(10, speed=2)), setup=catalogued)
    result = color(source, start="0:00.21", end=0.36, codec="ffv1")
    assert np.array_equal(read(result).plane(0), read(source).plane(0)[5:9])
    assert read(result).times == [0, 0.04, 0.08, 0.12]
    wanted = [data for time, data in packets(source, "audio") if 0.2 <= time < 0.36]
    assert sorted(data for _, data in packets(result, "audio")) == sorted(wanted)
    assert packets(result, "subtitle") == [(0, "Grüß Gott".encode())]
    with av.open(result) as container:
        assert [(c["start"], c["metadata"]["title"]) for c in container.chapters()][-1] == (
            0,
            "Départ",
        )


@pytest.mark.parametrize("turn", [None, (-90,)])
def test_a_comparison_shows_the_source_on_the_left(tmp_path, turn):
    source = write(tmp_path / "a.mp4", FRAMES, turn=turn)
    result, both = colorize_video(source, method=Plain(), compare=True).written
    assert (result.name, both.name) == ("a-color.mp4", "a-color-compare.mp4")
    expected = np.hstack([read_frame(source), read_frame(result)])
    assert psnr(read_frame(both), expected) > 35


@pytest.mark.parametrize(
    ("name", "codec", "asked", "result"),
    [
        ("a.MOV", None, None, "a-color.MOV"),
        ("a.webm", "libvpx-vp9", None, "a-color.mkv"),
        ("a.avi", "mpeg4", None, "a-color.mkv"),
        ("a.ts", "mpeg2video", None, "a-color.mkv"),
        ("a.mp4", None, "ffv1", "a-color.mkv"),
        ("a.mp4", None, "prores", "a-color.mov"),
    ],
)
def test_the_default_container_holds_the_codec(tmp_path, name, codec, asked, result):
    source = write(tmp_path / name, FRAMES, codec=codec)
    [written] = colorize_video(source, method=Plain(), codec=asked).written
    assert (written.name, len(read(written).frames)) == (result, 5)


@pytest.mark.parametrize(("name", "codec"), [("b.webm", None), ("b.mp4", "ffv1"), ("b.png", None)])
def test_a_wrong_container_fails_before_any_work(tmp_path, name, codec):
    source, method = write(tmp_path / "a.mkv", FRAMES), Plain()
    with pytest.raises(UsageError, match="cannot write"):
        colorize_video(source, tmp_path / name, method=method, codec=codec)
    assert (method.calls, list(tmp_path.iterdir())) == (0, [source])


def test_every_shared_film_keeps_its_frames_and_sound(shared, tmp_path):
    for source in (path for path in (shared / "video").iterdir() if path.suffix != ".png"):
        # Of the long ones, the first few frames.
        end = None if source.suffix == ".mpg" else 0.2
        [result] = colorize_video(
            source, tmp_path / "out.mkv", recolor=True, force=True, end=end
        ).written
        after = read(result)
        with av.open(source) as container:
            before = [
                frame for frame, _ in zip(container.decode(video=0), after.frames, strict=False)
            ]
        assert after.times == pytest.approx([frame.time for frame in before], abs=0.0006)
        assert len(before) == 36 if end is None else after.times[-1] > 0.1
        assert after.frames[0].rotation == before[0].rotation
        sounds = [data for _, data in packets(result, "audio")]
        assert sounds == [data for _, data in packets(source, "audio")][: len(sounds)]
        assert bool(sounds) == bool(packets(source, "audio"))
