"""Groups people by the color of their skin in the original, which depends on the exposure too."""

import numpy as np
import pandas as pd

from retint.audit.metrics.ciede2000 import ciede2000
from retint.audit.names import ITA, ITA_CLASSES, LIGHTNESS, MONK, THIRDS
from retint.color.lab import rgb_to_lab

# Ellis Monk and Google, CC BY 4.0.
_MONK_SCALE = "f6ede4 f3e7db f7ead0 eadaba d7bd96 a07e56 825c43 604134 3a312a 292420"
MONK_LAB = rgb_to_lab(np.frombuffer(bytes.fromhex(_MONK_SCALE), np.uint8).reshape(-1, 3))
# Del Bino's class limits, in degrees.
_ITA_LIMITS = (-30, 10, 28, 41, 55)


def tones(skin: pd.DataFrame) -> pd.DataFrame:
    """The third of lightness, Monk tone and ITA class of each row of L*, a* and b*."""
    found = skin.dropna()
    lab = found.to_numpy(np.float32)
    thirds = np.full(len(lab), THIRDS[1], object)
    if len(lab) >= len(THIRDS):
        for name, rows in zip(THIRDS, np.array_split(lab[:, 0].argsort(), 3), strict=True):
            thirds[rows] = name
    nearest = ciede2000(lab[:, None], MONK_LAB).argmin(axis=1)
    angle = np.degrees(np.arctan2(lab[:, 0] - 50, lab[:, 2]))
    classes = np.take(ITA_CLASSES, np.searchsorted(_ITA_LIMITS, angle))
    columns = {LIGHTNESS: thirds, MONK: nearest + 1, ITA: classes}
    return pd.DataFrame(columns, found.index).astype(str).reindex(skin.index)
