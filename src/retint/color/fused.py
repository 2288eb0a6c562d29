"""Composing as one compiled loop. It runs the formulas that NumPy does, and gives the same bits."""

from typing import Any

import numpy as np
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from retint.color.enlarge import follow
from retint.color.gamut import linear_rgb, table_place
from retint.color.lab import Floats, clip, expand, scaled
from retint.color.pixels import Pixels
from retint.compiled import compiled

for formula in (expand, follow, linear_rgb, scaled, table_place):
    register_jitable(forceinline=True, error_model="numpy")(formula)


@overload(clip, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _clip_one(values: Any, low: Any, high: Any) -> Any:
    # Not a number becomes `low`, so nothing can lead outside a table.
    return lambda values, low, high: (values if values < high else high) if values > low else low


@compiled
def paint(
    lightness: Floats,
    maps: Floats,
    rows: NDArray[np.intp],
    shares: Floats,
    table: Pixels,
    result: Pixels,
) -> None:
    """Fill the RGB of a strip from its lightness, its `Band` and the `encoding_table`."""
    count, width, channels = result.shape
    last = np.float32(len(table) - 1)
    m, places = np.empty((6, width), np.float32), np.empty((3, width), np.int32)
    reds, greens, blues = places[0], places[1], places[2]
    for y in range(count):
        for n in range(6):
            above, below, share = maps[n, rows[y]], maps[n, rows[y] + 1], shares[y]
            for x in range(width):
                m[n, x] = (below[x] - above[x]) * share + above[x]
        light, samples = lightness[y], result[y].reshape(-1)
        for x in range(width):
            a, b = follow(light[x], (m[0, x], m[1, x], m[2, x], m[3, x], m[4, x], m[5, x]))
            red, green, blue = linear_rgb(light[x], a, b)
            reds[x], greens[x] = table_place(red, last), table_place(green, last)
            blues[x] = table_place(blue, last)
        # Apart, because looking up would keep the arithmetic from using vector instructions.
        # Unsigned places cannot count from the end, which spares a test of each.
        for x in range(width):
            samples[np.uintp(x * channels)] = table[np.uint32(reds[x])]
            samples[np.uintp(x * channels + 1)] = table[np.uint32(greens[x])]
            samples[np.uintp(x * channels + 2)] = table[np.uint32(blues[x])]
