"""References, palettes and prompts for the built-in model. Limits allow for a retrained one."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from pictures import gray, gray_of, lab, photo
from skimage import color
from threadpoolctl import threadpool_limits

import retint
from retint.color.difference import psnr
from retint.guidance.marks import Marks
from retint.methods.builtin.encoder import Encoder
from retint.methods.builtin.method import Builtin

FACE, SUIT = np.s_[52:72, 100:124], np.s_[150:190, 30:60]


def turned(rgb, degrees, gain=1):
    """The picture with every hue turned, which the model cannot have expected."""
    colors = lab(rgb)
    chroma = (colors[..., 1] + 1j * colors[..., 2]) * gain * np.exp(1j * np.radians(degrees))
    return color.lab2rgb(np.dstack([colors[..., 0], chroma.real, chroma.imag]))


def mean_chroma(rgb, part=np.s_[:, :]):
    return lab(rgb)[part][..., 1:].mean(axis=(0, 1))


def distance(first, second, part):
    return np.linalg.norm(mean_chroma(first, part) - mean_chroma(second, part))


@pytest.fixture(scope="module")
def session():
    return retint.Session(gray())


@pytest.fixture(scope="module")
def reference():
    return turned(photo(), 150, 0.5)


def test_another_view_gains_three_decibels():
    truth, other = photo()[:, :220], photo()[20:, 25:]
    session = retint.Session(gray_of(truth))
    assert psnr(session.colorize(reference=other), truth) > psnr(session.colorize(), truth) + 3


def test_face_takes_from_face_wherever_it_is_and_among_other_references(session, reference):
    result = session.colorize(reference=[photo("coffee"), reference[:, ::-1]])
    for part in (FACE, SUIT):
        assert distance(result, reference, part) < distance(session.colorize(), reference, part) / 3


def test_what_has_no_match_stays_automatic(session):
    result = session.colorize(reference=turned(photo("coffee"), 180, 0.4))
    assert distance(result, session.colorize(), FACE) < 3


def test_overall_colors_need_no_layout(session, reference):
    shuffled = np.random.default_rng(0).permutation(reference[::4, ::4].reshape(-1, 3))
    mosaic = shuffled.reshape(64, 64, 3).repeat(3, axis=0).repeat(3, axis=1)
    result, whole = session.colorize(reference=mosaic, overall=True), np.s_[:, :]
    assert distance(result, reference, whole) < distance(session.colorize(), reference, whole) / 2


@pytest.mark.parametrize("kind", ["reference", "overall", "palette"])
def test_a_persons_marks_win(session, reference, kind):
    steering = {"palette": "navy"} if kind == "palette" else {"reference": reference}
    green = np.full((256, 256, 3), (70, 140, 70), np.uint8)
    hints = [(x, y, (70, 140, 70)) for x in (35, 55) for y in (155, 185)]
    result = session.colorize(hints=hints, overall=kind == "overall", **steering)
    assert distance(result, green, SUIT) < 15


def test_a_palette_colors_clothes_and_leaves_skin(session):
    automatic, result = session.colorize(), session.colorize(palette="seagreen")
    assert distance(result, automatic, FACE) < 2
    assert mean_chroma(result, SUIT)[0] < -20


def test_a_palettes_variants_are_repeatable_and_differ(session):
    first, second = (session.colorize(palette="#a33,navy,gold", variants=4) for _ in range(2))
    assert np.array_equal(first, second)
    assert len({variant.tobytes() for variant in first}) > 1


def test_the_callers_count_of_blas_threads_changes_no_bit(reference):
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            results.append(retint.colorize(gray(side=512), reference=reference))
    assert np.array_equal(*results)


def test_a_reference_is_encoded_once(monkeypatch, reference):
    calls, tokens = [], Encoder.tokens
    monkeypatch.setattr(Encoder, "tokens", lambda *given: calls.append(1) or tokens(*given))
    session = retint.Session(gray(), method=Builtin())
    for x in (10, 20):
        session.colorize(reference=reference.copy(), hints=[(x, 5, "red")])
    assert len(calls) == 2


def test_a_prompt_is_read_once_a_picture_and_painted(monkeypatch):
    asked = []

    def prompt_marks(scene, prompt, detector):
        asked.append((prompt, detector))
        return Marks.at([(0.17, 0.63), (0.17, 0.7)], [(50, -35, 30)] * 2)

    words = SimpleNamespace(prompt_marks=prompt_marks, check_prompt=lambda *words: None)
    monkeypatch.setitem(sys.modules, "retint.methods.words.marks", words)
    session = retint.Session(gray())
    for hints in ([], ["250,5,navy"]):
        result = session.colorize(prompt="a green suit", detector="mine", hints=hints)
        assert lab(result)[161, 43, 1] < -10
    assert asked == [("a green suit", "mine")]
