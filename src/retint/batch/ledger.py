"""Remembers finished jobs, so that a rerun need not read a whole archive again."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from retint.batch.outcome import Outcome, Status, stopped_by
from retint.batch.plan import Job
from retint.errors import AlreadyColorError
from retint.media.files import file_state
from retint.methods.cache import cache_folder

# A file changed more recently than this could change again with no change in its dates.
SETTLED_SECONDS = 3
ROWS_PER_WRITE = 500


def ledger_path() -> Path:
    return cache_folder() / "jobs-1.sqlite"


class Ledger:
    """Only a cache, which holds no names. Without a `path`, or one that works, it knows nothing.

    A row has, for each page, how its outputs' names end, and a seal over the `settings` and the
    state of every file involved. A row with no pages is for a file that Retint wrote. To `redo`
    the jobs, it recalls none.
    """

    def __init__(self, path: Path | None, settings: str, *, redo: bool = False) -> None:
        self._path, self._settings, self._here = path, settings, os.path.abspath("")
        self._started: dict[Job, str] = {}
        self._unwritten: list[tuple[bytes, bytes, str]] = []
        self._reader = None
        if path and not redo and os.path.exists(path):
            with suppress(sqlite3.Error):
                self._reader = sqlite3.connect(path, timeout=1)

    def recall(self, job: Job) -> list[Outcome] | None:
        """The job's outcomes, if it was finished and nothing has changed since."""
        with suppress(OSError):
            status = os.stat(job.source)
            state = file_state(status)
            with suppress(OSError, sqlite3.Error):
                if (outcomes := self._recorded(job, state)) is not None:
                    return outcomes
            if time.time() - status.st_ctime > SETTLED_SECONDS:
                self._started[job] = state
        return None

    def remember(self, job: Job, outcomes: Sequence[Outcome]) -> None:
        """Note a job that `recall` did not know."""
        state = self._started.pop(job, None)
        if state is None or any(outcome.status is Status.FAILED for outcome in outcomes):
            return
        outputs = [path for outcome in outcomes for path in outcome.outputs]
        pages = [[p.name.removeprefix(job.target.stem) for p in o.outputs] for o in outcomes]
        with suppress(OSError):
            if outcomes:
                row = self._key(job.source, job.target), self._seal(state, outputs)
                self._unwritten.append((*row, json.dumps(pages)))
            for result in outputs if outcomes else [job.source]:
                seal = _hash(file_state(os.stat(result)))
                self._unwritten.append((self._key(result), seal, "[]"))
        if len(self._unwritten) >= ROWS_PER_WRITE:
            self._write()

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._write()

    def _recorded(self, job: Job, state: str) -> list[Outcome] | None:
        if not (row := self._row(job.source, job.target)):
            is_result = job.scanned and self._row(job.source) == (_hash(state), "[]")
            return [] if is_result else None
        pages = [_outputs(job, endings) for endings in json.loads(row[1])]
        if row[0] != self._seal(state, (path for outputs in pages for path in outputs)):
            return None
        return [
            Outcome(str(job.source), Status.CURRENT, outputs)
            if outputs
            else stopped_by(AlreadyColorError(), str(job.source), job, n if pages[1:] else None)
            for n, outputs in enumerate(pages, 1)
        ]

    def _key(self, *paths: Path) -> bytes:
        return _hash(*(os.path.join(self._here, path) for path in paths))

    def _seal(self, state: str, outputs: Iterable[Path]) -> bytes:
        return _hash(self._settings, state, *(file_state(os.stat(path)) for path in outputs))

    def _row(self, *paths: Path) -> Any:
        query = "SELECT seal, pages FROM jobs WHERE key = ?"
        return self._reader and self._reader.execute(query, [self._key(*paths)]).fetchone()

    def _write(self) -> None:
        rows, self._unwritten = self._unwritten, []
        if not (rows and self._path):
            return
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1)) as writer, writer:
                writer.execute(
                    "CREATE TABLE IF NOT EXISTS jobs (key PRIMARY KEY, seal, pages) WITHOUT ROWID"
                )
                writer.executemany("REPLACE INTO jobs VALUES (?, ?, ?)", rows)


def _outputs(job: Job, endings: Sequence[str]) -> tuple[Path, ...]:
    target = job.target
    if endings == [target.suffix]:
        return (target,)
    return tuple(target.with_name(target.stem + ending) for ending in endings)


def _hash(*texts: str) -> bytes:
    return hashlib.sha256(os.fsencode("\0".join(texts))).digest()[:16]
