"""References, hints and strokes reach the right frames."""

from fractions import Fraction

import cv2
import numpy as np
import pytest
from pictures import lab, photo, save
from video.films import Plain, grays, pan, read, texture, write

from retint.errors import InputError, UsageError
from retint.guidance.timed import At, split_time
from retint.media.video_time import format_time, parse_time
from retint.methods.contract import Description, Kind
from retint.video import plan
from retint.video.api import colorize_video

SHAPE = 120, 160
# On the astronaut's suit in the first frame of a pan.
SUIT = 30, 110


def swapped(frames):
    """Colors that no model would guess, at the same luma."""
    coded = (cv2.cvtColor(frame, cv2.COLOR_RGB2YCrCb) for frame in frames)
    return [
        cv2.cvtColor(np.dstack([c[..., 0], 192 - c[..., 1:] // 2]), cv2.COLOR_YCrCb2RGB)
        for c in coded
    ]


def colored(tmp_path, truth, **options):
    source = write(tmp_path / "a.mkv", grays(truth))
    return read(
        colorize_video(source, **{"codec": "ffv1", "force": True, **options}).written[0]
    ).rgb


def errors(result, truth):
    return np.linalg.norm(lab(result)[..., 1:] - lab(truth)[..., 1:], axis=-1).mean(axis=(1, 2))


def test_a_hand_colored_frame_is_reproduced_and_carried_both_ways(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "LONGEST_STRETCH", 8)
    truth = swapped(pan(24, shape=SHAPE, speed=1))
    frame = save(tmp_path / "frame.jpg", cv2.resize(truth[12], (320, 240)), quality=92)
    distances = errors(colored(tmp_path, truth, reference=frame), truth)
    assert distances[12] < 1.5
    assert distances.max() < 2.5 < 5 < errors(np.stack([grays(truth)] * 3, -1), truth).min()


def test_each_reference_goes_to_the_shots_that_it_matches(tmp_path):
    first, second = (swapped(pan(12, name, SHAPE, speed=1)) for name in ("astronaut", "coffee"))
    truth = [*first[:4], *second[:4], *first[8:], *pan(4, "rocket", SHAPE)]
    plain = colored(tmp_path, truth)
    # A frame of the first shot, to which the third returns; and another view of the second.
    guided = colored(tmp_path, truth, reference=[swapped([photo("coffee")])[0], first[1]])
    assert (errors(guided, truth) < 0.4 * errors(plain, truth))[:12].all()
    assert errors(guided, plain)[12:].max() < 1


def test_a_time_names_the_frame_that_a_flat_painting_is_for(tmp_path):
    truth, painting = pan(4, shape=SHAPE), np.full((*SHAPE, 3), (90, 140, 90), np.uint8)
    result = colored(tmp_path, truth, reference=f"{save(tmp_path / 'a@b.png', painting)}@0.08")
    assert np.median(lab(result)[..., 1]) < -15


@pytest.mark.parametrize("method", ["builtin", "levin"])
def test_a_hint_follows_its_object_both_ways(tmp_path, method):
    truth = pan(13, shape=SHAPE, speed=-3)
    hints = [f"{SUIT[0] + 18},{SUIT[1]},#2a2@0.24", At("0:00.24", (150, 10, "gray"))]
    result = lab(colored(tmp_path, truth, hints=hints, method=method))
    assert max(result[n, SUIT[1], SUIT[0] + 3 * n, 1] for n in range(13)) < -15
    assert min(result[n, 10, 132 + 3 * n, 1] for n in range(9)) > -8


def test_marks_at_two_times_both_hold_and_stay_in_their_shot(tmp_path):
    truth = [*pan(8, shape=SHAPE, speed=0), *pan(3, "coffee", SHAPE)]
    strokes = np.zeros((*SHAPE, 4), np.uint8)
    strokes[10:30, 150:155] = 60, 60, 255, 255
    result = colored(tmp_path, truth, hints=[(*SUIT, "#2a2")], strokes=At(0.28, strokes))
    assert lab(result)[:8, SUIT[1], SUIT[0], 1].max() < -15
    assert lab(result)[:8, 20, 152, 2].max() < -15
    assert errors(result, colored(tmp_path, truth))[8:].max() == 0


def test_a_hint_is_placed_on_the_upright_frame_with_its_bars(tmp_path):
    upright = [np.pad(frame, ((0, 0), (40, 40))) for frame in grays(pan(2, shape=SHAPE))]
    stored = [np.rot90(frame) for frame in upright]
    source = write(tmp_path / "a.mp4", stored, turn=(-90,), sample_aspect_ratio=Fraction(4, 3))
    report = colorize_video(source, hints=[(SUIT[0] + 40, SUIT[1], "#2a2")])
    result = lab(np.rot90(read(report.written[0]).rgb[1], -1))
    assert result[SUIT[1], SUIT[0] + 40, 1] < -15 < -8 < result[10, 190, 1]


def test_a_trial_uses_a_hint_from_outside_it(tmp_path):
    truth = pan(10, shape=SHAPE, speed=0)
    result = colored(tmp_path, truth, hints=[At(0, (*SUIT, "#2a2"))], start=0.24)
    assert lab(result)[:, SUIT[1], SUIT[0], 1].max() < -15


class Wishful(Plain):
    """Finds a car only in light pictures, and nothing else anywhere."""

    description = Description("wishful", "A test's method", takes={Kind.PROMPT})

    def chroma(self, lightness, guidance):
        if guidance.prompt and (guidance.prompt != "a red car" or lightness.mean() < 50):
            raise InputError("not found")
        return super().chroma(lightness, guidance) * bool(guidance.prompt)


@pytest.mark.usefixtures("detector_of_vehicles")
def test_a_prompt_applies_where_its_things_are_and_says_what_was_never_found(tmp_path):
    frames = [texture((72, 96), 80)] * 3 + [texture((72, 96), 170, seed=1)] * 3
    source = write(tmp_path / "a.mkv", frames)
    report = colorize_video(source, method=Wishful(), prompt="A red car, a blue boat")
    assert (read(report.written[0]).tint[..., 1].mean(axis=(1, 2)) > 5).tolist() == [0] * 3 + [
        1
    ] * 3
    assert report.notes == ("the detector never found 'a blue boat'",)


def test_a_trimmed_frame_is_still_found_and_aligned(tmp_path):
    truth = swapped(pan(5, shape=SHAPE, speed=8))
    assert errors(colored(tmp_path, truth, reference=truth[2][2:, 2:-1]), truth)[2] < 1.5


def test_a_reference_method_works_on_film(tmp_path):
    truth = pan(3, shape=SHAPE)
    result = colored(tmp_path, truth, method="reinhard", reference=photo("coffee"))
    assert lab(result)[..., 2].mean() > 10


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"hints": ["5,5,red@9"]}, InputError, "0:09.000 is past the end"),
        ({"hints": ["500,5,red@0"]}, InputError, "outside the picture"),
        ({"hints": ["5,5,red@0"], "per_frame": True}, UsageError, "takes no time"),
        ({"reference": np.zeros((9, 9, 3), np.uint8)}, InputError, "is monochrome"),
        ({"hints": ["5,5,red"], "method": "reinhard"}, UsageError, "cannot use hints"),
        ({"start": 3}, InputError, "past the end"),
        ({"start": 1, "end": "0:01"}, UsageError, "after the start"),
        ({"end": "soon"}, UsageError, "a time is seconds"),
        ({"codec": "vp9"}, UsageError, "unknown codec"),
    ],
)
def test_wrong_guidance_is_named_and_leaves_nothing(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        colored(tmp_path, pan(3), **options)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mkv"]


def test_times_as_people_type_them(tmp_path):
    typed = ["90.5", "1:30.5", "00:01:30,500", " 90.5s ", 90.5, format_time(90.5)]
    assert {parse_time(time) for time in typed} == {90.5}
    assert format_time(3725.25) == "1:02:05.250"
    assert split_time("4,5,rgb(1,2,3)@1:02") == ("1:02", "4,5,rgb(1,2,3)")
    (tmp_path / "scan@2").touch()
    assert split_time(tmp_path / "scan@2").time is None
