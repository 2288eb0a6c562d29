"""Reads tables as people save them, with every cell as text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Container
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from retint.errors import InputError, needs_extra

SPREADSHEETS = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_LINES_SEARCHED = 30


def folded(text: object) -> str:
    """Equal for spellings that differ only in case, width, spacing or a final period."""
    plain = unicodedata.normalize("NFKC", str(text)).replace("_", " ")
    return " ".join(plain.casefold().split()).removesuffix(".")


def tables_in(folder: Path) -> list[Path]:
    """Without hidden files, and the locks that spreadsheets leave."""
    visible = (path for path in sorted(folder.iterdir()) if path.name[0] not in ".~")
    return [path for path in visible if path.suffix.lower() in SPREADSHEETS | {".csv", ".tsv"}]


def read_table(path: Path, keys: Container[str]) -> pd.DataFrame:
    """The rows below the header, indexed by line number.

    The header is the first row with a cell in `keys`, or else the first with several cells.
    """
    rows = _sheet(path) if path.suffix.lower() in SPREADSHEETS else _delimited(path, keys)
    lines = {n: [" ".join(cell.split()) for cell in row] for n, row in rows.items()}
    lines = {n: row for n, row in lines.items() if any(row)}
    top = list(lines)[:_LINES_SEARCHED]
    candidates = [n for n in top if sum(map(bool, lines[n])) > 1]
    named = [n for n in candidates if any(folded(cell) in keys for cell in lines[n])]
    if not candidates:
        raise InputError(f"{path} is not a table with a header and two or more columns")
    start = (named or candidates)[0]
    header = lines[start]
    body = {n: row for n, row in lines.items() if n > start and row != header}
    for number, row in body.items():
        if any(row[len(header) :]):
            raise InputError(f"{path}, line {number}: more cells than the header has")
    names = Counter(folded(name) for name in header if name)
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f"{path} has two columns named {twice[0]!r}")
    # A lone cell under the table is a note or a total.
    if sum(map(bool, lines[last := max(lines)])) == 1:
        del body[last]
    if not body:
        raise InputError(f"{path} has no rows below its header")
    padded = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    table = pd.DataFrame(padded, index=list(body), columns=header, dtype=str)
    return table.loc[:, table.columns != ""]


def _delimited(path: Path, keys: Container[str]) -> dict[int, list[str]]:
    readings = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1)
    # In a table of a few short words, the library can rank a code page above valid UTF-8.
    decoded = max(readings, key=lambda reading: reading.encoding == "utf_8", default=None)
    if decoded is None:
        raise InputError(f"{path} is not text; save it as CSV in UTF-8")
    text = re.sub(r"(?i)\Asep=.", "", unicodedata.normalize("NFC", str(decoded)).lstrip("\ufeff"))

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [line.split(delimiter) for line in text.splitlines()[:_LINES_SEARCHED]]
        rows = [row for row in rows if len(row) > 1]
        return sum(folded(cell.strip(' "')) in keys for row in rows for cell in row), len(rows)

    delimiter = max("\t;,|", key=fit)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        return {reader.line_num: row for row in reader}  # noqa: B035
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error


def _sheet(path: Path) -> dict[int, list[str]]:
    with needs_extra("audit"):
        from python_calamine import CalamineError

    try:
        sheet = pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="calamine")
    except CalamineError as error:
        raise InputError(f"{path} is not a readable spreadsheet") from error
    return dict(enumerate(sheet.fillna("").to_numpy().tolist(), 1))
