"""Joins a picture's own lightness with a method's chroma, at full size."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from retint.color.enlarge import Enlarger, strips
from retint.color.gamut import render
from retint.color.lab import Floats
from retint.color.pixels import Pixels, has_alpha, lightness_of, resize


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

    def fill(strip: slice) -> None:
        lightness = lightness_of(pixels[strip])
        a, b = enlarger.rows(lightness, strip.start, height)
        result[strip, :, :3] = render(lightness, a, b, pixels.dtype)
        if has_alpha(pixels):
            result[strip, :, 3] = pixels[strip, :, -1]

    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        list(pool.map(fill, strips(shape)))
    return result
