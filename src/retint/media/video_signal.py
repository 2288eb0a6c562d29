"""How a film's samples stand for light and color: planar Y'CbCr of some depth, matrix and range.

Outside this module, luma runs from 0 to 255 and the color differences Cb and Cr, here "tint",
from -127.5 to 127.5, whatever the film's depth and range.
"""

from dataclasses import dataclass

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter

from retint.color.lab import Floats
from retint.color.pixels import Pixels

BT709, BT601 = 1, 6
# For each matrix of ITU-T H.273: the shares of red and blue in luma, and its name in PyAV.
_MATRICES = {
    BT709: (0.2126, 0.0722, "ITU709"),
    4: (0.30, 0.11, "FCC"),
    5: (0.299, 0.114, "ITU601"),
    BT601: (0.299, 0.114, "ITU601"),
    7: (0.212, 0.087, "SMPTE240M"),
    9: (0.2627, 0.0593, "BT2020"),
}
DEPTHS = (8, 9, 10, 12, 14, 16)


@dataclass(frozen=True)
class Signal:
    """`sampling` is "420", "422" or "444"."""

    sampling: str
    bits: int
    matrix: int
    full_range: bool

    @classmethod
    def of(cls, frame: VideoFrame) -> Signal:
        """The planar form that loses nothing of `frame`'s luma.

        An untagged film is read as players read it: BT.709 in high definition, else BT.601.
        """
        kind = frame.format
        bits = max(part.bits for part in kind.components)
        is_rgb = kind.is_rgb or kind.has_palette
        if _is_gray(frame) or kind.chroma_height(64) < 64:
            sampling = "420"
        else:
            sampling = "422" if kind.chroma_width(64) < 64 else "444"
        usual = BT709 if frame.width >= 1280 or frame.height > 576 else BT601
        full_unless_tagged = _is_gray(frame) or kind.name.startswith("yuvj")
        return cls(
            "420" if is_rgb else sampling,
            next((depth for depth in DEPTHS if depth >= bits), DEPTHS[-1]),
            frame.colorspace if frame.colorspace in _MATRICES else usual,
            is_rgb
            or frame.color_range == ColorRange.JPEG
            or (full_unless_tagged and frame.color_range != ColorRange.MPEG),
        )

    @property
    def format(self) -> str:
        return f"yuv{self.sampling}p" + (f"{self.bits}le" if self.bits > 8 else "")

    @property
    def range(self) -> ColorRange:
        return ColorRange.JPEG if self.full_range else ColorRange.MPEG

    @property
    def black(self) -> int:
        return 0 if self.full_range else 16 << self.bits - 8

    @property
    def neutral(self) -> int:
        return 1 << self.bits - 1

    @property
    def luma_step(self) -> float:
        """The sample values in one unit of luma."""
        return (2**self.bits - 1 if self.full_range else 219 << self.bits - 8) / 255

    @property
    def tint_step(self) -> float:
        return self.luma_step * (1 if self.full_range else 224 / 219)

    @property
    def from_rgb(self) -> Floats:
        """The matrix (3, 3) from RGB to luma, Cb and Cr."""
        red, blue, _ = _MATRICES[self.matrix]
        luma, (only_red, _, only_blue) = np.array([red, 1 - red - blue, blue]), np.eye(3)
        rows = luma, (only_blue - luma) / (2 - 2 * blue), (only_red - luma) / (2 - 2 * red)
        return np.array(rows, np.float32)

    @property
    def to_rgb(self) -> Floats:
        return np.linalg.inv(self.from_rgb)


class Converter:
    """Brings the frames of a `source` signal into another form. It serves one thread."""

    def __init__(self, source: Signal) -> None:
        self._source = source
        self._scaler = VideoReformatter()

    def planar(self, frame: VideoFrame, signal: Signal, width: int, height: int) -> VideoFrame:
        """The frame in that signal and size, with its field flags; itself if it is so already."""
        converted = self._convert(frame, signal.format, signal.range, width, height)
        converted.colorspace, converted.color_range = signal.matrix, signal.range
        return converted

    def rgb(self, frame: VideoFrame, width: int, height: int) -> Pixels:
        form = "rgb24" if self._source.bits == 8 else "rgb48le"
        return self._convert(frame, form, ColorRange.JPEG, width, height).to_ndarray()

    def _convert(
        self, frame: VideoFrame, form: str, levels: ColorRange, width: int, height: int
    ) -> VideoFrame:
        source, matrix = self._source, _MATRICES[self._source.matrix][2]
        if _is_gray(frame) and not source.full_range:
            # The scaler takes all gray for full range, so it is only asked to add the planes.
            frame = frame.reformat(format=source.format, src_color_range=2, dst_color_range=2)
        return self._scaler.reformat(
            *(frame, width, height, form),
            src_colorspace=matrix,
            dst_colorspace=matrix,
            src_color_range=source.range,
            dst_color_range=levels,
            threads=1,
        )


def planes(frame: VideoFrame) -> list[Pixels]:
    """Views of a planar frame's samples."""
    kind = np.uint8 if frame.format.components[0].bits == 8 else np.uint16
    return [
        np.frombuffer(memoryview(plane), kind).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]


def _is_gray(frame: VideoFrame) -> bool:
    return frame.format.name.startswith(("gray", "ya", "mono"))
