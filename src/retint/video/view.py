"""The part of a film that is picture, seen upright and small, and the way back to its frames."""

import cv2
import numpy as np
from av import VideoFrame

from retint.color.gamut import render
from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels, Shape, fitted, lightness_of, resize
from retint.media.video_read import Film
from retint.media.video_signal import Converter, Signal, planes
from retint.video.bars import Bars

# Optical flow needs room for its patches.
SHORTEST_SIDE, LONGEST_SIDE = 32, 1024
# Color fades out below this luma, so that black is black whatever lies beside it.
NEARLY_BLACK = 10.0
# A frame whose highlights are under this luma has no color, and at twice this has all of it.
BLACK_LEADER = 18.0


class View:
    """`film` without its `bars`. It serves one thread."""

    def __init__(self, film: Film, bars: Bars) -> None:
        self.film, self.bars = film, bars
        self._converter = Converter(film.signal)
        self._to_rgb, self._from_rgb = film.signal.to_rgb, film.signal.from_rgb

    def shape(self, area: float) -> tuple[int, int]:
        """An upright size with square pixels, of at most about that area."""
        film, bars = self.film, self.bars
        rows, columns = film.height - bars.top - bars.bottom, film.width - bars.left - bars.right
        shown = fitted((rows, round(columns * film.pixel_aspect) or 1), min(area, rows * columns))
        rows, columns = (min(max(side, SHORTEST_SIDE), LONGEST_SIDE) for side in shown)
        return (columns, rows) if film.sideways else (rows, columns)

    def planes(self, frame: VideoFrame) -> list[Pixels]:
        film = self.film
        return planes(self._converter.planar(frame, film.signal, film.width, film.height))

    def luma(self, samples: Pixels, shape: Shape) -> Floats:
        """Upright luma of that shape, from a frame's first plane."""
        rows, columns = shape[1::-1] if self.film.sideways else shape[:2]
        small = self._inside(samples)
        while len(small) >= 2 * rows and small.shape[1] >= 2 * columns:
            # At half size, linear interpolation is an average of areas, and far faster.
            small = cv2.resize(small, (small.shape[1] // 2, len(small) // 2))
        signal = self.film.signal
        luma = (resize(small.astype(np.float32), (rows, columns)) - signal.black) / signal.luma_step
        return self.film.upright(luma.clip(0, 255))

    def cropped(self, picture: Pixels) -> Pixels:
        """An upright picture of the whole frame, at any size, without the bars."""
        return self.film.upright(self._inside(self.film.as_stored(picture)))

    def placed(self, xy: Floats) -> Floats:
        """Places (N, 2) in the whole upright frame, as shares of the part inside the bars."""
        film = self.film
        inside = np.zeros((film.height, film.width), bool)
        self._inside(inside)[:] = True
        upright = film.upright(inside)
        spans = upright.max(axis=0), upright.max(axis=1)
        corner = [span.argmax() / len(span) for span in spans]
        return np.asarray((xy - corner) / [span.mean() for span in spans], np.float32)

    def tint(self, lightness: Floats, chroma: Floats) -> Floats:
        """Cb and Cr (H, W, 2) for CIELAB lightness and chroma of that size."""
        a, b = (np.ascontiguousarray(chroma[..., axis]) for axis in (0, 1))
        return self.tint_of(render(lightness, a, b, np.float32))

    def tint_of(self, rgb: Floats) -> Floats:
        return np.asarray(cv2.transform(rgb, 255 * self._from_rgb[1:]))

    def lab(self, luma: Floats, tint: Floats) -> Floats:
        return rgb_to_lab((np.dstack([luma, tint]) @ self._to_rgb.T / 255).clip(0, 1))

    def in_gamut(self, luma: Floats, tint: Floats) -> Floats:
        """Weaken the tint wherever a player would clip it, and in frames of nothing but black."""
        red, green, blue = cv2.split(cv2.transform(tint, self._to_rgb[:, 1:]))
        above = np.maximum(np.maximum(red, green), blue) / (255.01 - luma)
        below = np.minimum(np.minimum(red, green), blue) / (-0.01 - luma)
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(luma))
        lit = min(max((mean + 3 * deviation) / BLACK_LEADER - 1, 0), 1)
        share = lit / np.maximum(np.maximum(above, below), 1)
        return np.asarray(tint * cv2.merge([share, share]))

    def draw(self, frame: VideoFrame, signal: Signal, tint: Floats) -> None:
        """Write upright `tint`, of any size, into a frame in that signal. Luma is not touched."""
        luma, *colors = planes(frame)
        size = self._inside(colors[0]).shape[::-1]
        depth = cv2.CV_8U if signal.bits == 8 else cv2.CV_16U
        level = cv2.resize(self._inside(luma), size)
        scale = 255 / (NEARLY_BLACK * signal.luma_step)
        lit = cv2.addWeighted(level, scale, level, 0, -signal.black * scale, dtype=cv2.CV_8U)
        stored = cv2.split(self.film.as_stored(tint.astype(np.float32) * (signal.tint_step / 255)))
        shares = lit.astype(np.float32)
        for plane, small in zip(colors, stored, strict=True):
            offsets, inside = cv2.resize(small, size), self._inside(plane)
            cv2.multiply(offsets, shares, offsets)
            if any(self.bars):
                plane[:] = signal.neutral
            cv2.addWeighted(offsets, 1, offsets, 0, signal.neutral, inside, depth)
            if signal.bits > 8:
                np.minimum(inside, 2**signal.bits - 1, out=inside)

    def _inside(self, plane: Pixels) -> Pixels:
        rows, columns = plane.shape[:2]
        bars, down, across = self.bars, rows / self.film.height, columns / self.film.width
        return plane[
            round(bars.top * down) : rows - round(bars.bottom * down),
            round(bars.left * across) : columns - round(bars.right * across),
        ]


def lightness(luma: Floats) -> Floats:
    """CIELAB lightness of gray with that luma, as in a photograph."""
    return lightness_of(luma[..., None] / 255)


def luma_of(rgb: Floats, signal: Signal) -> Floats:
    """Luma (H, W) of RGB in 0..1."""
    return np.asarray(cv2.transform(rgb, 255 * signal.from_rgb[:1]))
