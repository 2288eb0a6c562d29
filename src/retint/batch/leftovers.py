"""Removes the unfinished files that a killed run could not."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from retint.media.files import PARTIAL, partial_prefix


class Leftovers:
    """Only those of the given targets, since another run may be writing in the same folder."""

    def __init__(self, targets: Iterable[Path] = ()) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)
        self.add(targets)

    def add(self, targets: Iterable[Path]) -> None:
        for target in targets:
            folder, name = os.path.split(target)
            self._names[folder].append(name)

    def clear(self) -> None:
        for folder, names in self._names.items():
            with suppress(OSError):
                found = [name for name in os.listdir(folder or ".") if name.startswith(PARTIAL)]
                ours = set(map(partial_prefix, names if found else ()))
                for name in found:
                    if partial_prefix(name) in ours:
                        Path(folder, name).unlink(missing_ok=True)
