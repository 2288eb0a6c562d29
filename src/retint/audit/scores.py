"""A table of scores with what is known about it, and Retint's file format for one."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from retint.audit.metrics.catalog import Metric
from retint.audit.names import FILE, MODEL, TONES, in_order
from retint.errors import InputError
from retint.media.files import atomic

FORMAT = 1
_KEY = b"retint"
SCORES_FILE, THUMBNAILS_FILE = "scores.parquet", "thumbnails.parquet"
EXAMPLE_SIDE = 176
ORIGINAL, SKIN_FOUND, GRAY_INPUT = "Original", "Skin measured", "Gray input"


@dataclass
class Scores:
    """`table` has a row for each File and Model, with a column for each label and metric.

    `about` holds what an audit knew of its run: settings, notes, and counts by group.
    `thumbnails` are JPEGs by File and Model. They are saved apart, so that scores can be shared
    without anyone's face.
    """

    table: pd.DataFrame
    labels: list[str]
    metrics: list[Metric]
    baselines: list[str] = field(default_factory=list)
    years: dict[str, int] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)
    thumbnails: dict[tuple[str, str], bytes] = field(default_factory=dict)

    @cached_property
    def tested(self) -> pd.DataFrame:
        """The rows of the methods, without the baselines."""
        return self.table[~self.table[MODEL].isin(self.baselines)]

    @property
    def methods(self) -> list[str]:
        return in_order(MODEL, self.tested[MODEL].unique())

    @property
    def tones(self) -> list[str]:
        """The groupings by measured skin color."""
        return [name for name in TONES if name in self.table and self.table[name].notna().any()]

    @property
    def metric_names(self) -> list[str]:
        return [metric.name for metric in self.metrics]

    def year(self, method: str) -> int | None:
        """As the method states it, or as its name does."""
        named = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", method)
        return self.years.get(method) or (int(named[0]) if named else None)

    def save(self, folder: Path) -> None:
        facts = {
            "format": FORMAT,
            "labels": self.labels,
            "metrics": [asdict(metric) for metric in self.metrics],
            "baselines": self.baselines,
            "years": self.years,
            "about": self.about,
        }
        table = pa.Table.from_pandas(self.table, preserve_index=False)
        with atomic(folder / SCORES_FILE) as partial:
            pq.write_table(table.replace_schema_metadata({_KEY: json.dumps(facts)}), partial)
        rows = [(*key, jpeg) for key, jpeg in self.thumbnails.items()]
        with atomic(folder / THUMBNAILS_FILE) as partial:
            pd.DataFrame(rows, columns=[FILE, MODEL, "JPEG"]).to_parquet(partial)


@contextmanager
def open_parquet(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            yield pq.ParquetFile(file)
    except pa.ArrowException as error:
        raise InputError(f"{path} is damaged or not a Parquet file") from error


def _table(path: Path) -> Any:
    with open_parquet(path) as file:
        return file.read()


def read_parquet(path: Path) -> Scores | pd.DataFrame:
    """Retint's own scores, or anyone else's plain table."""
    stored = _table(path)
    if _KEY not in (stored.schema.metadata or {}):
        return stored.to_pandas()
    try:
        facts = json.loads(stored.schema.metadata[_KEY])
        if facts.pop("format") > FORMAT:
            raise InputError(f"{path} was made by a later release of Retint; upgrade to use it")
        facts["metrics"] = [Metric(**metric) for metric in facts["metrics"]]
        scores = Scores(stored.to_pandas(), **facts)
        missing = {FILE, MODEL, *scores.labels, *scores.metric_names} - {*scores.table}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged") from error
    if missing:
        raise InputError(f"{path} has lost its column {missing.pop()!r}")
    if path.name == SCORES_FILE and (beside := path.with_name(THUMBNAILS_FILE)).exists():
        rows = _table(beside).to_pandas().to_numpy()
        scores.thumbnails = {(name, method): jpeg for name, method, jpeg in rows}
    return scores
