"""The still formats, and how each is written."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from retint.errors import UsageError

QUALITY = 95


@dataclass(frozen=True)
class Format:
    """`saver` and `options` are libvips's; `bits` is the deepest sample that the format holds."""

    name: str
    suffixes: tuple[str, ...]
    saver: str
    options: Mapping[str, object]
    bits: int
    alpha: bool = True
    longest_side: int = 10_000_000


# Invented color is smooth, so halving its resolution loses nothing that can be seen.
JPEG = Format(
    "JPEG",
    (".jpg", ".jpeg", ".jpe", ".jfif"),
    "jpegsave",
    {"Q": QUALITY, "subsample_mode": "on"},
    8,
    alpha=False,
    longest_side=65_500,
)
PNG = Format("PNG", (".png",), "pngsave", {"compression": 3, "filter": "up"}, 16)
TIFF = Format("TIFF", (".tif", ".tiff"), "tiffsave", {"resunit": "inch"}, 16)
WEBP = Format("WebP", (".webp",), "webpsave", {"Q": QUALITY, "effort": 2}, 8, longest_side=16_383)
AVIF = Format(
    "AVIF",
    (".avif",),
    "heifsave",
    {"Q": QUALITY, "compression": "av1", "effort": 1},
    12,
    longest_side=16_384,
)

WRITTEN = {suffix: kind for kind in (JPEG, PNG, TIFF, WEBP, AVIF) for suffix in kind.suffixes}
HEIC_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
READ_SUFFIXES = HEIC_SUFFIXES | WRITTEN.keys()


def output_format(path: Path) -> Format:
    if path.suffix.lower() not in WRITTEN:
        raise UsageError(f"cannot write {path.name}: use .jpg, .png, .tif, .webp or .avif")
    return WRITTEN[path.suffix.lower()]
