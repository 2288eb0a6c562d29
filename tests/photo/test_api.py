import numpy as np
import pictures
import pytest
from PIL import Image

import retint
from retint.errors import AlreadyColorError, InputError, UsageError
from retint.methods.contract import Description, Method

GRAY = pictures.gray(side=96)


class Tan(Method):
    description = Description("tan", "One color")

    def __init__(self, chroma=(10, 20)):
        self.result = np.full((1, 1, 2), chroma)

    def chroma(self, lightness, guidance):
        return self.result


@pytest.mark.parametrize("channels", [None, 1, 3])
@pytest.mark.parametrize(
    ("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1), (np.float64, 1)]
)
def test_an_array_gives_an_rgb_array_of_its_type(dtype, white, channels):
    array = (GRAY * (white / 255)).astype(dtype)
    array = np.dstack([array] * channels) if channels else array
    before = array.copy()
    result = retint.colorize(array, method=Tan())
    assert (result.dtype, result.shape) == (dtype, (96, 96, 3))
    assert result / white == pytest.approx(retint.colorize(GRAY, method=Tan()) / 255, abs=0.005)
    assert (array == before).all()


def test_paths_images_arrays_and_the_command_agree(retint_command, tmp_path):
    path = pictures.save(tmp_path / "old.png", GRAY)
    retint_command("colorize", path)
    expected = retint.colorize(GRAY)
    for result in (*map(retint.colorize, (path, str(path), Image.open(path))),):
        assert isinstance(result, Image.Image)
        assert (np.asarray(result) == expected).all()
    assert (np.asarray(Image.open(tmp_path / "old-color.png")) == expected).all()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr"])
def test_any_pillow_mode_works(mode):
    result = retint.colorize(Image.fromarray(GRAY).convert(mode), method=Tan())
    assert (result.size, result.mode) == ((96, 96), "RGBA" if "A" in mode else "RGB")
    assert b"color is invented" in result.info["xmp"]


def test_a_sixteen_bit_pillow_image_is_not_blown_out():
    result = retint.colorize(Image.fromarray(GRAY.astype(np.uint16) * 257), saturation=0)
    assert (np.asarray(result) == GRAY[..., None]).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (3, 7), (40_000, 8)])
def test_any_shape_works(shape):
    result = retint.colorize(np.full(shape, 119, np.uint8))
    assert result.shape == (*shape, 3)
    assert pictures.lab(result)[..., 0].mean() == pytest.approx(50, abs=0.3)


@pytest.mark.parametrize(
    "array",
    [GRAY.astype(np.int64), GRAY.astype(float), GRAY * np.nan, GRAY[:0], np.zeros((3, 9, 9), "B")],
)
def test_an_ambiguous_array_is_refused(array):
    with pytest.raises(InputError, match="array must"):
        retint.colorize(array)


def test_real_color_is_not_repainted_unasked():
    with pytest.raises(AlreadyColorError):
        retint.colorize(pictures.photo())
    assert retint.colorize(pictures.photo(), recolor=True, method=Tan()).shape == (256, 256, 3)


def test_guidance_that_a_method_cannot_use_is_an_error():
    with pytest.raises(UsageError, match="tan method cannot use hints"):
        retint.colorize(GRAY, method=Tan(), hints=[(1, 1, "red")])


def test_a_misspelled_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="hint"):
        retint.colorize(GRAY, hint=[(1, 1, "red")])


def test_a_method_that_breaks_the_contract_is_named():
    with pytest.raises(UsageError, match="tan method must give finite"):
        retint.colorize(GRAY, method=Tan(np.nan))


@pytest.mark.parametrize("point", [(96, 5), (5, 96), (-1, 5)])
def test_a_hint_outside_the_picture_is_an_error(point):
    with pytest.raises(InputError, match="outside the picture"):
        retint.colorize(GRAY, hints=[(*point, "red")])
