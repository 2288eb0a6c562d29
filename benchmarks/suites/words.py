"""Color from words: whether the named thing takes the color, and whether only it does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor
from skimage.color import rgb2lab

import retint
from benchmarks.measure import SHARED, table
from retint.methods.words.detectors import open_detector
from retint.methods.words.outline import box_mask

COLORS = "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown"
CASES, SEED, SURE = 50, 8, 0.9


@dataclass(frozen=True)
class Case:
    """`hue_error` is in degrees, and `outside` is the mean ΔE (1976) beyond the thing's box."""

    prompt: str
    result: np.ndarray
    hue_error: float
    outside: float


def cases(photos: list[Path], count: int, seed: int) -> Iterator[Case]:
    """One from each photo in which the detector is sure of a thing that it finds just once."""
    rng = np.random.default_rng(seed)
    for path in rng.permutation(photos):
        session = retint.Session(np.asarray(Image.open(path).convert("L")))
        found = open_detector(None).detect(session.canvas.lightness, "")
        times = Counter(each.label for each in found)
        things = [each for each in found if each.score >= SURE and times[each.label] == 1]
        if things:
            yield measure(session, rng.choice(things), rng.choice(COLORS))
            if not (count := count - 1):
                return


def measure(session, thing, color: str) -> Case:
    """The thing's hue is that of the middle of its box, which owes nothing to Retint's outline."""
    prompt = f"a {color} {thing.label}"
    result = session.colorize(prompt=prompt)
    lab = rgb2lab(result)
    box = np.reshape(thing.box, (2, 2))
    middle = box_mask(((box + box.mean(axis=0)) / 2).ravel(), lab.shape) > 0
    asked = rgb2lab(np.array(ImageColor.getrgb(color), np.uint8))
    error = np.angle(complex(*lab[middle].mean(axis=0)[1:]) / complex(*asked[1:]), deg=True)
    change = np.linalg.norm(lab - rgb2lab(session.colorize()), axis=-1)
    outside = change[box_mask(thing.box, lab.shape) == 0]
    return Case(prompt, result, abs(error), float(outside.mean()) if outside.size else 0.0)


def run() -> None:
    photos = sorted((SHARED / "photos").glob("coco-*.jpg"))
    measured = [(case.hue_error, case.outside) for case in cases(photos, CASES, SEED)]
    errors, outside = np.transpose(measured)
    row = len(errors), (errors <= 30).sum(), np.median(errors), outside.mean(), outside.max()
    table(["Cases", "Within 30°", "Median hue error", "Mean ΔE outside", "Worst case's"], [row])
