"""One picture on its way through a method: lightness in, colored pixels out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from retint.color.compose import compose
from retint.color.lab import Floats
from retint.color.monochrome import is_monochrome
from retint.color.pixels import Pixels, lightness_of, reduce, resize
from retint.errors import AlreadyColorError, UsageError
from retint.methods.builtin.method import ScenePainter
from retint.methods.builtin.scene import Scene
from retint.methods.contract import Guidance, Method, checked_chroma
from retint.photo.settings import Settings

# The expected error, in ab units, at which the uncertainty map turns from clear to full.
SURE, GUESS = 6.0, 26.0
GUESS_CHROMA = np.array([70, -45], np.float32)


class Canvas:
    """A picture that `method` has looked at, ready to be colored any number of times."""

    def __init__(self, pixels: Pixels, method: Method, *, recolor: bool = False) -> None:
        if not recolor and not is_monochrome(pixels):
            raise AlreadyColorError
        self.pixels, self.method = pixels, method
        self.lightness = lightness_of(reduce(pixels, method.description.working_pixels))
        self._painter = method.prepare(self.lightness)

    def chroma(self, guidance: Guidance) -> Floats:
        return checked_chroma(self._painter(guidance), self.method)

    def variants(self, settings: Settings, guidance: Guidance | None = None) -> Iterator[Floats]:
        """The final chroma of each variant. `guidance` is that of `settings`, if it is at hand."""
        guidance = guidance or settings.guidance(self.pixels)
        for variant in range(settings.variants):
            yield settings.saturation * self.chroma(replace(guidance, variant=variant))

    def compose(self, chroma: Floats, *, last: bool = False) -> Pixels:
        """The full-size result. If it is the `last`, it may take the source's memory."""
        return compose(self.pixels, chroma, self.lightness, reuse=last)

    @property
    def scene(self) -> Scene:
        if not isinstance(self._painter, ScenePainter):
            raise UsageError(f"the {self.method.description.name} method gives no uncertainty")
        return self._painter.scene

    def uncertainty(self, guidance: Guidance) -> Floats:
        """The expected error (H, W), in ab units, at full size."""
        return resize(self.scene.uncertainty(guidance.marks), self.pixels.shape)

    def uncertainty_tint(self, guidance: Guidance) -> Floats:
        """Chroma that shows guesses in magenta, and leaves the rest gray."""
        doubt = (self.scene.uncertainty(guidance.marks) - SURE) / (GUESS - SURE)
        return np.asarray(doubt.clip(0, 1)[..., None] * GUESS_CHROMA)
