"""Finding inputs, and writing outputs so that none is ever seen half written."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".retint-"


def walk(folder: Path, suffixes: Container[str]) -> Iterator[Path]:
    """Yield the visible files below `folder` that have one of the lowercase `suffixes`."""
    for parent, names in walk_folders(folder, suffixes):
        yield from (Path(parent, name) for name in names)


def walk_folders(folder: Path, suffixes: Container[str]) -> Iterator[tuple[str, list[str]]]:
    """The same as each folder's path and its files' names, which is far quicker for many."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        visible = (name for name in names if not name.startswith("."))
        yield parent, sorted(n for n in visible if os.path.splitext(n)[1].lower() in suffixes)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_state(status: os.stat_result) -> str:
    """A program can put back a file's date of modification, but not its date of change."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest_of(*facts: object) -> str:
    """A hash of values whose `repr` says all there is to them."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def partial_prefix(name: str) -> str:
    """How the unfinished copies of the file of that name begin, and copies of those copies too."""
    if name.startswith(PARTIAL):
        return name[: name.rfind("-") + 1]
    return f"{PARTIAL}{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}-"


def partial_path(target: Path) -> Path:
    return target.with_name(partial_prefix(target.name) + secrets.token_hex(6) + target.suffix)


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`, which takes its name only if the block succeeds."""
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(target)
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
