"""The peer for line art: G'MIC's `fx_colorize_lineart`. `PROGRAM` is None where it is missing."""

import shutil
import subprocess
from pathlib import Path

import cv2

from benchmarks.drawings import Sample

PROGRAM = shutil.which("gmic")


def command(drawing: Path, strokes: Path, output: Path) -> list[object]:
    """Of the smoothness values 0, 0.05, 0.2, 0.5 and 1, it does best here with 0.5."""
    steps = ["fx_colorize_lineart", "0,1,0,0.5", "keep[0]", "output", output]
    return [PROGRAM, "-v", "-1", strokes, drawing, *steps]


def share_right(folder: Path, sample: Sample) -> float:
    subprocess.run(command(*sample.save(folder), folder / "gmic.png"), check=True)
    return sample.share_right(cv2.imread(folder / "gmic.png", cv2.IMREAD_COLOR_RGB))
