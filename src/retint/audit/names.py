"""Column names that the parts of the audit share, and the order of labels."""

import re
from collections.abc import Iterable

FILE, MODEL, ALL, UNLABELED = "File", "Model", "All", "(no label)"
GRAY_BASELINE, TAN_BASELINE = "Gray baseline", "Tan baseline"
LIGHTNESS, MONK, ITA = TONES = ("Lightness", "Monk", "ITA")
THIRDS = ("dark", "middle", "light")
ITA_CLASSES = ("dark", "brown", "tan", "intermediate", "light", "very light")
TRUE_SKIN = ("True skin L*", "True skin a*", "True skin b*")
RESULT_SKIN = ("Result skin L*", "Result skin a*", "Result skin b*")
# No label column may take these, which the output tables use.
RESERVED = (
    FILE,
    ALL,
    *TONES,
    "Colorfulness",
    "Status",
    "Metric",
    "Count",
    "Mean",
    "Median",
    "Low",
    "High",
)


def in_order(factor: str, levels: Iterable[str]) -> list[str]:
    """Tones from dark to light; other labels alphabetically, with numbers by their value."""
    scale = {LIGHTNESS: THIRDS, ITA: ITA_CLASSES}.get(factor, ())
    found = set(levels)
    if found <= set(scale):
        return [level for level in scale if level in found]

    def natural(level: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda number: number[0].zfill(12), level.casefold()), level

    return sorted(found, key=natural)
