"""Peak memory of the command on one long shot, at two lengths and at two sizes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips
from benchmarks.measure import RETINT, cold, gray_scan, table

# Width, height and seconds. Length is tried on small frames, or the suite would take half an hour.
CASES = [(128, 72, 60), (128, 72, 600), (1920, 1080, 20)]


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table(["Size", "Seconds", "Peak MB"], (_row(Path(folder), *case) for case in CASES))


def _row(folder: Path, width: int, height: int, length: int) -> list[object]:
    scan = gray_scan(width * height * 2.5 / 1e6)

    def drifting() -> Iterator[list[np.ndarray]]:
        for number in range(25 * length):
            left = 0.14 * width * (1 + np.sin(number / 60))
            yield [cv2.getRectSubPix(scan, (width, height), (width / 2 + left, 0.7 * height))]

    source = clips.write_clip(folder / "shot.mp4", drifting(), lossless=False)
    _, peak = cold([*RETINT, "colorize", source, "--force"], repeats=1)
    return [f"{width} × {height}", length, round(peak)]
