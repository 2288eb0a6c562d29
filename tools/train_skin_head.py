"""Trains the skin head, and checks it across tones on pictures that it did not see.

    python tools/train_skin_head.py CCP PHOTOS

CCP is the clothing-co-parsing repository, whose pixel labels include skin, and PHOTOS the folder
that select_photos.py makes. CCP's people are mostly light-skinned, so aligned UTKFace faces are
added, equally many of each labeled race, with cheeks and nose marked by their position.

A head trained on those is blind to small faces. So it labels more photos from close by, and the
next head also learns from mosaics of these, shrunk. That one still misses limbs, and dark skin in
shadow. So it labels crops of all kinds with the help of their color, and learns from those in turn.
"""

import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from skin_examples import face, gray, mosaic, photo, rng, street, street_photo, tile

from retint.color.lab import rgb_to_lab
from retint.color.pixels import lightness_of, resize
from retint.methods.builtin.encoder import FEATURES, Encoder, on_grid
from retint.methods.builtin.heads import CELLS_PER_PATCH, HEADS, skin_probability
from retint.train.colorizers import Batch
from retint.train.samples import Geometry, is_colorful, make_sample
from retint.train.skin_labels import likely_skin

CHECKED_STREETS, FACES_PER_RACE, CHECKED_PER_RACE = 120, 110, 20
MOSAICS, CHECKED_MOSAICS = 1500, 40
HIDDEN, STEPS, BATCH = 160, 12000, 1024
CROP_BATCHES, CROPS_IN_BATCH, ROUNDS = 100, 64, 2
CROP_GEOMETRIES = Geometry.builtin(224), Geometry.builtin(336)
# The share kept of the crops' patches without skin, which are nearly all of them.
KEPT_WITHOUT_SKIN = 0.1
RACES = ("White", "Black", "Asian", "Indian", "Other")
WITHOUT_PEOPLE = {"animals": 120, "houses": 80, "intel": 60, "flowers": 20, "grocery": 30}
WITH_PEOPLE = {"fddb": 900, "helen": 400, "mebeauty": 300, "har": 500, "idenprof": 400}

encoder = Encoder()


def features_of(lightness, tokens):
    """Features (h, w, FEATURES), in half precision so that all the examples fit in memory."""
    _, features = encoder.encode(on_grid(lightness, tokens))
    return features.astype(np.float16)


def encoded(lightness, skin, tokens=256):
    """Features (h, w, FEATURES), labels (4h, 4w) and the skin's mean lightness."""
    features = features_of(lightness, tokens)
    tone = lightness[skin == 1].mean() if (skin == 1).any() else np.nan
    return features, resize(skin, np.array(features.shape[:2]) * CELLS_PER_PATCH), tone


def model_labeled(rgb, weights):
    """A tile whose skin is marked by a head that sees it from close by, and by its color."""
    seen = skin_probability(np.float32(features_of(lightness_of(rgb), 400)), weights)
    chroma = rgb_to_lab(resize(rgb, seen.shape))[..., 1:].transpose(2, 0, 1)
    skin = likely_skin(torch.tensor(seen)[None, None], torch.tensor(chroma)[None])
    return tile(rgb, (2 * skin[0, 0].numpy() - 0.5).clip(0, 1))


def crop_batches(photos):
    """Batches of the trainer's samples, half of them aged, from the sets that no check uses."""
    paths = rng.permutation(
        [p for p in sorted(photos.glob("*/*")) if p.parent.name not in ("ccp", "utk")]
    )
    pictures = filter(is_colorful, map(photo, paths))
    for number in range(CROP_BATCHES):
        geometry = CROP_GEOMETRIES[number % len(CROP_GEOMETRIES)]
        crops = [
            make_sample(rgb, rng, geometry=geometry, encoder=encoder, aged_share=0.5)
            for rgb in islice(pictures, CROPS_IN_BATCH)
        ]
        yield {name: np.stack([crop[name] for crop in crops]) for name in crops[0]}


