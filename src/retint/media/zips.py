"""Opens ZIP archives, in which damage shows as any of many errors."""

import errno
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path

from retint.errors import InputError


@contextmanager
def open_zip(path: Path, fault: str) -> Iterator[zipfile.ZipFile]:
    """Raises `InputError(fault)` for damage found on opening, or while the block reads."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, ValueError) as error:
        raise InputError(fault) from error
    except OSError as error:
        # A seek to before the start, or bad bzip2 data. All else is the system's own trouble.
        if error.errno not in (errno.EINVAL, None):
            raise
        raise InputError(fault) from error
