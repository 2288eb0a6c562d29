"""Keeps NumPy's and SciPy's linear algebra on one thread while Retint's own work runs.

Retint's matrices are small, and its own threads fill the cores. BLAS's workers keep spinning after
each product, which slows the network that runs next, and they round differently than one thread.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The limit is the whole process's: the first thread to come sets it, and the last lifts it.
_limit, _holders, _counting = ExitStack(), 0, Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. The program gets its own setting back, however the calls overlap."""
    global _holders
    with _counting:
        if not _holders:
            _limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _counting:
            _holders -= 1
            if not _holders:
                _limit.close()


@lru_cache(maxsize=1)
def _libraries(imported_modules: int) -> ThreadpoolController:
    """The search takes over a millisecond, and only an import can bring another library."""
    return ThreadpoolController()
