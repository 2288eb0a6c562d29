"""Reads the format of PyTorch before 1.6, which PyTorch itself opens only by running its code.

Zhang's and DeOldify's checkpoints are in it: five pickles, of which the fourth is the content and
the fifth names the storages, and then each storage as its length and its numbers.
"""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import torch
from torch import Tensor

_START = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)
_STORAGES = {
    "DoubleStorage": torch.float64,
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


def is_old_checkpoint(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_START)) == _START


def read_old_checkpoint(path: Path) -> Any:
    storages: dict[str, Tensor] = {}
    with path.open("rb") as file:
        _, _, _, content, names = (
            _PlainData(file, storages, room=path.stat().st_size).load() for _ in range(5)
        )
        if sorted(names) != sorted(storages):
            raise pickle.UnpicklingError("a storage is missing")
        for storage in map(storages.__getitem__, names):
            length = int.from_bytes(file.read(8), "little")
            filled = file.readinto(storage.view(torch.uint8).numpy())
            if (length, filled) != (len(storage), storage.nbytes):
                raise pickle.UnpicklingError("a storage is cut short")
    return content


class _PlainData(pickle.Unpickler):
    """Makes only containers, and tensors that are views of `storages` of at most `room` bytes."""

    def __init__(self, file: IO[bytes], storages: dict[str, Tensor], room: int) -> None:
        super().__init__(file, encoding="utf-8")
        self._storages, self._room = storages, room

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "builtins" | "__builtin__", "slice":
                return slice
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda storage, at, shape, steps, *_: storage.as_strided(shape, steps, at)
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
            case "torch" | "torch.cuda", _ if name in _STORAGES:
                return _STORAGES[name]
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")

    def persistent_load(self, identity: Any) -> Tensor:
        _, dtype, name, _, length, view = identity
        if name not in self._storages:
            self._room -= length * dtype.itemsize
            if self._room < 0 or view is not None:
                raise pickle.UnpicklingError("a storage is not in the file")
            self._storages[name] = torch.empty(length, dtype=dtype)
        return self._storages[name]
