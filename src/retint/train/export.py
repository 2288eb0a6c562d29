"""Writes a trained network as the files that `--method` reads."""

from pathlib import Path

import torch
from safetensors.torch import save

from retint.media.files import atomic
from retint.methods.builtin.encoder import FEATURES
from retint.methods.export import export_onnx
from retint.train.colorizers import BuiltinColorizer, Colorizer
from retint.train.samples import Geometry


def export(colorizer: Colorizer, geometry: Geometry, folder: Path) -> None:
    colorizer.cpu().eval()
    if not isinstance(colorizer, BuiltinColorizer):
        example = {"lightness": torch.zeros(1, 1, geometry.gray, geometry.gray)}
        with atomic(folder / "model.onnx") as path:
            export_onnx(colorizer, example, {}, ["chroma"], path)
        return
    with atomic(folder / "decoder.safetensors") as path:
        # Not `save_file`, which makes the file unreadable to everyone else.
        path.write_bytes(
            save({k: v.half().contiguous() for k, v in colorizer.decoder.state_dict().items()})
        )
    example = {"gray": torch.zeros(1, 1, 32, 40), "tokens": torch.zeros(1, 1 + 4 * 5, FEATURES)}
    with atomic(folder / "decoder.onnx") as path:
        export_onnx(colorizer, example, {"gray": [2, 3], "tokens": [1]}, colorizer.OUTPUTS, path)
