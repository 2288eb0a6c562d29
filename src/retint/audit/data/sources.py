"""Opens a data set in any of the layouts that the audit knows."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from retint.audit.data import fairface
from retint.audit.data.ages import age_range
from retint.audit.data.clips import first_look
from retint.audit.data.dataset import (
    CONFLICTING,
    DUPLICATE,
    MISSING,
    NOT_DRAWN,
    STATUS,
    UNLISTED,
    Dataset,
)
from retint.audit.data.folders import Folder
from retint.audit.data.labels import FILE_COLUMNS, USUAL_COLUMNS, groups_of
from retint.audit.data.tables import folded, read_table, tables_in
from retint.audit.names import FILE
from retint.errors import InputError, UsageError
from retint.media.video_formats import is_video

_UTKFACE = re.compile(r"(?:.*/)?(\d{1,3})_([01])_([0-4])_\d{10,}[^/]*")
_UTK_GENDERS = ("Male", "Female")
_UTK_RACES = ("White", "Black", "Asian", "Indian", "Other")


def open_dataset(
    data: Path,
    labels: Sequence[Path] = (),
    groups: Sequence[str] = (),
    ignored: Sequence[Path] = (),
) -> Dataset:
    """Label tables win over FairFace's Parquet files, and those over UTKFace's names."""
    if not labels and (shards := fairface.shards_in(data)):
        return fairface.from_parquet(shards, groups)
    folder = Folder(data, ignored=ignored)
    if not folder.files:
        raise InputError(f"no pictures were found in {data}")
    notes: list[str] = []
    if not labels and data.is_dir() and (labels := _labels_in(data)):
        notes.append(f"Labels are from {', '.join(path.name for path in labels)}.")
    if labels:
        table = pd.concat([_listed(path, folder, groups, notes) for path in labels])
        table = _with_status(table.reset_index(drop=True), folder)
    else:
        table = _from_names(folder, groups, notes).assign(**{STATUS: NOT_DRAWN})
    factors = [name for name in table.columns if name not in (FILE, STATUS)]
    clips = {name: path for name, path in folder.files.items() if is_video(path)}
    return Dataset(table, factors, lambda name: first_look(folder.files[name]), notes, clips)


def _labels_in(data: Path) -> list[Path]:
    return [
        path
        for path in tables_in(data)
        if path.stem.lower() == "labels" or path.name.startswith("fairface_label_")
    ]


def _listed(path: Path, folder: Folder, groups: Sequence[str], notes: list[str]) -> pd.DataFrame:
    table = read_table(path, FILE_COLUMNS + USUAL_COLUMNS)
    for anywhere in (False, True):
        matches = {
            column: [folder.named(cell, anywhere=anywhere) for cell in table[column]]
            for column in _file_columns(table)
        }
        column = max(matches, key=lambda name: sum(map(bool, matches[name])))
        if any(matches[column]):
            break
        # FairFace's two tables name train/1.jpg and val/1.jpg, which are different people.
        if any("/" in name for name in folder.files) or folder.root.name in ("train", "val"):
            break
    if not any(matches[column]) and not path.name.startswith("fairface_label_"):
        raise InputError(
            f"no row of {path} names a picture in {folder.root.name}, which holds "
            f"{next(iter(folder.files))!r} for one"
        )
    names = []
    for (line, cell), found in zip(table[column].items(), matches[column], strict=True):
        if len(found) > 1:
            raise InputError(f"{path}, line {line}: {cell!r} may be {found[0]} or {found[1]}")
        names.append(found[0] if found else cell)
    labels = groups_of(table.drop(columns=column), path, groups, notes)
    labels.insert(0, FILE, names)
    return labels


def _file_columns(table: pd.DataFrame) -> list[str]:
    known = [name for key in FILE_COLUMNS for name in table.columns if folded(name) == key]
    return known + [c for c in table.columns if c not in known and folded(c) not in USUAL_COLUMNS]


def _with_status(table: pd.DataFrame, folder: Folder) -> pd.DataFrame:
    disputed = table.drop_duplicates()[FILE].loc[lambda names: names.duplicated()]
    reasons = {
        MISSING: ~table[FILE].isin(folder.files.keys()),
        CONFLICTING: table[FILE].isin(disputed),
        DUPLICATE: table[FILE].duplicated(),
    }
    table[STATUS] = np.select(list(reasons.values()), list(reasons), NOT_DRAWN)
    unlisted = sorted(folder.files.keys() - set(table[FILE]))
    return pd.concat(
        [table, pd.DataFrame({FILE: unlisted, STATUS: UNLISTED}, dtype=str)], ignore_index=True
    )


def _from_names(folder: Folder, groups: Sequence[str], notes: list[str]) -> pd.DataFrame:
    files = pd.DataFrame({FILE: list(folder.files)})
    found = {row: m for row, name in enumerate(folder.files) if (m := _UTKFACE.fullmatch(name))}
    if 2 * len(found) <= len(files):
        if groups:
            raise UsageError("--group picks columns of a label table; give one with --labels")
        return files
    notes.append("Labels are from UTKFace's file names.")
    labels = pd.DataFrame(
        [
            (age_range(int(m[1])), _UTK_GENDERS[int(m[2])], _UTK_RACES[int(m[3])])
            for m in found.values()
        ],
        index=list(found),
        columns=USUAL_COLUMNS,
    )
    return files.join(groups_of(labels, folder.root, groups, notes))
