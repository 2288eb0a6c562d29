"""The speed of coloring photographs, beside Zhang 2016 and 2017 and the cost of the files alone."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import tifffile

import retint
from benchmarks import zhang2016
from benchmarks.measure import RETINT, cold, gray_scan, seconds, table
from retint.media.files import file_digest
from retint.media.read import StillFile
from retint.methods.registry import DEFAULT
from retint.photo.files import PageTargets, colorize_page
from retint.photo.settings import Settings


def jpeg_to_jpeg(source: Path, target: Path) -> None:
    settings = Settings.parse(DEFAULT)
    provenance = settings.provenance(file_digest(source))
    colorize_page(StillFile(source), PageTargets(0, (target,)), settings, provenance, recolor=False)


def copy_as_color(source: Path, target: Path) -> None:
    cv2.imwrite(str(target), cv2.imread(str(source)), [cv2.IMWRITE_JPEG_QUALITY, 95])


def zhang2017_click(rgb: np.ndarray) -> float:
    import colorizers

    network = colorizers.siggraph17(pretrained=False).eval()
    full, small = colorizers.preprocess_img(rgb, HW=(256, 256))
    return seconds(lambda: colorizers.postprocess_tens(full, network(small).cpu()), 3)


def comparisons(folder: Path) -> Iterator[tuple[str, float, float]]:
    peer = zhang2016.pipeline()
    small, large = gray_scan(0.4), gray_scan(12)
    small_rgb, large_rgb = np.dstack([small] * 3), np.dstack([large] * 3)
    yield "0.4 MP array", seconds(lambda: retint.colorize(small)), seconds(lambda: peer(small_rgb))

    session = retint.Session(small)
    hints = [(70 * n + 30, 45 * n + 30, "navy") for n in range(10)]
    click = seconds(lambda: session.colorize(hints=hints), 9)
    yield "A tenth hint at 0.4 MP (peer: Zhang 2017)", click, zhang2017_click(small_rgb)

    source, target = folder / "old.jpg", folder / "new.jpg"
    without_files = seconds(lambda: peer(large_rgb), 3)
    for kind, pixels in (("RGB", large_rgb), ("gray", large)):
        cv2.imwrite(str(source), pixels, [cv2.IMWRITE_JPEG_QUALITY, 95])
        ours = seconds(lambda: jpeg_to_jpeg(source, target))
        yield f"12 MP {kind} JPEG to JPEG (peer: without files)", ours, without_files
    floor = seconds(lambda: copy_as_color(source, target))
    yield "The same, beside only reading and writing", ours, floor

    ours, memory = cold([*RETINT, "colorize", source, "-o", target, "--force"])
    theirs, their_memory = cold([sys.executable, zhang2016.__file__, source, target])
    yield f"12 MP from cold ({memory:.0f} MB; peer {their_memory:.0f} MB)", ours, theirs


def large_scans(folder: Path) -> Iterator[tuple[str, float, float, float]]:
    source, target = folder / "scan.tif", folder / "new.tif"
    for megapixels, kind in ((12, "gray"), (120, "gray"), (120, "RGB")):
        deep = gray_scan(megapixels).astype(np.uint16) * 257
        tifffile.imwrite(source, deep if kind == "gray" else np.dstack([deep] * 3))
        time, memory = cold([*RETINT, "colorize", source, "-o", target, "--force"], 1)
        yield f"{megapixels} MP, {kind}", time, 1000 * time / megapixels, round(memory)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = ((*row, row[2] / row[1]) for row in comparisons(Path(folder)))
        table(("Work", "Retint (s)", "Peer (s)", "Peer / Retint"), rows)
        table(("16-bit TIFF from cold", "Seconds", "ms per MP", "MB"), large_scans(Path(folder)))
