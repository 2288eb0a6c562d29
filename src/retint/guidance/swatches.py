"""Swatches: boxes that pair a part of the reference with a part of the picture."""

from typing import NamedTuple

from retint.color.pixels import Shape
from retint.errors import InputError, UsageError

# Left, top, right and bottom, as shares of a picture's size.
Box = tuple[float, float, float, float]


class PixelBox(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def shares(self, shape: Shape, of: str) -> Box:
        """The box within a picture of that shape, which messages call `of`."""
        rows, columns = shape[:2]
        right, bottom = self.x + self.width, self.y + self.height
        if min(self.x, self.y) < 0 or right > columns or bottom > rows:
            box = ",".join(map(str, self))
            raise InputError(f"the swatch {box} reaches outside {of} ({columns} × {rows})")
        return self.x / columns, self.y / rows, right / columns, bottom / rows


def box_slices(box: Box, shape: Shape) -> tuple[slice, slice]:
    """The box's rows and columns: at least one of each, within the picture."""

    def span(start: float, stop: float, size: int) -> slice:
        first = min(max(round(start * size), 0), size - 1)
        return slice(first, max(round(stop * size), first + 1))

    return span(box[1], box[3], shape[0]), span(box[0], box[2], shape[1])


def parse_swatch(swatch: str) -> tuple[PixelBox, PixelBox]:
    """Read `"X,Y,W,H:X,Y,W,H"`: a box of the reference, then a box of the picture."""
    try:
        source, target = (PixelBox(*map(int, box.split(","))) for box in swatch.split(":"))
    except (AttributeError, TypeError, ValueError) as error:
        raise UsageError(
            f"a swatch is X,Y,W,H:X,Y,W,H in whole pixels, reference first, not {swatch!r}"
        ) from error
    if min(source.width, source.height, target.width, target.height) < 1:
        raise UsageError(f"the swatch {swatch!r} has an empty box")
    return source, target
