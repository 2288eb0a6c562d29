"""Rebuild the shipped encoder from DINOv2-S, fitting its projection on some of the PHOTOS.

python tools/build_encoder.py PHOTOS
"""

import random
import sys
from pathlib import Path

import torch
from gray_dino import build_encoder

from retint.color.pixels import lightness_of, resize
from retint.media.files import walk
from retint.media.formats import READ_SUFFIXES
from retint.media.read import read_pixels
from retint.methods.builtin.encoder import WEIGHTS

PICTURES, SIDE = 330, 224

paths = random.Random(0).sample(list(walk(Path(sys.argv[1]), READ_SUFFIXES)), PICTURES)
grays = [resize(lightness_of(read_pixels(path)), (SIDE, SIDE)) / 100 for path in paths]
build_encoder([torch.from_numpy(gray)[None, None] for gray in grays], WEIGHTS / "encoder.onnx")
