"""A method that needs no weights."""

from collections.abc import Callable

from retint.color.lab import Floats
from retint.methods.contract import Description, Guidance, Method, Painter


class Classical(Method):
    """`analyze` does what depends on the lightness alone, and returns a function for the rest."""

    def __init__(self, description: Description, analyze: Callable[[Floats], Painter]) -> None:
        self.description = description
        self._analyze = analyze

    def prepare(self, lightness: Floats) -> Painter:
        return self._analyze(lightness)

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        return self.prepare(lightness)(guidance)
