import numpy as np
import pandas as pd
import pytest
from pictures import gray, lab, photo
from skimage import color, metrics

from retint.audit.metrics.ciede2000 import ciede2000
from retint.audit.metrics.picture import Picture
from retint.audit.metrics.skin import skin_scores
from retint.audit.metrics.whole import MEASURES
from retint.audit.scoring.subject import Subject
from retint.audit.skin.tone import MONK_LAB, tones
from retint.color.film import Film, gray_picture
from retint.color.gamut import lab_to_rgb


def uniform(*color):
    return Picture.of(lab_to_rgb(np.full((32, 32, 3), color, float), np.uint8))


@pytest.mark.parametrize(
    ("one", "other", "published"),
    [
        ((50, 2.6772, -79.7751), (50, 0, -82.7485), 2.0425),
        ((50, 0, 0), (50, -1, 2), 2.3669),
        ((50, 2.5, 0), (73, 25, -18), 27.1492),
        ((60.2574, -34.0099, 36.2677), (60.4626, -34.1751, 39.4387), 1.2644),
        ((22.7233, 20.0904, -46.694), (23.0331, 14.973, -42.5619), 2.0373),
    ],
)
def test_ciede2000_gives_sharmas_values(one, other, published):
    assert ciede2000(one, other) == pytest.approx(published, abs=1e-3)


def test_ciede2000_agrees_with_scikit_image_everywhere():
    pairs = np.random.default_rng(0).uniform([0, -90, -90], [100, 90, 90], (2, 5000, 3))
    assert ciede2000(*pairs) == pytest.approx(color.deltaE_ciede2000(*pairs), abs=0.01)


def test_whole_picture_metrics_agree_with_scikit_image():
    truth = photo("coffee", 96)
    result = np.ascontiguousarray(np.roll(truth, 1, axis=1)[..., [0, 2, 1]])
    expected = {
        "MAE": np.abs(result.astype(int) - truth).mean(),
        "MSE": metrics.mean_squared_error(truth, result),
        "PSNR": metrics.peak_signal_noise_ratio(truth, result),
        "SSIM": metrics.structural_similarity(
            truth, result, gaussian_weights=True, use_sample_covariance=False, channel_axis=-1
        ),
        "CIEDE2000": color.deltaE_ciede2000(lab(truth), lab(result)).mean(),
    }
    found = {name: MEASURES[name](Picture.of(result), Picture.of(truth)) for name in expected}
    assert found == pytest.approx(expected, rel=1e-3)


def test_a_picture_has_no_distance_from_itself():
    picture = Picture.of(photo("coffee", 96))
    for name in ("MAE", "CIEDE2000", "Chroma KL", "Chroma EMD", "Regional shift"):
        assert MEASURES[name](picture, picture) == pytest.approx(0, abs=1e-4)
    assert MEASURES["SSIM"](picture, picture) == pytest.approx(1)


def test_a_cast_moves_the_chroma_by_its_length():
    truth, result = uniform(60, 10, 10), uniform(60, 19, 22)
    assert MEASURES["Chroma EMD"](result, truth) == pytest.approx(15, abs=1)
    assert MEASURES["Regional shift"](result, truth) == pytest.approx(15, abs=0.6)
    assert MEASURES["Chroma KL"](result, truth) > 10


def test_only_the_regional_shift_sees_colors_change_places():
    truth = photo("coffee", 96)
    pair = Picture.of(truth[::-1].copy()), Picture.of(truth)
    assert MEASURES["Chroma EMD"](*pair) == pytest.approx(0, abs=1e-3)
    assert MEASURES["Regional shift"](*pair) > 10


def test_skin_metrics_size_a_known_change():
    places, truth = np.arange(100), uniform(55, 16, 20)
    halved = skin_scores(uniform(55, 8, 10), truth, places)
    assert halved["Skin chroma ratio"] == pytest.approx(0.5, abs=0.03)
    assert halved["Gray skin share"] == 0
    assert skin_scores(uniform(55, 0, 25.6), truth, places)["Skin hue shift"] == pytest.approx(
        38.7, abs=2
    )
    left_gray = skin_scores(uniform(55, 0, 0), truth, places)
    assert left_gray["Gray skin share"] == 1
    assert np.isnan(left_gray["Skin hue shift"])
    assert np.isnan(list(skin_scores(truth, truth, places[:0]).values())).all()


def test_tones():
    skin = pd.DataFrame([*MONK_LAB, [np.nan] * 3])
    found = tones(skin)
    assert found["Monk"].tolist()[:10] == [str(n) for n in range(1, 11)]
    assert found["ITA"][[0, 6, 9]].tolist() == ["very light", "brown", "dark"]
    assert found["Lightness"][[0, 4, 9]].tolist() == ["light", "middle", "dark"]
    assert found.iloc[10].isna().all()


def test_films():
    assert np.abs(gray_picture(photo(), Film.CIELAB).astype(int) - gray()).max() <= 1
    red = np.full((2, 2, 3), (220, 40, 40), np.uint8)
    assert gray_picture(red, Film.LUMA)[0, 0] == 94
    assert gray_picture(red, Film.ORTHOCHROMATIC)[0, 0] == 40


def test_skin_is_found_on_a_face_at_any_exposure_and_not_on_a_cup():
    for exposure in (1, 0.45):
        darker = (photo() * exposure).astype(np.uint8)
        mask = Subject("", darker.copy, Film.CIELAB).found_skin()
        assert mask[52:72, 98:128].mean() > 0.6
        assert mask[110:].mean() < 0.01
    assert not Subject("", lambda: photo("coffee"), Film.CIELAB).found_skin().any()
