"""Guards the files that a batch may write."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from threading import Lock

from retint.batch.plan import Job, identity
from retint.errors import InputError


class Outputs:
    """Gives each path to one job, and never one that is an input.

    `guides` are further inputs, such as strokes and references.
    """

    def __init__(self, jobs: Sequence[Job], guides: Iterable[Path], *, force: bool) -> None:
        self._force = force
        self._named = {identity(p) for p in (*guides, *(j.source for j in jobs if not j.scanned))}
        self._scanned = {identity(job.source) for job in jobs if job.scanned}
        self._owners = {identity(job.target): job for job in jobs}
        self._claiming = Lock()

    def are_current(
        self, job: Job, paths: Iterable[Path], recipe: str, recipe_of: Callable[[Path], str | None]
    ) -> bool:
        """Claim every path for `job`, and say whether all hold the result of `recipe` already."""
        current = [self._is_current(job, path, recipe, recipe_of) for path in paths]
        return all(current)

    def _is_current(
        self, job: Job, path: Path, recipe: str, recipe_of: Callable[[Path], str | None]
    ) -> bool:
        key = identity(path)
        with self._claiming:
            owner = self._owners.setdefault(key, job)
        recorded = recipe_of(path) if path.is_file() else None
        if key in self._named or (key in self._scanned and recorded is None):
            raise InputError(f"its output {path} is an input; choose another with -o")
        if owner is not job:
            raise InputError(f"its output {path} belongs to {owner.source}; rename one of them")
        if self._force or not path.exists():
            return False
        if recorded != recipe:
            raise InputError(
                f"{path} exists, and is not from this input and these settings; --force replaces it"
            )
        return True
