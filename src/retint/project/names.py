"""Names the files of a project's results."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from retint.media import formats
from retint.media.read import StillFile
from retint.media.video_formats import choose_codec, default_suffix, find_codec
from retint.project.model import Item

LONGEST_STEM_BYTES = 180


def result_names(items: Sequence[Item], suffixes: Sequence[str]) -> list[str]:
    """A distinct, harmless file name for each item, whatever its own name holds."""
    taken: set[str] = set()
    names = []
    for item, suffix in zip(items, suffixes, strict=True):
        stem = safe_stem(item.name) + ("-flat" if item.mode == "drawing" else "-color")
        stem += f"-page{item.page + 1}" if item.page else ""
        numbered = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in count(1))
        names.append(next(name for name in numbered if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def safe_stem(name: str) -> str:
    stem = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]', "_", name.rpartition(".")[0] or name)
    return stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore").strip(". ") or "picture"


def usual_suffix(item: Item, files: Path, codec: str | None = None) -> str:
    """The item's own format, where that can be written and loses nothing."""
    own = Path(item.name).suffix
    if item.mode == "clip":
        from retint.media.video_read import Film

        asked = find_codec(codec) if codec else None
        bits = 8 if asked else Film(files / item.file).signal.bits
        return default_suffix(Path(item.name), choose_codec(asked, bits))
    if item.mode == "drawing":
        return ".ora"
    if own.lower() in formats.WRITTEN:
        return own
    is_heic = own.lower() in formats.HEIC_SUFFIXES
    return StillFile(files / item.file).usual_suffix if is_heic else ".png"
