"""The choices for a fill, checked."""

import math
from dataclasses import dataclass
from typing import TypedDict

from retint.errors import UsageError

METHODS = ("lazybrush", "manga")
FILLS = ("preserve", "replace", "shading")


class Choices(TypedDict, total=False):
    """The keywords of `Options`."""

    method: str
    hard: bool
    fill: str
    gap: float | None


@dataclass(frozen=True)
class Options:
    method: str = METHODS[0]
    hard: bool = False
    fill: str = FILLS[0]
    gap: float | None = None

    def check(self, *, has_strokes: bool) -> None:
        """A choice that would have no effect is an error, never ignored."""
        if self.method not in METHODS:
            raise UsageError(f"unknown method {self.method!r}; use lazybrush or manga")
        if self.fill not in FILLS:
            raise UsageError(f"unknown fill {self.fill!r}; use preserve, replace or shading")
        if self.fill != FILLS[0] and self.method != "manga":
            raise UsageError(f"the {self.fill} fill needs the manga method")
        if self.gap is not None and not (math.isfinite(self.gap) and self.gap >= 0):
            raise UsageError(f"the gap is 0 or more pixels, not {self.gap}")
        if not has_strokes and (self.hard or self.method == "manga"):
            raise UsageError(f"{'a hard fill' if self.hard else 'the manga method'} needs strokes")
