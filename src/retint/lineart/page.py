"""Takes a drawing apart into paper and ink."""

from functools import cached_property

import cv2
import numpy as np

from retint.color.pixels import Pixels, has_alpha, on_white, to_bytes, white, without_alpha
from retint.compiled import writable
from retint.lineart.grid import Bytes
from retint.lineart.loops import lift_ink

_SAMPLE_SIDE = 500
_PAPER_PERCENTILE = 90
_LIGHT = 230


class Page:
    """`paper` is RGBA in 0..1, and clear for ink on a transparent layer. `gray` shows the lines."""

    def __init__(self, pixels: Pixels) -> None:
        if pixels.dtype.kind == "f":
            pixels = (pixels * 65535).round().astype(np.uint16)
        step = 1 + min(pixels.shape[:2]) // _SAMPLE_SIDE
        sample = to_bytes(np.ascontiguousarray(pixels[::step, ::step]))
        self.white = white(pixels)
        self._is_layer = _is_ink_layer(sample)
        self.pixels = pixels if self._is_layer else on_white(pixels)
        if not self._is_layer:
            self.gray = _gray(self.pixels)
            self.paper = np.append(_paper_color(on_white(sample)), 1)
        else:
            # Ink that is light all over would not show on white.
            painted = _gray(without_alpha(sample))[sample[..., -1] > 0]
            is_light = (painted > _LIGHT).all()
            self.gray = ~to_bytes(pixels)[..., -1] if is_light else _gray(on_white(pixels))
            self.paper = np.array([1.0, 1, 1, 0])

    @cached_property
    def ink(self) -> Pixels:
        """Gray or RGB with alpha, at the drawing's depth."""
        if self._is_layer:
            return self.pixels
        height, width, bands = self.pixels.shape
        ink = np.zeros((height, width, bands + 1), self.pixels.dtype)
        paper = (self.paper[:bands] * self.white).astype(np.float32)
        lift_ink(writable(self.pixels), paper, self.white, ink)
        return ink


def _is_ink_layer(sample: Bytes) -> bool:
    """Whether paint can show through: a cut-out scan has alpha too, but its paper is opaque."""
    if not has_alpha(sample):
        return False
    covered = sample[..., -1] > 127
    light = (_gray(without_alpha(sample))[covered] > _LIGHT).sum() / max(1, int(covered.sum()))
    return bool(covered.mean() < 0.9 and not 0.5 < light < 1)


def _gray(colors: Pixels) -> Bytes:
    colors = to_bytes(np.ascontiguousarray(colors))
    gray = colors[..., 0] if colors.shape[2] == 1 else cv2.cvtColor(colors, cv2.COLOR_RGB2GRAY)
    return np.asarray(gray, np.uint8)


def _paper_color(sample: Bytes) -> Pixels:
    """The light end of the paper's grain. A mostly dark page is taken to be on white."""
    gray = _gray(sample)
    light = gray[gray >= 0.7 * gray.max()]
    level = np.percentile(light, _PAPER_PERCENTILE, method="higher")
    color = np.median(sample[gray == level], axis=0).round() / 255
    return np.broadcast_to(color if level > 127 else 1.0, 3)
