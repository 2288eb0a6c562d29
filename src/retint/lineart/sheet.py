"""All that is worked out about a drawing before any stroke."""

from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from retint.color.pixels import to_bytes
from retint.errors import InputError
from retint.lineart.cells import find_cells
from retint.lineart.grid import Bytes, Labels, averaged, block_side, darkest
from retint.lineart.lines import find_lines
from retint.lineart.page import Page
from retint.lineart.refine import refine
from retint.media.read import Still

if TYPE_CHECKING:
    from retint.lineart.manga.patterns import Patterns


class Sheet:
    """A page and its working grid, in blocks of `side` pixels."""

    def __init__(self, still: Still) -> None:
        self.metadata = still.metadata
        self.page = Page(still.pixels)
        self.side = block_side(self.page.gray.shape)
        self.gray = darkest(self.page.gray, self.side)
        self.lines = find_lines(self.gray)
        if self.lines.is_blank:
            raise InputError("the drawing is blank: it has no lines to color between")
        self.cells = find_cells(self.lines)

    def refine(self, blocks: Labels) -> Labels:
        """The labels of the working grid at full size."""
        return refine(blocks, self.lines.walls, self.side, self.page.gray)

    @cached_property
    def patterns(self) -> Patterns:
        from retint.lineart.manga.patterns import find_patterns

        return find_patterns(self.page.gray, self.side)

    @cached_property
    def preview_ink(self) -> Bytes:
        ink = to_bytes(self.page.ink)
        if self.side == 1:
            return ink
        # Clear pixels have no color, and must not count in a block's.
        alpha = averaged(np.ascontiguousarray(ink[..., -1:]), self.side)
        weighted = [
            averaged(cv2.multiply(ink[..., band], ink[..., -1], scale=1 / 255), self.side)
            for band in range(ink.shape[2] - 1)
        ]
        return np.dstack([*(cv2.divide(band, alpha, scale=255) for band in weighted), alpha])
