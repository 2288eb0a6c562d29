"""PackBits, the run-length code of PSD."""

import numpy as np
from numpy.typing import NDArray

from retint.compiled import compiled


@compiled
def pack_rows(plane: NDArray[np.uint8]) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """The packed size of each row, and all the packed rows."""
    height, width = plane.shape
    counts = np.empty(height, np.int32)
    packed = np.empty(height * (width + width // 128 + 2), np.uint8)
    size = 0
    for y in range(height):
        row, row_start, x = plane[y], size, 0
        while x < width:
            limit, end = min(x + 128, width), x + 1
            while end < limit and row[end] == row[x]:
                end += 1
            if end - x > 2:
                packed[size], packed[size + 1] = 257 - (end - x), row[x]
                size += 2
            else:
                # A pair costs no more among literal bytes than as a run of its own.
                while end < limit and not (
                    end + 2 < width and row[end] == row[end + 1] == row[end + 2]
                ):
                    end += 1
                packed[size] = end - x - 1
                for offset in range(end - x):
                    packed[size + 1 + offset] = row[x + offset]
                size += 1 + end - x
            x = end
        counts[y] = size - row_start
    return counts, packed[:size]
