"""Writes networks as ONNX files."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx  # noqa: F401 (PyTorch would miss it only at the export, after the long work)
import torch
from torch import Tensor, nn

IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)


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


def normalize_imagenet(rgb: Tensor) -> Tensor:
    """Scale (N, 3, H, W) or gray (N, 1, H, W) in 0..1 as networks trained on ImageNet expect."""
    return (rgb - IMAGENET_MEAN) / IMAGENET_DEVIATION
