"""What one stretch of a shot hands to the next, in a form that survives a killed run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from retint.color.lab import Floats
from retint.video.consensus import Patches
from retint.video.steady import Belief


@dataclass(frozen=True, eq=False)
class Memory:
    """The last frame's `look`, its final `values` and `chosen` color, and earlier keys' patches."""

    look: Floats
    values: Floats
    chosen: Belief | None
    patches: list[Patches]

    def arrays(self) -> dict[str, Floats]:
        chosen = self.chosen and {"chosen": self.chosen.values, "variance": self.chosen.variance}
        return {
            "look": self.look,
            "values": self.values,
            "features": np.stack([patches.features for patches in self.patches]),
            "colors": np.stack([patches.values for patches in self.patches]),
            **(chosen or {}),
        }

    @classmethod
    def of(cls, arrays: Mapping[str, Floats]) -> Memory:
        return cls(
            arrays["look"],
            arrays["values"],
            Belief(arrays["chosen"], arrays["variance"]) if "chosen" in arrays else None,
            list(map(Patches, arrays["features"], arrays["colors"], strict=True)),
        )
