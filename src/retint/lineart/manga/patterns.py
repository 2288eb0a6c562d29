"""Describes screentone and hatching by the local strength of Gabor responses."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import fft

from retint.color.lab import Floats
from retint.color.pixels import fitted, resize
from retint.lineart.grid import Bytes, averaged, grown, page_size, parts, square

# In pixels of the analyzed picture, which has at most 10 megapixels.
PERIODS = (2.5, 3.7, 5.5, 8.2, 12.2, 18.0)
ORIENTATIONS = 6
# Any weaker response, as a share of white, is no pattern.
FAINTEST_PATTERN = 0.03
_BANDWIDTH = 0.22
_WINDOW = 6
_SAMPLES_A_PERIOD = _WINDOW * _BANDWIDTH
# Lettering and the drawing's own lines fall at periods over this share of the page's size. A
# pattern that coarse must repeat more often to be believed.
_COARSE = 0.004
_REPEATS, _COARSE_REPEATS = 3, 7
_MOST_SAMPLES = 300_000


@dataclass(frozen=True, eq=False)
class Patterns:
    """`features` (h, w, scales × orientations) cover the page more coarsely than the grid does.

    For each scale, `periods` has its period in blocks, and `tones` (scales, H, W) the page with
    a pattern of that period blurred away.
    """

    features: Floats
    periods: Floats
    tones: Bytes

    @cached_property
    def level(self) -> Floats:
        """How strong a pattern of any kind is."""
        return _length(self.features)

    @cached_property
    def change(self) -> Floats:
        """The length of the features' gradient."""
        down = np.pad(_length(self.features[2:] - self.features[:-2]), ((1, 1), (0, 0)))
        across = np.pad(_length(self.features[:, 2:] - self.features[:, :-2]), ((0, 0), (1, 1)))
        height, width = self.level.shape
        return np.asarray(np.hypot(down[:height], across[:, :width]) / 2)

    def outline_depth(self, scale: int) -> Bytes:
        """How much darker than the tone around them the lines on a pattern of that scale are."""
        across = square(3 * self.periods[scale] + 2)
        return np.asarray(cv2.morphologyEx(self.tones[scale], cv2.MORPH_BLACKHAT, across), np.uint8)


def find_patterns(gray: Bytes, side: int) -> Patterns:
    step = -(-side // 2)
    picture = averaged(gray, step)
    shape = fitted(gray.shape, min(_MOST_SAMPLES, picture.size / 4))
    fast = [fft.next_fast_len(length) for length in picture.shape]
    below, right = np.subtract(fast, picture.shape)
    padded = cv2.copyMakeBorder(picture, 0, below, 0, right, cv2.BORDER_REFLECT)
    spectrum = fft.fft2(padded.astype(np.float32) / 255, norm="forward")
    cover = np.divide(picture.shape, fast)
    coarse = _COARSE * page_size(picture.shape)
    features = [
        resize(_repeating(_gabor(spectrum, period, angle, cover), period > coarse), shape)
        for period in PERIODS
        for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    ]
    periods = np.array(PERIODS, np.float32) * step / side
    blocks = averaged(gray, side)
    tones = [cv2.GaussianBlur(blocks, (0, 0), 0.5 * float(period)) for period in periods]
    return Patterns(
        np.asarray(cv2.merge(features), np.float32), periods, np.stack(tones).astype(np.uint8)
    )


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("yxk,yxk->yx", vectors, vectors)))


def _gabor(spectrum: Floats, period: float, angle: float, cover: Floats) -> Floats:
    """The magnitude of a Gabor filter's response, over the share `cover` of the padded picture.

    The filter is a Gaussian window on the spectrum. Transforming that window alone gives the
    response at just the resolution it has.
    """
    spread, indices, windows = _BANDWIDTH / period, [], []
    for length, center in zip(spectrum.shape, (np.sin(angle), np.cos(angle)), strict=True):
        count = fft.next_fast_len(max(2, int(_WINDOW * spread * length)))
        index = round(center / period * length) + np.arange(count) - count // 2
        window = np.exp(-0.5 * ((index / length - center / period) / spread) ** 2)
        indices.append(index % length)
        windows.append(window.astype(np.float32))
    band = spectrum[np.ix_(*indices)] * np.outer(*windows)
    magnitude = np.abs(fft.ifft2(band, norm="forward"))
    rows, columns = np.ceil(cover * magnitude.shape).astype(int)
    return np.asarray(magnitude[:rows, :columns], np.float32)


def _repeating(magnitude: Floats, is_coarse: bool) -> Floats:
    """The response where it holds over several periods, as a lone line's does not."""

    def held(repeats: int) -> Floats:
        across = square(repeats * _SAMPLES_A_PERIOD + 1)
        return np.asarray(cv2.morphologyEx(magnitude, cv2.MORPH_OPEN, across, borderValue=0))

    response = held(_REPEATS)
    if is_coarse:
        believed = held(_COARSE_REPEATS) > FAINTEST_PATTERN
        # A strong pattern that is believed in one place is believed into its narrow corners.
        _, part = parts(believed | (response > 2 * FAINTEST_PATTERN))
        response *= grown(np.isin(part, part[believed]), _REPEATS)
    return np.asarray(cv2.morphologyEx(response, cv2.MORPH_CLOSE, square(5)), np.float32)
