"""Ties guidance to a time in a film."""

import os
import re
from typing import Any, NamedTuple

from retint.media.video_time import TIME_PATTERN


class At[Guide](NamedTuple):
    """A hint, a layer of strokes or a hand-colored frame, at seconds or a time like `"1:30"`."""

    time: float | str | None
    guide: Guide


def split_time(guide: Any) -> At[Any]:
    """Read `"GUIDE@TIME"`. A file that exists keeps its whole name, such as `scan@2`."""
    if isinstance(guide, At):
        return guide
    is_text = isinstance(guide, str | os.PathLike) and not os.path.exists(guide)
    timed = is_text and re.fullmatch(rf"(.+)@\s*({TIME_PATTERN})", os.fspath(guide))
    return At(timed[2], timed[1]) if timed else At(None, guide)
