"""Each model's processing as its makers do it, for audits: 8-bit gray (H, W) to 8-bit RGB.

Their choices of filter and their clipping of colors are kept, since the audit is of their work.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Pixels, lightness_of

# A converted network, from one square plane to its output (side, side, C).
Run = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Way(ABC):
    """The network sees the picture stretched to a square of `side`."""

    side: int

    @abstractmethod
    def __call__(self, gray: Pixels, run: Run) -> Pixels: ...


class ZhangWay(Way):
    def __call__(self, gray: Pixels, run: Run) -> Pixels:
        square = _stretch(gray, (self.side, self.side), "BICUBIC")
        chroma: Pixels = cv2.resize(run(lightness_of(square[..., None])), gray.shape[::-1])
        lightness = lightness_of(gray[..., None])
        # They use scikit-image, which cuts off a b* that would need a negative Z.
        chroma[..., 1] = np.minimum(chroma[..., 1], 200 * (lightness + 16) / 116)
        return _clipped_rgb(lightness, chroma)


class DDColorWay(Way):
    def __call__(self, gray: Pixels, run: Run) -> Pixels:
        square: Pixels = cv2.resize(gray.astype(np.float32) / 255, (self.side, self.side))
        # PyTorch's nearest neighbor, which rounds differently from OpenCV's.
        rows, columns = (
            (np.arange(count, dtype=np.float32) * np.float32(self.side / count)).astype(int)
            for count in gray.shape
        )
        chroma = run(square).take(rows, 0, mode="clip").take(columns, 1, mode="clip")
        return _clipped_rgb(lightness_of(gray[..., None]), chroma)


class DeOldifyWay(Way):
    def __call__(self, gray: Pixels, run: Run) -> Pixels:
        square = _stretch(gray, (self.side, self.side), "BILINEAR")
        drawn = (255 * run(square.astype(np.float32) / 255).clip(0, 1)).astype(np.uint8)
        yuv = cv2.cvtColor(_stretch(drawn, gray.shape[::-1], "BILINEAR"), cv2.COLOR_RGB2YUV)
        yuv[..., 0] = gray
        return cv2.cvtColor(yuv, cv2.COLOR_YUV2RGB)


def _stretch(pixels: Pixels, size: tuple[int, ...], kind: str) -> Pixels:
    from PIL import Image

    return np.asarray(Image.fromarray(pixels).resize(list(size), Image.Resampling[kind]))


def _clipped_rgb(lightness: Floats, chroma: Floats) -> Pixels:
    rgb = cv2.cvtColor(np.dstack([lightness, chroma]), cv2.COLOR_Lab2RGB)
    return cv2.convertScaleAbs(rgb, alpha=255)
