"""Gray test clips made from color ones, and measures of a colored clip."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation
from scipy.spatial.distance import jensenshannon

from benchmarks.measure import SHARED, gray_scan
from retint.color.difference import colorfulness, psnr
from retint.color.lab import rgb_to_lab
from retint.media.video_read import Film
from retint.media.video_signal import planes

GRAIN, FLICKER = 6.0, 0.04
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def read_planes(path: Path) -> Iterator[list[np.ndarray]]:
    return ([plane.copy() for plane in planes(frame)] for frame in Film(path).frames())


def aged(luma: np.ndarray, rng: np.random.Generator, grain: float = GRAIN) -> np.ndarray:
    """Luma with Gaussian grain, and an exposure that changes with every frame."""
    noise = rng.standard_normal(luma.shape, np.float32)
    return cv2.addWeighted(luma, rng.normal(1, FLICKER), noise, grain, 0, dtype=cv2.CV_8U)


def write_clip(
    path: Path,
    frames: Iterable[Sequence[np.ndarray]],
    rate: Fraction | int = 25,
    *,
    full_range: bool = False,
    lossless: bool = True,
) -> Path:
    """Write 4:2:0 planes. A frame of one plane is gray."""
    with av.open(path, "w") as container:
        options = (
            {"preset": "ultrafast", "qp": "0"} if lossless else {"preset": "veryfast", "crf": "18"}
        )
        stream = container.add_stream("libx264", rate, options)
        context = stream.codec_context
        context.color_range = 1 + full_range
        for number, samples in enumerate(frames):
            if not number:
                context.height, context.width = samples[0].shape
            frame = av.VideoFrame(context.width, context.height, "yuv420p")
            for plane, values in zip(planes(frame), [*samples, 128, 128], strict=False):
                plane[:] = values
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def enlarged(path: Path, width: int, height: int, grain: float = 0) -> Path:
    """Ten gray seconds with five cuts and fast motion, which need the most key frames."""
    rng, source = np.random.default_rng(0), read_planes(SHARED / "video" / "bikes.mp4")
    large = (cv2.resize(y, (width, height), interpolation=cv2.INTER_CUBIC) for y, *_ in source)
    return write_clip(path, ([aged(y, rng, grain) if grain else y] for y in large), lossless=False)


def long_shot(path: Path, width: int, height: int, seconds: int) -> Path:
    """A camera that drifts over a photograph."""
    scan = gray_scan(width * height * 2.5 / 1e6)
    middles = width * (0.64 + 0.14 * np.sin(np.arange(25 * seconds) / 60))
    frames = ([cv2.getRectSubPix(scan, (width, height), (x, 0.7 * height))] for x in middles)
    return write_clip(path, frames, lossless=False)


def read_rgb(path: Path) -> list[np.ndarray]:
    film = Film(path)
    matrix = "ITU709" if film.signal.matrix == 1 else "ITU601"
    return [
        frame.to_ndarray(format="rgb24", src_colorspace=matrix, interpolation=EXACT)
        for frame in film.frames()
    ]


def correspondences(truth: Sequence[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each frame, its pixels' places in the one before, and where none is hidden.

    The flow is found on the clean original at full size, apart from Retint's own. A pixel is
    hidden where the two directions disagree (Sundaram et al. 2010).
    """
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    rows, columns = truth[0].shape[:2]
    grid = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).astype(np.float32)
    found = []
    for before, now in pairwise(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in truth):
        back, onward = search.calc(now, before, None), search.calc(before, now, None)
        returning = cv2.remap(onward, grid + back, None, cv2.INTER_LINEAR, borderValue=(99, 99))
        lengths = [cv2.magnitude(*cv2.split(f)) ** 2 for f in (back + returning, back, returning)]
        found.append((grid + back, lengths[0] < 0.01 * (lengths[1] + lengths[2]) + 0.5))
    return found


def warp_error(frames: Sequence[np.ndarray], links: Sequence, cuts: Sequence[int]) -> float:
    """The mean ab distance between a frame and the one before, moved along the flow."""
    errors = []
    chromas = (np.ascontiguousarray(rgb_to_lab(rgb)[..., 1:]) for rgb in frames)
    for number, ((before, now), (places, visible)) in enumerate(
        zip(pairwise(chromas), links, strict=True), 1
    ):
        if number not in cuts:
            moved = cv2.remap(before, places, None, cv2.INTER_LINEAR)
            errors.append(cv2.magnitude(*cv2.split(now - moved))[visible].mean())
    return float(np.mean(errors))


def cdc(frames: Sequence[np.ndarray]) -> float:
    """Color distribution consistency (Liu et al. 2024), over gaps of 1, 2 and 4 frames."""
    counts = np.array(
        [
            [cv2.calcHist([rgb], [c], None, [256], [0, 256]).ravel() for c in range(3)]
            for rgb in frames
        ]
    )
    gaps = [jensenshannon(counts[:-gap], counts[gap:], axis=2) ** 2 for gap in (1, 2, 4)]
    return float(np.mean([divergences.mean() for divergences in gaps]))


def mean_psnr(frames: Iterable[np.ndarray], truth: Iterable[np.ndarray]) -> float:
    return float(np.mean([psnr(*pair) for pair in zip(frames, truth, strict=True)]))


def mean_colorfulness(frames: Sequence[np.ndarray]) -> float:
    return float(np.mean([colorfulness(rgb[::2, ::2]) for rgb in frames]))


def luma_psnr(result: Path, source: Path) -> float:
    return mean_psnr(*((planes[0] for planes in read_planes(path)) for path in (result, source)))
