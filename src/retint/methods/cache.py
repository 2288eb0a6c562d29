"""The folder for downloads, converted models and facts about files. All can be made again."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from retint.errors import RetintError, describe
from retint.media.files import atomic


def cache_folder() -> Path:
    return Path(os.environ.get("RETINT_CACHE") or user_cache_path("retint")).expanduser()


def announce(step: str) -> None:
    """Explain a long wait. Whole lines suit logs, notebooks and the command's own progress bar."""
    print(step, file=sys.stderr, flush=True)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file of that name, which `make` writes to the path it is given if it is not there."""
    path = cache_folder() / name
    try:
        if not path.exists():
            with atomic(path) as partial:
                make(partial)
    except OSError as error:
        raise RetintError(
            f"cannot write to the cache {path.parent}: {describe(error)}; "
            "set RETINT_CACHE to another folder"
        ) from error
    return path
