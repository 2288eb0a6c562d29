"""Takes files into the studio. A file that cannot be used changes nothing."""

import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event

from retint.batch.plan import SUFFIXES
from retint.errors import RetintError
from retint.media.files import walk
from retint.media.read import StillFile
from retint.media.video_formats import is_video
from retint.project import is_project
from retint.project.archive import copy_hashed, read_project, unpack
from retint.project.fields import text
from retint.project.model import MOST_ITEMS, Attachment, Item, files_of
from retint.project.results import in_its_own_words
from retint.project.steering import reference_lab
from retint.studio.store import Store, Work, name_from
from retint.studio.subjects import Subjects
from retint.studio.web import in_words


class Intake:
    def __init__(self, store: Store, subjects: Subjects) -> None:
        self._store, self._subjects = store, subjects

    def items(self, incoming: Path, file: Attachment, *, shown: bool) -> Sequence[Item]:
        """A project's items, or one for each page. If it is to be `shown` next, it stays open."""
        files = self._store.files
        if is_project(Path(file.name)):
            return self._project(incoming)
        first = Item(file.name, file.file, "clip" if is_video(Path(file.name)) else "photo")
        with self._store.adopting(incoming, file.file), in_its_own_words(first, files):
            self._subjects.get(first, 0.0 if first.mode == "clip" else None, keep=shown)
            pages = 1 if first.mode == "clip" else StillFile(files / file.file).pages
        return [Item(file.name, file.file, first.mode, page) for page in range(pages)]

    def reference(self, incoming: Path, file: Attachment) -> None:
        files = self._store.files
        with self._store.adopting(incoming, file.file), in_its_own_words(Item(**vars(file)), files):
            reference_lab(files / file.file)

    def launch(self, paths: Sequence[Path], closing: Event) -> tuple[str | None, list[str]]:
        """The work for files from the command line, and a line for each that failed.

        The same pictures go on where they were left. A project opens as it was saved.
        """
        items: list[Item] = []
        faults = []
        for path in _expanded(paths):
            if closing.is_set():
                return None, []
            try:
                items += self._from_disk(path, shown=not items)
            except (RetintError, OSError, MemoryError) as error:
                faults.append(f"{_name(path)}: {in_words(error)}")
            if len(items) > MOST_ITEMS:
                return None, [f"an album holds up to {MOST_ITEMS} pictures"]
        if not items:
            return None, faults or ["no pictures were found"]
        anew = secrets.token_hex() if any(map(is_project, paths)) else ""
        name = name_from(anew, [(item.name, item.file) for item in items])
        if not self._store.has(name):
            self._store.save(name, Work(items, revision=1))
        return name, faults

    def _from_disk(self, path: Path, *, shown: bool) -> Sequence[Item]:
        if is_project(path):
            return self._project(path)
        with self._store.incoming() as incoming, path.open("rb") as source:
            file = Attachment(_name(path), copy_hashed(source, incoming))
            return self.items(incoming, file, shown=shown)

    def _project(self, path: Path) -> Sequence[Item]:
        items = read_project(path)
        unpack(path, files_of(items), self._store.files)
        return items


def _expanded(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from walk(path, SUFFIXES) if path.is_dir() else [path]


def _name(path: Path) -> str:
    return text(path.name, "a file's name")
