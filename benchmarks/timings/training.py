"""One epoch of the small network, from reading the pictures to the exported model."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from skimage import data

from benchmarks.measure import RETINT, cold, saved
from benchmarks.timings import COMMAND, Row

SIDE = 32


def rows(folder: Path) -> Iterator[Row]:
    photo, rng = data.astronaut()[::4, ::4], np.random.default_rng(0)
    floor = cold([sys.executable, "-c", "import torch"])[0]
    for count in (100, 1000):
        (crops := folder / str(count)).mkdir()
        for number, (y, x) in enumerate(rng.integers(len(photo) - SIDE, size=(count, 2))):
            saved(crops / f"{number}.png", photo[y : y + SIDE, x : x + SIDE])
        options = "--network", "small", "--epochs", 1, "-o", folder / f"run-{count}"
        spent = cold([*RETINT, "train", crops, *options], 1)
        row = Row("`retint train`, one epoch", COMMAND, f"{count:,} of {SIDE} px", *spent)
        yield row.beside("Importing PyTorch", floor)
