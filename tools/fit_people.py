"""Fit the linear layer that tells skin and clothes from the rest, on the encoder's features.

    python tools/fit_people.py CCP PHOTOS

CCP is the Clothing Co-Parsing set (Yang, Luo and Lin 2014), whose authors labeled its pixels, and
PHOTOS the folder that select_photos.py makes. Run this again whenever the encoder changes.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.optimize import minimize
from scipy.special import log_softmax

from retint.color.pixels import lightness_of, resize
from retint.media.read import read_pixels
from retint.methods.builtin.encoder import Encoder, on_grid
from retint.methods.builtin.heads import BODY, CLOTHES, HEADS, OTHER, at_unit_power

# Clothing Co-Parsing's background, then its glasses, hair, skin and sunglasses.
CLASSES = np.full(59, CLOTHES)
CLASSES[0], CLASSES[[17, 19, 41, 47]] = OTHER, BODY
PEOPLE, FACES = 260, 60
WITHOUT_PEOPLE = {
    "caltech/*": 110,
    "houses/*": 50,
    "intel/*": 70,
    "flowers/*": 10,
    "grocery/*": 20,
    "imagenet1k/n0[12]*": 90,  # Mostly animals.
}
TOKENS = 150, 400
DECAY = 1e-2
# People in old photographs are less distinct than these, so they get the benefit of the doubt.
EMPHASIS = np.float32([1, 12, 8])

rng = np.random.default_rng(0)


def examples(ccp: Path, photos: Path) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """Pixels, each pixel's share of each class, and how many patches to see them at."""
    for path in sorted(ccp.glob("annotations/pixel-level/*.mat"))[:PEOPLE]:
        shares = np.eye(3, dtype=np.float32)[CLASSES[loadmat(path)["groundtruth"]]]
        # The photos are all full length, so most are cut down toward a portrait.
        height, width = (
            np.array(shares.shape[:2]) * rng.choice([1, 0.5, 0.3]) ** np.array([1, 0.6])
        ).astype(int)
        left = np.clip(
            shares[:height, :, BODY].sum(axis=0).argmax() - width // 2, 0, shares.shape[1] - width
        )
        part = np.s_[:height, left : left + width]
        yield (
            read_pixels(ccp / "photos" / f"{path.stem}.jpg")[part],
            shares[part],
            rng.choice(TOKENS),
        )
    for path in rng.choice(sorted((photos / "utk").iterdir()), FACES, replace=False):
        shares = np.zeros((10, 10, 3), np.float32)
        shares[1:8, 2:8, BODY] = 1
        yield read_pixels(path), shares, 100
    for name, count in WITHOUT_PEOPLE.items():
        paths = [path for path in sorted(photos.glob(name)) if "Faces" not in str(path.resolve())]
        for path in rng.choice(paths, count, replace=False):
            yield read_pixels(path), np.eye(3, dtype=np.float32)[[[OTHER]]], rng.choice(TOKENS)


def fit(features: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Softmax regression."""

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        layer = flat.reshape(-1, 3).astype(np.float32)
        logs = log_softmax(features @ layer, axis=1)
        slope = features.T @ (np.exp(logs) * shares.sum(axis=1, keepdims=True) - shares)
        value = -(shares * logs).sum(dtype=float) / len(shares) + DECAY * flat @ flat / 2
        return value, slope.ravel() / len(shares) + DECAY * flat

    start = np.zeros(features.shape[1] * 3)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return found.x.reshape(-1, 3).astype(np.float32)


def main(ccp: Path, photos: Path) -> None:
    encoder, seen = Encoder(threads=1), []
    for pixels, shares, tokens in examples(ccp, photos):
        _, patches = encoder.encode(on_grid(lightness_of(pixels), tokens))
        constant = np.ones_like(patches[..., :1])
        rows = np.dstack([at_unit_power(patches), constant, resize(shares, patches.shape)])
        seen.append(np.vstack(rows))
    features, shares = np.hsplit(np.vstack([rows for n, rows in enumerate(seen) if n % 10]), [-3])
    layer = fit(np.ascontiguousarray(features), shares * EMPHASIS)
    np.save(HEADS.people_file, layer)
    features, shares = np.hsplit(np.vstack(seen[::10]), [-3])
    for name, label in {"other": OTHER, "body": BODY, "clothes": CLOTHES}.items():
        found = (features[shares[:, label] > 0.7] @ layer).argmax(axis=1)
        print(f"{name}: {np.mean(found == label):.1%} of held-out patches")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
