"""The built-in model on NASA's portrait: a face, an orange suit, a flag and a gray backdrop."""

import numpy as np
import pictures
import pytest
from skimage import data
from skimage.color import deltaE_ciede2000

import retint
from retint.color.difference import psnr
from retint.guidance.marks import Marks
from retint.methods.builtin.observations import observe

GRAY = pictures.gray(side=512)
FACE, SUIT, BACKDROP = np.s_[100:150, 200:250], np.s_[330:400, 40:110], np.s_[20:90, 310:345]


@pytest.fixture(scope="module")
def session():
    return retint.Session(GRAY)


def mean_lab(pixels, place):
    return pictures.lab(pixels[place]).mean(axis=(0, 1))


def hue(lab):
    return np.degrees(np.arctan2(lab[2], lab[1])) % 360


def test_the_automatic_result_beats_gray_and_has_skin_colored_skin(session):
    result, truth = session.colorize(), data.astronaut()
    assert psnr(result, truth) > psnr(GRAY[..., None], truth) + 1
    assert 35 < hue(mean_lab(result, FACE)) < 70
    assert deltaE_ciede2000(mean_lab(result, FACE), mean_lab(truth, FACE)) < 10


@pytest.mark.parametrize("color", [(40, 140, 60), (60, 110, 220), (210, 50, 50)])
def test_a_hint_fills_its_object_and_leaves_the_rest(session, color):
    plain, hinted = session.colorize(), session.colorize(hints=[(75, 365, color)])
    wanted, got = pictures.lab(np.uint8([[color]]))[0, 0], mean_lab(hinted, SUIT)
    assert abs((hue(got) - hue(wanted) + 180) % 360 - 180) < 20
    assert np.hypot(*got[1:]) > 0.6 * np.hypot(*wanted[1:])
    for place in (FACE, BACKDROP):
        assert deltaE_ciede2000(mean_lab(hinted, place), mean_lab(plain, place)) < 3


def test_a_gray_hint_means_neutral(session):
    result = session.colorize(hints=["225,135,gray"])
    assert np.hypot(*mean_lab(result, np.s_[130:140, 220:230])[1:]) < 6


def test_more_true_hints_come_closer_to_the_truth(session):
    truth = data.astronaut()
    places = np.random.default_rng(0).integers(0, 512, (300, 2))
    scores = [
        psnr(session.colorize(hints=[(x, y, truth[y, x].tolist()) for x, y in places[:n]]), truth)
        for n in (0, 30, 300)
    ]
    assert np.diff(scores).min() > 0.5
    assert np.all(np.greater(scores, [25, 27, 29]))


def test_a_fully_painted_layer_is_reproduced(session):
    truth = data.astronaut()
    layer = np.dstack([truth, np.full_like(GRAY, 255)])
    layer[0, 0, 3] = 0
    assert psnr(session.colorize(strokes=layer), truth) > 27


def test_variants_differ_repeat_and_keep_the_skin(session):
    first, again, other = (session.colorize(variants=4, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.array_equal(first[0], session.colorize())
    assert not np.array_equal(first[1], other[1])
    suits, faces = (np.array([mean_lab(v, at) for v in first + other]) for at in (SUIT, FACE))
    assert np.ptp(suits, axis=0).max() > 20
    assert deltaE_ciede2000(faces, faces[:1]).max() < 3


def test_cloth_is_more_of_a_guess_than_skin_until_it_is_hinted(session):
    doubt = session.uncertainty()
    assert doubt.shape == GRAY.shape
    assert doubt[SUIT].mean() > 1.5 * doubt[FACE].mean()
    assert session.uncertainty(hints=["75,365,orange"])[SUIT].mean() < 0.5 * doubt[SUIT].mean()


def test_the_likeliest_color_of_a_cheek_is_skin(session):
    choices = session.likeliest_colors(205, 125)
    odds = [choice.probability for choice in choices]
    assert odds == sorted(odds, reverse=True)
    assert 0.5 < odds[0] < sum(odds) <= 1.0001
    assert 30 < hue(pictures.lab(np.uint8([[choices[0].color]]))[0, 0]) < 75


def test_a_dab_of_paint_counts_once_wherever_it_falls():
    maps = np.zeros((64, 64, 1), np.float32)
    dab = np.mgrid[:6, :6].reshape(2, -1).T + 0.5
    for corner in np.random.default_rng(0).integers(0, 250, (50, 2)):
        marks = Marks.at((corner + dab) / 256, np.tile([50, 30, 10], (36, 1)))
        assert len(observe(marks, maps)[0]) == 1
