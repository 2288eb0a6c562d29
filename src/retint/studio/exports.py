"""Makes files to download, in the background, with progress and a way to stop."""

import secrets
import shutil
import zipfile
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Lock, Thread

from retint.errors import InputError, RetintError
from retint.media.formats import WRITTEN
from retint.media.layered import FORMATS as LAYERED
from retint.media.video_formats import CODECS, CONTAINERS
from retint.parallel import Progress, silent
from retint.project import SUFFIX
from retint.project.archive import write_project
from retint.project.fields import number, one_of, record
from retint.project.model import Item, read_items
from retint.project.names import result_names, safe_stem, usual_suffix
from retint.project.results import (
    Rendering,
    in_its_own_words,
    result_of,
)
from retint.studio.store import Store
from retint.studio.web import in_words

KEPT_EXPORTS = 8
SUFFIXES_FOR = {"photo": {*WRITTEN}, "drawing": {*WRITTEN, *LAYERED}, "clip": {*CONTAINERS}}


@dataclass(frozen=True)
class Order:
    """`suffix` applies to the items that it suits; the others keep their usual format."""

    items: tuple[Item, ...]
    suffix: str | None = None
    codec: str | None = None
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        if not self.items:
            raise InputError("there is nothing to export")


read_order = record(
    Order,
    "items",
    items=read_items,
    suffix=one_of([SUFFIX, *WRITTEN, *LAYERED, *CONTAINERS]),
    codec=one_of(CODECS),
    start=number(0, 1e7),
    end=number(0, 1e7),
)


@dataclass
class Status:
    """`state` is running, done, failed or canceled. `name` is what the download is called."""

    state: str = "running"
    stage: str = "Starting"
    share: float | None = None
    name: str = ""
    error: str = ""
    notes: list[str] = field(default_factory=list)


class Export:
    def __init__(self, order: Order, files: Path, folder: Path) -> None:
        self.order, self.folder, self.status = order, folder, Status()
        self.file = folder / "result"
        self.stop, self._files = Event(), files
        self.thread = Thread(target=copy_context().run, args=[self._run])

    def _run(self) -> None:
        status, outcome = self.status, "failed"
        try:
            self.folder.mkdir(exist_ok=True)
            self._make()
            outcome = "done"
        except (RetintError, OSError, MemoryError) as error:
            status.error = in_words(error)
        finally:
            status.state = "canceled" if self.stop.is_set() else outcome

    def _make(self) -> None:
        items = self.order.items
        stem = safe_stem(items[0].name) if len(items) == 1 else "album"
        if self.order.suffix == SUFFIX:
            self.status.name, self.status.stage = stem + SUFFIX, "Saving the project"
            write_project(self.file, items, self._files)
        elif len(items) == 1:
            [self.status.name] = result_names(items, [self._suffix(items[0])])
            self.status.stage = "Coloring at full size"
            self.file = self._write(items[0], self._show)
        else:
            self.status.name = "album-color.zip"
            self._album(items)

    def _album(self, items: Sequence[Item]) -> None:
        """One picture at a time. Those that fail are named, and the rest go on."""
        names = result_names(items, [self._suffix(item) for item in items])
        with zipfile.ZipFile(self.file, "w") as archive:
            for done, (item, name) in enumerate(zip(items, names, strict=True)):
                if self.stop.is_set():
                    return
                self._show(f"Picture {done + 1} of {len(items)}", done, len(items))
                try:
                    path = self._write(item, silent)
                except InputError as error:
                    self.status.notes.append(f"{item.name} was left out: {in_words(error)}")
                else:
                    archive.write(path, name)
                    path.unlink()
            if not archive.namelist():
                raise InputError("none of the pictures could be colored")

    def _write(self, item: Item, progress: Progress) -> Path:
        order, path = self.order, self.folder / f"result{self._suffix(item)}"
        rendering = Rendering(progress, self.stop.is_set, order.codec, order.start, order.end)
        with in_its_own_words(item, self._files):
            self.status.notes += result_of(item, self._files, rendering).write(path) or ()
        return path

    def _suffix(self, item: Item) -> str:
        if self.order.suffix in SUFFIXES_FOR[item.mode]:
            return str(self.order.suffix)
        return usual_suffix(item, self._files, self.order.codec)

    def _show(self, stage: str, done: float, total: float) -> None:
        self.status.stage, self.status.share = stage, done / total if total else None


class Exports:
    """The running ones, and the last few that ended."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, Lock()
        self._all: dict[str, Export] = {}

    def start(self, order: Order) -> str:
        name = secrets.token_hex(16)
        folder = self._store.scratch / name
        with self._lock:
            ended = [key for key, each in self._all.items() if not each.thread.is_alive()]
            for key in ended[:-KEPT_EXPORTS]:
                shutil.rmtree(self._all.pop(key).folder, ignore_errors=True)
            # A clip that was stopped goes on from its finished parts.
            for key in ended[-KEPT_EXPORTS:]:
                if self._all[key].order == order and self._all[key].status.state == "canceled":
                    folder = self._all.pop(key).folder
                    break
            self._all[name] = Export(order, self._store.files, folder)
            self._all[name].thread.start()
        return name

    def get(self, name: str) -> Export:
        if not (export := self._all.get(name)):
            raise InputError("that export is gone; start it again")
        return export

    def close(self) -> None:
        for export in self._all.values():
            export.stop.set()
        for export in self._all.values():
            export.thread.join()
            shutil.rmtree(export.folder, ignore_errors=True)
