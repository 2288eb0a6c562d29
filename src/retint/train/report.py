"""Pictures of a run's progress: loss curves and a sample sheet."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from retint.color.pixels import resize
from retint.media.files import atomic
from retint.media.metadata import Metadata
from retint.media.write import write_still
from retint.media.xmp import Provenance
from retint.train.loop import Trainer

SHEET_COLUMNS = 12
TILE = 128
PANELS = {
    "loss": "Training loss",
    "gain": "Validation gain over gray (dB)",
    "colorfulness": "Validation colorfulness (1 = true)",
}


def draw_curves(trainer: Trainer, path: Path) -> None:
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    epochs = [entry["step"] / trainer.steps_per_epoch for entry in trainer.history]
    for place, (name, title) in enumerate(PANELS.items(), 1):
        axes = figure.add_subplot(1, len(PANELS), place, title=title, xlabel="Epoch")
        axes.plot(epochs, [entry[name] for entry in trainer.history], marker=".")
        axes.grid(alpha=0.3)
    with atomic(path) as partial:
        figure.savefig(partial)


def draw_samples(trainer: Trainer, path: Path) -> None:
    """Validation pictures in three rows: gray, predicted and true."""
    pictures = trainer.pictures(range(min(SHEET_COLUMNS, len(trainer.validation))))
    columns = [np.vstack([resize(tile, (TILE, TILE)) for tile in tiles]) for tiles in pictures]
    write_still(path, np.hstack(columns).astype(np.uint8), Metadata(), Provenance("custom", True))
