"""Times in a film, as people type and read them, and timestamps that only go forward."""

import math
import re
from fractions import Fraction
from typing import TYPE_CHECKING

from retint.errors import UsageError

if TYPE_CHECKING:
    from av import AVRational

# Matroska and people round times to the millisecond.
TOLERANCE = 0.001
TIME_PATTERN = r"(?:\d+:){0,2}(?:\d+(?:[.,]\d*)?|\.\d+)s?"


def fraction(ratio: AVRational, unknown: int = 1) -> Fraction:
    """One of FFmpeg's ratios, which are zero where a file does not say."""
    return Fraction(ratio.num, ratio.den) if ratio else Fraction(unknown)


def parse_time(time: str | float) -> float:
    """Seconds from a number, or from text such as `90`, `1:30` or `0:01:30.5`."""
    seconds = math.nan
    if not isinstance(time, str):
        seconds = float(time)
    elif re.fullmatch(TIME_PATTERN, time.strip()):
        parts = time.strip().rstrip("s").replace(",", ".").split(":")
        seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
    if not 0 <= seconds < math.inf:
        raise UsageError(f"a time is seconds or H:MM:SS, like 90 or 1:30.5, not {time!r}")
    return seconds


def format_time(seconds: float) -> str:
    """Text that `parse_time` reads."""
    minutes, milliseconds = divmod(round(max(seconds, 0) * 1000), 60_000)
    whole = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{whole}:{milliseconds / 1000:06.3f}"


class Clock:
    """Mends a stream's timestamps where they are missing, repeat or start over, as tapes' do."""

    def __init__(self, time_base: Fraction) -> None:
        self._restart = 0.5 / time_base
        self._last: int | None = None
        self._step = self._offset = 0

    def mend(self, stamp: int | None, duration: int) -> int:
        expected = 0 if self._last is None else self._last + self._step
        mended = expected if stamp is None else stamp + self._offset
        if self._last is not None and mended <= self._last:
            if self._last - mended > self._restart:
                self._offset += expected - mended
                mended = expected
            else:
                mended = self._last + max(1, self._step // 2)
        self._last, self._step = mended, max(1, duration)
        return mended
