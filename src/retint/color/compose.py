"""Joins a picture's own lightness with a method's chroma, at full size."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from retint.color.enlarge import Enlarger
from retint.color.gamut import render
from retint.color.lab import Floats
from retint.color.pixels import Pixels, has_alpha, lightness_of, resize

# Small enough to stay in the processor's cache, large enough to hide Python's overhead.
STRIP_PIXELS = 65536


def compose(pixels: Pixels, chroma: Floats, guide: Floats, *, reuse: bool = False) -> Pixels:
    """Return RGB pixels, with any alpha, of the same size, type and lightness as `pixels`.

    `chroma` (h, w, 2) and `guide`, the picture's reduced lightness, may have any size. With
    `reuse`, RGB `pixels` are overwritten to save memory.
    """
    height, width, channels = pixels.shape
    shape = (height, width, 3 + has_alpha(pixels))
    result = pixels if reuse and channels >= 3 else np.empty(shape, pixels.dtype)
    smaller = min(height, chroma.shape[0]), min(width, chroma.shape[1])
    enlarger = Enlarger(resize(chroma, smaller), guide)
    step = max(1, STRIP_PIXELS // width)

    def fill(top: int) -> None:
        strip = slice(top, top + step)
        lightness = lightness_of(pixels[strip])
        a, b = enlarger.rows(lightness, top, height)
        result[strip, :, :3] = render(lightness, a, b, pixels.dtype)
        if has_alpha(pixels):
            result[strip, :, 3] = pixels[strip, :, -1]

    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        list(pool.map(fill, range(0, height, step)))
    return result
