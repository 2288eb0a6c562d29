"""FairFace's copy on the Hugging Face hub: Parquet files that hold the pictures."""

import io
import json
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from PIL import Image

from retint.audit.data.ages import AGE_RANGES
from retint.audit.data.dataset import NOT_DRAWN, STATUS, Dataset
from retint.audit.data.labels import groups_of
from retint.audit.names import FILE
from retint.audit.scores import open_parquet
from retint.color.pixels import Pixels
from retint.errors import InputError
from retint.hub import hub_client
from retint.media.memory import load

NAME, STUDY_PER_GROUP = "fairface", 22
REPOSITORY, REVISION = "HuggingFaceM4/FairFace", "54d573cdb8b5af490ba8da9da2799628f6e5c496"
WIDE_CROPS = "1.25"
CLASSES = {
    "age": AGE_RANGES,
    "gender": ("Male", "Female"),
    "race": (
        "East Asian", "Indian", "Black", "White", "Middle Eastern", "Latino_Hispanic",
        "Southeast Asian",
    ),
}  # fmt: skip


def download() -> Path:
    """Fetch the wide crops into the hub's cache, or find them there."""
    hub = hub_client("audit")
    try:
        return Path(
            hub.snapshot_download(
                REPOSITORY, repo_type="dataset", revision=REVISION, allow_patterns=f"{WIDE_CROPS}/*"
            )
        )
    except Exception as error:  # The hub's, its transport's and the system's errors share no base.
        raise InputError(
            f"{REPOSITORY} could not be downloaded ({type(error).__name__}); "
            "give the folder of a local copy instead"
        ) from error


def shards_in(data: Path) -> list[Path]:
    """The Parquet files of pictures at `data`; of the two crops, the wide one."""
    if data.is_file():
        return [data] if data.suffix == ".parquet" else []
    for folder in (data / WIDE_CROPS, data / "0.25", data / "data", data):
        if found := [p for p in sorted(folder.glob("*.parquet")) if "image" in _schema(p).names]:
            return found
    return []


def from_parquet(shards: Sequence[Path], groups: Sequence[str]) -> Dataset:
    """Pictures are named by their row in the split, such as `val/1.jpg`."""
    places: dict[str, tuple[Path, int, int]] = {}
    counts: Counter[str] = Counter()
    labels = pd.concat(map(_labels, shards), ignore_index=True)
    for shard in shards:
        split = shard.stem.partition("-")[0].replace("validation", "val")
        metadata = pq.read_metadata(shard)
        for group in range(metadata.num_row_groups):
            for row in range(metadata.row_group(group).num_rows):
                counts[split] += 1
                places[f"{split}/{counts[split]}.jpg"] = shard, group, row
    notes: list[str] = []
    labels = groups_of(labels, shards[0], groups, notes)
    lock = Lock()

    @lru_cache(maxsize=2)
    def pictures(shard: Path, group: int) -> Any:
        return pq.ParquetFile(shard).read_row_group(group, ["image"])["image"]

    def pixels(name: str) -> Pixels:
        shard, group, row = places[name]
        with lock:
            stored = pictures(shard, group)[row].as_py()
        try:
            return load(Image.open(io.BytesIO(stored["bytes"]))).pixels
        except (OSError, TypeError) as error:
            raise InputError("the stored picture is damaged") from error

    table = pd.concat([pd.Series(list(places), name=FILE), labels], axis=1)
    return Dataset(table.assign(**{STATUS: NOT_DRAWN}), list(labels.columns), pixels, notes)


def _schema(shard: Path) -> Any:
    with open_parquet(shard) as file:
        return file.schema_arrow


def _labels(shard: Path) -> pd.DataFrame:
    """The hub stores labels as numbers, and usually their names in the file's metadata."""
    schema = _schema(shard)
    if "image" not in schema.names:
        raise InputError(f"{shard} has no image column; `retint analyze` reads tables of scores")
    table = pd.read_parquet(shard, columns=[name for name in schema.names if name != "image"])
    hub = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = hub.get("info", {}).get("features", {})
    for column in table.select_dtypes("integer"):
        if names := features.get(column, {}).get("names") or CLASSES.get(column):
            table[column] = table[column].map(dict(enumerate(names)))
    return table.astype(str)
