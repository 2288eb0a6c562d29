"""Reads scores from other sources: wide tables, and long ones with Metric and Score columns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from retint.audit.data.labels import (
    BLANKS,
    USUAL_COLUMNS,
    check_label_count,
    groups_of,
    tidy_labels,
)
from retint.audit.data.tables import folded, read_table, tables_in
from retint.audit.metrics.catalog import KNOWN, Metric
from retint.audit.names import (
    FILE,
    GRAY_BASELINE,
    MODEL,
    RESULT_SKIN,
    TAN_BASELINE,
    TONES,
    TRUE_SKIN,
)
from retint.audit.scores import SCORES_FILE, Scores, read_parquet
from retint.errors import InputError

_METRIC, _SCORE, _LOWER = "Metric", "Score", "Lower Better"
_SUBJECT = ("Dataset", "Number", FILE, "Subject", "Image", "Picture", "Face", "Id")
_SPELLINGS = {
    folded(name): name for name in (*_SUBJECT, MODEL, _METRIC, _SCORE, _LOWER, *TONES, *KNOWN)
} | {"method": MODEL}
_NO_NUMBER = (*BLANKS, "none", "inf", "-inf")
_TRUTHS = dict.fromkeys(("true", "1", "yes"), "lower") | dict.fromkeys(
    ("false", "0", "no"), "higher"
)


def read_scores(sources: Sequence[Path | pd.DataFrame]) -> Scores:
    """Join any number of tables; a folder stands for its scores.parquet, or all its tables."""
    parts = []
    for source in (found for given in sources for found in _expanded(given)):
        where = "the table" if isinstance(source, pd.DataFrame) else str(source)
        table = _read(source)
        if isinstance(table, Scores):
            if len(sources) > 1:
                raise InputError(f"{where} is an audit's own table, which must be analyzed alone")
            return table
        parts.append(_scores_of(table, where))
    return _joined(parts)


def _expanded(source: Path | pd.DataFrame) -> list[Path | pd.DataFrame]:
    if isinstance(source, pd.DataFrame) or not source.is_dir():
        return [source]
    if (source / SCORES_FILE).exists():
        return [source / SCORES_FILE]
    if found := tables_in(source):
        return [*found]
    raise InputError(f"{source} holds no {SCORES_FILE} and no CSV files")


def _read(source: Path | pd.DataFrame) -> Scores | pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.reset_index(drop=True)
    if source.suffix.lower() == ".parquet":
        return read_parquet(source)
    return read_table(source, ("model", "method"))


def _scores_of(table: pd.DataFrame, where: str) -> Scores:
    table = table.rename(columns=lambda name: _SPELLINGS.get(folded(name), str(name)))
    subject = [name for name in _SUBJECT if name in table]
    if MODEL not in table or not subject or table.columns.has_duplicates:
        raise InputError(f"{where} needs one Model column, and File or else Dataset and Number")
    is_long = _METRIC in table and _SCORE in table
    keys = table[[*subject, MODEL] + [_METRIC] * is_long].astype(str).fillna("")
    if (blank := (keys == "").any(axis=1)).any():
        raise InputError(f"{where}, line {blank.idxmax()}: one of {', '.join(keys)} is empty")
    others = table.drop(columns=[*keys, _LOWER, *TONES], errors="ignore")
    scored = [_SCORE] if is_long else [name for name in others if _is_score(others[name])]
    if not scored:
        raise InputError(f"{where} has no column of scores")
    notes: list[str] = []
    for name in {MODEL, "Dataset"}.intersection(keys):
        keys[name] = tidy_labels(keys[name], where, notes).fillna(keys[name])
    keys[subject] = keys[subject].replace(r"^(\d+)\.0+$", r"\1", regex=True)
    labels = groups_of(others.drop(columns=scored).astype(str), Path(where), (), notes)
    rows = pd.concat([labels, table.filter(TONES).astype(str).replace("", np.nan)], axis=1)
    rows[FILE] = (
        keys[subject[0]].str.cat(keys[subject[1:]], sep="/") if subject[1:] else keys[subject[0]]
    )
    rows[MODEL] = keys[MODEL]
    if is_long:
        if taken := {*rows, *TONES}.intersection(keys[_METRIC]):
            raise InputError(f"{where}: a metric cannot be named {min(taken)!r}, as a column is")
        values = _numbers(table[_SCORE], where)
        blocks = [rows.loc[v.index].assign(**{str(m): v}) for m, v in values.groupby(keys[_METRIC])]
        metrics = [_metric(str(m), part, where) for m, part in table.groupby(keys[_METRIC])]
        return Scores(pd.concat(blocks), list(labels), metrics, about={"notes": notes})
    rows = rows.assign(**{name: _numbers(table[name], where) for name in scored})
    metrics = [
        _metric(name, table, where) for name in scored if name not in TRUE_SKIN + RESULT_SKIN
    ]
    return Scores(rows, list(labels), metrics, about={"notes": notes})


def _is_score(column: pd.Series) -> bool:
    if folded(column.name) in USUAL_COLUMNS or pd.api.types.is_bool_dtype(column):
        return False
    if column.name in KNOWN or pd.api.types.is_numeric_dtype(column):
        return True
    written = column[~column.astype(str).str.casefold().isin(_NO_NUMBER)].astype(str)
    return bool(written.str.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?").mean() > 0.5)


def _numbers(column: pd.Series, where: str) -> pd.Series:
    """Floats, with a decimal comma where that is the only reading. Infinities count as missing."""
    if not pd.api.types.is_numeric_dtype(column):
        text = column.astype(str).fillna("").str.replace("−", "-")
        commas = text[text.str.contains(",")]
        unsure = commas.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all()
        if not (unsure or text.str.contains(".", regex=False).any()):
            text = text.str.replace(",", ".")
        column = pd.to_numeric(text, errors="coerce")
        if (wrong := column.isna() & ~text.str.casefold().isin(_NO_NUMBER)).any():
            raise InputError(
                f"{where}, line {wrong.idxmax()}: {text[wrong].iloc[0]!r} in {text.name} is not a "
                "plain number; write it with a decimal point and no separators"
            )
    return column.astype(float).replace([np.inf, -np.inf], np.nan)


def _metric(name: str, rows: pd.DataFrame, where: str) -> Metric:
    metric = KNOWN.get(name, Metric(name, sees_color=None, sees_original=None))
    stated = {_TRUTHS.get(folded(value)) for value in rows.get(_LOWER, ())} - {None}
    if len(stated) > 1:
        raise InputError(f"{where}: {_LOWER} is both true and false for {name}")
    return replace(metric, better="lower" if "lower" in stated else "higher") if stated else metric


def _joined(parts: Sequence[Scores]) -> Scores:
    """One row for each picture and model. Repeated rows must agree."""
    rows = pd.concat([part.table for part in parts], ignore_index=True)
    labels = list(dict.fromkeys(name for part in parts for name in part.labels))
    check_label_count(labels)
    for names, keys in ((labels, [FILE]), (list(rows.columns.drop([FILE, MODEL])), [FILE, MODEL])):
        grouped = rows.groupby(keys)
        for name in names:
            if (
                clash := rows[name].notna() & (rows[name] != grouped[name].transform("first"))
            ).any():
                row = rows[clash].iloc[0]
                raise InputError(
                    f"{', '.join(row[keys])} has two different values of {name}, "
                    f"one of them {row[name]}"
                )
    table = rows.groupby([FILE, MODEL], sort=False).first().reset_index()
    table[labels] = table.groupby(FILE)[labels].transform("first")
    metrics = {metric.name: metric for part in parts for metric in part.metrics}
    notes = list(dict.fromkeys(note for part in parts for note in part.about["notes"]))
    baselines = [name for name in (GRAY_BASELINE, TAN_BASELINE) if (table[MODEL] == name).any()]
    return Scores(table, labels, list(metrics.values()), baselines, about={"notes": notes})
