"""Color is steady, stays on its object and in its shot, and goes only where it is wanted."""

import numpy as np
import pytest
from pictures import lab, sepia
from video.films import ByTone, Plain, grays, pan, read, texture, write

import retint
from retint.color.difference import colorfulness
from retint.errors import AlreadyColorError
from retint.video import plan
from retint.video.api import colorize_video, list_shots, read_frame


def colored(tmp_path, frames, **options):
    source = write(tmp_path / "a.mkv", frames)
    return read(colorize_video(source, codec="ffv1", force=True, **options).written[0])


def aged(frames, grain=10, flicker=0.12):
    rng = np.random.default_rng(0)
    noisy = (f * rng.normal(1, flicker) + rng.normal(0, grain, f.shape) for f in frames)
    return [frame.clip(0, 255).astype(np.uint8) for frame in noisy]


def cuts(tmp_path, frames):
    return [shot.frames.start for shot in list_shots(write(tmp_path / "a.mkv", frames))][1:]


def test_cuts_are_found_through_grain_flicker_and_bars(tmp_path):
    frames = grays([*pan(12), *pan(1, "chelsea"), *pan(9, "coffee", speed=3), *pan(8, "rocket")])
    assert cuts(tmp_path, aged(frames)) == [12, 13, 22]
    assert cuts(tmp_path, [np.pad(f // 3 + 100, ((0, 0), (30, 30))) for f in frames]) == [
        12,
        13,
        22,
    ]


def test_a_flash_a_fade_and_repeated_frames_are_no_cuts(tmp_path):
    frames = [frame for frame in grays(pan(15, speed=4)) for _ in range(2)]
    frames[9] = np.full_like(frames[9], 250)
    frames += [(frames[-1] * share).astype(np.uint8) for share in np.linspace(1, 0.15, 12)]
    assert cuts(tmp_path, aged(frames, grain=4)) == []


@pytest.mark.parametrize(
    ("name", "starts"), [("bikes.mp4", [0, 30, 76, 137, 187, 242]), ("carphone.mp4", [0])]
)
def test_the_shots_of_real_film(shared, name, starts):
    shots = list_shots(shared / "video" / name)
    assert [shot.frames.start for shot in shots] == starts
    assert shots[0].end == pytest.approx(1.2 if starts[1:] else 4.004)


def test_an_unsteady_method_gives_steady_color_across_stretches(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "LONGEST_STRETCH", 14)
    frames = aged([texture((72, 96), 128)] * 40, grain=3, flicker=0.03)
    jumps, strengths = [], []
    for per_frame in (False, True):
        tint = colored(tmp_path, frames, method=Plain(unsteady=5), per_frame=per_frame).tint
        jumps.append(np.abs(np.diff(tint, axis=0)).mean(axis=(1, 2, 3)))
        strengths.append(np.linalg.norm(tint, axis=-1).mean())
    assert jumps[0].max() < jumps[1].mean() / 8
    assert strengths[0] > 0.8 * strengths[1]


def test_the_model_runs_more_often_where_the_picture_changes(tmp_path):
    still, moving = Plain(), Plain()
    colored(tmp_path, grays(pan(24, speed=0)), method=still)
    colored(tmp_path, grays(pan(24, speed=7)), method=moving)
    assert still.calls == 3 < moving.calls


def test_color_neither_lags_nor_smears_behind_a_moving_thing(tmp_path):
    frames, thing = [texture((96, 160), 80) for _ in range(20)], texture((36, 36), 190, seed=1)
    for number, frame in enumerate(frames):
        frame[30:66, 10 + 4 * number : 46 + 4 * number] = thing
    blueness = colored(tmp_path, frames, method=ByTone()).tint[:, 20:28, :, 0]
    for number, row in enumerate(blueness):
        left = 5 + 2 * number
        assert row[:, left + 3 : left + 15].max() < -10
        assert min(row[:, : left - 3].min(), row[:, left + 21 :].min()) > 10


def test_color_does_not_cross_a_cut(tmp_path):
    frames = [texture((72, 96), 190)] * 6 + [texture((72, 96), 80, seed=1)] * 6
    blueness = colored(tmp_path, frames, method=ByTone()).tint[..., 0]
    assert blueness[:6].max() < -15
    assert blueness[6:].min() > 15


def test_bars_stay_black_even_if_lifted_and_grainy(tmp_path):
    frames = [np.pad(texture((60, 60), 128), ((6, 6), (18, 18)), constant_values=12)] * 4
    tint = colored(tmp_path, aged(frames, grain=2, flicker=0), method=Plain()).tint
    assert np.abs(tint[:, 3:33, 9:39, 1]).min() > 10
    tint[:, 3:33, 9:39] = 0
    assert not tint.any()


def test_black_leader_stays_black(tmp_path):
    frames = aged([np.full((72, 96), 9)] * 3, grain=2, flicker=0)
    assert not colored(tmp_path, frames, method=Plain()).tint.any()


def test_the_builtin_model_colors_film_as_strongly_as_photographs(tmp_path):
    frames = grays(pan(4, shape=(144, 192)))
    steady, single = (colored(tmp_path, frames, per_frame=each).rgb for each in (False, True))
    photograph = retint.colorize(read_frame(tmp_path / "a.mkv", 0.08))
    assert np.abs(lab(single[2]) - lab(photograph))[..., 1:].mean() < 1.2
    assert colorfulness(steady[2]) > 0.9 * colorfulness(photograph) > 5


def test_tinted_film_is_colorized_as_if_it_were_gray(tmp_path):
    frames = grays(pan(3))
    toned = colored(tmp_path, [sepia(frame) for frame in frames], method=Plain((-20, -10))).tint
    assert np.abs(toned - colored(tmp_path, frames, method=Plain((-20, -10))).tint).mean() < 1


def test_color_footage_is_refused_whatever_its_titles_unless_recolored(tmp_path):
    frames = [*[np.zeros((72, 96), np.uint8)] * 9, *grays(pan(5, "coffee")), *pan(8)]
    with pytest.raises(AlreadyColorError):
        colored(tmp_path, frames)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mkv"]
    recolored = colored(tmp_path, frames, method=Plain((-20, 0)), recolor=True)
    assert recolored.tint[-1, ..., 1].max() <= 0


def test_a_color_shot_in_a_gray_film_keeps_its_color(tmp_path):
    source = write(tmp_path / "a.mkv", [*pan(5), *grays(pan(9, "coffee"))])
    report = colorize_video(source, method=Plain(), codec="ffv1")
    before, after = read(source).tint, read(report.written[0]).tint
    assert np.array_equal(after[:5], before[:5])
    assert after[5:, ..., 1].mean() > 10
    assert "1 of its shots had color" in report.notes[0]


def test_one_frame_is_a_film(tmp_path):
    assert colored(tmp_path, grays(pan(1)), method=Plain(), saturation=0.5).tint[..., 1].mean() > 5
