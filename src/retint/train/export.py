"""Writes networks as ONNX files."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn


def export_onnx(
    network: nn.Module,
    example: Mapping[str, Tensor],
    free_axes: Mapping[str, Sequence[int]],
    outputs: Sequence[str],
    target: Path,
) -> None:
    """Trace `network` on its named `example` inputs, whose `free_axes` may have any length."""
    # The tracing exporter, unlike its successor, writes no source paths into the file.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(example.values()),
            target,
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes={name: list(axes) for name, axes in free_axes.items()},
            opset_version=18,
            dynamo=False,
        )
