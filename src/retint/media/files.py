"""Finding inputs, and writing outputs so that none is ever seen half written."""

import errno
import hashlib
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

PARTIAL = ".retint-"
_REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS)


@dataclass
class Missed:
    """What a walk passed by: the folders that it could not read, and files by their suffix."""

    folders: list[OSError] = field(default_factory=list)
    types: Counter[str] = field(default_factory=Counter)


def walk(folder: Path, suffixes: Container[str]) -> Iterator[Path]:
    """Yield the visible files below `folder` that have one of the lowercase `suffixes`."""
    missed = Missed()
    for parent, names in walk_folders(folder, suffixes, missed):
        yield from (Path(parent, name) for name in names)
    if missed.folders:
        raise missed.folders[0]


def walk_folders(
    folder: Path, suffixes: Container[str], missed: Missed
) -> Iterator[tuple[str, list[str]]]:
    """The same as each folder's path and its files' names, which is far quicker for many."""
    waiting = [os.fspath(folder)]
    while waiting:
        parent = waiting.pop()
        try:
            names, folders = _listing(parent, suffixes, missed.types)
        except OSError as error:
            missed.folders.append(error)
            continue
        yield parent, sorted(names)
        waiting += sorted(folders, reverse=True)


def _listing(
    folder: str, suffixes: Container[str], others: Counter[str]
) -> tuple[list[str], list[str]]:
    names, folders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            # Reading a pipe would wait forever. A broken link stays, for its job to report.
            elif entry.is_file(follow_symlinks=False) or _is_file_or_broken(entry.path):
                suffix = os.path.splitext(entry.name)[1].lower()
                if suffix in suffixes:
                    names.append(entry.name)
                else:
                    others[suffix] += 1
    return names, folders


def _is_file_or_broken(link: str) -> bool:
    return os.path.isfile(link) or not os.path.exists(link)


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
    except OSError as error:
        # People know the output only by its own name.
        if error.errno in _REFUSED and error.filename == str(partial):
            error.filename = str(target)
        raise
    finally:
        if os.path.lexists(partial):
            partial.unlink(missing_ok=True)


def insert(path: Path, place: int, content: bytes) -> None:
    """Rewrite a file with `content` after its first `place` bytes."""
    with atomic(path) as partial, path.open("rb") as source, partial.open("wb") as target:
        target.write(source.read(place) + content)
        shutil.copyfileobj(source, target)
