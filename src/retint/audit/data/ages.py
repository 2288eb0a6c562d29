"""Ages as groups: years become ranges, and ranges that a spreadsheet made dates are restored."""

import re
from bisect import bisect_right

AGE_RANGES = ("0-2", "3-9", "10-19", "20-29", "30-39", "40-49", "50-59", "60-69", "more than 70")
_FIRST_YEARS = (3, 10, 20, 30, 40, 50, 60, 70)
_OLDEST = 130
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)}|mär|mrz|mai|mei|okt|ott|dez|dic|ene|abr|ago|fév|avr|out)\w*\.?"
_DATE = re.compile(
    rf"\d+[-./]\d+[-./]\d+.*|\d+/\d+|\d+[-./ ]+{_MONTH}.*|{_MONTH}[-./ ]+\d+.*|\d+[月년].*",
    re.IGNORECASE,
)
_YEARS = re.compile(r"\d+([.,]\d+)?")


def age_range(years: float) -> str:
    return AGE_RANGES[bisect_right(_FIRST_YEARS, years)]


def years_of(text: str) -> float | None:
    return float(text.replace(",", ".")) if _YEARS.fullmatch(text) else None


def is_date(text: str) -> bool:
    """Whether a cell of an age column is a date, or a date's serial number."""
    return bool(_DATE.fullmatch(text)) or (years_of(text) or 0) > _OLDEST


def range_behind(date: str) -> str | None:
    """FairFace's range that was read as this date: `9-Mar` was `3-9`, and `Oct-19` `10-19`."""
    parts = re.findall(r"\d+|[^\W\d]+", re.sub(r"[ T]\d+:.*", "", date).casefold())
    numbers = [
        int(part) if part.isdecimal() else _MONTHS.index(part[:3]) + 1
        for part in parts
        if part.isdecimal() or part[:3] in _MONTHS
    ]
    found = [f"{a}-{b}" for a, b in ((3, 9), (10, 19)) if {a, b} <= {n % 2000 for n in numbers}]
    return found[0] if len(found) == 1 else None
