"""A method made of any Python callable."""

from collections.abc import Callable
from typing import Any

import numpy as np

from retint.color.lab import Floats
from retint.methods.contract import Description, Guidance, Method
from retint.methods.exchange import chroma_of


class Function(Method):
    """`function` maps L* (H, W) to chroma (h, w, 2), or to an RGB picture, at any size."""

    def __init__(self, function: Callable[[Floats], Any], name: str | None = None) -> None:
        own_name = getattr(function, "__name__", type(function).__name__).strip("<>")
        summary = (function.__doc__ or "").strip().partition("\n")[0] or "A Python function"
        self.description = Description(name or own_name, summary, trained=True)
        self.function = function

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        # The function gets a copy, since it may well normalize in place.
        result = np.asarray(self.function(lightness.copy()))
        return chroma_of(result, f"the {self.description.name} method")
