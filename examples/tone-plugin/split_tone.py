"""A Retint plugin. Install this folder with pip, and use it as `--method split-tone`."""

import numpy as np

from retint.methods.contract import Description, Method

SHADOWS, HIGHLIGHTS = np.array([-2, -12]), np.array([10, 22])


class SplitTone(Method):
    description = Description("split-tone", "Cool shadows and warm highlights")

    def chroma(self, lightness, guidance):
        """Map L* (H, W), from 0 to 100, to a* and b* (H, W, 2)."""
        share = lightness[..., None] / 100
        return (1 - share) * SHADOWS + share * HIGHLIGHTS


METHOD = SplitTone()
