"""A training run, from pictures to a folder that `--method` accepts."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from retint.errors import InputError, UsageError
from retint.media.files import atomic
from retint.methods.builtin.encoder import WEIGHTS, Encoder
from retint.methods.builtin.heads import Heads
from retint.methods.stored import RUN_FILE, RUN_FORMAT, read_run
from retint.train.colorizers import COLORIZERS, BuiltinColorizer, Colorizer
from retint.train.export import export
from retint.train.loop import Trainer
from retint.train.recipe import USUAL_BUILTIN_SIZE, Network, Recipe
from retint.train.report import draw_curves, draw_samples
from retint.train.samples import Geometry, make_sample
from retint.train.shards import Picture, write_shards
from retint.train.sources import find_pictures

Progress = Callable[[str, int, int], None]

ENCODER_FILES = ("encoder.onnx", "skin.npz", "people.npy")
MOST_VALIDATION_PICTURES = 1000
LARGEST_DEFAULT_SIZE = 128


def train(
    data: Sequence[Path],
    folder: Path,
    recipe: Recipe,
    device: str = "cpu",
    progress: Progress = lambda stage, done, total: None,
) -> dict[str, Any]:
    """Train, or continue the same run, in `folder`. Returns the record kept in its run.json."""
    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("PyTorch finds no CUDA device here")
    named = find_pictures(data)
    if len(named) < 2:
        raise InputError(f"training needs at least 2 pictures; {len(named)} found")
    record = _open_run(folder, recipe, list(named))
    pictures = list(named.values())
    pictures = [pictures[i] for i in np.random.default_rng(recipe.seed).permutation(len(pictures))]
    geometry = _geometry(recipe, pictures)
    record["pictures"] = _prepare(pictures, geometry, recipe, folder, progress)

    with torch.device(device):
        colorizer = _colorizer(recipe, folder)
        trainer = Trainer(colorizer, recipe, folder / "samples", folder / "checkpoint.pt")
        for done in trainer.run():
            if trainer.history and trainer.history[-1]["step"] == done:
                draw_curves(trainer, folder / "curves.png")
                draw_samples(trainer, folder / "samples.png")
            progress("Training", done, trainer.steps)
    export(colorizer, geometry, folder)
    record |= {"device": device, "seconds": round(trainer.seconds), "history": trainer.history}
    _write_record(folder, record)
    return record


def _open_run(folder: Path, recipe: Recipe, names: list[str]) -> dict[str, Any]:
    """Start a run, or check that the one in `folder` is the same."""
    data = hashlib.sha256(json.dumps(names).encode()).hexdigest()
    record = {"format": RUN_FORMAT, "recipe": asdict(recipe), "data": data}
    if (folder / RUN_FILE).exists():
        stored = read_run(folder)
        changed = [key for key, value in asdict(recipe).items() if stored["recipe"][key] != value]
        if changed or stored["data"] != data:
            what = changed[0].replace("_", " ") if changed else "set of pictures"
            raise UsageError(f"{folder} holds a run with another {what}; choose a new folder")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty and is not a run; choose a new folder")
    else:
        _write_record(folder, record)
    # With its own copies, a run outlives any change to the encoder that Retint ships.
    for name in ENCODER_FILES if recipe.network is Network.BUILTIN else ():
        if not (folder / name).exists():
            with atomic(folder / name) as copy:
                shutil.copyfile(WEIGHTS / name, copy)
    return record


def _write_record(folder: Path, record: dict[str, Any]) -> None:
    with atomic(folder / RUN_FILE) as path:
        path.write_text(json.dumps(record, indent=1))


def _geometry(recipe: Recipe, pictures: list[Picture]) -> Geometry:
    if recipe.network is Network.BUILTIN:
        return Geometry.builtin(recipe.size or USUAL_BUILTIN_SIZE)
    sides = []
    for picture in pictures[:20]:
        with suppress(InputError):
            sides.append(min(picture().shape[:2]))
    usual = int(np.median(sides or [0])) // 8 * 8
    size = recipe.size or min(max(usual, 16), LARGEST_DEFAULT_SIZE)
    return Geometry(size, size, size)


def _prepare(
    pictures: list[Picture], geometry: Geometry, recipe: Recipe, folder: Path, progress: Progress
) -> Counter[str]:
    """Write the samples, and count the pictures by their fate."""
    encoder = Encoder(folder, threads=1) if recipe.network is Network.BUILTIN else None
    held_out = min(MOST_VALIDATION_PICTURES, max(len(pictures) // 10, min(4, len(pictures) // 2)))
    counts: Counter[str] = Counter()
    for part, chosen, aged_share in (
        ("validation", pictures[:held_out], 0.0),
        ("training", pictures[held_out:], recipe.aged_share),
    ):
        sampler = partial(make_sample, geometry=geometry, encoder=encoder, aged_share=aged_share)
        for shard in write_shards(chosen, sampler, folder / "samples" / part, recipe.seed):
            counts[part] += shard.pop("used", 0)
            counts += shard
            progress("Preparing", counts.total(), len(pictures))
    if not (counts["training"] and counts["validation"]):
        raise InputError(
            f"too few color pictures: of {len(pictures)}, {counts['monochrome']} are monochrome "
            f"and {counts['unreadable']} unreadable"
        )
    return counts


def _colorizer(recipe: Recipe, folder: Path) -> Colorizer:
    torch.manual_seed(recipe.seed)
    colorizer = COLORIZERS[recipe.network](recipe)
    if isinstance(colorizer, BuiltinColorizer):
        colorizer.heads = Heads(folder)
    if recipe.fine_tune and isinstance(colorizer, BuiltinColorizer):
        shipped = load_file(WEIGHTS / "decoder.safetensors")
        # Another space or loss needs another head, which starts afresh.
        if shipped["head.bias"].shape != colorizer.decoder.head.weight.shape[:1]:
            shipped |= colorizer.decoder.head.state_dict(prefix="head.")
        colorizer.decoder.load_state_dict(shipped)
    colorizer.to(memory_format=torch.channels_last)
    return colorizer
