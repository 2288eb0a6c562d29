"""Reads a PyTorch checkpoint strictly, without running any code in it."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from retint.errors import UsageError
from retint.methods.published.old_checkpoint import is_old_checkpoint, read_old_checkpoint

# Where fastai (DeOldify) and BasicSR (DDColor) put the weights.
_WRAPPERS = "model", "params"
# Counters that only training reads, and a classifier that some DDColor files still hold.
_IGNORED = "num_batches_tracked", "encoder.arch.head_cls.weight", "encoder.arch.head_cls.bias"


def load_checkpoint(network: nn.Module, path: Path, architecture: str) -> None:
    """Give `network` the file's weights, which must be exactly those that it has."""
    try:
        state = _folded(_read(path))
    except (KeyError, RuntimeError) as error:
        fault: str | None = f"its normalized layers are incomplete ({error})"
    else:
        fault = _mismatch(state, _used(network.state_dict()))
    if fault:
        raise UsageError(f"{path} is not a checkpoint of {architecture}: {fault}")
    network.load_state_dict(state, assign=True)


def _read(path: Path) -> dict[str, Tensor]:
    try:
        content = _content(path)
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise UsageError(
            f"{path} is damaged, is no PyTorch checkpoint, or holds code, which Retint never runs"
        ) from error
    for wrapper in _WRAPPERS:
        if isinstance(content, Mapping) and wrapper in content:
            content = content[wrapper]
    if not isinstance(content, Mapping) or not all(
        isinstance(key, str) and isinstance(value, Tensor) for key, value in content.items()
    ):
        raise UsageError(f"{path} does not hold a network's weights by name")
    return {key: value.float() for key, value in _used(content).items()}


def _content(path: Path) -> object:
    if is_old_checkpoint(path):
        return read_old_checkpoint(path)
    # fastai's optimizer state holds a slice, which is plain data.
    with torch.serialization.safe_globals([slice]):
        return torch.load(path, map_location="cpu", weights_only=True)


def _used(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key: value for key, value in state.items() if not key.endswith(_IGNORED)}


def _folded(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """Replace the parts of spectral and weight normalization with the weight that they make."""
    for key in list(state):
        name, _, part = key.rpartition("_")
        if part == "orig":
            weight, u, v = (state.pop(f"{name}_{each}") for each in ("orig", "u", "v"))
            state[name] = weight / (u @ weight.flatten(1) @ v)
        elif part == "g":
            length, direction = state.pop(key), state.pop(f"{name}_v")
            state[name] = direction * length / direction.flatten(1).norm(dim=1).view_as(length)
    return state


def _mismatch(state: Mapping[str, Tensor], expected: Mapping[str, Tensor]) -> str | None:
    for key, tensor in expected.items():
        if key not in state:
            return f"it lacks {key}"
        if state[key].shape != tensor.shape:
            return f"its {key} is {tuple(state[key].shape)}, not {tuple(tensor.shape)}"
        if not state[key].isfinite().all():
            return f"its {key} is not finite"
    surplus = state.keys() - expected.keys()
    return f"it also holds {min(surplus)}" if surplus else None
