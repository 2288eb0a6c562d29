"""Numba, as all of Retint's loops use it.

A loop is compiled on first use and kept on disk, and lets other threads run meanwhile. Importing
this module takes a tenth of a second, so only the code that needs a loop does.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import NDArray

from retint import __version__


def compiled[Function: Callable[..., Any]](loop: Function) -> Function:
    """Arithmetic is done as written, so it gives the same bits as NumPy."""
    return _compile(loop)


def vectorized[Function: Callable[..., Any]](loop: Function) -> Function:
    """Sums may be reordered and fused with products, which vector instructions need."""
    return _compile(loop, fastmath={"reassoc", "contract", "arcp", "nsz"})


def inlined[Function: Callable[..., Any]](formula: Function) -> Function:
    """Becomes part of each loop that calls it, since a call would keep that from vectorizing."""
    return _compile(formula, inline="always")


def writable(array: NDArray[Any]) -> NDArray[Any]:
    """Numba would compile a loop again for arrays that are read-only or strided."""
    return np.require(array, requirements=["C", "W"])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first sets up the whole compiler, SciPy included: a quarter of a second.

    Finished code needs only the allocator. If none is found, the compiler sets itself up.
    """

    def load_overload(self, signature: object, context: object) -> object:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: object, codegen: object) -> object:
        # Numba notices changes only in a loop's own file, not in those of the code that it calls.
        return super()._index_key(signature, codegen), __version__


def _compile[Function: Callable[..., Any]](function: Function, **options: object) -> Function:
    dispatcher = njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _QuickCache(function)
    return cast(Function, dispatcher)
