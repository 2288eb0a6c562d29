"""Packs work so that it means the same in another process, on another machine."""

import hashlib
import io
import pickle
import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import cloudpickle

import retint
from retint.errors import UsageError
from retint.media.files import file_digest
from retint.methods.contract import Method
from retint.methods.registry import Origin, find_method, origin_of

_SHAPES_RESULTS = {".py", ".onnx", ".npy", ".npz"}
_LOCK, _CACHE = type(Lock()), type(cache(int))


class Terms(NamedTuple):
    """What a worker must have. `witness` is a new file among the outputs."""

    edition: str
    device: str
    inputs: tuple[str, ...]
    witness: str


@cache
def edition() -> str:
    """The version, and a hash that tells apart two installs from different commits."""
    files = Path(retint.__file__).parent.rglob("*")
    digests = sorted(file_digest(path) for path in files if path.suffix in _SHAPES_RESULTS)
    return f"{retint.__version__} ({hashlib.sha256(''.join(digests).encode()).hexdigest()[:8]})"


def pack(work: object) -> bytes:
    try:
        _Packer(packed := io.BytesIO()).dump(work)
    except (pickle.PicklingError, TypeError) as error:
        raise UsageError(
            f"this cannot be sent to the workers ({error}); install your method there as a plugin"
        ) from error
    return zlib.compress(packed.getbuffer(), 1)


def unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Paths become absolute, named methods are found anew, and locks and caches start afresh."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Path):
            return Path, (str(obj.absolute()),)
        if isinstance(obj, Method) and (origin := origin_of(obj)):
            return _same_method, (origin, obj.fingerprint())
        if isinstance(obj, _LOCK):
            return Lock, ()
        if isinstance(obj, _CACHE) and "<locals>" in obj.__qualname__:
            return _cached, (obj.__wrapped__, obj.cache_info().maxsize)
        return super().reducer_override(obj)


def _same_method(origin: Origin, fingerprint: str) -> Method:
    method = find_method(*origin)
    if method.fingerprint() != fingerprint:
        raise UsageError(f"it has another model as {origin.method}")
    return method


def _cached(function: Callable[..., object], size: int | None) -> Callable[..., object]:
    return lru_cache(size)(function)
