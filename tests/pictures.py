"""Pictures and independent measures for the tests."""

from functools import cache

import numpy as np
from PIL import Image
from skimage import color, data


@cache
def photo(name="astronaut", side=256):
    """One of scikit-image's color photos, with its longer side at `side`."""
    image = Image.fromarray(getattr(data, name)())
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return np.asarray(image)


def gray_of(rgb):
    """The neutral 8-bit picture with the same CIELAB lightness."""
    return (color.lab2rgb(color.rgb2lab(rgb) * [1, 0, 0])[..., 1] * 255).round().astype(np.uint8)


@cache
def gray(name="astronaut", side=256):
    pixels = gray_of(photo(name, side))
    pixels.flags.writeable = False
    return pixels


def lab(pixels):
    pixels = np.asarray(pixels)
    return color.rgb2lab(color.gray2rgb(pixels) if pixels.ndim == 2 else pixels[..., :3])


def sepia(gray_pixels, tone=(6, 20)):
    toned = lab(gray_pixels)
    toned[..., 1:] = np.sin(np.pi * toned[..., :1] / 100) * tone
    return (color.lab2rgb(toned) * 255).round().astype(np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path
