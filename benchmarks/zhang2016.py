"""The peer: Zhang 2016 as its own code runs it, with random weights, which do not affect time.

As a script it is that code's demo: python benchmarks/zhang2016.py INPUT OUTPUT
"""

import sys
from collections.abc import Callable
from unittest.mock import Mock

import numpy as np
from PIL import Image

# The package imports IPython for a debugger that it never calls; the peer is spared that time.
sys.modules.setdefault("IPython", Mock())


def pipeline(network_name: str = "eccv16") -> Callable[[np.ndarray], np.ndarray]:
    """`siggraph17` is the network of Zhang 2017, which runs once for each hint."""
    import colorizers

    network = getattr(colorizers, network_name)(pretrained=False).eval()

    def colorize(rgb: np.ndarray) -> np.ndarray:
        full, small = colorizers.preprocess_img(rgb, HW=(256, 256))
        return colorizers.postprocess_tens(full, network(small).cpu())

    return colorize


def colorize_file(colorize: Callable[[np.ndarray], np.ndarray], source: str, target: str) -> None:
    from colorizers import load_img

    Image.fromarray((colorize(load_img(source)) * 255).astype(np.uint8)).save(target, quality=95)


if __name__ == "__main__":
    colorize_file(pipeline(), *sys.argv[1:])
