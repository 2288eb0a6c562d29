"""Remembers facts about unchanged files, so that a rerun need not read a whole archive again."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from retint import __version__
from retint.media.state import file_state
from retint.methods.cache import cache_folder

# A file changed more recently than this could change again with no change in its dates.
SETTLED_SECONDS = 3
ROWS_PER_WRITE = 500


def ledger_path() -> Path:
    return cache_folder() / "files-1.sqlite"


class Ledger:
    """Only a cache, which holds no names. Without a `path`, or one that works, it knows nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._unwritten: list[tuple[bytes, str, str]] = []
        self._lock = Lock()
        self._reader = None
        if path and os.path.exists(path):
            with suppress(sqlite3.Error):
                self._reader = sqlite3.connect(path, timeout=1, check_same_thread=False)

    @contextmanager
    def facts(self, file: Path) -> Iterator[dict[str, Any]]:
        """Yield what is known of `file` as it is now. What the block adds is remembered."""
        status = file.stat()
        key = hashlib.sha256(os.fsencode(os.path.abspath(file))).digest()[:16]
        state = f"{__version__} {file_state(status)}"
        known, settled = "{}", time.time() - status.st_ctime > SETTLED_SECONDS
        if self._reader:
            with self._lock, suppress(sqlite3.Error):
                query = "SELECT facts FROM files WHERE key = ? AND state = ?"
                [known] = self._reader.execute(query, (key, state)).fetchone() or [known]
        yield (facts := json.loads(known))
        if settled and json.dumps(facts) != known:
            with self._lock:
                self._unwritten.append((key, state, json.dumps(facts)))
                if len(self._unwritten) >= ROWS_PER_WRITE:
                    self._write()

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._write()

    def _write(self) -> None:
        rows, self._unwritten = self._unwritten, []
        if not (rows and self._path):
            return
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1)) as writer, writer:
                writer.execute("CREATE TABLE IF NOT EXISTS files (key PRIMARY KEY, state, facts)")
                writer.executemany("REPLACE INTO files VALUES (?, ?, ?)", rows)
