"""Loads detectors with Transformers, from safetensors files only, running none of their code."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from retint.errors import UsageError
from retint.methods.cache import announce
from retint.methods.export import export_onnx, normalize_imagenet
from retint.methods.words.hub import WEIGHTS, model_file

# DETR's checkpoints name their ResNet's layers as timm does. Transformers has the same network
# under other names, and using that one spares users timm and torchvision.
_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}
_PARTS = {"downsample.0": "shortcut.convolution", "downsample.1": "shortcut.normalization"}
_PARTS |= {f"conv{n + 1}": f"layer.{n}.convolution" for n in range(3)}
_PARTS |= {f"bn{n + 1}": f"layer.{n}.normalization" for n in range(3)}
_RENAMED = {
    r"model\.conv1\.": "model.embedder.embedder.convolution.",
    r"model\.bn1\.": "model.embedder.embedder.normalization.",
} | {
    rf"layer{stage + 1}\.(\d+)\.{old}\.": rf"encoder.stages.{stage}.layers.\1.{new}."
    for stage in range(4)
    for old, new in _PARTS.items()
}


def load_pipeline(name: str, is_open: bool) -> Any:
    task = "zero-shot-object-detection" if is_open else "object-detection"
    with _loading(name) as folder:
        options = {"use_safetensors": True}
        return transformers.pipeline(
            task, folder, device="cpu", trust_remote_code=False, model_kwargs=options
        )


def load_detr(name: str) -> Any:
    with _loading(name) as folder:
        config, renamed = transformers.DetrConfig.from_pretrained(folder), None
        depths = _DEPTHS.get(getattr(config.backbone_config, "backbone", ""))
        if depths and not config.dilation:
            config.backbone_config = transformers.ResNetConfig(depths=depths)
            renamed = _RENAMED
        model, report = transformers.DetrForObjectDetection.from_pretrained(
            folder,
            config=config,
            key_mapping=renamed,
            use_safetensors=True,
            attn_implementation="eager",
            output_loading_info=True,
        )
    if report["missing_keys"]:
        raise UsageError(f"the detector {name} lacks the weights {min(report['missing_keys'])}")
    return model


def convert_detr(name: str, target: Path) -> None:
    announce("Converting the detector, which happens only once")
    example = {"gray": torch.zeros(1, 1, 64, 96)}
    network = _GrayDetr(load_detr(name)).eval()
    export_onnx(network, example, {"gray": (2, 3)}, ["scores", "boxes"], target)


class _GrayDetr(nn.Module):
    """Gray in 0..1 to each query's class probabilities, and its box's center and size."""

    def __init__(self, detr: Any) -> None:
        super().__init__()
        self.detr = detr

    def forward(self, gray: Tensor) -> tuple[Tensor, Tensor]:
        found = self.detr(normalize_imagenet(gray))
        return found.logits[0].softmax(-1)[:, :-1], found.pred_boxes[0]


@contextmanager
def _loading(name: str) -> Iterator[str]:
    """Yield the model's folder. Given a hub name, Transformers would go online each time."""
    folder = model_file(name, WEIGHTS).parent
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield str(folder)
    except Exception as error:  # Transformers raises anything from KeyError to ImportError.
        raise UsageError(f"the detector {name} cannot be loaded: {error}") from error
