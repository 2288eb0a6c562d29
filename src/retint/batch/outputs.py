"""Guards the files that a batch may write."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from retint.batch.plan import Job, folded
from retint.errors import InputError


class Outputs:
    """Gives each path to one job, and never one that is an input.

    `inputs` are those that the user named: sources, and guides such as strokes and references.
    Its answers depend on no order, so a copy on each worker of a cluster gives the same ones.
    """

    def __init__(self, jobs: Iterable[Job], inputs: Iterable[Path], *, force: bool) -> None:
        self._jobs, self._force = jobs, force
        self._folders: dict[str, str] = {}
        self._named = list(inputs)

    def are_current(
        self, job: Job, paths: Iterable[Path], recipe: str, recipe_of: Callable[[Path], str | None]
    ) -> bool:
        """Check that `job` may write every path, and say whether all hold `recipe`'s result."""
        current = [self._is_current(job, path, recipe, recipe_of) for path in paths]
        return all(current)

    def identity(self, path: Path) -> str:
        """Equal for two paths that could be one file."""
        if os.path.islink(path):
            return folded(os.path.realpath(path))
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(folder)
        return folded(os.path.join(self._folders[folder], name))

    def _is_current(
        self, job: Job, path: Path, recipe: str, recipe_of: Callable[[Path], str | None]
    ) -> bool:
        key, exists = self.identity(path), path.exists()
        recorded = recipe_of(path) if exists and path.is_file() else None
        named = key in self._inputs or (not job.scanned and key == self.identity(job.source))
        if named or (exists and recorded is None and key in self._sources):
            raise InputError(f"its output {path} is an input; choose another with -o")
        # Further names derive from the target's, so a clash always involves some job's target.
        if path != job.target and (owner := self._owners.get(key, job.source)) != job.source:
            raise InputError(f"its output {path} belongs to {owner}; rename one of them")
        if self._force or not exists:
            return False
        if recorded != recipe:
            made = ", from another input, model or settings" if recorded else ""
            raise InputError(f"{path} exists{made}; --force replaces it, or -o chooses another")
        return True

    @cached_property
    def _inputs(self) -> set[str]:
        return set(map(self.identity, self._named))

    @cached_property
    def _sources(self) -> set[str]:
        return {self.identity(job.source) for job in self._jobs}

    @cached_property
    def _owners(self) -> dict[str, Path]:
        return {self.identity(job.target): job.source for job in self._jobs}
