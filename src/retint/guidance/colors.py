"""Colors and hints as people type them."""

import math
import re
from collections.abc import Iterable, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass

from retint.errors import UsageError

type RGB = tuple[int, int, int]
type Color = str | Sequence[int]

# An unquoted # starts a comment in a shell, so people leave it out. But "200" is a number.
_BARE_HEX = re.compile(r"(?!\d{3}$)([0-9a-fA-F]{3}){1,2}")
_QUOTES = "\"'“”‘’"


def parse_color(color: Color) -> RGB:
    """Read a CSS name, hex digits with or without `#`, `rgb(...)`, or three numbers to 255."""
    if not isinstance(color, str):
        with suppress(TypeError, ValueError):
            red, green, blue = (range(256).index(value) for value in color)
            return red, green, blue
        raise UsageError(f"a color is three whole numbers from 0 to 255, not {color!r}")
    from PIL import ImageColor

    text = color.strip().strip(_QUOTES)
    text = f"#{text}" if _BARE_HEX.fullmatch(text) else "".join(text.split())
    try:
        return parse_color(ImageColor.getrgb(text)[:3])
    except ValueError as error:
        raise UsageError(
            f"unknown color {color!r}; use a CSS name, hex like #a33, or rgb(170,51,51)"
        ) from error


def hex_of(rgb: Iterable[int]) -> str:
    return f"#{bytes(rgb).hex()}"


def parse_palette(palette: str | Sequence[Color]) -> tuple[RGB, ...]:
    """Read a list of colors, or one text with commas between them."""
    if isinstance(palette, str):
        palette = [part for part in re.findall(r"(?:\([^()]*\)|[^,;])+", palette) if part.strip()]
    if not isinstance(palette, Sized) or not len(palette):
        raise UsageError("the palette has no colors")
    return tuple(parse_color(color) for color in palette)


@dataclass(frozen=True)
class Hint:
    """A color at a pixel of the upright picture, counted from its top left corner."""

    x: float
    y: float
    color: RGB


type HintLike = Hint | str | tuple[float, float, Color]


def parse_hint(hint: HintLike) -> Hint:
    """Read `"X,Y,COLOR"` or `(x, y, color)`."""
    if isinstance(hint, Hint):
        return hint
    try:
        x, y, color = hint.split(",", 2) if isinstance(hint, str) else hint
        place = float(x), float(y)
    except (OverflowError, TypeError, ValueError) as error:
        raise UsageError(f"a hint is X,Y,COLOR, like 120,80,navy, not {hint!r}") from error
    if not all(map(math.isfinite, place)):
        raise UsageError(f"a hint's X and Y are pixels, not {hint!r}")
    return Hint(*place, parse_color(color))
