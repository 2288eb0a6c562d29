"""A folder's rate and memory, beside its compute alone."""

import multiprocessing
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.measure import RETINT, cold, gray_scan
from benchmarks.timings import COMMAND, Row
from retint.batch.ledger import ledger_path
from retint.color import compose
from retint.media.read import StillFile, read_pixels
from retint.parallel import ONE_CORE, cores
from retint.photo.canvas import Canvas
from retint.photo.files import PageTargets, colorize_page
from retint.photo.settings import Settings

COUNTS = 100, 1000
# Megapixels and suffix; 2.1 megapixels on average. The TIFF has 16 bits.
MIX = [
    *((size, ".jpg") for size in (0.3, 0.3, 0.4, 0.5, 0.7, 0.8, 1, 1, 1.5, 2, 2, 3, 4, 6, 12)),
    *((size, ".png") for size in (0.3, 1, 2)),
    (0.5, ".webp"),
    (3, ".tif"),
]
# Each process of a floor colors the mix this many times, after once to warm up.
ROUNDS = 2


def rows(folder: Path) -> Iterator[Row]:
    os.environ["RETINT_CACHE"] = str(folder)
    mix = write_mix(folder / "mix")
    sources = [linked(mix, folder / str(count), count) for count in COUNTS]
    floors = {
        "Compute alone": _rate_on_every_core(_with_codecs, mix),
        "The same without codecs": _rate_on_every_core(_without_codecs, mix),
    }
    for count, source in zip(COUNTS, sources, strict=True):
        arguments = source, "-o", folder / "out" / source.name
        row = command_row("Mixed photographs", count, *arguments)
        yield from (row.beside(name, count / rate) for name, rate in floors.items())
    ledger_path().unlink()
    yield command_row("A rerun with an empty cache", count, *arguments)


def command_row(work: str, count: int, *arguments: object) -> Row:
    seconds, megabytes = cold([*RETINT, "colorize", *arguments], 1)
    return Row(work, COMMAND, f"{count:,} files", seconds, megabytes, note=pace(count, seconds))


def pace(count: int, seconds: float) -> str:
    rate = count / seconds
    return f"{rate:,.{int(rate < 100)}f} a second"


def write_mix(folder: Path) -> list[Path]:
    folder.mkdir()
    for number, (megapixels, suffix) in enumerate(MIX):
        scan = gray_scan(megapixels)
        pixels = scan.astype(np.uint16) * 257 if suffix == ".tif" else scan
        options = [cv2.IMWRITE_WEBP_QUALITY, 90] if suffix == ".webp" else []
        cv2.imwrite(str(folder / f"{number * 7 % len(MIX):02}{suffix}"), pixels, options)
    return sorted(folder.iterdir())


def linked(files: list[Path], folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        file = files[number % len(files)]
        os.link(file, f"{folder}/{number:06}{file.suffix}")
    return folder


def _with_codecs(path: Path, settings: Settings) -> Callable[[], object]:
    file, targets = StillFile(path), PageTargets(0, (path.with_stem("result"),))
    return partial(colorize_page, file, targets, settings, settings.provenance(), recolor=False)


def _without_codecs(path: Path, settings: Settings) -> Callable[[], object]:
    pixels = read_pixels(path)

    def work() -> object:
        canvas = Canvas(pixels, settings.method)
        return canvas.compose(next(canvas.variants(settings)))

    return work


def _rate_on_every_core(prepare: Callable[..., Callable[[], object]], mix: list[Path]) -> float:
    """A warm process on each core, with its files in memory: no disk, and nothing to share."""
    context = multiprocessing.get_context("spawn")
    with (
        patch.dict("os.environ", OPENBLAS_NUM_THREADS="1", VIPS_CONCURRENCY="1"),
        ProcessPoolExecutor(cores(), context, _keep, [context.Barrier(cores())]) as pool,
    ):
        return sum(pool.map(_rate_on_one_core, [prepare] * cores(), [mix] * cores()))


def _keep(barrier: object) -> None:
    global _together
    _together = barrier


def _rate_on_one_core(prepare: Callable[..., Callable[[], object]], mix: list[Path]) -> float:
    ONE_CORE.set(True)
    cv2.setNumThreads(1)
    compose.WORTH_COMPILING = 0
    settings = Settings.parse("builtin")
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as ram:
        jobs = [prepare(Path(shutil.copy(path, ram)), settings) for path in mix]
        for job in jobs:
            job()
        _together.wait()
        started = time.perf_counter()
        for job in jobs * ROUNDS:
            job()
        return len(jobs) * ROUNDS / (time.perf_counter() - started)
