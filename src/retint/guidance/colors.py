"""Colors and hints as people type them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from retint.errors import UsageError

RGB: TypeAlias = tuple[int, int, int]
Color: TypeAlias = str | Sequence[int]


def parse_color(color: Color) -> RGB:
    """Read a CSS name, hex digits with or without `#`, `rgb(...)`, or three numbers to 255."""
    if not isinstance(color, str):
        if len(color) != 3 or not all(0 <= value <= 255 and value % 1 == 0 for value in color):
            raise UsageError(f"a color is three whole numbers from 0 to 255, not {color!r}")
        return int(color[0]), int(color[1]), int(color[2])
    from PIL import ImageColor

    text = "".join(color.split()).strip("\"'")
    # An unquoted # starts a comment in a shell, so people leave it out.
    text = f"#{text}" if re.fullmatch("([0-9a-fA-F]{3}){1,2}", text) else text
    try:
        return parse_color(ImageColor.getrgb(text)[:3])
    except ValueError as error:
        raise UsageError(f"unknown color {color!r}; use a CSS name or hex like #a33") from error


def hex_of(rgb: Iterable[int]) -> str:
    return f"#{bytes(rgb).hex()}"


def parse_palette(palette: str | Sequence[Color]) -> tuple[RGB, ...]:
    """Read a list of colors, or one text with commas between them."""
    if isinstance(palette, str):
        palette = [part for part in re.split(r"[,;](?![^(]*\))", palette) if part.strip()]
    if not palette:
        raise UsageError("the palette has no colors")
    return tuple(parse_color(color) for color in palette)


@dataclass(frozen=True)
class Hint:
    """A color at a pixel of the upright picture, counted from its top left corner."""

    x: float
    y: float
    color: RGB


HintLike: TypeAlias = Hint | str | tuple[float, float, Color]


def parse_hint(hint: HintLike) -> Hint:
    """Read `"X,Y,COLOR"` or `(x, y, color)`."""
    if isinstance(hint, Hint):
        return hint
    try:
        x, y, color = hint.split(",", 2) if isinstance(hint, str) else hint
        place = float(x), float(y)
    except (TypeError, ValueError) as error:
        raise UsageError(f"a hint is X,Y,COLOR, like 120,80,navy, not {hint!r}") from error
    if not all(map(math.isfinite, place)):
        raise UsageError(f"a hint's X and Y are pixels, not {hint!r}")
    return Hint(*place, parse_color(color))
