"""How many pixels of generated drawings get the right flat, beside G'MIC if it is installed."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import gmic
from benchmarks.drawings import PAGES, line_drawing, screentones
from benchmarks.measure import table
from retint.lineart.api import Drawing

# Seeds that played no part in choosing the methods' constants.
SEEDS = range(2000, 2020)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table(["Drawings", "Mean % right", "Worst", "G'MIC's mean"], by_kind(Path(folder)))
        table(["Megapixels", "% right", "G'MIC's"], by_size(Path(folder)))


def by_kind(folder: Path) -> Iterator[list[object]]:
    kinds = {
        "Ink, filling the page, no gaps or spills": lambda seed: line_drawing(seed, tidy=True),
        "Ink, filling the page": lambda seed: line_drawing(seed),
        "Pencil, filling the page": lambda seed: line_drawing(seed, pencil=True),
        "Ink, bare background": lambda seed: line_drawing(seed, kind="figures", count=10),
        "Screentones (manga)": lambda seed: screentones(seed, outside=0.25, pitch=1 + seed % 3 / 3),
    }
    for name, make in kinds.items():
        ours, theirs = [], []
        for sample in map(make, SEEDS):
            method = "manga" if "manga" in name else "lazybrush"
            ours.append(
                sample.share_right(Drawing(sample.drawing).fill(sample.strokes, method=method))
            )
            # G'MIC has no notion of paper or of screentone, so it would only lose unfairly there.
            if gmic.PROGRAM and "filling" in name:
                theirs.append(gmic.share_right(folder, sample))
        peer = 100 * np.mean(theirs) if theirs else ""
        yield [name, 100 * np.mean(ours), 100 * min(ours), peer]


def by_size(folder: Path) -> Iterator[list[object]]:
    for size in PAGES:
        sample = line_drawing(SEEDS[0], *size)
        ours = sample.share_right(Drawing(sample.drawing).fill(sample.strokes))
        peer = 100 * gmic.share_right(folder, sample) if gmic.PROGRAM else ""
        yield [sample.drawing.size / 1e6, 100 * ours, peer]
