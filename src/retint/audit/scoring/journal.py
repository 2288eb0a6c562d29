"""Keeps every score as it comes, under a hash of all that shaped it."""

import hashlib
import secrets
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from threading import Lock

import pyarrow as pa
import pyarrow.parquet as pq

from retint import __version__
from retint.media.files import atomic

# Raise it whenever a metric, the gray picture or the mask changes.
SCORING_VERSION = 1
SAVE_SECONDS = 5.0
_COLUMNS = ("key", "File", "Model", "Metric", "Score")


def key_of(*ingredients: object) -> str:
    text = repr((SCORING_VERSION, __version__, *map(str, ingredients)))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Journal:
    """A folder of Parquet files. One that is damaged only costs its scores' recomputation."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, Lock()
        self._scores: dict[str, dict[str, float]] = defaultdict(dict)
        self._unsaved: list[tuple[str, str, str, str, float]] = []
        self._saved_at = time.monotonic()
        for part in folder.glob("part-*.parquet"):
            with suppress(pa.ArrowException, OSError, KeyError):
                rows = pq.ParquetFile(part).read().to_pydict()
                for key, metric, score in zip(
                    rows["key"], rows["Metric"], rows["Score"], strict=True
                ):
                    self._scores[key][metric] = score

    def get(self, key: str) -> dict[str, float]:
        return self._scores.get(key, {})

    def put(self, key: str, picture: str, colorizer: str, scores: dict[str, float]) -> None:
        with self._lock:
            for metric, score in scores.items():
                self._scores[key][metric] = score
                self._unsaved.append((key, picture, colorizer, metric, score))

    def save(self, *, if_due: bool = False) -> None:
        if if_due and time.monotonic() - self._saved_at < SAVE_SECONDS:
            return
        with self._lock:
            rows, self._unsaved, self._saved_at = self._unsaved, [], time.monotonic()
        if rows:
            with atomic(self._folder / f"part-{secrets.token_hex(8)}.parquet") as partial:
                pq.write_table(
                    pa.table(list(map(list, zip(*rows, strict=True))), _COLUMNS), partial
                )
