"""The studio's own folder: a copy of each open picture, and the work on it, saved as it changes.

Every name in it is a hash or a random number, so no request names a path.
"""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

from platformdirs import user_data_path

from retint.errors import InputError
from retint.media.files import atomic, digest_of
from retint.project.model import Attachment, Item, files_of, from_json, to_json

# Copies that no work uses are kept this long, because an open tab may yet undo their removal.
SPARE_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Work:
    """`writer` is the tab that saved it last, and `revision` grows with each change."""

    items: Sequence[Item]
    writer: str = ""
    revision: int = 0


class Store:
    def __init__(self, home: Path | None = None) -> None:
        usual = os.environ.get("RETINT_STUDIO") or user_data_path("retint") / "studio"
        home = Path(home or usual).expanduser().absolute()
        self.files, self.scratch, self._works = home / "files", home / "scratch", home / "works"
        for folder in (self.files, self.scratch, self._works):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        self._saving = Lock()

    @contextmanager
    def incoming(self) -> Iterator[Path]:
        """A place for a file that has not been checked yet."""
        path = self.scratch / secrets.token_hex(16)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    @contextmanager
    def adopting(self, incoming: Path, digest: str) -> Iterator[None]:
        """The file joins the store, and stays if the block, which checks it, succeeds."""
        is_new = not (self.files / digest).exists()
        if is_new:
            with atomic(self.files / digest) as partial:
                incoming.replace(partial)
        (self.files / digest).touch()
        try:
            yield
        except BaseException:
            if is_new:
                (self.files / digest).unlink(missing_ok=True)
            raise

    def check_present(self, items: Sequence[Item]) -> None:
        for each in files_of(items):
            if not (self.files / each.file).exists():
                raise InputError(f"the studio no longer has {each.name}; open it again")

    def has(self, name: str) -> bool:
        return self._path(name).exists()

    def load(self, name: str) -> Work:
        try:
            document = json.loads(self._path(name).read_bytes())
            return Work(from_json(document), document["writer"], document["revision"])
        except FileNotFoundError as error:
            raise InputError("that work is no longer in the studio") from error
        except (ValueError, KeyError) as error:
            raise InputError("that work's file is damaged") from error

    def save(self, name: str, work: Work, base: int = 0) -> str:
        """Return the name that it was saved under.

        If another tab has changed the work since revision `base`, that is a copy's new name.
        """
        with self._saving:
            while self.has(name):
                saved = self.load(name)
                if saved.writer == work.writer and saved.revision >= work.revision:
                    return name
                if saved.writer == work.writer or saved.revision == base:
                    break
                name = name_from(name, work.writer)
            document = {**to_json(work.items), "writer": work.writer, "revision": work.revision}
            with atomic(self._path(name)) as partial:
                partial.write_text(json.dumps(document))
        return name

    def recent(self, count: int) -> Iterator[tuple[str, float, Work]]:
        """Each work's name and time of change, the latest first."""
        dated = ((path.stat().st_mtime, path.stem) for path in self._works.glob("[!.]*.json"))
        for changed, name in sorted(dated, reverse=True)[:count]:
            with suppress(InputError):
                yield name, changed, self.load(name)

    def remove(self, name: str) -> None:
        """Delete a work, and the copies that only it used."""
        with self._saving:
            own: list[Attachment] = list(files_of(self.load(name).items))
            self._path(name).unlink()
            for digest in {each.file for each in own} - self._used():
                (self.files / digest).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete what has long been unused, and what a killed server left behind."""
        found = (*self.files.iterdir(), *self.scratch.iterdir())
        old = [path for path in found if path.stat().st_mtime < time.time() - SPARE_SECONDS]
        used = self._used() if old else set()
        for path in (path for path in old if path.name not in used):
            (shutil.rmtree if path.is_dir() else os.remove)(path)

    def _used(self) -> set[str]:
        # Read as text, so that a work from a later release keeps its pictures too.
        texts = (path.read_text(errors="replace") for path in self._works.glob("[!.]*.json"))
        return {digest for text in texts for digest in re.findall(r'"([0-9a-f]{64})"', text)}

    def _path(self, name: str) -> Path:
        if not re.fullmatch("[0-9a-f]{32}", name):
            raise InputError("that work is no longer in the studio")
        return self._works / f"{name}.json"


def name_from(*parts: Any) -> str:
    return digest_of(*parts)[:32]
