"""Quantize the encoder in WEIGHTS, a safetensors file, and make it the shipped one.

    python tools/build_encoder.py PHOTOS WEIGHTS

If WEIGHTS does not exist, it is first made from DINOv2-S. Some of the PHOTOS fit the projection and
the quantization.
"""

import random
import sys
import tempfile
from pathlib import Path

import torch
from gray_dino import GrayDino
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import load_file, save_file

from retint.color.pixels import lightness_of, resize
from retint.media.files import walk
from retint.media.formats import READ_SUFFIXES
from retint.media.read import read_pixels
from retint.methods.builtin.encoder import PATCH, WEIGHTS
from retint.methods.export import export_onnx

CHECKPOINT = "timm/vit_small_patch14_dinov2.lvd142m"
PICTURES, SIDE = 330, 224


def some_grays(photos: Path) -> list[torch.Tensor]:
    paths = random.Random(0).sample(list(walk(photos, READ_SUFFIXES)), PICTURES)
    grays = [resize(lightness_of(read_pixels(path)), (SIDE, SIDE)) / 100 for path in paths]
    return [torch.from_numpy(gray)[None, None] for gray in grays]


def quantize(network: GrayDino, grays: list[torch.Tensor], target: Path) -> None:
    network.level_activations(grays[::4])
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "encoder.onnx")
        example = {"gray": torch.zeros(1, 1, 16 * PATCH, 18 * PATCH)}
        export_onnx(network, example, {"gray": [2, 3]}, ["tokens"], exact)
        # Seven-bit weights cannot saturate the 16-bit sums of processors without VNNI.
        quantize_dynamic(
            exact,
            target,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


def main(photos: Path, weights: Path) -> None:
    network, grays = GrayDino().eval(), some_grays(photos)
    if weights.exists():
        network.load_state_dict(load_file(weights))
    else:
        network.load_dino(load_file(hf_hub_download(CHECKPOINT, "model.safetensors")))
        network.fit_projection(grays)
        save_file(network.state_dict(), weights)
    quantize(network, grays, WEIGHTS / "encoder.onnx")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
