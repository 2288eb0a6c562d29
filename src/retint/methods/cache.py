"""The folder for downloaded and converted models. Anything in it can be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("RETINT_CACHE") or user_cache_path("retint")).expanduser()
