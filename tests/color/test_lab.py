import numpy as np
import pytest
from skimage import color

from retint.color.difference import colorfulness, psnr
from retint.color.film import Film, expose
from retint.color.gamut import lab_to_rgb
from retint.color.lab import rgb_to_lab

RANDOM = np.random.default_rng(0)


def test_the_primaries_have_their_published_lab_values():
    expected = [[53.24, 80.09, 67.20], [87.73, -86.18, 83.18], [32.30, 79.19, -107.86]]
    assert rgb_to_lab(np.eye(3)) == pytest.approx(np.array(expected), abs=0.01)


def test_lab_agrees_with_scikit_image():
    rgb = RANDOM.integers(0, 256, (2000, 3), np.uint8)
    assert rgb_to_lab(rgb) == pytest.approx(color.rgb2lab(rgb), abs=0.02)


@pytest.mark.parametrize(("dtype", "slack"), [(np.uint8, 0), (np.uint16, 1)])
def test_colors_survive_a_round_trip(dtype, slack):
    top = np.iinfo(dtype).max
    grays = np.repeat(np.arange(top + 1, dtype=dtype)[:, None], 3, axis=1)
    rgb = np.vstack([RANDOM.integers(0, top + 1, (5000, 3), dtype), grays])
    assert np.abs(lab_to_rgb(rgb_to_lab(rgb), dtype).astype(int) - rgb).max() <= slack


def test_impossible_colors_give_up_chroma_and_keep_lightness():
    wanted = RANDOM.uniform([0, -150, -150], [100, 150, 150], (5000, 3))
    got = color.rgb2lab(lab_to_rgb(wanted))
    assert got[:, 0] == pytest.approx(wanted[:, 0], abs=0.02)
    assert (np.hypot(*got.T[1:]) <= np.hypot(*wanted.T[1:]) + 0.1).all()


def test_too_strong_a_skin_color_keeps_its_hue():
    _, a, b = color.rgb2lab(lab_to_rgb([92, 25, 30]))
    assert np.degrees(np.arctan2(b, a)) == pytest.approx(50.2, abs=6)


def test_old_emulsions_darken_red_and_lighten_blue():
    films = (Film.CIELAB, Film.ORTHOCHROMATIC, Film.BLUE_SENSITIVE)
    red, blue = np.array([expose([[0.8, 0.3, 0.2], [0.3, 0.5, 0.9]], film) for film in films]).T
    assert red[0] > red[1] > red[2]
    assert blue[0] < blue[1] < blue[2]


@pytest.mark.parametrize("film", Film)
def test_every_film_leaves_gray_alone(film):
    assert expose([[0.5, 0.5, 0.5]], film) == pytest.approx(53.39, abs=0.01)


def test_measures_match_values_worked_by_hand():
    assert psnr(np.zeros((2, 2, 3)), np.full((2, 2, 3), 25.5)) == pytest.approx(20)
    assert colorfulness([[[100, 0, 0]]]) == pytest.approx(0.3 * np.hypot(100, 50))
