"""Color from a reference: the built-in model beside the classical methods."""

from collections.abc import Iterator
from itertools import pairwise

import av
import numpy as np
from skimage import data

import retint
from benchmarks.measure import SHARED, table
from benchmarks.suites.strokes import gray_of
from retint.color.difference import colorfulness, psnr
from retint.color.lab import rgb_to_lab
from retint.color.monochrome import is_monochrome
from retint.color.pixels import reduce
from retint.media.read import read_pixels

Pair = tuple[np.ndarray, np.ndarray]

CLASSICAL = "reinhard", "welsh", "irony"
# The first frame of each shot, and the end of the last.
SHOTS = {
    "bikes.mp4": (0, 30, 76, 137, 187, 242),
    "carphone.mp4": (0, 120),
    "signer.mkv": (0, 109),
}
FRAMES_APART = 12


def same_shot() -> Iterator[Pair]:
    """Two frames of each shot, each with the twelfth after it as its reference."""
    if not SHARED.is_dir():
        yield data.stereo_motorcycle()[:2]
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


def unrelated() -> list[Pair]:
    """Every tenth photo that has color, each with a photo from far along the list."""
    found = [read_pixels(path) for path in sorted(SHARED.glob("photos/*.jpg"))[5::10]]
    stills = [p for p in found if not is_monochrome(p)] or [data.coffee(), data.astronaut()]
    half = len(stills) // 2
    return list(zip(stills, stills[half:] + stills[:half], strict=True))


def skin() -> None:
    """How near a face comes to the skin of another person's portrait, and what a palette does."""
    faces = [read_pixels(path) for path in sorted(SHARED.glob("faces/val/*.jpg"))[3::12]]
    faces = [face for face in faces if not is_monochrome(face)]
    errors = []
    for face, other in pairwise(faces):
        session = retint.Session(gray_of(face))
        choices = {}, {"reference": other}, {"palette": "navy,green"}
        automatic, steered, dressed = (cheeks(session.colorize(**choice)) for choice in choices)
        errors.append(
            np.abs([automatic - cheeks(other), steered - cheeks(other), dressed - automatic])
        )
    if errors:
        header = [
            "Faces",
            "From a portrait's skin (ab)",
            "With it as reference",
            "Moved by a palette",
        ]
        table(header, [(len(errors), *np.mean(errors, axis=0))])


def cheeks(face: np.ndarray) -> complex:
    """The chroma across the nose and cheeks of a 448-pixel FairFace crop."""
    return complex(*rgb_to_lab(face[212:236, 188:260]).mean(axis=(0, 1))[1:])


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
    kinds = [list(same_shot()), unrelated()]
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
    skin()