def color_labeled(crops, weights):
    """A batch's patches as one column, with their skin marked by a head and by their color."""
    _, chroma, tokens = Batch.of(crops)
    patches = tokens[:, 1:].numpy()
    rows = patches.reshape(-1, chroma.shape[-1] // CELLS_PER_PATCH, FEATURES)
    seen = torch.from_numpy(skin_probability(rows, weights)).view_as(chroma[:, :1])
    skin = torch.pixel_unshuffle(likely_skin(seen, chroma), CELLS_PER_PATCH)
    skin = skin.movedim(1, -1).flatten(0, 2).numpy()
    kept = (skin.max(1) > 0.03) | (rng.random(len(skin)) < KEPT_WITHOUT_SKIN)
    features = patches.reshape(-1, 1, FEATURES)[kept].astype(np.float16)
    return features, skin[kept].reshape(-1, CELLS_PER_PATCH)


def train(samples, steps):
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
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=steps)
    for _ in range(steps):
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
    return {name: value.detach().half().float().numpy() for name, value in weights.items()}


def check(name, samples, weights):
    found = np.concatenate([skin_probability(s[0], weights).ravel() > 0.5 for s in samples])
    truth = np.concatenate([s[1].ravel() for s in samples])
    hits = (found & (truth > 0.5)).sum()
    precision, recall = hits / (found & np.isfinite(truth)).sum(), hits / (truth > 0.5).sum()
    print(f"| {name} | {len(samples)} | {precision:.2f} | {recall:.2f} |")


def some(photos, counts):
    return [
        path
        for name, count in counts.items()
        for path in rng.choice(sorted((photos / name).iterdir()), count, replace=False)
    ]


def main(ccp, photos):
    torch.manual_seed(0)
    streets = sorted((ccp / "annotations" / "pixel-level").glob("*.mat"))
    scenes = some(photos, WITHOUT_PEOPLE)
    faces = defaultdict(list)
    for path in rng.permutation(sorted((photos / "utk").iterdir())):
        faces[path.name.split("_")[2]].append(path)

    samples = [encoded(*street(path, darken=True)) for path in streets[CHECKED_STREETS:]]
    samples += [encoded(picture, 0 * picture) for picture in map(gray, scenes)]
    for code in "01234":
        samples += [encoded(*face(path, scenes)) for path in faces[code][:FACES_PER_RACE]]
    close = train(samples, STEPS // 3)
    tiles = [model_labeled(photo(path), close) for path in some(photos, WITH_PEOPLE)]
    tiles += [tile(*street_photo(path)) for path in streets[CHECKED_STREETS:]]
    tiles += [tile(rgb, np.zeros(rgb.shape[:2], np.float32)) for rgb in map(photo, scenes)]
    samples += [encoded(*mosaic(tiles, aged=number % 2), 400) for number in range(MOSAICS)]
    weights, crops = train(samples, STEPS // 2), list(crop_batches(photos))
    for _ in range(ROUNDS):
        weights = train(samples + [color_labeled(batch, weights) for batch in crops], STEPS)
    np.savez_compressed(HEADS.skin_file, **{k: np.float16(v) for k, v in weights.items()})

    print("| Pictures | Count | Precision | Recall |\n|---|---|---|---|")
    checked = [encoded(*street(path, darken=False)) for path in streets[:CHECKED_STREETS]]
    checked = sorted((s for s in checked if np.isfinite(s[2])), key=lambda s: s[2])
    for third, name in enumerate(("darkest", "middle", "lightest")):
        part = checked[third * len(checked) // 3 : (third + 1) * len(checked) // 3]
        check(f"Streets, {name} third (L* {part[0][2]:.0f} to {part[-1][2]:.0f})", part, weights)
    tiles = [tile(*street_photo(path)) for path in streets[:CHECKED_STREETS]]
    afar = [encoded(*mosaic(tiles, aged=False), 400) for _ in range(CHECKED_MOSAICS)]
    check("The same streets in mosaics", afar, weights)
    for code, race in enumerate(RACES):
        unseen = faces[str(code)][-CHECKED_PER_RACE:]
        check(f"Faces, {race}", [encoded(*face(path, scenes)) for path in unseen], weights)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
