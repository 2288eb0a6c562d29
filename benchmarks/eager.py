"""The published colorizers as their makers run them: eager PyTorch, and the same libraries.

These are the peers for speed. The weights are stand-ins, which take the same time as real ones.
"""

import runpy
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from skimage.color import lab2rgb, rgb2lab
from torch.nn.functional import interpolate

from benchmarks.measure import SHARED
from retint.methods.cache import cached
from retint.methods.export import IMAGENET_DEVIATION, IMAGENET_MEAN, normalize_imagenet
from retint.methods.published.convert import ARCHITECTURES, load_network
from retint.methods.published.method import Published


def stand_in(architecture: str) -> Path:
    """A checkpoint, kept in the cache: the oracles' if they are here, or else an untrained one."""

    def make(target: Path) -> None:
        if (script := SHARED / "published" / "standin.py").exists():
            arrays = runpy.run_path(str(script))["weights"](architecture)
            state = {key: torch.from_numpy(array) for key, array in arrays.items()}
        else:
            design, options = ARCHITECTURES[architecture]
            state = design(**options).state_dict()
        torch.save(state, target)

    return cached(f"stand-in-{architecture}.pth", make)


def peer(model: Published) -> Callable[[np.ndarray], np.ndarray]:
    """A function from 8-bit gray to 8-bit RGB."""
    network = load_network(model.architecture, stand_in(model.architecture))
    process = _zhang if "zhang" in model.name else _ddcolor if "dd" in model.name else _deoldify
    return lambda gray: process(cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB), network, model)


def _batch(pixels):
    return torch.from_numpy(np.atleast_3d(pixels)).float().permute(2, 0, 1)[None].contiguous()


def _zhang(rgb, network, model):
    side = model.way.side
    square = np.asarray(Image.fromarray(rgb).resize((side, side), Image.Resampling.BICUBIC))
    lightness, small = (_batch(rgb2lab(each)[..., 0]) for each in (rgb, square))
    hints = (small.repeat(1, 2, 1, 1) * 0, small * 0) if model.takes_hints else ()
    chroma = interpolate(network(small, *hints), rgb.shape[:2], mode="bilinear")
    lab = torch.cat([lightness, chroma], 1)[0].permute(1, 2, 0).numpy()
    return (255 * lab2rgb(lab)).astype(np.uint8)


def _ddcolor(rgb, network, model):
    scaled = (rgb / 255).astype(np.float32)
    lightness = cv2.cvtColor(scaled, cv2.COLOR_RGB2Lab)[..., :1]
    square = cv2.cvtColor(cv2.resize(scaled, (model.way.side,) * 2), cv2.COLOR_RGB2Lab)
    square[..., 1:] = 0
    chroma = interpolate(network(_batch(cv2.cvtColor(square, cv2.COLOR_Lab2RGB))), rgb.shape[:2])
    lab = np.concatenate([lightness, chroma[0].permute(1, 2, 0).numpy()], axis=-1)
    return (255 * cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)).round().astype(np.uint8)


def _deoldify(rgb, network, model):
    square = Image.fromarray(rgb).resize((model.way.side,) * 2, Image.Resampling.BILINEAR)
    seen = normalize_imagenet(_batch(np.array(square.convert("L"))) / 255)
    drawn = (network(seen) * IMAGENET_DEVIATION + IMAGENET_MEAN).clamp(0, 1)
    drawn = Image.fromarray((255 * drawn[0].permute(1, 2, 0)).byte().numpy())
    large = np.asarray(drawn.resize(rgb.shape[1::-1], Image.Resampling.BILINEAR))
    yuv = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV)
    yuv[..., 1:] = cv2.cvtColor(large, cv2.COLOR_RGB2YUV)[..., 1:]
    return cv2.cvtColor(yuv, cv2.COLOR_YUV2RGB)
