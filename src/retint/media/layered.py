"""Writes layered pictures: atomically, with the source's captions and provenance."""

from pathlib import Path

from retint.media import openraster, psd
from retint.media.files import atomic
from retint.media.layers import Stack
from retint.media.metadata import Metadata
from retint.media.xmp import Provenance, recorded_recipe

FORMATS = {".ora": openraster, ".psd": psd}


def write_layered(path: Path, stack: Stack, metadata: Metadata, provenance: Provenance) -> None:
    """Save in the format that the suffix names."""
    with atomic(path) as partial:
        FORMATS[path.suffix.lower()].write(partial, stack, metadata, provenance)


def layered_recipe(path: Path) -> str | None:
    """The recipe in a layered file that Retint wrote, and None for any other file."""
    return recorded_recipe(FORMATS[path.suffix.lower()].read_xmp(path))
