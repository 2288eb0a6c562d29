"""Flats for generated drawings, beside G'MIC's `fx_colorize_lineart` if `gmic` is installed."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.drawings import Sample, line_drawing, screentones
from benchmarks.measure import RETINT, cold, seconds, table
from retint.lineart.api import Drawing

GMIC = shutil.which("gmic")
A4 = 4961, 7016
# Seeds that played no part in choosing the methods' constants.
SEEDS = range(2000, 2020)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table(["Drawings", "Mean % right", "Worst", "G'MIC's mean"], accuracy(Path(folder)))
        table(["1 MP, in process", "Seconds"], previews())
        header = ["Whole command", "Seconds", "MB", "% right", "G'MIC: seconds", "MB", "% right"]
        table([*header, "Times faster"], commands(Path(folder)))
        table(["A4 at 600 dpi", "Seconds", "MB"], full_pages(Path(folder)))


def accuracy(folder: Path) -> Iterator[list[object]]:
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
            if GMIC and "filling" in name:
                _write(folder, sample)
                subprocess.run(_gmic(folder), check=True)
                theirs.append(_gmic_share(folder, sample))
        peer = 100 * np.mean(theirs) if theirs else ""
        yield [name, 100 * np.mean(ours), 100 * min(ours), peer]


def previews() -> Iterator[list[object]]:
    samples = {
        "lazybrush": line_drawing(SEEDS[0], 1155, 866),
        "manga": screentones(SEEDS[0], 1155, 866),
    }
    for method, sample in samples.items():

        def preview(drawing=None, sample=sample, method=method):
            (drawing or Drawing(sample.drawing)).fill(sample.strokes, method=method).preview()

        prepared = Drawing(sample.drawing)
        yield [f"{method}: analysis and first preview", seconds(preview)]
        yield [
            f"{method}: each further preview",
            seconds(lambda drawing=prepared: preview(drawing)),
        ]


def commands(folder: Path) -> Iterator[list[object]]:
    for size in ((680, 510), (2040, 1530), A4):
        sample = line_drawing(SEEDS[0], *size)
        _write(folder, sample)
        share = sample.share_right(Drawing(sample.drawing).fill(sample.strokes))
        time, memory = cold(_retint(folder, "flats.png"))
        row = [f"{size[0] * size[1] / 1e6:.2g} MP", time, round(memory), 100 * share]
        if GMIC:
            peer, memory = cold(_gmic(folder), repeats=1 if size == A4 else 3)
            row += [peer, round(memory), 100 * _gmic_share(folder, sample), peer / time]
        yield row


def full_pages(folder: Path) -> Iterator[list[object]]:
    _write(folder, line_drawing(SEEDS[0], *A4))
    for name in ("flats.ora", "flats.psd"):
        time, memory = cold(_retint(folder, name))
        yield [f"20 colors to {name}", time, round(memory)]
    _write(folder, screentones(SEEDS[0], *A4, pitch=1.5))
    time, memory = cold([*_retint(folder, "flats.png"), "--method", "manga"], repeats=1)
    yield ["Screentone all over, manga, to flats.png", time, round(memory)]


def _write(folder: Path, sample: Sample) -> None:
    cv2.imwrite(folder / "drawing.png", sample.drawing)
    cv2.imwrite(folder / "strokes.png", cv2.cvtColor(sample.strokes, cv2.COLOR_RGBA2BGRA))


def _retint(folder: Path, output: str) -> list[object]:
    files = [folder / "drawing.png", "--strokes", folder / "strokes.png", "-o", folder / output]
    return [*RETINT, "flat", *files, "--force"]


def _gmic(folder: Path) -> list[object]:
    """Of the smoothness values 0, 0.05, 0.2, 0.5 and 1, it does best here with 0.5."""
    steps = ["fx_colorize_lineart", "0,1,0,0.5", "keep[0]", "output", folder / "gmic.png"]
    return [GMIC, "-v", "-1", folder / "strokes.png", folder / "drawing.png", *steps]


def _gmic_share(folder: Path, sample: Sample) -> float:
    return sample.share_right(cv2.imread(folder / "gmic.png", cv2.IMREAD_COLOR_RGB))
