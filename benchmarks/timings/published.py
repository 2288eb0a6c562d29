"""The quicker published models, beside the same network in eager PyTorch.

The first run converts each model, which takes minutes, and leaves it in the cache.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import retint
from benchmarks.eager import peer, stand_in
from benchmarks.measure import colorize_cold, gray_scan, saved, seconds
from benchmarks.timings import API, COMMAND, Row
from retint.methods.published.catalog import MODELS

QUICKER = "zhang2016", "zhang2017", "ddcolor-tiny"


def rows(folder: Path, names: Sequence[str] = QUICKER) -> Iterator[Row]:
    warnings.filterwarnings("ignore", "Conversion from CIE-LAB")
    scans = {f"{megapixels} MP": gray_scan(megapixels) for megapixels in (0.4, 12)}
    builtin = {size: seconds(partial(retint.colorize, gray)) for size, gray in scans.items()}
    source = saved(folder / "scan.jpg", scans["12 MP"])
    for model in (model for model in MODELS if model.name in names):
        weights, work = stand_in(model.architecture), f"`{model.name}`"
        # A copy, so that its memory is freed before the next is timed.
        ours, eager = replace(model, weights=weights), peer(model)
        ours.load()
        for size, gray in scans.items():
            own = seconds(partial(retint.colorize, gray, method=ours), 3, warm_up=False)
            theirs = seconds(partial(eager, gray), 3, warm_up=False)
            note = f"`builtin`: {theirs / builtin[size]:.0f}"
            yield Row(work, API, size, own, note=note).beside("Eager PyTorch", theirs)
        options = "--method", model.name, "--weights", weights
        yield Row(work, COMMAND, "12 MP", *colorize_cold(source, *options))
