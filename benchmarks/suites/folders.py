"""How busy a folder of pictures keeps the cores, and how fast a rerun skips finished work."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import cv2

from benchmarks.measure import gray_scan, table
from retint.batch.ledger import SETTLED_SECONDS
from retint.batch.plan import plan
from retint.batch.run import Batch
from retint.photo.settings import Settings

PICTURES, ARCHIVE, MEGAPIXELS = 24, 1000, 3


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, patch.dict("os.environ", RETINT_CACHE=folder):
        table([f"{MEGAPIXELS} MP JPEG files", "ms per file", "Cores busy"], _rows(Path(folder)))


def _rows(folder: Path) -> Iterator[list[object]]:
    sources, results = folder / "in", folder / "out"
    sources.mkdir()
    cv2.imwrite(str(sources / "0.jpg"), gray_scan(MEGAPIXELS))
    settings = Settings.parse("builtin")
    settings.method.load()

    def timed(name: str, batches: list[Path], count: int, *, force: bool = False) -> list[object]:
        wall, work = time.perf_counter(), time.process_time()
        for batch in batches:
            list(Batch(settings, force=force).run(plan([batch], results)))
        wall = time.perf_counter() - wall
        return [name, 1000 * wall / count, (time.process_time() - work) / wall]

    for number in range(1, PICTURES):
        shutil.copy(sources / "0.jpg", sources / f"{number}.jpg")
    yield timed("One at a time", list(sources.iterdir()), PICTURES)
    yield timed("As a folder", [sources], PICTURES, force=True)
    for number in range(PICTURES, ARCHIVE):
        for place in (sources, results):
            (place / f"{number}.jpg").hardlink_to(place / "0.jpg")
    time.sleep(SETTLED_SECONDS)
    yield timed(f"Rerun of {ARCHIVE}, with an empty cache", [sources], ARCHIVE)
    yield timed(f"Rerun of {ARCHIVE}", [sources], ARCHIVE)
