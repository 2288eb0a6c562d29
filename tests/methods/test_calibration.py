import numpy as np

from retint.methods.builtin.calibration import calibrated

TAN = np.full((10, 10, 2), (14, 18), np.float32)


def gains(lightness, rows_of_skin):
    """The factors (rows, 2) by which a* and b* grow."""
    skin = np.zeros((10, 10), np.float32)
    skin[:rows_of_skin] = 1
    return (calibrated(TAN, skin, np.full_like(skin, lightness)) / TAN)[:, 0]


def test_light_skin_gains_chroma_at_the_same_hue_and_nothing_else_does():
    light = gains(70, 2)
    assert light[:2].min() > 1.1
    assert np.allclose(light[:, 0], light[:, 1])
    assert np.allclose(light[2:], 1)
    assert np.allclose(gains(25, 2), 1, atol=0.05)


def test_a_close_up_gains_less():
    assert 1 < gains(70, 8)[0, 0] < gains(70, 2)[0, 0] - 0.05
