"""Finding inputs, and writing outputs so that none is ever seen half written."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path


def walk(folder: Path, suffixes: Container[str]) -> Iterator[Path]:
    """Yield the visible files below `folder` that have one of the lowercase `suffixes`."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and os.path.splitext(name)[1].lower() in suffixes:
                yield Path(parent, name)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`, which takes its name only if the block succeeds."""
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".retint-{secrets.token_hex(8)}{target.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def insert(path: Path, place: int, content: bytes) -> None:
    """Rewrite a file with `content` after its first `place` bytes."""
    with atomic(path) as partial, path.open("rb") as source, partial.open("wb") as target:
        target.write(source.read(place) + content)
        shutil.copyfileobj(source, target)
