import colorsys

import numpy as np
import pytest

import retint
from retint.color.hue import seen_hue, turn_for
from retint.color.lab import rgb_to_lab


def test_the_primaries_have_oklabs_hues():
    hues = np.degrees(seen_hue(*rgb_to_lab(np.eye(3)).T)) % 360
    assert hues == pytest.approx([29.23, 142.5, 264.05], abs=0.1)


def test_a_color_at_its_own_lightness_is_not_turned():
    lab = rgb_to_lab(np.random.default_rng(0).random((2000, 3)))
    assert np.degrees(np.abs(turn_for(lab, lab[:, 0]))).max() == 0


@pytest.mark.parametrize("level", [110, 160, 210])
@pytest.mark.parametrize("guidance", ["hints", "strokes"])
def test_navy_on_something_light_is_blue_and_not_purple(level, guidance):
    layer = np.zeros((32, 32, 4), np.uint8)
    layer[10:20, 10:20] = 0, 0, 128, 255
    given = {"hints": [(16, 16, "navy")], "strokes": layer}[guidance]
    gray = np.full((32, 32), level, np.uint8)
    result = retint.colorize(gray, method="yatziv", **{guidance: given})
    # Blue is at 240 degrees, and violet beyond.
    assert 210 < 360 * colorsys.rgb_to_hsv(*result[16, 16] / 255)[0] < 240
