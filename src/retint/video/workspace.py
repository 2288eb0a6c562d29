"""The hidden folder beside a result, from which an interrupted run goes on."""

import hashlib
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retint.media.files import atomic

# Raised whenever the files here change in form or meaning, so that old work is not taken up.
FORMAT = 1
Arrays = Mapping[str, NDArray[Any]]


class Workspace:
    """Holds the work on one `recipe` for `target`, and drops the work on any other."""

    def __init__(self, target: Path, recipe: str) -> None:
        name = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]
        self._home = target.with_name(f".retint-work-{name}")
        self.folder = self._home / f"{FORMAT}-{recipe[:32]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        for stale in self._home.iterdir():
            if stale != self.folder:
                shutil.rmtree(stale, ignore_errors=True)
        for half_written in self.folder.glob(".*"):
            half_written.unlink()

    def part(self, index: int, output: int) -> Path:
        return self.folder / f"part-{index}-{output}"

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.npz").exists()

    def load(self, name: str) -> Arrays | None:
        if not self.has(name):
            return None
        with np.load(self.folder / f"{name}.npz") as saved:
            return dict(saved)

    def save(self, name: str, arrays: Arrays) -> None:
        with atomic(self.folder / f"{name}.npz") as partial:
            np.savez(partial, allow_pickle=False, **arrays)

    def once(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.load(name)) is None:
            self.save(name, arrays := make())
        return arrays

    def remove(self) -> None:
        shutil.rmtree(self._home, ignore_errors=True)
