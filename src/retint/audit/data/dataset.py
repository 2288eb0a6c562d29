"""A data set: named pictures with their labels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from retint.color.pixels import Pixels, as_rgb, reduce, to_bytes
from retint.errors import InputError

LARGEST_AREA = 1_000_000
MISSING, DUPLICATE, CONFLICTING = "missing", "duplicate", "conflicting labels"
MONOCHROME, UNREADABLE, UNLISTED = "monochrome", "unreadable", "not in the labels"
COLORIZED = "colored by Retint"
SAMPLED, NOT_DRAWN = "sampled", "not drawn"
STATUS = "Status"


class InventedColorError(InputError):
    """One of Retint's own results, which as an original would flatter the method that made it."""


@dataclass
class Dataset:
    """`table` has the columns File and Status, and one for each of `factors`.

    `pixels` reads the picture with that name. It is quickest in the table's order. Of one of
    the `clips`, it gives a frame.
    """

    table: pd.DataFrame
    factors: list[str]
    pixels: Callable[[str], Pixels]
    notes: list[str] = field(default_factory=list)
    clips: dict[str, Path] = field(default_factory=dict)

    def original(self, name: str) -> Pixels:
        return as_audited(self.pixels(name))


def as_audited(pixels: Pixels) -> Pixels:
    """8-bit RGB of at most `LARGEST_AREA` pixels."""
    return np.array(as_rgb(to_bytes(reduce(pixels, LARGEST_AREA))), order="C", copy=None)
