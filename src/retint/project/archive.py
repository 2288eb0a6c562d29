"""The project file: a ZIP of `project.json`, and of each picture under its hash."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from retint.errors import InputError
from retint.media.files import atomic
from retint.media.zips import open_zip
from retint.project.model import Attachment, Item, files_of, from_json, to_json

DOCUMENT = "project.json"
LARGEST_DOCUMENT = 64_000_000
# A project may unpack to this many times its size, plus the allowance.
MOST_GROWTH, ALLOWANCE = 20, 500_000_000


def write_project(path: Path, items: Sequence[Item], files: Path) -> None:
    """`files` is the folder in which each picture lies under its hash."""
    with atomic(path) as partial_path, zipfile.ZipFile(partial_path, "w") as archive:
        archive.writestr(DOCUMENT, json.dumps(to_json(items)), zipfile.ZIP_DEFLATED)
        for digest in dict.fromkeys(each.file for each in files_of(items)):
            archive.write(files / digest, f"files/{digest}")


def read_project(path: Path) -> tuple[Item, ...]:
    with _opened(path) as archive:
        if DOCUMENT not in archive.namelist():
            raise InputError("not a Retint project")
        if archive.getinfo(DOCUMENT).file_size > LARGEST_DOCUMENT:
            raise InputError(f"its {DOCUMENT} is over the limit of 64 MB")
        try:
            items = from_json(json.loads(archive.read(DOCUMENT)))
        except (ValueError, RecursionError) as error:
            raise InputError(f"its {DOCUMENT} is not valid JSON ({error})") from error
    if not items:
        raise InputError("the project is empty")
    return items


def unpack(path: Path, wanted: Iterable[Attachment], files: Path) -> None:
    """Copy pictures into the folder `files`. No name in the archive is ever used as a path."""
    with _opened(path) as archive:
        names = set(archive.namelist())
        for each in {each.file: each for each in wanted}.values():
            if f"files/{each.file}" not in names:
                raise InputError(f"the project lacks the picture {each.name}")
            with archive.open(f"files/{each.file}") as member, atomic(files / each.file) as copy:
                if copy_hashed(member, copy) != each.file:
                    raise InputError(f"the project's copy of {each.name} is damaged")


def copy_hashed(source: IO[bytes], target: Path) -> str:
    digest = hashlib.sha256()
    with target.open("wb") as file:
        for block in iter(partial(source.read, 1 << 20), b""):
            digest.update(block)
            file.write(block)
    return digest.hexdigest()


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with open_zip(path, "not a Retint project, or it is damaged") as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MOST_GROWTH * path.stat().st_size + ALLOWANCE:
            raise InputError(f"it would unpack to over {MOST_GROWTH} times its size")
        yield archive
