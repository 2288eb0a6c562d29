"""One original, and what is derived from it for all colorizers alike."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from retint.audit.metrics.picture import Picture
from retint.audit.skin.masks import Mask, found_mask
from retint.color.film import Film, gray_picture
from retint.color.pixels import Pixels
from retint.methods.contract import Method
from retint.methods.registry import DEFAULT, find_method
from retint.photo.canvas import Canvas


class Subject:
    """Everything is computed when first asked for, so a resumed run reads no picture again."""

    def __init__(self, name: str, read: Callable[[], Pixels], film: Film) -> None:
        self.name, self.film, self._read = name, film, read
        self._known: dict[object, Any] = {}

    @cached_property
    def rgb(self) -> Pixels:
        return self._read()

    @cached_property
    def truth(self) -> Picture:
        return Picture.of(self.rgb)

    def gray(self, film: Film | None = None) -> Pixels:
        """A copy, because a method may write into it."""
        chosen = film or self.film
        return self._once(chosen, lambda: gray_picture(self.rgb, chosen)).copy()

    def canvas(self, method: Method, film: Film | None = None) -> Canvas:
        key = id(method), film or self.film
        return self._once(key, lambda: Canvas(self.gray(film)[..., None], method))

    def found_skin(self) -> Mask:
        """From CIELAB gray whatever the film. The built-in method shares this encoder pass."""
        scene = self.canvas(find_method(DEFAULT), Film.CIELAB).scene
        return found_mask(scene.skin, self.rgb.shape)

    def _once[T](self, key: object, make: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = make()
        known: T = self._known[key]
        return known
