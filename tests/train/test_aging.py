import numpy as np
import pictures
import pytest

from retint.train.aging import aged_lightness, with_border

PHOTO = pictures.photo("astronaut")[:96, :96]


@pytest.mark.parametrize("seed", range(20))
def test_an_aged_print_still_shows_its_picture(seed):
    aged = aged_lightness(PHOTO, np.random.default_rng(seed))
    assert 0 <= aged.min() < aged.max() <= 100.001
    assert np.corrcoef(aged.ravel(), pictures.lab(PHOTO)[..., 0].ravel())[0, 1] > 0.7


@pytest.mark.parametrize("seed", range(20))
def test_a_border_is_neutral_and_spares_the_middle(seed):
    framed = with_border(PHOTO, np.random.default_rng(seed))
    covered = (framed != PHOTO).any(axis=-1)
    assert covered.any()
    assert not covered[16:-16, 16:-16].any()
    assert not np.ptp(framed[covered], axis=-1).any()
