import numpy as np
import pytest
from pictures import gray, gray_of, lab, photo, save, sepia
from PIL import Image

import retint
from retint.color.difference import psnr
from retint.errors import InputError, UsageError
from retint.methods.reference import reinhard
from retint.photo.settings import Settings

CLASSICAL = "reinhard", "welsh", "irony"
RED, BLUE = (150, 70, 60), (130, 160, 210)


def halves(left, right):
    return np.repeat(np.repeat(np.uint8([[left, right]]), 60, axis=0), 40, axis=1)


def tinted(lightness):
    """Red on the left and blue on the right, at the lightness of a gray picture."""
    return np.hstack([sepia(lightness[:, :100], (30, 20)), sepia(lightness[:, 100:], (0, -30))])


@pytest.mark.parametrize("method", CLASSICAL)
def test_another_view_of_the_scene_gains_over_gray(method):
    truth, plain = photo("coffee")[:, :220], gray("coffee")[:, :220]
    result = retint.colorize(plain, method=method, reference=photo("coffee")[10:, 30:])
    assert psnr(result, truth) - psnr(plain[..., None], truth) > 5


@pytest.mark.parametrize("method", [*CLASSICAL, "builtin"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (30, 40)])
def test_flat_pictures_of_any_shape_take_several_references(method, shape):
    references = [photo("coffee", 64), halves(RED, BLUE)]
    result = retint.colorize(np.full(shape, 120, np.uint8), method=method, reference=references)
    assert np.abs(lab(result)[..., 0] - 50.4).max() < 1


@pytest.mark.parametrize("method", [*CLASSICAL, "builtin"])
@pytest.mark.parametrize("monochrome", [gray(), sepia(gray())])
def test_a_monochrome_reference_is_an_error(method, monochrome):
    with pytest.raises(InputError, match="reference 2 is monochrome"):
        retint.colorize(gray(), method=method, reference=[photo(), monochrome])


def test_rudermans_space_is_neutral_on_gray_and_inverts():
    colors = lab(photo("coffee", 32)).reshape(-1, 3)
    assert np.allclose(reinhard.to_ruderman(colors * [1, 0, 0])[:, 1:], 0, atol=1e-4)
    assert np.allclose(reinhard.from_ruderman(reinhard.to_ruderman(colors)), colors, atol=0.1)


@pytest.mark.parametrize("method", CLASSICAL)
def test_exposure_is_matched_before_color(method):
    result = retint.colorize(halves(150, 200), method=method, reference=halves(RED, BLUE))
    assert lab(result)[30, 10, 1] > 20 > -15 > lab(result)[30, 70, 2]


@pytest.mark.parametrize("method", ["welsh", "irony"])
def test_texture_decides_where_lightness_cannot(method):
    plain = np.full((100, 200), 130, np.uint8)
    plain[:, 100:] = np.random.default_rng(0).integers(90, 170, (100, 100))
    result = lab(retint.colorize(plain[:, ::-1], method=method, reference=tinted(plain)))
    assert result[:, :90, 2].mean() < -20 < 15 < result[:, 110:, 2].mean()


def test_swatches_overrule_lightness_also_outside_their_boxes(retint_command, tmp_path):
    picture = save(tmp_path / "a.png", gray_of(halves(RED, BLUE)))
    reference = save(tmp_path / "b.png", halves(RED, BLUE).repeat(20, axis=0).repeat(20, axis=1))
    swatches = "--swatch", "900,0,700,500:0,0,10,10", "--swatch", "0, 0, 9, 9 : 70,50,10,10"
    retint_command("colorize", picture, "--method", "welsh", "--reference", reference, *swatches)
    result = lab(Image.open(tmp_path / "a-color.png"))
    assert result[50, 20, 2] < -15 < 20 < result[10, 60, 1]


@pytest.mark.parametrize(
    ("steering", "error", "message"),
    [
        ({"swatches": ["1,2,3,4"]}, UsageError, "X,Y,W,H:X,Y,W,H"),
        ({"swatches": ["1,2,3:1,2,3,4"]}, UsageError, "X,Y,W,H:X,Y,W,H"),
        ({"swatches": ["1,2,0,4:1,2,3,4"]}, UsageError, "empty box"),
        ({"swatches": ["250,2,30,4:1,2,3,4"]}, InputError, "outside the reference"),
        ({"swatches": "1,2,3,4:-1,2,3,4"}, InputError, "outside the picture"),
        ({"overall": True}, UsageError, "cannot use a reference's overall"),
        ({"overall": True, "reference": None}, UsageError, "needs a reference"),
        ({"swatches": ["1,2,3,4:1,2,3,4"], "method": "builtin"}, UsageError, "cannot use swatches"),
        ({"detector": "any", "method": "builtin"}, UsageError, "needs a prompt"),
    ],
)
def test_wrong_guidance_names_its_cause(steering, error, message):
    with pytest.raises(error, match=message):
        retint.colorize(gray(), **{"method": "welsh", "reference": photo(), **steering})


def test_swatches_and_overall_make_a_result_out_of_date():
    choices = [
        ("welsh", {}),
        ("welsh", {"swatches": ["1,2,3,4:1,2,3,4"]}),
        ("builtin", {}),
        ("builtin", {"overall": True}),
    ]
    digests = {Settings.parse(name, reference=photo(), **more).digest for name, more in choices}
    assert len(digests) == len(choices)
