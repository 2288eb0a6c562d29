"""One job on a Dask worker."""

import os
from functools import lru_cache
from typing import Any

from distributed import get_worker

from retint.errors import UsageError
from retint.jobs.parcel import Terms, edition, unpack
from retint.jobs.runner import ABANDONED
from retint.methods.device import on_device
from retint.parallel import ONE_CORE


def perform(terms: tuple[Any, ...], work: bytes, item: bytes) -> Any:
    """Every release must keep this name, and the edition as the first of the `terms`."""
    worker = get_worker()
    key = worker.get_current_task()

    def abandoned() -> bool:
        task = worker.state.tasks.get(key)
        return task is None or task.state == "cancelled"

    try:
        if terms[0] != edition():
            raise UsageError(f"it has Retint {edition()}, and this is {terms[0]}")
        agreed = Terms(*terms)
        with on_device(agreed.device), ONE_CORE.set(True), ABANDONED.set(abandoned):
            return _opened(agreed, work)(unpack(item))
    except UsageError as error:
        raise UsageError(f"the worker at {worker.address}: {error}") from None


# Several films may be under way, each with work of its own.
@lru_cache(8)
def _opened(terms: Terms, work: bytes) -> Any:
    advice = "it needs the same storage at the same paths"
    for path in terms.inputs:
        if not os.path.exists(path):
            raise UsageError(f"it cannot see {path}; {advice}")
    if not os.path.exists(terms.witness):
        raise UsageError(f"it does not share {os.path.dirname(terms.witness)}; {advice}")
    return unpack(work)
