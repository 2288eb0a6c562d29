"""Keeps every score as it comes, under a hash of all that shaped it."""

import secrets
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from retint import __version__
from retint.media.files import PARTIAL, atomic, digest_of

# Raise it whenever a metric, the gray picture or the mask changes.
SCORING_VERSION = 1
SAVE_SECONDS = 5.0
_COLUMNS = ("key", "File", "Model", "Metric", "Score")


class Entry(NamedTuple):
    key: str
    picture: str
    colorizer: str
    metric: str
    score: float


def key_of(*ingredients: object) -> str:
    return digest_of(SCORING_VERSION, __version__, *map(str, ingredients))[:32]


class Journal:
    """A folder of Parquet files. One that is damaged only costs its scores' recomputation.

    It answers with what earlier runs saved.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._scores: dict[str, dict[str, float]] = defaultdict(dict)
        self._unsaved: list[Entry] = []
        self._saved_at = time.monotonic()
        for part in folder.glob("part-*.parquet"):
            with suppress(pa.ArrowException, OSError, KeyError):
                rows = pq.ParquetFile(part).read().to_pydict()
                for key, metric, score in zip(
                    rows["key"], rows["Metric"], rows["Score"], strict=True
                ):
                    self._scores[key][metric] = score

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's workers read the files themselves."""
        return Journal, (self.folder,)

    def get(self, key: str) -> dict[str, float]:
        return self._scores.get(key, {})

    def add(self, entries: Iterable[Entry]) -> None:
        self._unsaved += entries
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        rows, self._unsaved, self._saved_at = self._unsaved, [], time.monotonic()
        if rows:
            with atomic(self.folder / f"part-{secrets.token_hex(8)}.parquet") as partial:
                pq.write_table(
                    pa.table(list(map(list, zip(*rows, strict=True))), _COLUMNS), partial
                )

    def clear_leftovers(self) -> None:
        """Remove the unfinished parts and the clips' scratch folders of a killed run."""
        for path in self.folder.glob(f"{PARTIAL}*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
