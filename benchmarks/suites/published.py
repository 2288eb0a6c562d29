"""Each published model in Retint and in eager PyTorch, with the built-in model beside them.

The first run converts every model, which takes minutes and leaves 6 GB in the cache.
"""

import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import cv2
import numpy as np

import retint
from benchmarks.eager import peer, stand_in
from benchmarks.measure import RETINT, cold, gray_scan, table
from retint.methods.published.catalog import MODELS
from retint.methods.published.method import Published

MEGAPIXELS = 0.4, 12
# One of each network at each size; ddcolor-artistic differs from ddcolor only in its weights.
TIMED = tuple(model for model in MODELS if model.name != "ddcolor-artistic")


def run() -> None:
    in_process(TIMED, repeats=3)
    commands(TIMED, repeats=3)


def in_process(models: Sequence[Published], repeats: int) -> None:
    warnings.filterwarnings("ignore", "Conversion from CIE-LAB")
    scans = [gray_scan(size) for size in MEGAPIXELS]

    def times(colorize: Callable[[np.ndarray], object]) -> list[float]:
        # The network sees one size whatever the picture's, so one warm-up serves both.
        colorize(scans[0])
        return [median(repeat(partial(colorize, s), number=1, repeat=repeats)) for s in scans]

    builtin = times(retint.colorize)

    def row(model: Published) -> list[object]:
        # A copy, so that its memory is freed before the next is timed.
        ours = times(
            partial(retint.colorize, method=replace(model, weights=stand_in(model.architecture)))
        )
        cells: list[object] = [model.name]
        for own, eager, built_in in zip(ours, times(peer(model)), builtin, strict=True):
            cells += [eager, own, f"{eager / own:.1f}x", f"{eager / built_in:.0f}x"]
        return cells

    print(f"\nThe built-in model: {builtin[0]:.3f} s and {builtin[1]:.3f} s")
    columns = "{} MP: eager, s", "Retint, s", "gain", "built-in's gain"
    table(
        ["Model", *(name.format(size) for size in MEGAPIXELS for name in columns)], map(row, models)
    )


def commands(models: Sequence[Published], repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(scan := Path(folder, "scan.jpg"), gray_scan(MEGAPIXELS[-1]))
        command = [*RETINT, "colorize", scan, "--force", "--method"]
        rows = (
            (m.name, *cold([*command, m.name, "--weights", stand_in(m.architecture)], repeats))
            for m in models
        )
        table(
            ["Model", "Whole command, 12 MP, s", "Peak MB"], ((n, s, round(m)) for n, s, m in rows)
        )
