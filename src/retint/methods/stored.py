"""Opens a model that a user has on disk: a training run's folder or an ONNX file."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from retint.errors import UsageError
from retint.methods.builtin.method import Builtin
from retint.methods.contract import Method
from retint.methods.onnx_model import OnnxModel

RUN_FORMAT = 1
RUN_FILE = "run.json"
CHECKPOINT_SUFFIXES = {".bin", ".pt", ".pth", ".safetensors"}


def read_run(folder: Path) -> dict[str, Any]:
    """A run's record, whose `format` this release can read."""
    try:
        record = json.loads((folder / RUN_FILE).read_bytes())
        newer = record["format"] > RUN_FORMAT
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise UsageError(f"{folder} is not a training run: it has no valid {RUN_FILE}") from error
    if newer:
        raise UsageError(f"{folder} was made by a later release of Retint; upgrade to use it")
    return dict(record)


def open_model(path: Path) -> Method:
    if path.suffix.lower() in CHECKPOINT_SUFFIXES and path.is_file():
        raise UsageError(
            f"{path} is a checkpoint: name its model with --method, and give it as --weights"
        )
    weights = path
    if path.is_dir():
        read_run(path)
        found = [path / name for name in ("decoder.onnx", "model.onnx") if (path / name).exists()]
        if not found:
            raise UsageError(f"{path} has no model yet; run `retint train` again to finish it")
        weights = found[0]
    return _open(weights.resolve(), path.is_dir(), weights.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _open(weights: Path, is_run: bool, _modified: int) -> Method:
    # Results record the name, which therefore says nothing of the user's folders.
    if is_run and weights.name == "decoder.onnx":
        return Builtin(weights.parent, "custom")
    return OnnxModel(weights, "custom")
