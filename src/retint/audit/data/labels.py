"""Turns a label table's columns into groups."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from retint.audit.data.ages import AGE_RANGES, age_range, is_date, range_behind, years_of
from retint.audit.data.tables import folded
from retint.audit.names import ALL, MODEL, RESERVED
from retint.errors import InputError, UsageError

FILE_COLUMNS = (
    "file", "filename", "file name", "filepath", "file path", "path", "image", "image path",
    "image name", "image id", "img", "picture", "photo", "name", "id",
)  # fmt: skip
USUAL_COLUMNS = ("age", "gender", "race")
MOST_LEVELS, MOST_LABELS = 20, 5
_NOT_GROUPS = ("service test", "split")
BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "-", "?")


def groups_of(
    table: pd.DataFrame, source: Path, chosen: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """The `chosen` columns, or else all that look like groups, cleaned and capitalized."""
    columns = {folded(name): name for name in table.columns}
    for name in chosen:
        if folded(name) not in columns:
            raise UsageError(f"{source} has no column {name!r}; it has {', '.join(table.columns)}")
    groups = pd.DataFrame(index=table.index)
    for key in map(folded, chosen) if chosen else (k for k in columns if k not in _NOT_GROUPS):
        values = tidy_labels(table[columns[key]], source, notes)
        count = values.nunique()
        if count > 5 * MOST_LEVELS and (chosen or key in USUAL_COLUMNS):
            raise InputError(f"{source}: {columns[key]!r} has {count} labels, too many for groups")
        repeats = 1 < count <= min(MOST_LEVELS, len(values) / 2)
        if count and (chosen or key in USUAL_COLUMNS or repeats):
            name = key.capitalize()
            groups[f"{name} label" if key in map(folded, (*RESERVED, MODEL)) else name] = values
        else:
            notes.append(f"The column {columns[key]!r} is not used as a group; --group picks it.")
    check_label_count(list(groups))
    return groups


def check_label_count(labels: Sequence[str]) -> None:
    """The cells of crossed labels multiply with each one."""
    if len(labels) > MOST_LABELS:
        raise UsageError(
            f"at most {MOST_LABELS} columns can be groups, not {len(labels)} "
            f"({', '.join(labels)}); remove some, or pick them with `retint audit --group`"
        )


def tidy_labels(values: pd.Series, source: Path | str, notes: list[str]) -> pd.Series:
    """Blanks become missing, and each label takes its commonest spelling."""
    spellings: dict[str, str] = {}
    for text in values.value_counts().index:
        spellings.setdefault(folded(text), text)
    mapping = {text: spellings[folded(text)] for text in values.dropna().unique()}
    mapping = {text: usual for text, usual in mapping.items() if folded(text) not in BLANKS}
    if "age" in folded(values.name).split():
        # A few small numbers are codes for groups, not years.
        coded = len(spellings) <= 10 and all((years_of(text) or 0) <= 10 for text in mapping)
        for text, usual in mapping.items():
            if is_date(usual):
                mapping[text] = _restored(usual, values, source, notes)
            elif not coded and (years := years_of(usual)) is not None:
                mapping[text] = age_range(years)
    tidy = values.map(mapping).astype(str)
    return tidy.replace(ALL, f"{ALL} (label)")


def _restored(text: str, column: pd.Series, source: Path | str, notes: list[str]) -> str:
    restored = range_behind(text)
    others = (value for value in column.dropna().unique() if not is_date(value))
    if restored is None or not all(folded(value) in (*AGE_RANGES, *BLANKS) for value in others):
        raise InputError(
            f"{source}, line {(column == text).idxmax()}: the age {text!r} looks like a range that "
            "a spreadsheet turned into a date; restore the ranges, in a column formatted as text"
        )
    notes.append(
        f"A spreadsheet turned the age {restored} into the date {text!r} in "
        f"{(column == text).sum():,} rows; they are read as {restored}."
    )
    return restored
