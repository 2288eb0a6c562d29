"""The trial's pictures: each original beside a colorized version that differs only in color."""

import unicodedata
from pathlib import Path

import cv2
import numpy as np

from retint.color.monochrome import is_monochrome
from retint.color.pixels import Pixels, as_rgb, reduce, resize, same_aspect, to_bytes
from retint.errors import InputError
from retint.media.files import walk
from retint.media.formats import READ_SUFFIXES
from retint.media.memory import load
from retint.methods.registry import DEFAULT
from retint.photo.api import colorize

ORIGINALS = ("original", "originals", "real")
SHOWN_PIXELS = 640 * 480
LAYOUT = "put color photos in it or in original/, and each method's results in a folder of its name"


class Pairs:
    """`results` maps each method to its files by picture. The built-in model needs no files."""

    def __init__(self, folder: Path) -> None:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        folders = [path for path in entries if path.is_dir()]
        own = next((path for path in folders if path.name.lower() in ORIGINALS), None)
        loose = [p for p in entries if p.is_file() and p.suffix.lower() in READ_SUFFIXES]
        self.originals = _by_name(own or folder, list(walk(own, READ_SUFFIXES)) if own else loose)
        if not self.originals:
            raise InputError(f"{folder} has no originals; {LAYOUT}")
        self.results: dict[str, dict[str, Path | None]] = {}
        for method in (path for path in folders if path != own):
            files = _by_name(method, list(walk(method, READ_SUFFIXES)))
            found = {n: files.get(n) or files.get(f"{n}-color") for n in self.originals}
            if files and not any(found.values()):
                raise InputError(f"no picture in {method} is named like an original; {LAYOUT}")
            if files:
                self.results[_text(method.name)] = {n: path for n, path in found.items() if path}
        self.results = self.results or {DEFAULT: dict.fromkeys(self.originals)}

    def sheet(self, picture: str, method: str, *, fake_first: bool) -> bytes:
        """Both in one PNG of one size, so that no name, size, tag or delay tells them apart."""
        real, path = _shown(self.originals[picture]), self.results[method][picture]
        if is_monochrome(real):
            raise InputError(f"{self.originals[picture]}: an original must be in color")
        fake = _shown(path) if path else colorize(real, recolor=True)
        if not same_aspect(real.shape, fake.shape):
            raise InputError(f"{path}: its aspect ratio differs from the original's")
        shape = min(real.shape[:2], fake.shape[:2])
        order = (fake, real) if fake_first else (real, fake)
        both = np.hstack([resize(pixels, shape) for pixels in order])
        return cv2.imencode(".png", both[..., ::-1])[1].tobytes()


def _shown(path: Path) -> Pixels:
    return np.ascontiguousarray(as_rgb(to_bytes(reduce(load(path).pixels, SHOWN_PIXELS))))


def _by_name(folder: Path, paths: list[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        name = _text(path.relative_to(folder).with_suffix("").as_posix())
        if named.setdefault(name, path) != path:
            raise InputError(f"{named[name]} and {path.name} have the same name; keep one")
    return named


def _text(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
