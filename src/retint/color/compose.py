"""Joins a picture's own lightness with a method's chroma, at full size."""

import numpy as np

from retint.color.enlarge import Enlarger, strips
from retint.color.gamut import encoding_table, render
from retint.color.lab import Floats
from retint.color.pixels import Pixels, has_alpha, lightness_of, resize
from retint.parallel import spread

# Loading the compiled loop takes about as long as it saves on this many pixels, so a process turns
# to it once it has composed that many, in pictures large enough for composing to matter.
WORTH_COMPILING, LARGE = 30_000_000, 2_000_000
_composed = 0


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
    is_fused = pixels.dtype.kind == "u" and result.flags.c_contiguous and _tally(height * width)

    def fill(strip: slice) -> None:
        lightness = lightness_of(pixels[strip])
        if is_fused:
            from retint.color.fused import paint

            band = enlarger.band(strip.start, lightness.shape, height)
            paint(lightness, *band, encoding_table(pixels.dtype), result[strip])
        else:
            a, b = enlarger.rows(lightness, strip.start, height)
            result[strip, :, :3] = render(lightness, a, b, pixels.dtype)
        if has_alpha(pixels):
            result[strip, :, 3] = pixels[strip, :, -1]

    spread(fill, strips(shape, 4 if is_fused else 1))
    return result


def _tally(area: int) -> bool:
    """Count a picture, and say whether the compiled loop is now worth its while."""
    global _composed
    _composed += area if area >= LARGE else 0
    return _composed >= WORTH_COMPILING
