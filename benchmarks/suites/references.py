"""Color from a reference: the built-in model beside the classical methods."""

from collections.abc import Iterator
from itertools import pairwise

import av
import numpy as np
from skimage import data

import retint
from benchmarks.measure import SHARED, table
from benchmarks.suites.strokes import gray_of, photos, timings
from retint.color.difference import colorfulness, psnr
from retint.color.pixels import reduce

Pair = tuple[np.ndarray, np.ndarray]

CLASSICAL = "reinhard", "welsh", "irony"
# The first frame of each shot, and the end of the last.
SHOTS = {
    "bikes.mp4": (0, 30, 76, 137, 187, 242),
    "carphone.mp4": (0, 120),
    "signer.mkv": (0, 60),
}
FRAMES_APART = 12


def same_shot() -> Iterator[Pair]:
    """Two frames of each shot, each with the one half a second later as its reference."""
    if not SHARED.is_dir():
        yield from [data.stereo_motorcycle()[:2]]
        return
    for name, cuts in SHOTS.items():
        with av.open(SHARED / "video" / name) as film:
            frames = [
                frame for frame, _ in zip(film.decode(video=0), range(cuts[-1]), strict=False)
            ]
        for start, stop in pairwise(cuts):
            for first in (start, stop - 1 - FRAMES_APART):
                pair = (frames[first + gap].to_ndarray(format="rgb24") for gap in (0, FRAMES_APART))
                yield tuple(reduce(pixels, 4e5) for pixels in pair)


def row(name: str, kinds: list[list[Pair]], **steering: object) -> list[object]:
    cells: list[object] = [name]
    for pairs in kinds:
        scores = []
        for truth, reference in pairs:
            gray = gray_of(truth)
            result = retint.colorize(gray, **{"reference": reference, **steering})
            gain = psnr(result, truth) - psnr(gray, truth)
            scores.append((gain, colorfulness(result), colorfulness(truth)))
        gain, ours, theirs = np.mean(scores, axis=0)
        cells += [f"{gain:.2f}", f"{ours / theirs:.2f}"]
    return cells


def quality() -> None:
    stills = photos()
    kinds = [list(same_shot()), list(zip(stills, [*stills[1:], stills[0]], strict=True))]
    choices = {
        "builtin, no reference": {"reference": None},
        "builtin": {},
        "builtin --overall": {"overall": True},
        **{method: {"method": method} for method in CLASSICAL},
    }
    header = ["Method", "Same shot (dB)", "Colorfulness", "Unrelated (dB)", "Colorfulness"]
    table(header, (row(name, kinds, **steering) for name, steering in choices.items()))


def run() -> None:
    quality()
    timings((*CLASSICAL, "builtin"), "reference")
