"""Writes the sample's gray pictures, for another tool to color."""

import posixpath
from collections import Counter
from collections.abc import Collection

import cv2

from retint.audit.data.clips import write_gray_clip
from retint.audit.data.dataset import Dataset
from retint.audit.outputs import MANIFEST, OutputFolder
from retint.batch.leftovers import Leftovers
from retint.color.film import Film, gray_picture
from retint.jobs.runner import Runner
from retint.media.files import atomic
from retint.parallel import Progress


def write_gray(
    names: Collection[str],
    dataset: Dataset,
    film: Film,
    folder: OutputFolder,
    runner: Runner,
    show: Progress,
) -> None:
    """PNGs at the originals' relative paths. Beside an `a.tif`, `a.jpg` becomes `a.jpg.png`."""
    stems = {name: posixpath.splitext(name)[0] for name in names}
    uses = Counter(stem.casefold() for stem in stems.values())
    targets = {
        name: (stem if uses[stem.casefold()] == 1 else name)
        + (".mkv" if name in dataset.clips else ".png")
        for name, stem in stems.items()
    }
    folder.claim(*targets.values())

    def write(name: str) -> None:
        with atomic(folder.path / targets[name]) as partial:
            if name in dataset.clips:
                write_gray_clip(dataset.clips[name], partial, film)
            else:
                gray = gray_picture(dataset.original(name), film)
                partial.write_bytes(cv2.imencode(".png", gray)[1].tobytes())

    for done, _ in enumerate(runner.map(write, names), 1):
        show("Exporting gray pictures", done, len(names))
    Leftovers(folder.path / name for name in (MANIFEST, *targets.values())).clear()
