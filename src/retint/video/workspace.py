"""The hidden folder beside a result, from which an interrupted run goes on."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retint.media.files import atomic

# Raised whenever the files here change in form or meaning, so that old work is not taken up.
FORMAT = 2
Arrays = Mapping[str, NDArray[Any]]


class Workspace:
    """Holds the work on one `recipe` for `targets`, which are a result and any comparison."""

    def __init__(self, targets: Sequence[Path], recipe: str) -> None:
        name = hashlib.sha256(os.fsencode(targets[0].name)).hexdigest()[:12]
        self._outputs = len(targets)
        home = targets[0].with_name(f".retint-work-{name}")
        self.folder = home / f"{FORMAT}-{len(targets)}{recipe[:32]}"

    def open(self) -> None:
        """Drops half-written files, and the work on any other recipe."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in self.folder.parent.iterdir():
            if stale != self.folder:
                shutil.rmtree(stale, ignore_errors=True)
        for half_written in self.folder.glob(".*"):
            half_written.unlink(missing_ok=True)

    def part(self, index: int, output: int) -> Path:
        return self.folder / f"part-{index}-{output}"

    def finished_parts(self) -> set[int]:
        # Listed, because a network disk goes on denying a file that was once sought in vain.
        names = (name.split("-") for name in os.listdir(self.folder) if name.startswith("part-"))
        counts = Counter(int(index) for _, index, _ in names)
        return {index for index, count in counts.items() if count == self._outputs}

    def has(self, name: str) -> bool:
        return self._path(name).exists()

    def load(self, name: str) -> Arrays | None:
        with suppress(FileNotFoundError), np.load(self._path(name)) as saved:
            return dict(saved)
        return None

    def save(self, name: str, arrays: Arrays) -> None:
        with atomic(self._path(name)) as partial:
            np.savez(partial, allow_pickle=False, **arrays)

    def once(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.load(name)) is None:
            self.save(name, arrays := make())
        return arrays

    def drop(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):
            self.folder.parent.rmdir()

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.npz"
