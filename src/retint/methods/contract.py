"""What every method takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Pixels
from retint.errors import UsageError
from retint.guidance.colors import RGB
from retint.guidance.marks import NO_MARKS, Marks
from retint.guidance.swatches import Box


class Kind(StrEnum):
    """A kind of guidance, named as messages show it."""

    MARKS = "hints or strokes"
    REFERENCE = "a reference"
    REFERENCE_COLORS = "a reference's overall colors"
    SWATCHES = "swatches"
    PALETTE = "a palette"
    PROMPT = "a prompt"
    VARIANTS = "variants"


@dataclass(frozen=True, eq=False)
class Guidance:
    """Guidance for one picture.

    `references` are Lab pictures (H, W, 3), of which `overall` takes only the distribution of
    colors. A swatch pairs a box of the first reference with a box of the picture, each as left,
    top, right and bottom in shares of the size. Variant 0 is the likeliest coloring.
    """

    marks: Marks = NO_MARKS
    references: tuple[Floats, ...] = ()
    overall: bool = False
    swatches: tuple[tuple[Box, Box], ...] = ()
    palette: tuple[RGB, ...] = ()
    prompt: str = ""
    detector: str | None = None
    variant: int = 0
    seed: int = 0


Painter = Callable[[Guidance], Floats]


@dataclass(frozen=True)
class Description:
    """A method's facts, as data.

    It is given the picture at no more than `working_pixels`. `trained` says that a trained model
    invents the color. `retint methods` prints any `caveat` as a footnote.
    """

    name: str
    summary: str
    takes: Set[Kind] = frozenset()
    needs: Set[Kind] = frozenset()
    trained: bool = False
    year: int | None = None
    working_pixels: int = 500_000
    caveat: str = ""

    def check(self, given: Set[Kind]) -> None:
        """Guidance that a method cannot use is an error, never ignored."""
        for kind in Kind:
            if kind in given and kind not in self.takes | self.needs:
                raise UsageError(f"the {self.name} method cannot use {kind}")
            if kind in self.needs and kind not in given:
                raise UsageError(f"the {self.name} method needs {kind}")


class Method(ABC):
    """Supplies the chroma that a gray picture lacks. It may be called from several threads."""

    description: Description

    @abstractmethod
    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        """Map CIELAB lightness (H, W) to a* and b* (h, w, 2) for the same view, at any size."""

    def prepare(self, lightness: Floats) -> Painter:
        """Do once whatever does not depend on the guidance."""
        return partial(self.chroma, lightness)

    def with_weights(self, weights: Path) -> Method:
        """The same method with its weights taken from the user's file."""
        raise UsageError(f"the {self.description.name} method takes no weights file")

    def as_published(self, gray: Pixels) -> Pixels | None:
        """For audits: 8-bit RGB from 8-bit gray (H, W), processed as the model's makers do.

        None means that Retint's own processing is the method's.
        """
        return None

    def load(self) -> None:  # noqa: B027
        """Get ready before the first picture, so that a missing model fails once and early."""

    def fingerprint(self) -> str:
        """Text that changes when the method's results would, such as a hash of its weights."""
        return self.description.name


def checked_chroma(chroma: Floats, method: Method) -> Floats:
    """Refuse a result that breaks the contract, before it becomes a picture."""
    chroma = np.asarray(chroma, np.float32)
    if chroma.ndim != 3 or chroma.shape[2] != 2 or not np.isfinite(chroma).all():
        name = method.description.name
        raise UsageError(f"the {name} method must give finite (h, w, 2) chroma: {chroma.shape}")
    return chroma
