import numpy as np
import pictures
import pytest

import retint
from retint.methods.builtin.encoder import FEATURES, WEIGHTS
from retint.methods.runtime import Network


@pytest.mark.parametrize("ground", [110, 170])
def test_a_face_does_not_glow_onto_a_blank_ground(ground):
    y, x = np.ogrid[:512, :512]
    radius = np.hypot(y - 256, x - 256)
    face = np.roll(pictures.gray(side=512), (146, 31), axis=(0, 1))
    chroma = pictures.lab(retint.colorize(np.where(radius > 78, np.uint8(ground), face)))[..., 1:]
    inside, near, far = (chroma[abs(radius - r) < 5] for r in (25, 88, 140))
    assert np.linalg.norm(inside.mean(0) - far.mean(0)) > 15
    assert np.quantile(np.linalg.norm(near - far.mean(0), axis=1), 0.9) < 6


def test_the_count_of_threads_changes_no_bit():
    """A cluster's workers and a laptop must write the same film."""
    one, three = (Network(WEIGHTS / "decoder.onnx", threads) for threads in (1, 3))
    rng = np.random.default_rng(0)
    for rows, columns in rng.integers(9, 30, (10, 2)):
        gray = rng.random((1, 1, 8 * rows, 8 * columns), np.float32)
        tokens = rng.standard_normal((1, 1 + rows * columns, FEATURES), np.float32)
        pairs = zip(one(gray=gray, tokens=tokens), three(gray=gray, tokens=tokens), strict=True)
        assert all(np.array_equal(*pair) for pair in pairs)
