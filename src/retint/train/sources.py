"""Finds training pictures: folders of any layout, and CIFAR-10's official archives."""

import pickle
import re
import tarfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import as_rgb, reduce, to_bytes
from retint.errors import InputError, describe
from retint.media.files import walk
from retint.media.formats import READ_SUFFIXES
from retint.media.read import StillFile
from retint.media.xmp import recorded_recipe
from retint.train.shards import Picture

LARGEST_AREA = 640 * 640
_CIFAR_BATCH = re.compile(r"(data_batch_\d|test_batch)(\.bin)?")
_CIFAR_RECORD = 1 + 3 * 32 * 32


def find_pictures(sources: Sequence[Path]) -> dict[str, Picture]:
    """A loader for each picture, under a name that does not depend on where the data lies."""
    return {
        f"{number}/{name}": picture
        for number, source in enumerate(sources)
        for name, picture in _pictures_in(source)
    }


def _pictures_in(source: Path) -> Iterator[tuple[str, Picture]]:
    if source.is_dir():
        for path in walk(source, READ_SUFFIXES):
            yield path.relative_to(source).as_posix(), partial(_read, path)
    elif source.suffix.lower() in READ_SUFFIXES and source.exists():
        yield source.name, partial(_read, source)
    for name, pictures in _cifar_batches(source):
        for row, picture in enumerate(pictures):
            yield f"{name}/{row}", picture.copy


def _read(path: Path) -> NDArray[np.uint8]:
    try:
        still = StillFile(path).read()
    except OSError as error:
        raise InputError(describe(error)) from error
    pixels = to_bytes(reduce(still.pixels, LARGEST_AREA))
    if recorded_recipe(still.metadata.xmp) is not None:
        # Invented color teaches nothing: such a picture counts as the monochrome one it was.
        pixels = pixels[..., 1:2]
    return np.ascontiguousarray(as_rgb(pixels))


def _cifar_batches(source: Path) -> Iterator[tuple[str, NDArray[np.uint8]]]:
    """The batches of the Python or the binary edition, packed or unpacked."""
    try:
        if source.is_dir():
            for path in walk(source, ("", ".bin")):
                if _CIFAR_BATCH.fullmatch(path.name):
                    with path.open("rb") as file:
                        yield path.name, _cifar_pictures(path.name, file)
        elif source.suffix.lower() not in READ_SUFFIXES or not source.exists():
            with tarfile.open(source) as archive:
                for member in archive:
                    name = Path(member.name).name
                    if _CIFAR_BATCH.fullmatch(name) and (content := archive.extractfile(member)):
                        yield name, _cifar_pictures(name, content)
    except (tarfile.TarError, pickle.UnpicklingError, EOFError, KeyError, ValueError) as error:
        raise InputError(
            f"{source}: not a folder of pictures or a whole CIFAR-10 archive"
        ) from error


def _cifar_pictures(name: str, file: IO[bytes]) -> NDArray[np.uint8]:
    if name.endswith(".bin"):
        planes = np.frombuffer(file.read(), np.uint8).reshape(-1, _CIFAR_RECORD)[:, 1:]
    else:
        planes = _ArraysOnly(file, encoding="latin1").load()["data"]
    return planes.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)


class _ArraysOnly(pickle.Unpickler):
    """Builds NumPy arrays and nothing else, so that an archive cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "ndarray": np.ndarray,
            "dtype": np.dtype,
            "_reconstruct": np.empty(0).__reduce__()[0],
        }
        if module.partition(".")[0] != "numpy" or name not in allowed:
            raise pickle.UnpicklingError(f"{module}.{name} is not an array")
        return allowed[name]
