"""Trains the skin head, and checks it across tones on pictures that it did not see.

    python tools/train_skin_head.py CCP UTKFACE NOBODY...

CCP is the clothing-co-parsing repository, whose pixel labels include skin. Its people are mostly
light-skinned, so aligned UTKFace faces are added, equally many of each labeled race, with cheeks
and nose marked by their position. NOBODY are folders of pictures without people.
"""

import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.io import loadmat

from retint.color.pixels import lightness_of, resize
from retint.media.files import walk
from retint.media.read import read_pixels
from retint.methods.builtin.encoder import FEATURES, PATCH, Encoder
from retint.methods.builtin.heads import CELLS_PER_PATCH, HEADS, skin_probability

CCP_SKIN = 41
CHECKED_STREETS, FACES_PER_RACE, CHECKED_PER_RACE, SCENES = 120, 90, 20, 200
HIDDEN, STEPS, BATCH = 96, 2500, 1024
RACES = ("White", "Black", "Asian", "Indian", "Other")
UNKNOWN = np.nan
# Ellipses of an aligned face, as x, y and two radii in shares of its side.
CHEEKS_AND_NOSE = ((0.27, 0.5, 0.1, 0.09), (0.73, 0.5, 0.1, 0.09), (0.5, 0.4, 0.07, 0.11))
EYES_AND_MOUTH = ((0.29, 0.28, 0.08, 0.035), (0.71, 0.28, 0.08, 0.035), (0.5, 0.73, 0.13, 0.04))

rng = np.random.default_rng(0)
encoder = Encoder(threads=1)


def gray(path):
    return lightness_of(read_pixels(path))


def street(labels, *, darken):
    """The whole person, or a square about the head."""
    lightness = gray(labels.parents[2] / "photos" / f"{labels.stem}.jpg")
    skin = (loadmat(labels)["groundtruth"] == CCP_SKIN).astype(np.float32)
    if darken and rng.random() < 0.4:
        lightness *= 1 - rng.uniform(0.25, 0.6) * cv2.GaussianBlur(skin, (0, 0), 1.5)
    rows, columns = np.nonzero(skin)
    if not len(rows) or rng.random() < 0.25:
        return lightness, skin
    side = int(rng.uniform(0.22, 0.8) * skin.shape[1])
    head = np.array([rows[0] + 40, columns[0]]) + rng.normal(0, side / 8, 2)
    top, left = (head - side / 2).clip(0, np.array(skin.shape) - side).astype(int)
    window = np.s_[top : top + side, left : left + side]
    return lightness[window], skin[window]


def face(path, scenes, canvas=280):
    """A face at a random size, on a picture without people."""
    side = min(canvas, int(rng.uniform(0.25, 1.25) * canvas))
    y, x = np.mgrid[:side, :side] / side
    known = np.full((side, side), UNKNOWN, np.float32)
    for value, ellipses in ((1, CHEEKS_AND_NOSE), (0, EYES_AND_MOUTH)):
        for middle_x, middle_y, across, down in ellipses:
            known[np.hypot((x - middle_x) / across, (y - middle_y) / down) < 1] = value
    lightness = resize(gray(scenes[rng.integers(len(scenes))]), (canvas, canvas)).copy()
    skin = np.full_like(lightness, UNKNOWN)
    top, left = rng.integers(0, canvas - side + 1, 2)
    window = np.s_[top : top + side, left : left + side]
    lightness[window], skin[window] = resize(gray(path), known.shape), known
    return lightness, skin


def encoded(lightness, skin):
    """Features (h, w, FEATURES), labels (4h, 4w) and the skin's mean lightness."""
    grid = np.array((19, 13) if skin.shape[0] > 1.2 * skin.shape[1] else (16, 16))
    tokens = encoder.tokens(resize(lightness, grid * PATCH))[1:].reshape(*grid, FEATURES)
    tone = lightness[skin == 1].mean() if (skin == 1).any() else np.nan
    return tokens.astype(np.float16), resize(skin, grid * CELLS_PER_PATCH), tone


def train(samples):
    features = torch.from_numpy(np.concatenate([s[0].reshape(-1, FEATURES) for s in samples]))
    labels = torch.cat(
        [
            torch.pixel_unshuffle(torch.from_numpy(s[1])[None], CELLS_PER_PATCH).flatten(1).T
            for s in samples
        ]
    )
    labeled = labels.isfinite().any(dim=1)
    features, labels = features[labeled], labels[labeled]
    mean, spread = features[::20].float().mean(0), features[::20].float().std(0)
    first, second = torch.nn.Linear(FEATURES, HIDDEN), torch.nn.Linear(HIDDEN, labels.shape[1])
    head = torch.nn.Sequential(first, torch.nn.ReLU(), torch.nn.Dropout(0.1), second)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=STEPS)
    for _ in range(STEPS):
        batch = torch.randint(len(features), (BATCH,))
        logits, truth = head((features[batch].float() - mean) / spread), labels[batch]
        known = truth.isfinite()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits[known], truth[known])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    weights = {
        "first": (first.weight / spread).T,
        "first_bias": first.bias - first.weight @ (mean / spread),
        "second": second.weight.T,
        "second_bias": second.bias,
    }
    return {name: value.detach().numpy().astype(np.float16) for name, value in weights.items()}


def check(name, samples, weights):
    found = np.concatenate([skin_probability(s[0], weights).ravel() > 0.5 for s in samples])
    truth = np.concatenate([s[1].ravel() for s in samples])
    hits = (found & (truth > 0.5)).sum()
    precision, recall = hits / (found & np.isfinite(truth)).sum(), hits / (truth > 0.5).sum()
    print(f"| {name} | {len(samples)} | {precision:.2f} | {recall:.2f} |")


def main(ccp, utkface, *nobody):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    streets = sorted((ccp / "annotations" / "pixel-level").glob("*.mat"))
    scenes = [
        path
        for folder in nobody
        for path in rng.permutation(list(walk(folder, {".jpg", ".jpeg"})))[: SCENES // len(nobody)]
    ]
    faces = defaultdict(list)
    for path in rng.permutation(list(walk(utkface, {".jpg"}))):
        faces[path.name.split("_")[2]].append(path)

    samples = [encoded(*street(path, darken=True)) for path in streets[CHECKED_STREETS:]]
    samples += [encoded(picture, 0 * picture) for picture in map(gray, scenes)]
    for code in "01234":
        samples += [encoded(*face(path, scenes)) for path in faces[code][:FACES_PER_RACE]]
    weights = train(samples)
    np.savez_compressed(HEADS.skin_file, **weights)

    weights = {name: value.astype(np.float32) for name, value in weights.items()}
    print("| Pictures | Count | Precision | Recall |\n|---|---|---|---|")
    checked = [encoded(*street(path, darken=False)) for path in streets[:CHECKED_STREETS]]
    checked = sorted((s for s in checked if np.isfinite(s[2])), key=lambda s: s[2])
    for third, name in enumerate(("darkest", "middle", "lightest")):
        part = checked[third * len(checked) // 3 : (third + 1) * len(checked) // 3]
        check(f"Streets, {name} third (L* {part[0][2]:.0f} to {part[-1][2]:.0f})", part, weights)
    for code, race in enumerate(RACES):
        unseen = faces[str(code)][-CHECKED_PER_RACE:]
        check(f"Faces, {race}", [encoded(*face(path, scenes)) for path in unseen], weights)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
