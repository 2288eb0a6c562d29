"""Projects: pictures and clips with their guidance, in one file that can be replayed."""

from pathlib import PurePath

SUFFIX = ".retint"


def is_project(path: PurePath) -> bool:
    return path.suffix.lower() == SUFFIX
